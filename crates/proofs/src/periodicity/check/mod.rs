//! Reduces a claim in one swept variable `n` to a threshold and a period.
//!
//! Each expression is given a [`Trend`]. From the threshold on, and for each multiple `P` of the period, it is
//! defined at `n + P` exactly if it is at `n`, and has there the same value plus `P` times a slope. The
//! threshold only rises and the period is only multiplied, so what was shown of earlier expressions stays true.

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

/// Sizes from `threshold` on come out as those `period` later do.
#[derive(Clone, Debug)]
pub struct Reduction {
    pub threshold: IBig,
    pub period: IBig,
    /// The games whose periods this rests on.
    pub games: Vec<ProvedPeriod>,
    /// Whether `holds`, which may be of any type, gains the same amount over every period.
    pub has_one_saltus: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Obstacle {
    Refused(Inapplicable),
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

/// Without `periods` no game is computed, and only a refusal means anything.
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
        reference: Reference::new(program, Rc::new(meter.with_steps(0))),
        periods,
        recognised: HashMap::new(),
        open_calls: Vec::new(),
        depth: 0,
        work: 0,
        found: Reduction { threshold: first.clone(), period: IBig::ONE, games: Vec::new(), has_one_saltus: true },
    };
    analysis.points(claim, &claim.domain, &mut vec![Trend::Periodic; claim.frame.len()])?;
    if !analysis.reference.assumptions().is_empty() {
        return Err(Obstacle::Refused("a constant rests on a probable prime".into()));
    }
    Ok(analysis.found)
}

struct Analysis<'a> {
    program: &'a Program,
    meter: &'a Meter,
    /// For constants. It has a budget of steps of its own.
    reference: Reference<'a>,
    periods: Option<&'a dyn Periods>,
    /// Places in `found.games`.
    recognised: HashMap<games::Choice, usize>,
    open_calls: Vec<DefId>,
    depth: usize,
    work: u64,
    found: Reduction,
}

impl Analysis<'_> {
    fn points(&mut self, claim: &Claim, domain: &[Binding], frame: &mut [Trend]) -> Step<()> {
        match domain {
            [] => {
                let filter = claim.filter.as_ref().map(|filter| self.trend(filter, frame)).transpose()?;
                if filter != Some(Trend::Known(Value::Truth(false))) {
                    let holds = self.trend(&claim.holds, frame)?;
                    self.found.has_one_saltus &= holds.is_periodic() || holds.lines().len() == 1;
                }
            }
            [Binding::Swept { slot, least }, rest @ ..] => {
                frame[*slot] = Trend::Lines(vec![Line::variable()]);
                let start = self.trend(least, frame)?;
                // Past the threshold `n + 1 > least`, so every size has its points.
                self.compare(&Line::variable().plus(&Line::between(1, 1)).into(), &start, least)?;
                self.points(claim, rest, frame)?;
            }
            [Binding::Finite { pattern, collection }, rest @ ..] => {
                for (item, _) in self.items(collection, frame, &claim.holds)? {
                    item.assign(pattern, frame);
                    self.points(claim, rest, frame)?;
                }
            }
        }
        Ok(())
    }

    /// Makes `slope` times the period an integer.
    fn make_whole(&mut self, slope: &RBig) {
        let (period, needed): (&IBig, &UBig) = (&self.found.period, slope.denominator());
        self.found.period = period * IBig::from(needed / period.gcd(needed));
    }

    /// Raises the threshold until a line that is not level keeps the sign of its slope.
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
