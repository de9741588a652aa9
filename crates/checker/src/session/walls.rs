//! Walls: limits that another run under a bare `--time` would only meet again, at the same size.

use std::time::Duration;

use upto_report::{Report, Wall};

use super::Session;
use crate::Options;
use crate::evidence::{Ending, Limit, Standing};

/// A shorter turn says too little about what more time would do.
const LEAST_TURN: Duration = Duration::from_secs(1);
/// A turn must be this many times as long as one that gained nothing to be worth taking.
const LONGER: f64 = 1.25;

/// Whether a wall that `earlier` met still stands for a run with these options. Walls of time are weighed turn by turn.
pub(crate) fn still_stands(wall: &Wall, earlier: &Report, options: &Options) -> bool {
    let has_same_means = earlier.tool.version == Report::default().tool.version
        && earlier.run.method == options.method
        && earlier.run.is_second_opinion == options.run.is_second_opinion;
    let is_as_high = match *wall {
        Wall::Memory { bytes } if options.memory.is_some() => options.memory_limit() <= bytes,
        // The default follows the free memory, which is never twice the same.
        Wall::Memory { bytes } => options.memory_limit() <= bytes.saturating_add(bytes / 8),
        Wall::NumberSize => true,
        Wall::Time { .. } => options.threads() <= earlier.run.threads,
        _ => false,
    };
    options.has_only_time() && has_same_means && is_as_high
}

impl Standing {
    /// Whether a turn about this long has already failed to finish the next size.
    pub(crate) fn would_waste(&self, turn: Duration) -> bool {
        matches!(self.wall, Some(Wall::Time { seconds, retries: false, .. }) if turn.as_secs_f64() < LONGER * seconds)
    }
}

impl Session<'_> {
    /// The limit that an earlier run met at the first open size, if this one would meet it too.
    pub(super) fn known_limit(&self) -> Option<Limit> {
        const AGAIN: &str = "in an earlier run, and was not tried again";
        match self.standing.wall? {
            Wall::Memory { bytes } => Some(Limit::Memory(format!(
                "stopped at the memory limit of {} {AGAIN}",
                upto_report::text::bytes(bytes)
            ))),
            Wall::NumberSize => Some(Limit::NumberSize(format!("stopped at a limit on numbers {AGAIN}"))),
            _ => None,
        }
    }

    /// The wall at which the turn has ended, if any.
    pub(super) fn wall_met(&self, has_advanced: bool) -> Option<Wall> {
        let (turn, earlier) = (self.timing.started.elapsed(), self.standing.wall.filter(|_| !has_advanced));
        if !self.options.has_only_time() || self.standing.evidence.is_settled() {
            return None;
        }
        // Tables that were saved bring the next turn further, even if this one finished no size.
        let has_saved = self.state.as_ref().is_some_and(|state| state.has_grown());
        match self.standing.ending {
            _ if self.known_limit().is_some() => earlier,
            Ending::Stopped(Limit::NumberSize(_)) => Some(Wall::NumberSize),
            // The turn did not have all the memory that the next may have.
            Ending::Stopped(Limit::Memory(_)) if self.is_crowded => earlier,
            Ending::Stopped(Limit::Memory(_)) => Some(Wall::Memory { bytes: self.options.memory_limit() }),
            Ending::Stopped(Limit::Time)
                if !has_advanced && turn >= LEAST_TURN && (has_saved || !self.standing.would_waste(turn)) =>
            {
                let (seconds, retries) = (turn.as_millis() as f64 / 1e3, has_saved || self.is_crowded);
                Some(Wall::Time { seconds, rebuilds: self.rebuilds, retries })
            }
            _ if has_saved => None,
            _ => earlier,
        }
    }
}
