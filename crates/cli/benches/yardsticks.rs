//! Times `upto` beside one-off C programs that do the same work: `just bench [WORKLOAD...]`.
//!
//! The two alternate and each keeps its best time, so that a busy moment does not favour either. A wrong verdict
//! fails the benchmark. A missed target is only pointed out, since times depend on the machine.

mod yardsticks {
    pub mod measure;
    pub mod programs;
    pub mod workloads;
}

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use yardsticks::measure::{Cost, best_of};
use yardsticks::programs::{Yardstick, run_upto};
use yardsticks::workloads::{Target, WORKLOADS, Workload};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Times upto beside C programs that do the same work
#[derive(Parser)]
#[command(bin_name = "just bench")]
struct Arguments {
    /// The workloads to run [default: those that have a target]
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|workload| workload.name)))]
    workloads: Vec<String>,

    /// How many times to run each program
    #[arg(long, default_value_t = 3, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,

    /// Passed by `cargo bench` but not by `cargo test`, whose build is not worth timing.
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() -> ExitCode {
    if !std::env::args_os().any(|argument| argument == "--bench") {
        return ExitCode::SUCCESS;
    }
    let Arguments { workloads: names, rounds, .. } = Arguments::parse();
    let is_chosen = |workload: &&Workload| match names.as_slice() {
        [] => !workload.targets.is_empty(),
        names => names.iter().any(|name| name == workload.name),
    };
    println!("Best of {rounds}, with one job unless stated.");
    let mut status = ExitCode::SUCCESS;
    for workload in WORKLOADS.iter().filter(is_chosen) {
        println!("\n{}", workload.name);
        if let Err(error) = compare(workload, rounds) {
            eprintln!("error: {}: {error}", workload.name);
            status = ExitCode::FAILURE;
        }
    }
    status
}

fn compare(workload: &Workload, rounds: u32) -> Result<()> {
    let yardstick = Yardstick::build(workload.yardstick)?;
    let [upto, c] = best_of(rounds, [&|| run_upto(workload, workload.bound, 1), &|| yardstick.run(1)])?;
    let ratio = upto.seconds / c.seconds;
    show("upto", upto);
    show(workload.yardstick, c);
    println!("  {:<34}{ratio:>8.2}", "ratio");

    for target in workload.targets {
        match *target {
            Target::TimeRatio(limit) => judge(ratio <= limit, &format!("ratio at most {limit}")),
            Target::Megabytes(limit) => judge(upto.megabytes <= limit, &format!("at most {limit} MB")),
            Target::MemoryRatio(limit) => {
                judge(upto.megabytes <= limit * c.megabytes, &format!("at most {limit} times the memory"));
            }
            Target::TwoJobRatio(limit) => {
                let [jobs] = best_of(rounds, [&|| run_upto(workload, workload.bound, 2)])?;
                let ratio = jobs.seconds / c.seconds;
                show("upto, two jobs", jobs);
                judge(ratio <= limit, &format!("ratio with two jobs at most {limit}: {ratio:.2}"));
            }
            Target::Growth { from, at_most } => {
                let [smaller] = best_of(rounds, [&|| run_upto(workload, from, 1)])?;
                let growth = upto.seconds / smaller.seconds;
                show(&format!("upto, to {from}"), smaller);
                judge(growth <= at_most, &format!("at most {at_most} times as long as to {from}: {growth:.1}"));
            }
            Target::ShareOfTwoCopies(least) => {
                let [jobs, copies] =
                    best_of(rounds, [&|| run_upto(workload, workload.bound, 2), &|| yardstick.run(2)])?;
                // Two copies do twice the work, whereas two jobs share it.
                let (gain, c_gain) = (upto.seconds / jobs.seconds, 2.0 * c.seconds / copies.seconds);
                let (share, least) = (100.0 * gain / c_gain, 100.0 * least);
                show("upto, two jobs", jobs);
                show("two yardsticks at once", copies);
                let figures = format!("{gain:.2} against {c_gain:.2}, or {share:.0}%");
                judge(share >= least, &format!("two jobs gain at least {least:.0}% of what two copies do: {figures}"));
            }
        }
    }
    Ok(())
}

fn show(program: &str, cost: Cost) {
    println!("  {program:<34}{:>8.2} s{:>8.0} MB", cost.seconds, cost.megabytes);
}

fn judge(is_met: bool, target: &str) {
    println!("  {:<8}{target}", if is_met { "met" } else { "MISSED" });
}
