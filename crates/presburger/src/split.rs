//! Chooses a linear form on which to split, so as to leave a fractional point out. Any choice is sound.
//!
//! Splitting on the unknowns alone can go on for ever, as on `2*x == 2*y + 1`. So the forms that the point lies on are
//! brought into Hermite normal form, which shows the direction in which no integer fits (Dillig, Dillig and Aiken,
//! 2009).

use crate::row::{Attempt, Row, gcd, plus_product, times};
use crate::simplex::{Point, Variable};

/// A range with at most this many values is taken apart, since equations say more about divisibility.
const NARROW: i128 = 12;

/// The cases `form <= at_most` and `form > at_most`.
pub struct Split {
    pub form: Row,
    pub at_most: i128,
}

/// A basis of the integer forms in the unknowns, and the bounded forms in terms of it.
struct Lattice {
    /// Each as its coefficients on the unknowns, followed by the numerator of its value.
    basis: Vec<Vec<i128>>,
    /// The members of the basis whose values the forms taken so far leave free.
    free: Vec<usize>,
    forms: Vec<Vec<i128>>,
}

impl Lattice {
    /// Adds `factor` times the member `source` of the basis to the member `target`.
    fn shear(&mut self, target: usize, factor: i128, source: usize) -> Attempt<()> {
        for place in 0..self.basis[target].len() {
            self.basis[target][place] = plus_product(self.basis[target][place], self.basis[source][place], factor)?;
        }
        for form in self.forms.iter_mut().filter(|form| form[target] != 0) {
            form[source] = plus_product(form[source], form[target], -factor)?;
        }
        Ok(())
    }

    /// Runs Euclid's algorithm until a form has only one free member, which its value then fixes. Gives that member.
    fn fix(&mut self, form: usize) -> Attempt<Option<usize>> {
        loop {
            let present = self.free.iter().copied().filter(|&member| self.forms[form][member] != 0);
            let Some(least) = present.clone().min_by_key(|&member| self.forms[form][member].abs()) else {
                return Ok(None);
            };
            let is_alone = present.count() == 1;
            for other in (0..self.basis.len()).filter(|&other| other != least) {
                match self.forms[form][other] / self.forms[form][least] {
                    0 => {}
                    quotient => self.shear(least, quotient, other)?,
                }
            }
            if is_alone {
                self.free.retain(|&member| member != least);
                return Ok(Some(least));
            }
        }
    }

    /// The free part of a form divided by its content, in the layout of `basis`; and that content.
    fn free_part(&self, form: usize) -> Attempt<(Vec<i128>, i128)> {
        let content = self.free.iter().fold(0, |content, &member| gcd(content, self.forms[form][member]));
        let mut part = vec![0; self.basis.len() + 1];
        for &member in self.free.iter().filter(|&&member| content > 1 && self.forms[form][member] != 0) {
            for (sum, &entry) in part.iter_mut().zip(&self.basis[member]) {
                *sum = plus_product(*sum, entry, self.forms[form][member] / content)?;
            }
        }
        Ok((part, content))
    }
}

/// `None` if the point is integral. `unknowns` are the variables that stand for those, ascending; `turn` counts splits.
pub fn choose(variables: &[Variable], unknowns: &[usize], point: &Point, turn: usize) -> Attempt<Option<Split>> {
    let Point { numerators, denominator } = point;
    let is_fractional = |variable: usize| numerators[variable] % denominator != 0;
    let fractional: Vec<_> = unknowns.iter().copied().filter(|&unknown| is_fractional(unknown)).collect();
    if fractional.is_empty() {
        return Ok(None);
    }
    let split_on = |member: &[i128]| {
        let numerator = member[unknowns.len()];
        let form = unknowns.iter().copied().zip(member.iter().copied()).filter(|term| term.1 != 0);
        (numerator % denominator != 0)
            .then(|| Split { form: form.collect(), at_most: numerator.div_euclid(*denominator) })
    };
    let width =
        |index: usize| variables[index].lower.zip(variables[index].upper).map(|(low, high)| high.value - low.value);
    let mut bounded: Vec<_> =
        (0..variables.len()).filter(|&index| variables[index].lower.or(variables[index].upper).is_some()).collect();
    bounded.sort_by_key(|&index| width(index).unwrap_or(i128::MAX));
    let equations = bounded.partition_point(|&index| width(index) == Some(0));
    let dense = |form: &Row| {
        let mut entries = vec![0; unknowns.len()];
        form.iter().for_each(|term| entries[unknowns.partition_point(|&unknown| unknown < term.0)] = term.1);
        entries
    };
    let mut lattice = Lattice {
        basis: unknowns
            .iter()
            .map(|&unknown| [dense(&variables[unknown].form), vec![numerators[unknown]]].concat())
            .collect(),
        free: (0..unknowns.len()).collect(),
        forms: bounded.iter().map(|&index| dense(&variables[index].form)).collect(),
    };
    for form in 0..equations {
        if let Some(split) = lattice.fix(form)?.and_then(|member| split_on(&lattice.basis[member])) {
            return Ok(Some(split));
        }
    }

    // How far each other form is from its lower bound and its upper, as numerators.
    let slack = |form: usize| -> Attempt<[i128; 2]> {
        let (variable, numerator) = (&variables[bounded[form]], numerators[bounded[form]]);
        let distance = |bound: Option<crate::simplex::Bound>| {
            bound.map_or(Ok(i128::MAX), |bound| plus_product(numerator, bound.value, -denominator).map(i128::abs))
        };
        Ok([distance(variable.lower)?, distance(variable.upper)?])
    };
    // The equations may leave a form only one residue class, to which its bound can be rounded.
    for form in equations..bounded.len() {
        let ((part, content), [below, above]) = (lattice.free_part(form)?, slack(form)?);
        let excess = part[unknowns.len()].rem_euclid(*denominator);
        if excess != 0 && (times(excess, content)? > below || times(denominator - excess, content)? > above) {
            return Ok(split_on(&part));
        }
    }
    let narrow = bounded[equations..].iter().filter(|&&index| width(index).is_some_and(|width| width < NARROW));
    let mut narrow = narrow
        .map(|&index| &variables[index])
        .filter(|variable| variable.form.iter().any(|term| is_fractional(term.0)));
    if let Some(Variable { form, lower: Some(low), upper: Some(high), .. }) = narrow.next() {
        return Ok(Some(Split { form: form.clone(), at_most: low.value + (high.value - low.value) / 2 }));
    }
    for form in (equations..bounded.len()).filter(|_| turn % 3 == 2) {
        if slack(form)?.contains(&0)
            && let Some(split) = lattice.fix(form)?.and_then(|member| split_on(&lattice.basis[member]))
        {
            return Ok(Some(split));
        }
    }
    let unknown = fractional[turn % fractional.len()];
    let plain = Split { form: vec![(unknown, 1)], at_most: numerators[unknown].div_euclid(*denominator) };
    let of_basis = lattice.free.iter().filter(|_| turn % 3 == 1).find_map(|&member| split_on(&lattice.basis[member]));
    Ok(of_basis.or(Some(plain)))
}
