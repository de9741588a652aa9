//! The least point of a set, in the order of a sweep.

use upto_lang::{Relation, Slot, Value};
use upto_number::{IBig, Number, UBig};
use upto_solver::automata::{Automaton, Sign, Track};

use super::Step;
use super::counts::LARGEST_CAP;
use super::linear::Linear;
use super::translate::{Symbol, Translator};
use super::variables::Spelling;

/// A variable of the claim. It rises with its track.
pub struct Variable {
    pub slot: Slot,
    pub track: Track,
    pub spelling: Spelling,
    /// The track, or its exponent, plus a constant.
    pub value: Linear,
    pub is_swept: bool,
}

impl Translator<'_> {
    /// Keeps the members whose track is least, and gives that value.
    fn narrow(&self, set: &mut Automaton, track: Track) -> Step<UBig> {
        let least = self.logic.least(set, track)?.expect("the set is not empty");
        let is_least = self.relation(&(&Linear::from(track) - &Linear::constant(least.clone())), Sign::Zero)?;
        *set = self.logic.and(set, &is_least)?;
        Ok(least)
    }

    fn within(&mut self, set: &Automaton, variables: &[&Variable], size: &Symbol) -> Step<Automaton> {
        variables.iter().try_fold(set.clone(), |set, variable| {
            let is_within = self.compare(Relation::AtMost, &variable.value.clone().into(), size)?;
            Ok(self.logic.and(&set, &is_within)?)
        })
    }

    /// The least member, ordered by size (its largest swept variable) and then by its variables in turn, and the set
    /// that has only that member.
    pub fn least_point(&mut self, set: &Automaton, variables: &[Variable]) -> Step<(Vec<Value>, Automaton)> {
        let (swept, ceiling) = (variables.iter().filter(|variable| variable.is_swept), self.new_track());
        let lowest = swept.clone().map(|variable| variable.value.constant_term().clone()).min().unwrap_or_default();
        let (plain, exponents): (Vec<_>, Vec<_>) = swept.partition(|variable| variable.spelling == Spelling::Plain);
        let mut bounded = self.within(
            set,
            &plain,
            &Linear::from(ceiling).plus_times(&IBig::ONE, &Linear::constant(lowest.clone())).into(),
        )?;
        let mut size = lowest + self.narrow(&mut bounded, ceiling)?;
        // An exponent can be compared only with a small constant, so from there each size is tried in turn.
        let mut set = loop {
            let known = Symbol::Known(size.clone().into());
            let compared = if size < (LARGEST_CAP / 2).into() { &exponents[..] } else { &[] };
            let within = self.within(set, &[&plain, compared].concat(), &known)?;
            if !within.is_empty() {
                break within;
            }
            size += 1;
        };
        let mut point = Vec::new();
        for variable in variables {
            let mut steps = self.narrow(&mut set, variable.track)?;
            if let Spelling::Exponent { stride } = variable.spelling {
                steps = ((self.logic.numeration().digits(&steps).len() - 1) / stride as usize).into();
            }
            let value = IBig::from(steps) + variable.value.constant_term();
            if variable.is_swept && value > size {
                return self.outside("is false, but only at exponents too large to put in order");
            }
            point.push(Number::from(value).into());
        }
        Ok((point, set))
    }
}
