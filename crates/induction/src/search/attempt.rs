//! Looks for the hints that make one step follow.
//!
//! The solver gives values at which the step fails for all that it knows. The atoms that matter at those values are
//! unfolded, and lemmas are applied to them. This goes on until there are no such values, or nothing more to add.

use std::rc::Rc;
use upto_limits::Meter;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};
use upto_number::Function as F;
use upto_presburger::{Answer, Form, Formula, Model, Shape, Unknown, solve};
use upto_report::induction::Sort;

use super::soft;
use super::triggers::{Matcher, Triggers};
use crate::Result;
use crate::check::Theory;
use crate::check::step::{Hint, Premise, Query, Step};
use crate::check::terms::{Atom, Bodies, Head, Node, Reduction, Terms};

/// About a second.
pub const STEPS_FOR_A_QUERY: u64 = 120_000_000;
const MOST_ROUNDS: usize = 80;
const MOST_FACTS: usize = 900;

/// How far an attempt goes.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// A call inside the body of its own function counts as 2, and inside another's as 1.
    unfoldings: u8,
    /// How often lemmas are applied to what lemmas brought in.
    applications: u8,
    pub has_hypothesis: bool,
    /// The hypothesis is also used at `n - 1` and so on, up to this far back.
    predecessors: i64,
    /// Whether to compute small cases and use periods.
    pub is_thorough: bool,
}

impl Effort {
    const fn direct(unfoldings: u8, applications: u8) -> Self {
        Self { unfoldings, applications, has_hypothesis: false, predecessors: 0, is_thorough: false }
    }

    const fn inductive(unfoldings: u8, applications: u8, predecessors: i64) -> Self {
        Self { has_hypothesis: true, predecessors, ..Self::direct(unfoldings, applications) }
    }

    const fn thorough(self) -> Self {
        Self { is_thorough: true, ..self }
    }

    pub const PLAIN: &[Self] = &[Self::inductive(2, 1, 0)];
    pub const FOR_A_GUESS: &[Self] = &[Self::inductive(2, 1, 0), Self::inductive(2, 2, 1), Self::inductive(4, 1, 0)];
    pub const FOR_A_CLAIM: &[Self] = &[
        Self::direct(0, 1),
        Self::direct(2, 1),
        Self::inductive(2, 1, 0),
        Self::inductive(2, 2, 1),
        Self::inductive(4, 1, 0),
    ];
    pub const LAST_RESORT: &[Self] = &[
        Self::direct(2, 2).thorough(),
        Self::inductive(2, 2, 2).thorough(),
        Self::inductive(4, 2, 3).thorough(),
        Self::inductive(8, 1, 0),
    ];
}

/// A step, and hints from which it follows.
#[derive(Clone)]
pub struct Argument {
    pub step: Step,
    pub hints: Vec<Hint>,
}

/// Values that no hint ruled out, unless the solver gave up.
#[derive(Default)]
pub struct Stuck {
    pub model: Option<Model>,
    /// The atoms that matter there, those nearest to the goal first.
    pub atoms: Vec<Unknown>,
    /// Whether more steps might have helped.
    pub ran_out: bool,
}

pub type Outcome = std::result::Result<Argument, Stuck>;

/// How far an atom is from the goal.
#[derive(Clone, Copy, Default)]
struct Distance {
    unfoldings: u8,
    applications: u8,
}

impl Distance {
    fn total(self) -> u8 {
        self.unfoldings + self.applications
    }

    /// What a lemma brings in is unfolded no sooner than what an unfolding does.
    fn after_a_lemma(self) -> Self {
        Self { unfoldings: self.unfoldings + 2, applications: self.applications + 1 }
    }
}

/// The atoms that matter at one model.
#[derive(Default)]
struct Relevant {
    distances: IndexMap<Unknown, Distance, FxBuildHasher>,
    done: Vec<Unknown>,
}

impl Relevant {
    /// Adds the atoms on the branches that the model takes. Those with the head `parent` are one unfolding further.
    fn add(&mut self, terms: &Terms, model: &Model, node: Node, distance: Distance, parent: Option<&Head>) {
        let form = match node {
            Node::Form(form) => form,
            Node::Formula(formula) => match terms.formulas.shape(formula) {
                Shape::Constant(_) => return,
                Shape::NonNegative(form, _) => form,
                Shape::Choice([test, then, otherwise]) => {
                    let taken = if model.holds(&terms.formulas, test) { then } else { otherwise };
                    return [test, taken]
                        .into_iter()
                        .for_each(|part| self.add(terms, model, part.into(), distance, parent));
                }
            },
        };
        for unknown in form.variables() {
            let atom = &**terms.atom(unknown);
            let is_recursion = match (atom, parent) {
                (Atom::Apply(Head::Defined(id), _), Some(Head::Call(parent))) => id == parent,
                (Atom::Apply(head, _), _) => Some(head) == parent,
                _ => false,
            };
            let own = Distance { unfoldings: distance.unfoldings + u8::from(is_recursion), ..distance };
            if self.distances.get(&unknown).is_some_and(|known| known.total() <= own.total()) {
                continue;
            }
            self.distances.insert(unknown, own);
            let parts = match atom {
                Atom::If(test, branches) => {
                    vec![(*test).into(), (&branches[usize::from(!model.holds(&terms.formulas, *test))]).into()]
                }
                _ => atom.parts(Bodies::Skip),
            };
            parts.into_iter().for_each(|part| self.add(terms, model, part, distance, parent));
        }
    }

