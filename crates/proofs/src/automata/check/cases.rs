//! A number as cases, of which exactly one applies at each point that evaluation reaches.
//!
//! Each case is a condition and a linear form. A value that is not linear, such as a floor, gets a *helper*: a new
//! track, with a fact that determines it. Helpers are removed by existential quantifiers when the case becomes a
//! condition.

use upto_number::IBig;
use upto_solver::automata::{Automaton, Numeration, Sign, Track};

use super::linear::{Linear, Quantity, Unit};
use super::translate::Translator;
use super::{Failure, Step};

const LARGEST_COEFFICIENT: i64 = 1 << 20;

/// What is known of the multiples of a unit. docs/automata.md has the proof.
fn floor_lemma(Unit { trace, norm }: Unit) -> String {
    match (trace, norm) {
        (1, _) => "For n >= 1, floor(n*phi) - 1 has the Zeckendorf digits of n - 1 followed by a 0.".into(),
        (_, 1) => {
            format!("For n >= 1 and x^2 = {trace}*x - 1, x > 1, floor(n*x) + 1 has the digits of n followed by a 0.")
        }
        _ => format!(
            "For n >= 1 and x^2 = {trace}*x + 1, x > 1, {trace}*floor(n*x) - 1 has the digits of {trace}*n - 1 followed by a 0."
        ),
    }
}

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
        if self.has_counts(form) {
            return self.relation_of_counts(form, sign);
        }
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
        if let Some(track) = form.as_variable().filter(|track| !taken.contains(track) && !self.has_counts(form)) {
            return Ok((given, track));
        }
        let helper = self.new_track();
        Ok((given.defining(helper, self.relation(&(form - &helper.into()), Sign::Zero)?), helper))
    }

    /// Fails unless numbers are written in this numeration, which the current expression needs.
    pub fn need(&self, numeration: Numeration) -> Step<()> {
        let part = || self.program.text.snippet(self.span).to_string();
        if self.logic.numeration() == numeration { Ok(()) } else { Err(Failure::Needs(numeration.into(), part())) }
    }

    /// `floor(form*unit)` for a positive form, by [`floor_lemma`].
    fn positive_floor(&mut self, given: Given, form: &Linear, unit: Unit) -> Step<(Given, Linear)> {
        let trace = IBig::from(unit.trace);
        let shifted = if unit.norm == 1 { form.clone() } else { form.times(&trace).plus(-1) };
        let ((given, from), to) = (self.on_track(given, &shifted, &[])?, self.new_track());
        let (given, to) = (given.defining(to, self.logic.shifted(from, to)?), Linear::from(to));
        if unit.norm == 1 || trace.is_one() {
            return Ok((given, to.plus(-i64::from(unit.norm))));
        }
        let floor = self.new_track();
        let is_floor = self.relation(&to.plus(1).plus_times(&-trace, &floor.into()), Sign::Zero)?;
        Ok((given.defining(floor, is_floor), floor.into()))
    }

    /// The cases of the floor of a value's irrational part, unscaled. A negative form uses `floor(-x) = -floor(x) - 1`,
    /// which holds for irrational `x`.
    fn irrational_floors(&mut self, given: Given, value: &Quantity) -> Step<Vec<(Given, Linear)>> {
        let constant = Quantity { whole: Linear::default(), scale: IBig::ONE, ..value.clone() }.as_number();
        if let Some(floor) = constant.and_then(|number| number.floor().integer()) {
            return Ok(vec![(given, Linear::constant(floor))]);
        }
        let (form, unit) = (&value.irrational, value.unit.expect("a part that is not zero has a unit"));
        self.need(unit.numeration().expect("each unit has a numeration"))?;
        self.lemmas.insert(floor_lemma(unit));
        let mut floors = Vec::new();
        for (given, is_natural) in self.by_sign(given, form)? {
            let size = if is_natural { form.clone() } else { form.times(&IBig::NEG_ONE) };
            for (given, is_nonzero) in self.by_sign(given, &size.plus(-1))? {
                if !is_nonzero {
                    floors.push((given, Linear::default()));
                    continue;
                }
                let (given, floor) = self.positive_floor(given, &size, unit)?;
                floors.push((given, if is_natural { floor } else { floor.complement() }));
            }
        }
        Ok(floors)
    }

    /// The cases of the floor of a value. The irrational part can be rounded first, since
    /// `floor(x/d) = floor(floor(x)/d)` for a positive integer `d`.
    pub fn floors(&mut self, Case { given, value }: Case) -> Step<Vec<(Given, Linear)>> {
        if let Some(floor) = value.as_number().and_then(|number| number.floor().integer()) {
            return Ok(vec![(given, Linear::constant(floor))]);
        }
        let mut floors = Vec::new();
        for (given, irrational) in self.irrational_floors(given, &value)? {
            let numerator = value.whole.plus_times(&IBig::ONE, &irrational);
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
            let given = given.and(self.relation(&value.irrational, Sign::Zero)?);
            return self.close(given.and(self.relation(&value.whole, Sign::Zero)?));
        }
        let mut truth = self.logic.constant(false);
        for (given, floor) in self.floors(Case { given, value: Quantity { scale: IBig::ONE, ..value } })? {
            truth = self.logic.or(&truth, &self.close(given.and(self.relation(&floor, Sign::NotNegative)?))?)?;
        }
        Ok(truth)
    }
}
