//! Sparse integer vectors in 128 bits. Arithmetic that would overflow ends the attempt.

use upto_limits::Halt;
use upto_number::Gcd;

/// Coefficients other than zero, by ascending variable.
pub type Row = Vec<(usize, i128)>;

/// Why the solver ends with no answer.
pub enum Stop {
    /// A number grew too long, or there were too many splits.
    GaveUp,
    Halted(Halt),
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub type Attempt<T> = Result<T, Stop>;

/// Leaves room to negate a number, or to add one to it, with no further check.
pub fn checked(number: Option<i128>) -> Attempt<i128> {
    number.filter(|number| number.unsigned_abs() < 1 << 126).ok_or(Stop::GaveUp)
}

pub fn times(a: i128, b: i128) -> Attempt<i128> {
    match (i64::try_from(a), i32::try_from(b)) {
        (Ok(a), Ok(b)) => Ok(i128::from(a) * i128::from(b)),
        _ => checked(a.checked_mul(b)),
    }
}

/// `sum + a*b`.
pub fn plus_product(sum: i128, a: i128, b: i128) -> Attempt<i128> {
    checked(sum.checked_add(times(a, b)?))
}

pub fn gcd(a: i128, b: i128) -> i128 {
    if a == 0 || b == 0 { a.abs().max(b.abs()) } else { a.unsigned_abs().gcd(b.unsigned_abs()) as i128 }
}

pub fn coefficient(row: &Row, variable: usize) -> Option<i128> {
    row.binary_search_by_key(&variable, |term| term.0).ok().map(|index| row[index].1)
}

pub fn dot(row: &Row, values: &[i128]) -> Attempt<i128> {
    row.iter().try_fold(0, |sum, &(variable, coefficient)| plus_product(sum, values[variable], coefficient))
}

/// `a*left + b*right`.
pub fn combine(a: i128, left: &[(usize, i128)], b: i128, right: &[(usize, i128)]) -> Attempt<Row> {
    let mut sum = Row::with_capacity(left.len() + right.len());
    let (mut left, mut right) = (left.iter().peekable(), right.iter().peekable());
    while let Some(variable) = left.peek().into_iter().chain(right.peek()).map(|term| term.0).min() {
        let x = left.next_if(|term| term.0 == variable).map_or(0, |term| term.1);
        let y = right.next_if(|term| term.0 == variable).map_or(0, |term| term.1);
        match plus_product(times(x, a)?, y, b)? {
            0 => {}
            coefficient => sum.push((variable, coefficient)),
        }
    }
    Ok(sum)
}
