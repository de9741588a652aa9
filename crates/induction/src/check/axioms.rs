//! What is true of each atom, and of each two with the same head. A step is given these without asking.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upto_limits::Halt;
use upto_number::{Function as F, IBig};
use upto_presburger::{Form, Formula, Unknown};

use super::Theory;
use super::normal::variable_part;
use super::terms::{Atom, Fold, Head, Reduction, Terms};
use crate::Result;

/// How many values of a growing sequence are listed. Its later terms are then bounded in ratio by these.
const TABLE: i64 = 6;
/// Two terms whose indices are at most this far apart are related exactly.
const NEAR: i64 = 3;
const STEPS_FOR_A_CLOSED_ATOM: u64 = 2_000_000;

/// The axioms of an atom are under that atom twice.
#[derive(Default)]
pub struct Cache(FxHashMap<[Unknown; 2], Rc<[Formula]>>);

impl Theory<'_> {
    /// Of one atom if the two are the same, and else of the pair.
    pub fn axioms(&mut self, first: Unknown, second: Unknown) -> Result<Rc<[Formula]>> {
        if let Some(axioms) = self.axioms.0.get(&[first, second]) {
            return Ok(axioms.clone());
        }
        let mut writer = Writer { terms: &mut self.terms, axioms: Vec::new() };
        if first == second { writer.of_one(first) } else { writer.of_two(first, second) }?;
        let mut axioms = writer.axioms;
        if first == second && self.terms.variables_in(&Form::from(first)).is_empty() {
            match self.evaluation(STEPS_FOR_A_CLOSED_ATOM).value(&first.into(), &[]) {
                Ok(value) => axioms.push(self.terms.formulas.equal(&first.into(), &Form::constant(value))),
                Err(Halt::OutOfSteps) => {}
                Err(halt) => return Err(halt.into()),
            }
        }
        Ok(self.axioms.0.entry([first, second]).or_insert(axioms.into()).clone())
    }
}

struct Writer<'t> {
    terms: &'t mut Terms,
    axioms: Vec<Formula>,
}

