//! Atoms, each stored once, and the walks over them. An atom is an unknown of the arithmetic solver.

use std::rc::Rc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};
use upto_lang::DefId;
use upto_limits::{Lease, Meter};
use upto_number::Function;
use upto_presburger::{Form, Formula, Formulas, Shape, Unknown};
use upto_report::induction::Sort;

use super::recurrence::Recurrence;
use crate::{Failure, Result};

/// The most nodes in a term when it is written out. It bounds the depth of every recursion over terms.
const MOST_NODES: usize = 20_000;
const BYTES_PER_ENTRY: u64 = 400;

pub type OrderedSet<T> = IndexSet<T, FxBuildHasher>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Atom {
    /// It ranges over all integers. A truth value is true from 1 up.
    Variable(String, Sort),
    /// The index of a fold. A fold binds a greater number than any other in its body.
    Index(usize),
    /// An index whose fold is still being built.
    Open(usize),
    If(Formula, [Form; 2]),
    Apply(Head, Vec<Form>),
}

/// A function from integers to integers.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Head {
    /// A recursive function, where it is defined.
    Call(DefId),
    /// 1 where that function is defined.
    Defined(DefId),
    /// A built-in, where it has an integer value. `//` needs a positive divisor, `^` an exponent that is not negative,
    /// and `*` has two or more atoms as its factors.
    Builtin(Function),
    /// `(-1)^t`.
    Sign,
    /// A term of the recurrence with this place in [`Terms::recurrences`].
    Term(usize),
    /// Its arguments are the least and greatest index.
    Fold(Fold),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Fold {
    pub reduction: Reduction,
    pub index: Unknown,
    pub body: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Reduction {
    Sum,
    Product,
    /// 0 if the range is empty.
    Max,
    /// The least index, from the lower end on, that is past the upper end or makes the body positive.
    First,
}

/// A term or a formula.
#[derive(Clone, Copy)]
pub enum Node<'a> {
    Form(&'a Form),
    Formula(Formula),
}

impl<'a> From<&'a Form> for Node<'a> {
    fn from(form: &'a Form) -> Self {
        Self::Form(form)
    }
}

impl From<Formula> for Node<'_> {
    fn from(formula: Formula) -> Self {
        Self::Formula(formula)
    }
}

/// Whether a walk goes into the bodies of folds.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Bodies {
    Enter,
    Skip,
}

impl Atom {
    pub fn parts(&self, bodies: Bodies) -> Vec<Node<'_>> {
        match self {
            Self::Variable(..) | Self::Index(_) | Self::Open(_) => Vec::new(),
            Self::If(test, [then, otherwise]) => vec![(*test).into(), then.into(), otherwise.into()],
            Self::Apply(Head::Fold(fold), ends) if bodies == Bodies::Enter => {
                ends.iter().chain([&fold.body]).map(Node::Form).collect()
            }
            Self::Apply(_, arguments) => arguments.iter().map(Node::Form).collect(),
        }
    }
}

pub struct Terms {
    pub formulas: Formulas,
    /// The Fibonacci numbers come first.
    pub recurrences: Vec<Recurrence>,
    pub(super) meter: Rc<Meter>,
    atoms: OrderedSet<Rc<Atom>>,
    sizes: Vec<usize>,
    lease: Lease,
}

impl Terms {
    pub const FIBONACCI: usize = 0;

    pub fn new(own: Vec<Recurrence>, meter: &Rc<Meter>) -> Self {
        Self {
            formulas: Formulas::default(),
            recurrences: [Recurrence::fibonacci()].into_iter().chain(own).collect(),
            meter: meter.clone(),
            atoms: OrderedSet::default(),
            sizes: Vec::new(),
            lease: meter.memory().empty_lease(),
        }
    }

    pub fn atom(&self, unknown: Unknown) -> &Rc<Atom> {
        &self.atoms[unknown.0 as usize]
    }

    /// The atom, if the form is that alone.
    pub fn as_atom(&self, form: &Form) -> Option<&Rc<Atom>> {
        form.as_variable().map(|unknown| self.atom(unknown))
    }

