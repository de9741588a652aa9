//! The propositional half: unit propagation, and learning a clause from each conflict.

use std::collections::BinaryHeap;
use std::ops::Not;

/// A proposition or, with the lowest bit, its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Literal(usize);

impl Literal {
    pub fn of(proposition: usize, truth: bool) -> Self {
        Self(2 * proposition + usize::from(!truth))
    }

    pub fn proposition(self) -> usize {
        self.0 / 2
    }

    pub fn is_positive(self) -> bool {
        self.0 & 1 == 0
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// Why a clause holds.
pub enum Origin {
    /// It is part of the assertion with this index.
    Assertion(usize),
    /// By arithmetic, or by the meaning of a proposition that names a subformula.
    Valid,
    /// By resolution from these clauses, and from the values that these propositions have before any decision.
    Learned { clauses: Vec<usize>, fixed: Vec<usize> },
}

struct Clause {
    /// The first two are watched.
    literals: Vec<Literal>,
    origin: Origin,
}

#[derive(Clone, Copy, Default)]
struct Proposition {
    value: Option<bool>,
    level: usize,
    /// The clause that forced its value, unless it was decided.
    reason: usize,
    /// Only orders the decisions.
    activity: f64,
}

#[derive(Default)]
pub struct Clauses {
    clauses: Vec<Clause>,
    watchers: Vec<Vec<usize>>,
    propositions: Vec<Proposition>,
    /// The true literals, in the order in which they were set.
    pub trail: Vec<Literal>,
    /// The length of the trail at each decision.
    decisions: Vec<usize>,
    propagated: usize,
    /// How much of the trail the arithmetic has taken in. Backtracking lowers it.
    pub shared: usize,
    open: BinaryHeap<(u64, usize)>,
    bump: f64,
}

impl Clauses {
    /// Those that `is_eager` are decided first, and among them the older.
    pub fn new_proposition(&mut self, is_eager: bool) -> Literal {
        let index = self.propositions.len();
        let activity = if is_eager { 0.5 / (index + 1) as f64 } else { 0.0 };
        self.propositions.push(Proposition { activity, ..Proposition::default() });
        self.watchers.extend([Vec::new(), Vec::new()]);
        self.open.push((activity.to_bits(), index));
        Literal::of(index, true)
    }

    fn value(&self, literal: Literal) -> Option<bool> {
        self.propositions[literal.proposition()].value.map(|value| value == literal.is_positive())
    }

    fn level(&self, literal: Literal) -> usize {
        self.propositions[literal.proposition()].level
    }

    fn set(&mut self, literal: Literal, reason: usize) {
        let proposition = &mut self.propositions[literal.proposition()];
        proposition.value = Some(literal.is_positive());
        (proposition.level, proposition.reason) = (self.decisions.len(), reason);
        self.trail.push(literal);
    }

    pub fn decide(&mut self, literal: Literal) {
        self.decisions.push(self.trail.len());
        self.set(literal, usize::MAX);
    }

    /// The most active proposition that has no value.
    pub fn next_open(&mut self) -> Option<usize> {
        std::iter::from_fn(|| self.open.pop())
            .map(|(_, index)| index)
            .find(|&index| self.propositions[index].value.is_none())
    }

    pub fn backtrack(&mut self, level: usize) {
        let Some(&length) = self.decisions.get(level) else { return };
        for literal in self.trail.drain(length..) {
            let proposition = &mut self.propositions[literal.proposition()];
            proposition.value = None;
            self.open.push((proposition.activity.to_bits(), literal.proposition()));
        }
        self.decisions.truncate(level);
        self.propagated = self.propagated.min(length);
        self.shared = self.shared.min(length);
    }

    /// Keeps a clause for the record, without watching it.
    pub fn record(&mut self, literals: Vec<Literal>, origin: Origin) -> usize {
        self.clauses.push(Clause { literals, origin });
        self.clauses.len() - 1
    }

    fn watch(&mut self, literals: Vec<Literal>, origin: Origin) -> usize {
        if let [first, second, ..] = literals[..] {
            self.watchers[first.0].push(self.clauses.len());
            self.watchers[second.0].push(self.clauses.len());
        }
        self.record(literals, origin)
    }

    /// Undoes all decisions, and adds a clause. Gives its index if it is false even so.
    pub fn add(&mut self, mut literals: Vec<Literal>, origin: Origin) -> Option<usize> {
        self.backtrack(0);
        literals.sort_by_key(|&literal| (self.value(literal) == Some(false), literal));
        literals.dedup();
        let possible = literals.iter().take_while(|&&literal| self.value(literal) != Some(false)).count();
        let forced = literals.first().copied().filter(|&first| possible == 1 && self.value(first).is_none());
        let index = self.watch(literals, origin);
        forced.into_iter().for_each(|literal| self.set(literal, index));
        (possible == 0).then_some(index)
    }

    /// Sets each literal that a clause forces. Gives a clause that is false, if it meets one.
    pub fn propagate(&mut self) -> Option<usize> {
        while let Some(&literal) = self.trail.get(self.propagated) {
            self.propagated += 1;
            let mut place = 0;
            while let Some(&index) = self.watchers[(!literal).0].get(place) {
                let literals = &mut self.clauses[index].literals;
                if literals[0] == !literal {
                    literals.swap(0, 1);
                }
                let literals = &self.clauses[index].literals;
                let other = literals[0];
                place += 1;
                if self.value(other) == Some(true) {
                    continue;
                }
                if let Some(spare) = (2..literals.len()).find(|&spare| self.value(literals[spare]) != Some(false)) {
                    self.watchers[literals[spare].0].push(index);
                    self.clauses[index].literals.swap(1, spare);
                    place -= 1;
                    self.watchers[(!literal).0].swap_remove(place);
                } else if self.value(other).is_none() {
                    self.set(other, index);
                } else {
                    return Some(index);
                }
            }
        }
        None
    }

    /// Resolves a false clause until one literal of its last level is left, and backtracks to where the result forces
    /// that literal. Gives `false` if the clause is false before any decision.
    pub fn learn(&mut self, conflict: usize) -> bool {
        let level = self.clauses[conflict].literals.iter().map(|&literal| self.level(literal)).max().unwrap_or(0);
        if level == 0 {
            return false;
        }
        self.backtrack(level);
        self.bump = (self.bump * 1.05).clamp(1.0, 1e300);
        let (mut learned, mut clauses, mut fixed) = (Vec::new(), Vec::new(), Vec::new());
        let mut is_seen = vec![false; self.propositions.len()];
        let (mut clause, mut unresolved, mut place) = (conflict, 0, self.trail.len());
        let last = loop {
            clauses.push(clause);
            for &literal in &self.clauses[clause].literals {
                if std::mem::replace(&mut is_seen[literal.proposition()], true) {
                    continue;
                }
                let proposition = &mut self.propositions[literal.proposition()];
                proposition.activity += self.bump;
                match proposition.level {
                    0 => fixed.push(literal.proposition()),
                    own if own == level => unresolved += 1,
                    _ => learned.push(literal),
                }
            }
            place -= 1;
            while !is_seen[self.trail[place].proposition()] {
                place -= 1;
            }
            unresolved -= 1;
            if unresolved == 0 {
                break !self.trail[place];
            }
            clause = self.propositions[self.trail[place].proposition()].reason;
        };
        learned.sort_by_key(|&literal| std::cmp::Reverse(self.level(literal)));
        self.backtrack(learned.first().map_or(0, |&literal| self.level(literal)));
        learned.insert(0, last);
        let index = self.watch(learned, Origin::Learned { clauses, fixed });
        self.set(last, index);
        true
    }

    /// The assertions, ascending, from which a clause that is false before any decision was derived.
    pub fn assertions_behind(&self, conflict: usize) -> Vec<usize> {
        let (mut assertions, mut is_seen) = (Vec::new(), vec![[false; 2]; self.clauses.len()]);
        // The flag says that the values of the clause's literals were used too.
        let mut pending = vec![(conflict, true)];
        let reason = |proposition: usize| (self.propositions[proposition].reason, true);
        while let Some((index, with_values)) = pending.pop() {
            if std::mem::replace(&mut is_seen[index][usize::from(with_values)], true) {
                continue;
            }
            let Clause { literals, origin } = &self.clauses[index];
            pending.extend(literals.iter().filter(|_| with_values).map(|literal| reason(literal.proposition())));
            match origin {
                Origin::Assertion(assertion) => assertions.push(*assertion),
                Origin::Valid => {}
                Origin::Learned { clauses, fixed } => {
                    pending.extend(clauses.iter().map(|&clause| (clause, false)));
                    pending.extend(fixed.iter().map(|&proposition| reason(proposition)));
                }
            }
        }
        assertions.sort_unstable();
        assertions.dedup();
        assertions
    }
}
