//! Linear recurrences that grow, such as the Fibonacci numbers, extended to all integers.

use std::cell::RefCell;

use upto_lang::DefId;
use upto_number::{IBig, RemEuclid};

/// How far from its first terms a recurrence is followed.
const FARTHEST: i64 = 5000;
const MOST_ORDER: usize = 8;
/// Its terms must start to rise within this many.
const RISES_WITHIN: i64 = 60;
const LONGEST_PERIOD: usize = 240;

/// `X(t) == c1*X(t - 1) + ... + ck*X(t - k)`. No coefficient is negative and `ck` is 1, so it also runs backwards.
#[derive(Clone, Debug)]
pub struct Recurrence {
    /// The function that equals it from `from` on; `None` for `fib`, which does everywhere.
    pub function: Option<DefId>,
    pub from: i64,
    /// `X(t + 1) > X(t)` for all `t` from this one on.
    pub rises_from: i64,
    pub coefficients: Vec<u8>,
    /// The terms so far, from `from` upwards.
    terms: RefCell<Vec<IBig>>,
}

impl Recurrence {
    pub fn fibonacci() -> Self {
        Self {
            function: None,
            from: 0,
            rises_from: 2,
            coefficients: vec![1, 1],
            terms: vec![IBig::ZERO, IBig::ONE].into(),
        }
    }

    /// `None` unless the coefficients are as required and the terms soon rise.
    pub fn new(function: DefId, from: i64, coefficients: &[u8], first: Vec<IBig>) -> Option<Self> {
        let order = coefficients.len();
        if !(2..=MOST_ORDER).contains(&order) || coefficients.last() != Some(&1) || first.len() != order {
            return None;
        }
        let recurrence = Self {
            function: Some(function),
            from,
            rises_from: from,
            coefficients: coefficients.into(),
            terms: first.into(),
        };
        // The differences obey the recurrence too, so once `order` in a row are positive, all later ones are.
        let rises = |t: i64| recurrence.value(&t.into()) < recurrence.value(&(t + 1).into());
        let rises_from = (from..from + RISES_WITHIN).find(|&start| (start..).take(order).all(rises))?;
        Some(Self { rises_from, ..recurrence })
    }

    pub fn order(&self) -> usize {
        self.coefficients.len()
    }

    /// `None` if the index is too far out.
    pub fn value(&self, index: &IBig) -> Option<IBig> {
        let distance = index - self.from;
        let mut terms = self.terms.borrow_mut();
        let Ok(place) = usize::try_from(&distance) else {
            return Some(self.weights(&distance)?.iter().zip(terms.iter()).map(|(weight, term)| weight * term).sum());
        };
        while terms.len() <= place.min(FARTHEST as usize) {
            let next = next_term(&self.coefficients, &terms);
            terms.push(next);
        }
        terms.get(place).cloned()
    }

    /// The `w` for which `X(t + shift) == w0*X(t) + w1*X(t + 1) + ...`. `None` if the shift is too far.
    pub fn weights(&self, shift: &IBig) -> Option<Vec<IBig>> {
        let shift = i64::try_from(shift).ok().filter(|shift| (-FARTHEST..=FARTHEST).contains(shift))?;
        let order = self.order();
        let mut weights = vec![IBig::ZERO; order];
        weights[0] = IBig::ONE;
        // X(t + order) is X(t), plus `middle(place)` times X(t + place) for each place between.
        let middle = |place: usize| self.coefficients[order - 1 - place];
        for _ in 0..shift {
            weights.rotate_right(1);
            let top = weights[0].clone();
            (1..order).for_each(|place| weights[place] += &top * middle(place));
        }
        for _ in shift..0 {
            let bottom = weights[0].clone();
            (1..order).for_each(|place| weights[place] -= &bottom * middle(place));
            weights.rotate_left(1);
        }
        Some(weights)
    }

    pub fn residues(&self, modulus: u16) -> Option<Residues> {
        Residues::of(&self.coefficients, &self.terms.borrow()[..self.order()], modulus)
    }
}

fn next_term<C: Clone + Into<IBig>>(coefficients: &[C], terms: &[IBig]) -> IBig {
    coefficients.iter().zip(terms.iter().rev()).map(|(coefficient, term)| coefficient.clone().into() * term).sum()
}

/// After `skipped` terms, the remainders are `cycle` over and over.
pub struct Residues {
    pub skipped: usize,
    pub cycle: Vec<IBig>,
}

impl Residues {
    /// For any linear recurrence with these first terms. `None` if the period is long.
    pub fn of<C: Clone + Into<IBig>>(coefficients: &[C], first: &[IBig], modulus: u16) -> Option<Self> {
        let reduced = |term: &IBig| IBig::from(term.rem_euclid(IBig::from(modulus)));
        (modulus > 1).then_some(())?;
        let mut terms: Vec<_> = first.iter().map(reduced).collect();
        for count in 1..=LONGEST_PERIOD {
            terms.push(reduced(&next_term(coefficients, &terms)));
            if let Some(skipped) = terms.windows(first.len()).take(count).position(|window| *window == terms[count..]) {
                return Some(Self { skipped, cycle: terms[skipped..count].into() });
            }
        }
        None
    }
}
