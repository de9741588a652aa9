//! A stop flag that goes up at a deadline or on an interrupt.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use upto_limits::{Memory, Meter};

pub(crate) struct Alarm {
    flag: Arc<AtomicBool>,
}

impl Alarm {
    /// After an interrupt, the flag waits for `grace`.
    pub fn new(interrupt: &Arc<AtomicBool>, grace: Duration, mut deadline: Option<Instant>) -> Self {
        let flag = Arc::new(AtomicBool::new(grace.is_zero() && interrupt.load(Relaxed)));
        let (watched, interrupt) = (Arc::downgrade(&flag), interrupt.clone());
        std::thread::spawn(move || {
            while let Some(flag) = watched.upgrade() {
                if interrupt.load(Relaxed) {
                    deadline = deadline.into_iter().chain([Instant::now() + grace]).min();
                }
                if deadline.is_some_and(|deadline| Instant::now() >= deadline) {
                    return flag.store(true, Relaxed);
                }
                std::thread::sleep(Duration::from_millis(10));
            }
        });
        Self { flag }
    }

    pub fn has_rung(&self) -> bool {
        self.flag.load(Relaxed)
    }

    pub fn meter(&self, memory: &Memory) -> Rc<Meter> {
        Rc::new(Meter::new(self.flag.clone(), memory.clone()))
    }
}
