//! A number as cases, of which exactly one applies at each point that evaluation reaches.
//!
//! Each case is a condition and a linear form. A value that is not linear, such as a floor, gets a *helper*: a new
//! track, with a fact that determines it. Helpers are removed by existential quantifiers when the case becomes a
//! condition.

use upto_number::IBig;
use upto_solver::automata::{Automaton, Numeration, Sign, Track};

use super::linear::{Linear, Quantity};
use super::translate::Translator;
use super::{Failure, Step};

const LARGEST_COEFFICIENT: i64 = 1 << 20;
const GOLDEN_LEMMA: &str = "For n >= 1, floor(n*phi) - 1 has the Zeckendorf digits of n - 1 followed by a 0.";

/// When a case applies: the facts hold for some values of the helpers, which they then determine.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// The helper tracks. Each is defined in terms of the variables and earlier helpers.
    helpers: Vec<Track>,
    facts: Vec<Automaton>,
}

#[derive(Clone, Debug)]
pub struct Case {
    pub given: Given,
    pub value: Quantity,
}

impl Given {
    pub fn and(mut self, fact: Automaton) -> Self {
        if !self.facts.contains(&fact) {
            self.facts.push(fact);
        }
        self
    }

    pub fn defining(mut self, helper: Track, fact: Automaton) -> Self {
        self.helpers.push(helper);
        self.and(fact)
    }

    pub fn merged(&self, other: &Self) -> Self {
        let mut both = other.facts.iter().cloned().fold(self.clone(), Self::and);
        both.helpers.extend(&other.helpers);
        both.helpers.sort_unstable();
        both.helpers.dedup();
        both
    }
}

