//! One step of a proof: what it assumes, the facts that its hints pick, and the question that it puts to the solver.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use upto_number::{Function as F, IBig};
use upto_presburger::{Answer, Form, Formula, Unknown, solve};

use super::Theory;
use super::recurrence::Residues;
use super::statement::Rule;
use super::substitute::Substitution;
use super::terms::{Atom, Bodies, Fold, Head, OrderedSet, Reduction, Terms};
use crate::{Failure, Result};

/// Axioms come in pairs, so their number is quadratic in this.
const MOST_ATOMS: usize = 600;

/// A rule that a step may use.
#[derive(Clone)]
pub struct Premise {
    pub name: Rc<str>,
    pub rule: Rc<Rule>,
    /// For a hypothesis of the induction, its measure, which must be less than the step's.
    pub measure: Option<Vec<Form>>,
}

/// For all values of the variables, `assumed` implies `goal`.
#[derive(Clone)]
pub struct Step {
    pub variables: Vec<Unknown>,
    pub assumed: Formula,
    pub goal: Formula,
    pub measure: Vec<Form>,
    pub premises: Vec<Premise>,
}

/// A hint of the certificate, with terms in place of text.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Hint {
    Unfold(Unknown),
    /// `giving` must be variables that occur nowhere before this hint.
    Apply {
        premise: Rc<str>,
        at: Vec<Form>,
        giving: Vec<Unknown>,
    },
    Take {
        index: Form,
        of: Unknown,
    },
    Multiply([Form; 2]),
    Residues {
        of: Unknown,
        modulus: u16,
    },
}

/// Formulas that cannot all be true if the step is right.
pub struct Query {
    /// The negated goal, the assumption, the facts, and then the axioms.
    pub assertions: Vec<Formula>,
    pub atoms: OrderedSet<Unknown>,
}

impl Query {
    /// Where the facts start among the assertions.
    pub const FIRST_FACT: usize = 2;
}

fn misuse<T>(why: &str) -> Result<T> {
    Err(Failure::Unshown(why.into()))
}

impl Step {
    pub fn premise(&self, name: &str) -> Result<&Premise> {
        let premise = self.premises.iter().find(|premise| *premise.name == *name);
        premise.map_or_else(|| misuse(&format!("it uses {name}, which is not proved before it")), Ok)
    }
}

