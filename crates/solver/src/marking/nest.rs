//! Nested loops over the integer points of a relation, given one of its two positions.
//!
//! An equation removes an unknown. Each other unknown gets a loop, whose bounds come from Fourier-Motzkin elimination.
//! Every inequality bounds the innermost unknown in it, so the loops visit exactly the points.

use std::collections::BTreeMap;

use upto_limits::Meter;

use super::region::Region;
use super::{Relation, Stop};

/// With these limits no form overflows.
const MOST_COEFFICIENT: i64 = 1 << 12;
const MOST_VALUE: i64 = 1 << 44;
const MOST_COLUMNS: usize = 32;
const MOST_INEQUALITIES: usize = 300;

/// The constant, then a coefficient for each heap of the given position, of the other, and for each further integer.
type Form = Vec<i64>;

fn combined(left: &[i64], left_factor: i64, right: &[i64], right_factor: i64) -> Option<Form> {
    left.iter()
        .zip(right)
        .map(|(left, right)| left.checked_mul(left_factor)?.checked_add(right.checked_mul(right_factor)?))
        .collect()
}

fn is_small(form: &[i64]) -> bool {
    form[0].unsigned_abs() <= MOST_VALUE as u64 && form[1..].iter().all(|c| c.unsigned_abs() <= MOST_COEFFICIENT as u64)
}

/// Divides each by its common factor, and keeps the strongest of those that differ only in their constant.
fn tidied(inequalities: impl IntoIterator<Item = Form>) -> Option<Vec<Form>> {
    let mut strongest = BTreeMap::new();
    for form in inequalities {
        let gcd = |mut a: u64, mut b: u64| {
            while b != 0 {
                (a, b) = (b, a % b);
            }
            a
        };
        let shared = i64::try_from(form[1..].iter().fold(0, |shared, c| gcd(shared, c.unsigned_abs()))).ok()?;
        if shared > 0 || form[0] < 0 {
            let form: Form = form.iter().map(|c| c.div_euclid(shared.max(1))).collect();
            is_small(&form).then_some(())?;
            strongest
                .entry(form[1..].to_vec())
                .and_modify(|constant: &mut i64| *constant = form[0].min(*constant))
                .or_insert(form[0]);
        }
    }
    (strongest.len() <= MOST_INEQUALITIES)
        .then(|| strongest.into_iter().map(|(rest, constant)| [vec![constant], rest].concat()).collect())
}

/// The loop over one unknown.
struct Loop {
    /// The places of the forms that bound it. The forms after them belong to inner loops.
    bounds: std::ops::Range<usize>,
    /// The unknown's coefficient in every form.
    coefficients: Vec<i64>,
}

pub struct Nest {
    /// The conditions on the given position, the bounds of each loop from the outermost, and the other position's heaps.
    forms: Vec<Form>,
    conditions: usize,
    loops: Vec<Loop>,
    strides: Vec<i64>,
    /// What the other position moves by at each turn, if there is just one loop.
    pub direction: Option<Vec<i64>>,
    /// The value of each form, as far as its unknowns have values.
    sums: Vec<i64>,
}

