//! The rules of a sliding game, and the geometry of its board.

/// Who wins at a position with no moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Convention {
    /// A position with no moves has the value 0.
    Normal,
    /// A position with no moves has the value 1.
    Misere,
}

/// A position. Cells are ordered by size, then by `x`, then by `y`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    /// The first heap.
    pub x: u64,
    /// The second heap.
    pub y: u64,
}

/// One side of the cells of size `s`. The corner `(s, s)` lies on neither.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[doc(hidden)]
pub enum Edge {
    /// The cells `(place, s)`.
    Upper,
    /// The cells `(s, place)`.
    Lower,
}

impl Edge {
    /// Both edges, in the order of their cells.
    pub const BOTH: [Self; 2] = [Self::Upper, Self::Lower];

    /// The cell of this size whose smaller heap is `place`.
    #[inline]
    pub fn cell(self, size: u64, place: u64) -> Cell {
        match self {
            Self::Upper => Cell { x: place, y: size },
            Self::Lower => Cell { x: size, y: place },
        }
    }

    /// The edge that the mirror images lie on.
    pub fn opposite(self) -> Self {
        match self {
            Self::Upper => Self::Lower,
            Self::Lower => Self::Upper,
        }
    }
}

impl Cell {
    /// The larger heap.
    #[inline]
    pub fn size(self) -> u64 {
        self.x.max(self.y)
    }

    /// The smaller heap.
    #[inline]
    #[doc(hidden)]
    pub fn place(self) -> u64 {
        self.x.min(self.y)
    }

    /// The cell with the heaps exchanged.
    pub fn mirrored(self) -> Self {
        Self { x: self.y, y: self.x }
    }
}

impl Ord for Cell {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        (self.size(), self.x, self.y).cmp(&(other.size(), other.x, other.y))
    }
}

impl PartialOrd for Cell {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// The moves that take `start` from the heaps, and then `stride` any number of times.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ray {
    /// What the shortest move takes from each heap.
    pub start: Cell,
    /// How much more each further move takes.
    pub stride: Cell,
}

/// A game on two heaps in which a move takes any positive amount from one heap or, if the diagonal
/// slide is allowed, the same amount from both. Terminal positions have no moves; slides pass over them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SlidingGame {
    pub(super) diagonal: bool,
    /// Ascending, and with the origin.
    pub(super) terminals: std::sync::Arc<[Cell]>,
    /// Ascending, as are the rays.
    pub(super) steps: Vec<Cell>,
    pub(super) rays: Vec<Ray>,
    pub(super) symmetric: bool,
}

impl SlidingGame {
    /// The game with these terminal positions. The origin is always one.
    pub fn new(diagonal: bool, terminals: impl IntoIterator<Item = Cell>) -> Self {
        let mut terminals: Vec<Cell> = terminals.into_iter().chain([Cell { x: 0, y: 0 }]).collect();
        terminals.sort_unstable();
        terminals.dedup();
        // The slides are their own mirror image, so only the terminals can break the symmetry.
        let symmetric = terminals.iter().all(|cell| terminals.binary_search(&cell.mirrored()).is_ok());
        Self { diagonal, terminals: terminals.into(), steps: Vec::new(), rays: Vec::new(), symmetric }
    }

    /// The game with further moves: `steps`, each of which takes given amounts, and `rays`.
    ///
    /// # Panics
    /// Unless each step, start and stride takes from both heaps, and no stride more than 64 from one.
    pub fn with_moves(mut self, steps: &[Cell], rays: &[Ray]) -> Self {
        let mut amounts = steps.iter().copied().chain(rays.iter().flat_map(|ray| [ray.start, ray.stride]));
        assert!(amounts.all(|amount| amount.place() > 0), "a further move must take from both heaps");
        assert!(rays.iter().all(|ray| ray.stride.size() <= 64), "a stride is too long");
        self.steps.extend(steps);
        self.steps.sort_unstable();
        self.steps.dedup();
        self.rays.extend(rays);
        self.rays.sort_unstable();
        self.rays.dedup();
        let mirrored = |ray: &Ray| Ray { start: ray.start.mirrored(), stride: ray.stride.mirrored() };
        self.symmetric &= self.steps.iter().all(|step| self.steps.binary_search(&step.mirrored()).is_ok())
            && self.rays.iter().all(|ray| self.rays.binary_search(&mirrored(ray)).is_ok());
        self
    }

    /// The further moves that take given amounts.
    #[doc(hidden)]
    pub fn steps(&self) -> &[Cell] {
        &self.steps
    }

    /// The further moves that slide.
    #[doc(hidden)]
    pub fn rays(&self) -> &[Ray] {
        &self.rays
    }

    /// Whether there are no further steps or rays.
    #[doc(hidden)]
    pub fn is_plain(&self) -> bool {
        self.steps.is_empty() && self.rays.is_empty()
    }

    /// Whether a move may take the same amount from both heaps.
    #[doc(hidden)]
    pub fn has_diagonal(&self) -> bool {
        self.diagonal
    }

    /// The positions with no moves, ascending.
    #[doc(hidden)]
    pub fn terminals(&self) -> &[Cell] {
        &self.terminals
    }

    /// Whether exchanging the heaps leaves the rules as they are.
    #[doc(hidden)]
    pub fn is_symmetric(&self) -> bool {
        self.symmetric
    }

    /// The edges that have to be computed.
    pub(super) fn edges(&self) -> &'static [Edge] {
        &Edge::BOTH[..if self.symmetric { 1 } else { 2 }]
    }
}