impl Writer<'_> {
    fn add(&mut self, premises: &[Formula], conclusions: &[Formula]) {
        let formulas = &mut self.terms.formulas;
        let (premise, conclusion) = (formulas.all(premises), formulas.all(conclusions));
        self.axioms.extend(Some(formulas.implies(premise, conclusion)).filter(|&axiom| axiom != Formula::TRUE));
    }

    /// Where the premises hold, `low <= form < next`.
    fn encloses(&mut self, premises: &[Formula], low: &Form, form: &Form, next: &Form) {
        let is_inside = self.terms.between(low, form, &next.plus(-1));
        self.add(premises, &[is_inside]);
    }

    fn of_one(&mut self, atom: Unknown) -> Result<()> {
        let own = &Form::from(atom);
        match &*self.terms.atom(atom).clone() {
            Atom::Variable(..) | Atom::Index(_) | Atom::Open(_) | Atom::Apply(Head::Call(_) | Head::Defined(_), _) => {}
            Atom::If(test, branches) => {
                let formulas = &mut self.terms.formulas;
                let [then, otherwise] = branches.each_ref().map(|branch| formulas.equal(own, branch));
                self.axioms.push(formulas.choice(*test, then, otherwise));
            }
            Atom::Apply(Head::Builtin(function), arguments) => {
                self.builtin(own, *function, &arguments[0], &arguments[arguments.len() - 1])?
            }
            Atom::Apply(Head::Sign, exponent) => {
                let parity = self.terms.remainder(&exponent[0], 2)?;
                self.axioms.push(self.terms.is(&own.plus_times(&2.into(), &parity), 1));
            }
            Atom::Apply(Head::Term(recurrence), index) => self.term(*recurrence, &variable_part(&index[0]))?,
            Atom::Apply(Head::Fold(fold), ends) => self.fold(own, fold, &ends[0], &ends[1])?,
        }
        Ok(())
    }

    fn builtin(&mut self, own: &Form, function: F, first: &Form, last: &Form) -> Result<()> {
        let terms = &mut *self.terms;
        let (is_natural, first_is_natural) = (terms.at_least(own, 0), terms.at_least(first, 0));
        match function {
            F::FloorDivide => {
                let (is_positive, multiple) = (terms.at_least(last, 1), terms.times(own, last)?);
                let is_at_most = terms.at_most(own, first);
                self.encloses(&[is_positive], &multiple, first, &(&multiple + last));
                if last.as_constant().is_none() {
                    self.add(&[first_is_natural], &[is_natural, is_at_most]);
                }
            }
            F::FibIndex => {
                let [low, next] = [terms.term(Terms::FIBONACCI, own)?, terms.term(Terms::FIBONACCI, &own.plus(1))?];
                self.encloses(&[first_is_natural], &low, first, &next);
                self.axioms.push(is_natural);
            }
            F::Ilog => {
                let low = terms.builtin(F::Power, &[last, own])?;
                let (next, domain) = (terms.times(&low, last)?, [terms.at_least(first, 1), terms.at_least(last, 2)]);
                self.encloses(&domain, &low, first, &next);
                self.axioms.push(is_natural);
            }
            F::Isqrt => {
                let [low, next] = [terms.times(own, own)?, terms.times(&own.plus(1), &own.plus(1))?];
                self.encloses(&[first_is_natural], &low, first, &next);
                self.axioms.push(is_natural);
            }
            F::Power => self.power(own, first, last)?,
            F::Factorial => {
                let is_positive = terms.at_least(own, 1);
                self.add(&[first_is_natural], &[is_positive]);
            }
            F::Binomial => {
                let is_inside = terms.between(&Form::constant(0), last, first);
                let [is_positive, is_zero] = [terms.at_least(own, 1), terms.is(own, 0)];
                self.add(&[is_inside], &[is_positive]);
                self.add(&[first_is_natural, !is_inside], &[is_zero]);
            }
            F::Popcount | F::Valuation => self.axioms.push(is_natural),
            _ => {}
        }
        Ok(())
    }

    fn power(&mut self, own: &Form, base: &Form, exponent: &Form) -> Result<()> {
        let domain = [self.terms.at_least(base, 1), self.terms.at_least(exponent, 0)];
        let is_positive = self.terms.at_least(own, 1);
        self.add(&domain, &[is_positive]);
        let Some(base) = growing_base(base) else { return Ok(()) };
        for small in 0..TABLE {
            let [is_here, value] =
                [self.terms.is(exponent, small), self.terms.equal(own, &Form::constant(base.pow(small as usize)))];
            self.add(&[is_here], &[value]);
        }
        let least = exponent.plus(1 - TABLE).times(&base.pow(TABLE as usize));
        let [is_later, is_larger] = [self.terms.at_least(exponent, TABLE), self.terms.at_most(&least, own)];
        self.add(&[is_later], &[is_larger]);
        let multiple = self.terms.floor_divide(own, &Form::constant(base.clone()))?.times(base);
        let [is_later, is_multiple] = [self.terms.at_least(exponent, 1), self.terms.equal(own, &multiple)];
        self.add(&[is_later], &[is_multiple]);
        Ok(())
    }

    /// For as many indices in a row as determine a recurrence, `X(left + i) - X(right + i) - excess`.
    fn gaps(&mut self, recurrence: usize, left: &Form, right: &Form, excess: &Form) -> Result<Vec<Form>> {
        let offsets = 0..self.terms.recurrences[recurrence].order() as i64;
        let mut gap = |offset| {
            let [left, right] =
                [self.terms.term(recurrence, &left.plus(offset))?, self.terms.term(recurrence, &right.plus(offset))?];
            Ok(&(&left - &right) - excess)
        };
        offsets.map(&mut gap).collect()
    }

    /// Equal indices give equal terms.
    fn coincide(&mut self, recurrence: usize, left: &Form, right: &Form) -> Result<()> {
        let is_same = self.terms.equal(left, right);
        if is_same != Formula::FALSE {
            let gaps = self.gaps(recurrence, left, right, &Form::constant(0))?;
            let are_equal: Vec<_> = gaps.iter().map(|gap| self.terms.is(gap, 0)).collect();
            self.add(&[is_same], &are_equal);
        }
        Ok(())
    }

    /// Where the terms rise, each step adds 1 at least.
    fn exceed(&mut self, recurrence: usize, later: &Form, earlier: &Form) -> Result<()> {
        let rises_from = self.terms.recurrences[recurrence].rises_from;
        let premises = [self.terms.at_least(earlier, rises_from), self.terms.at_most(earlier, later)];
        let gaps = self.gaps(recurrence, later, earlier, &(later - earlier))?;
        let are_larger: Vec<_> = gaps.into_iter().map(|gap| self.terms.non_negative(gap)).collect();
        self.add(&premises, &are_larger);
        Ok(())
    }

    fn term(&mut self, recurrence: usize, index: &Form) -> Result<()> {
        let sequence = &self.terms.recurrences[recurrence];
        let (from, rises_from) = (sequence.from, sequence.rises_from);
        for small in from - 2..rises_from + TABLE {
            self.coincide(recurrence, index, &Form::constant(small))?;
        }
        self.exceed(recurrence, &index.plus(-TABLE), &Form::constant(rises_from))
    }

    fn fold(&mut self, own: &Form, fold: &Fold, low: &Form, high: &Form) -> Result<()> {
        let terms = &mut *self.terms;
        let is_empty = terms.less(high, low);
        match fold.reduction {
            Reduction::Sum | Reduction::Product => {
                let is_neutral = terms.is(own, (fold.reduction == Reduction::Product).into());
                self.add(&[is_empty], &[is_neutral]);
            }
            Reduction::First => {
                let body = terms.body_at(fold, own)?;
                let [is_found, is_positive, is_low] =
                    [terms.at_most(own, high), terms.at_least(&body, 1), terms.equal(own, low)];
                self.encloses(&[!is_empty], low, own, &high.plus(2));
                self.add(&[is_empty], &[is_low]);
                self.add(&[is_found], &[is_positive]);
            }
            Reduction::Max => {
                // The maximum is attained.
                let index = terms.open()?;
                let value = terms.body_at(fold, &index.into())?;
                let is_attained = terms.equal(&value, own);
                let search = Fold { reduction: Reduction::First, index, body: terms.indicator(is_attained)? };
                let place = terms.close(&search, low, high)?;
                let is_found = terms.at_most(&place, high);
                self.add(&[!is_empty], &[is_found]);
            }
        }
        Ok(())
    }

    fn of_two(&mut self, first: Unknown, second: Unknown) -> Result<()> {
        let atoms = [first, second].map(|atom| self.terms.atom(atom).clone());
        let [Atom::Apply(head, left), Atom::Apply(other_head, right)] = atoms.each_ref().map(|atom| &**atom) else {
            return Ok(());
        };
        if head != other_head || left.len() != right.len() {
            return Ok(());
        }
        let (first, second) = (&Form::from(first), &Form::from(second));
        if let &Head::Term(recurrence) = head {
            let (left, right) = (&left[0], &right[0]);
            for distance in -NEAR..=NEAR {
                self.coincide(recurrence, left, &right.plus(distance))?;
            }
            // Starting further back bounds the ratio of the two terms more closely.
            self.exceed(recurrence, &left.plus(-2), &right.plus(NEAR - 1))?;
            return self.exceed(recurrence, &right.plus(-2), &left.plus(NEAR - 1));
        }
        if *head == Head::Builtin(F::Multiply) {
            self.products([first, second], left.clone(), right.clone());
            return Ok(());
        }
        let are_same: Vec<_> = left.iter().zip(right).map(|(left, right)| self.terms.equal(left, right)).collect();
        let is_equal = self.terms.equal(first, second);
        self.add(&are_same, &[is_equal]);
        if let (Head::Builtin(F::Power), Some(base)) = (head, left.first().and_then(growing_base))
            && left[0] == right[0]
        {
            self.powers(base, [first, &left[1]], [second, &right[1]]);
            self.powers(base, [second, &right[1]], [first, &left[1]]);
        }
        Ok(())
    }

    /// Two products are equal if the factors that they do not share are, in either order.
    fn products(&mut self, [first, second]: [&Form; 2], mut left: Vec<Form>, mut right: Vec<Form>) {
        left.retain(|factor| right.iter().position(|other| other == factor).map(|place| right.remove(place)).is_none());
        for _ in (0..left.len()).filter(|_| left.len() <= 2) {
            let are_same: Vec<_> = left.iter().zip(&right).map(|(left, right)| self.terms.equal(left, right)).collect();
            let is_equal = self.terms.equal(first, second);
            self.add(&are_same, &[is_equal]);
            right.reverse();
        }
    }

    /// Each is a power of `base` and its exponent.
    fn powers(&mut self, base: &IBig, [larger, later]: [&Form; 2], [smaller, earlier]: [&Form; 2]) {
        let is_natural = self.terms.at_least(earlier, 0);
        for distance in 1..=NEAR + 1 {
            let compare = if distance <= NEAR { Terms::equal } else { Terms::at_most };
            let is_apart = compare(self.terms, &earlier.plus(distance), later);
            let ratio = compare(self.terms, &smaller.times(&base.pow(distance as usize)), larger);
            self.add(&[is_natural, is_apart], &[ratio]);
        }
    }
}

/// The base of a power, if it is a constant that makes the powers grow.
fn growing_base(base: &Form) -> Option<&IBig> {
    base.as_constant().filter(|&base| *base > IBig::ONE)
}
