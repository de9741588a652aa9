//! From expressions to terms, with what each needs in order to have its value.

use std::rc::Rc;

use upto_lang::{Callee, DefId, Expr, Kind, Pattern, Phrase, Relation};
use upto_number::{Domain, Function as F, IBig};
use upto_presburger::{Form, Formula};

use super::fraction::{Fraction, Meaning, sort_of};
use super::terms::{Head, Terms};
use super::{Function, Theory};
use crate::{Failure, Result};

/// Definitions are written out, which can multiply the size of an expression and add up depths.
const MOST_NODES: usize = 50_000;
const MOST_DEPTH: usize = 1000;
/// A higher power is an atom, and not a product.
const MOST_DEGREE: i64 = 12;

pub(super) struct Translator<'t, 'p> {
    theory: &'t mut Theory<'p>,
    /// The values of the slots of the definition or claim in hand.
    pub frame: Vec<Meaning>,
    /// In the order of evaluation, so each is about calls that those before it show to be defined.
    needs: Vec<Formula>,
    /// The recursive functions that have been called.
    called: Vec<DefId>,
    nodes: usize,
    depth: usize,
}

impl<'p> Theory<'p> {
    /// Runs `work`, and then translates the recursive functions that it has met.
    pub(super) fn translate<T>(&mut self, work: impl FnOnce(&mut Translator<'_, 'p>) -> Result<T>) -> Result<T> {
        let mut translator =
            Translator { theory: self, frame: Vec::new(), needs: Vec::new(), called: Vec::new(), nodes: 0, depth: 0 };
        let result = work(&mut translator)?;
        let mut functions = Vec::new();
        while let Some(id) = translator.called.pop() {
            if !translator.theory.functions.contains_key(&id) && functions.iter().all(|(other, _)| *other != id) {
                functions.push((id, Rc::new(translator.function(id)?)));
            }
        }
        self.functions.extend(functions);
        Ok(result)
    }

    pub fn function(&mut self, id: DefId) -> Result<Rc<Function>> {
        self.translate(|translator| {
            translator.called.push(id);
            Ok(())
        })?;
        Ok(self.functions[&id].clone())
    }
}

impl Translator<'_, '_> {
    pub fn terms(&mut self) -> &mut Terms {
        &mut self.theory.terms
    }

    pub fn need(&mut self, formula: Formula) {
        if formula != Formula::TRUE && !self.needs.contains(&formula) {
            self.needs.push(formula);
        }
    }

    /// The result of `work`, and what it needs, which is not added to the needs so far.
    pub fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<(T, Formula)> {
        let outer = std::mem::take(&mut self.needs);
        let result = work(self)?;
        let inner = std::mem::replace(&mut self.needs, outer);
        let needs = self.terms().formulas.all(&inner);
        self.terms().size(needs, 0)?;
        Ok((result, needs))
    }

    /// Runs `work` in a frame of so many slots that starts with `values`.
    pub fn within<T>(
        &mut self,
        mut values: Vec<Meaning>,
        slots: usize,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        values.resize(slots.max(values.len()), Meaning::Truth(Formula::FALSE));
        let outer = std::mem::replace(&mut self.frame, values);
        let result = work(self);
        self.frame = outer;
        result
    }

    fn function(&mut self, id: DefId) -> Result<Function> {
        let definition = &self.theory.program.definitions[id.0];
        let (mut parameters, mut values) = (Vec::new(), Vec::new());
        for (index, ty) in definition.frame[..definition.arity].iter().enumerate() {
            let sort = sort_of(ty)?;
            let parameter = self.terms().variable(&format!("#{index}"), sort)?;
            parameters.push(parameter);
            values.push(self.terms().meaning(parameter.into(), sort));
        }
        let body = |this: &mut Self| this.within(values, definition.frame.len(), |this| this.integer(&definition.body));
        let (value, needs) = self.apart(body)?;
        Ok(Function { parameters, needs, value })
    }

    pub fn truth(&mut self, expr: &Expr) -> Result<Formula> {
        self.meaning(expr)?.truth()
    }

    /// An expression that must be an integer, or a truth value as 0 or 1.
    pub fn integer(&mut self, expr: &Expr) -> Result<Form> {
        let meaning = self.meaning(expr)?;
        self.whole(meaning)
    }

