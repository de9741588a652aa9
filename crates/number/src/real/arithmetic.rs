//! The operators and functions on reals: their domains, and the few identities that keep a result exact.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::IBig;

use super::Scalar::Exact;
use super::elementary::Constant;
use super::exact::{ratio_of_logarithms, rational_root};
use super::interval::Interval;
use super::{Ball, Enclosure, Operation, Outcome, Precision, Real, RealFunction, Scalar, Unsettled};
use crate::{Calculator, Failure, Function, Number, product_cost};

/// How one number may compare with another, from the least possibility to the greatest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders(pub [Ordering; 2]);

impl Orders {
    /// The answer to a question about the order, if it is the same for each possibility.
    pub fn decide<T: PartialEq>(self, question: impl Fn(Ordering) -> T) -> Outcome<T> {
        let (Self([least, greatest]), answer) = (self, question(self.0[0]));
        let mut possible = [Less, Equal, Greater].into_iter().filter(|order| (least..=greatest).contains(order));
        if possible.all(|order| question(order) == answer) { Ok(answer) } else { Err(Unsettled::Undecided) }
    }
}

/// Arithmetic at one precision. It is exact wherever the calculator can be.
pub struct Reals<'c> {
    /// It also has the meter.
    pub calculator: &'c mut Calculator,
    /// That of the results.
    pub precision: Precision,
}

fn refuse<T>(name: &str, needs: &str, given: &Scalar) -> Outcome<T> {
    Err(Failure::Undefined(format!("`{name}` needs {needs} and was given {}", given.abridged())).into())
}

fn real(enclosure: Enclosure, logarithm: Option<[Number; 2]>) -> Scalar {
    Scalar::Real(Real { enclosure, logarithm }.into())
}

fn in_hardware(ball: Option<Ball>) -> Outcome<Enclosure> {
    let ball = ball.filter(|ball| ball.high().is_finite() && ball.low().is_finite()).ok_or(Unsettled::Undecided)?;
    Ok(Enclosure::Hardware([ball.middle, ball.radius].map(f64::to_bits)))
}

impl Scalar {
    fn is(&self, value: i64) -> bool {
        matches!(self, Exact(Number::Small(own)) if *own == value)
    }

    fn as_rational(&self) -> Option<&Number> {
        if let Exact(number @ (Number::Small(_) | Number::Big(_) | Number::Ratio(_))) = self {
            Some(number)
        } else {
            None
        }
    }

    fn as_logarithm(&self) -> Option<&[Number; 2]> {
        if let Self::Real(real) = self { real.logarithm.as_ref() } else { None }
    }
}

