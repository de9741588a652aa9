//! Decides which of the two jobs gets each of the user's sbatch arguments.

use crate::failure::Failure;

/// Options by long and short name.
type Names = [(&'static str, Option<&'static str>)];

const ARRAY: &Names = &[("--array", Some("-a"))];

/// These would change what is submitted, or hide the job id.
const REFUSED: &Names = &[("--wrap", None), ("--test-only", None), ("--quiet", Some("-Q"))];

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

const CLUSTERS: &Names = &[("--clusters", Some("-M")), ("--cluster", None)];

/// The single letters that take no value, so that another may follow in the same word.
const FLAGS: [char; 6] = ['H', 'O', 'Q', 's', 'v', 'W'];

#[derive(Default)]
pub struct UserArguments {
    pub array: Vec<String>,
    pub merge: Vec<String>,
    pub waits: bool,
    pub names_clusters: bool,
}

impl UserArguments {
    pub fn sort(arguments: &[String]) -> Result<Self, Failure> {
        let mut sorted = Self::default();
        let arguments: Vec<_> = arguments.iter().flat_map(|word| ungrouped(word)).collect();
        // Each group is an option and, if it is a word of its own, the option's value.
        for group in arguments.chunk_by(|_, next| !next.starts_with('-')) {
            let option = &group[0];
            if is_among(option, ARRAY) {
                return Err(Failure::new(format!(
                    "`{option}` cannot be passed to sbatch: --shards sets the array, and --max-running its `%N`"
                )));
            }
            if !option.starts_with('-') || option == "--" || is_among(option, REFUSED) {
                return Err(Failure::new(format!(
                    "`{option}` cannot be passed to sbatch: upto sets the array and the scripts, and reads the job ids"
                )));
            }
            sorted.names_clusters |= is_among(option, CLUSTERS);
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

/// Makes `-v` and `-W` of `-vW`, which would else wait unnoticed.
fn ungrouped(word: &str) -> Vec<String> {
    let Some(letters) = word.strip_prefix('-').filter(|letters| letters.starts_with(FLAGS)) else {
        return vec![word.into()];
    };
    let (flags, rest) = letters.split_at(letters.find(|letter| !FLAGS.contains(&letter)).unwrap_or(letters.len()));
    flags.chars().map(|flag| format!("-{flag}")).chain((!rest.is_empty()).then(|| format!("-{rest}"))).collect()
}

fn is_among(option: &str, names: &Names) -> bool {
    let name = option.split_once('=').map_or(option, |(name, _)| name);
    names.iter().any(|&(long, short)| name == long || short.is_some_and(|short| option.starts_with(short)))
}