    /// The nearest atom that has not been looked at.
    fn next(&mut self) -> Option<(Unknown, Distance)> {
        let waiting = self.distances.iter().filter(|(atom, _)| !self.done.contains(atom));
        let (&atom, &distance) = waiting.min_by_key(|(_, distance)| distance.total())?;
        self.done.push(atom);
        Some((atom, distance))
    }
}

pub struct Attempt<'a, 'p> {
    pub theory: &'a mut Theory<'p>,
    step: &'a Step,
    budget: Meter,
    triggers: Vec<Triggers>,
    pub facts: IndexMap<Hint, Formula, FxBuildHasher>,
    /// The variables for the end of each loop that has been applied.
    ends: FxHashMap<(Rc<str>, Vec<Form>), Vec<Unknown>>,
    scope: Vec<Unknown>,
    /// Where each instance that has been looked at may be used.
    conditions: FxHashMap<Hint, Formula>,
    failed: FxHashSet<Hint>,
}

/// What one round works from.
pub struct Round<'r> {
    pub effort: Effort,
    pub query: &'r Query,
    pub model: &'r Model,
}

/// Tries each effort in turn, and keeps the facts that the earlier ones found. The solver has `steps` for them all.
pub fn attempt(theory: &mut Theory, step: &Step, efforts: &[Effort], steps: u64) -> Result<Outcome> {
    let triggers = step.premises.iter().map(|premise| Triggers::of(theory, &premise.rule)).collect::<Result<_>>()?;
    let mut attempt = Attempt {
        budget: theory.meter.with_steps(steps),
        theory,
        step,
        triggers,
        facts: IndexMap::default(),
        ends: FxHashMap::default(),
        scope: step.variables.clone(),
        conditions: FxHashMap::default(),
        failed: FxHashSet::default(),
    };
    let mut last = Stuck::default();
    for &effort in efforts {
        match soft(attempt.run(effort))? {
            Some(Ok(argument)) => return Ok(Ok(argument)),
            Some(Err(stuck)) if stuck.model.is_some() => last = stuck,
            _ => return Ok(Err(Stuck { ran_out: true, ..last })),
        }
    }
    Ok(Err(last))
}

impl Attempt<'_, '_> {
    fn run(&mut self, effort: Effort) -> Result<Outcome> {
        let mut refinements = 0;
        for _ in 0..MOST_ROUNDS {
            let query = self.theory.query(self.step, self.facts.values().copied())?;
            let answer = solve(&self.theory.terms.formulas, &query.assertions, &self.budget)?;
            let model = match answer {
                Answer::Impossible(core) => return Ok(Ok(self.argument(&core))),
                Answer::Possible(model) => model,
                Answer::Undecided => break,
            };
            let (round, before) = (Round { effort, query: &query, model: &model }, self.facts.len());
            let atoms = self.extend(&round)?;
            if self.facts.len() == before {
                self.refine(&round, &atoms, refinements)?;
                refinements += 1;
            }
            if self.facts.len() == before || self.facts.len() > MOST_FACTS {
                return Ok(Err(Stuck { model: Some(model), atoms, ran_out: false }));
            }
        }
        Ok(Err(Stuck::default()))
    }

    fn argument(&self, core: &[usize]) -> Argument {
        let is_needed = |place: usize| core.contains(&(Query::FIRST_FACT + place));
        let hints: Vec<_> = self.facts.keys().cloned().collect();
        Argument { step: self.step.clone(), hints: super::finish::keeping(&self.theory.terms, &hints, is_needed) }
    }

    /// Adds a hint. Gives its fact if it was there already, since the model knows nothing of a new one.
    pub fn offer(&mut self, hint: Hint) -> Result<Option<Formula>> {
        if let Some(&fact) = self.facts.get(&hint) {
            return Ok(Some(fact));
        }
        if !self.failed.contains(&hint) {
            match soft(self.theory.fact(self.step, &hint))? {
                Some(fact) if fact != Formula::TRUE => drop(self.facts.insert(hint, fact)),
                _ => drop(self.failed.insert(hint)),
            }
        }
        Ok(None)
    }

