//! Guesses lemmas about the sequences in a claim from their first values.

use std::rc::Rc;

use upto_lang::Type;
use upto_number::IBig;
use upto_presburger::{Form, Formula, Unknown};
use upto_report::induction::Sort;

use super::attempt::Effort;
use super::fit::Sample;
use super::lemmas::Candidate;
use super::profile::{Profile, Role, declare_anew};
use super::refine::quotient;
use super::shape::{calls_in, comparisons};
use super::triggers::is_call;
use super::{Search, soft};
use crate::Result;
use crate::check::statement::Rule;
use crate::check::substitute::Substitution;
use crate::check::terms::{Atom, Bodies, Head, OrderedSet, Terms};

const VALUES: i64 = 2000;
const FEWEST_VALUES: usize = 12;
const STEPS_FOR_VALUES: u64 = 6_000_000;
const MOST_SEQUENCES: usize = 8;
const MOST_GUESSES: usize = 40;
/// The largest constant in a bound on a difference.
const SMALL: i128 = 40;
const DENOMINATORS: [i128; 5] = [1, 2, 3, 5, 8];
const LONGEST_PERIOD: usize = 12;
/// A guess may fail at this many first values.
const EXCEPTIONS: i64 = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// Closed forms, and linear relations between sequences.
    Equations,
    /// `g(f(n))` against `n`, for a closed form `g` of the spec.
    Inverses,
    /// `q*f(n) <= p*n + c`, and the like from below.
    Slopes,
    /// Bounds on `f(n) - f(n - 1)`, and on each side of a comparison in the claim against the other.
    Differences,
    /// `f(n) % m` as a periodic sequence.
    Residues,
    /// `f(m)` against `f(n)`, for any `m <= n`.
    Monotony,
}

impl Family {
    pub const ALL: [Self; 6] =
        [Self::Equations, Self::Inverses, Self::Slopes, Self::Differences, Self::Residues, Self::Monotony];

    pub fn efforts(self) -> &'static [Effort] {
        if self == Self::Slopes { Effort::PLAIN } else { Effort::FOR_A_GUESS }
    }
}

/// A function with all arguments but one fixed, or a fold, as a term in `n`.
pub struct Sequence {
    term: Form,
    from: i64,
    measure: Vec<Form>,
}

/// What guesses are made from.
pub struct Material {
    n: Unknown,
    functions: Vec<Rc<Profile>>,
    sequences: Vec<Sequence>,
    /// The atoms of the spec that have one variable, with that variable.
    pub terms: Vec<(Unknown, Unknown)>,
    /// What the claim compares with 0, where that is a term in `n`.
    comparisons: Vec<Form>,
    /// Where the claim starts.
    from: i64,
    moduli: Vec<u16>,
}

/// The greatest value, if the first eighth of the values reach it.
fn settled_maximum(values: impl ExactSizeIterator<Item = i128> + Clone) -> Option<i128> {
    let early = values.clone().take(values.len() / 8 + 1).max();
    values.max().filter(|&most| Some(most) == early)
}