impl Reals<'_> {
    fn enclose(&self, operation: Operation, x: &Scalar, y: &Scalar) -> Outcome<Enclosure> {
        let (bits, meter) = (self.precision.bits(), self.calculator.meter());
        if self.precision == Precision::HARDWARE {
            meter.spend(4)?;
            let result = x.ball().zip(y.ball()).map(|(x, y)| x.apply(operation, y));
            return in_hardware(
                result.filter(|(_, margin)| margin.is_none_or(|margin| margin > 0.0)).map(|(ball, _)| ball),
            );
        }
        let products = if matches!(operation, Operation::Log | Operation::Exp) { 3 * bits.isqrt() as u64 } else { 2 };
        meter.spend(products * (20 + product_cost(bits as u64)))?;
        let (x, y) = (x.interval(bits)?, || y.interval(bits));
        Ok(Enclosure::Integers(match operation {
            Operation::Add => x.plus(&*y()?, bits)?,
            Operation::Multiply => x.times(&*y()?, bits)?,
            Operation::Divide => x.times(&y()?.reciprocal(bits)?, bits)?,
            Operation::Max => x.larger(&*y()?, bits)?,
            Operation::Negate => x.negated(),
            Operation::Abs => x.abs(),
            Operation::Sqrt => x.sqrt(bits)?,
            Operation::Log => x.log(bits)?,
            Operation::Exp => x.exp(bits)?,
        }))
    }

    fn inexactly(&self, operation: Operation, x: &Scalar, y: &Scalar) -> Outcome<Scalar> {
        Ok(real(self.enclose(operation, x, y)?, None))
    }

    /// The same number, known only by an interval.
    pub fn blurred(&self, x: &Scalar) -> Outcome<Scalar> {
        self.inexactly(Operation::Max, x, x)
    }

    /// How `x` may compare with `y`.
    pub fn orders(&self, x: &Scalar, y: &Scalar) -> Outcome<Orders> {
        if let (Exact(x), Exact(y)) = (x, y) {
            return Ok(Orders([x.cmp(y); 2]));
        }
        if self.precision == Precision::HARDWARE {
            return Ok(Orders(match x.ball().zip(y.ball()) {
                Some((x, y)) if x.high() < y.low() => [Less; 2],
                Some((x, y)) if x.low() > y.high() => [Greater; 2],
                _ => [Less, Greater],
            }));
        }
        let bits = self.precision.bits();
        self.calculator.meter().spend(20 + product_cost(bits as u64))?;
        Ok(Orders(x.interval(bits)?.plus(&y.interval(bits)?.negated(), bits)?.signs()))
    }

    fn sign(&self, x: &Scalar) -> Outcome<Ordering> {
        self.orders(x, &0.into())?.decide(|order| order)
    }

    fn floor(&self, x: &Scalar) -> Outcome<Number> {
        let floor = match x {
            Exact(number) => Some(number.floor()),
            Scalar::Real(real) => match real.ball_at_hand() {
                Some(ball) => Some(ball.middle.floor())
                    .filter(|&floor| floor < ball.low() && ball.high() < floor + 1.0)
                    .map(|floor| (floor as i64).into()),
                None => real.interval().floor().map(Number::from),
            },
        };
        floor.ok_or(Unsettled::Undecided)
    }

    /// An operator or a built-in function, at as many `args` as it takes. A truth value is given as 0 or 1.
    pub fn apply(&mut self, function: Function, args: &[Scalar]) -> Outcome<Scalar> {
        use Function as F;
        let exact = |arg: &Scalar| if let Exact(number) = arg { Some(number.clone()) } else { None };
        if args.iter().all(|arg| matches!(arg, Exact(_))) {
            match self.calculator.apply(function, &args.iter().filter_map(exact).collect::<Vec<_>>()) {
                Err(Failure::Inexact) => {}
                result => return Ok(Exact(result?)),
            }
        }
        let (x, y) = (&args[0], &args[args.len() - 1]);
        match function {
            F::Add => self.inexactly(Operation::Add, x, y),
            F::Subtract => self.inexactly(Operation::Add, x, &self.negated(y)?),
            F::Negate => self.negated(x),
            F::Abs => self.inexactly(Operation::Abs, x, x),
            F::Multiply => self.product(x, y),
            F::Divide => self.quotient(x, y),
            F::Power => self.power(x, y),
            F::Max => self.larger(x, y),
            F::Min => self.negated(&self.larger(&self.negated(x)?, &self.negated(y)?)?),
            F::Sign => Ok((self.sign(x)? as i64).into()),
            F::Floor => self.floor(x).map(Exact),
            F::Ceil => Ok(Exact(self.floor(&self.negated(x)?)?.negated())),
            F::FloorDivide | F::Remainder => {
                let quotient = self.apply(F::Divide, args)?;
                let whole = Exact(self.floor(&quotient)?);
                if function == F::FloorDivide {
                    return Ok(whole);
                }
                let taken = self.apply(F::Multiply, &[whole, y.clone()])?;
                self.apply(F::Subtract, &[x.clone(), taken])
            }
            F::Sqrt if self.orders(x, &0.into())?.decide(Ordering::is_lt)? => {
                refuse("sqrt", "a number that is not negative", x)
            }
            F::Sqrt => self.inexactly(Operation::Sqrt, x, x),
            _ => {
                let given = args.iter().find(|arg| matches!(arg, Scalar::Real(_))).unwrap_or(x);
                refuse(function.name(), "an exact number, such as `floor` gives,", given)
            }
        }
    }

    /// A constant, `exp` or `log`.
    pub fn evaluate(&mut self, function: RealFunction, args: &[Scalar]) -> Outcome<Scalar> {
        match (function, args) {
            (RealFunction::Pi, _) => self.constant(Constant::Pi),
            (RealFunction::EulerGamma, _) => self.constant(Constant::EulerGamma),
            (RealFunction::Exp, [x]) if x.is(0) => Ok(1.into()),
            (RealFunction::Exp, _) => self.inexactly(Operation::Exp, &args[0], &args[0]),
            (RealFunction::Log, [_, base]) if base.is(1) => refuse("log", "a base other than 1", base),
            (RealFunction::Log, [x, base]) => self.apply(Function::Divide, &[self.log(x)?, self.log(base)?]),
            (RealFunction::Log, _) => self.log(&args[0]),
        }
    }

    fn constant(&self, constant: Constant) -> Outcome<Scalar> {
        let interval: Interval = constant.enclosed(self.precision.max(Precision::LOWEST_IN_INTEGERS).bits())?;
        let is_quick = self.precision == Precision::HARDWARE;
        Ok(real(if is_quick { in_hardware(interval.to_ball())? } else { Enclosure::Integers(interval) }, None))
    }

    fn log(&self, x: &Scalar) -> Outcome<Scalar> {
        if x.is(1) {
            return Ok(0.into());
        }
        if self.orders(x, &0.into())?.decide(Ordering::is_le)? {
            return refuse("log", "a positive number", x);
        }
        Ok(real(self.enclose(Operation::Log, x, x)?, x.as_rational().map(|x| [Number::ONE, x.clone()])))
    }

    fn negated(&self, x: &Scalar) -> Outcome<Scalar> {
        if let Exact(number) = x {
            return Ok(Exact(number.negated()));
        }
        Ok(real(self.enclose(Operation::Negate, x, x)?, x.as_logarithm().map(|[c, x]| [c.negated(), x.clone()])))
    }

    fn product(&self, x: &Scalar, y: &Scalar) -> Outcome<Scalar> {
        if x.is(0) || y.is(0) {
            return Ok(0.into());
        }
        let multiple = x.as_logarithm().zip(y.as_rational()).or(y.as_logarithm().zip(x.as_rational()));
        let logarithm = multiple.map(|([c, x], by)| c.times(by).map(|c| [c, x.clone()])).transpose()?;
        Ok(real(self.enclose(Operation::Multiply, x, y)?, logarithm))
    }

    fn quotient(&self, x: &Scalar, y: &Scalar) -> Outcome<Scalar> {
        if let (Some([c, x]), Some([d, base])) = (x.as_logarithm(), y.as_logarithm()) {
            self.calculator.meter().spend(20 + 4 * product_cost(x.bits().max(base.bits())))?;
            if let Some(ratio) = ratio_of_logarithms(x, base) {
                return Ok(Exact(ratio.times(c)?.over(d)?));
            }
        }
        if self.sign(y)? == Equal {
            return Err(Failure::Undefined("division by zero".into()).into());
        }
        if x.is(0) {
            return Ok(0.into());
        }
        let logarithm = x.as_logarithm().zip(y.as_rational()).map(|([c, x], by)| c.over(by).map(|c| [c, x.clone()]));
        Ok(real(self.enclose(Operation::Divide, x, y)?, logarithm.transpose()?))
    }

    /// An exact operand is the result if any precision shows it to be the larger, so that `max(1, log(2))` is 1 at all of them.
    fn larger(&self, x: &Scalar, y: &Scalar) -> Outcome<Scalar> {
        let (exact, other) = if let Exact(_) = x { (x, y) } else { (y, x) };
        if let Exact(_) = exact {
            match self.orders(exact, other)?.decide(Ordering::is_gt) {
                Ok(true) => return Ok(exact.clone()),
                Err(undecided) if self.precision < Precision::HIGHEST => return Err(undecided),
                _ => {}
            }
        }
        self.inexactly(Operation::Max, x, y)
    }

    fn power(&mut self, base: &Scalar, exponent: &Scalar) -> Outcome<Scalar> {
        let fraction = exponent.as_rational().and_then(Number::fraction);
        if let Some(whole) = fraction.as_ref().filter(|fraction| fraction.denominator().is_one()) {
            return self.whole_power(base, whole.numerator());
        }
        match self.sign(base)? {
            _ if base.is(1) => return Ok(1.into()),
            Less => return refuse("^", "an integer exponent for a negative base", exponent),
            Equal if self.sign(exponent)? == Greater => return Ok(0.into()),
            Equal => return refuse("^", "a positive exponent for the base 0", exponent),
            Greater => {}
        }
        if let (Some(fraction), Some(rational)) = (fraction, base.as_rational()) {
            self.calculator.meter().spend(20 * product_cost(rational.bits()))?;
            let root = match u8::try_from(fraction.denominator()) {
                Ok(2) => Some(self.calculator.apply(Function::Sqrt, std::slice::from_ref(rational))?),
                _ => rational_root(rational, fraction.denominator()),
            };
            if let Some(root) = root {
                return Ok(Exact(
                    self.calculator.apply(Function::Power, &[root, fraction.numerator().clone().into()])?,
                ));
            }
        }
        let logarithm = self.inexactly(Operation::Multiply, &self.inexactly(Operation::Log, base, base)?, exponent)?;
        self.inexactly(Operation::Exp, &logarithm, &logarithm)
    }

    fn whole_power(&self, base: &Scalar, exponent: &IBig) -> Outcome<Scalar> {
        if exponent.is_zero() {
            return Ok(1.into());
        }
        let base = &if *exponent < IBig::ZERO { self.quotient(&1.into(), base)? } else { base.clone() };
        let (count, mut power) = (exponent.unsigned_abs(), base.clone());
        for bit in (0..count.bit_len() - 1).rev() {
            power = self.inexactly(Operation::Multiply, &power, &power)?;
            if count.bit(bit) {
                power = self.inexactly(Operation::Multiply, &power, base)?;
            }
        }
        Ok(power)
    }
}
