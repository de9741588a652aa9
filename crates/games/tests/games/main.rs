//! The fast paths against the reference evaluator, from spec text.

mod one_heap;
mod recognition;
mod whole_table;
mod wider;
