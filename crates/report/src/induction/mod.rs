//! The certificate of a proof by induction. All its mathematics is text in the spec language.

mod wording;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use self::wording::Passage;
use crate::Proof;

/// Each part may use those before it. The claim is a lemma of the last.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Certificate {
    /// Functions that are treated as `fib` is.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub recurrences: Vec<Recurrence>,
    /// In the order of the argument.
    pub parts: Vec<Part>,
}

/// `f(n) == c1*f(n - 1) + ... + ck*f(n - k)`, where `f` starts at `from`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Recurrence {
    /// Its name in the spec.
    pub function: String,
    /// The first index.
    pub from: i32,
    /// From `c1` to `ck`.
    pub coefficients: Vec<u8>,
}

/// One stage of the argument.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    /// Proved together: each may assume any of them where the measure is less.
    Lemmas(Vec<Lemma>),
    /// Where a loop ends.
    Loop(Box<Loop>),
    /// A claim of the spec that another method proves.
    Cited(Citation),
}

/// What a variable ranges over.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Sort {
    /// Every integer.
    Integer,
    /// True and false.
    Truth,
}

/// Variables by name.
pub type Variables = IndexMap<String, Sort>;

/// An expression for each variable.
pub type Assignment = IndexMap<String, String>;

/// A statement and its proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lemma {
    /// What steps call it.
    pub name: String,
    /// What it says.
    pub says: Statement,
    /// What the induction is on, compared as words in a dictionary are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub measure: Vec<String>,
    /// The least and greatest value of each variable at the points that are computed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub base: Option<IndexMap<String, [i64; 2]>>,
    /// The facts from which it follows at any other point.
    pub step: Vec<Hint>,
}

/// Each says also that its expressions have a value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Statement {
    /// A claim of the spec.
    Claim {
        /// Its name.
        claim: String,
        /// As its report gives it.
        statement: String,
    },
    /// One that was guessed.
    Guess {
        /// It is about all their values.
        variables: Variables,
        /// A condition on them.
        r#where: String,
        /// What is true where that is.
        holds: String,
    },
}

/// Says that some values of the running variables keep the invariant and end the loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Loop {
    /// What steps call it.
    pub name: String,
    /// They do not change.
    pub fixed: Variables,
    /// A condition on the fixed variables.
    pub r#where: String,
    /// They change at each turn.
    pub running: Variables,
    /// Their first values.
    pub start: Assignment,
    /// Where there is another turn.
    pub r#while: String,
    /// Their values after it.
    pub next: Assignment,
    /// True at the start and after each turn.
    pub invariant: String,
    /// It falls at each turn.
    pub measure: Vec<String>,
    /// The facts from which the invariant follows at the start.
    pub at_start: Vec<Hint>,
    /// The facts from which a turn keeps the invariant and lowers the measure.
    pub step: Vec<Hint>,
}

/// A claim with its own proof.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Citation {
    /// What steps call it.
    pub name: String,
    /// Its name in the spec.
    pub claim: String,
    /// As its report gives it.
    pub statement: String,
    /// With a certificate of that method.
    pub proof: Proof,
}

/// Picks one true fact for a step to use.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
pub enum Hint {
    /// A call equals the body of its definition.
    Unfold {
        /// The call.
        unfold: String,
    },
    /// A lemma or a loop holds at a point.
    Apply {
        /// Its name.
        apply: String,
        /// The point.
        at: Assignment,
        /// For a loop, new names for the last values of its running variables.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        giving: Vec<String>,
    },
    /// What one index adds to a sum or a product, or tells of a maximum or a search.
    Take {
        /// The index.
        take: String,
        /// The comprehension.
        of: String,
    },
    /// The sign of a product follows from those of its factors.
    Multiply {
        /// The factors.
        multiply: [String; 2],
    },
    /// The remainders of a recurrence or a power repeat.
    Residues {
        /// The term.
        residues: String,
        /// The modulus.
        modulo: u16,
    },
}
