//! Real numbers, each known as an interval that surely holds it.
//!
//! Nothing remembers how a real was computed. When an interval is too wide to settle a question, the answer is
//! [`Unsettled::Undecided`], and the caller evaluates again at the next [`Precision`].

mod arithmetic;
mod ball;
mod decimal;
mod elementary;
pub(crate) mod exact;
mod interval;

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;

use upto_limits::Halt;

pub use self::arithmetic::{Orders, Reals};
pub use self::ball::{Ball, Float};
use self::interval::Interval;
use crate::{Failure, Number};

/// A constant or a function whose values are seldom exact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RealFunction {
    /// `pi`
    Pi,
    /// `euler_gamma`
    EulerGamma,
    /// `exp(x)`
    Exp,
    /// `log(x)` and `log(x, base)`
    Log,
}

impl RealFunction {
    /// Every one of them.
    pub const ALL: &[Self] = &[Self::Pi, Self::EulerGamma, Self::Exp, Self::Log];

    /// As a spec writes it. The hash of a claim's mathematics has it too, so it never changes.
    pub fn name(self) -> &'static str {
        match self {
            Self::Pi => "pi",
            Self::EulerGamma => "euler_gamma",
            Self::Exp => "exp",
            Self::Log => "log",
        }
    }
}

/// The operations of which all arithmetic on reals is made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "each is what its name says")]
pub enum Operation {
    Add,
    Multiply,
    Divide,
    Max,
    Negate,
    Abs,
    Sqrt,
    Log,
    Exp,
}

/// How many bits the intervals have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Precision(i64);

impl Precision {
    /// Hardware floating point.
    pub const HARDWARE: Self = Self(53);
    /// The first that uses integers alone.
    pub const LOWEST_IN_INTEGERS: Self = Self(128);
    /// What this does not settle is an error.
    pub const HIGHEST: Self = Self(16_384);
    const LADDER: [Self; 6] =
        [Self::HARDWARE, Self::LOWEST_IN_INTEGERS, Self(256), Self(1024), Self(4096), Self::HIGHEST];

    /// The number of bits.
    pub fn bits(self) -> i64 {
        self.0
    }

    /// The next above, if there is one.
    pub fn raised(self) -> Option<Self> {
        Self::LADDER.into_iter().find(|&other| other > self)
    }

    /// The next below, if there is one.
    pub fn lowered(self) -> Option<Self> {
        Self::LADDER.into_iter().rfind(|&other| other < self)
    }
}

/// Why an operation on reals gave no result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unsettled {
    /// A higher precision may give one.
    Undecided,
    /// None will.
    Failed(Failure),
}

impl From<Failure> for Unsettled {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl From<Halt> for Unsettled {
    fn from(halt: Halt) -> Self {
        Self::Failed(halt.into())
    }
}

/// The result of an operation on reals.
pub type Outcome<T> = Result<T, Unsettled>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Enclosure {
    /// The bits of the two floats of a finite [`Ball`].
    Hardware([u64; 2]),
    Integers(Interval),
}

/// A number that is known only by an interval.
///
/// `==` and the order are those of the intervals as data, for tables. They say nothing about the numbers: ask
/// [`Reals::orders`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Real {
    enclosure: Enclosure,
    /// `[c, x]` if it is known to be `c*log(x)` for rationals.
    logarithm: Option<[Number; 2]>,
}

/// An operand or a result.
#[derive(Clone, Debug)]
pub enum Scalar {
    /// An integer, a fraction or a quadratic irrational.
    Exact(Number),
    /// Any other, or one that is not known to be among those.
    Real(Arc<Real>),
}

impl From<i64> for Scalar {
    fn from(value: i64) -> Self {
        Self::Exact(value.into())
    }
}

