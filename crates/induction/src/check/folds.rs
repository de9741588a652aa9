//! Translates collections and comprehensions. A set in braces is read as a range of places.

use upto_lang::{Clause, Collection, Expr, Reducer};
use upto_number::Function;
use upto_presburger::{Form, Formula};

use super::fraction::{Fraction, Meaning};
use super::terms::{Fold, Reduction, Terms};
use super::translate::Translator;
use crate::{Failure, Result};

/// The members of a collection: `item` at each value of some index in `low..high`.
struct Items {
    low: Form,
    high: Form,
    item: Meaning,
}

/// What the clauses from some one on give. `value` counts only where there is a case.
struct Outcome {
    value: Fraction,
    has_a_case: Formula,
}

impl Translator<'_, '_> {
    pub fn membership(&mut self, item: &Meaning, collection: &Collection) -> Result<Formula> {
        match collection {
            Collection::Range(low, high) => {
                let number = item.clone().number()?;
                let (low, high) = (self.integer(low)?, high.as_ref().map(|high| self.integer(high)).transpose()?);
                let terms = self.terms();
                let floor = terms.floor(&number)?;
                let mut parts = vec![terms.is_integer(&number)?, terms.at_most(&low, &floor)];
                parts.extend(high.map(|high| terms.at_most(&floor, &high)));
                Ok(terms.formulas.all(&parts))
            }
            Collection::Set(members) => {
                let members = self.meanings(members)?;
                let matches =
                    members.iter().map(|member| self.terms().same(item, member)).collect::<Result<Vec<_>>>()?;
                Ok(self.terms().formulas.any(&matches))
            }
            Collection::If(test, branches) => {
                let test = self.truth(test)?;
                let branch = |this: &mut Self, is_true: bool| this.membership(item, &branches[usize::from(!is_true)]);
                self.branches(test, branch, |terms, then, otherwise| Ok(terms.formulas.choice(test, then, otherwise)))
            }
            Collection::Let(pattern, value, body) => {
                let value = self.meaning(value)?;
                self.assign(pattern, value);
                self.deeper(|this| this.membership(item, body))
            }
            _ => Err(other_collection(collection)),
        }
    }

