//! The reference evaluator: it walks the tree with exact numbers, remembers every call, and takes a
//! literal mex over listed options. Every fast path is compared with it, so it stays plain.

mod aid;
pub(crate) mod calls;
mod collections;
mod games;
mod lists;
mod points;
mod reals;
mod series;

use std::rc::Rc;

use upto_limits::{Halt, Meter};
use upto_number::series::Expansions;
use upto_number::{Assumptions, Calculator, Failure, Function, Number};

pub use self::aid::{Aid, Shortcuts, Unaided};
pub use self::games::Periods;
pub use self::points::{FaultAt, Outcome};
use crate::TupleShaped;
use crate::{Callee, Expr, Kind, Program, Span, Value};

/// Why an evaluation gave no value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The mathematics has no value here.
    Undefined {
        /// The reason, in words for the user.
        message: String,
        /// The expression that has no value.
        span: Span,
    },
    /// The work was stopped, or ran out of steps or memory.
    Halted(Halt),
}

impl Fault {
    /// Whether the mathematics is at fault, and not a limit that another method might stay within.
    pub fn is_mathematical(&self) -> bool {
        matches!(self, Self::Undefined { message, .. } if !upto_number::is_limit(message))
    }
}

impl From<Halt> for Fault {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

type Call = (Callee, Vec<Value>);

/// Why an evaluation is being abandoned.
pub enum Unwind {
    /// It has no value.
    Fault(Fault),
    /// The machine stack is too deep: this call must be made first, from a shallower place.
    Needs(Call),
    /// A call was found to need itself.
    Cycle,
    /// The intervals of reals are too wide to decide this expression.
    Undecided(Span),
}

/// The result of a part of an evaluation.
pub type Step<T> = Result<T, Box<Unwind>>;

impl From<Halt> for Box<Unwind> {
    fn from(halt: Halt) -> Self {
        Box::new(Unwind::Fault(halt.into()))
    }
}

fn undefined<T>(span: Span, message: String) -> Step<T> {
    Err(Box::new(Unwind::Fault(Fault::Undefined { message, span })))
}

fn located<T>(span: Span, result: Result<T, Failure>) -> Step<T> {
    result.or_else(|failure| match failure {
        Failure::Undefined(message) => undefined(span, message),
        Failure::Inexact => undefined(span, failure.to_string()),
        Failure::Halted(halt) => Err(halt.into()),
    })
}

/// The evaluator that defines the language.
pub type Reference<'p> = Interpreter<'p, Unaided>;

/// Walks the tree, with whatever help `A` gives.
pub struct Interpreter<'p, A> {
    program: &'p Program,
    pub(crate) meter: Rc<Meter>,
    calculator: Calculator,
    memo: calls::Memo,
    pub(crate) aid: A,
    /// How many evaluations are open on the machine stack.
    pub(crate) depth: usize,
    /// Set while the steps of a cycle are being found, one call at a time, for the error message.
    pub(crate) tracing_cycle: bool,
    remainders_of_fractions: Vec<Span>,
    /// `None` if it gives no reals.
    ladder: Option<reals::Ladder>,
    expansions: Expansions,
    /// How many calls of `coefficient` are under way.
    open_series: usize,
}

impl<'p> Reference<'p> {
    /// An evaluator that remembers nothing yet.
    pub fn new(program: &'p Program, meter: Rc<Meter>) -> Self {
        Self::with_aid(program, meter, Unaided)
    }

    /// The same for a method that knows only exact numbers. Where a real would arise, it gives a fault that is not
    /// [mathematical](Fault::is_mathematical).
    pub fn exact(program: &'p Program, meter: Rc<Meter>) -> Self {
        Self { ladder: None, ..Self::new(program, meter) }
    }
}

impl<'p, A: Aid> Interpreter<'p, A> {
    /// An evaluator that asks `aid` first.
    pub fn with_aid(program: &'p Program, meter: Rc<Meter>, aid: A) -> Self {
        let calculator = Calculator::new(meter.clone());
        let memo = calls::Memo::new(meter.memory());
        Self {
            program,
            ladder: Some(reals::Ladder::new(A::PRECISION)),
            expansions: Expansions::new(meter.clone(), A::SPEED),
            open_series: 0,
            meter,
            calculator,
            memo,
            aid,
            depth: 0,
            tracing_cycle: false,
            remainders_of_fractions: Vec::new(),
        }
    }

