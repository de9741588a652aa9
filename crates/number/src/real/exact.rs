//! The powers and logarithms of rationals that are rational.

use dashu_base::{BitTest, UnsignedAbs};
use dashu_int::{IBig, UBig};
use dashu_ratio::RBig;

use crate::Number;

/// The numerator and denominator of a rational, without its sign.
fn parts(number: &Number) -> Option<[UBig; 2]> {
    number.fraction().map(|fraction| [fraction.numerator().unsigned_abs(), fraction.denominator().clone()])
}

/// The rational whose `degree`-th power is this positive one, if there is one.
pub(crate) fn rational_root(number: &Number, degree: &UBig) -> Option<Number> {
    let root = |whole: UBig| {
        if whole.is_one() {
            return Some(Number::ONE);
        }
        let degree = usize::try_from(degree).ok().filter(|&degree| degree < whole.bit_len())?;
        Some(whole.nth_root(degree)).filter(|root| root.pow(degree) == whole).map(Number::from)
    };
    let [numerator, denominator] = parts(number)?;
    root(numerator)?.over(&root(denominator)?).ok()
}

/// `log(u)/log(v)` for integers above 1, if it is rational. They are then powers of one integer, and dividing the larger
/// by the smaller is Euclid's algorithm on the exponents.
fn of_integers(mut u: UBig, v: UBig) -> Option<RBig> {
    if u < v {
        return of_integers(v, u).map(|ratio| RBig::ONE / ratio);
    }
    let times = RBig::from(u.remove(&v).filter(|&times| times > 0)?);
    if u.is_one() { Some(times) } else { Some(times + of_integers(u, v)?) }
}

/// `log(x)/log(base)` for positive rationals other than 1, if it is rational.
pub(super) fn ratio_of_logarithms(x: &Number, base: &Number) -> Option<Number> {
    let above_one = |number| {
        let [a, b] = parts(number)?;
        Some(if a > b { (a, b, IBig::ONE) } else { (b, a, IBig::NEG_ONE) })
    };
    let ((a, b, sign), (c, d, other_sign)) = (above_one(x)?, above_one(base)?);
    let ratio = of_integers(a, c)?;
    let agrees = if b.is_one() || d.is_one() { b == d } else { of_integers(b, d)? == ratio };
    agrees.then(|| (ratio * sign * other_sign).into())
}
