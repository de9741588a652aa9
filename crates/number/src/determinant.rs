//! Determinants of rational matrices, by Bareiss's elimination, in which every division is exact.

use dashu_base::{BitTest, Gcd};
use dashu_int::{IBig, UBig};
use upto_limits::Meter;

use crate::{Number, Result, check_size, product_cost, undefined};

/// The determinant of the matrix with these rows.
pub fn determinant(rows: &[Vec<Number>], meter: &Meter) -> Result<Number> {
    let (mut matrix, mut scale) = (Vec::<Vec<IBig>>::new(), Number::ONE);
    for row in rows {
        if row.len() != rows.len() {
            return undefined(format!(
                "`det` needs a square matrix, and one of its {} rows has {} items",
                rows.len(),
                row.len()
            ));
        }
        let mut common = UBig::ONE;
        for item in row {
            let Some(fraction) = item.fraction() else {
                return undefined(format!("`det` needs rational numbers and was given {}", item.abridged()));
            };
            meter.spend(product_cost(common.bit_len() as u64))?;
            common *= fraction.denominator() / (&common).gcd(fraction.denominator());
            check_size(common.bit_len() as u64)?;
        }
        let fractions = row.iter().filter_map(Number::fraction);
        matrix.push(fractions.map(|item| item.numerator() * (&common / item.denominator())).collect());
        scale = scale.times(&common.into())?;
    }
    let (mut previous, mut lease) = (IBig::ONE, meter.memory().empty_lease());
    // The last row and column are eliminated first. Each entry that is left is a minor of the matrix.
    while let Some(last) = matrix.len().checked_sub(1) {
        let Some(place) = matrix.iter().rposition(|row| !row[last].is_zero()) else { return Ok(Number::ZERO) };
        let pivots = matrix.swap_remove(place);
        scale = if place == last { scale } else { scale.negated() };
        for row in &mut matrix {
            let bits = row.iter().chain(&pivots).map(IBig::bit_len).max().unwrap_or(0) as u64;
            check_size(2 * bits)?;
            lease.cover((last * last) as u64 * (24 + bits / 4))?;
            meter.spend(4 * last as u64 * product_cost(bits))?;
            let factor = row.pop().unwrap_or_default();
            row.iter_mut()
                .zip(&pivots)
                .for_each(|(item, above)| *item = (&*item * &pivots[last] - &factor * above) / &previous);
        }
        previous = pivots[last].clone();
    }
    Number::from(previous).over(&scale)
}