impl Nest {
    /// The given position is the option if `is_backwards`. The other ranges over the region.
    pub fn new(Relation(inequalities): &Relation, region: &Region, is_backwards: bool) -> Option<Self> {
        let heaps = region.sides.len();
        let columns = inequalities.first().map_or(1 + 2 * heaps, Vec::len);
        (columns <= MOST_COLUMNS).then_some(())?;
        let unit = |column: usize| (0..columns).map(|own| i64::from(own == column)).collect::<Form>();
        let mut position: Vec<_> = (0..heaps).map(|heap| unit(1 + heaps + heap)).collect();
        let mut system = inequalities.clone();
        system.iter_mut().filter(|_| !is_backwards).for_each(|form| form[1..=2 * heaps].rotate_left(heaps));
        system.extend(position.clone());
        match region.most_sum {
            Some(most) => system.push(
                position
                    .iter()
                    .try_fold(combined(&unit(0), most, &unit(0), 0)?, |rest, heap| combined(&rest, 1, heap, -1))?,
            ),
            None => system.extend(
                position
                    .iter()
                    .zip(&region.sides)
                    .filter_map(|(heap, &side)| combined(&unit(0), side as i64 - 1, heap, -1)),
            ),
        }
        let mut system = tidied(system)?;

        // The heap whose bits lie side by side comes last, so that it is the last to go and has the innermost loop.
        let mut unknowns: Vec<_> =
            (1 + 2 * heaps..columns).chain(region.axes.iter().map(|axis| 1 + heaps + axis)).collect();
        loop {
            let is_equation = |form: &&Form| system.iter().any(|other| other.iter().zip(*form).all(|(a, b)| *a == -b));
            let solving = |(place, &column): (usize, &usize)| {
                Some((place, system.iter().filter(|form| form[column] == 1).find(is_equation)?.clone()))
            };
            let Some((place, equation)) = unknowns.iter().enumerate().find_map(solving) else { break };
            let column = unknowns.remove(place);
            for form in system.iter_mut().chain(&mut position) {
                *form = combined(form, 1, &equation, -form[column])?;
            }
            system = tidied(system)?;
        }
        unknowns.retain(|&column| system.iter().any(|form| form[column] != 0));

        let mut bounds = Vec::new();
        for &column in unknowns.iter().rev() {
            let (own, mut outer): (Vec<_>, Vec<_>) = system.into_iter().partition(|form| form[column] != 0);
            let (lower, upper): (Vec<_>, Vec<_>) = own.iter().partition(|form| form[column] > 0);
            (!lower.is_empty() && !upper.is_empty()).then_some(())?;
            for (lower, upper) in lower.iter().flat_map(|lower| upper.iter().map(move |upper| (lower, upper))) {
                outer.push(combined(lower, -upper[column], upper, lower[column])?);
            }
            system = tidied(outer)?;
            bounds.push(own);
        }
        // No heap of the given position is negative.
        system.retain(|form| form.iter().any(|&coefficient| coefficient < 0));
        position.iter().all(|form| is_small(form)).then_some(())?;

        let direction = (unknowns.len() == 1).then(|| position.iter().map(|form| form[unknowns[0]]).collect());
        let (conditions, mut forms, mut ranges) = (system.len(), system, Vec::new());
        for own in bounds.into_iter().rev() {
            ranges.push(forms.len()..forms.len() + own.len());
            forms.extend(own);
        }
        forms.extend(position);
        let own_loop = |(bounds, &column): (_, &usize)| Loop {
            bounds,
            coefficients: forms.iter().map(|form| form[column]).collect(),
        };
        let loops = ranges.into_iter().zip(&unknowns).map(own_loop).collect();
        let strides = region.strides.iter().map(|&stride| stride as i64).collect();
        Some(Self { sums: vec![0; forms.len()], forms, conditions, loops, strides, direction })
    }

    /// Says whether the conditions on the given position hold.
    fn start_at(&mut self, given: &[i64]) -> bool {
        for (place, (sum, form)) in self.sums.iter_mut().zip(&self.forms).enumerate() {
            *sum = form[0] + given.iter().zip(&form[1..]).map(|(heap, coefficient)| heap * coefficient).sum::<i64>();
            if place < self.conditions && *sum < 0 {
                return false;
            }
        }
        true
    }

    /// Sets the bit of each point.
    pub fn mark(&mut self, given: &[i64], bits: &mut [u64], meter: &Meter) -> Result<(), Stop> {
        if !self.start_at(given) {
            return Ok(());
        }
        let (strides, heaps) = (&self.strides, self.forms.len() - given.len()..);
        // The sum may leave the region, and even 64 bits, until the last unknown has its value.
        let place = |values: &[i64]| {
            values[heaps.clone()]
                .iter()
                .zip(strides)
                .fold(0i64, |sum, (heap, stride)| sum.wrapping_add(heap.wrapping_mul(*stride)))
        };
        let step = self.loops.last().map_or(0, |last| place(&last.coefficients));
        let mut work = 0;
        each_run(&self.loops, &mut self.sums, meter, &mut |sums, first, count| {
            let start = place(sums).wrapping_add(first.wrapping_mul(step));
            if step == 1 {
                work += count as u64 / 128;
                fill(bits, start as usize, count as usize);
            } else {
                work += count as u64;
                (0..count)
                    .map(|turn| (start + turn * step) as usize)
                    .for_each(|place| bits[place / 64] |= 1 << (place % 64));
            }
            true
        })?;
        Ok(meter.spend(work + 10)?)
    }

