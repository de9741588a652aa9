//! Computes terms at a point.
//!
//! The reference evaluator would not do for a base case: it lets a fraction pass through a recursion, and a step that
//! assumed the same call to be an integer would then assume something false.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upto_lang::DefId;
use upto_limits::{Halt, Lease, Meter};
use upto_number::{BitTest, Calculator, DivEuclid, Failure, Function as F, IBig, Number};
use upto_presburger::{Form, Formula, Shape, Unknown};

use super::terms::{Atom, Fold, Head, Reduction, Terms};
use super::{Function, Theory};

const MOST_NESTED_CALLS: usize = 4000;
const MOST_BITS: usize = 1 << 16;
const BYTES_PER_CALL: u64 = 200;

/// `OutOfSteps` stands for any way in which evaluation gives up.
pub type Computed<T> = Result<T, Halt>;

pub type Point = [(Unknown, IBig)];

/// The value of each call so far; `None` if it is not defined.
pub type Calls = FxHashMap<DefId, FxHashMap<Vec<IBig>, Option<IBig>>>;

pub struct Evaluator {
    calls: Calls,
    bytes: u64,
    lease: Lease,
}

impl Evaluator {
    pub fn new(meter: &Meter) -> Self {
        Self { calls: Calls::default(), bytes: 0, lease: meter.memory().empty_lease() }
    }
}

/// Evaluation under one budget of steps.
pub struct Evaluation<'a> {
    terms: &'a Terms,
    functions: &'a FxHashMap<DefId, Rc<Function>>,
    evaluator: &'a mut Evaluator,
    meter: Rc<Meter>,
    calculator: Calculator,
    depth: usize,
}

impl Theory<'_> {
    pub fn evaluation(&mut self, steps: u64) -> Evaluation<'_> {
        let meter = Rc::new(self.meter.with_steps(steps));
        let calculator = Calculator::new(meter.clone());
        Evaluation {
            terms: &self.terms,
            functions: &self.functions,
            evaluator: &mut self.evaluator,
            meter,
            calculator,
            depth: 0,
        }
    }

    pub fn calls(&self) -> &Calls {
        &self.evaluator.calls
    }
}

/// The value of [`Head::Builtin`].
pub fn builtin_value(calculator: &mut Calculator, function: F, arguments: Vec<IBig>) -> Computed<IBig> {
    match (function, &arguments[..]) {
        (F::Multiply, _) => return Ok(arguments.into_iter().product()),
        (F::FloorDivide, [dividend, divisor]) if *divisor > IBig::ZERO => return Ok(dividend.div_euclid(divisor)),
        (F::FloorDivide, _) => return Ok(IBig::ZERO),
        (F::Power, [_, exponent]) if *exponent < IBig::ZERO => return Ok(IBig::ZERO),
        _ => {}
    }
    match calculator.apply(function, &arguments.into_iter().map(Number::from).collect::<Vec<_>>()) {
        Ok(value) => value.integer().ok_or(Halt::OutOfSteps),
        Err(Failure::Undefined(message)) if !upto_number::is_limit(&message) => Ok(IBig::ZERO),
        Err(Failure::Undefined(_) | Failure::Inexact) => Err(Halt::OutOfSteps),
        Err(Failure::Halted(halt)) => Err(halt),
    }
}