    /// The program whose expressions it evaluates.
    pub fn program(&self) -> &'p Program {
        self.program
    }

    /// The limits that its work counts against.
    pub fn meter(&self) -> &Rc<Meter> {
        &self.meter
    }

    /// What the results so far rest on.
    pub fn assumptions(&self) -> Assumptions {
        self.calculator.assumptions()
    }

    /// Each place at which `%` has so far divided a fraction by an integer above 1. The checker warns of these, since a
    /// congruence may have been meant.
    pub fn remainders_of_fractions(&self) -> &[Span] {
        &self.remainders_of_fractions
    }

    /// The value of `expr`. The frame needs a place for every slot that `expr` binds.
    pub fn evaluate(&mut self, expr: &Expr, frame: &mut [Value]) -> Result<Value, Fault> {
        self.drive(|this| this.eval(expr, frame))
    }

    /// The value of a definition, game function or data table at these arguments.
    pub fn call(&mut self, callee: Callee, args: &[Value]) -> Result<Value, Fault> {
        self.drive(|this| this.eval_call(callee, args.to_vec(), Span::default()))
    }

    pub(crate) fn eval(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Value> {
        match &expr.kind {
            Kind::Constant(value) => return Ok(value.clone()),
            Kind::Local(slot) => return Ok(frame[*slot].clone()),
            _ => self.meter.spend(2)?,
        }
        self.depth += 1;
        let value = self.eval_compound(expr, frame);
        self.depth -= 1;
        value
    }

    fn eval_compound(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Value> {
        if let Some(value) = A::evaluate(self, expr, frame)? {
            return Ok(value);
        }
        match &expr.kind {
            Kind::Constant(_) | Kind::Local(_) => self.eval(expr, frame),
            Kind::Apply(Function::Remainder, args) if matches!(args[0].kind, Kind::Apply(Function::Power, _)) => {
                self.power_remainder(args, frame, expr.span)
            }
            Kind::Apply(function, args) => {
                let mut numbers = [Number::ZERO; 3];
                for (place, arg) in args.iter().enumerate() {
                    numbers[place] = match self.eval(arg, frame)? {
                        Value::Number(number) => number,
                        real => {
                            return self.apply_past_a_real(
                                *function,
                                (&numbers[..place], real, &args[place + 1..]),
                                frame,
                                expr.span,
                            );
                        }
                    };
                }
                self.apply(*function, &numbers[..args.len()], expr.span)
            }
            Kind::Real(function, args) => {
                let args = self.eval_all(args, frame)?;
                self.apply_real_function(*function, &args, expr.span)
            }
            Kind::Coefficient(variable, parts) => self.coefficient(variable, parts, frame),
            Kind::Call(callee, args) => {
                let args = self.eval_all(args, frame)?;
                self.eval_call(*callee, args, expr.span)
            }
            Kind::Compare(relation, sides) => {
                let (left, right) = (self.eval(&sides[0], frame)?, self.eval(&sides[1], frame)?);
                self.meter.spend(left.size() / 8)?;
                self.compare(*relation, &left, &right, expr.span).map(Value::from)
            }
            Kind::If(parts) => {
                let branch = if self.eval(&parts[0], frame)?.is_true() { &parts[1] } else { &parts[2] };
                self.eval(branch, frame)
            }
            Kind::Let(pattern, parts) => {
                let value = self.eval(&parts[0], frame)?;
                value.assign(pattern, frame);
                self.eval(&parts[1], frame)
            }
            Kind::Tuple(parts) => Ok(Value::tuple(self.eval_all(parts, frame)?)),
            Kind::List(function, args) => {
                let args = self.eval_all(args, frame)?;
                self.apply_to_lists(*function, &args, expr.span)
            }
            Kind::In(item, collection) => {
                let item = self.eval(item, frame)?;
                let items = self.items(collection, frame)?;
                self.meter.spend(if let collections::Items::Of(list, _) = &items { list.size() / 4 } else { 0 })?;
                if item.has_real() || items.has_real() {
                    return self.includes_with_reals(items, &item, expr.span).map(Value::from);
                }
                Ok(items.includes(&item).into())
            }
            Kind::Fold(fold) => self.eval_fold(fold, frame, expr.span),
            Kind::NoClause(id) => {
                let definition = &self.program.definitions[id.0];
                let call = self.describe(Callee::Definition(*id), &frame[..definition.arity]);
                undefined(expr.span, format!("no clause of `{}` matches `{call}`", definition.name))
            }
        }
    }

    /// `b^e % m` has a value even where `b^e` is past the limit on numbers.
    fn power_remainder(&mut self, args: &[Expr], frame: &mut [Value], span: Span) -> Step<Value> {
        let parts = args[0].children();
        let values = [self.eval(parts[0], frame)?, self.eval(parts[1], frame)?, self.eval(&args[1], frame)?];
        let is_modular =
            values.iter().all(Value::is_integer) && values[1].number().signum() >= 0 && values[2].number().signum() > 0;
        if is_modular {
            return self.apply_to_values(Function::PowMod, values, span);
        }
        let [base, exponent, modulus] = values;
        let power = self.apply_to_values(Function::Power, [base, exponent], args[0].span)?;
        self.apply_to_values(Function::Remainder, [power, modulus], span)
    }

    #[inline]
    fn calculate(&mut self, function: Function, args: &[Number], span: Span) -> Result<Number, Failure> {
        if let (Function::Remainder, [Number::Ratio(_), modulus]) = (function, args)
            && modulus.is_integer()
            && *modulus > Number::ONE
            && !self.remainders_of_fractions.contains(&span)
        {
            self.remainders_of_fractions.push(span);
        }
        let quick = self.aid.apply(function, args);
        quick.unwrap_or_else(|| self.calculator.apply(function, args))
    }

    /// For a result that is sure to be exact, if there is one.
    pub(crate) fn apply_exactly(&mut self, function: Function, args: &[Number], span: Span) -> Step<Number> {
        located(span, self.calculate(function, args, span))
    }

    #[inline(always)]
    pub(crate) fn apply(&mut self, function: Function, args: &[Number], span: Span) -> Step<Value> {
        match self.calculate(function, args, span) {
            Ok(result) => Ok(if function.is_test() { (result == Number::ONE).into() } else { result.into() }),
            Err(Failure::Inexact) => self.apply_inexactly(function, args, span),
            Err(failure) => located(span, Err(failure)),
        }
    }

    #[inline]
    pub(crate) fn apply_to_values<const N: usize>(
        &mut self,
        function: Function,
        args: [Value; N],
        span: Span,
    ) -> Step<Value> {
        if args.iter().any(|arg| matches!(arg, Value::Real(_))) {
            return self.apply_to_reals(function, &args, span);
        }
        self.apply(function, &args.map(|arg| if let Value::Number(number) = arg { number } else { Number::ZERO }), span)
    }

    /// For an operand that cannot be a real.
    pub(crate) fn eval_number(&mut self, expr: &Expr, frame: &mut [Value]) -> Step<Number> {
        match self.eval(expr, frame)? {
            Value::Number(number) => Ok(number),
            real => undefined(
                expr.span,
                format!("an exact number is needed here, such as `floor` gives, and this is {}", real.abridged()),
            ),
        }
    }

    fn eval_all(&mut self, exprs: &[Expr], frame: &mut [Value]) -> Step<Vec<Value>> {
        exprs.iter().map(|expr| self.eval(expr, frame)).collect()
    }

    fn describe(&self, callee: Callee, args: &[Value]) -> String {
        let name = self.program.name_of(callee);
        if args.is_empty() { name } else { format!("{name}{}", Value::tuple(args.to_vec()).abridged()) }
    }
}

/// A frame of `length` slots that starts with `values`.
pub fn frame_with(values: &[Value], length: usize) -> Vec<Value> {
    let mut frame = Vec::with_capacity(length);
    frame.extend_from_slice(values);
    frame.resize(length.max(values.len()), Value::Truth(false));
    frame
}
