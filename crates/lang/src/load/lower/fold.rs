//! Lowering comprehensions, and the other ways to call the functions that take them.

use upto_number::Function;

use super::Lowerer;
use super::builtins::Folding;
use super::collection::Extent;
use super::expression::{Typed, at};
use super::names::Yield;
use super::types::{NUMBER, TRUTH, Ty};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Form, Part, Syntax};
use crate::{Clause, Collection, Expr, Pattern, Reducer, Span};

/// Beyond this many, plain arguments are folded as a set, which keeps the tree shallow.
const MOST_NESTED_ARGUMENTS: usize = 32;

/// The `for` and `if` parts, and the body.
type Stream = (Vec<Clause>, Typed);

impl Lowerer<'_> {
    pub(super) fn fold(&mut self, folding: Folding, name: &str, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        let misuse = || {
            let index = if folding == Folding::Nth { "i, " } else { "" };
            Mistake::new(span, format!("`{name}` takes a comprehension, or one collection or list"))
                .help(format!("the form is `{name}({index}e for k in a..b)`"))
        };
        let (reducer, arguments) = match (folding, arguments) {
            (Folding::Nth, [index, rest @ ..]) if !rest.is_empty() => {
                (Reducer::Nth(self.typed(index, NUMBER, name)?), rest)
            }
            (Folding::Nth, _) | (_, []) => return Err(misuse()),
            (Folding::First, _) => (Reducer::Nth(Expr::constant(1)), arguments),
            (Folding::Combine(function), _) => (Reducer::Combine(function), arguments),
            (Folding::Mex, _) => (Reducer::Mex, arguments),
            (Folding::Count, _) => (Reducer::Count, arguments),
            (Folding::Any, _) => (Reducer::Any, arguments),
            (Folding::All, _) => (Reducer::All, arguments),
        };
        let extent =
            if matches!(reducer, Reducer::Nth(_) | Reducer::Any) { Extent::MayBeEndless } else { Extent::Finite };
        let stream = match (arguments, &reducer) {
            ([only], _) if self.is_streamed(only) => self.stream(only, extent)?,
            ([only], _) => {
                let (value, ty) = self.value(only)?;
                let takes_a_number = matches!(folding, Folding::Combine(_) | Folding::Mex)
                    && !matches!(folding, Folding::Combine(Function::Add | Function::Multiply));
                if takes_a_number && self.types.is_unknown(ty) && !self.folded_lists.contains(&only.span) {
                    self.undecided_folds.push((only.span, ty));
                    if self.is_first_reading {
                        return Ok((value, NUMBER));
                    }
                } else if let Some(item) = self.as_list(ty) {
                    let stream = self.each_of(Collection::Items(value.clone()), item, only.span);
                    return self.reduce(reducer, stream, name);
                }
                takes_a_number.then_some(()).ok_or_else(misuse)?;
                self.require(NUMBER, ty, only.span, name)?;
                match reducer {
                    Reducer::Combine(function) => return Ok((combined(function, vec![value], span), NUMBER)),
                    _ => self.each_of(Collection::Set(vec![value]), NUMBER, span),
                }
            }
            (_, Reducer::Combine(Function::Add | Function::Multiply)) => return Err(misuse()),
            (_, &Reducer::Combine(function)) if arguments.len() <= MOST_NESTED_ARGUMENTS => {
                let operands = self.nested(arguments.len() - 1, span, |this| this.numbers(arguments, name))?;
                return Ok((combined(function, operands, span), NUMBER));
            }
            (_, Reducer::Combine(_) | Reducer::Mex) => {
                let items = self.numbers(arguments, name)?;
                self.each_of(Collection::Set(items), NUMBER, span)
            }
            _ => return Err(misuse()),
        };
        self.reduce(reducer, stream, name)
    }

    fn reduce(&mut self, reducer: Reducer, (clauses, (body, found)): Stream, name: &str) -> Outcome<Typed> {
        let (wanted, result) = match reducer {
            Reducer::Combine(_) | Reducer::Mex => (NUMBER, NUMBER),
            Reducer::Count => (TRUTH, NUMBER),
            Reducer::Any | Reducer::All => (TRUTH, TRUTH),
            Reducer::Nth(_) | Reducer::Last => (found, found),
            Reducer::Collect | Reducer::Unique => (found, self.types.list(found)),
        };
        self.require(wanted, found, body.span, name)?;
        Ok((Expr::fold(reducer, clauses, body), result))
    }

    /// The variables of the `for` parts stay in scope afterwards.
    pub(super) fn clauses(&mut self, parts: &[Part], extent: Extent) -> Outcome<Vec<Clause>> {
        let clause = |part: &Part| match part {
            Part::If(condition) => Ok(Clause::If(self.typed(condition, TRUTH, "if")?)),
            Part::For(binder, collection) => {
                let (collection, item) = self.collection(collection, extent)?;
                Ok(Clause::For(self.bind(binder, item)?, collection))
            }
        };
        parts.iter().map(clause).collect()
    }

    /// The type of its items, unless it cannot be a list.
    pub(super) fn as_list(&mut self, ty: Ty) -> Option<Ty> {
        let item = self.types.unknown();
        let list = self.types.list(item);
        self.types.unify(list, ty).ok().map(|()| item)
    }

    /// Whether it gives values one by one, and is not itself one.
    pub(super) fn is_streamed(&self, syntax: &Syntax) -> bool {
        matches!(syntax.form, Form::Comprehension(_)) || self.is_collection(syntax)
    }

    /// The values of a comprehension, a collection or a list.
    pub(super) fn stream(&mut self, syntax: &Syntax, extent: Extent) -> Outcome<Stream> {
        if let Form::Comprehension(comprehension) = &syntax.form {
            return self.nested(comprehension.parts.len(), syntax.span, |this| {
                Ok((this.clauses(&comprehension.parts, extent)?, this.value(&comprehension.body)?))
            });
        }
        let (collection, item) = self.collection(syntax, extent)?;
        Ok(self.each_of(collection, item, syntax.span))
    }

    pub(super) fn is_collection(&self, syntax: &Syntax) -> bool {
        let mut hidden = self.scope.visible.iter().map(|(name, _)| name.as_str()).collect();
        let mut results = Vec::new();
        self.names.results(syntax, &mut hidden, &mut results);
        results.iter().any(|result| matches!(result, Yield::Collection | Yield::Listing))
    }

    /// The clauses and body of `x for x in collection`.
    pub(super) fn each_of(&mut self, collection: Collection, item: Ty, span: Span) -> Stream {
        let slot = self.scope.slot(item);
        (vec![Clause::For(Pattern::Bind(slot), collection)], (at(span, Expr::local(slot)), item))
    }
}

fn combined(function: Function, mut operands: Vec<Expr>, span: Span) -> Expr {
    if operands.len() == 1 {
        operands.extend(Reducer::identity(function).map(Expr::constant));
    }
    let first = operands.remove(0);
    operands.into_iter().fold(first, |left, right| at(span, Expr::apply(function, [left, right])))
}
