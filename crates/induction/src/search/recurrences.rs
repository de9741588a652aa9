//! Finds the functions that are linear recurrences, so that they get the axioms of `fib`.

use std::rc::Rc;

use upto_lang::{Claim, DefId, Program};
use upto_limits::Meter;
use upto_presburger::{Answer, Form};
use upto_report::induction as text;

use super::attempt::STEPS_FOR_A_QUERY;
use super::shape::cases;
use super::soft;
use crate::Result;
use crate::check::Theory;
use crate::check::recurrence::Recurrence;
use crate::check::statement::Needs;
use crate::check::terms::{Atom, Head};

const FIRST_INDICES: std::ops::RangeInclusive<i32> = -3..=8;
const MOST_ORDER: usize = 8;

pub fn find(program: &Program, claim: &Claim, meter: &Rc<Meter>) -> Result<Vec<(text::Recurrence, Recurrence)>> {
    let mut theory = Theory::new(program, Vec::new(), meter);
    theory.rule_of_claim(claim, Needs::Shown)?;
    let mut ids: Vec<_> = theory.functions.keys().copied().collect();
    ids.sort_unstable();
    let mut found = Vec::new();
    for id in ids {
        let value = theory.functions[&id].value.clone();
        let cases = soft(cases(&mut theory.terms, &value, &[id]))?.unwrap_or_default();
        let Some(coefficients) = cases.iter().find_map(|case| coefficients(&theory, id, &case.value)) else { continue };
        for from in FIRST_INDICES {
            let text = text::Recurrence {
                function: program.definitions[id.0].name.clone(),
                from,
                coefficients: coefficients.clone(),
            };
            if let Some(Some(recurrence)) = soft(checked(&mut theory, &text))? {
                found.push((text, recurrence));
                break;
            }
        }
    }
    Ok(found)
}

/// If the form is `c1*f(n - 1) + c2*f(n - 2) + ...` with small coefficients, those.
fn coefficients(theory: &Theory, id: DefId, form: &Form) -> Option<Vec<u8>> {
    let [n] = theory.functions[&id].parameters[..] else { return None };
    let mut coefficients = Vec::new();
    for (atom, coefficient) in form.terms() {
        let Atom::Apply(head, arguments) = &**theory.terms.atom(*atom) else { return None };
        let back = usize::try_from((&Form::from(n) - &arguments[0]).as_constant()?).ok();
        let back = back.filter(|back| *head == Head::Call(id) && (1..=MOST_ORDER).contains(back))?;
        coefficients.resize(back.max(coefficients.len()), 0);
        coefficients[back - 1] = coefficient.try_into().ok()?;
    }
    (coefficients.len() > 1 && coefficients.last() == Some(&1) && form.constant_term().is_zero())
        .then_some(coefficients)
}

fn checked(theory: &mut Theory, text: &text::Recurrence) -> Result<Option<Recurrence>> {
    let function = theory.program.definitions.iter().position(|own| own.name == text.function).map(DefId);
    // Below its base cases a recursion runs away, which the check would follow for long.
    if function.is_none_or(|id| theory.evaluation(20_000).call(id, vec![text.from.into()]).is_err()) {
        return Ok(None);
    }
    let (recurrence, step) = theory.read_recurrence(text)?;
    let query = theory.query(&step, [])?;
    Ok(matches!(theory.decide(&query, STEPS_FOR_A_QUERY)?, Answer::Impossible(_)).then_some(recurrence))
}
