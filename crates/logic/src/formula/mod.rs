//! Formulas of linear integer arithmetic, and a prover for them that errs only by giving up.
//!
//! What is not linear (an if-then-else, a floor, a product) becomes a new variable with a *fact*: a formula that
//! its true value always satisfies. Adding such facts to a question therefore loses no genuine solution, and
//! a refutation shows that there is none.

mod cases;
mod refute;

use std::cell::RefCell;
use std::ops::Not;

use rustc_hash::FxHashMap;
use upto_number::IBig;

/// An unknown integer. Older variables compare lower.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Variable(usize);

/// A linear form in the unknowns.
pub type Linear = upto_number::Linear<Variable>;

/// A node of a [`Logic`], or its negation. Equal formulas share a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    node: usize,
    negated: bool,
}

impl Formula {
    /// Holds everywhere. It is the same in every `Logic`.
    pub const TRUE: Self = Self { node: 0, negated: false };
    /// Holds nowhere. It is the same in every `Logic`.
    pub const FALSE: Self = Self { node: 0, negated: true };

    /// The truth value, if this is literally `TRUE` or `FALSE`. No proof is attempted.
    pub fn as_constant(self) -> Option<bool> {
        (self.node == 0).then_some(!self.negated)
    }
}

impl From<bool> for Formula {
    fn from(truth: bool) -> Self {
        Self { node: 0, negated: !truth }
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self { negated: !self.negated, ..self }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    True,
    NonNegative(Linear),
    And(Formula, Formula),
}

/// What a variable stands for, so that the same operation gives the same variable.
#[derive(PartialEq, Eq, Hash)]
enum Operation {
    Choice(Formula, Linear, Linear),
    Floor(Linear, IBig),
    Product(Linear, Linear),
}

struct Unknown {
    fact: Formula,
    /// A bound on the value's length in bits.
    bits: u64,
}

#[derive(Default)]
struct Store {
    nodes: Vec<Node>,
    places: FxHashMap<Node, usize>,
    unknowns: Vec<Unknown>,
    results: FxHashMap<Operation, Variable>,
    work_done: u64,
}

/// Builds formulas and refutes them.
pub struct Logic {
    store: RefCell<Store>,
}

impl Default for Logic {
    fn default() -> Self {
        Self::new()
    }
}

impl Logic {
    /// A prover with no variables, and its whole allowance of work.
    pub fn new() -> Self {
        Self { store: RefCell::new(Store { nodes: vec![Node::True], ..Store::default() }) }
    }

    fn intern(&self, node: Node) -> Formula {
        let Store { nodes, places, .. } = &mut *self.store.borrow_mut();
        let node = *places.entry(node).or_insert_with_key(|node| {
            nodes.push(node.clone());
            nodes.len() - 1
        });
        Formula { node, negated: false }
    }

    /// A new unknown integer of at most `bits` bits. The bound serves to rule out overflow; `refutes` does not use it.
    pub fn variable(&self, bits: u64) -> Variable {
        let unknowns = &mut self.store.borrow_mut().unknowns;
        unknowns.push(Unknown { fact: Formula::TRUE, bits });
        Variable(unknowns.len() - 1)
    }

    /// A new proposition, independent of all others.
    pub fn unknown_truth(&self) -> Formula {
        self.non_negative(&self.variable(1).into())
    }

    /// A bound on the length in bits of the form's value.
    pub fn bits(&self, form: &Linear) -> u64 {
        let unknowns = &self.store.borrow().unknowns;
        let longest = form.variables().map(|variable| unknowns[variable.0].bits).max().unwrap_or(0);
        longest + form.bits() + form.terms().len() as u64
    }

    /// `form >= 0`. Every comparison is reduced to this.
    pub fn non_negative(&self, form: &Linear) -> Formula {
        match form.terms().first() {
            None => (*form.constant_term() >= IBig::ZERO).into(),
            // One node serves an inequality and its opposite.
            Some((_, leading)) if *leading < IBig::ZERO => !self.non_negative(&form.complement()),
            Some(_) => self.intern(Node::NonNegative(form.clone().tightened())),
        }
    }

    /// `left <= right`.
    pub fn at_most(&self, left: &Linear, right: &Linear) -> Formula {
        self.non_negative(&(right - left))
    }

    /// `low <= form <= high`.
    pub fn between(&self, low: &Linear, form: &Linear, high: &Linear) -> Formula {
        self.and(self.at_most(low, form), self.at_most(form, high))
    }

    /// `left = right`, as two inequalities.
    pub fn equal(&self, left: &Linear, right: &Linear) -> Formula {
        self.between(right, left, right)
    }

