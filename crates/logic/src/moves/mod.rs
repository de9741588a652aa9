//! A game's moves from an unknown position.

mod families;
mod founded;

pub use families::{Family, expand};
pub use founded::is_well_founded;
