//! The one number type of the language.

use std::borrow::Cow;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use dashu_base::{BitTest, Sign};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::{Fraction, Result, Surd, check_size, undefined};

const MAX_LITERAL_EXPONENT: i32 = 10_000;

/// An exact number, always in the simplest variant that holds it, so that equal numbers compare
/// and hash alike.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Number {
    /// An integer that fits in 64 bits.
    Small(i64),
    /// Any other integer.
    Big(Arc<IBig>),
    /// A fraction in lowest terms that is not an integer.
    Ratio(Arc<Fraction>),
    /// A quadratic irrational.
    Surd(Arc<Surd>),
}

impl Number {
    /// The integer 0.
    pub const ZERO: Self = Self::Small(0);
    /// The integer 1.
    pub const ONE: Self = Self::Small(1);

    /// The golden ratio.
    pub fn phi() -> Self {
        let half = RBig::from_parts(IBig::ONE, UBig::from(2u8));
        Surd::number(half.clone(), half, UBig::from(5u8))
    }

    /// Reads a literal such as `1_000`, `0.25` or `1.5e9`, exactly.
    pub fn from_literal(text: &str) -> Result<Self> {
        let plain = text.replace('_', "");
        let (mantissa, exponent) = plain.split_once(['e', 'E']).unwrap_or((&plain, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        check_size(mantissa.len() as u64 * 3)?;
        let (Ok(digits), Ok(exponent)) = (format!("{whole}{fraction}").parse::<IBig>(), exponent.parse::<IBig>())
        else {
            return undefined(format!("`{text}` is not a number"));
        };
        // Literals are worked out on loading, where nothing can interrupt them.
        if exponent > MAX_LITERAL_EXPONENT.into() || exponent < (-MAX_LITERAL_EXPONENT).into() {
            return undefined(format!("the exponent after `e` may be {MAX_LITERAL_EXPONENT} at most; write `10^k`"));
        }
        let shift = i32::try_from(exponent - fraction.len()).unwrap_or(i32::MAX);
        check_size(u64::from(shift.unsigned_abs()) * 10 / 3)?;
        let scale = UBig::from(10u8).pow(shift.unsigned_abs() as usize);
        Ok(if shift >= 0 { (digits * scale).into() } else { RBig::from_parts(digits, scale).into() })
    }

    /// The value, if it is an integer that fits in 64 bits.
    pub fn small(&self) -> Option<i64> {
        match self {
            Self::Small(value) => Some(*value),
            _ => None,
        }
    }

    /// Whether it is an integer, of any length.
    pub fn is_integer(&self) -> bool {
        matches!(self, Self::Small(_) | Self::Big(_))
    }

    /// The value, if it is an integer. Nothing is rounded.
    pub fn integer(&self) -> Option<IBig> {
        match self {
            Self::Small(value) => Some(IBig::from(*value)),
            Self::Big(value) => Some(IBig::clone(value)),
            _ => None,
        }
    }

    /// The value, unless it is irrational.
    pub fn rational(&self) -> Option<RBig> {
        match self {
            Self::Ratio(value) => Some(value.to_library()),
            _ => self.integer().map(RBig::from),
        }
    }

    /// The same, with no work for a long fraction.
    pub(crate) fn fraction(&self) -> Option<Cow<'_, Fraction>> {
        match self {
            Self::Ratio(value) => Some(Cow::Borrowed(value)),
            _ => self.integer().map(|value| Cow::Owned(value.into())),
        }
    }

    /// The `a` of `a + b*sqrt(d)`.
    pub fn rational_part(&self) -> Self {
        match self {
            Self::Surd(surd) => surd.rational.clone().into(),
            rational => rational.clone(),
        }
    }

    /// The length of the longest integer in the number, in bits.
    pub fn bits(&self) -> u64 {
        let of_ratio = |ratio: &RBig| ratio.numerator().bit_len().max(ratio.denominator().bit_len());
        let bits = match self {
            Self::Small(value) => 64 - value.unsigned_abs().leading_zeros() as usize,
            Self::Big(value) => value.bit_len(),
            Self::Ratio(value) => value.numerator().bit_len().max(value.denominator().bit_len()),
            Self::Surd(surd) => of_ratio(&surd.rational).max(of_ratio(&surd.factor)).max(surd.radicand.bit_len()),
        };
        bits as u64
    }

    /// About how many bytes the number takes on the heap.
    pub fn heap_bytes(&self) -> u64 {
        match self {
            Self::Small(_) => 0,
            Self::Big(_) => 64 + self.bits() / 7,
            Self::Ratio(_) => 96 + self.bits() / 4,
            Self::Surd(_) => 192 + self.bits() / 2,
        }
    }

    /// -1, 0 or 1.
    pub fn signum(&self) -> i64 {
        let of = |sign: Sign| if sign == Sign::Negative { -1 } else { 1 };
        match self {
            Self::Small(value) => value.signum(),
            Self::Big(value) => of(value.sign()),
            Self::Ratio(value) => of(value.numerator().sign()),
            Self::Surd(surd) => surd.signum(),
        }
    }

    /// The greatest integer that is not above it, exact for irrationals too.
    pub fn floor(&self) -> Self {
        match self {
            Self::Small(_) | Self::Big(_) => self.clone(),
            Self::Ratio(value) => value.floor().into(),
            Self::Surd(surd) => surd.floor().into(),
        }
    }

    /// `-self`, which cannot fail.
    pub fn negated(&self) -> Self {
        match self {
            Self::Small(value) => (-i128::from(*value)).into(),
            Self::Big(value) => (-&**value).into(),
            Self::Ratio(value) => value.negated().into(),
            Self::Surd(surd) => Surd::number(-&surd.rational, -&surd.factor, surd.radicand.clone()),
        }
    }

    /// A nearby float, for drawing and for estimates. It never decides anything.
    pub fn approximate(&self) -> f64 {
        match self {
            Self::Small(value) => *value as f64,
            Self::Big(value) => value.to_f64().value(),
            Self::Ratio(value) => value.approximate(),
            Self::Surd(surd) => {
                // Scaled first, since the two parts may nearly cancel.
                let scale = RBig::from(1u128 << 100);
                let scaled = Surd::number(&surd.rational * &scale, &surd.factor * &scale, surd.radicand.clone());
                scaled.floor().approximate() / 2f64.powi(100)
            }
        }
    }

    /// The number for a message: long ones lose their middle.
    pub fn abridged(&self) -> String {
        if self.bits() > 100_000 {
            return format!("a number of {} bits", self.bits());
        }
        let text = self.to_string();
        if text.len() <= 80 { text } else { format!("{}...{}", &text[..30], &text[text.len() - 30..]) }
    }
}

/// Most keys of a memo are machine words, so their case is inlined and the others are not.
impl Hash for Number {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        #[inline(never)]
        fn apart(long: &impl Hash, state: &mut impl Hasher) {
            long.hash(state);
        }
        match self {
            Self::Small(value) => value.hash(state),
            Self::Big(value) => apart(value, state),
            Self::Ratio(value) => apart(value, state),
            Self::Surd(surd) => apart(surd, state),
        }
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Small(value)
    }
}

impl From<i128> for Number {
    fn from(value: i128) -> Self {
        i64::try_from(value).map_or_else(|_| Self::Big(Arc::new(value.into())), Self::Small)
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Self {
        (value as i128).into()
    }
}

impl From<IBig> for Number {
    fn from(value: IBig) -> Self {
        i64::try_from(&value).map_or_else(|_| Self::Big(Arc::new(value)), Self::Small)
    }
}

impl From<UBig> for Number {
    fn from(value: UBig) -> Self {
        IBig::from(value).into()
    }
}

impl From<RBig> for Number {
    fn from(value: RBig) -> Self {
        Fraction::from(value).into()
    }
}

impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Small(value) => value.fmt(out),
            Self::Big(value) => value.fmt(out),
            Self::Ratio(value) => value.fmt(out),
            Self::Surd(surd) => surd.fmt(out),
        }
    }
}