    /// Offers a premise at a point, unless the model shows that it says nothing there.
    fn apply(&mut self, round: &Round, premise: &Premise, at: Vec<Form>) -> Result<Option<Formula>> {
        let giving = self.end_of(premise, &at)?;
        let hint = Hint::Apply { premise: premise.name.clone(), at: at.clone(), giving: giving.clone() };
        if giving.is_empty() && !self.facts.contains_key(&hint) {
            if !self.conditions.contains_key(&hint) {
                let instance = soft(self.theory.instance(self.step, premise, &at, &[]))?;
                self.conditions.insert(hint.clone(), instance.map_or(Formula::FALSE, |[given, _]| given));
            }
            if self.is_false(round, self.conditions[&hint]) {
                return Ok(None);
            }
        }
        self.offer(hint)
    }

    fn is_false(&self, round: &Round, formula: Formula) -> bool {
        let terms = &self.theory.terms;
        !round.model.holds(&terms.formulas, formula)
            && terms.atoms_in(formula, Bodies::Skip).is_subset(&round.query.atoms)
    }

    fn end_of(&mut self, premise: &Premise, at: &[Form]) -> Result<Vec<Unknown>> {
        let key = (premise.name.clone(), at.to_vec());
        if premise.rule.witnesses.is_empty() || self.ends.contains_key(&key) {
            return Ok(self.ends.get(&key).cloned().unwrap_or_default());
        }
        let mut end = Vec::new();
        for &witness in &premise.rule.witnesses {
            let (name, sort) = self.theory.name_and_sort(witness);
            let name = format!("{name}_{}", self.ends.len() + 1);
            end.push(super::profile::declare_anew(self.theory, &mut self.scope, &name, sort)?);
        }
        Ok(self.ends.entry(key).or_insert(end).clone())
    }

    /// Offers the hints for every atom that matters at the model. Gives those atoms.
    fn extend(&mut self, round: &Round) -> Result<Vec<Unknown>> {
        let (step, model, mut relevant) = (self.step, round.model, Relevant::default());
        for formula in [step.goal, step.assumed] {
            relevant.add(&self.theory.terms, model, formula.into(), Distance::default(), None);
        }
        for fact in self.without_triggers(round)? {
            relevant.add(&self.theory.terms, model, fact.into(), Distance::default().after_a_lemma(), None);
        }
        let mut searches = Vec::new();
        loop {
            while let Some((atom, distance)) = relevant.next() {
                self.theory.meter.spend(100)?;
                let Atom::Apply(head, arguments) = &*self.theory.terms.atom(atom).clone() else { continue };
                match head {
                    Head::Defined(id) => {
                        let call = self.theory.terms.apply(Head::Call(*id), arguments.clone())?;
                        relevant.add(&self.theory.terms, model, (&call).into(), distance, None);
                        continue;
                    }
                    Head::Fold(fold) if matches!(fold.reduction, Reduction::First | Reduction::Max) => {
                        searches.push((atom, distance))
                    }
                    _ => {}
                }
                for &axiom in self.theory.axioms(atom, atom)?.iter() {
                    relevant.add(&self.theory.terms, model, axiom.into(), distance, None);
                }
                let has_loop = self.apply_premises(round, atom, distance, &mut relevant)?;
                if distance.unfoldings < round.effort.unfoldings && !has_loop {
                    let further = Distance { unfoldings: distance.unfoldings + 1, ..distance };
                    for hint in unfoldings(atom, head, arguments, round.effort) {
                        let fact = self.offer(hint)?;
                        fact.into_iter()
                            .for_each(|fact| relevant.add(&self.theory.terms, model, fact.into(), further, Some(head)));
                    }
                }
            }
            // These come last, since any other atom may be the index to try.
            let Some((search, distance)) = searches.pop() else { return Ok(relevant.done) };
            if distance.applications < round.effort.applications {
                for index in self.indices_to_try(round, search, &relevant.done) {
                    let fact = self.offer(Hint::Take { index, of: search })?;
                    let further = Distance { applications: distance.applications + 1, ..distance };
                    fact.into_iter()
                        .for_each(|fact| relevant.add(&self.theory.terms, model, fact.into(), further, None));
                }
            }
        }
    }