    /// Stores an atom as it is. Those of `normal.rs` are the constructors that bring it to its normal form.
    pub(super) fn store(&mut self, atom: Atom) -> Result<Unknown> {
        self.meter.spend(20)?;
        if let Some(index) = self.atoms.get_index_of(&atom) {
            return Ok(Unknown(index as u32));
        }
        self.lease.cover((self.atoms.len() + self.formulas.count()) as u64 * BYTES_PER_ENTRY)?;
        let size = atom.parts(Bodies::Enter).into_iter().try_fold(1, |size, part| self.size(part, size))?;
        self.sizes.push(size);
        Ok(Unknown(self.atoms.insert_full(Rc::new(atom)).0 as u32))
    }

    /// `before` plus the number of nodes. Fails if that is past the limit.
    pub fn size<'a>(&self, node: impl Into<Node<'a>>, before: usize) -> Result<usize> {
        let size = match node.into() {
            Node::Form(form) => {
                let atoms: usize = form.variables().map(|unknown| self.sizes[unknown.0 as usize]).sum();
                before + atoms + 1 + form.bits() as usize / 64
            }
            Node::Formula(formula) => match self.formulas.shape(formula) {
                Shape::Constant(_) => before + 1,
                Shape::NonNegative(form, _) => self.size(form, before)?,
                Shape::Choice(parts) => parts.into_iter().try_fold(before, |size, part| self.size(part, size))?,
            },
        };
        if size > MOST_NODES { Err(Failure::too_large()) } else { Ok(size) }
    }

    pub fn variable(&mut self, name: &str, sort: Sort) -> Result<Unknown> {
        self.store(Atom::Variable(name.into(), sort))
    }

    /// An index that occurs in no term yet.
    pub fn open(&mut self) -> Result<Unknown> {
        self.store(Atom::Open(self.atoms.len()))
    }

    /// The atoms that occur, each after those inside it.
    pub fn atoms_in<'a>(&self, node: impl Into<Node<'a>>, bodies: Bodies) -> OrderedSet<Unknown> {
        let mut found = OrderedSet::default();
        self.gather(node.into(), bodies, &mut found, &mut FxHashSet::default());
        found
    }

    /// Adds to `found`, which has the atoms of the formulas in `seen` already.
    pub fn gather(&self, node: Node, bodies: Bodies, found: &mut OrderedSet<Unknown>, seen: &mut FxHashSet<Formula>) {
        match node {
            Node::Form(form) => {
                for unknown in form.variables() {
                    if !found.contains(&unknown) {
                        let parts = self.atom(unknown).parts(bodies);
                        parts.into_iter().for_each(|part| self.gather(part, bodies, found, seen));
                        found.insert(unknown);
                    }
                }
            }
            Node::Formula(formula) if seen.insert(formula) => match self.formulas.shape(formula) {
                Shape::Constant(_) => {}
                Shape::NonNegative(form, _) => self.gather(form.into(), bodies, found, seen),
                Shape::Choice(parts) => {
                    parts.into_iter().for_each(|part| self.gather(part.into(), bodies, found, seen))
                }
            },
            Node::Formula(_) => {}
        }
    }

    pub fn mentions<'a>(&self, node: impl Into<Node<'a>>, atom: Unknown) -> bool {
        self.atoms_in(node, Bodies::Enter).contains(&atom)
    }

    /// The named variables that occur.
    pub fn variables_in<'a>(&self, node: impl Into<Node<'a>>) -> Vec<Unknown> {
        let atoms = self.atoms_in(node, Bodies::Enter).into_iter();
        atoms.filter(|&unknown| matches!(**self.atom(unknown), Atom::Variable(..))).collect()
    }

    /// The factors of a product, or else the atom alone.
    pub fn factors(&self, unknown: Unknown) -> Vec<Unknown> {
        match &**self.atom(unknown) {
            Atom::Apply(Head::Builtin(Function::Multiply), factors) => {
                factors.iter().flat_map(Form::variables).collect()
            }
            _ => vec![unknown],
        }
    }
}
