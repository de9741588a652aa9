//! Variables that run through a range, and how a track spells each.

use upto_lang::{DefId, Kind, Relation, Type};
use upto_number::Function;
use upto_solver::automata::{Automaton, Sign, Track};

use super::arithmetic::integer;
use super::cases::{Case, Given};
use super::counts::Count;
use super::linear::Linear;
use super::translate::{Symbol, Translator};
use super::{Failure, Step};

/// From this exponent on, a power or a Fibonacci number is at least this many times its exponent.
const SMALL_EXPONENTS: i64 = 16;

/// What a variable's track holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Spelling {
    /// Its value, or its distance from the lower end if that may be negative.
    #[default]
    Plain,
    /// That plus some outer variables. Automata are far smaller if they read a sequence at a track, and not at a sum of two.
    Shifted(Linear),
    /// A 1, and then `stride` zeros for each step from the lower end.
    Exponent { stride: u32 },
}

/// A variable whose scope is being translated.
pub struct InScope {
    pub track: Track,
    pub may_shift: bool,
    pub is_plain: bool,
}

/// A variable from some lower end on.
pub struct Ranging {
    pub track: Track,
    pub spelling: Spelling,
    /// The value where the track's part in it is zero.
    origin: Symbol,
    pub value: Symbol,
    pub inside: Automaton,
}

