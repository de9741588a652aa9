//! Reads claims, and the text of a certificate, as formulas.

use upto_lang::{Binding, Claim, Pattern, Type};
use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::{Sort, Variables};

use super::Theory;
use super::fraction::{Meaning, sort_of};
use super::terms::{Atom, Bodies};
use super::translate::Translator;
use crate::{Failure, Result};

/// For all values of the variables at which `given` is true, some values of the witnesses make `shows` true.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    pub variables: Vec<Unknown>,
    pub witnesses: Vec<Unknown>,
    pub given: Formula,
    pub shows: Formula,
}

/// A condition, and what it needs.
#[derive(Clone, Copy)]
pub struct Condition {
    pub truth: Formula,
    pub needs: Formula,
}

/// What a rule says about the needs of its expressions.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Needs {
    Shown,
    /// For a claim that another method has proved. That shows it to have a value, which is less than it may need here.
    Assumed,
}

impl<'p> Theory<'p> {
    pub fn name_and_sort(&self, variable: Unknown) -> (&str, Sort) {
        let Atom::Variable(name, sort) = &**self.terms.atom(variable) else {
            unreachable!("only variables are declared")
        };
        (name, *sort)
    }

    /// Adds a variable, whose name must be new, to a scope.
    pub fn declare(&mut self, scope: &mut Vec<Unknown>, name: &str, sort: Sort) -> Result<Unknown> {
        if scope.iter().any(|&other| self.name_and_sort(other).0 == name) {
            return Err(Failure::Unshown(format!("`{name}` is declared twice")));
        }
        let variable = self.terms.variable(name, sort)?;
        scope.push(variable);
        Ok(variable)
    }

    pub fn declare_all(&mut self, scope: &mut Vec<Unknown>, variables: &Variables) -> Result<Vec<Unknown>> {
        variables.iter().map(|(name, sort)| self.declare(scope, name, *sort)).collect()
    }

    fn values_of(&mut self, scope: &[Unknown]) -> Vec<Meaning> {
        scope.iter().map(|&variable| self.terms.meaning(variable.into(), self.name_and_sort(variable).1)).collect()
    }

    fn read<T>(
        &mut self,
        scope: &[Unknown],
        text: &str,
        work: impl FnOnce(&mut Translator<'_, 'p>, &upto_lang::Expr) -> Result<T>,
    ) -> Result<(T, Formula)> {
        self.meter.spend(10_000)?;
        let declared: Vec<_> = scope.iter().map(|&variable| self.name_and_sort(variable)).collect();
        let declared: Vec<_> = declared.into_iter().map(|(name, sort)| (name.to_owned(), sort)).collect();
        let ty = |sort: &Sort| if *sort == Sort::Truth { Type::Truth } else { Type::Number };
        let variables: Vec<_> = declared.iter().map(|(name, sort)| (name.as_str(), ty(sort))).collect();
        let unread = |why: String| Failure::Unshown(format!("`{text}` cannot be read: {why}"));
        let phrase = self.phrases.read(&variables, text).map_err(unread)?;
        let values = self.values_of(scope);
        self.translate(|translator| {
            translator.apart(|this| this.within(values, phrase.slots, |this| work(this, &phrase.expr)))
        })
    }

    /// An integer, or a truth value as 0 or 1. What it needs is dropped, so it is only for where any term will do.
    pub fn read_term(&mut self, scope: &[Unknown], text: &str) -> Result<Form> {
        Ok(self.read(scope, text, |translator, expr| translator.integer(expr))?.0)
    }

    /// The one atom that a text is about. A call that gives a truth value comes out inside an `if`.
    pub fn read_atom(&mut self, scope: &[Unknown], text: &str) -> Result<Unknown> {
        let form = self.read_term(scope, text)?;
        let is_applied = |atom: &Unknown| matches!(**self.terms.atom(*atom), Atom::Apply(..));
        let outermost = self.terms.atoms_in(&form, Bodies::Skip).into_iter().rfind(is_applied);
        outermost.ok_or_else(|| Failure::Unshown(format!("`{text}` is no call or comprehension")))
    }

