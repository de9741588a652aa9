//! What each shape of recursion keeps of its values.

use upto_lang::{Callee, DefId};
use upto_testing::load;

use crate::plan;

#[test]
fn a_definition_keeps_no_more_than_its_recursion_needs() {
    for (define, kept) in [
        ("f(n) = n*n + 1", "inlined"),
        ("f(n) = if n < 1 then 0 else f(n // 2) + n % 2", "runs as a loop"),
        ("f(n) = if n < 3 then 1 else f(n - 1) + f(n - 3)", "looks back 3"),
        ("f(n) = if n < 1 then 0 else n - f(f(n - 1))", "filled upwards"),
    ] {
        let plan = plan(&load(&format!("define = '{define}'\n[claim.c]\nfor = 'n >= 0'\nholds = 'f(n) >= 0'")));
        let storage = plan.storage[&Callee::Definition(DefId(0))].to_string();
        assert!(storage.contains(kept), "{define}: {storage}");
    }
}
