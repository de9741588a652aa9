//! The shape of a spec, for completion in editors. The comments here are the help that an editor shows.
//!
//! The loader reads TOML by hand, to place its errors, so a test holds these keys equal to its own.

#![expect(dead_code, reason = "the types exist only for their schema")]

use indexmap::IndexMap;
use schemars::JsonSchema;

/// Definitions, games, data and claims for upto to check.
#[derive(JsonSchema)]
#[schemars(title = "upto spec", deny_unknown_fields)]
pub struct Spec {
    /// A title, copied to the report.
    title: Option<String>,
    /// Where the claims come from, copied to the report.
    source: Option<String>,
    /// Text that is copied to the report.
    description: Option<String>,
    /// The version of the spec format.
    #[schemars(extend("const" = 1))]
    format: Option<u32>,
    /// Constants and functions, such as `t = 2` and `G(n) = n - G(G(n - 1))`.
    define: Option<String>,
    /// Impartial games, each as `[game.NAME]`.
    game: Option<IndexMap<String, Game>>,
    /// Tables of known terms, each as `[data.NAME]`.
    data: Option<IndexMap<String, Data>>,
    /// Morphic words, each as `[word.NAME]`.
    word: Option<IndexMap<String, Word>>,
    /// The statements to check, each as `[claim.NAME]`.
    claim: Option<IndexMap<String, Claim>>,
}

/// An impartial game. It needs `position` and `moves`, or one of `octal`, `hexadecimal`, `sum` and `like`.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Game {
    /// A name or tuple of names for the coordinates, such as `(x, y)`. `h: list` is a list of them.
    position: Option<String>,
    /// A name or tuple of names for use in the rules. Calls pass them before the position.
    parameters: Option<String>,
    /// The positions that can be moved to, such as `(x - k, y) for k in 1..x`.
    moves: Option<Vec<String>>,
    /// A condition under which a position has no moves.
    terminal: Option<String>,
    /// An octal code in quotes, such as "0.77", in place of `position` and `moves`.
    octal: Option<String>,
    /// A hexadecimal code in quotes, such as "0.3F": like `octal`, with 8 for leaving three heaps.
    hexadecimal: Option<String>,
    /// The game of which this one is the disjunctive sums. A position is a list of its positions.
    sum: Option<String>,
    /// A game to inherit from. `moves` extend its list; `terminal` and `parameters` override its own.
    like: Option<String>,
}

/// The fixed point of a morphism that starts with 0. `NAME(n)` is its letter at the position `n`, counted from 0.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Word {
    /// The image of each letter, such as `{ 0 = "01", 1 = "0" }`. Letters are the digits 0 to 9.
    morphism: IndexMap<String, String>,
    /// The integer that each letter stands for; by default, itself.
    coding: Option<IndexMap<String, i64>>,
}

/// Known terms. It needs either `terms` or `file`.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Data {
    /// A list of integers (quote large ones), or one string of them.
    terms: Option<Terms>,
    /// A file of terms, relative to the spec.
    file: Option<String>,
    /// The index of the first term.
    offset: Option<i64>,
    /// How the terms are indexed; "list" by default.
    layout: Option<Layout>,
    /// Whether the file may skip indices.
    gaps: Option<bool>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Terms {
    Listed(Vec<Term>),
    Pasted(String),
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Term {
    Plain(i128),
    Quoted(String),
}

#[derive(JsonSchema)]
#[schemars(rename_all = "kebab-case", inline)]
enum Layout {
    List,
    Triangle,
    Antidiagonals,
    AntidiagonalsUp,
}

/// A statement to check.
#[derive(JsonSchema)]
#[schemars(deny_unknown_fields)]
struct Claim {
    /// The variables, such as `n >= 1, k in 1..n`. Without it the claim is a single fact.
    r#for: Option<String>,
    /// A condition that selects the points to check.
    r#where: Option<String>,
    /// The condition that is claimed at every point.
    holds: String,
    /// The largest size to check, such as 5000, 1e6 or "10^100"; 1000 by default. "all" asks for a proof.
    bound: Option<Bound>,
    /// The known first failure, such as `{ n = 3 }`. Finding exactly this point is then the expected result.
    counterexample: Option<IndexMap<String, Value>>,
    /// Other claims of this spec, to be proved first and used as lemmas.
    uses: Option<Vec<String>>,
    /// Text that is copied to the report.
    description: Option<String>,
    /// Where the claim comes from, copied to the report.
    source: Option<String>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
enum Bound {
    Plain(#[schemars(range(min = 0))] f64),
    Quoted(String),
}

/// The value of a variable. Quote fractions, and integers that are too large for TOML.
#[derive(JsonSchema)]
#[schemars(untagged)]
enum Value {
    Truth(bool),
    Plain(f64),
    Quoted(String),
    Tuple(Vec<Value>),
}
