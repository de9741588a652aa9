//! `upto slurm`: submits the shards of a spec as a job array, and the merge that follows them.

mod array_limit;
mod receipts;
mod sbatch;
mod script;
mod user_arguments;

use std::path::{Path, PathBuf};
use std::{env, fs, io};

use clap::Args;
use upto_checker::Spec;
use upto_report::{Status, text};

use self::receipts::{Ending, Receipts};
use self::sbatch::{Job, JobId, NotSubmitted};
use self::script::Sweep;
use self::user_arguments::UserArguments;
use crate::arguments::{Constants, Scope, memory_size};
use crate::console::{Console, diagnose};
use crate::failure::Failure;

#[derive(Args)]
#[command(mut_arg("bound", |bound| bound.required(true).help("How far to check: 1000, 1e9, 10^100 or 2^40")))]
pub struct Slurm {
    /// The spec file
    spec: String,

    /// The number of tasks in the job array; most clusters take 1001 at most
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    shards: u32,

    /// Run at most this many tasks at once [default: as many as Slurm allows]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    max_running: Option<u32>,

    #[command(flatten)]
    scope: Scope,

    #[command(flatten)]
    constants: Constants,

    /// The memory limit of each task, such as 4G [default: nine tenths of what Slurm gives it]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    memory: Option<u64>,

    /// Where the reports and logs go; every node must see this folder
    #[arg(long, value_name = "DIR", default_value = "reports")]
    reports: String,

    /// Print the sbatch commands and their scripts, and submit nothing
    #[arg(long)]
    dry_run: bool,

    /// Passed on to sbatch, such as --time=8:00:00 --cpus-per-task=16 --wait
    #[arg(last = true, value_name = "SBATCH_ARGS")]
    sbatch: Vec<String>,
}

impl Slurm {
    pub fn run(self, console: &mut Console) -> Result<Status, Failure> {
        let user = UserArguments::sort(&self.sbatch)?;
        let options = self.scope.options();
        let Some(bound) = options.bound.as_ref().map(ToString::to_string).filter(|bound| bound != "all") else {
            return Err(Failure::new("a proof cannot be shared among shards; give a number with --bound"));
        };
        let spec = Spec::load(Path::new(&self.spec), &self.constants.set)?;
        if spec.claim_names().is_empty() {
            return Err(Failure::new(format!("{} has no claims", self.spec)));
        }
        // This also finds an unknown claim, or a method that does not apply.
        let warnings = upto_checker::internal::shard_warnings(&spec, &options)?;
        if self.shards > 1 {
            warnings.iter().for_each(diagnose);
        }

        let mut check = vec![format!("--bound={bound}"), format!("--reports={}", self.reports)];
        check.extend(options.claims.iter().map(|claim| format!("--claim={claim}")));
        check.extend(self.constants.set.iter().map(|(name, value)| format!("--set={name}={value}")));
        check.extend(options.method.map(|method| format!("--method={method}")));
        let name = Path::new(&self.spec).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let folder = unicode("the working directory", env::current_dir())?;
        let reports = Path::new(&folder).join(&self.reports);
        let sweep = Sweep {
            program: unicode("the path of upto", env::current_exe())?,
            report_stem: reports.join(&name).to_string_lossy().into_owned(),
            folder,
            spec: self.spec,
            name,
            check,
            shards: self.shards,
            max_running: self.max_running,
            memory: self.memory,
            receipts: (user.waits && !self.dry_run).then(|| Receipts::fresh_path(&reports).to_string_lossy().into()),
        };
        let array = Job::array(&sweep, &user)?;
        if self.dry_run {
            console.print_verbatim(format_args!("{array}\n{}", Job::merge(&sweep, &user, None)?));
            return Ok(Status::AsExpected);
        }
        let unwritable = |error| Failure::new(format!("cannot write to {}: {error}", reports.display()));
        ensure_writable(&reports).map_err(unwritable)?;
        let receipts = sweep.receipts.as_ref().map(|folder| Receipts::create(folder.as_ref()));
        let receipts = receipts.transpose().map_err(unwritable)?;
        let merge = submit(&array, &sweep, &user, console)?;
        receipts.map_or(Ok(Status::AsExpected), |receipts| conclude(&receipts, &merge, &sweep, console))
    }
}

/// Gives the merge's id. With `--wait`, that job has ended by then.
fn submit(array: &Job, sweep: &Sweep, user: &UserArguments, console: &mut Console) -> Result<JobId, Failure> {
    let array = array.submit().map_err(|why| {
        let advice = matches!(why, NotSubmitted::NoJobId(_)).then(|| array_limit::advice(sweep.shards, user));
        let advice = advice.flatten().map(|advice| format!("; {advice}")).unwrap_or_default();
        Failure::new(format!("nothing was submitted: {why}{advice}"))
    })?;
    console.print(format_args!("{array}: shards 0 to {}", sweep.shards - 1));
    let merge = Job::merge(sweep, user, Some(&array))?.submit().map_err(|why| {
        Failure::new(format!(
            "the shards are queued, but their merge is not: {why}; run `upto merge` after them, or `{}`",
            array.scancel()
        ))
    })?;
    console.print(format_args!("{merge}: the merge, into {}.json", text::visible(&sweep.report_stem)));
    Ok(merge)
}

fn conclude(receipts: &Receipts, merge: &JobId, sweep: &Sweep, console: &mut Console) -> Result<Status, Failure> {
    let Ending { status, lost } = receipts.read(sweep.shards).map_err(|why| {
        Failure::new(format!("the merge, {merge}, gave no result: {why}; see {}.merge.log", sweep.report_stem))
    })?;
    if let Some(first) = lost.first() {
        diagnose(format_args!(
            "warning: {} of {} tasks did not finish, the first being shard {first}, so the merged report may have gaps \
             or an earlier run's results; see their logs, and run the same command again",
            lost.len(),
            sweep.shards
        ));
        console.print(format_args!("The sweep has ended with status {}.", status.code()));
    } else {
        console.print(format_args!("The merge has ended with status {}.", status.code()));
    }
    Ok(status)
}

/// A task whose log cannot be opened fails without a word, perhaps after hours in the queue.
fn ensure_writable(reports: &Path) -> io::Result<()> {
    let probe = reports.join(format!(".upto-{}.probe", std::process::id()));
    fs::create_dir_all(reports).and_then(|()| fs::write(&probe, "")).and_then(|()| fs::remove_file(&probe))
}

fn unicode(what: &str, path: io::Result<PathBuf>) -> Result<String, Failure> {
    let path = path.map_err(|error| Failure::new(format!("cannot find {what}: {error}")))?;
    path.into_os_string().into_string().map_err(|_| Failure::new(format!("{what} is not valid UTF-8")))
}