impl Theory<'_> {
    /// Where a premise may be used at a point, and what it then shows.
    pub fn instance(
        &mut self,
        step: &Step,
        premise: &Premise,
        at: &[Form],
        giving: &[Unknown],
    ) -> Result<[Formula; 2]> {
        let (rule, terms) = (&premise.rule, &mut self.terms);
        if at.len() != rule.variables.len() || giving.len() != rule.witnesses.len() {
            return misuse(&format!("it gives {} the wrong number of values", premise.name));
        }
        let values: Vec<_> = at.iter().cloned().chain(giving.iter().map(|&witness| witness.into())).collect();
        let mut substitution = Substitution::new(&[&rule.variables[..], &rule.witnesses].concat(), &values);
        let mut given = substitution.formula(terms, rule.given)?;
        if let Some(measure) = &premise.measure {
            let measure = substitution.forms(terms, measure)?;
            let falls = terms.falls(&step.measure, &measure);
            given = terms.formulas.and(falls, given);
        }
        Ok([given, if given == Formula::FALSE { given } else { substitution.formula(terms, rule.shows)? }])
    }

    /// Something that is true at every point where the step's hypotheses are.
    pub fn fact(&mut self, step: &Step, hint: &Hint) -> Result<Formula> {
        let fact = match hint {
            Hint::Unfold(call) => self.unfolding(*call)?,
            Hint::Apply { premise, at, giving } => {
                let [given, shows] = self.instance(step, step.premise(premise)?, at, giving)?;
                self.terms.formulas.implies(given, shows)
            }
            Hint::Take { index, of } => self.terms.take(*of, index)?,
            Hint::Multiply([left, right]) => self.terms.rule_of_signs(left, right)?,
            Hint::Residues { of, modulus } => self.terms.residues(*of, *modulus)?,
        };
        self.terms.size(fact, 0).map(|_| fact)
    }

    fn unfolding(&mut self, call: Unknown) -> Result<Formula> {
        let terms = &mut self.terms;
        match &*terms.atom(call).clone() {
            Atom::Apply(Head::Call(id), arguments) => {
                let function = &self.functions[id];
                let mut substitution = Substitution::new(&function.parameters, arguments);
                let (needs, value) =
                    (substitution.formula(terms, function.needs)?, substitution.form(terms, &function.value)?);
                let defined = terms.apply(Head::Defined(*id), arguments.clone())?;
                let (is_defined, has_value) = (terms.at_least(&defined, 1), terms.equal(&call.into(), &value));
                let consequence = terms.formulas.and(needs, has_value);
                Ok(terms.formulas.choice(is_defined, consequence, !needs))
            }
            Atom::Apply(Head::Builtin(function), arguments) => terms.recursion_of(&call.into(), *function, arguments),
            _ => misuse("it unfolds something that is no call"),
        }
    }

    /// The step with these facts, and the axioms of all that they mention.
    pub fn query(&mut self, step: &Step, facts: impl IntoIterator<Item = Formula>) -> Result<Query> {
        let mut assertions: Vec<_> = [!step.goal, step.assumed].into_iter().chain(facts).collect();
        let (mut atoms, mut seen, mut axioms) = (OrderedSet::default(), FxHashSet::default(), OrderedSet::default());
        assertions
            .iter()
            .for_each(|&assertion| self.terms.gather(assertion.into(), Bodies::Skip, &mut atoms, &mut seen));
        let mut alike: FxHashMap<Head, Vec<Unknown>> = FxHashMap::default();
        let mut done = 0;
        while let Some(&atom) = atoms.get_index(done) {
            done += 1;
            if atoms.len() > MOST_ATOMS {
                return Err(Failure::too_large());
            }
            let partners = match &**self.terms.atom(atom) {
                // The axioms of a recurrence are about the terms from an index on, so the first stands for them all.
                Atom::Apply(Head::Term(_), index) if !index[0].constant_term().is_zero() => Vec::new(),
                // The arithmetic itself makes equal numbers have equal quotients by a constant.
                Atom::Apply(Head::Builtin(F::FloorDivide), parts) if parts[1].as_constant().is_some() => Vec::new(),
                Atom::Apply(head, _) => {
                    let earlier = alike.entry(head.clone()).or_default();
                    earlier.push(atom);
                    earlier[..earlier.len() - 1].to_vec()
                }
                _ => Vec::new(),
            };
            for other in [atom].into_iter().chain(partners) {
                for &axiom in self.axioms(atom.max(other), atom.min(other))?.iter() {
                    if axioms.insert(axiom) && other == atom {
                        self.terms.gather(axiom.into(), Bodies::Skip, &mut atoms, &mut seen);
                    }
                }
            }
        }
        assertions.extend(axioms);
        Ok(Query { assertions, atoms })
    }

    pub fn decide(&self, query: &Query, steps: u64) -> Result<Answer> {
        Ok(solve(&self.terms.formulas, &query.assertions, &self.meter.with_steps(steps))?)
    }
}

impl Terms {
    /// That `after` is less than `before` as words in a dictionary are, where a place that falls must start at 0 or
    /// more. No chain falls for ever: its first place settles, then the second, and so on. A missing place is 0.
    pub fn falls(&mut self, before: &[Form], after: &[Form]) -> Formula {
        let zero = Form::constant(0);
        (0..before.len().max(after.len())).rev().fold(Formula::FALSE, |later_falls, place| {
            let [before, after] = [before, after].map(|measure| measure.get(place).unwrap_or(&zero));
            let parts = [self.less(after, before), self.at_least(before, 0)];
            let (falls_here, does_not_rise) = (self.formulas.all(&parts), self.at_most(after, before));
            let falls_later = self.formulas.and(does_not_rise, later_falls);
            self.formulas.or(falls_here, falls_later)
        })
    }

