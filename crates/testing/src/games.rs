//! Two-heap games as spec text.

/// Takes any amount from the first heap.
pub const ROW: &str = "(x - k, y) for k in 1..x";
/// Takes any amount from the second heap.
pub const COLUMN: &str = "(x, y - k) for k in 1..y";
/// Takes the same amount from both heaps.
pub const DIAGONAL: &str = "(x - k, y - k) for k in 1..min(x, y)";
/// The moves of Wythoff's game.
pub const WYTHOFF: &[&str] = &[ROW, COLUMN, DIAGONAL];

/// The table of a game on `(x, y)`.
pub fn game(name: &str, moves: &[&str], terminal: &str) -> String {
    format!("[game.{name}]\nposition = '(x, y)'\nmoves = {moves:?}\nterminal = '{terminal}'\n")
}

/// A sliding game with a few terminals, symmetric or not.
pub fn random_game(name: &str, random: &mut fastrand::Rng) -> String {
    let cells: Vec<_> = (0..random.usize(1..6)).map(|_| (random.u8(0..12), random.u8(0..12)).into()).collect();
    let cells: Vec<_> = cells.iter().map(|[x, y]: &[u8; 2]| format!("({x}, {y})")).collect();
    let subject = if random.bool() { "(x, y)" } else { "(min(x, y), max(x, y))" };
    let terminal = format!("{subject} in {{{}}} or x + y < {}", cells.join(", "), random.u8(0..5));
    game(name, &WYTHOFF[..if random.u8(0..4) == 0 { 2 } else { 3 }], &terminal)
}