impl Search<'_, '_> {
    /// The first rule, if there is one, is the claim.
    pub(super) fn material(&mut self, rules: &[Rc<Rule>], functions: &[Rc<Profile>]) -> Result<Material> {
        let n = declare_anew(&mut self.theory, &mut Vec::new(), "n", Sort::Integer)?;
        let terms = &self.theory.terms;
        let mut atoms: OrderedSet<_> = rules.iter().flat_map(|rule| terms.atoms_in(rule.shows, Bodies::Skip)).collect();
        let mut moduli: OrderedSet<_> = atoms.iter().filter_map(|&atom| Some(quotient(terms, atom)?.1)).collect();
        for profile in functions {
            let own = terms.atoms_in(&profile.value, Bodies::Skip);
            let of_calls = |&atom: &Unknown| {
                quotient(terms, atom).filter(|(form, _)| !calls_in(terms, *form).is_empty()).map(|(_, modulus)| modulus)
            };
            moduli.extend(own.iter().filter_map(of_calls));
            atoms.extend(own.into_iter().filter(|&atom| calls_in(terms, &Form::from(atom)).is_empty()));
        }
        let with_variable = |&atom: &Unknown| match (&**terms.atom(atom), &terms.variables_in(&Form::from(atom))[..]) {
            (Atom::Apply(head, _), &[variable])
                if !matches!(head, Head::Defined(_))
                    && !self.theory.is_truth(variable)
                    && !self.theory.is_truth(atom) =>
            {
                Some((variable, atom))
            }
            _ => None,
        };
        let mut material = Material {
            n,
            functions: functions.into(),
            sequences: Vec::new(),
            terms: atoms.iter().filter_map(with_variable).take(24).collect(),
            comparisons: Vec::new(),
            from: 0,
            moduli: moduli.into_iter().collect(),
        };
        for profile in functions {
            material.sequences.extend(soft(self.sequences_of(profile, n))?.into_iter().flatten());
        }
        material.sequences.extend(soft(self.folds_of(&atoms, n))?.into_iter().flatten());
        material.sequences.truncate(MOST_SEQUENCES);
        if let Some(claim) = rules.first()
            && let [variable] = claim.variables[..]
        {
            let mut forms = OrderedSet::default();
            comparisons(&self.theory.terms, claim.shows, &mut forms);
            material.comparisons =
                Substitution::of(vec![(variable, n.into())]).forms(&mut self.theory.terms, &Vec::from_iter(forms))?;
            material.from = self.theory.ends_of(variable, claim.given)[0].unwrap_or(0);
        }
        Ok(material)
    }

    fn sequences_of(&mut self, profile: &Profile, n: Unknown) -> Result<Vec<Sequence>> {
        let [free] = profile.with_role(|role| *role == Role::Free)[..] else { return Ok(Vec::new()) };
        let points: Vec<_> = profile.samples.iter().map(|(values, _)| profile.point(values)).collect();
        let from = self.theory.least(&free.into(), &points).unwrap_or(0);
        let mut sequences = Vec::new();
        for (entry, setting) in
            profile.entries.iter().flat_map(|entry| profile.settings().into_iter().map(move |setting| (entry, setting)))
        {
            let mut pairs = [&entry[..], &[(free, n.into())]].concat();
            pairs.extend(setting.into_iter().map(|(variable, value)| (variable, Form::constant(value))));
            pairs.extend(
                profile
                    .with_role(|role| *role == Role::Accumulator)
                    .into_iter()
                    .map(|variable| (variable, Form::constant(0))),
            );
            let (terms, mut fixed) = (&mut self.theory.terms, Substitution::of(pairs));
            let mut measure = vec![Form::from(n).plus(-from.min(0))];
            if let Some(domain) = profile
                .domain
                .as_ref()
                .filter(|domain| domain.measure.last().is_some_and(|last| last.as_constant().is_some()))
            {
                measure = fixed.forms(terms, &domain.measure)?;
            }
            sequences.push(Sequence { term: fixed.form(terms, &profile.call)?, from, measure });
        }
        Ok(sequences)
    }

    /// Each fold with a constant lower end and no other variable, as a term in its upper end.
    fn folds_of(&mut self, atoms: &OrderedSet<Unknown>, n: Unknown) -> Result<Vec<Sequence>> {
        let (terms, mut found) = (&mut self.theory.terms, OrderedSet::default());
        for &atom in atoms.iter().filter(|&&atom| is_call(terms.atom(atom))).collect::<Vec<_>>() {
            if let Atom::Apply(Head::Fold(fold), ends) = &*terms.atom(atom).clone()
                && let Some(Ok(low @ -100..=100)) = ends[0].as_constant().map(i64::try_from)
                && terms.variables_in(&fold.body).is_empty()
            {
                let index = terms.open()?;
                let fold = crate::check::terms::Fold { index, body: terms.body_at(fold, &index.into())?, ..*fold };
                found.insert((
                    terms.close(&fold, &ends[0], &n.into())?,
                    low - i64::from(fold.reduction != crate::check::terms::Reduction::Max),
                ));
            }
        }
        Ok(found
            .into_iter()
            .map(|(term, from)| Sequence { term, from, measure: vec![Form::from(n).plus(-from.min(0))] })
            .collect())
    }