    pub fn has_a_point(&mut self, given: &[i64], meter: &Meter) -> Result<bool, Stop> {
        Ok(self.start_at(given) && !each_run(&self.loops, &mut self.sums, meter, &mut |_, _, _| false)?)
    }

    /// Whether the points are just those of the region that lie beyond the given one in [`Self::direction`].
    pub fn is_whole_line(&mut self, given: &[i64], region: &Region) -> bool {
        let (true, [only], Some(direction)) = (self.start_at(given), &self.loops[..], &self.direction) else {
            return false;
        };
        let Ok((first, last)) = only.range(&self.sums) else { return false };
        let heaps = || self.sums[self.sums.len() - given.len()..].iter().zip(direction);
        first <= last
            && heaps().zip(given).all(|((sum, step), heap)| sum + (first - 1) * step == *heap)
            && heaps().zip(&region.sides).any(|((sum, step), &side)| sum + (last + 1) * step >= side as i64)
    }
}

impl Loop {
    #[inline(always)]
    fn range(&self, sums: &[i64]) -> Result<(i64, i64), Stop> {
        let (mut first, mut last) = (i64::MIN, i64::MAX);
        for (&sum, &coefficient) in sums[self.bounds.clone()].iter().zip(&self.coefficients[self.bounds.clone()]) {
            match coefficient {
                1 => first = first.max(-sum),
                -1 => last = last.min(sum),
                2.. => first = first.max(-sum.div_euclid(coefficient)),
                _ => last = last.min(sum.div_euclid(-coefficient)),
            }
        }
        match first > last {
            true => Ok((1, 0)),
            false if first < -MOST_VALUE || last > MOST_VALUE => Err(Stop::TooLarge),
            false => Ok((first, last)),
        }
    }

    #[inline(always)]
    fn advance(&self, sums: &mut [i64], turns: i64) {
        let inner = self.bounds.end..;
        sums[inner.clone()]
            .iter_mut()
            .zip(&self.coefficients[inner])
            .for_each(|(sum, coefficient)| *sum += coefficient * turns);
    }
}

/// Calls `visit` with the sums, and the first value and number of turns of the innermost loop, for as long as it says
/// to go on. Says whether it always did.
fn each_run(
    loops: &[Loop],
    sums: &mut [i64],
    meter: &Meter,
    visit: &mut impl FnMut(&[i64], i64, i64) -> bool,
) -> Result<bool, Stop> {
    let Some((own, inner)) = loops.split_first() else { return Ok(visit(sums, 0, 1)) };
    let (first, last) = own.range(sums)?;
    if inner.is_empty() {
        return Ok(first > last || visit(sums, first, last - first + 1));
    }
    meter.spend(4 * (last - first + 1) as u64)?;
    own.advance(sums, first);
    for _ in first..=last {
        let goes_on = match inner {
            [innermost] => {
                innermost.range(sums).map(|(first, last)| first > last || visit(sums, first, last - first + 1))?
            }
            _ => each_run(inner, sums, meter, visit)?,
        };
        if !goes_on {
            return Ok(false);
        }
        own.advance(sums, 1);
    }
    own.advance(sums, -last - 1);
    Ok(true)
}

#[inline(always)]
fn fill(bits: &mut [u64], start: usize, count: usize) {
    let last = start + count - 1;
    let (head, tail) = (u64::MAX << (start % 64), u64::MAX >> (63 - last % 64));
    match &mut bits[start / 64..=last / 64] {
        [first, middle @ .., last] => {
            *first |= head;
            middle.fill(u64::MAX);
            *last |= tail;
        }
        only => only[0] |= head & tail,
    }
}
