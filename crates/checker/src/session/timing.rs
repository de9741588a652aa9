//! The clock and the alarms of one claim's turn.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use crate::resources::alarm::Alarm;

const CHECKPOINT_SPACING: Duration = Duration::from_secs(2);
/// How long confirming and sampling may go on once the search should end.
pub(super) const WRAP_UP: Duration = Duration::from_millis(500);

pub(super) struct Timing {
    pub started: Instant,
    pub deadline: Option<Instant>,
    pub last_checkpoint: Instant,
    pub search: Alarm,
    pub wrap_up: Alarm,
}

impl Timing {
    pub fn start(interrupt: &Arc<AtomicBool>, deadline: Option<Instant>) -> Self {
        let started = Instant::now();
        let search = Alarm::new(interrupt, Duration::ZERO, deadline);
        let wrap_up = Alarm::new(interrupt, WRAP_UP, deadline.map(|deadline| deadline + WRAP_UP));
        Self { started, deadline, last_checkpoint: started, search, wrap_up }
    }

    /// The first come sooner, so that even a short run leaves something when it is killed.
    pub fn checkpoint_is_due(&self) -> bool {
        let spacing = (self.last_checkpoint - self.started).clamp(CHECKPOINT_SPACING / 8, CHECKPOINT_SPACING);
        self.last_checkpoint.elapsed() >= spacing && !self.search.has_rung()
    }
}