    /// The first values of a term in `n`, as many as are quick to compute.
    fn values(&mut self, n: Unknown, term: &Form, from: i64) -> Vec<IBig> {
        let mut evaluation = self.theory.evaluation(STEPS_FOR_VALUES);
        (from..from + VALUES).map_while(|value| evaluation.value(term, &[(n, value.into())]).ok()).collect()
    }

    /// `None` unless there are enough values, and all fit in a word.
    fn small_values(&mut self, n: Unknown, term: &Form, from: i64) -> Option<Vec<i128>> {
        let values: Option<Vec<_>> =
            self.values(n, term, from).iter().map(|value| i64::try_from(value).ok().map(i128::from)).collect();
        values.filter(|values| values.len() >= FEWEST_VALUES)
    }

    /// The lemma that the formulas hold for `n >= from`, or if need be from a little later.
    fn about_n(&mut self, n: Unknown, from: i64, holds: &[Formula], measure: &[Form]) -> Result<Option<Candidate>> {
        for from in (from..=from + EXCEPTIONS).filter(|_| holds.iter().any(|&part| part != Formula::TRUE)) {
            let given = self.theory.terms.at_least(&n.into(), from);
            let Some((says, rule)) = soft(self.stated(&[n], &[given], holds))? else { break };
            if let Some(mut candidate) = soft(self.with_base(says, rule))? {
                candidate.lemma.measure = measure.into();
                return Ok(Some(candidate));
            }
        }
        Ok(None)
    }

    /// The constant bounds that a term seems to have.
    fn settled_bounds(&mut self, n: Unknown, term: &Form, from: i64) -> Vec<Formula> {
        let values = self.values(n, term, from);
        let clipped = |value: &IBig| {
            i128::try_from(value.clone().clamp((-2 * SMALL).into(), (2 * SMALL).into())).unwrap_or_default()
        };
        let bound = |sign: i128| {
            let most = settled_maximum(values.iter().map(|value| sign * clipped(value)))
                .filter(|most| most.abs() <= SMALL && values.len() >= FEWEST_VALUES)?;
            Some(self.theory.terms.at_most(&term.times(&sign.into()), &Form::constant(most)))
        };
        let bounds: Vec<_> = [-1, 1].into_iter().filter_map(bound).collect();
        match values.iter().all(|value| *value == values[0]) && !bounds.is_empty() {
            true => vec![self.theory.terms.equal(term, &Form::constant(values[0].clone()))],
            false => bounds,
        }
    }

    pub(super) fn guesses(&mut self, family: Family, material: &Material) -> Result<Vec<Candidate>> {
        let (n, mut guesses) = (material.n, Vec::new());
        if family == Family::Equations {
            for profile in &material.functions {
                guesses.extend(soft(self.general_equation(profile, material))?.flatten());
            }
        }
        if family == Family::Differences {
            for form in material.comparisons.iter().filter(|form| form.terms().len() > 1) {
                for bound in self.settled_bounds(n, form, material.from) {
                    guesses.extend(self.about_n(
                        n,
                        material.from,
                        &[bound],
                        &[Form::from(n).plus(-material.from.min(0))],
                    )?);
                }
            }
        }
        for (place, sequence) in material.sequences.iter().enumerate() {
            let is_truth = sequence.term.variables().any(|call| self.theory.is_truth(call));
            let statements = match family {
                Family::Residues => self.residues(material, sequence, is_truth),
                _ if is_truth => continue,
                Family::Equations => self.relations(material, place),
                Family::Inverses => self.inverses(n, sequence),
                Family::Slopes => Ok(self.slopes(n, sequence)),
                Family::Differences => self.differences(material, place),
                Family::Monotony => {
                    guesses.extend(soft(self.monotony(n, sequence))?.flatten());
                    continue;
                }
            };
            for holds in soft(statements)?.unwrap_or_default() {
                guesses.extend(self.about_n(n, sequence.from, &holds, &sequence.measure)?);
            }
        }
        let mut seen = OrderedSet::default();
        guesses.retain(|guess| !self.knows(&guess.lemma.rule) && seen.insert(guess.lemma.rule.clone()));
        guesses.truncate(MOST_GUESSES);
        Ok(guesses)
    }

