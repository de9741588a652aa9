//! Formulas over integer unknowns. Each is stored once, so equal formulas are equal handles.

use std::ops::Not;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use upto_number::{IBig, Linear};

/// An integer whose value is not known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Unknown(pub u32);

/// A linear form in unknowns.
pub type Form = Linear<Unknown>;

/// A formula of some [`Formulas`]. The lowest bit negates it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Formula(u32);

impl Formula {
    /// Always true.
    pub const TRUE: Self = Self(0);
    /// Never true.
    pub const FALSE: Self = Self(1);

    /// Whether it is stored as the negation of another.
    pub fn is_negation(self) -> bool {
        self.0 & 1 == 1
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Self {
        if truth { Self::TRUE } else { Self::FALSE }
    }
}

#[derive(PartialEq, Eq, Hash)]
enum Node {
    True,
    NonNegative(Form),
    Choice([Formula; 3]),
}

/// The top of a formula.
pub enum Shape<'a> {
    /// True or false.
    Constant(bool),
    /// `form >= 0`, or with `false` its negation. The coefficients are coprime, and the first is positive.
    NonNegative(&'a Form, bool),
    /// `if a then b else c`. It is the only connective, and keeps the order in which `and` and `or` were written.
    Choice([Formula; 3]),
}

/// A store of formulas.
pub struct Formulas(IndexSet<Node, FxBuildHasher>);

impl Default for Formulas {
    fn default() -> Self {
        Self([Node::True].into_iter().collect())
    }
}

impl Formulas {
    fn store(&mut self, node: Node) -> Formula {
        Formula(2 * self.0.insert_full(node).0 as u32)
    }

    /// How many formulas are stored, a formula and its negation counting as one.
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// What a formula is made of.
    pub fn shape(&self, formula: Formula) -> Shape<'_> {
        let is_plain = !formula.is_negation();
        match &self.0[formula.0 as usize / 2] {
            Node::True => Shape::Constant(is_plain),
            Node::NonNegative(form) => Shape::NonNegative(form, is_plain),
            &Node::Choice([test, then, otherwise]) if !is_plain => Shape::Choice([test, !then, !otherwise]),
            &Node::Choice(parts) => Shape::Choice(parts),
        }
    }

    /// `form >= 0`.
    pub fn non_negative(&mut self, form: Form) -> Formula {
        let form = form.tightened();
        match form.terms().first() {
            None => (*form.constant_term() >= IBig::ZERO).into(),
            Some((_, first)) if *first > IBig::ZERO => self.store(Node::NonNegative(form)),
            Some(_) => !self.store(Node::NonNegative(form.complement())),
        }
    }

    /// `if test then ... else otherwise`.
    pub fn choice(&mut self, test: Formula, then: Formula, otherwise: Formula) -> Formula {
        let given = |branch: Formula, truth: bool| match branch {
            _ if branch == test => truth.into(),
            _ if branch == !test => (!truth).into(),
            _ => branch,
        };
        match (test, given(then, true), given(otherwise, false)) {
            (Formula::TRUE, ..) => then,
            (Formula::FALSE, ..) => otherwise,
            (_, then, otherwise) if then == otherwise => then,
            (_, Formula::TRUE, Formula::FALSE) => test,
            (_, then, otherwise) if test.is_negation() => self.choice(!test, otherwise, then),
            (_, then, otherwise) if then.is_negation() => !self.choice(test, !then, !otherwise),
            (_, then, otherwise) => self.store(Node::Choice([test, then, otherwise])),
        }
    }

    /// `first and second`.
    pub fn and(&mut self, first: Formula, second: Formula) -> Formula {
        self.choice(first, second, Formula::FALSE)
    }

    /// `first or second`.
    pub fn or(&mut self, first: Formula, second: Formula) -> Formula {
        self.choice(first, Formula::TRUE, second)
    }

    /// `premise implies conclusion`.
    pub fn implies(&mut self, premise: Formula, conclusion: Formula) -> Formula {
        self.choice(premise, conclusion, Formula::TRUE)
    }

    /// `left iff right`.
    pub fn iff(&mut self, left: Formula, right: Formula) -> Formula {
        self.choice(left, right, !right)
    }

    /// The conjunction, in order. The tree is balanced, so that a long one is not deep.
    pub fn all(&mut self, parts: &[Formula]) -> Formula {
        match parts {
            [] => Formula::TRUE,
            [only] => *only,
            _ => {
                let (front, back) = parts.split_at(parts.len() / 2);
                let (front, back) = (self.all(front), self.all(back));
                self.and(front, back)
            }
        }
    }

    /// The disjunction, in order.
    pub fn any(&mut self, parts: &[Formula]) -> Formula {
        !self.all(&parts.iter().map(|&part| !part).collect::<Vec<_>>())
    }

    /// `left <= right`.
    pub fn at_most(&mut self, left: &Form, right: &Form) -> Formula {
        self.non_negative(right - left)
    }

    /// `form >= least`.
    pub fn at_least(&mut self, form: &Form, least: i64) -> Formula {
        self.non_negative(form.plus(-least))
    }

    /// `left < right`.
    pub fn less(&mut self, left: &Form, right: &Form) -> Formula {
        !self.at_most(right, left)
    }

    /// `left == right`.
    pub fn equal(&mut self, left: &Form, right: &Form) -> Formula {
        let mut sides = [self.at_most(left, right), self.at_most(right, left)];
        sides.sort_by_key(|side| side.is_negation());
        self.and(sides[0], sides[1])
    }

    /// `form == value`.
    pub fn is(&mut self, form: &Form, value: i64) -> Formula {
        self.equal(form, &Form::constant(value))
    }

    /// The two parts of a formula that is an `and`.
    pub fn conjuncts(&self, formula: Formula) -> Option<[Formula; 2]> {
        match self.shape(formula) {
            Shape::Choice([test, then, Formula::FALSE]) => Some([test, then]),
            Shape::Choice([test, Formula::FALSE, otherwise]) => Some([!test, otherwise]),
            _ => None,
        }
    }

    /// The form, if the formula says just that it is not negative.
    pub fn as_inequality(&self, formula: Formula) -> Option<Form> {
        let Shape::NonNegative(form, is_plain) = self.shape(formula) else { return None };
        Some(if is_plain { form.clone() } else { form.complement() })
    }

    /// The form, if the formula says just that it is zero.
    pub fn as_equation(&self, formula: Formula) -> Option<Form> {
        let [first, second] = self.conjuncts(formula)?;
        let form = self.as_inequality(first)?;
        (-&form == self.as_inequality(second)?).then_some(form)
    }
}
