//! The latest terms of recurrences whose terms are balls. Each thread has a window for each place that calls one.

use upto_plan::ChainOfBalls;

use super::context::Context;

/// A window is filled again for a term that it has dropped only while all its work is within so many times one filling.
const MOST_FILLINGS: i64 = 8;
const FREE_TERMS: i64 = 1 << 16;

#[repr(C)]
pub(crate) struct BallWindow {
    /// The middle and the radius of each term, at its index modulo the length.
    pub terms: [[f64; 2]; ChainOfBalls::TERMS],
    /// The first index that is not filled.
    pub next: i64,
    definition: usize,
    /// How many terms it has been made to compute, and the greatest index among them.
    work: i64,
    farthest: i64,
}

/// The address of the window, ready to be filled up to `index >= from`; or 0 if that would not pay.
pub(crate) extern "C" fn window_for(
    context: &mut Context,
    site: usize,
    definition: usize,
    from: i64,
    index: i64,
) -> usize {
    let windows = &mut context.ball_windows;
    if windows.len() <= site {
        windows.resize_with(site + 1, || None);
    }
    // Code that is compiled again may number its places otherwise.
    windows[site].take_if(|window| window.definition != definition);
    let fresh =
        || BallWindow { terms: [[0.0; 2]; ChainOfBalls::TERMS], next: from, definition, work: 0, farthest: from };
    let window = windows[site].get_or_insert_with(|| fresh().into());
    if index < window.next - ChainOfBalls::TERMS as i64 {
        if window.work / MOST_FILLINGS > window.farthest - from + FREE_TERMS {
            return 0;
        }
        window.next = from;
    }
    (window.work, window.farthest) =
        (window.work.saturating_add((index + 1 - window.next).max(0)), window.farthest.max(index));
    &raw mut **window as usize
}