    /// The built-ins that have a recursion.
    fn recursion_of(&mut self, own: &Form, function: F, arguments: &[Form]) -> Result<Formula> {
        let (first, last) = (&arguments[0], &arguments[arguments.len() - 1]);
        let [zero, one] = [0, 1].map(Form::constant);
        // The argument that falls, the value where it is 0, and the value where it is positive.
        let (count, at_zero, later) = match function {
            F::Power => {
                let before = self.builtin(function, &[first, &last.plus(-1)])?;
                (last, one, self.times(first, &before)?)
            }
            F::Factorial => {
                let before = self.builtin(function, &[&first.plus(-1)])?;
                (first, one, self.times(first, &before)?)
            }
            F::Binomial => {
                let (above, is_first) = (first.plus(-1), self.is(last, 0));
                let later =
                    &self.builtin(function, &[&above, last])? + &self.builtin(function, &[&above, &last.plus(-1)])?;
                (first, self.indicator(is_first)?, later)
            }
            F::Popcount => {
                let half = self.floor_divide(first, &Form::constant(2))?;
                (first, zero, &self.remainder(first, 2)? + &self.builtin(function, &[&half])?)
            }
            F::Valuation if last.as_constant().is_some_and(|base| *base > IBig::ONE) => {
                let quotient = self.floor_divide(first, last)?;
                let (multiple, rest) = (self.times(&quotient, last)?, self.builtin(function, &[&quotient, last])?);
                let divides = self.equal(&multiple, first);
                (first, zero.clone(), self.choose(divides, rest.plus(1), zero)?)
            }
            _ => return misuse("it unfolds a built-in that has no recursion"),
        };
        let [is_positive, is_zero, later, at_zero] =
            [self.at_least(count, 1), self.is(count, 0), self.equal(own, &later), self.equal(own, &at_zero)];
        let at_zero = self.formulas.implies(is_zero, at_zero);
        Ok(self.formulas.choice(is_positive, later, at_zero))
    }

    fn take(&mut self, of: Unknown, index: &Form) -> Result<Formula> {
        let Atom::Apply(Head::Fold(fold), ends) = &*self.atom(of).clone() else {
            return misuse("it takes an index of no comprehension");
        };
        let (own, value) = (&Form::from(of), self.body_at(fold, index)?);
        let consequence = match fold.reduction {
            Reduction::Max => self.at_most(&value, own),
            Reduction::First => {
                let [is_positive, is_not_later] = [self.at_least(&value, 1), self.at_most(own, index)];
                self.formulas.implies(is_positive, is_not_later)
            }
            reduction => {
                let open = self.open()?;
                let fold = Fold { reduction, index: open, body: self.body_at(fold, &open.into())? };
                let parts = vec![
                    self.close(&fold, &ends[0], &index.plus(-1))?,
                    value,
                    self.close(&fold, &index.plus(1), &ends[1])?,
                ];
                let whole = match reduction {
                    Reduction::Sum => &(&parts[0] + &parts[1]) + &parts[2],
                    _ => self.apply(Head::Builtin(F::Multiply), parts)?,
                };
                self.equal(own, &whole)
            }
        };
        let is_inside = self.between(&ends[0], index, &ends[1]);
        Ok(self.formulas.implies(is_inside, consequence))
    }

    fn rule_of_signs(&mut self, left: &Form, right: &Form) -> Result<Formula> {
        let product = self.times(left, right)?;
        let mut cases = Vec::new();
        for [left_sign, right_sign] in [[1, 1], [1, -1], [-1, 1], [-1, -1]] {
            let signed = [(left, left_sign), (right, right_sign), (&product, left_sign * right_sign)];
            let [left, right, product] = signed.map(|(form, sign)| self.non_negative(form.times(&sign.into())));
            let both = self.formulas.and(left, right);
            cases.push(self.formulas.implies(both, product));
        }
        Ok(self.formulas.all(&cases))
    }

    fn residues(&mut self, of: Unknown, modulus: u16) -> Result<Formula> {
        let (index, residues) = match &**self.atom(of) {
            Atom::Apply(Head::Term(recurrence), index) => {
                let recurrence = &self.recurrences[*recurrence];
                (index[0].plus(-recurrence.from), recurrence.residues(modulus))
            }
            Atom::Apply(Head::Builtin(F::Power), parts) => (
                parts[1].clone(),
                parts[0].as_constant().and_then(|base| Residues::of(std::slice::from_ref(base), &[IBig::ONE], modulus)),
            ),
            _ => return misuse("it asks for residues of what is no recurrence or power"),
        };
        let Some(Residues { skipped, cycle }) = residues else {
            return misuse("it asks for residues with no short period");
        };
        let index = index.plus(-(skipped as i64));
        let (place, residue) =
            (self.remainder(&index, cycle.len() as i64)?, self.remainder(&of.into(), modulus.into())?);
        let mut cases = Vec::new();
        for (at, value) in (0..).zip(cycle) {
            let [is_here, has_value] = [self.is(&place, at), self.equal(&residue, &Form::constant(value))];
            cases.push(self.formulas.implies(is_here, has_value));
        }
        let (is_in_the_cycle, cases) = (self.at_least(&index, 0), self.formulas.all(&cases));
        Ok(self.formulas.implies(is_in_the_cycle, cases))
    }
}
