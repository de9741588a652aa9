//! Evaluates an expression over the interval of the current call.
//!
//! Where a condition may be true or false, both branches are evaluated and joined, so the result holds whichever is
//! taken.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upto_lang::TupleShaped;
use upto_lang::reference::{Fault, Reference};
use upto_lang::{Binding, Callee, Claim, DefId, Expr, Kind, Program, Relation, Value};
use upto_limits::{Halt, Lease, Meter};
use upto_number::{Calculator, Function, Number};

use crate::Question;
use crate::band::{Band, Interval};
use crate::int::Int;
use crate::join::join;
use crate::memo::{Memo, Site};
use crate::structure::Shape;
use crate::value::{Abstract, UNSET};

/// Why an expression gave no value.
#[derive(Debug)]
pub enum Stop {
    /// The interval should be cut in two, the second part starting here, and the call run again on each.
    Cut(Int),
    /// The call should be run again for each remainder of `x` modulo this.
    Residues(i64),
    /// It may be undefined, or is beyond this method.
    Undecided,
    Halted(Halt),
}

pub type Step<T> = Result<T, Stop>;

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub fn or_undecided<T>(value: Option<T>) -> Step<T> {
    value.ok_or(Stop::Undecided)
}

#[derive(Clone, Copy)]
pub enum Task {
    Claim(Question),
    Definition(DefId),
}

/// One run of a task.
pub struct Scope {
    pub over: Interval,
    pub hint: Option<Int>,
    /// The product of the moduli by which the call has been split.
    pub stride: i64,
}

pub struct Evaluator<'p> {
    pub program: &'p Program,
    pub claim: &'p Claim,
    pub meter: Rc<Meter>,
    pub calculator: Calculator,
    /// For calls that have no rule here, such as those of data, when their arguments do not vary.
    pub exact: Reference<'p>,
    pub memo: Memo,
    pub shapes: FxHashMap<DefId, Shape>,
    /// Remembered values of `fib`, `lucas` and powers of 2, at small arguments.
    pub tabled: FxHashMap<(Function, i64), Number>,
    pub scope: Scope,
    pub stack: Lease,
}

impl<'p> Evaluator<'p> {
    pub fn new(program: &'p Program, claim: &'p Claim, meter: Rc<Meter>) -> Self {
        Self {
            program,
            claim,
            calculator: Calculator::new(meter.clone()),
            exact: Reference::exact(program, meter.clone()),
            memo: Memo::new(meter.memory()),
            shapes: FxHashMap::default(),
            tabled: FxHashMap::default(),
            scope: Scope { over: Interval::point(Int::ZERO), hint: None, stride: 1 },
            stack: meter.memory().empty_lease(),
            meter,
        }
    }

    pub fn within(&self, band: Band) -> Step<Abstract> {
        or_undecided(Abstract::within(band, &self.scope.over))
    }

    pub fn band(&self, value: &Abstract) -> Step<Rc<Band>> {
        or_undecided(value.band(&self.scope.over))
    }

    /// Stops with a request to cut at `at`, if that leaves points on both sides.
    pub fn cut(&self, at: Option<Int>) -> Step<()> {
        at.filter(|at| self.scope.over.splits_at(at)).map_or(Ok(()), |at| Err(Stop::Cut(at)))
    }

    /// A value that encloses both.
    pub fn either(&self, one: &Abstract, other: &Abstract) -> Step<Abstract> {
        let over = &self.scope.over;
        or_undecided(join(&[(over, one), (over, other)], over))
    }

