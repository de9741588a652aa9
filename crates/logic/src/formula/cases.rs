//! A formula as a union of systems of linear inequalities.

use super::{Formula, Linear, Logic, Node, Operation, Variable};

const MOST_CASES: usize = 64;
const MOST_STEPS: usize = 5000;

impl Logic {
    /// Systems of forms that are not negative. The formula holds at values of the `free` variables just where one of them
    /// has a solution in the other variables, which stand for quotients and choices.
    ///
    /// `None` if there are too many, or the formula has a product or anything else that is not known exactly.
    pub fn cases(&self, formula: Formula, free: &[Variable]) -> Option<Vec<Vec<Linear>>> {
        let mut cases = Vec::new();
        let mut pending = vec![(vec![formula], Vec::new(), free.to_vec())];
        for _ in 0..MOST_STEPS {
            let Some((mut formulas, mut system, mut known)) = pending.pop() else { return Some(cases) };
            let Some(formula) = formulas.pop() else {
                let parts: Vec<_> = system.iter().map(|form| self.non_negative(form)).collect();
                cases.extend(Some(system).filter(|_| !self.refutes(&parts)));
                (cases.len() <= MOST_CASES).then_some(())?;
                continue;
            };
            let store = self.store.borrow();
            match (&store.nodes[formula.node], formula.negated) {
                (Node::True, true) => continue,
                (Node::True, false) => {}
                (&Node::And(left, right), false) => formulas.extend([left, right]),
                (&Node::And(left, right), true) => {
                    pending.push(([&formulas[..], &[!right]].concat(), system.clone(), known.clone()));
                    formulas.push(!left);
                }
                (Node::NonNegative(form), is_negated) => {
                    let form = if is_negated { form.complement() } else { form.clone() };
                    if system.contains(&form.complement()) {
                        continue;
                    }
                    for variable in form.variables().filter(|variable| !known.contains(variable)).collect::<Vec<_>>() {
                        let is_exact = |(operation, result): (&Operation, &Variable)| {
                            *result == variable && !matches!(operation, Operation::Product(..))
                        };
                        store.results.iter().any(is_exact).then_some(())?;
                        known.push(variable);
                        formulas.push(store.unknowns[variable.0].fact);
                    }
                    system.push(form);
                }
            }
            pending.push((formulas, system, known));
        }
        None
    }
}
