//! Explains a refused array, of which sbatch says only "Invalid job array specification".

use std::env;
use std::process::Command;

use super::user_arguments::UserArguments;

/// The default of Slurm's `MaxArraySize`.
const DEFAULT: u32 = 1001;

/// What to do, if the array has too many tasks or may have.
pub fn advice(shards: u32, user: &UserArguments) -> Option<String> {
    // scontrol would answer for the local cluster.
    let is_elsewhere =
        user.names_clusters || ["SBATCH_CLUSTERS", "SLURM_CLUSTERS"].iter().any(|name| env::var_os(name).is_some());
    match if is_elsewhere { None } else { configured() } {
        Some((0, setting)) => Some(format!("this cluster takes no job arrays ({setting} is 0)")),
        Some((most, setting)) => (shards > most).then(|| {
            format!("this cluster takes at most {most} tasks in an array ({setting}), so use --shards={most} or fewer")
        }),
        None => (shards > DEFAULT).then(|| {
            format!("by default Slurm takes at most {DEFAULT} tasks in an array (MaxArraySize), so try fewer --shards")
        }),
    }
}

/// The lower of the two settings that limit an array, and its name.
fn configured() -> Option<(u32, &'static str)> {
    let output = Command::new("scontrol").args(["show", "config"]).output().ok()?;
    let config = String::from_utf8_lossy(&output.stdout);
    let words: Vec<_> = config.split([' ', '=', ',', '\n']).filter(|word| !word.is_empty()).collect();
    let value = |setting: &'static str| {
        let pair = words.windows(2).find(|pair| pair[0].eq_ignore_ascii_case(setting))?;
        Some((pair[1].parse().ok()?, setting))
    };
    ["MaxArraySize", "max_array_tasks"].into_iter().filter_map(value).min()
}
