//! The data of a picture of a claim. The checker computes it, and the HTML page draws it.

/// What helps a reader to see a claim.
#[derive(Clone, Debug, PartialEq)]
pub enum Picture {
    /// For a claim about a game of two heaps.
    Board(Board),
    /// For a claim that compares two sequences.
    Comparison(Comparison),
}

/// The P-positions of a two-heap game, near the origin.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    /// The test that picks the positions, such as `wythoff.is_p(x, y)`.
    pub test: String,
    /// Both heaps run from 0 to just below this.
    pub side: u32,
    /// Those that pass the test.
    pub positions: Vec<(u32, u32)>,
    /// The position that the counterexample asks about, if it is on the board.
    pub failure: Option<(u32, u32)>,
}

/// The two sides of the comparison that fails, as one variable passes through the counterexample.
#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// The variable that moves.
    pub variable: String,
    /// The values of the others, such as `y = 7`.
    pub fixed: String,
    /// The text of each side.
    pub sides: [String; 2],
    /// Whether the sides are truths, given as 0 and 1.
    pub are_truths: bool,
    /// Ascending.
    pub samples: Vec<Sample>,
}

/// One point of a [`Comparison`].
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// The variable's distance from its value at the counterexample.
    pub offset: i32,
    /// The variable's value.
    pub at: String,
    /// The sides, rounded for drawing.
    pub heights: [f64; 2],
    /// Whether the claim fails here, by exact evaluation.
    pub fails: bool,
}
