//! Decides whether formulas of linear integer arithmetic, without quantifiers, can all be true.
//!
//! The method is clause learning over an exact simplex (Dutertre and de Moura, 2006). Where the simplex ends at a
//! fractional point, a linear form is split into `form <= k` and `form >= k + 1`. Any such split is valid, so
//! `split.rs`, which chooses them, need not be trusted. Nor need the pivoting: each conflict that it finds is checked
//! as a sum of the bounds.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod clauses;
mod formula;
mod row;
mod simplex;
pub mod smtlib;
mod solve;
mod split;

pub use formula::{Form, Formula, Formulas, Shape, Unknown};
pub use solve::{Answer, Model, solve};
