//! Times `upto` beside one-off C programs that do the same work: `just bench [WORKLOAD...]`.
//!
//! The two alternate, so that a busy moment does not favour either, and each figure is a median with its range.
//! A wrong verdict fails the benchmark. A missed target is only pointed out, since times depend on the machine.

mod yardsticks {
    pub mod measure;
    pub mod peers;
    pub mod programs;
    pub mod workloads;
}

use std::error::Error;
use std::process::ExitCode;

use clap::Parser;
use clap::builder::PossibleValuesParser;
use yardsticks::measure::{Cost, Runs, Sample, interleave};
use yardsticks::peers::{self, PEERS};
use yardsticks::programs::{Yardstick, run_upto};
use yardsticks::workloads::{Target, WORKLOADS, Workload};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Times upto beside C programs that do the same work
#[derive(Parser)]
#[command(bin_name = "just bench")]
struct Arguments {
    /// The workloads to run [default: those that have a target, and those beside PARI/GP]
    #[arg(value_parser = PossibleValuesParser::new(WORKLOADS.iter().map(|workload| workload.name).chain(PEERS)))]
    workloads: Vec<String>,

    /// How many times to run each program
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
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
    println!("Medians of {rounds} rounds, and their ranges, with one job unless stated.");
    let mut status = ExitCode::SUCCESS;
    let mut run = |name: &str, work: &dyn Fn() -> Result<()>| {
        println!("\n{name}");
        if let Err(error) = work() {
            eprintln!("error: {name}: {error}");
            status = ExitCode::FAILURE;
        }
    };
    for workload in WORKLOADS.iter().filter(is_chosen) {
        run(workload.name, &|| compare(workload, rounds));
    }
    for peer in PEERS.into_iter().filter(|peer| names.is_empty() || names.iter().any(|name| name == peer)) {
        run(peer, &|| race(peer, rounds));
    }
    status
}

fn compare(workload: &Workload, rounds: u32) -> Result<()> {
    if Yardstick::needs_gp(workload.yardstick) && is_skipped_without_gp() {
        return Ok(());
    }
    let yardstick = Yardstick::build(workload.yardstick)?;
    let upto = |bound, jobs| -> Box<dyn Fn() -> Result<Cost>> { Box::new(move || run_upto(workload, bound, jobs)) };
    let mut contenders =
        vec![("upto".to_owned(), upto(workload.bound, 1)), (workload.yardstick.into(), Box::new(|| yardstick.run(1)))];
    for target in workload.targets {
        match *target {
            Target::TwoJobRatio(_) => contenders.push(("upto, two jobs".into(), upto(workload.bound, 2))),
            Target::Growth { from, .. } => contenders.push((format!("upto, to {from}"), upto(from, 1))),
            Target::ShareOfTwoCopies(_) => {
                contenders.push(("upto, two jobs".into(), upto(workload.bound, 2)));
                contenders.push(("two yardsticks at once".into(), Box::new(|| yardstick.run(2))));
            }
            Target::TimeRatio(_) | Target::Megabytes(_) | Target::MemoryRatio(_) => {}
        }
    }
    let runs = interleave(rounds, &contenders.iter().map(|(_, run)| &**run).collect::<Vec<_>>())?;
    for ((name, _), Runs { seconds, megabytes }) in contenders.iter().zip(&runs) {
        println!("  {name:<28}{seconds} s, {megabytes:.0} MB");
    }
    let (upto, c, mut further) = (&runs[0], &runs[1], runs[2..].iter().map(|runs| &runs.seconds));
    let (mut next, ratio) = (|| further.next().ok_or("a target has no runs"), upto.seconds.over(&c.seconds));
    println!("  {:<28}{ratio}", "ratio");

    for target in workload.targets {
        match *target {
            Target::TimeRatio(limit) => judge(ratio.median() <= limit, &format!("ratio at most {limit}")),
            Target::Megabytes(limit) => judge(upto.megabytes <= limit, &format!("at most {limit} MB")),
            Target::MemoryRatio(limit) => {
                judge(upto.megabytes <= limit * c.megabytes, &format!("at most {limit} times the memory"));
            }
            Target::TwoJobRatio(limit) => {
                let ratio = next()?.over(&c.seconds);
                judge(ratio.median() <= limit, &format!("ratio with two jobs at most {limit}: {ratio}"));
            }
            Target::Growth { from, at_most } => {
                let growth = upto.seconds.over(next()?);
                judge(
                    growth.median() <= at_most,
                    &format!("at most {at_most} times as long as to {from}: {growth:.1}"),
                );
            }
            Target::ShareOfTwoCopies(least) => {
                // Two copies do twice the work, whereas two jobs share it.
                let share = upto.seconds.over(next()?).over(&c.seconds.over(next()?)).median() / 2.0;
                judge(share >= least, &format!("two jobs gain at least {least} of what two copies do: {share:.2}"));
            }
        }
    }
    Ok(())
}

/// How far `upto` and PARI/GP get in the same time.
fn race(peer: &str, rounds: u32) -> Result<()> {
    if is_skipped_without_gp() {
        return Ok(());
    }
    let reaches = (0..rounds)
        .map(|_| Ok((peers::reach_of_upto(peer)?, peers::reach_of_gp(peer)?)))
        .collect::<Result<Vec<_>>>()?;
    let (upto, gp): (Sample, Sample) =
        (reaches.iter().map(|reach| reach.0).collect(), reaches.iter().map(|reach| reach.1).collect());
    println!("  {:<28}{upto:.0}\n  {:<28}{gp:.0}", "upto reaches", "PARI/GP reaches");
    judge(upto.over(&gp).median() >= 1.0, &format!("at least as far: {} times", upto.over(&gp)));
    Ok(())
}

fn is_skipped_without_gp() -> bool {
    let is_skipped = !peers::has_gp();
    if is_skipped {
        println!("  skipped: `gp` is not installed");
    }
    is_skipped
}

fn judge(is_met: bool, target: &str) {
    println!("  {:<8}{target}", if is_met { "met" } else { "MISSED" });
}
