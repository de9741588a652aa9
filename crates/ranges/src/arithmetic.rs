//! Operators and comparisons on bands.
//!
//! A comparison is decided if the bounds on the difference of its sides settle it. Otherwise, if the difference is
//! exactly linear in `x`, it asks for a cut where the answer changes; some callers compare only to get that cut.
//! A remainder of a linear function by a small constant may ask for a split into residue classes, on each of which it
//! is constant.

use std::cmp::Ordering;
use std::rc::Rc;

use upto_lang::Relation;
use upto_lang::TupleShaped;
use upto_number::Number;

use crate::band::{Band, Field};
use crate::evaluate::{Evaluator, Step, Stop, or_undecided};
use crate::int::Int;
use crate::value::Abstract;

/// The most residue classes into which one remainder may split a call.
const LARGEST_MODULUS: i64 = 12;
/// The most residue classes into which all the remainders of one call together may split it.
const LARGEST_STRIDE: i64 = 64;

impl Evaluator<'_> {
    /// The bands of both. Undecided if both may be surds, since arithmetic on unrelated square roots is an error.
    fn operands(&self, left: &Abstract, right: &Abstract) -> Step<[Rc<Band>; 2]> {
        let bands = [self.band(left)?, self.band(right)?];
        or_undecided(bands.iter().any(|band| band.field < Field::Quadratic).then_some(bands))
    }

    pub fn negate(&self, value: &Abstract) -> Step<Abstract> {
        Ok(match value {
            Abstract::Known(number) => Abstract::Known(number.negated()),
            _ => Abstract::Varying(self.band(value)?.negated().into()),
        })
    }

    pub fn add(&self, left: &Abstract, right: &Abstract) -> Step<Abstract> {
        if let (Abstract::Varying(band), Abstract::Known(number)) | (Abstract::Known(number), Abstract::Varying(band)) =
            (left, right)
            && let Some(amount) = Int::of(number)
        {
            return Ok(Abstract::Varying(if amount.is_zero() { band.clone() } else { band.shifted(&amount).into() }));
        }
        let [left, right] = self.operands(left, right)?;
        self.within(left.plus(&right))
    }

    pub fn subtract(&self, left: &Abstract, right: &Abstract) -> Step<Abstract> {
        self.add(left, &self.negate(right)?)
    }

    pub fn multiply(&self, left: &Abstract, right: &Abstract) -> Step<Abstract> {
        let [left, right] = self.operands(left, right)?;
        self.within(if left.slope.is_zero() { right.times(&left) } else { left.times(&right) })
    }

    pub fn divide(&self, left: &Abstract, right: &Abstract) -> Step<Abstract> {
        let reciprocal = match right {
            Abstract::Known(number) => Abstract::Known(or_undecided(Number::ONE.over(number).ok())?),
            _ => {
                self.compare(Relation::Equal, right, &0.into())?;
                self.compare(Relation::Less, right, &0.into())?;
                self.within(or_undecided(self.band(right)?.reciprocal(&self.scope.over))?)?
            }
        };
        self.multiply(left, &reciprocal)
    }

    pub fn floor(&self, value: &Abstract) -> Step<Abstract> {
        let Abstract::Varying(band) = value else {
            return or_undecided(value.exact()).map(|value| Abstract::Known(value.number().floor()));
        };
        if band.field == Field::Integer {
            return Ok(value.clone());
        }
        let highest = band.max.floor_over(&band.scale);
        if band.is_exact() && band.min.floor_over(&band.scale) + 1 == highest {
            self.compare(Relation::Less, value, &highest.into())?;
        }
        self.within(band.floor())
    }

    pub fn remainder(&self, value: &Abstract, modulus: &Abstract) -> Step<Abstract> {
        let [band, divisor] = self.operands(value, modulus)?;
        let is_whole = band.field == Field::Integer && divisor.field == Field::Integer;
        let mut classes = None;
        if is_whole && band.is_exact() && divisor.min == divisor.max && divisor.min > Int::ZERO {
            let period = &divisor.min * &band.scale;
            classes = Number::from(period.floor_over(&period.gcd(&band.slope))).small();
            if classes == Some(1) {
                return Ok(band.low.modulo(&period).floor_over(&band.scale).into());
            }
        }
        if let quotient @ Abstract::Known(_) = self.floor(&self.divide(value, modulus)?)? {
            return self.subtract(value, &self.multiply(&quotient, modulus)?);
        }
        match classes {
            Some(classes) if classes <= LARGEST_MODULUS && classes * self.scope.stride <= LARGEST_STRIDE => {
                Err(Stop::Residues(classes))
            }
            _ if divisor.min > Int::ZERO => {
                let most = if is_whole { &divisor.max - &divisor.scale } else { divisor.max.clone() };
                self.within(Band::flat(Int::ZERO, most, divisor.scale.clone(), band.field.max(divisor.field)))
            }
            _ => Err(Stop::Undecided),
        }
    }

    pub fn compare(&self, relation: Relation, left: &Abstract, right: &Abstract) -> Step<Option<bool>> {
        let difference = match (left, right) {
            (Abstract::Known(left), Abstract::Known(right)) => return Ok(Some(relation.admits(left.cmp(right)))),
            (Abstract::Truth(left), Abstract::Truth(right)) => {
                return Ok(left.zip(*right).map(|(left, right)| relation.admits(left.cmp(&right))));
            }
            (Abstract::Tuple(left), Abstract::Tuple(right)) => return self.compare_tuples(relation, left, right),
            (Abstract::Known(_), _) => return self.compare(relation.mirrored(), right, left),
            (Abstract::Varying(band), Abstract::Known(number)) if number.is_integer() => {
                let level = or_undecided(Int::of(number))?;
                match by_ends(relation, band, &(&level * &band.scale)) {
                    None if band.is_variable() => return self.by_root(relation, level, Int::cmp),
                    None => band.shifted(&-&level),
                    decided => return Ok(decided),
                }
            }
            _ => self.band(left)?.plus(&self.band(right)?.negated()).tightened(&self.scope.over),
        };
        let decided = by_ends(relation, &difference, &Int::ZERO);
        if decided.is_some() || !difference.is_exact() || difference.slope.is_zero() {
            return Ok(decided);
        }
        let Band { slope, low, .. } = &difference;
        let root = (-low * slope.signum()).floor_over(&(slope * slope.signum()));
        self.by_root(relation, root, |x, _| (slope * x + low).cmp(&Int::ZERO))
    }

    /// For a difference whose sign, given by `order`, can change only at `root` and just after it.
    fn by_root(&self, relation: Relation, root: Int, order: impl Fn(&Int, &Int) -> Ordering) -> Step<Option<bool>> {
        let (first, at) = (&self.scope.over.first, |x: &Int| relation.admits(order(x, &root)));
        let changes = |x: &Int| x > first && at(x) != at(first);
        let change = Some(root.clone()).filter(changes).or_else(|| Some(&root + 1).filter(changes));
        self.cut(change).map(|()| Some(at(first)))
    }

    fn compare_tuples(&self, relation: Relation, left: &[Abstract], right: &[Abstract]) -> Step<Option<bool>> {
        let mut equal = or_undecided(matches!(relation, Relation::Equal | Relation::Unequal).then_some(Some(true)))?;
        for (left, right) in left.iter().zip(right) {
            match self.compare(Relation::Equal, left, right)? {
                Some(false) => return Ok(Some(relation == Relation::Unequal)),
                Some(true) => {}
                None => equal = None,
            }
        }
        Ok(equal.map(|_| relation == Relation::Equal))
    }
}

/// Whether the number is in `relation` to `level/band.scale`, if its least and greatest values settle that.
fn by_ends(relation: Relation, band: &Band, level: &Int) -> Option<bool> {
    let (least, most) = (band.min.cmp(level), band.max.cmp(level));
    let passes_level = least.is_lt() && most.is_gt();
    (relation.admits(least) == relation.admits(most) && !passes_level).then(|| relation.admits(least))
}
