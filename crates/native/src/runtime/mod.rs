//! What compiled code reads, writes and calls as it runs. Nothing here knows how that code is made.

pub(crate) mod ball_windows;
pub(crate) mod context;
pub(crate) mod dense;
pub(crate) mod families;
pub(crate) mod first_places;
pub(crate) mod helpers;
pub(crate) mod letters;
pub(crate) mod list_store;
pub(crate) mod lists;
pub(crate) mod memo;
pub(crate) mod primes;
pub(crate) mod shared;
pub(crate) mod solver_access;
pub(crate) mod store;
pub(crate) mod sums;
pub(crate) mod words;
