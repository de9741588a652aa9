//! The time and peak memory of child processes.

use std::fmt;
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

/// One figure from each round.
pub struct Sample(Vec<f64>);

impl FromIterator<f64> for Sample {
    fn from_iter<I: IntoIterator<Item = f64>>(figures: I) -> Self {
        Self(figures.into_iter().collect())
    }
}

impl Sample {
    fn sorted(&self) -> Vec<f64> {
        let mut figures = self.0.clone();
        figures.sort_by(f64::total_cmp);
        figures
    }

    pub fn median(&self) -> f64 {
        let figures = self.sorted();
        (figures[figures.len() / 2] + figures[(figures.len() - 1) / 2]) / 2.0
    }

    /// The ratio in each round, in which the two met the same noise.
    pub fn over(&self, other: &Self) -> Self {
        self.0.iter().zip(&other.0).map(|(own, other)| own / other).collect()
    }
}

/// The median, and the range.
impl fmt::Display for Sample {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (figures, digits) = (self.sorted(), out.precision().unwrap_or(2));
        write!(out, "{:.digits$} ({:.digits$} to {:.digits$})", self.median(), figures[0], figures[figures.len() - 1])
    }
}

/// The times of one program, and its greatest memory.
pub struct Runs {
    pub seconds: Sample,
    pub megabytes: f64,
}

/// Runs the contenders in turn, round after round.
pub fn interleave(rounds: u32, contenders: &[&dyn Fn() -> Result<Cost>]) -> Result<Vec<Runs>> {
    let mut all: Vec<_> = contenders.iter().map(|_| Runs { seconds: Sample(Vec::new()), megabytes: 0.0 }).collect();
    for _ in 0..rounds {
        for (runs, contender) in all.iter_mut().zip(contenders) {
            let cost = contender()?;
            runs.seconds.0.push(cost.seconds);
            runs.megabytes = runs.megabytes.max(cost.megabytes);
        }
    }
    Ok(all)
}
