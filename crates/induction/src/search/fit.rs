//! Finds the linear relations that hold between terms at some points. It works modulo a prime, so they are guesses.

use std::collections::BTreeMap;

use upto_number::{Gcd, IBig, RemEuclid};
use upto_presburger::{Form, Formula, Unknown};

use crate::Result;
use crate::check::Theory;

const PRIME: u64 = (1 << 61) - 1;
/// The largest numerator or denominator that is believed.
const MOST: i128 = 1 << 24;
const MOST_ROWS: usize = 400;
const STEPS_FOR_A_COLUMN: u64 = 3_000_000;

pub type Sample = Vec<(Unknown, IBig)>;

fn times(a: u64, b: u64) -> u64 {
    (u128::from(a) * u128::from(b) % u128::from(PRIME)) as u64
}

/// Runs Euclid's algorithm on the prime and a residue, down to the first remainder that is at most `most`. Gives that
/// remainder, and what the residue is multiplied by to give it.
fn euclid(residue: u64, most: i128) -> (i128, i128) {
    let (mut earlier, mut later) = ((i128::from(PRIME), 0), (i128::from(residue), 1));
    while later.0 > most {
        let quotient = earlier.0 / later.0;
        (earlier, later) = (later, (earlier.0 - quotient * later.0, earlier.1 - quotient * later.1));
    }
    later
}

/// The independent columns so far. Each is followed by the combination of the original columns that it is.
struct Basis {
    rows: usize,
    width: usize,
    /// Each has a 1 at its pivot.
    vectors: Vec<(usize, Vec<u64>)>,
}

impl Basis {
    /// Gives the combination of this column and earlier ones that is zero, if there is one.
    fn add(&mut self, place: usize, mut vector: Vec<u64>) -> Option<Vec<u64>> {
        vector.resize(self.rows + self.width, 0);
        vector[self.rows + place] = 1;
        for (pivot, other) in &self.vectors {
            let factor = PRIME - vector[*pivot];
            if factor != PRIME {
                vector.iter_mut().zip(other).for_each(|(own, other)| *own = (*own + times(factor, *other)) % PRIME);
            }
        }
        let Some(pivot) = vector[..self.rows].iter().position(|&entry| entry != 0) else {
            return Some(vector.split_off(self.rows));
        };
        let inverse = euclid(vector[pivot], 1).1.rem_euclid(PRIME.into()) as u64;
        self.vectors.push((pivot, vector.into_iter().map(|entry| times(entry, inverse)).collect()));
        None
    }
}

/// The combination as a form with small integer coefficients.
fn lifted(combination: &[u64], columns: &[Form]) -> Option<Form> {
    let (mut form, mut denominator) = (Form::constant(0), IBig::ONE);
    for (&residue, column) in combination.iter().zip(columns).filter(|(residue, _)| **residue != 0) {
        let (numerator, own) = euclid(residue, MOST);
        (own.abs() <= MOST).then_some(())?;
        let scale = IBig::from(own) / IBig::from((&denominator).gcd(IBig::from(own)));
        denominator *= &scale;
        form = form.combined(&scale, column, &(&denominator / own * numerator));
    }
    Some(form)
}

/// The points on which some terms take one set of values.
pub struct Class<'s> {
    pub conditions: Vec<Formula>,
    pub samples: Vec<&'s Sample>,
}

impl Theory<'_> {
    /// For each target, an equation that gives it by the features and the earlier targets, if there is one.
    pub fn fit(&mut self, features: &[Form], targets: &[Form], samples: &[&Sample]) -> Result<Vec<Option<Formula>>> {
        let samples: Vec<_> = samples.iter().step_by(samples.len() / MOST_ROWS + 1).collect();
        let columns = [features, targets].concat();
        let mut basis = Basis { rows: samples.len(), width: columns.len(), vectors: Vec::new() };
        let mut equations = Vec::new();
        for (place, column) in columns.iter().enumerate() {
            self.meter.spend((samples.len() * place) as u64)?;
            let mut evaluation = self.evaluation(STEPS_FOR_A_COLUMN);
            let residue = |sample: &&&Sample| {
                u64::try_from(evaluation.value(column, sample).ok()?.rem_euclid(IBig::from(PRIME))).ok()
            };
            let combination =
                samples.iter().map(residue).collect::<Option<_>>().and_then(|vector| basis.add(place, vector));
            if place >= features.len() {
                let form = combination.and_then(|combination| lifted(&combination, &columns));
                equations.push(form.map(|form| self.terms.is(&form, 0)));
            }
        }
        Ok(equations)
    }

    /// Sorts the samples by the values of these terms.
    pub fn classes<'s>(&mut self, keys: &[Form], samples: &'s [Sample]) -> Vec<Class<'s>> {
        let (mut evaluation, mut classes) = (self.evaluation(u64::MAX), BTreeMap::<_, Vec<_>>::new());
        for sample in samples {
            classes.entry(evaluation.values(keys, sample).unwrap_or_default()).or_default().push(sample);
        }
        let class = |(values, samples): (Vec<IBig>, _)| {
            let condition = |(key, value): (&Form, IBig)| self.terms.equal(key, &Form::constant(value));
            Class { conditions: keys.iter().zip(values).map(condition).collect(), samples }
        };
        classes.into_iter().rev().map(class).collect()
    }
}
