//! Turns signals into a flag, so that a run can end with a report.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

pub fn raise_on_termination(flag: &Arc<AtomicBool>) {
    // If a handler cannot be set, the signal kills the run as before, and the last checkpoint stands.
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register(signal, flag.clone());
    }
    // A limit on file size then shows as a failed write, like a full disk.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}
