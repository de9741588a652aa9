//! When a method that is on trial must yield to the next.
//!
//! A trial has a budget of steps too, but steps can misjudge the cost of huge numbers, and know nothing of how short the
//! claim's turn is. The clock can change only which method checks a size, and never the result.

use std::time::{Duration, Instant};

use upto_number::IBig;

use crate::methods::Trial;
use crate::points::Sizes;

/// A trial that has yet to pay gets at most this part of the time that is left.
const TRIALS_PER_TURN: u32 = 12;
/// A modest sweep's pace. Each size that the trial decides buys it this much time.
const NANOSECONDS_PER_SIZE: u64 = 100;

pub(super) struct Headway {
    began: Instant,
    /// How far it may fall behind a sweep; `None` where a sweep would gain next to nothing.
    allowed_lag: Option<Duration>,
    /// How long it may go without deciding a size.
    allowed_pause: Option<Duration>,
    decided: IBig,
    last_gain: Instant,
}

impl Headway {
    pub fn new(trial: Trial, deadline: Option<Instant>) -> Self {
        let began = Instant::now();
        let left = deadline.map(|deadline| deadline.saturating_duration_since(began));
        let allowed_lag = trial.time.map(|time| left.map_or(time, |left| time.min(left / TRIALS_PER_TURN)));
        Self { began, allowed_lag, allowed_pause: left.map(|left| left / 4 * 3), decided: IBig::ZERO, last_gain: began }
    }

    /// Given all that the trial has decided so far.
    pub fn is_too_slow(&mut self, decided: &[Sizes]) -> bool {
        let decided = Sizes::count(decided);
        if decided > self.decided {
            self.decided = decided;
            self.last_gain = Instant::now();
        }
        let bought = Duration::from_nanos(u64::try_from(&self.decided * NANOSECONDS_PER_SIZE).unwrap_or(u64::MAX));
        self.allowed_lag.is_some_and(|lag| self.began.elapsed() > lag + bought)
            || self.allowed_pause.is_some_and(|pause| self.last_gain.elapsed() > pause)
    }
}