impl Translator<'_> {
    pub fn relation(&self, form: &Linear, sign: Sign) -> Step<Automaton> {
        let term = |(track, rate): &(Track, IBig)| {
            Some((*track, i64::try_from(rate).ok().filter(|rate| rate.unsigned_abs() <= LARGEST_COEFFICIENT as u64)?))
        };
        let terms: Option<Vec<_>> = form.terms().iter().map(term).collect();
        let terms = terms
            .ok_or_else(|| Failure::Outside("a variable is multiplied or divided by too large a number".into()))?;
        Ok(self.logic.linear(&terms, form.constant_term(), sign)?)
    }

    /// The points at which the case applies. Each helper is quantified over only the facts that mention it, which keeps
    /// the automata small.
    pub fn close(&self, given: Given) -> Step<Automaton> {
        let mut facts = given.facts;
        for &helper in given.helpers.iter().rev() {
            let about: Vec<_> = facts.extract_if(.., |fact| fact.tracks().contains(&helper)).collect();
            facts.push(self.logic.exists(helper, &self.all(about)?)?);
        }
        self.all(facts)
    }

    pub fn may_apply(&self, given: &Given) -> Step<bool> {
        self.is_reached(self.close(given.clone())?)
    }

    /// Splits a case by the sign of the form, with `true` where it is not negative. A part that no point reaches is
    /// left out.
    pub fn by_sign(&self, given: Given, form: &Linear) -> Step<Vec<(Given, bool)>> {
        for (form, is_natural) in [(form.clone(), true), (form.complement(), false)] {
            if form.terms().iter().map(|(_, rate)| rate).chain([form.constant_term()]).all(|part| *part >= IBig::ZERO) {
                return Ok(vec![(given, is_natural)]);
            }
        }
        let negative = given.clone().and(self.relation(&form.complement(), Sign::NotNegative)?);
        if !self.may_apply(&negative)? {
            return Ok(vec![(given, true)]);
        }
        let natural = given.clone().and(self.relation(form, Sign::NotNegative)?);
        Ok(if self.may_apply(&natural)? { vec![(natural, true), (negative, false)] } else { vec![(given, false)] })
    }

    /// A track, not among those `taken`, that equals the form. The case then applies only where that is not negative.
    pub fn on_track(&mut self, given: Given, form: &Linear, taken: &[Track]) -> Step<(Given, Track)> {
        if let Some(track) = form.as_variable().filter(|track| !taken.contains(track)) {
            return Ok((given, track));
        }
        let helper = self.new_track();
        Ok((given.defining(helper, self.relation(&(form - &helper.into()), Sign::Zero)?), helper))
    }

    pub fn need_zeckendorf(&self) -> Step<()> {
        if self.logic.numeration() == Numeration::ZECKENDORF { Ok(()) } else { Err(Failure::WrongNumeration) }
    }

    /// The cases of `floor(form*phi)`, by `GOLDEN_LEMMA`. A negative form uses `floor(-x) = -floor(x) - 1`, which holds
    /// for irrational `x`.
    fn golden_floors(&mut self, given: Given, form: &Linear) -> Step<Vec<(Given, Linear)>> {
        let constant = Quantity { whole: Linear::default(), golden: form.clone(), scale: IBig::ONE }.as_number();
        if let Some(floor) = constant.and_then(|number| number.floor().integer()) {
            return Ok(vec![(given, Linear::constant(floor))]);
        }
        self.need_zeckendorf()?;
        self.lemmas.insert(GOLDEN_LEMMA);
        let mut floors = Vec::new();
        for (given, is_natural) in self.by_sign(given, form)? {
            let below = if is_natural { form.plus(-1) } else { form.complement() };
            for (given, is_nonzero) in self.by_sign(given, &below)? {
                if !is_nonzero {
                    floors.push((given, Linear::default()));
                    continue;
                }
                let ((given, from), to) = (self.on_track(given, &below, &[])?, self.new_track());
                let floor = Linear::from(to).plus(1);
                floors.push((
                    given.defining(to, self.logic.shifted(from, to)?),
                    if is_natural { floor } else { floor.complement() },
                ));
            }
        }
        Ok(floors)
    }

    /// The cases of the floor of a value. The multiple of phi can be rounded first, since
    /// `floor(x/d) = floor(floor(x)/d)` for a positive integer `d`.
    pub fn floors(&mut self, Case { given, value }: Case) -> Step<Vec<(Given, Linear)>> {
        let mut floors = Vec::new();
        for (given, golden) in self.golden_floors(given, &value.golden)? {
            let numerator = value.whole.plus_times(&IBig::ONE, &golden);
            let factor = numerator.common_factor(&value.scale);
            let (numerator, divisor) = (numerator.over(&factor), &value.scale / factor);
            if divisor.is_one() {
                floors.push((given, numerator));
                continue;
            }
            for (given, is_natural) in self.by_sign(given, &numerator)? {
                let helper = self.new_track();
                let quotient = if is_natural { helper.into() } else { Linear::from(helper).complement() };
                let rest = numerator.plus_times(&-&divisor, &quotient);
                let room = &Linear::constant(&divisor - 1u8) - &rest;
                let bounds = vec![self.relation(&rest, Sign::NotNegative)?, self.relation(&room, Sign::NotNegative)?];
                floors.push((given.defining(helper, self.all(bounds)?), quotient));
            }
        }
        Ok(floors)
    }

    /// Where the case applies and its value is zero, or is not negative.
    pub fn has_sign(&mut self, Case { given, value }: Case, sign: Sign) -> Step<Automaton> {
        if matches!(sign, Sign::Zero) {
            let given = given.and(self.relation(&value.golden, Sign::Zero)?);
            return self.close(given.and(self.relation(&value.whole, Sign::Zero)?));
        }
        let mut truth = self.logic.constant(false);
        for (given, floor) in self.floors(Case { given, value: Quantity { scale: IBig::ONE, ..value } })? {
            truth = self.logic.or(&truth, &self.close(given.and(self.relation(&floor, Sign::NotNegative)?))?)?;
        }
        Ok(truth)
    }
}
