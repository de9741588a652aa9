//! Goes through a certificate in order, and hands each obligation to a judge.

use std::rc::Rc;

use upto_lang::{Claim, Program};
use upto_limits::Meter;
use upto_presburger::{Answer, Unknown};
use upto_report::Proof;
use upto_report::induction::{self as text, Certificate, Part, Statement};

use super::Theory;
use super::obligations::{Base, Lemma, STEPS_FOR_A_BASE};
use super::statement::{Needs, Rule};
use super::step::{Hint, Premise, Query, Step};
use crate::{Failure, OtherProvers, Result};

/// Some ten times what the search allows itself.
const STEPS_FOR_A_QUERY: u64 = 3_000_000_000;

/// Something that must be so for the proof to stand.
pub enum Obligation<'a> {
    /// No integers make all the assertions true. The hints gave the facts among them.
    Step { query: Query, hints: &'a [text::Hint] },
    /// The rule is true at each point of the base.
    Base(&'a Rule, &'a Base),
    /// The other method's certificate shows the claim.
    Cited(&'a Claim, &'a Proof),
}

/// It is told the theory, what the obligation is called, and the obligation.
pub type Judge<'j> = dyn FnMut(&mut Theory, &str, Obligation) -> Result<()> + 'j;

/// Succeeds only if the claim is defined and true at every point.
pub fn check(
    program: &Program,
    claim: &Claim,
    certificate: &Certificate,
    others: &dyn OtherProvers,
    meter: &Rc<Meter>,
) -> Result<()> {
    go_through(program, claim, certificate, meter, &mut |theory, _, obligation| match obligation {
        Obligation::Step { query, .. } => match theory.decide(&query, STEPS_FOR_A_QUERY)? {
            Answer::Impossible(_) => Ok(()),
            Answer::Possible(_) => Err(Failure::Unshown("it does not follow from the facts given".into())),
            Answer::Undecided => Err(Failure::Unshown("its arithmetic is too hard".into())),
        },
        Obligation::Base(rule, base) => {
            let statement = theory.terms.formulas.implies(rule.given, rule.shows);
            let mut evaluation = theory.evaluation(STEPS_FOR_A_BASE);
            for point in base.points(&rule.variables)? {
                if !evaluation.holds(statement, &point).map_err(Failure::of_a_budget)? {
                    let values: Vec<_> = point.iter().map(|(_, value)| value.to_string()).collect();
                    return Err(Failure::Unshown(format!("it is false at ({})", values.join(", "))));
                }
            }
            Ok(())
        }
        Obligation::Cited(cited, proof) => others.recheck(cited, proof, meter),
    })
}

/// If the judge finds every obligation to be met, the claim is proved.
pub fn go_through(
    program: &Program,
    claim: &Claim,
    certificate: &Certificate,
    meter: &Rc<Meter>,
    judge: &mut Judge,
) -> Result<()> {
    let mut reader = Reader { theory: Theory::new(program, Vec::new(), meter), proved: Vec::new(), judge };
    let recurrences = certificate.recurrences.iter().map(|text| {
        let title = format!("the recurrence of {}", text.function);
        let (recurrence, step) = reader.theory.read_recurrence(text)?;
        reader.step(&title, &step, &[]).map(|()| recurrence)
    });
    reader.theory = Theory::new(program, recurrences.collect::<Result<_>>()?, meter);
    for part in &certificate.parts {
        match part {
            Part::Lemmas(group) => reader.group(group)?,
            Part::Loop(text) => reader.summary(text)?,
            Part::Cited(text) => reader.citation(text)?,
        }
    }
    let wanted = reader.theory.rule_of_claim(claim, Needs::Shown)?;
    let is_shown = reader.proved.iter().any(|premise| *premise.rule == wanted);
    if is_shown { Ok(()) } else { Err(Failure::Unshown("none of its lemmas is the claim".into())) }
}

struct Reader<'p, 'j, 'k> {
    theory: Theory<'p>,
    proved: Vec<Premise>,
    judge: &'j mut Judge<'k>,
}

impl<'p> Reader<'p, '_, '_> {
    fn judge(&mut self, title: &str, obligation: Obligation) -> Result<()> {
        (self.judge)(&mut self.theory, title, obligation).map_err(|failure| failure.within(title))
    }

    fn add(&mut self, name: &str, rule: Rc<Rule>) -> Result<()> {
        if self.proved.iter().any(|premise| *premise.name == *name) {
            return Err(Failure::Unshown(format!("two of its parts are called {name}")));
        }
        self.proved.push(Premise { name: name.into(), rule, measure: None });
        Ok(())
    }

