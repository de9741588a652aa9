//! The rules of a two-heap game of slides and finite steps.

use crate::sliding::Convention;

/// What a move takes from each heap.
pub type Take = [usize; 2];

/// The most that one step, or one stride of a slide, may take from a heap.
pub const LONGEST_TAKE: usize = 64;

/// Says whether a position is terminal, or `None` if it cannot tell.
pub type IsTerminal<'a> = &'a mut dyn FnMut(usize, usize) -> Option<bool>;

/// Where terminal positions may lie. Nothing is asked about the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TerminalRegion {
    /// A terminal position has its smaller heap below this.
    pub smaller: usize,
    /// A terminal position has its larger heap below this.
    pub larger: usize,
}

/// A game whose moves never raise a heap. Slides pass over terminal positions.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TableGame {
    pub(super) slides: Vec<Take>,
    pub(super) steps: Vec<Take>,
    pub(super) region: TerminalRegion,
    pub(super) symmetric: bool,
}

impl TableGame {
    /// A slide takes any positive multiple of its stride. `None` if a move takes nothing or too much.
    ///
    /// Set `terminals_mirror` only if `(x, y)` is terminal exactly when `(y, x)` is: half the table may then be
    /// skipped.
    pub fn new(slides: Vec<Take>, steps: Vec<Take>, region: TerminalRegion, terminals_mirror: bool) -> Option<Self> {
        let mirrors = |takes: &[Take]| takes.iter().all(|&[x, y]| takes.contains(&[y, x]));
        // Only rows, columns and diagonals allow half the table to be skipped. Any other line crosses the main
        // diagonal, and its mirror image has another direction.
        let folds = slides.contains(&[0, 1]) && slides.iter().flatten().all(|&part| part <= 1);
        let symmetric = terminals_mirror && folds && mirrors(&slides) && mirrors(&steps);
        let in_range = slides.iter().chain(&steps).all(|&[x, y]| (1..=LONGEST_TAKE).contains(&x.max(y)));
        in_range.then_some(Self { slides, steps, region, symmetric })
    }

    /// Whether only half of the table is computed.
    #[doc(hidden)]
    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    /// The strides of the slides.
    #[doc(hidden)]
    pub fn slides(&self) -> &[Take] {
        &self.slides
    }

    /// The finite steps.
    #[doc(hidden)]
    pub fn steps(&self) -> &[Take] {
        &self.steps
    }

    /// Above every value among the first `sizes` sizes, since a mex is at most the number of options. It is also at
    /// most `x + y + 1`, by induction: a position without moves has 0 or 1, and each move lowers `x + y`.
    pub(super) fn value_limit(&self, sizes: usize) -> usize {
        let options = self.slides.iter().map(|&[x, y]| sizes / x.max(y)).sum::<usize>() + self.steps.len();
        options.min(2 * sizes) + 2
    }

    pub(super) fn has_no_moves(&self, x: usize, y: usize, is_terminal: IsTerminal) -> Option<bool> {
        let may_be_terminal = x.min(y) < self.region.smaller && x.max(y) < self.region.larger;
        let is_stuck = || self.slides.iter().chain(&self.steps).all(|take| x < take[0] || y < take[1]);
        Some((may_be_terminal && is_terminal(x, y)?) || is_stuck())
    }
}

/// The value of a position with no moves.
pub(super) fn final_value(convention: Convention) -> usize {
    usize::from(convention == Convention::Misere)
}
