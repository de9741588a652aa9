//! Guesses a certificate. Nothing here is trusted: a wrong guess can only fail the check.
//!
//! Each recursive function first gets a contract, and each loop an invariant. Then families of lemmas are guessed from
//! computed values, those that follow by induction are kept, and after each family the claim is tried.

mod attempt;
mod closed_forms;
mod contracts;
mod finish;
mod fit;
mod guesses;
mod invariants;
mod lemmas;
mod loops;
mod profile;
mod recurrences;
mod refine;
mod shape;
mod stuck;
mod triggers;

use std::rc::Rc;

use rustc_hash::FxHashMap;
use upto_lang::{Claim, DefId, Program};
use upto_limits::Meter;
use upto_report::induction::{self as text, Certificate, Statement};

use self::attempt::{Argument, Effort, Stuck};
use self::guesses::{Family, Material};
use self::lemmas::Candidate;
use self::profile::Profile;
use crate::check::Theory;
use crate::check::statement::Needs;
use crate::check::step::Premise;
use crate::{Failure, OtherProvers, Result};

/// Claims may use claims that use claims, to this depth.
const MOST_DEPTH: usize = 200;
/// Every family is tried in haste before any is tried at length. A million steps take about 10 ms.
const PATIENCE: [u64; 2] = [6_000_000, 60_000_000];

/// Something that has been shown.
struct Known {
    premise: Premise,
    /// Lemmas with the same number were proved together.
    group: usize,
    reason: Reason,
}

enum Reason {
    Lemma(Candidate, Argument),
    /// With the arguments for its start and for a turn.
    Loop(Box<text::Loop>, [Argument; 2]),
    Cited(text::Citation),
}

struct Search<'o, 'p> {
    theory: Theory<'p>,
    others: &'o dyn OtherProvers,
    known: Vec<Known>,
    profiles: FxHashMap<DefId, Rc<Profile>>,
    /// What became of each claim that has been tried.
    outcomes: FxHashMap<&'p str, Result<Rc<str>>>,
    names_given: usize,
    /// The solver's steps for one attempt, and whether some attempt has wanted more.
    patience: u64,
    has_run_out: bool,
}

pub fn certificate(
    program: &Program,
    claim: &Claim,
    others: &dyn OtherProvers,
    meter: &Rc<Meter>,
) -> Result<Certificate> {
    let claim = program.claim(&claim.name).ok_or_else(|| Failure::Outside("it is not a claim of the spec".into()))?;
    let search = |found: Vec<_>| {
        let (recurrences, checked) = found.into_iter().unzip();
        let theory = Theory::new(program, checked, meter);
        let mut search = Search {
            theory,
            others,
            known: Vec::new(),
            profiles: FxHashMap::default(),
            outcomes: FxHashMap::default(),
            names_given: 0,
            patience: PATIENCE[0],
            has_run_out: false,
        };
        let name = search.claim(claim, 0)?;
        Ok(Certificate { recurrences, parts: search.parts_behind(&name)? })
    };
    match recurrences::find(program, claim, meter)? {
        found if found.is_empty() => search(found),
        // A recurrence says nothing of the terms before it starts, which the claim may use.
        found => soft(search(found)).transpose().unwrap_or_else(|| search(Vec::new())),
    }
}

/// A guess that fails is dropped. Only a halt ends the search.
fn soft<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(Failure::Halted(halt)) if halt != upto_limits::Halt::OutOfSteps => Err(halt.into()),
        Err(_) => Ok(None),
    }
}

