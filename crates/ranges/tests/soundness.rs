//! What is shown of a whole range holds at each of its points, by the reference evaluator.

use std::rc::Rc;

use upto_lang::reference::Outcome;
use upto_limits::Meter;
use upto_number::IBig;
use upto_ranges::{Judgement, Question, Ranges};
use upto_testing::{Choices, for_all, fragments, load, reference};

fn question(choices: &mut Choices) -> (Question, i64, i64) {
    let (first, widest) = (choices.below(420) as i64 - 20, 2 << choices.below(6));
    let question = if choices.below(8) == 7 { Question::Skipped } else { Question::Holds };
    (question, first, first + 1 + choices.below(widest) as i64)
}

#[test]
fn every_range_that_is_shown_holds_at_each_point() {
    // Several questions for each spec, since answers are remembered from one to the next.
    let make = |choices: &mut Choices| ([(); 8].map(|()| question(choices)), fragments::ranges::spec(choices));
    let answers = for_all(3000, make, |(questions, text)| {
        let (program, meter) = (load(text), Rc::new(Meter::unlimited()));
        let claim = &program.claims[0];
        let (mut ranges, mut reference) = (Ranges::new(&program, claim, meter.clone()), reference(&program));
        questions.map(|(question, first, last)| {
            meter.set_steps(100_000);
            let is_shown = ranges.judge(question, &first.into(), &last.into()) == Ok(Judgement::Shown);
            for n in (first..=last).filter(|_| is_shown) {
                let outcome = reference.test(claim, &[n.into()]);
                let is_right =
                    outcome == Ok(Outcome::Skipped) || (question, &outcome) == (Question::Holds, &Ok(Outcome::Holds));
                assert!(is_right, "{question:?} on {first}..{last}, but {outcome:?} at {n}");
            }
            is_shown
        })
    })
    .concat();
    let shown = answers.iter().filter(|&&is_shown| is_shown).count();
    assert!((answers.len() / 5..answers.len() * 4 / 5).contains(&shown), "{shown} of {} were shown", answers.len());
}

#[test]
fn a_single_far_failure_spoils_just_the_ranges_that_hold_it() {
    // The Josephus problem: j(2^m + l) = 2l + 1 (Concrete Mathematics, section 1.3).
    let program = load(
        "define = 'j(n) = if n == 1 then 1 else 2*j(n // 2) + 2*(n % 2) - 1'\n[claim.c]\nfor = 'n >= 1'\n\
         holds = 'j(n) == 2*(n - 2^ilog(n, 2)) + 1 and n != 10^15'",
    );
    let mut ranges = Ranges::new(&program, &program.claims[0], Rc::new(Meter::unlimited()));
    let mut is_shown = |power: usize| {
        let first = IBig::ONE << power;
        ranges.judge(Question::Holds, &first, &(&first * 2 - 1)) == Ok(Judgement::Shown)
    };
    // 2^49 < 10^15 < 2^50.
    assert_eq!([48, 49, 50].map(&mut is_shown), [true, false, true]);
}