impl Evaluation<'_> {
    pub fn holds(&mut self, formula: Formula, point: &Point) -> Computed<bool> {
        let formulas = &self.terms.formulas;
        match formulas.shape(formula) {
            Shape::Constant(truth) => Ok(truth),
            Shape::NonNegative(form, is_plain) => Ok((self.value(form, point)? >= IBig::ZERO) == is_plain),
            Shape::Choice([test, then, otherwise]) => {
                let branch = if self.holds(test, point)? { then } else { otherwise };
                self.holds(branch, point)
            }
        }
    }

    /// A variable that the point lacks makes it give up.
    pub fn value(&mut self, form: &Form, point: &Point) -> Computed<IBig> {
        let mut sum = form.constant_term().clone();
        for (atom, coefficient) in form.terms() {
            let value = self.atom(*atom, point)?;
            let bits = value.bit_len();
            if bits > MOST_BITS {
                return Err(Halt::OutOfSteps);
            }
            self.meter.spend(4 + bits as u64 / 64)?;
            sum += value * coefficient;
        }
        Ok(sum)
    }

    pub fn values(&mut self, forms: &[Form], point: &Point) -> Computed<Vec<IBig>> {
        forms.iter().map(|form| self.value(form, point)).collect()
    }

    fn atom(&mut self, unknown: Unknown, point: &Point) -> Computed<IBig> {
        let terms = self.terms;
        let (head, arguments) = match &**terms.atom(unknown) {
            Atom::Apply(head, arguments) => (head, self.values(arguments, point)?),
            Atom::If(test, branches) => {
                let branch = usize::from(!self.holds(*test, point)?);
                return self.value(&branches[branch], point);
            }
            _ => {
                return point.iter().rfind(|pair| pair.0 == unknown).map(|pair| pair.1.clone()).ok_or(Halt::OutOfSteps);
            }
        };
        match head {
            Head::Call(id) => Ok(self.call(*id, arguments)?.unwrap_or_default()),
            Head::Defined(id) => Ok(self.call(*id, arguments)?.is_some().into()),
            Head::Builtin(function) => builtin_value(&mut self.calculator, *function, arguments),
            Head::Sign => Ok(if arguments[0].bit(0) { IBig::NEG_ONE } else { IBig::ONE }),
            Head::Term(recurrence) => {
                // Terms before the first are not kept.
                self.meter.spend(u16::try_from(-&arguments[0]).map_or(0, |back| 100 * u64::from(back)))?;
                terms.recurrences[*recurrence].value(&arguments[0]).ok_or(Halt::OutOfSteps)
            }
            Head::Fold(fold) => self.fold(fold, &arguments[0], &arguments[1], point),
        }
    }

    fn fold(&mut self, fold: &Fold, low: &IBig, high: &IBig, point: &Point) -> Computed<IBig> {
        let mut inner = [point, &[(fold.index, low.clone())]].concat();
        let mut result = None;
        while inner[point.len()].1 <= *high {
            self.meter.spend(4 + result.as_ref().map_or(0, |result: &IBig| result.bit_len() as u64 / 64))?;
            let value = self.value(&fold.body, &inner)?;
            result = Some(match (fold.reduction, result.take()) {
                (Reduction::First, _) if value > IBig::ZERO => break,
                (Reduction::First, _) | (_, None) => value,
                (Reduction::Sum, Some(sum)) => sum + value,
                (Reduction::Product, Some(product)) => product * value,
                (Reduction::Max, Some(most)) => value.max(most),
            });
            inner[point.len()].1 += 1;
        }
        Ok(match fold.reduction {
            Reduction::First => inner.swap_remove(point.len()).1,
            reduction => result.unwrap_or((reduction == Reduction::Product).into()),
        })
    }

    /// `None` if the call is not defined.
    pub fn call(&mut self, id: DefId, arguments: Vec<IBig>) -> Computed<Option<IBig>> {
        if self.depth > MOST_NESTED_CALLS {
            return Err(Halt::OutOfSteps);
        }
        self.meter.spend(10)?;
        if let Some(value) = self.evaluator.calls.get(&id).and_then(|calls| calls.get(&arguments)) {
            return Ok(value.clone());
        }
        let function = &self.functions[&id];
        let point: Vec<_> = function.parameters.iter().copied().zip(arguments.iter().cloned()).collect();
        self.depth += 1;
        let value = crate::with_room(|| {
            self.holds(function.needs, &point)?.then(|| self.value(&function.value, &point)).transpose()
        });
        self.depth -= 1;
        let value = value?;
        let Evaluator { calls, bytes, lease } = self.evaluator;
        *bytes +=
            BYTES_PER_CALL + arguments.iter().chain(&value).map(|number| number.bit_len() as u64 / 8).sum::<u64>();
        lease.cover(*bytes)?;
        calls.entry(id).or_default().insert(arguments, value.clone());
        Ok(value)
    }
}
