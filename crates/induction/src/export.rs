//! Writes each obligation of a certificate in SMT-LIB 2, for another solver. Nothing is decided here.

use std::rc::Rc;

use upto_lang::{Claim, Program};
use upto_limits::{Halt, Meter};
use upto_presburger::{Form, Formula, Unknown, smtlib};
use upto_report::induction::{self as text, Certificate};
use upto_report::text::visible;

use crate::check::Theory;
use crate::check::certificate::{Obligation, go_through};
use crate::check::obligations::{Base, STEPS_FOR_A_BASE};
use crate::check::statement::Rule;
use crate::check::step::Query;
use crate::check::substitute::Substitution;
use crate::check::terms::{Bodies, OrderedSet};
use crate::{Result, with_room};

/// An atom of a base case may lie in a branch that is not taken, and have no value.
const STEPS_FOR_AN_ATOM: u64 = 10_000_000;

/// One obligation.
pub struct SmtFile {
    /// Such as `the step of Lemma 2`.
    pub title: String,
    /// `None` for a claim that another method proves.
    pub text: Option<String>,
}

/// The obligations in the order of the argument. The claim is proved if each is unsatisfiable.
pub fn export(program: &Program, claim: &Claim, certificate: &Certificate, meter: &Rc<Meter>) -> Result<Vec<SmtFile>> {
    let mut files = Vec::new();
    let passages = certificate.passages();
    with_room(|| {
        go_through(program, claim, certificate, meter, &mut |theory, title, obligation| {
            let sections = match obligation {
                Obligation::Step { query, hints } => Some(of_step(query, hints)),
                Obligation::Base(rule, base) => Some(of_base(theory, rule, base)?),
                Obligation::Cited(..) => None,
            };
            let mut heading =
                vec![format!("The claim `{}`: {}", claim.name, claim.statement), format!("This is {title}.")];
            let own = passages.iter().filter(|passage| title.ends_with(&format!(" {}", passage.name)));
            heading.extend(own.map(|passage| format!("{}. {}", passage.name, passage.statement)));
            files.push(SmtFile {
                title: title.into(),
                text: sections.map(|sections| script(theory, &heading, &sections)),
            });
            Ok(())
        })
    })?;
    Ok(files)
}

/// A comment, and the assertions under it.
type Section = (String, Vec<Formula>);

fn of_step(query: Query, hints: &[text::Hint]) -> Vec<Section> {
    let (facts, axioms) = query.assertions[Query::FIRST_FACT..].split_at(hints.len());
    let mut sections = vec![("What the step assumes.".into(), vec![query.assertions[1]])];
    sections.extend(hints.iter().zip(facts).map(|(hint, fact)| (hint.in_words(), vec![*fact])));
    sections.push(("What is true of the terms above by their definitions.".into(), axioms.into()));
    sections.push(("Suppose that the goal is false.".into(), vec![query.assertions[0]]));
    sections
}

fn of_base(theory: &mut Theory, rule: &Rule, base: &Base) -> Result<Vec<Section>> {
    let statement = theory.terms.formulas.implies(rule.given, rule.shows);
    let (mut cases, mut values) = (Vec::new(), OrderedSet::default());
    for point in base.points(&rule.variables)? {
        // This fills the table of calls with all that the case needs.
        let _ = theory.evaluation(STEPS_FOR_A_BASE).holds(statement, &point);
        let pairs = point.into_iter().map(|(variable, value)| (variable, Form::constant(value))).collect();
        let case = Substitution::of(pairs).formula(&mut theory.terms, statement)?;
        for atom in theory.terms.atoms_in(case, Bodies::Skip) {
            match theory.evaluation(STEPS_FOR_AN_ATOM).value(&atom.into(), &[]) {
                Ok(value) => drop(values.insert(theory.terms.formulas.equal(&atom.into(), &Form::constant(value)))),
                Err(Halt::OutOfSteps) => {}
                Err(halt) => return Err(halt.into()),
            }
        }
        cases.push(case);
    }
    Ok(vec![
        (
            "Values that upto computed from the definitions. `upto eval` gives any of them again.".into(),
            values.into_iter().collect(),
        ),
        ("Suppose that it is false at one of these points.".into(), vec![!theory.terms.formulas.all(&cases)]),
    ])
}

fn script(theory: &Theory, heading: &[String], sections: &[Section]) -> String {
    let comment = |line: &str| format!("; {}\n", visible(line));
    let mut text: String = heading.iter().map(|line| comment(line)).collect();
    text += "; It holds if the answer is unsat. Each term is an integer; a truth value is true from 1 up.\n(set-logic QF_LIA)\n\n";
    let (mut atoms, mut seen) = Default::default();
    for &formula in sections.iter().flat_map(|(_, formulas)| formulas) {
        theory.terms.gather(formula.into(), Bodies::Skip, &mut atoms, &mut seen);
    }
    let symbol = |atom: Unknown| format!("t{}", atoms.get_index_of(&atom).unwrap_or_default());
    for &atom in &atoms {
        text += &format!("(declare-const {} Int) {}", symbol(atom), comment(&theory.print_atom(atom)));
    }
    for (about, formulas) in sections {
        text += &format!("\n{}", comment(about));
        text.extend(
            formulas
                .iter()
                .map(|&formula| format!("(assert {})\n", smtlib::term(&theory.terms.formulas, formula, &symbol))),
        );
    }
    text + "\n(check-sat)\n"
}