    fn claim(&self, name: &str, statement: &str) -> Result<&'p Claim> {
        let claim = self.theory.program.claim(name).filter(|claim| claim.statement == statement);
        claim.ok_or_else(|| Failure::Unshown(format!("the spec has no claim `{name}` that says `{statement}`")))
    }

    fn lemma(&mut self, text: &text::Lemma) -> Result<Lemma> {
        let rule = match &text.says {
            Statement::Claim { claim, statement } => {
                self.theory.rule_of_claim(self.claim(claim, statement)?, Needs::Shown)?
            }
            Statement::Guess { variables, r#where, holds } => {
                let variables = self.theory.declare_all(&mut Vec::new(), variables)?;
                self.theory.rule_of_text(&variables, r#where, holds)?
            }
        };
        let sides = text.base.as_ref().map(|sides| self.theory.in_order(&rule.variables, sides)).transpose()?;
        let base = sides.map(|sides| Base(sides.into_iter().copied().collect()));
        let measure = self.theory.read_terms(&rule.variables, &text.measure)?;
        Ok(Lemma { name: text.name.as_str().into(), rule: rule.into(), measure, base })
    }

    fn group(&mut self, texts: &[text::Lemma]) -> Result<()> {
        let group = texts.iter().map(|text| self.lemma(text).map_err(|failure| failure.within(&text.name)));
        let group = group.collect::<Result<Vec<_>>>()?;
        for (lemma, text) in group.iter().zip(texts) {
            if let Some(base) = &lemma.base {
                self.judge(&format!("the base of {}", lemma.name), Obligation::Base(&lemma.rule, base))?;
            }
            let step = self.theory.step_of(lemma, &group, &self.proved);
            self.step(&format!("the step of {}", lemma.name), &step, &text.step)?;
        }
        group.into_iter().try_for_each(|lemma| self.add(&lemma.name, lemma.rule))
    }

    fn summary(&mut self, text: &text::Loop) -> Result<()> {
        let read = self.theory.read_loop(text, &self.proved).map_err(|failure| failure.within(&text.name))?;
        self.step(&format!("the start of {}", text.name), &read.start, &text.at_start)?;
        self.step(&format!("a turn of {}", text.name), &read.turn, &text.step)?;
        self.add(&text.name, read.rule.into())
    }

    fn citation(&mut self, text: &text::Citation) -> Result<()> {
        let claim = self.claim(&text.claim, &text.statement)?;
        self.judge(&format!("the proof of {}", text.name), Obligation::Cited(claim, &text.proof))?;
        let rule = self.theory.rule_of_claim(claim, Needs::Assumed)?;
        self.add(&text.name, rule.into())
    }

    fn step(&mut self, title: &str, step: &Step, hints: &[text::Hint]) -> Result<()> {
        let mut scope = step.variables.clone();
        let fact = |hint| self.hint(step, &mut scope, hint).and_then(|hint| self.theory.fact(step, &hint));
        let facts = hints.iter().map(fact).collect::<Result<Vec<_>>>();
        let query = facts.and_then(|facts| self.theory.query(step, facts)).map_err(|failure| failure.within(title))?;
        self.judge(title, Obligation::Step { query, hints })
    }

    fn hint(&mut self, step: &Step, scope: &mut Vec<Unknown>, hint: &text::Hint) -> Result<Hint> {
        let theory = &mut self.theory;
        Ok(match hint {
            text::Hint::Unfold { unfold } => Hint::Unfold(theory.read_atom(scope, unfold)?),
            text::Hint::Take { take, of } => {
                Hint::Take { index: theory.read_term(scope, take)?, of: theory.read_atom(scope, of)? }
            }
            text::Hint::Multiply { multiply: [left, right] } => {
                Hint::Multiply([theory.read_term(scope, left)?, theory.read_term(scope, right)?])
            }
            text::Hint::Residues { residues, modulo } => {
                Hint::Residues { of: theory.read_atom(scope, residues)?, modulus: *modulo }
            }
            text::Hint::Apply { apply, at, giving } => {
                let Premise { name, rule, .. } = step.premise(apply)?;
                let at = theory.read_assignment(scope, &rule.variables, at)?;
                // Declaring them shows the names to be new.
                let sorts: Vec<_> = rule.witnesses.iter().map(|&witness| theory.name_and_sort(witness).1).collect();
                let giving = giving.iter().zip(sorts).map(|(name, sort)| theory.declare(scope, name, sort));
                Hint::Apply { premise: name.clone(), at, giving: giving.collect::<Result<_>>()? }
            }
        })
    }
}
