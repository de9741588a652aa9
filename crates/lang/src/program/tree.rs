//! Building and walking expressions.

use upto_number::Function;

use crate::{
    Binding, Callee, Claim, Clause, Collection, Expr, Fold, Game, Kind, Pattern, Reducer, Relation, Slot, Value,
};

/// Writes the traversals once for shared and for mutable references.
macro_rules! traversals {
    ($name:ident, $all:ident, $iter:ident $(, $mut:tt)?) => {
        impl Expr {
            /// The expressions directly inside this one, those of its collections and clauses included.
            pub fn $name(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match &$($mut)? self.kind {
                    Kind::Constant(_) | Kind::Local(_) | Kind::NoClause(_) => Vec::new(),
                    Kind::Apply(_, parts) | Kind::Call(_, parts) | Kind::Tuple(parts) | Kind::List(_, parts)
                    | Kind::Real(_, parts) => {
                        parts.$iter().collect()
                    }
                    Kind::Compare(_, parts) | Kind::Let(_, parts) | Kind::Coefficient(_, parts) => {
                        parts.$iter().collect()
                    }
                    Kind::If(parts) => parts.$iter().collect(),
                    Kind::In(item, collection) => [&$($mut)? **item].into_iter().chain(collection.$name()).collect(),
                    Kind::Fold(fold) => {
                        let Fold { reducer, clauses, body } = &$($mut)? **fold;
                        let index = if let Reducer::Nth(index) = reducer { Some(index) } else { None };
                        index.into_iter().chain(clauses.$iter().flat_map(Clause::$name)).chain([body]).collect()
                    }
                }
            }
        }

        impl Game {
            /// The outermost expressions of the rules.
            pub fn $all(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let of_moves = self.moves.$iter().flat_map(|family| {
                    family.clauses.$iter().flat_map(Clause::$name).chain(family.parts.$iter())
                });
                self.terminal.$iter().chain(of_moves).collect()
            }
        }

        impl Claim {
            /// The outermost expressions of the domain, of `where` and of `holds`.
            pub fn $all(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                let of_domain = self.domain.$iter().flat_map(|binding| match binding {
                    Binding::Swept { least, .. } => vec![least],
                    Binding::Finite { collection, .. } => collection.$name(),
                });
                of_domain.chain(self.filter.$iter()).chain([&$($mut)? self.holds]).collect()
            }
        }

        impl Clause {
            /// The expressions of its collection, or its condition.
            pub fn $name(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Self::For(_, collection) => collection.$name(),
                    Self::If(condition) => vec![condition],
                }
            }
        }

        impl Collection {
            /// The outermost expressions inside it, those of both branches of an `if` included.
            pub fn $name(&$($mut)? self) -> Vec<&$($mut)? Expr> {
                match self {
                    Self::Range(low, high) => [low].into_iter().chain(high).collect(),
                    Self::Set(parts)
                    | Self::Listing(_, parts)
                    | Self::Options(_, parts)
                    | Self::Family(_, parts)
                    | Self::Period(_, parts) => parts.$iter().collect(),
                    Self::Items(list) => vec![list],
                    Self::Values(_) | Self::Indices(_) => Vec::new(),
                    Self::If(condition, branches) => {
                        [condition].into_iter().chain(branches.$iter().flat_map(Self::$name)).collect()
                    }
                    Self::Let(_, value, body) => [value].into_iter().chain(body.$name()).collect(),
                }
            }
        }
    };
}

traversals!(children, expressions, iter);
traversals!(children_mut, expressions_mut, iter_mut, mut);

impl Expr {
    /// A constant. Like the other constructors here, it gives the expression no place in the text.
    pub fn constant(value: impl Into<Value>) -> Self {
        Kind::Constant(value.into()).into()
    }

    /// The variable in this slot.
    pub fn local(slot: Slot) -> Self {
        Kind::Local(slot).into()
    }

    /// An operator or a built-in function at these arguments.
    pub fn apply(function: Function, args: impl Into<Vec<Expr>>) -> Self {
        Kind::Apply(function, args.into()).into()
    }

    /// A call of something that the spec defines.
    pub fn call(callee: Callee, args: impl Into<Vec<Expr>>) -> Self {
        Kind::Call(callee, args.into()).into()
    }

    /// The comparison of `left` with `right`.
    pub fn compare(relation: Relation, left: Expr, right: Expr) -> Self {
        Kind::Compare(relation, Box::new([left, right])).into()
    }

    /// `if condition then ... else otherwise`.
    pub fn branch(condition: Expr, then: Expr, otherwise: Expr) -> Self {
        Kind::If(Box::new([condition, then, otherwise])).into()
    }

