//! The fast paths against the reference evaluator, from spec text.

mod one_heap;
mod recognition;
mod sparse;
mod whole_table;
mod wider;

use std::rc::Rc;
use std::sync::Arc;

use upto_lang::reference::Reference;
use upto_lang::{LoadOptions, Program};
use upto_limits::Meter;

const ROW: &str = "(x - k, y) for k in 1..x";
const COLUMN: &str = "(x, y - k) for k in 1..y";
const DIAGONAL: &str = "(x - k, y - k) for k in 1..min(x, y)";
const WYTHOFF: &[&str] = &[ROW, COLUMN, DIAGONAL];

fn load(text: &str) -> Arc<Program> {
    Arc::new(upto_lang::load(text, &LoadOptions::default()).unwrap_or_else(|mistakes| panic!("{text}\n{mistakes:?}")))
}

fn reference(program: &Program) -> Reference<'_> {
    Reference::new(program, Rc::new(Meter::unlimited()))
}

fn game(name: &str, moves: &[&str], terminal: &str) -> String {
    format!("[game.{name}]\nposition = '(x, y)'\nmoves = {moves:?}\nterminal = '{terminal}'\n")
}

/// A sliding game with a few terminals, symmetric or not.
fn random_game(name: &str, random: &mut fastrand::Rng) -> String {
    let cells: Vec<_> = (0..random.usize(1..6)).map(|_| (random.u8(0..12), random.u8(0..12)).into()).collect();
    let cells: Vec<_> = cells.iter().map(|[x, y]: &[u8; 2]| format!("({x}, {y})")).collect();
    let subject = if random.bool() { "(x, y)" } else { "(min(x, y), max(x, y))" };
    let terminal = format!("{subject} in {{{}}} or x + y < {}", cells.join(", "), random.u8(0..5));
    game(name, &WYTHOFF[..if random.u8(0..4) == 0 { 2 } else { 3 }], &terminal)
}
