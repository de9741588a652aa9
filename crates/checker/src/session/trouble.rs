//! What ends a claim's turn with an error that belongs to no point.

use upto_lang::Inapplicable;
use upto_report::Method;

use crate::error::Disagreement;

#[derive(Debug, thiserror::Error)]
pub(super) enum Trouble {
    #[error("the method `{0}` does not apply: {1}")]
    DoesNotApply(Method, Inapplicable),
    #[error("a proof cannot be shared among shards; give a number with --bound")]
    ProofInShards,
    /// With the message and its place in the spec.
    #[error("{0}")]
    RecordedIsOutside(String),
    #[error(
        "the method `{0}` disagrees with the reference evaluator: {1}. This is a bug in upto: please report it. \
         `--method reference` avoids it"
    )]
    Disagrees(Method, Disagreement),
    #[error("the method `{0}` broke down: {1}")]
    BrokeDown(Method, String),
}
