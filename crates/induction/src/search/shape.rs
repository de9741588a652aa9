//! Takes the body of a function apart into its cases, its calls and its tests.

use upto_lang::DefId;
use upto_presburger::{Form, Formula, Shape, Unknown};

use crate::check::substitute::Substitution;
use crate::check::terms::{Atom, Bodies, Head, Node, OrderedSet, Terms};
use crate::{Failure, Result};

const MOST_CASES: usize = 64;

/// A call in a body, and where it is made.
pub struct Site {
    pub path: Formula,
    pub callee: DefId,
    pub arguments: Vec<Form>,
}

/// The value of a body where `path` is true.
pub struct Case {
    pub path: Formula,
    pub value: Form,
}

/// The calls in a term, those inside folds too.
pub fn calls_in<'a>(terms: &Terms, node: impl Into<Node<'a>>) -> Vec<(DefId, Vec<Form>)> {
    let call = |atom: Unknown| match &**terms.atom(atom) {
        Atom::Apply(Head::Call(id) | Head::Defined(id), arguments) => Some((*id, arguments.clone())),
        _ => None,
    };
    terms.atoms_in(node, Bodies::Enter).into_iter().filter_map(call).collect()
}

/// Takes apart each `if` that decides whether these functions are called, or with which numbers.
pub fn cases(terms: &mut Terms, value: &Form, group: &[DefId]) -> Result<Vec<Case>> {
    let (mut cases, mut pending) = (Vec::new(), vec![Case { path: Formula::TRUE, value: value.clone() }]);
    while let Some(Case { path, value }) = pending.pop() {
        if cases.len() + pending.len() > MOST_CASES {
            return Err(Failure::too_large());
        }
        let mut found = None;
        for atom in value.variables() {
            found = found.map_or_else(|| fork(terms, atom, group), |found| Ok(Some(found)))?;
        }
        let Some(Fork { atom, test, branches }) = found else {
            cases.push(Case { path, value });
            continue;
        };
        for (test, branch) in [test, !test].into_iter().zip(branches) {
            let value = Substitution::of(vec![(atom, branch)]).form(terms, &value)?;
            pending.push(Case { path: terms.formulas.and(path, test), value });
        }
    }
    Ok(cases)
}

pub fn calls_any<'a>(terms: &Terms, node: impl Into<Node<'a>>, group: &[DefId]) -> bool {
    calls_in(terms, node).iter().any(|call| group.contains(&call.0))
}

/// An atom that is one of two terms, by a test that does not recur.
struct Fork {
    atom: Unknown,
    test: Formula,
    branches: [Form; 2],
}

fn fork(terms: &mut Terms, atom: Unknown, group: &[DefId]) -> Result<Option<Fork>> {
    Ok(match &*terms.atom(atom).clone() {
        _ if !calls_any(terms, &Form::from(atom), group) => None,
        Atom::If(test, branches) if !calls_any(terms, *test, group) => {
            Some(Fork { atom, test: *test, branches: branches.clone() })
        }
        // A truth value is 1 or 0 by its formula, whose own tests are taken apart.
        Atom::If(whole, [yes, no]) => match terms.formulas.shape(*whole) {
            Shape::Choice([test, then, otherwise]) if !calls_any(terms, test, group) => {
                let [then, otherwise] = [then, otherwise].map(|part| terms.choose(part, yes.clone(), no.clone()));
                Some(Fork { atom, test, branches: [then?, otherwise?] })
            }
            _ => None,
        },
        Atom::Apply(Head::Call(_), arguments) => {
            // An `if` between two constants may be a truth value that is passed on.
            let is_mixed =
                |branches: &[Form; 2]| branches.iter().filter(|branch| branch.as_constant().is_some()).count() == 1;
            arguments.iter().flat_map(Form::variables).find_map(|atom| match &**terms.atom(atom) {
                Atom::If(test, branches) if is_mixed(branches) && !calls_any(terms, *test, group) => {
                    Some(Fork { atom, test: *test, branches: branches.clone() })
                }
                _ => None,
            })
        }
        _ => None,
    })
}

/// The calls that `needs` requires to be defined, outside folds.
pub fn gather_sites(terms: &mut Terms, needs: Formula, path: Formula, sites: &mut Vec<Site>) {
    match terms.formulas.shape(needs) {
        Shape::Constant(_) => {}
        Shape::NonNegative(form, _) => {
            if let Some(Atom::Apply(Head::Defined(callee), arguments)) =
                terms.as_atom(&form.plus(1)).map(|atom| &**atom)
            {
                sites.push(Site { path, callee: *callee, arguments: arguments.clone() });
            }
        }
        Shape::Choice([test, then, otherwise]) => {
            let before = sites.len();
            gather_sites(terms, test, path, sites);
            let is_a_need = sites.len() > before;
            for (test, branch) in [(test, then), (!test, otherwise)] {
                let path = if is_a_need { path } else { terms.formulas.and(path, test) };
                gather_sites(terms, branch, path, sites);
            }
        }
    }
}

/// The forms that a formula compares with 0.
pub fn comparisons(terms: &Terms, formula: Formula, found: &mut OrderedSet<Form>) {
    match terms.formulas.shape(formula) {
        Shape::Constant(_) => {}
        Shape::NonNegative(form, _) => drop(found.insert(form.clone())),
        Shape::Choice(parts) => parts.into_iter().for_each(|part| comparisons(terms, part, found)),
    }
}
