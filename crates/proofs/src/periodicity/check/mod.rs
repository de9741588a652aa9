//! Reduces a claim in one swept variable `n` (one with no upper end) to a threshold and a period.
//!
//! Each expression is given a [`Trend`]. From the threshold on, and for each multiple `P` of the period, it is defined
//! at `n + P` exactly if it is at `n`, and has there the same value plus `P` times a slope. The threshold only rises
//! and the period is only multiplied, so what was shown of earlier expressions stays true. A truth value has no slope,
//! so the claim holds at every size if it holds below the threshold plus the period.

mod arithmetic;
mod evaluate;
mod folds;
mod games;
mod trend;

use std::collections::HashMap;
use std::rc::Rc;

use upto_lang::TupleShaped;
use upto_lang::reference::Reference;
use upto_lang::{Binding, Claim, DefId, Expr, Inapplicable, Program, Sort, Value};
use upto_limits::{Halt, Meter};
use upto_number::{Gcd, IBig, RBig, UBig};

pub use self::games::{GamePeriod, ProvedPeriod};
pub(super) use self::games::{Periods, Request};
pub(super) use self::trend::Line;
use self::trend::Trend;

/// The types that have a trend.
const TAKES: &[Sort] = &[Sort::Truth, Sort::Number, Sort::Tuple];

/// From `threshold` on, the claim has the same outcome at each size as at the size `period` later.
#[derive(Clone, Debug)]
pub struct Reduction {
    /// At least the claim's first size. Not always the least possible.
    pub threshold: IBig,
    /// At least 1. Not always the least possible.
    pub period: IBig,
    /// Each point of a larger size comes out as does one up to this size. It is less than the threshold plus the period where
    /// the values of finite variables have periods of their own.
    pub enough: IBig,
    /// The games whose periods this rests on.
    pub games: Vec<ProvedPeriod>,
    /// Whether `holds`, which may be of any type, gains the same amount (its *saltus*) over every period.
    pub has_one_saltus: bool,
}

/// Why a claim was not reduced. This says nothing about whether it is true.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    /// The claim lies outside the method, or a period that it needs was not proved.
    Refused(Inapplicable),
    /// The work reached a limit or was stopped.
    Halted(Halt),
}

impl From<Halt> for Obstacle {
    fn from(halt: Halt) -> Self {
        Self::Halted(halt)
    }
}

pub(super) type Step<T> = Result<T, Obstacle>;

/// A quick look at the shape of a claim whose sizes start at `first`. Fails with the part that lies outside the method.
pub fn applies(program: &Program, claim: &Claim, first: &IBig, meter: &Meter) -> Result<(), Inapplicable> {
    match reduce(program, claim, first, None, meter) {
        Err(Obstacle::Refused(why)) => Err(why),
        Ok(_) | Err(Obstacle::Halted(_)) => Ok(()),
    }
}

/// Reduces the claim by the periods of a certificate, with no search.
pub fn recheck(
    program: &Program,
    claim: &Claim,
    first: &IBig,
    periods: &[GamePeriod],
    meter: &Meter,
) -> Step<Reduction> {
    let reduction = reduce(program, claim, first, Some(&periods), meter)?;
    if reduction.games.len() != periods.len() {
        return Err(Obstacle::Refused("the certificate has a period that the claim does not use".into()));
    }
    Ok(reduction)
}

/// Finds the threshold and period, testing each game's period that `periods` proposes. Without `periods` no game is
/// computed: a refusal still stands, but a success proves nothing.
pub(super) fn reduce(
    program: &Program,
    claim: &Claim,
    first: &IBig,
    periods: Option<&dyn Periods>,
    meter: &Meter,
) -> Step<Reduction> {
    program.uses_only(claim, TAKES).map_err(Obstacle::Refused)?;
    let swept = claim.swept().len();
    if swept != 1 {
        return Err(Obstacle::Refused(
            format!("periodicity needs one variable with no upper end, and there are {swept}").into(),
        ));
    }
    let mut analysis = Analysis {
        program,
        meter,
        reference: Reference::exact(program, Rc::new(meter.with_steps(0))),
        periods,
        recognised: HashMap::new(),
        open_calls: Vec::new(),
        depth: 0,
        work: 0,
        found: Reduction {
            threshold: first.clone(),
            period: IBig::ONE,
            enough: first.clone(),
            games: Vec::new(),
            has_one_saltus: true,
        },
    };
    analysis.points(claim, &claim.domain, &mut vec![Trend::Periodic; claim.frame.len()])?;
    if !analysis.reference.assumptions().is_empty() {
        return Err(Obstacle::Refused("a constant rests on a probable prime".into()));
    }
    if analysis.found.enough <= *first {
        analysis.found.enough = &analysis.found.threshold + &analysis.found.period;
    }
    Ok(analysis.found)
}