    pub fn whole(&mut self, meaning: Meaning) -> Result<Form> {
        match meaning {
            Meaning::Truth(formula) => self.terms().indicator(formula),
            Meaning::Number(number) => {
                let is_integer = self.terms().is_integer(&number)?;
                self.need(is_integer);
                self.terms().floor(&number)
            }
            Meaning::Tuple(_) => Err(Failure::outside("a tuple as a variable, or in a recursion")),
        }
    }

    /// Every recursion of the translation goes through this.
    pub fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.theory.meter.spend(50)?;
        (self.nodes, self.depth) = (self.nodes + 1, self.depth + 1);
        if self.nodes > MOST_NODES || self.depth > MOST_DEPTH {
            return Err(Failure::too_large());
        }
        let result = work(self);
        self.depth -= 1;
        result
    }

    pub fn meaning(&mut self, expr: &Expr) -> Result<Meaning> {
        let meaning = self.deeper(|this| this.of_kind(&expr.kind))?;
        match &meaning {
            Meaning::Truth(formula) => self.terms().size(*formula, 0)?,
            Meaning::Number(number) => self.terms().size(&number.numerator, 0)?,
            Meaning::Tuple(_) => 0,
        };
        Ok(meaning)
    }

    pub fn meanings(&mut self, exprs: &[Expr]) -> Result<Vec<Meaning>> {
        exprs.iter().map(|expr| self.meaning(expr)).collect()
    }

    pub fn assign(&mut self, pattern: &Pattern, value: Meaning) {
        match (pattern, value) {
            (Pattern::Bind(slot), value) => self.frame[*slot] = value,
            (Pattern::Tuple(patterns), Meaning::Tuple(parts)) => {
                patterns.iter().zip(parts).for_each(|(pattern, part)| self.assign(pattern, part));
            }
            (Pattern::Tuple(_), _) => unreachable!("type checking gives a pattern a value of its shape"),
        }
    }

    /// Translates `branch(true)` and `branch(false)`, each of which needs something only if it is taken.
    pub fn branches<T>(
        &mut self,
        test: Formula,
        mut branch: impl FnMut(&mut Self, bool) -> Result<T>,
        join: impl FnOnce(&mut Terms, T, T) -> Result<T>,
    ) -> Result<T> {
        if test == Formula::TRUE || test == Formula::FALSE {
            return self.deeper(|this| branch(this, test == Formula::TRUE));
        }
        let (then, then_needs) = self.apart(|this| this.deeper(|this| branch(this, true)))?;
        let (otherwise, otherwise_needs) = self.apart(|this| this.deeper(|this| branch(this, false)))?;
        let needs = self.terms().formulas.choice(test, then_needs, otherwise_needs);
        self.need(needs);
        join(self.terms(), then, otherwise)
    }

    fn of_kind(&mut self, kind: &Kind) -> Result<Meaning> {
        match kind {
            Kind::Constant(value) => Meaning::constant(value),
            Kind::Local(slot) => Ok(self.frame[*slot].clone()),
            Kind::Apply(function, arguments) => {
                let numbers = self.meanings(arguments)?.into_iter().map(Meaning::number).collect::<Result<Vec<_>>>()?;
                self.operation(*function, &numbers)
            }
            Kind::Call(Callee::Definition(Phrase::DEFINED), call) => self.defined(&call[0]),
            Kind::Call(Callee::Definition(id), arguments) => self.call(*id, arguments),
            Kind::Call(Callee::Game(_), _) => Err(Failure::outside("a game")),
            Kind::Call(Callee::Data(_), _) => Err(Failure::outside("a table of data or a morphic word")),
            Kind::Compare(relation, sides) => {
                let (left, right) = (self.meaning(&sides[0])?, self.meaning(&sides[1])?);
                self.compare(*relation, left, right).map(Meaning::Truth)
            }
            Kind::If(parts) => {
                let test = self.truth(&parts[0])?;
                let branch = |this: &mut Self, is_true| this.meaning(&parts[if is_true { 1 } else { 2 }]);
                self.branches(test, branch, |terms, then, otherwise| terms.either(test, then, otherwise))
            }
            Kind::Let(pattern, parts) => {
                let value = self.meaning(&parts[0])?;
                self.assign(pattern, value);
                self.meaning(&parts[1])
            }
            Kind::Tuple(parts) => Ok(Meaning::Tuple(self.meanings(parts)?)),
            Kind::In(item, collection) => {
                let item = self.meaning(item)?;
                self.membership(&item, collection).map(Meaning::Truth)
            }
            Kind::Fold(fold) => self.fold(fold),
            Kind::List(..) => Err(Failure::outside("lists")),
            Kind::Real(..) => Err(Failure::outside("real numbers")),
            Kind::Coefficient(..) => Err(Failure::outside("power series")),
            Kind::NoClause(id) => {
                self.need(Formula::FALSE);
                Ok(Meaning::filler(&self.theory.program.definitions[id.0].result))
            }
        }
    }

    fn compare(&mut self, relation: Relation, left: Meaning, right: Meaning) -> Result<Formula> {
        match relation {
            Relation::Equal => self.terms().same(&left, &right),
            Relation::AtLeast => {
                let difference = self.terms().difference(&left.number()?, &right.number()?)?;
                Ok(self.terms().non_negative(difference))
            }
            Relation::AtMost => self.compare(Relation::AtLeast, right, left),
            Relation::Unequal | Relation::Less | Relation::Greater => {
                Ok(!self.compare(relation.opposite(), left, right)?)
            }
        }
    }

    fn call(&mut self, id: DefId, arguments: &[Expr]) -> Result<Meaning> {
        let definition = &self.theory.program.definitions[id.0];
        if !self.theory.recurs(id) {
            let values = self.meanings(arguments)?;
            return self.within(values, definition.frame.len(), |this| this.meaning(&definition.body));
        }
        let (value, is_defined) = self.recursion(id, arguments)?;
        self.need(is_defined);
        Ok(self.terms().meaning(value, sort_of(&definition.result)?))
    }

    /// The value of a call of a recursive function, and whether it is defined.
    fn recursion(&mut self, id: DefId, arguments: &[Expr]) -> Result<(Form, Formula)> {
        let arguments = arguments.iter().map(|argument| self.integer(argument)).collect::<Result<Vec<_>>>()?;
        let terms = &mut self.theory.terms;
        if let Some(place) = terms.recurrences.iter().position(|recurrence| recurrence.function == Some(id)) {
            return Ok((
                terms.term(place, &arguments[0])?,
                terms.at_least(&arguments[0], terms.recurrences[place].from),
            ));
        }
        self.called.push(id);
        let is_defined = terms.apply(Head::Defined(id), arguments.clone())?;
        Ok((terms.apply(Head::Call(id), arguments)?, terms.at_least(&is_defined, 1)))
    }

    fn defined(&mut self, call: &Expr) -> Result<Meaning> {
        match call.kind {
            Kind::Call(Callee::Definition(id), ref arguments) if id != Phrase::DEFINED && self.theory.recurs(id) => {
                Ok(Meaning::Truth(self.recursion(id, arguments)?.1))
            }
            _ => Err(Failure::Unshown("`defined` takes a call of a recursive function".into())),
        }
    }

    fn operation(&mut self, function: F, numbers: &[Fraction]) -> Result<Meaning> {
        let (first, last) = (&numbers[0], &numbers[numbers.len() - 1]);
        let terms = self.terms();
        Ok(Meaning::Number(match function {
            F::Add => terms.sum(first, last)?,
            F::Subtract => terms.sum(first, &last.negated())?,
            F::Multiply => terms.product(first, last)?,
            F::Negate => first.negated(),
            F::Divide => self.quotient(first, last)?,
            F::FloorDivide | F::Remainder => {
                let quotient = self.quotient(first, last)?;
                let terms = self.terms();
                let floor = terms.floor(&quotient)?.into();
                if function == F::FloorDivide {
                    floor
                } else {
                    let multiple = terms.product(&floor, last)?;
                    terms.sum(first, &multiple.negated())?
                }
            }
            F::Power => self.power(first, last)?,
            F::Min | F::Max | F::Abs => {
                let other = if function == F::Abs { first.negated() } else { last.clone() };
                let difference = terms.difference(first, &other)?;
                let is_first = terms.non_negative(if function == F::Min { -&difference } else { difference });
                terms.either_number(is_first, first, &other)?
            }
            F::Sign => {
                let [above, below] = [&first.numerator, &-&first.numerator].map(|form| terms.at_least(form, 1));
                (&terms.indicator(above)? - &terms.indicator(below)?).into()
            }
            F::Floor => terms.floor(first)?.into(),
            F::Ceil => (-&terms.floor(&first.negated())?).into(),
            _ => return self.of_integers(function, numbers),
        }))
    }

    /// A divisor that is no constant needs to be positive, which is more than the reference asks.
    fn quotient(&mut self, dividend: &Fraction, divisor: &Fraction) -> Result<Fraction> {
        if divisor.numerator.as_constant().is_some_and(|constant| *constant < IBig::ZERO) {
            return self.quotient(&dividend.negated(), &divisor.negated());
        }
        let is_positive = self.terms().at_least(&divisor.numerator, 1);
        self.need(is_positive);
        self.terms().product(
            dividend,
            &Fraction { numerator: divisor.denominator.clone(), denominator: divisor.numerator.clone() },
        )
    }

    /// An exponent that is no constant needs not to be negative, unless the base is -1.
    fn power(&mut self, base: &Fraction, exponent: &Fraction) -> Result<Fraction> {
        let exponent = self.whole(Meaning::Number(exponent.clone()))?;
        let one = Fraction::from(Form::constant(1));
        match exponent.as_constant().map(i64::try_from) {
            Some(Ok(degree @ 0..=MOST_DEGREE)) => {
                return (0..degree).try_fold(one, |power, _| self.terms().product(&power, base));
            }
            Some(Ok(..0)) => {
                let power = self.power(base, &(-&exponent).into())?;
                return self.quotient(&one, &power);
            }
            _ => {}
        }
        let is_negative = base.numerator.as_constant().is_some_and(|constant| *constant < IBig::ZERO);
        let sign =
            if is_negative { self.terms().apply(Head::Sign, vec![exponent.clone()])? } else { one.numerator.clone() };
        let mut powers =
            [if is_negative { -&base.numerator } else { base.numerator.clone() }, base.denominator.clone()];
        for power in powers.iter_mut().filter(|base| **base != one.numerator) {
            let is_natural = self.terms().at_least(&exponent, 0);
            self.need(is_natural);
            *power = self.terms().builtin(F::Power, &[power, &exponent])?;
        }
        let [numerator, denominator] = powers;
        Ok(Fraction::new(self.terms().times(&sign, &numerator)?, denominator))
    }

    fn of_integers(&mut self, function: F, numbers: &[Fraction]) -> Result<Meaning> {
        let mut arguments = Vec::new();
        for (number, domain) in numbers.iter().zip(function.facts().domain) {
            let argument = self.whole(Meaning::Number(number.clone()))?;
            if let Domain::AtLeast(least) = *domain {
                let is_inside = self.terms().at_least(&argument, least.into());
                self.need(is_inside);
            }
            arguments.push(argument);
        }
        let (terms, first) = (&mut self.theory.terms, &arguments[0]);
        Ok(match function {
            F::Even | F::Odd => {
                let remainder = terms.remainder(first, 2)?;
                let is_odd = terms.at_least(&remainder, 1);
                Meaning::Truth(if function == F::Odd { is_odd } else { !is_odd })
            }
            F::Fib => terms.term(Terms::FIBONACCI, first)?.into(),
            F::Lucas => (&terms.term(Terms::FIBONACCI, &first.plus(-1))?
                + &terms.term(Terms::FIBONACCI, &first.plus(1))?)
                .into(),
            F::IsFib => {
                let index = terms.builtin(F::FibIndex, &[first])?;
                let below = terms.term(Terms::FIBONACCI, &index)?;
                Meaning::Truth(terms.between(&Form::constant(0), first, &below))
            }
            F::IsSquare => {
                let root = terms.builtin(F::Isqrt, &[first])?;
                let below = terms.times(&root, &root)?;
                Meaning::Truth(terms.between(&Form::constant(0), first, &below))
            }
            F::Valuation => {
                let is_zero = terms.is(first, 0);
                self.need(!is_zero);
                self.terms().apply(Head::Builtin(function), arguments)?.into()
            }
            F::FibIndex | F::Ilog | F::Isqrt | F::Factorial | F::Binomial | F::Popcount => {
                terms.apply(Head::Builtin(function), arguments)?.into()
            }
            _ => return Err(Failure::outside(&format!("`{}`", function.name()))),
        })
    }
}
