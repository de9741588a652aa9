//! The clock and the alarms of one claim's turn.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::alarm::Alarm;

const CHECKPOINT_SPACING: Duration = Duration::from_secs(2);
/// How long confirming and sampling may go on once the search should end.
const WRAP_UP: Duration = Duration::from_millis(500);

pub(crate) struct Timing {
    started: Instant,
    earlier_seconds: f64,
    pub last_checkpoint: Instant,
    pub state_is_drafted: bool,
    pub search: Alarm,
    pub wrap_up: Alarm,
}

impl Timing {
    pub fn start(interrupt: &Arc<AtomicBool>, deadline: Option<Instant>, earlier_seconds: f64) -> Self {
        let (started, search) = (Instant::now(), Alarm::new(interrupt, Duration::ZERO, deadline));
        let wrap_up = Alarm::new(interrupt, WRAP_UP, deadline.map(|deadline| deadline + WRAP_UP));
        Self { started, earlier_seconds, last_checkpoint: started, state_is_drafted: false, search, wrap_up }
    }

    /// The first come sooner, so that even a short run leaves something when it is killed.
    pub fn checkpoint_is_due(&self) -> bool {
        self.last_checkpoint.elapsed()
            >= (self.last_checkpoint - self.started).clamp(CHECKPOINT_SPACING / 8, CHECKPOINT_SPACING)
    }

    /// The time spent on the claim, in earlier runs too.
    pub fn seconds(&self) -> f64 {
        ((self.earlier_seconds + self.started.elapsed().as_secs_f64()) * 1e3).round() / 1e3
    }
}