struct Analysis<'a> {
    program: &'a Program,
    meter: &'a Meter,
    /// Evaluates constants, and functions of a few periodic values, on a budget of steps of its own.
    reference: Reference<'a>,
    periods: Option<&'a dyn Periods>,
    /// For each game met so far, its index in `found.games`.
    recognised: HashMap<games::OneHeapGame, usize>,
    /// The definitions being inlined, so that a recursion is noticed.
    open_calls: Vec<DefId>,
    depth: usize,
    work: u64,
    found: Reduction,
}

impl Analysis<'_> {
    /// Analyses the claim for each value of the finite variables in `domain`.
    fn points(&mut self, claim: &Claim, domain: &[Binding], frame: &mut [Trend]) -> Step<()> {
        match domain {
            [] => {
                let filter = claim.filter.as_ref().map(|filter| self.trend(filter, frame)).transpose()?;
                if filter != Some(Trend::Known(Value::Truth(false))) {
                    let holds = self.trend(&claim.holds, frame)?;
                    self.found.has_one_saltus &= holds.is_periodic() || holds.lines().len() == 1;
                }
                self.note_enough();
            }
            [Binding::Swept { slot, least }, rest @ ..] => {
                frame[*slot] = Trend::Lines(vec![Line::variable()]);
                let start = self.trend(least, frame)?;
                // Past the threshold `n + 1 > least`, so every size has its points.
                self.compare(&Line::variable().plus(&Line::between(1, 1)).into(), &start, least)?;
                self.points(claim, rest, frame)?;
            }
            [Binding::Finite { pattern, collection }, rest @ ..] => {
                let items = self.items(collection, frame, &claim.holds)?;
                // A collection that ends up empty may have had items before the threshold.
                self.note_enough();
                let before = (self.found.threshold.clone(), self.found.period.clone());
                let (mut threshold, mut period) = before.clone();
                for (item, _) in items {
                    (self.found.threshold, self.found.period) = before.clone();
                    item.assign(pattern, frame);
                    self.points(claim, rest, frame)?;
                    threshold = threshold.max(self.found.threshold.clone());
                    period *= &self.found.period / IBig::from((&period).gcd(&self.found.period));
                }
                (self.found.threshold, self.found.period) = (threshold, period);
            }
        }
        Ok(())
    }

    fn note_enough(&mut self) {
        self.found.enough = (&self.found.threshold + &self.found.period).max(self.found.enough.clone());
    }

    /// Multiplies the period by as little as makes `slope` times it an integer.
    fn make_whole(&mut self, slope: &RBig) {
        let (period, needed): (&IBig, &UBig) = (&self.found.period, slope.denominator());
        self.found.period = period * IBig::from(needed / period.gcd(needed));
    }

    /// Raises the threshold until a line of non-zero slope has the sign of that slope from there on.
    fn pass_zero(&mut self, line: &Line, place: &Expr) -> Step<()> {
        let Some((low, high)) = &line.band else {
            return self.refuse(place, "sets a growing value against one with no known bound");
        };
        let root = -(if line.slope > RBig::ZERO { low } else { high }) / &line.slope;
        self.found.threshold = (root.floor() + IBig::ONE).max(self.found.threshold.clone());
        Ok(())
    }

    fn refuse<T>(&self, place: &Expr, why: &str) -> Step<T> {
        Err(Obstacle::Refused(format!("`{}` {why}", self.program.text.snippet(place.span)).into()))
    }
}
