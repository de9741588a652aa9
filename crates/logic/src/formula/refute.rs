//! Refutation: a case split over disjunctions, with Fourier-Motzkin elimination for the inequalities.
//!
//! Each derived inequality is divided by the gcd of its coefficients and its constant is rounded down, as in Pugh's
//! Omega test. Each step derives only what holds at every integer solution, so reaching `0 <= -1` in all cases
//! shows that there is none. The converse is not promised, and work is limited.

use rustc_hash::FxHashSet;
use upto_number::IBig;

use super::{Formula, Linear, Logic, Node, Store, Variable};

/// Work is counted in inequalities handled, each of which takes some tens of nanoseconds.
const WORK_FOR_ONE_QUESTION: u64 = 2_000_000;
const WORK_IN_ALL: u64 = 20_000_000;
const MAX_DEPTH: usize = 400;
const MAX_INEQUALITIES: usize = 2000;

impl Logic {
    /// Whether it can be shown that the formulas never hold together.
    pub fn refutes(&self, formulas: &[Formula]) -> bool {
        let store = &mut *self.store.borrow_mut();
        let allowance = WORK_FOR_ONE_QUESTION.min(WORK_IN_ALL.saturating_sub(store.work_done));
        let mut search = Search { nodes: &store.nodes, work: 0, allowance };
        let refuted = search.refutes(Case::default(), with_facts(store, formulas), 0);
        store.work_done += search.work;
        refuted
    }

    /// Whether this prover's allowance of work is used up, so that it now refutes only plain contradictions.
    pub fn is_spent(&self) -> bool {
        self.store.borrow().work_done >= WORK_IN_ALL
    }
}

/// The formulas, with the facts of every variable that they depend on.
fn with_facts(store: &Store, formulas: &[Formula]) -> Vec<Formula> {
    let (mut all, mut unvisited) = (formulas.to_vec(), formulas.to_vec());
    let (mut nodes, mut variables) = (FxHashSet::default(), FxHashSet::default());
    while let Some(formula) = unvisited.pop() {
        match &store.nodes[formula.node] {
            _ if !nodes.insert(formula.node) => {}
            Node::True => {}
            Node::And(left, right) => unvisited.extend([left, right]),
            Node::NonNegative(form) => {
                for variable in form.variables().filter(|variable| variables.insert(*variable)) {
                    all.push(store.unknowns[variable.0].fact);
                    unvisited.push(store.unknowns[variable.0].fact);
                }
            }
        }
    }
    all
}

/// What is assumed in one branch of the search.
#[derive(Clone, Default)]
struct Case {
    assumed: FxHashSet<Formula>,
    /// Each form is assumed to be at least 0.
    inequalities: Vec<Linear>,
    disjunctions: Vec<Formula>,
}

struct Search<'a> {
    nodes: &'a [Node],
    work: u64,
    allowance: u64,
}

impl Search<'_> {
    /// Adds the formulas to the case, and says whether that contradicts it before any disjunction is split.
    fn contradicts(&mut self, case: &mut Case, mut formulas: Vec<Formula>) -> bool {
        self.work += case.assumed.len() as u64 / 8;
        while let Some(formula) = formulas.pop() {
            self.work += 1;
            if formula == Formula::FALSE || case.assumed.contains(&!formula) {
                return true;
            }
            match (&self.nodes[formula.node], formula.negated) {
                _ if !case.assumed.insert(formula) => {}
                (Node::True, _) => {}
                (Node::NonNegative(form), false) => case.inequalities.push(form.clone()),
                (Node::NonNegative(form), true) => case.inequalities.push(form.complement()),
                (Node::And(left, right), false) => formulas.extend([left, right]),
                (Node::And(..), true) => case.disjunctions.push(formula),
            }
        }
        self.eliminates(case.inequalities.clone())
    }

    fn alternatives(&self, disjunction: Formula) -> Vec<Formula> {
        let (mut found, mut unvisited, mut seen) = (Vec::new(), vec![disjunction], FxHashSet::default());
        while let Some(formula) = unvisited.pop() {
            match self.nodes[formula.node] {
                _ if !seen.insert(formula) => {}
                Node::And(left, right) if formula.negated => unvisited.extend([!left, !right]),
                _ => found.push(formula),
            }
        }
        found
    }

    fn refutes(&mut self, mut case: Case, formulas: Vec<Formula>, depth: usize) -> bool {
        if self.contradicts(&mut case, formulas) {
            return true;
        }
        // Splitting where the fewest alternatives survive keeps irrelevant disjunctions from multiplying the work.
        let mut narrowest: Option<(usize, Vec<Formula>)> = None;
        for (index, &disjunction) in case.disjunctions.iter().enumerate() {
            if self.work > self.allowance || depth > MAX_DEPTH {
                return false;
            }
            let mut alive = self.alternatives(disjunction);
            if alive.iter().any(|alternative| case.assumed.contains(alternative)) {
                continue;
            }
            alive.retain(|&alternative| !self.contradicts(&mut case.clone(), vec![alternative]));
            let is_forced = alive.len() <= 1;
            if narrowest.as_ref().is_none_or(|(_, best)| alive.len() < best.len()) {
                narrowest = Some((index, alive));
            }
            if is_forced {
                break;
            }
        }
        let Some((index, alive)) = narrowest else { return false };
        case.disjunctions.remove(index);
        alive.into_iter().all(|alternative| self.refutes(case.clone(), vec![alternative], depth + 1))
    }

    /// Whether eliminating the variables one by one leads to a negative constant.
    fn eliminates(&mut self, mut forms: Vec<Linear>) -> bool {
        loop {
            self.work += forms.len() as u64;
            if forms.iter().any(|form| form.as_constant().is_some_and(|value| *value < IBig::ZERO)) {
                return true;
            }
            // Of parallel inequalities the strongest sorts first.
            forms.sort_unstable();
            forms.dedup_by(|later, earlier| later.terms() == earlier.terms());
            let Some((variable, pairs)) = cheapest_variable(&forms) else { return false };
            if pairs + forms.len() > MAX_INEQUALITIES || self.work > self.allowance {
                return false;
            }
            let (rest, bounds): (Vec<_>, Vec<_>) =
                forms.into_iter().partition(|form| form.coefficient(variable).is_zero());
            let (lower, upper): (Vec<_>, Vec<_>) =
                bounds.iter().partition(|form| *form.coefficient(variable) > IBig::ZERO);
            forms = rest;
            for low in lower {
                let cancel =
                    |high: &&Linear| low.combined(&-high.coefficient(variable), high, low.coefficient(variable));
                forms.extend(upper.iter().map(cancel).map(Linear::tightened));
            }
        }
    }
}

/// The variable with the fewest pairs of a lower and an upper bound, and their number. Those with
/// unit coefficients come first, since eliminating them loses nothing about integers.
fn cheapest_variable(forms: &[Linear]) -> Option<(Variable, usize)> {
    let mut uses: Vec<(Variable, [usize; 2], bool)> = Vec::new();
    for (variable, coefficient) in forms.iter().flat_map(|form| form.terms()) {
        let index = uses.iter().position(|entry| entry.0 == *variable).unwrap_or_else(|| {
            uses.push((*variable, [0, 0], false));
            uses.len() - 1
        });
        uses[index].1[usize::from(*coefficient > IBig::ZERO)] += 1;
        uses[index].2 |= !coefficient.is_one() && *coefficient != IBig::NEG_ONE;
    }
    let costs = uses.into_iter().map(|(variable, [upper, lower], scaled)| (scaled, upper * lower, variable));
    costs.min().map(|(_, pairs, variable)| (variable, pairs))
}
