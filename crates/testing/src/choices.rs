//! Random cases as functions of a list of choices.
//!
//! A smaller choice means a simpler form, so a failing case shrinks when choices are dropped from its list or lowered,
//! whatever the grammar. The idea is that of Hypothesis (MacIver and Donaldson, 2020). `proptest` drops one item at a
//! time, which cannot replace an expression by one of its parts.

use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// The most choices in a row that one step of shrinking drops.
const LONGEST_CUT: usize = 8;

/// Where the choices of one case come from, and those made so far.
pub struct Choices {
    source: Source,
    made: Vec<usize>,
}

enum Source {
    Random(fastrand::Rng),
    /// When the list runs out, each choice is the simplest.
    Listed(Vec<usize>),
}

impl Choices {
    /// One of `0..count`.
    pub fn below(&mut self, count: usize) -> usize {
        let choice = match &mut self.source {
            Source::Random(random) => random.usize(..count),
            Source::Listed(list) => list.get(self.made.len()).map_or(0, |&choice| choice.min(count - 1)),
        };
        self.made.push(choice);
        choice
    }

    /// One of the items, of which the first should be the simplest.
    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    /// A seed for what need not shrink, such as the points at which a spec is tried.
    pub fn seed(&mut self) -> u64 {
        self.below(1 << 16) as u64
    }
}

/// Tests the same random cases on every run: `usual` many, unless `UPTO_RANDOM_CASES` asks for another number.
///
/// Gives what `test` returned for each, so that the caller can see that they were not all trivial. If `test` panics, so
/// does this, with the simplest failing case that it finds.
pub fn for_all<Case: Debug, Seen>(
    usual: u64,
    make: impl Fn(&mut Choices) -> Case,
    test: impl Fn(&Case) -> Seen,
) -> Vec<Seen> {
    let count = std::env::var("UPTO_RANDOM_CASES").map_or(usual, |count| count.parse().expect("a number of cases"));
    let case_from = |source| {
        let mut choices = Choices { source, made: Vec::new() };
        (make(&mut choices), choices.made)
    };
    let passes = |case: &Case| catch_unwind(AssertUnwindSafe(|| test(case))).ok();
    let run = |seed| {
        let (mut case, mut made) = case_from(Source::Random(fastrand::Rng::with_seed(seed)));
        if let Some(seen) = passes(&case) {
            return seen;
        }
        // Each round leaves a shorter list, or an earlier one of the same length, so the rounds end.
        while let Some(simpler) = simpler_lists(&made)
            .map(|list| case_from(Source::Listed(list)))
            .find(|(case, list)| (list.len(), list) < (made.len(), &made) && passes(case).is_none())
        {
            (case, made) = simpler;
        }
        panic!("case {seed} fails, and so does this simpler one:\n{}", format!("{case:#?}").replace("\\n", "\n"))
    };
    (0..count).map(run).collect()
}

/// The list with a run of choices dropped, or with one choice lowered.
fn simpler_lists(list: &[usize]) -> impl Iterator<Item = Vec<usize>> + use<> {
    let mut lists = Vec::new();
    for at in 0..list.len() {
        let (before, choice) = (&list[..at], list[at]);
        lists.extend((at + 1..=list.len().min(at + LONGEST_CUT)).rev().map(|end| [before, &list[end..]].concat()));
        lists.extend([0, choice / 2].map(|lower| [before, &[lower], &list[at + 1..]].concat()));
    }
    lists.into_iter()
}