impl Translator<'_> {
    pub fn may_respell(&self, track: Track) -> bool {
        self.scope.iter().any(|variable| variable.track == track && variable.is_plain)
    }

    /// Says that a sequence is read at this index. The first index that has the innermost variable gets that one's track.
    pub fn note_lookup(&mut self, index: &Symbol) -> Step<()> {
        let (Symbol::Cases(cases), [outer @ .., inner]) = (index, &mut self.scope[..]) else { return Ok(()) };
        let [case] = &cases[..] else { return Ok(()) };
        let index = &case.value.whole;
        if index.coefficient(inner.track).is_zero() || !std::mem::take(&mut inner.may_shift) {
            return Ok(());
        }
        let offset = &(index - &inner.track.into()) - &Linear::constant(index.constant_term().clone());
        // The offset must be a natural number that does not depend on this variable.
        let is_outer = |(track, rate): &(Track, _)| outer.iter().any(|own| own.track == *track) && *rate > 0.into();
        match !offset.is_zero() && offset.terms().iter().all(is_outer) {
            true => Err(Failure::Respell(inner.track, Spelling::Shifted(offset))),
            false => Ok(()),
        }
    }

    /// Inlines a definition. If it is a condition with quantifiers, each argument that is a sum of variables first gets a track
    /// of its own, so that the automata inside have fewer tracks.
    pub fn call_plain(&mut self, id: DefId, mut args: Vec<Symbol>) -> Step<Symbol> {
        let definition = &self.program.definitions[id.0];
        if definition.result != Type::Truth || !definition.body.contains(&|expr| matches!(expr.kind, Kind::Fold(_))) {
            return self.inline(id, args);
        }
        let mut named = Vec::new();
        for arg in &mut args {
            let Symbol::Cases(cases) = &arg else { continue };
            let is_sum = |case: &Case| case.value.whole.terms().len() > 1;
            let is_ordinary = |case: &Case| case.value.is_integer() && !self.has_counts(&case.value.whole);
            if cases.iter().any(is_sum) && cases.iter().all(is_ordinary) {
                let is_natural = self.compare(Relation::AtLeast, arg, &integer(0))?;
                if self.always(&is_natural)? {
                    let track = self.new_track();
                    let sum = std::mem::replace(arg, Linear::from(track).into());
                    named.push((track, self.compare(Relation::Equal, arg, &sum)?));
                }
            }
        }
        let outer = (self.path.len(), self.scope.len());
        self.path.extend(named.iter().map(|named| named.1.clone()));
        self.scope.extend(named.iter().map(|named| InScope { track: named.0, may_shift: false, is_plain: false }));
        let result = self.inline(id, args);
        self.path.truncate(outer.0);
        self.scope.truncate(outer.1);
        let Symbol::Truth(truth) = result? else { unreachable!("it is a condition") };
        let given = named.into_iter().fold(Given::default(), |given, (track, is_sum)| given.defining(track, is_sum));
        self.close(given.and(truth)).map(Symbol::Truth)
    }

    /// The value that a variable would have if this were its track.
    pub fn value_on(&mut self, track: Track, ranging: &Ranging) -> Step<Symbol> {
        let part = match &ranging.spelling {
            Spelling::Plain => track.into(),
            Spelling::Shifted(offset) => &Linear::from(track) - offset,
            &Spelling::Exponent { stride } => self.count(Count::Exponent { power: track, stride }),
        };
        self.apply(Function::Add, &[ranging.origin.clone(), part.into()])
    }

    /// A new variable from `low` on.
    pub fn ranging(&mut self, low: &Symbol, spelling: Spelling) -> Step<Ranging> {
        let track = self.new_track();
        let is_natural = self.compare(Relation::AtLeast, low, &integer(0))?;
        let (origin, has_track) = match spelling {
            Spelling::Exponent { .. } if low.small().is_none() => {
                return self.outside("has an exponent whose range does not start at a constant");
            }
            Spelling::Exponent { stride } => (low.clone(), self.is_power(track, stride)?),
            _ if self.always(&is_natural)? => (integer(0), self.relation(&track.into(), Sign::NotNegative)?),
            _ => (low.clone(), self.relation(&track.into(), Sign::NotNegative)?),
        };
        let mut new = Ranging { track, spelling, origin, value: integer(0), inside: has_track };
        new.value = self.value_on(track, &new)?;
        let is_above = self.compare(Relation::AtLeast, &new.value, low)?;
        Ok(Ranging { inside: self.logic.and(&is_above, &new.inside)?, ..new })
    }

    /// Two sets between which lies that of `variable <= high`. They differ only for an exponent, which no automaton compares
    /// with an ordinary number.
    fn below(&mut self, variable: &Ranging, high: &Symbol) -> Step<(Automaton, Option<Automaton>)> {
        match self.compare(Relation::AtMost, &variable.value, high) {
            Err(Failure::Outside(_)) if matches!(variable.spelling, Spelling::Exponent { .. }) => {}
            exact => return Ok((exact?, None)),
        }
        let [steps, room] = [&variable.value, high].map(|end| [end.clone(), variable.origin.clone()]);
        let (steps, room) = (self.apply(Function::Subtract, &steps)?, self.apply(Function::Subtract, &room)?);
        let mut perhaps = self.logic.constant(true);
        for count in 0..=SMALL_EXPONENTS {
            let is_reached = self.compare(Relation::AtLeast, &steps, &integer(count))?;
            let is_beyond = self.compare(Relation::Less, &room, &integer(count))?;
            perhaps = self.logic.and_not(&perhaps, &self.logic.and(&is_reached, &is_beyond)?)?;
        }
        let is_small = self.compare(Relation::AtMost, &steps, &integer(SMALL_EXPONENTS))?;
        let ample = self.apply(Function::Multiply, &[room, integer(SMALL_EXPONENTS)])?;
        let fits = self.compare(Relation::AtMost, &Linear::from(variable.track).into(), &ample)?;
        Ok((perhaps, Some(self.logic.or(&is_small, &fits)?)))
    }

    /// A new variable, and the points at which it is in the range and passes the test. Some past the range may be among them,
    /// but only where one within it is too.
    pub fn witnesses(
        &mut self,
        (low, high): (&Symbol, Option<&Symbol>),
        test: &mut dyn FnMut(&mut Self, Symbol) -> Step<Automaton>,
    ) -> Step<(Ranging, Automaton)> {
        let mut spelling = Spelling::Plain;
        loop {
            let variable = self.ranging(low, spelling)?;
            let is_plain = variable.spelling == Spelling::Plain;
            let unbounded = (self.logic.constant(true), None);
            // An end such as `ilog(n, 2)` suits only an exponent, and the test may yet show that the variable is one.
            let ((is_below, surely), misfit) = match high.map(|high| self.below(&variable, high)) {
                None => (unbounded, None),
                Some(Err(misfit @ Failure::Outside(_))) if is_plain => (unbounded, Some(misfit)),
                Some(sets) => (sets?, None),
            };
            let (track, inside) = (variable.track, self.logic.and(&variable.inside, &is_below)?);
            self.scope.push(InScope { track, may_shift: is_plain, is_plain });
            let passes = self.under(&inside, |this| test(this, variable.value.clone()));
            self.scope.pop();
            let witnesses = match passes {
                Err(Failure::Respell(own, better)) if own == track => {
                    spelling = better;
                    continue;
                }
                passes => self.logic.and(&inside, &misfit.map_or(passes, Err)?)?,
            };
            if let Some(surely) = surely {
                let sure = self.logic.exists(track, &self.logic.and(&witnesses, &surely)?)?;
                if self.is_reached(self.logic.and_not(&self.logic.exists(track, &witnesses)?, &sure)?)? {
                    return self
                        .outside("ends an exponent's range at an ordinary number; `ilog` or `fib_index` can end it");
                }
            }
            return Ok((variable, witnesses));
        }
    }
}
