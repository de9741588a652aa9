//! The batch scripts. Whatever comes from the user is quoted, and none of it is put in an `#SBATCH` line.

use crate::failure::Failure;

// The parts of the scripts that are the same for every sweep.
const TASK: &str = include_str!("task.sh");
const MERGE: &str = include_str!("merge.sh");

/// What is to be checked, and where.
pub struct Sweep {
    pub program: String,
    /// The working directory.
    pub folder: String,
    pub spec: String,
    /// The spec's file name, without its extension.
    pub name: String,
    /// The absolute path of the merged report, without `.json`.
    pub report_stem: String,
    /// The options of `upto check` that all tasks share.
    pub check: Vec<String>,
    pub shards: u32,
    pub max_running: Option<u32>,
    pub memory: Option<u64>,
    /// The folder for the jobs' receipts, if anyone waits for them.
    pub receipts: Option<String>,
}

impl Sweep {
    pub fn task_script(&self) -> Result<String, Failure> {
        let (spec, check) = (words([&self.spec])?, words(&self.check)?);
        let memory = self.memory.map(|bytes| bytes.to_string()).unwrap_or_default();
        Ok(format!("{}spec={spec}\noptions=({check})\nmemory={memory}\n\n{TASK}", self.preamble()?))
    }

    pub fn merge_script(&self) -> Result<String, Failure> {
        // Each report is named, so that a missing one is noticed and one of another sweep is left out.
        let reports = format!("\"$stem\".shard-{{0..{}}}-of-\"$shards\".json", self.shards - 1);
        Ok(format!("{}reports=({reports})\n\n{MERGE}", self.preamble()?))
    }

    fn preamble(&self) -> Result<String, Failure> {
        Ok(format!(
            "#!/usr/bin/env bash\ncd {} || exit 2\nupto={}\nstem={}\nshards={}\nreceipts={}\n",
            words([&self.folder])?,
            words([&self.program])?,
            words([&self.report_stem])?,
            self.shards,
            words(&self.receipts)?
        ))
    }
}

/// Quotes each word for the shell.
pub fn words<'a>(words: impl IntoIterator<Item = &'a String>) -> Result<String, Failure> {
    shlex::try_join(words.into_iter().map(String::as_str)).map_err(Failure::new)
}
