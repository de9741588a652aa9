//! Decides which of the two jobs gets each of the user's sbatch arguments.

use crate::failure::Failure;

/// Options by long and short name.
type Names = [(&'static str, Option<&'static str>)];

/// These would change what is submitted, or hide the job id.
const REFUSED: &Names = &[("--array", Some("-a")), ("--wrap", None), ("--test-only", None), ("--quiet", Some("-Q"))];

/// The merge is one small process, and starts when the array ends.
const ARRAY_ONLY: &Names = &[
    ("--begin", Some("-b")),
    ("--cpus-per-task", Some("-c")),
    ("--dependency", Some("-d")),
    ("--exclusive", None),
    ("--hold", Some("-H")),
    ("--mincpus", None),
];

const WAIT: &Names = &[("--wait", Some("-W"))];

#[derive(Default)]
pub struct UserArguments {
    pub array: Vec<String>,
    pub merge: Vec<String>,
    pub waits: bool,
}

impl UserArguments {
    pub fn sort(arguments: &[String]) -> Result<Self, Failure> {
        let mut sorted = Self::default();
        // Each group is an option and, if it is a word of its own, the option's value.
        for group in arguments.chunk_by(|_, next| !next.starts_with('-')) {
            let option = &group[0];
            if !option.starts_with('-') || option == "--" || is_among(option, REFUSED) {
                return Err(Failure::new(format!(
                    "`{option}` cannot be passed to sbatch: upto sets the array and the scripts, and reads the job ids"
                )));
            }
            // Waiting for the array would keep the merge from being queued.
            if is_among(option, WAIT) {
                sorted.waits = true;
            } else {
                sorted.array.extend_from_slice(group);
            }
            if !is_among(option, ARRAY_ONLY) {
                sorted.merge.extend_from_slice(group);
            }
        }
        Ok(sorted)
    }
}

fn is_among(option: &str, names: &Names) -> bool {
    let name = option.split_once('=').map_or(option, |(name, _)| name);
    names.iter().any(|&(long, short)| name == long || short.is_some_and(|short| option.starts_with(short)))
}