    /// The sequence by known terms, and by the sequences before it.
    fn relations(&mut self, material: &Material, place: usize) -> Result<Vec<Vec<Formula>>> {
        let (n, Sequence { term, .. }) = (material.n, &material.sequences[place]);
        let is_unknown = |terms: &Terms, form: &Form| {
            terms
                .atoms_in(form, Bodies::Skip)
                .iter()
                .any(|&atom| matches!(**terms.atom(atom), Atom::Apply(Head::Call(_) | Head::Fold(_), _)))
        };
        let mut features = self.terms_at(material, n, is_unknown)?;
        for earlier in &material.sequences[..place] {
            features.extend([earlier.term.clone(), self.at(n, &earlier.term, Form::from(n).plus(-1))?]);
        }
        let from = material.sequences[..=place].iter().map(|own| own.from).max().unwrap_or(0) + EXCEPTIONS;
        let count = self.values(n, term, from).len().min(3 * features.len() + 40);
        features.truncate(count.saturating_sub(8));
        let samples: Vec<Sample> = (from..).take(count).map(|value| vec![(n, value.into())]).collect();
        let equation = self.theory.fit(&features, std::slice::from_ref(term), &samples.iter().collect::<Vec<_>>())?;
        Ok(equation.into_iter().flatten().map(|equation| vec![equation]).collect())
    }

    fn at(&mut self, n: Unknown, term: &Form, value: Form) -> Result<Form> {
        Substitution::of(vec![(n, value)]).form(&mut self.theory.terms, term)
    }

    fn inverses(&mut self, n: Unknown, sequence: &Sequence) -> Result<Vec<Vec<Formula>>> {
        let (program, term) = (self.theory.program, &sequence.term);
        let mut statements = Vec::new();
        for (id, definition) in program.definitions.iter().enumerate().take(50) {
            if definition.arity != 1 || definition.result != Type::Number || self.theory.recurs(upto_lang::DefId(id)) {
                continue;
            }
            let text = format!("{}({})", definition.name, self.theory.print_atom(n));
            let Some(other) = soft(self.theory.read_term(&[n], &text))? else { continue };
            if !calls_in(&self.theory.terms, &other).is_empty() {
                continue;
            }
            for composed in
                [self.at(n, term, other.clone())?, self.at(n, &other, term.clone())?, self.at(n, &other, term.plus(1))?]
            {
                let bounds = self.settled_bounds(n, &(&composed - &n.into()), sequence.from + 1);
                statements.push(bounds);
            }
        }
        Ok(statements)
    }

    /// For each size of denominator, the closest line above the sequence and the closest below.
    fn slopes(&mut self, n: Unknown, sequence: &Sequence) -> Vec<Vec<Formula>> {
        let Some(values) = self.small_values(n, &sequence.term, sequence.from) else { return Vec::new() };
        let (from, mut lines) = (i128::from(sequence.from), OrderedSet::default());
        let points = (0..values.len()).map(|place| (from + place as i128, values[place]));
        for sign in [1, -1] {
            let mut best: Option<(i128, i128, i128)> = None;
            for denominator in 1..=DENOMINATORS[DENOMINATORS.len() - 1] {
                let late = points.clone().skip(values.len() / 8).filter(|(n, _)| *n > 0);
                let steepest = late.map(|(n, value)| (sign * value * denominator).div_euclid(n)).max().unwrap_or(0);
                for numerator in
                    [steepest, steepest + 1].into_iter().filter(|numerator| numerator.abs() <= SMALL * denominator)
                {
                    let is_closer = best.is_none_or(|(p, q, _)| numerator * q < p * denominator);
                    if let Some(most) =
                        settled_maximum(points.clone().map(|(n, value)| sign * value * denominator - numerator * n))
                            .filter(|_| is_closer)
                    {
                        best = Some((numerator, denominator, most));
                    }
                }
                if let Some((numerator, own, most)) = best.filter(|_| DENOMINATORS.contains(&denominator)) {
                    let line = Form::constant(most).plus_times(&numerator.into(), &n.into());
                    lines.insert(self.theory.terms.at_most(&sequence.term.times(&(sign * own).into()), &line));
                }
            }
        }
        lines.into_iter().map(|line| vec![line]).collect()
    }

