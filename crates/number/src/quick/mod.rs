//! Quicker ways to the values that [`Calculator`](crate::Calculator) defines. Each declines whatever
//! is undefined or near the limit on size, so that errors have one source.

mod digits;
mod nearby;
mod unreduced;

pub use digits::Digits;
pub use nearby::Nearby;
pub use unreduced::Unreduced;
