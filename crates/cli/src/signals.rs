//! Turns signals into a flag, so that a run can end with a report.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use signal_hook::consts::{SIGINT, SIGTERM};

pub fn raise_on_termination(flag: &Arc<AtomicBool>) {
    // If a handler cannot be set, the signal kills the run as before, and the last checkpoint stands.
    for signal in [SIGINT, SIGTERM] {
        let _ = signal_hook::flag::register(signal, flag.clone());
    }
    // `nohup` ignores SIGHUP so that the run outlives its terminal, and that wish stands.
    #[cfg(unix)]
    if !hangups_are_ignored() {
        let _ = signal_hook::flag::register(signal_hook::consts::SIGHUP, flag.clone());
    }
    // A limit on file size then shows as a failed write, like a full disk.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Arc::default());
}

#[cfg(unix)]
#[allow(unsafe_code)]
fn hangups_are_ignored() -> bool {
    // SAFETY: zeros are a valid `sigaction`, and with no new action the call only reads the present one into it.
    unsafe {
        let mut action: libc::sigaction = std::mem::zeroed();
        libc::sigaction(libc::SIGHUP, std::ptr::null(), &mut action) == 0 && action.sa_sigaction == libc::SIG_IGN
    }
}