    pub fn eval(&mut self, expr: &Expr, slots: &mut [Abstract]) -> Step<Abstract> {
        match &expr.kind {
            Kind::Constant(value) => return Ok(value.into()),
            Kind::Local(slot) => return Ok(slots[*slot].clone()),
            _ => self.meter.spend(10)?,
        }
        match &expr.kind {
            Kind::If(parts) => match self.eval(&parts[0], slots)?.truth() {
                Some(holds) => self.eval(&parts[if holds { 1 } else { 2 }], slots),
                None => {
                    let (then, otherwise) = (self.eval(&parts[1], slots)?, self.eval(&parts[2], slots)?);
                    self.either(&then, &otherwise)
                }
            },
            Kind::Let(pattern, parts) => {
                self.eval(&parts[0], slots)?.assign(pattern, slots);
                self.eval(&parts[1], slots)
            }
            Kind::Apply(function, args) => {
                let mut values = [UNSET; 3];
                for (value, arg) in values.iter_mut().zip(args) {
                    *value = self.eval(arg, slots)?;
                }
                self.apply(*function, &values[..args.len()])
            }
            Kind::Compare(relation, sides) => {
                let (left, right) = (self.eval(&sides[0], slots)?, self.eval(&sides[1], slots)?);
                self.compare(*relation, &left, &right).map(Abstract::Truth)
            }
            Kind::Call(Callee::Definition(id), args) => {
                let args = self.eval_all(args, slots)?;
                self.call(Site::of(expr), *id, args)
            }
            _ => self.eval_rarer(expr, slots),
        }
    }

    #[inline(never)]
    fn eval_rarer(&mut self, expr: &Expr, slots: &mut [Abstract]) -> Step<Abstract> {
        match &expr.kind {
            Kind::Call(callee, args) => {
                let args: Option<Vec<Value>> = self.eval_all(args, slots)?.iter().map(Abstract::exact).collect();
                exactly(self.exact.call(*callee, &or_undecided(args)?))
            }
            Kind::Tuple(parts) => Ok(Abstract::Tuple(self.eval_all(parts, slots)?.into())),
            Kind::In(item, collection) => {
                let item = self.eval(item, slots)?;
                self.includes(collection, &item, slots).map(Abstract::Truth)
            }
            Kind::Fold(fold) => self.fold(fold, slots),
            _ => Err(Stop::Undecided),
        }
    }

    pub fn eval_all(&mut self, exprs: &[Expr], slots: &mut [Abstract]) -> Step<Vec<Abstract>> {
        let mut values = Vec::with_capacity(exprs.len());
        for expr in exprs {
            values.push(self.eval(expr, slots)?);
        }
        Ok(values)
    }

    /// Succeeds only if the answer to the question is yes at every point of the current sizes.
    pub fn ask(&mut self, question: Question, domain: &[Binding], slots: &mut [Abstract]) -> Step<()> {
        let claim = self.claim;
        match domain {
            [Binding::Swept { slot, least }, rest @ ..] => {
                let least = self.eval(least, slots)?;
                if self.compare(Relation::AtLeast, &slots[*slot].clone(), &least)? != Some(false) {
                    self.ask(question, rest, slots)?;
                }
            }
            [Binding::Finite { pattern, collection }, rest @ ..] => {
                self.each_item(collection, false, slots, &mut |this, item, _, slots| {
                    item.assign(pattern, slots);
                    this.ask(question, rest, slots).map(|()| false)
                })?;
            }
            [] => {
                let admitted = claim
                    .filter
                    .as_ref()
                    .map_or(Ok(Some(true)), |part| Ok::<_, Stop>(self.eval(part, slots)?.truth()))?;
                let holds = match (admitted, question) {
                    (Some(false), _) => Some(true),
                    (_, Question::Skipped) => admitted.map(|_| false),
                    (_, Question::Holds) => self.eval(&claim.holds, slots)?.truth(),
                };
                if holds == Some(false) && admitted == Some(true) {
                    return Err(Stop::Cut(&self.scope.over.first + 1));
                } else if holds != Some(true) {
                    return Err(self.scope.hint.take().map_or(Stop::Undecided, Stop::Cut));
                }
            }
        }
        Ok(())
    }
}

fn exactly(result: Result<Value, Fault>) -> Step<Abstract> {
    match result {
        Ok(value) => Ok((&value).into()),
        Err(Fault::Halted(halt)) => Err(halt.into()),
        Err(Fault::Undefined { .. }) => Err(Stop::Undecided),
    }
}
