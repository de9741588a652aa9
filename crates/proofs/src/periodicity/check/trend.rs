//! What is known of a value from the threshold on, wherever it is defined.

use upto_lang::TupleShaped;
use upto_lang::Value;
use upto_number::{IBig, Number, RBig};

/// How a value depends on `n`. *Periodic* always means with the period of the analysis, from its threshold on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Trend {
    /// A constant.
    Known(Value),
    /// A periodic value of any type, with nothing more known.
    Periodic,
    /// A number on one of these lines, whose slopes differ. The choice of line is periodic.
    Lines(Vec<Line>),
    Tuple(Vec<Trend>),
}

/// `slope * n` plus something periodic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Line {
    pub slope: RBig,
    /// Inclusive lower and upper bounds on the periodic part, if any are known.
    pub band: Option<(RBig, RBig)>,
    /// Whether the value is known to be an integer.
    pub is_whole: bool,
}

impl Line {
    /// The variable `n` itself.
    pub fn variable() -> Self {
        Self { slope: RBig::ONE, ..Self::between(0, 0) }
    }

    /// A periodic integer from `low` to `high`.
    pub fn between(low: impl Into<IBig>, high: impl Into<IBig>) -> Self {
        Self { slope: RBig::ZERO, band: Some((low.into().into(), high.into().into())), is_whole: true }
    }

    fn constant(number: &Number) -> Self {
        let around = || number.floor().rational().map(|floor| (floor.clone(), floor + RBig::ONE));
        let band = number.rational().map(|exact| (exact.clone(), exact)).or_else(around);
        Self { slope: RBig::ZERO, band, is_whole: number.is_integer() }
    }

    pub fn has_no_slope(&self) -> bool {
        self.slope == RBig::ZERO
    }

    pub fn plus(&self, other: &Self) -> Self {
        let band = self.band.as_ref().zip(other.band.as_ref()).map(|(a, b)| (&a.0 + &b.0, &a.1 + &b.1));
        Self { slope: &self.slope + &other.slope, band, is_whole: self.is_whole && other.is_whole }
    }

    pub fn minus(&self, other: &Self) -> Self {
        self.plus(&other.times(&RBig::NEG_ONE))
    }

    pub fn times(&self, factor: &RBig) -> Self {
        let scaled = self.band.as_ref().map(|(low, high)| (low * factor, high * factor));
        let band = scaled.map(|(a, b)| if a <= b { (a, b) } else { (b, a) });
        Self { slope: &self.slope * factor, band, is_whole: self.is_whole && factor.denominator().is_one() }
    }

    /// A line whose band covers those of both, which must have the same slope.
    pub fn hull(&self, other: &Self) -> Self {
        let band = self.band.clone().zip(other.band.clone()).map(|(a, b)| (a.0.min(b.0), a.1.max(b.1)));
        Self { slope: self.slope.clone(), band, is_whole: self.is_whole && other.is_whole }
    }
}

impl From<Line> for Trend {
    fn from(line: Line) -> Self {
        Self::Lines(vec![line])
    }
}

impl Trend {
    /// A number on one of these lines. Those of equal slope are merged.
    pub fn on(lines: impl IntoIterator<Item = Line>) -> Self {
        let mut lines: Vec<Line> = lines.into_iter().collect();
        lines.sort_by(|a, b| a.slope.cmp(&b.slope));
        let merged = lines.chunk_by(|a, b| a.slope == b.slope);
        Self::Lines(merged.filter_map(|same| same.iter().cloned().reduce(|a, b| a.hull(&b))).collect())
    }

    /// The lines that it may lie on. Empty if it is known not to be a number.
    pub fn lines(&self) -> Vec<Line> {
        match self {
            Self::Known(Value::Number(number)) => vec![Line::constant(number)],
            Self::Periodic => vec![Line { slope: RBig::ZERO, band: None, is_whole: false }],
            Self::Lines(lines) => lines.clone(),
            Self::Known(_) | Self::Tuple(_) => Vec::new(),
        }
    }

    pub fn is_periodic(&self) -> bool {
        match self {
            Self::Known(_) | Self::Periodic => true,
            Self::Lines(lines) => lines.iter().all(Line::has_no_slope),
            Self::Tuple(parts) => parts.iter().all(Self::is_periodic),
        }
    }

    pub fn known(&self) -> Option<&Value> {
        if let Self::Known(value) = self { Some(value) } else { None }
    }

    pub fn rational(&self) -> Option<RBig> {
        if let Self::Known(Value::Number(number)) = self { number.rational() } else { None }
    }

    /// How many parts it is known to have as a tuple.
    pub fn width(&self) -> usize {
        match self {
            Self::Tuple(parts) => parts.len(),
            Self::Known(Value::Tuple(parts)) => parts.len(),
            _ => 0,
        }
    }

    /// One or the other, by a periodic choice.
    pub fn or(&self, other: &Self) -> Self {
        let width = self.width().max(other.width());
        if self == other {
            return self.clone();
        }
        if width > 0 {
            return Self::Tuple((0..width).map(|index| self.part(index).or(&other.part(index))).collect());
        }
        let (these, those) = (self.lines(), other.lines());
        if these.is_empty() || those.is_empty() { Self::Periodic } else { Self::on(these.into_iter().chain(those)) }
    }

    /// Every value that it may have, if these are known and at most `most`.
    pub fn candidates(&self, most: usize) -> Option<Vec<Value>> {
        match self {
            Self::Known(value) => Some(vec![value.clone()]),
            Self::Lines(lines) => {
                let [line @ Line { band: Some((low, high)), is_whole: true, .. }] = &lines[..] else { return None };
                let (low, high) = (i64::try_from(low.ceil()).ok()?, i64::try_from(high.floor()).ok()?);
                (line.has_no_slope() && high.abs_diff(low) < most as u64)
                    .then(|| (low..=high).map(Value::from).collect())
            }
            Self::Periodic | Self::Tuple(_) => None,
        }
    }
}

impl TupleShaped for Trend {
    fn from_parts(parts: Vec<Self>) -> Self {
        Self::Tuple(parts)
    }

    fn as_tuple(&self) -> Option<&[Self]> {
        if let Self::Tuple(parts) = self { Some(parts) } else { None }
    }

    fn exact_leaf(&self) -> Option<Value> {
        self.known().cloned()
    }

    /// A constant tuple is kept whole, as one leaf.
    fn part(&self, index: usize) -> Self {
        match self {
            Self::Tuple(parts) => parts[index].clone(),
            Self::Known(value) => Self::Known(value.part(index)),
            Self::Periodic | Self::Lines(_) => Self::Periodic,
        }
    }
}
