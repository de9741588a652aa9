//! How each automaton was made, for another prover to make it again.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Automaton, Logic, Sign, Table, Track};

/// A first-order formula over the natural numbers.
#[derive(Debug)]
pub struct Formula {
    /// The tracks that occur freely. Its automaton may have more, which do not matter.
    pub free: BTreeSet<Track>,
    /// No part of it is a constant.
    pub form: Form,
}

/// The outermost part of a [`Formula`].
#[derive(Debug)]
pub enum Form {
    /// True or false.
    Constant(bool),
    /// The sum of the terms and the constant has this sign. No coefficient is 0.
    Linear(Vec<(Track, i64)>, i64, Sign),
    /// An automaton that is not made of others, with a track for each place of its columns.
    Given(Arc<GivenAutomaton>, Vec<Track>),
    /// The formula, with the second track of each pair for the first.
    Renamed(Arc<Formula>, Vec<(Track, Track)>),
    /// It does not hold.
    Not(Arc<Formula>),
    /// Both hold.
    And(Arc<Formula>, Arc<Formula>),
    /// At least one holds.
    Or(Arc<Formula>, Arc<Formula>),
    /// Both hold or neither does.
    Iff(Arc<Formula>, Arc<Formula>),
    /// It holds for some value of the track, which is free in it.
    Exists(Track, Arc<Formula>),
}

/// An automaton with the words for what it recognises.
#[derive(Debug, PartialEq, Eq)]
pub struct GivenAutomaton {
    /// What it recognises.
    pub set: String,
    /// How many tracks it reads.
    pub arity: usize,
    /// Its transitions.
    pub table: Table,
}

/// Something that an argument relies on.
#[derive(Debug)]
pub struct Finding {
    /// In words, if it is a step of the argument and not just a simplification.
    pub meaning: Option<String>,
    /// It is said to hold at no point, or else at some.
    pub formula: Arc<Formula>,
    /// Which of the two.
    pub is_empty: bool,
}

/// An automaton's formula, if they are being recorded. Equal sets then count as equal only if they were made as one, so that
/// nothing is taken for granted.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin(Option<Arc<Formula>>);

impl PartialEq for Origin {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(Arc::as_ptr) == other.0.as_ref().map(Arc::as_ptr)
    }
}

impl Eq for Origin {}

impl Form {
    pub(super) fn simplified(self) -> Arc<Formula> {
        let constant = |formula: &Formula| if let Self::Constant(truth) = formula.form { Some(truth) } else { None };
        let with_constant = |a: &Arc<Formula>, b: &Arc<Formula>| {
            constant(a).map(|truth| (truth, b.clone())).or(constant(b).map(|truth| (truth, a.clone())))
        };
        let free = match &self {
            Self::Constant(_) => BTreeSet::new(),
            Self::Linear(terms, ..) => terms.iter().map(|term| term.0).collect(),
            Self::Given(_, tracks) => tracks.iter().copied().collect(),
            Self::Renamed(inner, pairs) if pairs.iter().all(|(from, to)| from == to || !inner.free.contains(from)) => {
                return inner.clone();
            }
            Self::Renamed(inner, pairs) => {
                pairs.iter().filter(|pair| inner.free.contains(&pair.0)).map(|pair| pair.1).collect()
            }
            Self::Not(inner) => match &inner.form {
                Self::Constant(truth) => return Self::Constant(!truth).simplified(),
                Self::Not(positive) => return positive.clone(),
                _ => inner.free.clone(),
            },
            Self::And(a, b) | Self::Or(a, b) | Self::Iff(a, b) => match (&self, with_constant(a, b)) {
                (Self::And(..) | Self::Iff(..), Some((true, other))) | (Self::Or(..), Some((false, other))) => {
                    return other;
                }
                (Self::Iff(..), Some((false, other))) => return Self::Not(other).simplified(),
                (_, Some((truth, _))) => return Self::Constant(truth).simplified(),
                (_, None) => &a.free | &b.free,
            },
            Self::Exists(track, inner) if !inner.free.contains(track) => return inner.clone(),
            Self::Exists(track, inner) => &inner.free - &[*track].into(),
        };
        Arc::new(Formula { free, form: self })
    }
}

impl Automaton {
    pub(super) fn formula(&self) -> Arc<Formula> {
        self.origin.0.clone().expect("every automaton of a logic that records has a formula")
    }
}

impl Logic<'_> {
    /// The same logic, keeping the formula of each automaton and a list of findings.
    #[doc(hidden)]
    pub fn recording(self) -> Self {
        Self { findings: Some(Default::default()), ..self }
    }

    #[doc(hidden)]
    pub fn is_recording(&self) -> bool {
        self.findings.is_some()
    }

    /// All that has been noted, in order.
    #[doc(hidden)]
    pub fn take_findings(&self) -> Vec<Finding> {
        self.findings.as_ref().map(|findings| findings.take()).unwrap_or_default()
    }

    /// Notes that the argument takes a set to be empty, or not to be.
    #[doc(hidden)]
    pub fn note(&self, set: &Automaton, is_empty: bool, meaning: impl FnOnce() -> Option<String>) {
        if let Some(findings) = &self.findings {
            findings.borrow_mut().push(Finding { meaning: meaning(), formula: set.formula(), is_empty });
        }
    }

    /// The automaton as one that is not made of others.
    #[doc(hidden)]
    pub fn named(&self, automaton: Automaton, set: impl FnOnce() -> String) -> Automaton {
        let given = || GivenAutomaton { set: set(), arity: automaton.tracks.len(), table: automaton.table() };
        self.defined_by(automaton.clone(), || Form::Given(given().into(), automaton.tracks.to_vec()))
    }

    /// A formula with no free track becomes a finding, and stands as a constant from then on.
    pub(super) fn defined_by(&self, mut automaton: Automaton, form: impl FnOnce() -> Form) -> Automaton {
        if self.is_recording() {
            automaton.origin = Origin(Some(form().simplified()));
            if automaton.formula().free.is_empty() && !matches!(automaton.formula().form, Form::Constant(_)) {
                self.note(&automaton, automaton.is_empty(), || None);
                automaton.origin = Origin(Some(Form::Constant(!automaton.is_empty()).simplified()));
            }
        }
        automaton
    }
}
