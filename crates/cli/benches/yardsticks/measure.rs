//! The time and peak memory of child processes.

use std::process::{Command, Stdio};
use std::time::Instant;

use wait4::Wait4;

use crate::Result;

#[derive(Clone, Copy)]
pub struct Cost {
    /// Wall-clock time, start-up and compilation included.
    pub seconds: f64,
    /// The peak resident size of one process, in millions of bytes.
    pub megabytes: f64,
}

/// Runs copies of a command at once, until the last ends. Each must succeed.
pub fn measure(command: &mut Command, copies: usize) -> Result<Cost> {
    command.stdout(Stdio::null());
    let start = Instant::now();
    let children: Vec<_> = (0..copies).map(|_| command.spawn()).collect();
    let endings: Vec<_> = children.into_iter().map(|child| child?.wait4()).collect();
    let mut cost = Cost { seconds: start.elapsed().as_secs_f64(), megabytes: 0.0 };
    for ending in endings {
        let ending = ending.map_err(|error| format!("cannot run {command:?}: {error}"))?;
        if !ending.status.success() {
            return Err(format!("{command:?} ended with {}", ending.status).into());
        }
        cost.megabytes = cost.megabytes.max(ending.rusage.maxrss as f64 / 1e6);
    }
    Ok(cost)
}

/// Runs the contenders in turn, and gives each its least time and its greatest memory.
pub fn best_of<const N: usize>(rounds: u32, contenders: [&dyn Fn() -> Result<Cost>; N]) -> Result<[Cost; N]> {
    let mut costs = [Cost { seconds: f64::INFINITY, megabytes: 0.0 }; N];
    for _ in 0..rounds {
        for (best, contender) in costs.iter_mut().zip(contenders) {
            let cost = contender()?;
            *best = Cost { seconds: best.seconds.min(cost.seconds), megabytes: best.megabytes.max(cost.megabytes) };
        }
    }
    Ok(costs)
}
