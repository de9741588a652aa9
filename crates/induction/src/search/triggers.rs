//! Finds the points at which a lemma is about a given atom.

use crate::check::normal::variable_part;
use upto_number::{Abs, Function as F, IBig};
use upto_presburger::{Form, Model, Unknown};

use crate::Result;
use crate::check::Theory;
use crate::check::statement::Rule;
use crate::check::substitute::Substitution;
use crate::check::terms::{Atom, Bodies, Head, OrderedSet, Reduction, Terms};

const MOST_POINTS: usize = 24;

/// The atoms of a rule that are matched with those of a step.
pub struct Triggers {
    patterns: Vec<Unknown>,
    /// The rule is about one call, so it leads to no others.
    pub brings_no_call: bool,
    /// No call in the rule shows where it is wanted.
    pub is_weak: bool,
    /// The calls of such a rule.
    unmatched: Vec<Unknown>,
}

/// Values for some variables of a rule.
type Binding = Vec<(Unknown, Form)>;

/// Whether an atom is something that a step would unfold.
pub fn is_call(atom: &Atom) -> bool {
    match atom {
        Atom::Apply(Head::Call(_) | Head::Builtin(F::Factorial | F::Binomial | F::Popcount | F::Valuation), _) => true,
        Atom::Apply(Head::Builtin(F::Power), parts) => parts[0].as_constant().is_none(),
        Atom::Apply(Head::Fold(fold), _) => fold.reduction != Reduction::First,
        _ => false,
    }
}

impl Triggers {
    pub fn of(theory: &mut Theory, rule: &Rule) -> Result<Self> {
        let terms = &mut theory.terms;
        let mut atoms = OrderedSet::default();
        for atom in terms.atoms_in(rule.shows, Bodies::Skip) {
            match &*terms.atom(atom).clone() {
                Atom::Apply(Head::Defined(id), arguments) => {
                    atoms.extend(terms.apply(Head::Call(*id), arguments.clone())?.variables())
                }
                _ => drop(atoms.insert(atom)),
            }
        }
        atoms.retain(|&atom| rule.witnesses.iter().all(|&witness| !terms.mentions(&Form::from(atom), witness)));
        let calls: Vec<_> = atoms.iter().copied().filter(|&atom| is_call(terms.atom(atom))).collect();
        let mut matcher = Matcher { terms, rule, model: None };
        let mut patterns = matcher.best(&calls)?;
        let is_weak = patterns.is_empty() && rule.witnesses.is_empty();
        if is_weak {
            let mut indexed = OrderedSet::default();
            for atom in atoms {
                match &*matcher.terms.atom(atom).clone() {
                    Atom::Apply(Head::Term(recurrence), index) => {
                        indexed.extend(matcher.terms.term(*recurrence, &variable_part(&index[0]))?.variables())
                    }
                    Atom::Apply(Head::Builtin(F::Power | F::Ilog | F::FibIndex | F::Isqrt) | Head::Fold(_), _) => {
                        indexed.extend([atom])
                    }
                    _ => {}
                }
            }
            patterns = matcher.best(&Vec::from_iter(indexed))?;
        }
        Ok(Self {
            patterns,
            brings_no_call: calls.len() == 1 && !is_weak,
            is_weak,
            unmatched: if is_weak { calls } else { Vec::new() },
        })
    }
}

pub struct Matcher<'a> {
    pub terms: &'a mut Terms,
    pub rule: &'a Rule,
    /// With a model, arguments match if they have the same value in it.
    pub model: Option<&'a Model>,
}