    /// `form = 0`.
    pub fn is_zero(&self, form: &Linear) -> Formula {
        self.equal(form, &Linear::default())
    }

    /// The conjunction, simplified where a side is constant or the sides are equal or opposite.
    pub fn and(&self, left: Formula, right: Formula) -> Formula {
        match (left, right) {
            (Formula::TRUE, other) | (other, Formula::TRUE) => other,
            (Formula::FALSE, _) | (_, Formula::FALSE) => Formula::FALSE,
            _ if left == right => left,
            _ if left == !right => Formula::FALSE,
            _ => self.intern(Node::And(left, right)),
        }
    }

    /// The disjunction, stored as a negated conjunction.
    pub fn or(&self, left: Formula, right: Formula) -> Formula {
        !self.and(!left, !right)
    }

    /// The conjunction of the parts: true if there are none.
    pub fn all(&self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        parts.into_iter().fold(Formula::TRUE, |whole, part| self.and(whole, part))
    }

    /// The disjunction of the parts: false if there are none.
    pub fn any(&self, parts: impl IntoIterator<Item = Formula>) -> Formula {
        !self.all(parts.into_iter().map(Not::not))
    }

    /// The formula that is `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn branch(&self, condition: Formula, then: Formula, otherwise: Formula) -> Formula {
        match (then, otherwise) {
            _ if then == otherwise => then,
            (Formula::TRUE, _) => self.or(condition, otherwise),
            (_, Formula::TRUE) => self.or(!condition, then),
            _ => self.or(self.and(condition, then), self.and(!condition, otherwise)),
        }
    }

    fn result_of(&self, operation: Operation, bits: u64, fact: impl FnOnce(&Linear) -> Formula) -> Linear {
        if let Some(&known) = self.store.borrow().results.get(&operation) {
            return known.into();
        }
        let variable = self.variable(bits);
        let fact = fact(&variable.into());
        let mut store = self.store.borrow_mut();
        store.unknowns[variable.0].fact = fact;
        store.results.insert(operation, variable);
        variable.into()
    }

    /// The integer that is `then` where `condition` holds, and `otherwise` elsewhere.
    pub fn choice(&self, condition: Formula, then: &Linear, otherwise: &Linear) -> Linear {
        match condition.as_constant() {
            _ if then == otherwise => then.clone(),
            Some(truth) => if truth { then } else { otherwise }.clone(),
            None => {
                let bits = self.bits(then).max(self.bits(otherwise));
                self.result_of(Operation::Choice(condition, then.clone(), otherwise.clone()), bits, |result| {
                    self.branch(condition, self.equal(result, then), self.equal(result, otherwise))
                })
            }
        }
    }

    /// The floor of `form/divisor`, for a positive divisor.
    pub fn floor(&self, form: &Linear, divisor: &IBig) -> Linear {
        if form.common_factor(divisor) == *divisor {
            return form.clone().over(divisor);
        }
        self.result_of(Operation::Floor(form.clone(), divisor.clone()), self.bits(form), |result| {
            self.between(&result.times(divisor), form, &result.plus(1).times(divisor).plus(-1))
        })
    }

    /// Exact if a factor is constant. Otherwise a variable of which only a few linear bounds are known.
    pub fn product(&self, left: &Linear, right: &Linear) -> Linear {
        if let Some(factor) = left.as_constant() {
            return right.times(factor);
        }
        if let Some(factor) = right.as_constant() {
            return left.times(factor);
        }
        let operation = Operation::Product(left.min(right).clone(), left.max(right).clone());
        self.result_of(operation, self.bits(left) + self.bits(right), |result| {
            if left == right { self.square_fact(left, result) } else { self.product_fact(left, right, result) }
        })
    }

    /// `(r - c)(r - c - 1) >= 0` for all integers, so `r^2` is at least the chord through `c` and `c + 1`.
    fn square_fact(&self, root: &Linear, square: &Linear) -> Formula {
        let chords = [0i64, 8, 64, 512].into_iter().flat_map(|c| [c, -c - 1]);
        self.all(chords.map(|c| self.at_most(&root.times(&(2 * c + 1).into()).plus(-c * (c + 1)), square)))
    }

    /// Zero times anything is zero, and `(a - 1)(b - 1) >= 0` for positive `a` and `b`.
    fn product_fact(&self, left: &Linear, right: &Linear, product: &Linear) -> Formula {
        let has_zero = self.or(self.is_zero(left), self.is_zero(right));
        let positive = self.all([left, right].map(|factor| self.non_negative(&factor.plus(-1))));
        let large = self.at_most(&(left + right).plus(-1), product);
        self.and(self.or(!has_zero, self.is_zero(product)), self.or(!positive, large))
    }
}
