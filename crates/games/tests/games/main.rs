//! The fast paths against the reference evaluator, from spec text.

mod marking;
mod one_heap;
mod recognition;
mod whole_table;
mod wider;