impl Matcher<'_> {
    /// The atoms that fix all the variables, or if there are none, those that fix some.
    fn best(&mut self, atoms: &[Unknown]) -> Result<Vec<Unknown>> {
        let mut counted = Vec::new();
        for &atom in atoms {
            let mut binding = Binding::new();
            self.atom(atom, atom, &mut binding)?;
            counted.push((atom, binding.len()));
        }
        let all = self.rule.variables.len();
        let least = if counted.iter().any(|&(_, count)| count == all) { all.max(1) } else { 1 };
        Ok(counted.into_iter().filter(|&(_, count)| count >= least).map(|(atom, _)| atom).collect())
    }

    /// Variables that the atom leaves open come from one of the `others`, or else are the step's own.
    pub fn points(
        &mut self,
        triggers: &Triggers,
        atom: Unknown,
        others: &[Unknown],
        own: &[Unknown],
    ) -> Result<Vec<Vec<Form>>> {
        let mut bindings = Vec::new();
        for &pattern in &triggers.patterns {
            let mut binding = Binding::new();
            if !self.atom(pattern, atom, &mut binding)? {
                continue;
            }
            if let (Atom::Apply(Head::Term(_), _), [(variable, value)]) = (&**self.terms.atom(pattern), &binding[..]) {
                // The constant of an index is not part of the atom.
                bindings.extend([1, -1].map(|offset| vec![(*variable, value.plus(offset))]));
            }
            for &second in triggers.patterns.iter().filter(|_| binding.len() < self.rule.variables.len()) {
                for &other in others.iter().filter(|&&other| other != atom) {
                    let mut longer = binding.clone();
                    if self.atom(second, other, &mut longer)? && longer.len() > binding.len() {
                        bindings.push(longer);
                    }
                }
            }
            bindings.push(binding);
        }
        let complete = |binding: &Binding| {
            let value = |variable: &Unknown| match binding.iter().find(|pair| pair.0 == *variable) {
                Some((_, value)) => Some(value.clone()),
                None => own.contains(variable).then(|| Form::from(*variable)),
            };
            self.rule.variables.iter().map(value).collect::<Option<Vec<_>>>()
        };
        Ok(bindings.iter().filter_map(complete).take(MOST_POINTS).collect())
    }

    /// Whether a rule that no call has matched is, at this point and in the model, about one of these atoms.
    pub fn is_apt(&mut self, triggers: &Triggers, at: &[Form], atoms: &OrderedSet<Unknown>) -> Result<bool> {
        let Some(model) = self.model.filter(|_| !triggers.unmatched.is_empty()) else { return Ok(true) };
        let values = |arguments: &[Form]| arguments.iter().map(|argument| model.value(argument)).collect::<Vec<_>>();
        for &call in &triggers.unmatched {
            let Atom::Apply(head, arguments) = &*self.terms.atom(call).clone() else { continue };
            let wanted = values(&Substitution::new(&self.rule.variables, at).forms(self.terms, arguments)?);
            if atoms.iter().any(|&atom| matches!(&**self.terms.atom(atom), Atom::Apply(own, arguments) if own == head && values(arguments) == wanted)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn atom(&mut self, pattern: Unknown, actual: Unknown, binding: &mut Binding) -> Result<bool> {
        let (Atom::Apply(head, patterns), Atom::Apply(actual_head, arguments)) =
            (&**self.terms.atom(pattern), &**self.terms.atom(actual))
        else {
            return Ok(false);
        };
        let mut pairs: Vec<_> = match (head, actual_head) {
            (Head::Fold(fold), Head::Fold(actual))
                if (fold.reduction, fold.index) == (actual.reduction, actual.index) =>
            {
                if self.terms.variables_in(&fold.body).is_empty() && fold.body != actual.body {
                    return Ok(false);
                }
                vec![(fold.body.clone(), actual.body.clone())]
            }
            _ if head == actual_head && patterns.len() == arguments.len() => Vec::new(),
            _ => return Ok(false),
        };
        pairs.splice(..0, patterns.iter().cloned().zip(arguments.iter().cloned()));
        // An argument with two variables can be solved once another has fixed one of them.
        for _ in 0..2 {
            let mut unsolved = Vec::new();
            for (pattern, actual) in pairs {
                match self.form(&pattern, &actual, binding)? {
                    Some(true) => {}
                    Some(false) => return Ok(false),
                    None => unsolved.push((pattern, actual)),
                }
            }
            pairs = unsolved;
        }
        Ok(true)
    }

    /// `None` if the pattern cannot be solved for its open variables.
    fn form(&mut self, pattern: &Form, actual: &Form, binding: &mut Binding) -> Result<Option<bool>> {
        let is_open = |variable: &Unknown| binding.iter().all(|pair| pair.0 != *variable);
        let has_open = |atom: &Unknown| self.terms.variables_in(&Form::from(*atom)).iter().any(is_open);
        let open: Vec<_> = pattern.variables().filter(has_open).collect();
        let settled =
            open.iter().fold(pattern.clone(), |rest, &atom| rest.plus_times(&-pattern.coefficient(atom), &atom.into()));
        let rest = actual - &Substitution::of(binding.clone()).form(self.terms, &settled)?;
        let atom = match open[..] {
            [] => {
                return Ok(Some(
                    rest.is_zero()
                        || rest.as_constant().is_none() && self.model.is_some_and(|model| model.value(&rest).is_zero()),
                ));
            }
            [atom] => atom,
            _ => return Ok(None),
        };
        let coefficient = pattern.coefficient(atom);
        let (variable, value) = match &*self.terms.atom(atom).clone() {
            Atom::Variable(..) => {
                let (rest, divisor) = (rest.times(&coefficient.signum()), coefficient.clone().abs());
                let divides = |value: &IBig| (value % &divisor).is_zero();
                let is_multiple = rest.common_factor(&divisor) == divisor && divides(rest.constant_term());
                if !is_multiple && !self.model.is_some_and(|model| divides(&model.value(&rest))) {
                    return Ok(Some(false));
                }
                (atom, self.terms.floor_divide(&rest, &Form::constant(divisor))?)
            }
            Atom::If(test, branches) if *pattern == atom.into() => {
                let Some(variable) =
                    self.terms.formulas.as_inequality(*test).and_then(|form| form.plus(1).as_variable())
                else {
                    return Ok(None);
                };
                match branches.each_ref().map(|branch| branch.as_constant().and_then(|value| u8::try_from(value).ok()))
                {
                    _ if !self.rule.variables.contains(&variable) => return Ok(None),
                    [Some(1), Some(0)] => (variable, rest),
                    [Some(0), Some(1)] => (variable, (-&rest).plus(1)),
                    _ => return Ok(None),
                }
            }
            _ => {
                return Ok(match rest.terms() {
                    [(inner, own)] if own == coefficient && rest.constant_term().is_zero() => {
                        self.atom(atom, *inner, binding)?.then_some(true)
                    }
                    _ => None,
                });
            }
        };
        // Inside a fold, a value must not depend on the index.
        let is_index = |atom: &Unknown| matches!(**self.terms.atom(*atom), Atom::Index(_));
        let is_closed = !self.terms.atoms_in(&value, Bodies::Skip).iter().any(is_index);
        binding.extend(is_closed.then_some((variable, value)));
        Ok(Some(is_closed))
    }
}
