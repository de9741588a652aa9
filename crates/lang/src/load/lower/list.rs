//! Lowering lists, their functions, and the collections of them.

use upto_number::Family;

use super::Lowerer;
use super::call::check_arity;
use super::collection::Extent;
use super::expression::{Typed, at};
use super::names::Global;
use super::scope::Meaning;
use super::types::{NUMBER, Ty};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Form, Syntax};
use crate::{Collection, Expr, Kind, ListFunction, Pattern, Reducer, Span};

fn applied(function: ListFunction, args: impl Into<Vec<Expr>>) -> Expr {
    Kind::List(function, args.into()).into()
}

impl Lowerer<'_> {
    /// A list, and the type of its items.
    fn list(&mut self, syntax: &Syntax, user: &str) -> Outcome<Typed> {
        let item = self.types.unknown();
        let list = self.types.list(item);
        Ok((self.typed(syntax, list, user)?, item))
    }

    /// The list of all that a fold would take from `syntax`, and the type of its items.
    pub(super) fn gathered(&mut self, reducer: Reducer, syntax: &Syntax, user: &str) -> Outcome<Typed> {
        if reducer == Reducer::Collect && !self.is_streamed(syntax) {
            return self.list(syntax, user);
        }
        let (clauses, (body, item)) = self.stream(syntax, Extent::Finite)?;
        Ok((at(syntax.span, Expr::fold(reducer, clauses, body)), item))
    }

    /// The list of the items of a collection.
    pub(super) fn listed(&mut self, collection: Collection, item: Ty, span: Span) -> Typed {
        let (clauses, (body, _)) = self.each_of(collection, item, span);
        (Expr::fold(Reducer::Collect, clauses, body), self.types.list(item))
    }

    /// What stands in square brackets.
    pub(super) fn list_literal(&mut self, items: &[Syntax], span: Span) -> Outcome<Typed> {
        let item = self.types.unknown();
        let (list, item) = match items {
            [] => return Ok(self.listed(Collection::Set(Vec::new()), item, span)),
            [only @ Syntax { form: Form::Comprehension(_) | Form::Range(..), .. }] => {
                self.gathered(Reducer::Collect, only, "[...]")?
            }
            _ => {
                let items: Outcome<Vec<_>> = items.iter().map(|one| self.typed(one, item, "[...]")).collect();
                (applied(ListFunction::Literal, items?), item)
            }
        };
        Ok((list, self.types.list(item)))
    }

    pub(super) fn index(&mut self, [list, index]: &[Syntax; 2], span: Span) -> Outcome<Typed> {
        if let Some(name) = list.as_name() {
            let is_called = match self.meaning(name, true)? {
                Meaning::Global(Global::Definition(id)) => !self.signatures[id.0].parameters.is_empty(),
                Meaning::Global(Global::Collection(index)) => !self.names.collections[index][0].parameters.is_empty(),
                Meaning::Global(global) => matches!(global, Global::Data(_) | Global::Builtin(_)),
                Meaning::Local(_) => false,
            };
            if is_called {
                let call = format!("{}({})", name.text, self.source.snippet(index.span));
                return Err(Mistake::new(span, format!("`{}` is not a list, so it has no items", name.text))
                    .help(format!("a term or a call is written `a(n)`, here `{call}`")));
            }
        }
        let (list, item) = self.list(list, "[...]")?;
        let Form::Range(first, last) = &index.form else {
            return Ok((applied(ListFunction::Item, [list, self.typed(index, NUMBER, "[...]")?]), item));
        };
        let ends = [&**first].into_iter().chain(last.as_deref()).map(|end| self.typed(end, NUMBER, ".."));
        let args: Outcome<Vec<_>> = [Ok(list)].into_iter().chain(ends).collect();
        Ok((applied(ListFunction::Slice, args?), self.types.list(item)))
    }

    pub(super) fn unique(&mut self, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        check_arity("unique", 1, arguments, span)?;
        let (list, item) = self.gathered(Reducer::Unique, &arguments[0], "unique")?;
        Ok((list, self.types.list(item)))
    }

    pub(super) fn list_function(&mut self, function: ListFunction, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        use ListFunction as F;
        let name = function.name();
        let arity = match function {
            F::Concat => arguments.len().max(2),
            F::Replace => 3,
            F::FromDigits => arguments.len().clamp(1, 2),
            _ => 1,
        };
        check_arity(name, arity, arguments, span)?;
        let (first, others) = (&arguments[0], &arguments[1..]);
        let (list, item) = match function {
            F::Last if self.is_streamed(first) => return self.gathered(Reducer::Last, first, name),
            F::Length if self.is_streamed(first) => return self.count_of(first),
            F::Reverse | F::Sort | F::FromDigits => self.gathered(Reducer::Collect, first, name)?,
            _ => self.list(first, name)?,
        };
        let whole = self.types.list(item);
        let (types, result) = match function {
            F::Length => (Vec::new(), NUMBER),
            F::Last => (Vec::new(), item),
            F::Det => {
                let row = self.types.list(NUMBER);
                let rows = self.types.list(row);
                self.require(rows, whole, first.span, name)?;
                (Vec::new(), NUMBER)
            }
            F::Replace => (vec![NUMBER, item], whole),
            F::FromDigits => {
                self.require(NUMBER, item, first.span, name)?;
                (vec![NUMBER], NUMBER)
            }
            _ => (vec![whole; others.len()], whole),
        };
        let mut args = vec![list];
        for (other, ty) in others.iter().zip(types) {
            args.push(self.typed(other, ty, name)?);
        }
        args.extend((function == F::FromDigits && others.is_empty()).then(|| Expr::constant(10)));
        Ok((applied(function, args), result))
    }

    /// The values are not kept, but each must be defined.
    fn count_of(&mut self, syntax: &Syntax) -> Outcome<Typed> {
        let (clauses, (body, ty)) = self.stream(syntax, Extent::Finite)?;
        let counted = match body.kind {
            Kind::Local(_) => Expr::constant(true),
            _ => Expr::bind(Pattern::Bind(self.scope.slot(ty)), body, Expr::constant(true)),
        };
        Ok((Expr::fold(Reducer::Count, clauses, counted), NUMBER))
    }

    pub(super) fn family(&mut self, family: Family, arguments: &[Syntax], span: Span) -> Outcome<(Collection, Ty)> {
        let (name, mut args, mut item) = (family.name(), Vec::new(), NUMBER);
        check_arity(name, usize::from(family.has_alphabet()) + usize::from(family.has_size()), arguments, span)?;
        if family.has_alphabet() {
            let alphabet = self.gathered(Reducer::Unique, &arguments[0], name)?;
            args.push(alphabet.0);
            item = alphabet.1;
        }
        args.extend(self.numbers(&arguments[args.len()..], name)?);
        Ok((Collection::Family(family, args), self.types.list(item)))
    }
}
