//! `upto slurm`: submits the shards of a spec as a job array, and the merge that follows them.

mod sbatch;
mod script;
mod user_arguments;

use std::path::{Path, PathBuf};
use std::{env, fs};

use clap::Args;
use upto_checker::Spec;
use upto_report::{Status, text};

use self::sbatch::Job;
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

    /// The number of tasks in the job array
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=10_000))]
    shards: u32,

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
            memory: self.memory,
        };
        let array = Job::array(&sweep, &user)?;
        if self.dry_run {
            console.print_verbatim(format_args!("{array}\n{}", Job::merge(&sweep, &user, "ARRAY_JOB_ID")?));
            return Ok(Status::AsExpected);
        }
        ensure_writable(&reports)?;
        submit(&array, &sweep, &user, console)
    }
}

fn submit(array: &Job, sweep: &Sweep, user: &UserArguments, console: &mut Console) -> Result<Status, Failure> {
    let array = array.submit().map_err(|why| Failure::new(format!("nothing was submitted: {why}")))?.id;
    console.print(format_args!("job {array}: shards 0 to {}", sweep.shards - 1));
    let merge = Job::merge(sweep, user, &array)?.submit().map_err(|why| {
        Failure::new(format!(
            "the shards are queued, but their merge is not: {why}; run `upto merge` after them, or `scancel {array}`"
        ))
    })?;
    console.print(format_args!("job {}: the merge, into {}.json", merge.id, text::visible(&sweep.report_stem)));
    if user.waits {
        console.print(format_args!("The merge has ended with status {}.", merge.status.code()));
    }
    Ok(merge.status)
}

/// A task whose log cannot be opened fails without a word, perhaps after hours in the queue.
fn ensure_writable(reports: &Path) -> Result<(), Failure> {
    let probe = reports.join(format!(".upto-{}.probe", std::process::id()));
    fs::create_dir_all(reports)
        .and_then(|()| fs::write(&probe, ""))
        .and_then(|()| fs::remove_file(&probe))
        .map_err(|error| Failure::new(format!("cannot write to {}: {error}", reports.display())))
}

fn unicode(what: &str, path: std::io::Result<PathBuf>) -> Result<String, Failure> {
    let path = path.map_err(|error| Failure::new(format!("cannot find {what}: {error}")))?;
    path.into_os_string().into_string().map_err(|_| Failure::new(format!("{what} is not valid UTF-8")))
}
