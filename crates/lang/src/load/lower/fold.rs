//! Lowering comprehensions, and the other ways to call the functions that take them.

use upto_number::Function;

use super::Lowerer;
use super::builtins::Folding;
use super::collection::Extent;
use super::expression::{Typed, at};
use super::types::{NUMBER, TRUTH, Ty};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Form, Part, Syntax};
use crate::{Clause, Collection, Expr, Pattern, Reducer, Span};

/// Beyond this many, plain arguments are folded as a set, which keeps the tree shallow.
const MOST_NESTED_ARGUMENTS: usize = 32;

impl Lowerer<'_> {
    pub(super) fn fold(&mut self, folding: Folding, name: &str, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        let misuse = || {
            let index = if folding == Folding::Nth { "i, " } else { "" };
            Mistake::new(span, format!("`{name}` takes a comprehension or one collection"))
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
        let (clauses, (body, found)) = match (arguments, &reducer) {
            ([Syntax { form: Form::Comprehension(comprehension), .. }], _) => {
                let parts = &comprehension.parts;
                self.nested(parts.len(), span, |this| {
                    Ok((this.clauses(parts, extent)?, this.value(&comprehension.body)?))
                })?
            }
            ([only], _) if self.is_collection(only) => {
                let (collection, item) = self.collection(only, extent)?;
                self.each_of(collection, item, only.span)
            }
            (_, Reducer::Combine(Function::Add | Function::Multiply)) => return Err(misuse()),
            (_, &Reducer::Combine(function)) if arguments.len() <= MOST_NESTED_ARGUMENTS => {
                return Ok((self.combine(function, arguments, span)?, NUMBER));
            }
            (_, Reducer::Combine(_) | Reducer::Mex) => {
                let items = self.numbers(arguments, name)?;
                self.each_of(Collection::Set(items), NUMBER, span)
            }
            _ => return Err(misuse()),
        };
        let (wanted, result) = match reducer {
            Reducer::Combine(_) | Reducer::Mex => (NUMBER, NUMBER),
            Reducer::Count => (TRUTH, NUMBER),
            Reducer::Any | Reducer::All => (TRUTH, TRUTH),
            Reducer::Nth(_) => (found, found),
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

    fn is_collection(&self, syntax: &Syntax) -> bool {
        let mut hidden = self.scope.visible.iter().map(|(name, _)| name.as_str()).collect();
        self.names.yields_collection(syntax, &mut hidden, &mut |_| ())
    }

    /// The clauses and body of `x for x in collection`.
    fn each_of(&mut self, collection: Collection, item: Ty, span: Span) -> (Vec<Clause>, Typed) {
        let slot = self.scope.slot(item);
        (vec![Clause::For(Pattern::Bind(slot), collection)], (at(span, Expr::local(slot)), item))
    }

    fn combine(&mut self, function: Function, arguments: &[Syntax], span: Span) -> Outcome<Expr> {
        let mut operands = self.nested(arguments.len() - 1, span, |this| this.numbers(arguments, function.name()))?;
        if operands.len() == 1 {
            operands.extend(Reducer::identity(function).map(Expr::constant));
        }
        let first = operands.remove(0);
        Ok(operands.into_iter().fold(first, |left, right| at(span, Expr::apply(function, [left, right]))))
    }
}
