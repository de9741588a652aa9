//! The record of the checks that a claim's results have had by other means than their method.

use std::collections::BTreeMap;

use upto_number::IBig;
use upto_report::AuditKind;

/// How many points a check took in, and the size of the farthest. Reaches are ordered by that size first.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Reach {
    pub farthest: Option<IBig>,
    pub points: u64,
}

impl Reach {
    /// Of one point at each of these sizes.
    pub fn of<'s>(sizes: impl IntoIterator<Item = &'s IBig>) -> Self {
        sizes
            .into_iter()
            .fold(Self::default(), |reach, size| reach.and(Self { farthest: Some(size.clone()), points: 1 }))
    }

    /// Of both checks together.
    pub fn and(self, other: Self) -> Self {
        Self { farthest: self.farthest.max(other.farthest), points: self.points + other.points }
    }
}

impl From<upto_plan::two_heaps::CellsChecked> for Reach {
    fn from(cells: upto_plan::two_heaps::CellsChecked) -> Self {
        Self { farthest: (cells.count > 0).then(|| cells.farthest.into()), points: cells.count as u64 }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Audits {
    /// For each kind, the audit that went farthest. Adding them up would count the first points once for each run.
    pub farthest: BTreeMap<AuditKind, Reach>,
    /// Each comparison in words.
    pub sentences: Vec<String>,
}

impl Audits {
    pub fn record(&mut self, kind: AuditKind, reach: Reach) {
        if reach.points > 0 && self.farthest.get(&kind).is_none_or(|known| *known < reach) {
            self.farthest.insert(kind, reach);
        }
    }

    /// Replaces a sentence that differs only in its numbers, so that a resumed report does not grow.
    pub fn say(&mut self, sentence: String) {
        let without_numbers = |text: &str| text.replace(|letter: char| letter.is_ascii_digit(), "");
        self.sentences.retain(|known| without_numbers(known) != without_numbers(&sentence));
        self.sentences.push(sentence);
    }

    pub fn absorb(&mut self, other: Self) {
        other.farthest.into_iter().for_each(|(kind, reach)| self.record(kind, reach));
        other.sentences.into_iter().for_each(|sentence| self.say(sentence));
    }
}