    pub fn read_terms(&mut self, scope: &[Unknown], texts: &[String]) -> Result<Vec<Form>> {
        texts.iter().map(|text| self.read_term(scope, text)).collect()
    }

    pub fn read_condition(&mut self, scope: &[Unknown], text: &str) -> Result<Condition> {
        let (truth, needs) = self.read(scope, text, |translator, expr| translator.truth(expr))?;
        Ok(Condition { truth, needs })
    }

    /// That the condition has what it needs, and is true.
    pub fn read_assertion(&mut self, scope: &[Unknown], text: &str) -> Result<Formula> {
        let Condition { truth, needs } = self.read_condition(scope, text)?;
        Ok(self.terms.formulas.and(needs, truth))
    }

    pub fn rule_of_text(&mut self, variables: &[Unknown], condition: &str, holds: &str) -> Result<Rule> {
        let parts = [self.read_condition(variables, condition)?, self.read_condition(variables, holds)?];
        Ok(self.rule(variables.into(), &parts, Needs::Shown))
    }

    pub fn rule_of_claim(&mut self, claim: &Claim, needs: Needs) -> Result<Rule> {
        let mut variables = Vec::new();
        for (name, ty) in claim.variables.iter().zip(&claim.frame) {
            self.declare(&mut variables, name, sort_of(ty)?)?;
        }
        let values = self.values_of(&variables);
        let parts =
            self.translate(|translator| translator.within(values, claim.frame.len(), |this| this.conditions(claim)))?;
        Ok(self.rule(variables, &parts, needs))
    }

    /// The last part is claimed where the others are true. Each is evaluated only where those before it are.
    fn rule(&mut self, variables: Vec<Unknown>, parts: &[Condition], needs: Needs) -> Rule {
        let formulas = &mut self.terms.formulas;
        let (mut given, mut shows) = (Formula::TRUE, Formula::TRUE);
        for (place, part) in parts.iter().enumerate().rev() {
            if place + 1 == parts.len() {
                shows = part.truth;
            } else {
                given = formulas.and(part.truth, given);
            }
            if needs == Needs::Assumed {
                given = formulas.and(part.needs, given);
            } else if part.needs != Formula::TRUE {
                let rest = formulas.implies(given, shows);
                (given, shows) = (Formula::TRUE, formulas.and(part.needs, rest));
            }
        }
        Rule { variables, witnesses: Vec::new(), given, shows }
    }
}

impl Translator<'_, '_> {
    /// One for each declaration of `for`, then `where`, then `holds`.
    fn conditions(&mut self, claim: &Claim) -> Result<Vec<Condition>> {
        let mut parts = Vec::new();
        for binding in &claim.domain {
            parts.push(self.apart(|this| this.declaration(binding))?);
        }
        for condition in claim.filter.iter().chain([&claim.holds]) {
            parts.push(self.apart(|this| this.truth(condition))?);
        }
        Ok(parts.into_iter().map(|(truth, needs)| Condition { truth, needs }).collect())
    }

    fn declaration(&mut self, binding: &Binding) -> Result<Formula> {
        match binding {
            Binding::Swept { slot, least } => {
                let (least, variable) = (self.integer(least)?, self.whole(self.frame[*slot].clone())?);
                Ok(self.terms().at_most(&least, &variable))
            }
            Binding::Finite { pattern, collection } => {
                // The variables range over integers here, so a member that is a fraction must not be passed over.
                self.require_integers(collection)?;
                self.membership(&self.gathered(pattern), collection)
            }
        }
    }

    fn gathered(&self, pattern: &Pattern) -> Meaning {
        match pattern {
            Pattern::Bind(slot) => self.frame[*slot].clone(),
            Pattern::Tuple(parts) => Meaning::Tuple(parts.iter().map(|part| self.gathered(part)).collect()),
        }
    }
}