    fn differences(&mut self, material: &Material, place: usize) -> Result<Vec<Vec<Formula>>> {
        let (n, Sequence { term, from, .. }) = (material.n, &material.sequences[place]);
        let before = self.at(n, term, Form::from(n).plus(-1))?;
        let mut statements = vec![self.settled_bounds(n, &(term - &before), from + 1)];
        if statements[0].len() == 2 {
            statements.extend(statements[0].clone().into_iter().map(|bound| vec![bound]));
        }
        for earlier in material.sequences[..place]
            .iter()
            .filter(|earlier| !earlier.term.variables().any(|call| self.theory.is_truth(call)))
            .collect::<Vec<_>>()
        {
            statements.push(self.settled_bounds(n, &(term - &earlier.term), *from.max(&earlier.from)));
        }
        Ok(statements)
    }

    fn residues(&mut self, material: &Material, sequence: &Sequence, is_truth: bool) -> Result<Vec<Vec<Formula>>> {
        let (n, from) = (material.n, sequence.from + EXCEPTIONS);
        let mut terms = vec![sequence.term.clone()];
        for &modulus in material.moduli.iter().filter(|_| !is_truth) {
            terms.push(self.theory.terms.remainder(&sequence.term, modulus.into())?);
        }
        let mut statements = Vec::new();
        for term in terms {
            let Some(values) = self.small_values(n, &term, from) else { continue };
            let Some(period) = (1..=(2 * LONGEST_PERIOD).min(values.len() / 3))
                .find(|&period| values[period..] == values[..values.len() - period])
            else {
                continue;
            };
            let terms = &mut self.theory.terms;
            let place = terms.remainder(&n.into(), period as i64)?;
            let mut whole = None;
            for residue in (0..period as i64).rev() {
                let value = values[(residue - from).rem_euclid(period as i64) as usize];
                let is_so = match is_truth {
                    true if value == 0 => !terms.at_least(&term, 1),
                    true => terms.at_least(&term, 1),
                    false => terms.equal(&term, &Form::constant(value)),
                };
                let is_here = terms.is(&place, residue);
                whole = Some(terms.formulas.choice(is_here, is_so, whole.unwrap_or(is_so)));
            }
            statements.push(Vec::from_iter(whole));
        }
        Ok(statements)
    }

    /// The bounds on one difference, added up over any distance.
    fn monotony(&mut self, n: Unknown, sequence: &Sequence) -> Result<Option<Candidate>> {
        let m = declare_anew(&mut self.theory, &mut vec![n], "m", Sort::Integer)?;
        let (term, distance) = (&sequence.term, &Form::from(n) - &m.into());
        let (before, at_m) = (self.at(n, term, Form::from(n).plus(-1))?, self.at(n, term, m.into())?);
        let steps = self.values(n, &(term - &before), sequence.from + 1);
        let (Some(least), Some(most)) = (steps.iter().min().filter(|&least| *least >= IBig::ZERO), steps.iter().max())
        else {
            return Ok(None);
        };
        let (terms, rise) = (&mut self.theory.terms, term - &at_m);
        let mut holds = vec![terms.at_most(&distance.times(least.min(&IBig::ONE)), &rise)];
        holds.extend((*most <= IBig::from(2)).then(|| terms.at_most(&rise, &distance.times(most))));
        let given = [terms.at_least(&m.into(), sequence.from), terms.at_least(&distance, 0)];
        let stated = self.stated(&[m, n], &given, &holds)?;
        Ok(Some(self.without_base(stated, &sequence.measure)))
    }
}