    /// `let pattern = value; body`.
    pub fn bind(pattern: Pattern, value: Expr, body: Expr) -> Self {
        Kind::Let(pattern, Box::new([value, body])).into()
    }

    /// `reducer(body for ... if ...)`.
    pub fn fold(reducer: Reducer, clauses: Vec<Clause>, body: Expr) -> Self {
        Kind::Fold(Box::new(Fold { reducer, clauses, body })).into()
    }

    /// `self and other`, where `other` is evaluated only if `self` is true.
    pub fn and(self, other: Expr) -> Self {
        Self::branch(self, other, Self::constant(false))
    }

    /// `self or other`, where `other` is evaluated only if `self` is false.
    pub fn or(self, other: Expr) -> Self {
        Self::branch(self, Self::constant(true), other)
    }

    /// `not self`.
    pub fn negation(self) -> Self {
        Self::branch(self, Self::constant(false), Self::constant(true))
    }

    /// The value, if this node is a constant. Nothing is evaluated.
    pub fn as_constant(&self) -> Option<&Value> {
        if let Kind::Constant(value) = &self.kind { Some(value) } else { None }
    }

    /// What is evaluated before anything else: the innermost condition of the leading `if`s.
    pub fn first_test(&self) -> &Self {
        if let Kind::If(parts) = &self.kind { parts[0].first_test() } else { self }
    }

    /// The value wherever `test` is false, if that follows with nothing else evaluated.
    pub fn value_unless(&self, test: &Self) -> Option<Value> {
        match &self.kind {
            _ if self == test => Some(false.into()),
            Kind::Constant(value) => Some(value.clone()),
            Kind::If(parts) => parts[if parts[0].value_unless(test)?.is_true() { 1 } else { 2 }].value_unless(test),
            _ => None,
        }
    }

    /// The value, if this is an integer constant that fits a machine word.
    pub fn as_small(&self) -> Option<i64> {
        self.as_constant()?.small()
    }

    /// Visits this expression and all inside it, outermost first.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        self.children().into_iter().for_each(|child| child.walk(visit));
    }

    /// Visits this expression and all inside it, innermost first.
    pub fn rewrite(&mut self, change: &mut impl FnMut(&mut Expr)) {
        self.children_mut().into_iter().for_each(|child| child.rewrite(change));
        change(self);
    }

    /// Whether `test` holds of this expression or of one inside it.
    pub fn contains(&self, test: &impl Fn(&Expr) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.contains(test))
    }

    /// Whether the variable in `slot` occurs in it.
    pub fn uses(&self, slot: Slot) -> bool {
        self.contains(&|expr| expr.kind == Kind::Local(slot))
    }

    /// The collections that this node itself ranges over or looks into.
    pub fn collections(&self) -> Vec<&Collection> {
        match &self.kind {
            Kind::In(_, collection) => collection.leaves(),
            Kind::Fold(fold) => fold.clauses.iter().flat_map(Clause::collections).collect(),
            _ => Vec::new(),
        }
    }
}

impl Game {
    /// The collections that the moves range over.
    pub fn collections(&self) -> Vec<&Collection> {
        self.moves.iter().flat_map(|family| &family.clauses).flat_map(Clause::collections).collect()
    }
}

impl Claim {
    /// The collections that the variables range over.
    pub fn collections(&self) -> Vec<&Collection> {
        let finite = self.domain.iter().filter_map(|binding| match binding {
            Binding::Finite { collection, .. } => Some(collection),
            Binding::Swept { .. } => None,
        });
        finite.flat_map(Collection::leaves).collect()
    }
}

impl Clause {
    /// The collections that a `for` may range over; none for an `if`.
    pub fn collections(&self) -> Vec<&Collection> {
        if let Self::For(_, collection) = self { collection.leaves() } else { Vec::new() }
    }
}

impl Collection {
    /// The collections that this one may turn out to be, under its `if`s and `let`s.
    pub fn leaves(&self) -> Vec<&Collection> {
        match self {
            Self::If(_, branches) => branches.iter().flat_map(Self::leaves).collect(),
            Self::Let(_, _, body) => body.leaves(),
            _ => vec![self],
        }
    }
}

impl Pattern {
    /// The slots that it binds, from left to right.
    pub fn slots(&self) -> Vec<Slot> {
        match self {
            Self::Bind(slot) => vec![*slot],
            Self::Tuple(parts) => parts.iter().flat_map(Self::slots).collect(),
        }
    }

    /// The value that [`TupleShaped::assign`](crate::TupleShaped::assign) took apart.
    pub fn gather(&self, frame: &[Value]) -> Value {
        match self {
            Self::Bind(slot) => frame[*slot].clone(),
            Self::Tuple(parts) => Value::tuple(parts.iter().map(|part| part.gather(frame)).collect()),
        }
    }
}