impl<'p> Search<'_, 'p> {
    fn new_name(&mut self) -> Rc<str> {
        self.names_given += 1;
        self.names_given.to_string().into()
    }

    fn proved(&self) -> Vec<Premise> {
        self.known.iter().map(|known| known.premise.clone()).collect()
    }

    /// Proves a claim, after those that it uses. Gives the name of its lemma.
    fn claim(&mut self, claim: &'p Claim, depth: usize) -> Result<Rc<str>> {
        if let Some(outcome) = self.outcomes.get(&*claim.name) {
            return outcome.clone();
        }
        let mut unproved = Vec::new();
        for used in claim.uses.iter().filter_map(|name| self.theory.program.claim(name)) {
            if depth >= MOST_DEPTH || soft(self.claim(used, depth + 1))?.is_none() {
                unproved.push(used);
            }
        }
        let mut outcome = self.by_induction(claim, &unproved);
        if depth > 0 && matches!(outcome, Err(Failure::Unshown(_))) {
            outcome = self.cite(claim)?.map_or(outcome, Ok);
        }
        self.outcomes.insert(&claim.name, outcome.clone());
        outcome
    }

    fn cite(&mut self, claim: &Claim) -> Result<Option<Rc<str>>> {
        let Some(proof) = self.others.prove(claim, &self.theory.meter) else { return Ok(None) };
        let (name, rule) = (self.new_name(), self.theory.rule_of_claim(claim, Needs::Assumed)?.into());
        let citation = text::Citation {
            name: String::new(),
            claim: claim.name.clone(),
            statement: claim.statement.clone(),
            proof,
        };
        let premise = Premise { name: name.clone(), rule, measure: None };
        self.known.push(Known { premise, group: self.known.len(), reason: Reason::Cited(citation) });
        Ok(Some(name))
    }

    fn by_induction(&mut self, claim: &Claim, unproved: &[&Claim]) -> Result<Rc<str>> {
        let versions = self.versions_of(claim)?;
        // What could not be proved alone may be together with the claim or with guesses.
        let mut company = Vec::new();
        for used in unproved {
            company.extend(soft(self.versions_of(used))?.into_iter().flatten().take(1));
        }
        let rules: Vec<_> =
            versions[..1].iter().chain(&company).map(|candidate| candidate.lemma.rule.clone()).collect();
        self.patience = PATIENCE[1];
        let functions = self.study_functions(&rules)?;
        let (mut material, mut stuck) = (None, Stuck::default());
        for patience in PATIENCE {
            (self.patience, self.has_run_out) = (patience, false);
            if self.try_claim(&versions, Effort::FOR_A_CLAIM, &mut stuck)? {
                break;
            }
            let material = match &mut material {
                Some(material) => material,
                None => material.insert(self.material(&rules, &functions)?),
            };
            if self.try_families(&versions, &company, material, &mut stuck)? || !self.has_run_out {
                break;
            }
        }
        let known = self.known.iter().find(|known| known.premise.name == versions[0].lemma.name);
        known
            .map(|known| known.premise.name.clone())
            .ok_or_else(|| self.explain(&versions[0], &stuck, &functions, unproved))
    }

    fn try_families(
        &mut self,
        versions: &[Candidate],
        company: &[Candidate],
        material: &Material,
        stuck: &mut Stuck,
    ) -> Result<bool> {
        for family in Family::ALL {
            let (before, mut pool) = (self.known.len(), self.guesses(family, material)?);
            if !pool.is_empty() || family == Family::ALL[0] {
                pool.extend(company.iter().cloned());
                self.establish(pool, Some(&versions[0]), family.efforts())?;
            }
            let is_proved = self.known[before..].iter().any(|known| known.premise.name == versions[0].lemma.name);
            if is_proved || self.known.len() > before && self.try_claim(versions, Effort::FOR_A_CLAIM, stuck)? {
                return Ok(true);
            }
        }
        self.try_claim(versions, Effort::LAST_RESORT, &mut Stuck::default())
    }

    /// The claim as a lemma, once for each measure that is worth trying.
    fn versions_of(&mut self, claim: &Claim) -> Result<Vec<Candidate>> {
        let rule = self.theory.rule_of_claim(claim, Needs::Shown)?;
        let says = Statement::Claim { claim: claim.name.clone(), statement: claim.statement.clone() };
        let candidate = self.with_base(says, rule)?;
        let version = |measure| {
            let mut version = candidate.clone();
            version.lemma.measure = measure;
            version
        };
        Ok(self.measures_for(&candidate.lemma).into_iter().map(version).collect())
    }

    /// If it fails, `stuck` has the values at which the simplest induction did.
    fn try_claim(&mut self, versions: &[Candidate], efforts: &[Effort], stuck: &mut Stuck) -> Result<bool> {
        let mut is_explained = false;
        for effort in efforts {
            for version in &versions[..if effort.has_hypothesis { versions.len() } else { 1 }] {
                match self.argue(version, std::slice::from_ref(version), &[*effort])? {
                    Ok(argument) => {
                        self.add_group(vec![(version.clone(), argument)]);
                        return Ok(true);
                    }
                    Err(own) if own.model.is_some() && !is_explained => {
                        (*stuck, is_explained) = (own, effort.has_hypothesis)
                    }
                    Err(_) => {}
                }
            }
        }
        Ok(false)
    }
}
