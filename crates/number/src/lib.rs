//! Exact numbers, and the built-in functions of the spec language written plainly.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod arithmetic;
mod assumptions;
mod calculator;
mod combinatorics;
mod determinant;
mod factor;
mod families;
mod fraction;
mod function;
mod linear;
mod modular;
mod number;
mod primality;
mod prime_counts;
pub mod quick;
pub mod real;
mod sequences;
pub mod series;
mod short_divisor;
mod surd;

pub use assumptions::Assumptions;
pub use calculator::Calculator;
pub use dashu_base::{Abs, BitTest, DivEuclid, Gcd, RemEuclid, UnsignedAbs};
pub use dashu_int::{IBig, UBig};
pub use dashu_ratio::RBig;
pub use determinant::determinant;
pub use families::{Family, Member};
pub use fraction::Fraction;
pub use function::{Domain, Facts, Function, Listing, ListingFacts, Most, Range};
pub use linear::Linear;
pub use number::Number;
pub use surd::Surd;
use upto_limits::Halt;

/// The most bits that an integer, a numerator or a denominator may have: about 20 million digits.
pub const MAX_BITS: u64 = 1 << 26;
const TOO_LARGE: &str = "a number here would have more than 2^26 bits (about 20 million digits), which is the limit";
const MODULUS_TOO_LARGE: &str =
    "primality tests, factorising and `powmod` work modulo numbers of up to 2^19 bits, which is the limit";
/// The most items that a list may have, with those of the lists inside it.
pub const MAX_ITEMS: u64 = 1 << 26;
/// The message for passing [`MAX_ITEMS`].
pub const TOO_LONG: &str = "a list here would have more than 2^26 items (about 67 million), which is the limit";
const TOO_MANY_TERMS: &str = "this would take a table of more than 2^26 terms (about 67 million), which is the limit";
const REAL_TOO_LARGE: &str = "a real number here would be above about 2^(2^59), which is the limit";
/// The message of an evaluator that takes no real numbers.
pub const INEXACT: &str = "a number here is neither rational nor of the form `a + b*sqrt(d)`";
const TOO_MANY_PRIMES: &str = "primes are counted up to 10^15, which is the limit";

/// Whether the message of a [`Failure::Undefined`] is of a fixed limit on numbers or lists, and not of the mathematics.
pub fn is_limit(message: &str) -> bool {
    [TOO_LARGE, MODULUS_TOO_LARGE, TOO_MANY_PRIMES, TOO_LONG, TOO_MANY_TERMS, REAL_TOO_LARGE, INEXACT]
        .contains(&message)
}

/// Why an operation gave no number.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The mathematics has no value here.
    #[error("{0}")]
    Undefined(String),
    /// The value, if there is one, takes [`real`] numbers.
    #[error("{INEXACT}")]
    Inexact,
    /// The work was stopped, or ran out of steps or memory.
    #[error(transparent)]
    Halted(#[from] Halt),
}

/// The result of an exact operation.
pub type Result<T> = std::result::Result<T, Failure>;

fn undefined<T>(message: impl Into<String>) -> Result<T> {
    Err(Failure::Undefined(message.into()))
}

/// Refuses a result of `bits` bits before any time goes into it.
fn check_size(bits: u64) -> Result<()> {
    if bits > MAX_BITS {
        return undefined(TOO_LARGE);
    }
    Ok(())
}

/// The steps for one multiplication or division of numbers of this length.
fn product_cost(bits: u64) -> u64 {
    let words = bits / 64 + 1;
    2 + words * words.isqrt() / 2
}
