//! One value that encloses the values on several pieces of an interval.
//!
//! For any slope there is a band of that slope around all the pieces, so the choice of slope affects only how close
//! the result is. Up to three are tried: that of the widest piece, 0, and that of the chord from end to end.

use std::rc::Rc;

use crate::band::{Band, Field, Interval};
use crate::int::Int;
use crate::value::Abstract;

/// The slope of a chord is rounded to a multiple of 1 over this, so that denominators stay small.
const CHORD_PARTS: i64 = 16;
/// Bounds on numbers that need not be integers are rounded outwards, in steps of at most 1 over this.
const FRACTION_PARTS: i64 = 1 << 16;

/// An interval, and a value that holds at some or all of its points (a residue class has only some).
pub type Part<'a> = (&'a Interval, &'a Abstract);

/// The parts must include the first and the last point of `whole`.
pub fn join(parts: &[Part], whole: &Interval) -> Option<Abstract> {
    let first = parts[0].1;
    if parts.iter().all(|part| part.1 == first) {
        return Some(first.clone());
    }
    match first {
        Abstract::Truth(_) => Some(Abstract::Truth(None)),
        Abstract::Tuple(items) => {
            let column = |at: usize| {
                let item = |&(over, value): &Part<'_>| match value {
                    Abstract::Tuple(items) => Some((over.clone(), items[at].clone())),
                    _ => None,
                };
                let items: Vec<_> = parts.iter().map(item).collect::<Option<_>>()?;
                join(&items.iter().map(|(over, item)| (over, item)).collect::<Vec<_>>(), whole)
            };
            (0..items.len()).map(column).collect::<Option<_>>().map(Abstract::Tuple)
        }
        _ => {
            let bands: Vec<_> =
                parts.iter().map(|(over, value)| Some((*over, value.band(whole)?))).collect::<Option<_>>()?;
            Abstract::within(narrowest_hull(&bands, whole)?, whole)
        }
    }
}

fn narrowest_hull(bands: &[(&Interval, Rc<Band>)], whole: &Interval) -> Option<Band> {
    let field = bands.iter().map(|part| part.1.field).max()?;
    // A last piece that is nearly the whole interval decides the slope.
    let dominant =
        bands.iter().rfind(|part| part.0.first.bit_len() + 5 < part.0.last.bit_len() && part.0.last == whole.last);
    let is_dominant = dominant.is_some_and(|part| {
        whole.first >= Int::ZERO && bands.iter().all(|other| std::ptr::eq(part, other) || other.0.last < part.0.first)
    });
    let widest = &dominant.or_else(|| bands.iter().max_by_key(|part| part.0.width()))?.1;
    let inherited = hull(bands, widest.slope.clone(), widest.scale.clone(), field);
    if inherited.is_exact() || is_dominant || whole.first == whole.last {
        return Some(inherited);
    }
    // The height of a band's middle line at one end of its interval, times `2*CHORD_PARTS`.
    let height = |(over, band): &(&Interval, Rc<Band>), end: fn(&Interval) -> &Int| {
        ((&band.slope * end(over) * 2 + &band.low + &band.high) * CHORD_PARTS).floor_over(&band.scale)
    };
    let (start, end) = (bands.iter().min_by_key(|part| &part.0.first)?, bands.iter().max_by_key(|part| &part.0.last)?);
    let rise = height(end, |over| &over.last) - height(start, |over| &over.first);
    let chord = (rise + whole.width()).floor_over(&(whole.width() * 2));
    let others = [hull(bands, Int::ZERO, Int::ONE, field), hull(bands, chord, CHORD_PARTS.into(), field)];
    let thickness = |band: &Band, other: &Band| (&band.high - &band.low) * &other.scale;
    [inherited].into_iter().chain(others).min_by(|a, b| thickness(a, b).cmp(&thickness(b, a)))
}

/// The band of slope `slope/scale` around all the parts.
fn hull(bands: &[(&Interval, Rc<Band>)], mut slope: Int, mut scale: Int, field: Field) -> Band {
    if !scale.is_one() {
        let factor = scale.gcd(&slope);
        (slope, scale) = (slope.floor_over(&factor), scale.floor_over(&factor));
    }
    if field != Field::Integer {
        let finer = bands.iter().map(|part| &part.1.scale).find(|&own| *own > scale && *own < FRACTION_PARTS.into());
        let parts = finer.cloned().unwrap_or(Int::ONE) * FRACTION_PARTS;
        (slope, scale) = if scale > FRACTION_PARTS.into() { (slope, scale) } else { (slope * &parts, scale * &parts) };
    }
    let around = |(over, band): &(&Interval, Rc<Band>)| {
        // The least and the most of `rate*x`.
        let reach = |rate: Int| match (&rate * &over.first, &rate * &over.last) {
            (a, b) if a <= b => (a, b),
            (a, b) => (b, a),
        };
        let is_alike = band.scale == scale;
        let down = |part: &Int| if is_alike { part.clone() } else { (part * &scale).floor_over(&band.scale) };
        let up = |part: &Int| if is_alike { part.clone() } else { (part * &scale).ceil_over(&band.scale) };
        let (min, max) = (down(&band.min), up(&band.max));
        if is_alike && band.slope == slope {
            return [band.low.clone(), band.high.clone(), min, max];
        }
        let rise = reach(slope.clone());
        let (mut low, mut high) = (&min - rise.1, &max - rise.0);
        if !band.slope.is_zero() {
            let drift = reach(&band.slope * &scale - &slope * &band.scale);
            low = (drift.0 + &band.low * &scale).floor_over(&band.scale).max(low);
            high = (drift.1 + &band.high * &scale).ceil_over(&band.scale).min(high);
        }
        [low, high, min, max]
    };
    let wider =
        |[a, b, c, d]: [Int; 4], [low, high, min, max]: [Int; 4]| [a.min(low), b.max(high), c.min(min), d.max(max)];
    let [low, high, min, max] = bands[1..].iter().map(around).fold(around(&bands[0]), wider);
    Band { slope, low, high, min, max, scale, field }
}