    /// Applies each lemma and loop that the atom brings to mind. Tells whether a loop did.
    fn apply_premises(
        &mut self,
        round: &Round,
        atom: Unknown,
        distance: Distance,
        relevant: &mut Relevant,
    ) -> Result<bool> {
        let mut has_loop = false;
        for (place, premise) in self.step.premises.iter().enumerate() {
            let (triggers, is_loop) = (&self.triggers[place], !premise.rule.witnesses.is_empty());
            let (is_allowed, further) = match is_loop {
                true => (distance.unfoldings < round.effort.unfoldings, distance),
                false => (
                    distance.applications < round.effort.applications + u8::from(triggers.brings_no_call),
                    distance.after_a_lemma(),
                ),
            };
            if !is_allowed {
                continue;
            }
            let model = Some(round.model).filter(|_| !is_loop);
            let mut matcher = Matcher { terms: &mut self.theory.terms, rule: &premise.rule, model };
            let mut points =
                soft(matcher.points(triggers, atom, &relevant.done, &self.step.variables))?.unwrap_or_default();
            points.retain(|at| matcher.is_apt(triggers, at, &round.query.atoms) == Ok(true));
            for at in points {
                has_loop |= is_loop;
                let fact = self.apply(round, premise, at)?;
                fact.into_iter()
                    .for_each(|fact| relevant.add(&self.theory.terms, round.model, fact.into(), further, None));
            }
        }
        Ok(has_loop)
    }

    /// Applies premises at the step's own variables, and just below them.
    fn without_triggers(&mut self, round: &Round) -> Result<Vec<Formula>> {
        let (step, mut facts) = (self.step, Vec::new());
        let sorts = |theory: &Theory, variables: &[Unknown]| {
            variables.iter().map(|&own| theory.name_and_sort(own).1).collect::<Vec<_>>()
        };
        let own_sorts = sorts(self.theory, &step.variables);
        for (place, premise) in step.premises.iter().enumerate() {
            let is_own = premise.measure.is_some() && premise.rule.shows == step.goal;
            let reach = if is_own { round.effort.predecessors } else { 1 };
            if premise.rule.variables.is_empty() {
                facts.extend(self.apply(round, premise, Vec::new())?);
            }
            if !(is_own || self.triggers[place].is_weak) || sorts(self.theory, &premise.rule.variables) != own_sorts {
                continue;
            }
            let integers: Vec<_> = (0..own_sorts.len()).filter(|&place| own_sorts[place] == Sort::Integer).collect();
            let moved = integers.iter().map(std::slice::from_ref).chain([&integers[..]]);
            for (moved, back) in moved.flat_map(|moved| (0..=reach).map(move |back| (moved, back))) {
                let value = |(place, &variable): (usize, &Unknown)| {
                    Form::from(variable).plus(if moved.contains(&place) { -back } else { 0 })
                };
                facts.extend(self.apply(round, premise, step.variables.iter().enumerate().map(value).collect())?);
            }
        }
        Ok(facts)
    }

    /// The indices at which a maximum or a search might contradict the model.
    fn indices_to_try(&self, round: &Round, search: Unknown, relevant: &[Unknown]) -> Vec<Form> {
        let (terms, model, own) = (&self.theory.terms, round.model, Form::from(search));
        let Atom::Apply(Head::Fold(fold), ends) = &**terms.atom(search) else { return Vec::new() };
        let is_found = fold.reduction == Reduction::First && model.value(&own) <= model.value(&ends[1]);
        let mut indices = if is_found { vec![own.plus(-1)] } else { vec![ends[1].clone(), ends[0].clone()] };
        for &atom in relevant.iter().filter(|&&atom| atom != search) {
            let offsets: &[i64] = match &**terms.atom(atom) {
                Atom::Apply(Head::Fold(other), _) if other.reduction == Reduction::First => &[0],
                _ if is_found => &[],
                Atom::Apply(Head::Builtin(F::FibIndex | F::Ilog | F::Isqrt), _) => &[0, -1, 1],
                Atom::Variable(_, Sort::Integer) | Atom::Apply(Head::Builtin(F::FloorDivide), _)
                    if round.effort.is_thorough =>
                {
                    &[0, -1, 1]
                }
                _ => &[],
            };
            indices.extend(offsets.iter().map(|&offset| Form::from(atom).plus(offset)));
        }
        let last = if is_found { model.value(&own) - 1 } else { model.value(&ends[1]) };
        indices.retain(|index| (model.value(&ends[0])..=last.clone()).contains(&model.value(index)));
        indices
    }
}

fn unfoldings(atom: Unknown, head: &Head, arguments: &[Form], effort: Effort) -> Vec<Hint> {
    match head {
        Head::Call(_) | Head::Builtin(F::Factorial | F::Binomial | F::Popcount | F::Valuation) => {
            vec![Hint::Unfold(atom)]
        }
        Head::Builtin(F::Power) if arguments[0].as_constant().is_none() => vec![Hint::Unfold(atom)],
        Head::Fold(fold) if matches!(fold.reduction, Reduction::Sum | Reduction::Product) => {
            let lower = Some(&arguments[0]).filter(|low| low.as_constant().is_none() || effort.is_thorough);
            [&arguments[1]]
                .into_iter()
                .chain(lower)
                .map(|index| Hint::Take { index: index.clone(), of: atom })
                .collect()
        }
        _ => Vec::new(),
    }
}