impl Scalar {
    fn interval(&self, bits: i64) -> Outcome<Cow<'_, Interval>> {
        match self {
            Self::Exact(number) => Interval::of(number, bits).map(Cow::Owned),
            Self::Real(real) => Ok(real.interval()),
        }
    }

    /// A ball that holds it, unless it is beyond the range of floats.
    pub fn ball(&self) -> Option<Ball> {
        match self {
            Self::Exact(Number::Small(value)) => Some(Ball::rounded(*value as f64)),
            Self::Exact(number) => Interval::of(number, 64).ok()?.to_ball(),
            Self::Real(real) => real.ball(),
        }
    }

    /// Whether nothing that is known of the two tells them apart.
    pub fn may_equal(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Exact(a), Self::Exact(b)) => a == b,
            (Self::Real(real), other) | (other, Self::Real(real)) => real.digits_to_tell_from(other) == 0,
        }
    }

    /// The number for a message.
    pub fn abridged(&self) -> String {
        match self {
            Self::Exact(number) => number.abridged(),
            Self::Real(real) => real.abridged(),
        }
    }
}

impl Real {
    /// So many significant digits are shown, unless there is a reason for more.
    pub const USUAL_DIGITS: i64 = 20;

    fn interval(&self) -> Cow<'_, Interval> {
        match (&self.enclosure, self.ball_at_hand()) {
            (Enclosure::Integers(interval), _) => Cow::Borrowed(interval),
            (_, ball) => Cow::Owned(ball.and_then(|ball| Interval::of_ball(ball, 128).ok()).expect("a ball is finite")),
        }
    }

    fn ball_at_hand(&self) -> Option<Ball> {
        let Enclosure::Hardware([middle, radius]) = self.enclosure else { return None };
        Some(Ball { middle, radius }.map(f64::from_bits))
    }

    /// A ball that holds it, unless it is beyond the range of floats.
    pub fn ball(&self) -> Option<Ball> {
        self.ball_at_hand().or_else(|| self.interval().to_ball())
    }

    /// A nearby float, for drawing. It never decides anything.
    pub fn approximate(&self) -> f64 {
        let beyond = || if self.interval().top() < 0 { 0.0 } else { f64::INFINITY };
        self.ball().map_or_else(beyond, |ball| ball.middle)
    }

    /// About how many bytes it takes on the heap.
    pub fn heap_bytes(&self) -> u64 {
        let of_ends = match &self.enclosure {
            Enclosure::Hardware(_) => 0,
            Enclosure::Integers(ends) => interval::length(&ends.high) as u64 / 4,
        };
        160 + of_ends + self.logarithm.iter().flatten().map(Number::heap_bytes).sum::<u64>()
    }

    /// About how many of its significant digits are certain.
    pub fn certain_digits(&self) -> i64 {
        decimal::digits_of(self.interval().certain_bits())
    }

    /// How many significant digits show that it differs from another number; 0 if the intervals do not.
    pub fn digits_to_tell_from(&self, other: &Scalar) -> i64 {
        let own = self.interval();
        let bits = interval::length(&own.high).max(interval::length(&own.low)) + 8;
        let difference = other.interval(bits).and_then(|other| own.plus(&other.negated(), bits));
        let certain = difference.ok().filter(|difference| difference.certain_bits() > 1);
        certain.map_or(0, |difference| decimal::digits_of(own.top() - difference.top()) + 4)
    }

    /// As a decimal with up to so many significant digits, or with enough more to show that it is no integer.
    pub fn decimal(&self, digits: i64) -> String {
        let own = self.interval();
        let floor = own.floor().filter(|_| own.top() > 0);
        let neighbours = floor.into_iter().flat_map(|floor| [&floor + 1, floor]);
        let needed = neighbours.map(|whole| self.digits_to_tell_from(&Scalar::Exact(whole.into())));
        own.decimal(needed.fold(digits, i64::max))
    }

    /// The number for a message.
    pub fn abridged(&self) -> String {
        format!("about {}", self.interval().decimal(12))
    }
}

impl fmt::Display for Real {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.decimal(Self::USUAL_DIGITS))
    }
}
