//! The variables of an expression: which are free, and how to move it to another frame.

use std::collections::BTreeSet;

use crate::{Clause, Collection, Expr, Kind, Pattern, Slot};

impl Expr {
    /// The variables that it uses and does not bind.
    pub fn free_slots(&self) -> BTreeSet<Slot> {
        let (mut used, mut bound) = (BTreeSet::new(), BTreeSet::new());
        self.clone().rewrite(&mut |expr| {
            if let Kind::Local(slot) = expr.kind {
                used.insert(slot);
            }
            expr.patterns_mut().into_iter().for_each(|pattern| bound.extend(pattern.slots()));
        });
        &used - &bound
    }

    /// The variables inside it that may stand for a power series.
    pub fn series_slots(&self) -> BTreeSet<Slot> {
        let mut slots = BTreeSet::new();
        self.walk(&mut |expr| match &expr.kind {
            Kind::Coefficient(variable, _) => slots.extend(variable.slots()),
            Kind::Let(pattern, parts) if parts[0].mentions(&slots) => slots.extend(pattern.slots()),
            _ => {}
        });
        slots
    }

    /// Whether one of these variables is free in it.
    pub fn mentions(&self, slots: &BTreeSet<Slot>) -> bool {
        !slots.is_empty() && !self.free_slots().is_disjoint(slots)
    }

    /// The slots that this node itself binds.
    pub fn bound_slots(&self) -> Vec<Slot> {
        self.clone().patterns_mut().into_iter().flat_map(|pattern| pattern.slots()).collect()
    }

    /// Renumbers every use and every binder.
    pub fn map_slots(&mut self, map: &mut impl FnMut(Slot) -> Slot) {
        self.rewrite(&mut |expr| {
            if let Kind::Local(slot) = &mut expr.kind {
                *slot = map(*slot);
            }
            expr.patterns_mut().into_iter().for_each(|pattern| pattern.map_slots(map));
        });
    }

    /// The binders of this node itself.
    fn patterns_mut(&mut self) -> Vec<&mut Pattern> {
        match &mut self.kind {
            Kind::Let(pattern, _) | Kind::Coefficient(pattern, _) => vec![pattern],
            Kind::In(_, collection) => collection.patterns_mut(),
            Kind::Fold(fold) => fold.clauses.iter_mut().flat_map(Clause::patterns_mut).collect(),
            _ => Vec::new(),
        }
    }
}

impl Clause {
    fn patterns_mut(&mut self) -> Vec<&mut Pattern> {
        match self {
            Self::For(pattern, collection) => [pattern].into_iter().chain(collection.patterns_mut()).collect(),
            Self::If(_) => Vec::new(),
        }
    }
}

impl Collection {
    fn patterns_mut(&mut self) -> Vec<&mut Pattern> {
        match self {
            Self::If(_, branches) => branches.iter_mut().flat_map(Self::patterns_mut).collect(),
            Self::Let(pattern, _, body) => [pattern].into_iter().chain(body.patterns_mut()).collect(),
            _ => Vec::new(),
        }
    }
}

impl Pattern {
    fn map_slots(&mut self, map: &mut impl FnMut(Slot) -> Slot) {
        match self {
            Self::Bind(slot) => *slot = map(*slot),
            Self::Tuple(parts) => parts.iter_mut().for_each(|part| part.map_slots(map)),
        }
    }
}