    /// Fails unless every number in every member is plainly an integer.
    pub fn require_integers(&mut self, collection: &Collection) -> Result<()> {
        let index = self.terms().open()?;
        let mut parts = vec![self.items(collection, &index.into())?.item];
        while let Some(part) = parts.pop() {
            match part {
                Meaning::Tuple(inner) => parts.extend(inner),
                Meaning::Number(number) if !number.is_whole() => {
                    return Err(Failure::outside("a variable that may be a fraction"));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn items(&mut self, collection: &Collection, index: &Form) -> Result<Items> {
        match collection {
            Collection::Range(low, Some(high)) => {
                Ok(Items { low: self.integer(low)?, high: self.integer(high)?, item: index.clone().into() })
            }
            Collection::Set(members) if !members.is_empty() => {
                let mut members = self.meanings(members)?;
                let (high, mut item) = (Form::constant(members.len()), members.remove(0));
                for (place, member) in (2..).zip(members) {
                    let is_reached = self.terms().at_least(index, place);
                    item = self.terms().either(is_reached, member, item)?;
                }
                Ok(Items { low: Form::constant(1), high, item })
            }
            Collection::If(test, branches) => {
                let test = self.truth(test)?;
                let branch = |this: &mut Self, is_true: bool| this.items(&branches[usize::from(!is_true)], index);
                self.branches(test, branch, |terms, then, otherwise| {
                    Ok(Items {
                        low: terms.choose(test, then.low, otherwise.low)?,
                        high: terms.choose(test, then.high, otherwise.high)?,
                        item: terms.either(test, then.item, otherwise.item)?,
                    })
                })
            }
            Collection::Let(pattern, value, body) => {
                let value = self.meaning(value)?;
                self.assign(pattern, value);
                self.deeper(|this| this.items(body, index))
            }
            _ => Err(other_collection(collection)),
        }
    }

    pub fn fold(&mut self, fold: &upto_lang::Fold) -> Result<Meaning> {
        let (clauses, body) = (&fold.clauses[..], &fold.body);
        let (reduction, is_negated) = match &fold.reducer {
            Reducer::Any | Reducer::All => {
                // `any` seeks the first true value, and `all` the first false one.
                let is_any = fold.reducer == Reducer::Any;
                let sought = Clause::If(if is_any { body.clone() } else { body.clone().negation() });
                let found =
                    self.clauses(Reduction::First, &[clauses, &[sought]].concat(), &Expr::constant(0))?.has_a_case;
                return Ok(Meaning::Truth(if is_any { found } else { !found }));
            }
            Reducer::Count | Reducer::Combine(Function::Add) => (Reduction::Sum, false),
            Reducer::Combine(Function::Multiply) => (Reduction::Product, false),
            Reducer::Combine(Function::Max) => (Reduction::Max, false),
            Reducer::Combine(Function::Min) => (Reduction::Max, true),
            Reducer::Nth(place) if place.as_small() == Some(1) => (Reduction::First, false),
            Reducer::Combine(function) => return Err(Failure::outside(&format!("`{}`", function.name()))),
            Reducer::Last | Reducer::Collect | Reducer::Unique => return Err(Failure::outside("lists")),
            Reducer::Mex => return Err(Failure::outside("`mex`")),
            Reducer::Nth(_) => return Err(Failure::outside("`nth`")),
        };
        let body = match fold.reducer {
            Reducer::Count => Expr::branch(body.clone(), Expr::constant(1), Expr::constant(0)),
            _ if is_negated => Expr::apply(Function::Negate, [body.clone()]),
            _ => body.clone(),
        };
        let Outcome { value, has_a_case } = self.clauses(reduction, clauses, &body)?;
        let value = match neutral(reduction) {
            Some(neutral) => self.terms().either_number(has_a_case, &value, &neutral)?,
            None => {
                self.need(has_a_case);
                value
            }
        };
        Ok(Meaning::Number(if is_negated { value.negated() } else { value }))
    }

    fn clauses(&mut self, reduction: Reduction, clauses: &[Clause], body: &Expr) -> Result<Outcome> {
        match clauses {
            [] => {
                let Meaning::Number(value) = self.meaning(body)? else {
                    return Err(Failure::outside("`first` of other than numbers"));
                };
                Ok(Outcome { value, has_a_case: Formula::TRUE })
            }
            [Clause::If(test), rest @ ..] => {
                let test = self.truth(test)?;
                let (outcome, needs) = self.apart(|this| this.deeper(|this| this.clauses(reduction, rest, body)))?;
                let formulas = &mut self.terms().formulas;
                let (needs, has_a_case) = (formulas.implies(test, needs), formulas.and(test, outcome.has_a_case));
                self.need(needs);
                Ok(Outcome { has_a_case, ..outcome })
            }
            [Clause::For(pattern, collection), rest @ ..] => {
                let index = self.terms().open()?;
                let Items { low, high, item } = self.items(collection, &index.into())?;
                self.assign(pattern, item);
                let (inner, needs) = self.apart(|this| {
                    let mut inner = this.deeper(|this| this.clauses(reduction, rest, body))?;
                    // A constant denominator comes out of any fold but a product.
                    if inner.value.denominator.as_constant().is_none() || reduction == Reduction::Product {
                        let (whole, needs) = this.apart(|this| this.whole(Meaning::Number(inner.value.clone())))?;
                        let needs = this.terms().formulas.implies(inner.has_a_case, needs);
                        this.need(needs);
                        inner.value = whole.into();
                    }
                    Ok(inner)
                })?;
                let range = Range { index, low, high };
                let (outcome, is_reached) = range.reduce(self.terms(), reduction, inner)?;
                let lacks = self.terms().formulas.and(is_reached, !needs);
                let (_, ever_lacks) = range.first(self.terms(), lacks)?;
                self.need(!ever_lacks);
                Ok(outcome)
            }
        }
    }
}

/// The values of an open index.
struct Range {
    index: upto_presburger::Unknown,
    low: Form,
    high: Form,
}

impl Range {
    fn fold(&self, terms: &mut Terms, reduction: Reduction, body: Form) -> Result<Form> {
        terms.close(&Fold { reduction, index: self.index, body }, &self.low, &self.high)
    }

    /// The first index at which a formula is true, and whether there is one.
    fn first(&self, terms: &mut Terms, test: Formula) -> Result<(Form, Formula)> {
        let body = terms.indicator(test)?;
        let first = self.fold(terms, Reduction::First, body)?;
        let is_found = if test == Formula::FALSE { test } else { terms.at_most(&first, &self.high) };
        Ok((first, is_found))
    }

    /// Combines the outcomes at all indices. Also gives where the reference comes to an index, since a search stops.
    fn reduce(&self, terms: &mut Terms, reduction: Reduction, inner: Outcome) -> Result<(Outcome, Formula)> {
        let Outcome { value: Fraction { numerator, denominator }, has_a_case } = inner;
        if let Some(neutral) = neutral(reduction) {
            let body = terms.choose(has_a_case, numerator, neutral.numerator)?;
            let value = Fraction::new(self.fold(terms, reduction, body)?, denominator);
            return Ok((Outcome { value, has_a_case: Formula::TRUE }, Formula::TRUE));
        }
        let (first, is_found) = self.first(terms, has_a_case)?;
        let at_first = terms.body_at(&Fold { reduction, index: self.index, body: numerator.clone() }, &first)?;
        let (value, is_reached) = match reduction {
            Reduction::First => {
                let is_before = terms.at_most(&self.index.into(), &first);
                (at_first, terms.formulas.implies(is_found, is_before))
            }
            // An index with no case repeats the first value, which leaves the maximum as it is.
            _ => {
                let body = terms.choose(has_a_case, numerator, at_first)?;
                (self.fold(terms, reduction, body)?, Formula::TRUE)
            }
        };
        Ok((Outcome { value: Fraction::new(value, denominator), has_a_case: is_found }, is_reached))
    }
}

/// The result where there is no case, if there is one.
fn neutral(reduction: Reduction) -> Option<Fraction> {
    match reduction {
        Reduction::Sum => Some(Form::constant(0).into()),
        Reduction::Product => Some(Form::constant(1).into()),
        Reduction::Max | Reduction::First => None,
    }
}

fn other_collection(collection: &Collection) -> Failure {
    Failure::outside(&match collection {
        Collection::Listing(listing, _) => format!("`{}`", listing.name()),
        Collection::Options(..) => "a game".into(),
        Collection::Values(_) | Collection::Indices(_) => "a table of data".into(),
        Collection::Range(..) => "a search with no end".into(),
        _ => "an empty set".into(),
    })
}
