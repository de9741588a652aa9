//! Proofs by automata of published theorems, and certificates that have been tampered with.

use std::rc::Rc;
use upto_testing::fragments::words::{fixed_point, word_table};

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

#[test]
fn a_word_with_one_letter_changed_is_decided_as_by_brute_force() {
    // The Thue-Morse word has no overlap. The Mephisto Waltz, Fibonacci and Tribonacci words have no fourth power.
    let theorems: [(&[&[usize]], usize); 4] = [
        (&[&[0, 1], &[1, 0]], 1),
        (&[&[0, 0, 1], &[1, 1, 0]], 3),
        (&[&[0, 1], &[0]], 3),
        (&[&[0, 1], &[0, 2], &[0]], 3),
    ];
    let (mut proved, mut refuted) = (0, 0);
    for (images, periods) in theorems {
        let places = images.iter().enumerate().flat_map(|(letter, image)| (0..image.len()).map(move |at| (letter, at)));
        for ((letter, at), other) in places.skip(1).flat_map(|place| (0..images.len()).map(move |other| (place, other)))
        {
            let mut changed: Vec<_> = images.iter().map(|image| image.to_vec()).collect();
            if std::mem::replace(&mut changed[letter][at], other) == other {
                continue;
            }
            let holds = format!("any(w(i + k) != w(i + k + n) for k in 0..{periods}*n)");
            let program =
                load(&format!("{}[claim.c]\nfor = 'i >= 0, n >= 1'\nholds = '{holds}'", word_table(&changed)));
            let meter = Rc::new(Meter::unlimited().with_steps(50_000_000));
            let Ok(decision) = decide(&program, &program.claims[0], 1, &mut Computed(reference(&program)), &meter)
            else {
                continue;
            };
            let word = fixed_point(&changed, 2500);
            let fails = |&(i, n): &(usize, usize)| (0..=periods * n).all(|k| word[i + k] == word[i + k + n]);
            let failures = (0..500).flat_map(|i| (1..500).map(move |n| (i, n))).filter(fails);
            let first = failures.min_by_key(|&(i, n)| (i.max(n), i, n));
            let expected = first.map(|(i, n)| vec![Value::from(i as i64), Value::from(n as i64)]);
            assert_eq!(decision.failures.first(), expected.as_ref(), "{changed:?}");
            *(if first.is_some() { &mut refuted } else { &mut proved }) += 1;
        }
    }
    assert!(proved >= 5 && refuted >= 5, "{proved} proved and {refuted} refuted");
}
