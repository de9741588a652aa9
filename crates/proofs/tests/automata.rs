//! Proofs by automata of published theorems, and certificates that have been tampered with.

use std::rc::Rc;

use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, Program, Value};
use upto_limits::Meter;
use upto_proofs::automata::{Decision, Oracle, decide, recheck};
use upto_testing::fragments::automata::{THEOREMS, stating};
use upto_testing::{Choices, for_all, load, reference};

struct Computed<'p>(Reference<'p>);

impl Oracle for Computed<'_> {
    fn value(&mut self, callee: Callee, args: &[Value]) -> Result<Value, Fault> {
        self.0.call(callee, args)
    }
}

fn decided(program: &Program, wanted: usize) -> Decision {
    decide(program, &program.claims[0], wanted, &mut Computed(reference(program)), &Rc::new(Meter::unlimited()))
        .unwrap()
}

#[test]
fn a_certificate_with_one_change_never_passes() {
    for (domain, holds) in THEOREMS {
        let program = load(&stating(domain, holds));
        let rechecked =
            |certificate: &_| recheck(&program, &program.claims[0], 1, certificate, &Rc::new(Meter::unlimited()));
        let Decision { failures, certificate, .. } = decided(&program, 1);
        assert!(failures.is_empty() && rechecked(&certificate).unwrap().failures.is_empty(), "{holds}");
        let with_one_arrow_moved = |choices: &mut Choices| {
            let mut forged = certificate.clone();
            let rows = &mut forged.automata[choices.below(certificate.automata.len())].next;
            let (states, state) = (rows.len(), choices.below(rows.len()));
            let mut row: Vec<usize> = rows[state].split(' ').map(|next| next.parse().unwrap()).collect();
            let letter = choices.below(row.len());
            row[letter] = (row[letter] + 1 + choices.below(states - 1)) % states;
            rows[state] = row.iter().map(usize::to_string).collect::<Vec<_>>().join(" ");
            forged
        };
        for_all(40, with_one_arrow_moved, |forged| assert!(rechecked(forged).is_err(), "{holds}"));
    }
}

#[test]
fn a_false_claim_gives_its_least_failures() {
    // Hofstadter's F and M differ just before each Fibonacci number (A005378, A005379).
    let failures = decided(&load(&stating("n >= 0", "F(n) == M(n)")), 8).failures;
    assert_eq!(failures, [0, 1, 2, 4, 7, 12, 20, 33].map(|n| vec![Value::from(n)]));
}
