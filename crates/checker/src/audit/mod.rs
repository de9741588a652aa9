//! Checks of a fast method's results by other means, made on every run.
//!
//! | File | Compares the method with |
//! | --- | --- |
//! | `first_points.rs` | The reference, at the first points |
//! | `samples.rs` | The reference, at seeded points of the sizes covered |
//! | `rules.rs` | The mex rule or the recurrence, at points too far out for the reference |
//! | `confirm.rs` | The reference or the rules, at a counterexample or an error |
//! | `terms.rs` | The reference or the rules, at the values that `eval`, `terms`, `plot` and `period` use |
//!
//! `parts.rs` and `witnesses.rs` find what a counterexample shows, and `warnings.rs` what the spec probably did not mean.

pub(crate) mod confirm;
pub(crate) mod first_points;
pub(crate) mod parts;
pub(crate) mod rules;
mod runs;
pub(crate) mod samples;
pub(crate) mod terms;
pub(crate) mod warnings;
pub(crate) mod witnesses;
