//! Writes formulas in SMT-LIB 2, so that another solver can decide them.

use upto_number::IBig;

use crate::{Form, Formula, Formulas, Shape, Unknown};

/// A formula as a term of the logic `QF_LIA`. `symbol` gives the name of each unknown.
pub fn term(formulas: &Formulas, formula: Formula, symbol: &impl Fn(Unknown) -> String) -> String {
    let joined = |operator: &str, parts: &[Formula]| {
        let parts: Vec<_> = parts.iter().map(|&part| term(formulas, part, symbol)).collect();
        format!("({operator} {})", parts.join(" "))
    };
    let compared = |relation: &str, form: &Form| {
        format!("({relation} {} {})", positive_part(form, symbol), positive_part(&-form, symbol))
    };
    if let Some(form) = formulas.as_equation(formula) {
        return compared("=", &form);
    }
    if formulas.as_equation(!formula).is_some() {
        return joined("not", &[!formula]);
    }
    if let Some(parts) = formulas.conjuncts(formula) {
        return joined("and", &parts);
    }
    if let Some([premise, exception]) = formulas.conjuncts(!formula) {
        return joined("=>", &[premise, !exception]);
    }
    match formulas.shape(formula) {
        Shape::Constant(truth) => truth.to_string(),
        Shape::NonNegative(form, is_plain) => compared(if is_plain { ">=" } else { "<" }, form),
        Shape::Choice([left, right, otherwise]) if otherwise == !right => joined("=", &[left, right]),
        Shape::Choice(parts) => joined("ite", &parts),
    }
}

fn positive_part(form: &Form, symbol: &impl Fn(Unknown) -> String) -> String {
    let term = |(unknown, coefficient): &(Unknown, IBig)| {
        if coefficient.is_one() { symbol(*unknown) } else { format!("(* {coefficient} {})", symbol(*unknown)) }
    };
    let mut terms: Vec<_> = form.terms().iter().filter(|term| term.1 > IBig::ZERO).map(term).collect();
    terms.extend((*form.constant_term() > IBig::ZERO).then(|| form.constant_term().to_string()));
    match &terms[..] {
        [] => "0".into(),
        [only] => only.clone(),
        _ => format!("(+ {})", terms.join(" ")),
    }
}
