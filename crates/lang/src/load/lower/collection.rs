//! Lowering collections. A named one is written out at each use.

use super::builtins::Builtin;
use super::call::check_arity;
use super::definition::Cases;
use super::expression::{Typed, at};
use super::names::Global;
use super::scope::Meaning;
use super::types::{NUMBER, TRUTH, Ty};
use super::{Lowerer, Signature};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Form, Name, Syntax};
use crate::{Callee, Collection, DefId, Expr, Kind, Pattern, Slot, Span};
use upto_number::Listing;

/// The most nodes that writing out named collections may make. If each of several uses the one before it twice, the
/// size grows exponentially.
pub const EXPANSION_BUDGET: usize = 3_000_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Finite,
    MayBeEndless,
}

/// A collection and the type of its items.
type Items = (Collection, Ty);

impl Lowerer<'_> {
    pub(super) fn collection(&mut self, syntax: &Syntax, extent: Extent) -> Outcome<Items> {
        let span = syntax.span;
        self.nested(1, span, |this| match &syntax.form {
            Form::Range(_, None) if extent == Extent::Finite => {
                let message =
                    format!("{} is endless, which only `first`, `nth`, `any` and membership allow", this.quote(span));
                Err(Mistake::new(span, message)
                    .help("give it an upper end; a claim's variable without one is `n >= a`"))
            }
            Form::Range(low, high) => {
                let low = this.typed(low, NUMBER, "..")?;
                let high = high.as_ref().map(|high| this.typed(high, NUMBER, "..")).transpose()?;
                Ok((Collection::Range(low, high), NUMBER))
            }
            Form::Set(items) => {
                let ty = this.types.unknown();
                let items = items.iter().map(|item| this.typed(item, ty, "{...}"));
                Ok((Collection::Set(items.collect::<Outcome<_>>()?), ty))
            }
            Form::If(parts) => {
                let condition = this.typed(&parts[0], TRUTH, "if")?;
                let (then, ty) = this.collection(&parts[1], extent)?;
                let otherwise = this.collection_of(&parts[2], ty, extent)?;
                Ok((Collection::If(condition, Box::new([then, otherwise])), ty))
            }
            Form::Let(binder, parts) => {
                let (value, ty) = this.value(&parts[0])?;
                let pattern = this.bind(binder, ty)?;
                let (body, ty) = this.collection(&parts[1], extent)?;
                Ok((Collection::Let(pattern, value, Box::new(body)), ty))
            }
            Form::GameCall(names, arguments) if names[1].text == "options" => this.options(names, arguments, span),
            Form::Name(name) => this.named(name, &[], syntax, extent),
            Form::Call(name, arguments) => this.named(name, arguments, syntax, extent),
            _ => this.items_of(syntax),
        })
    }

    fn collection_of(&mut self, syntax: &Syntax, wanted: Ty, extent: Extent) -> Outcome<Collection> {
        let (collection, found) = self.collection(syntax, extent)?;
        if self.types.unify(wanted, found).is_err() {
            let (text, found, wanted) =
                (self.quote(syntax.span), self.types.describe(found), self.types.describe(wanted));
            let message = format!("an item of {text} is {found}, and in the other case it is {wanted}");
            return Err(Mistake::new(syntax.span, message));
        }
        Ok(collection)
    }

    fn items_of(&mut self, syntax: &Syntax) -> Outcome<Items> {
        let (list, ty) = self.value(syntax)?;
        let item = self.as_list(ty).ok_or_else(|| {
            Mistake::new(syntax.span, format!("{} is not a collection", self.quote(syntax.span))).help(
                "after `in` comes a range `a..b`, a set `{a, b, c}`, a list, or a collection such as `partitions(n)`",
            )
        })?;
        Ok((Collection::Items(list), item))
    }

    /// A call that names a collection, where a value is needed.
    pub(super) fn collection_as_list(&mut self, name: &Name, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        let Some(Meaning::Global(global)) = self.find(name) else { return Err(self.not_a_value(span)) };
        let written = self.names.definitions.len();
        // A set of one added definition stands for the case that no clause matches.
        let is_a_list = |leaf: &&Collection| match leaf {
            Collection::Set(items) => {
                matches!(items[..], [Expr { kind: Kind::Call(Callee::Definition(id), _), .. }] if id.0 >= written)
            }
            leaf => matches!(
                leaf,
                Collection::Listing(..) | Collection::Values(_) | Collection::Options(..) | Collection::Items(_)
            ),
        };
        match self.global(global, name, arguments, span, Extent::MayBeEndless)? {
            Some((collection, item)) if collection.leaves().iter().all(is_a_list) => {
                Ok(self.listed(collection, item, span))
            }
            _ => Err(self.not_a_value(span)),
        }
    }

    /// One number, or a tuple of several.
    pub(super) fn numbers_type(&mut self, count: usize) -> Ty {
        if count == 1 { NUMBER } else { self.types.tuple(vec![NUMBER; count]) }
    }

    fn named(&mut self, name: &Name, arguments: &[Syntax], whole: &Syntax, extent: Extent) -> Outcome<Items> {
        let found = match self.meaning(name, !arguments.is_empty())? {
            Meaning::Global(global) => self.global(global, name, arguments, whole.span, extent)?,
            Meaning::Local(_) => None,
        };
        found.map_or_else(|| self.items_of(whole), Ok)
    }

    /// `None` if the name stands for a value.
    fn global(
        &mut self,
        global: Global,
        name: &Name,
        arguments: &[Syntax],
        span: Span,
        extent: Extent,
    ) -> Outcome<Option<Items>> {
        let items = match global {
            Global::Data(id) if self.spec.data[id.0].1.word.is_some() && arguments.is_empty() => {
                Err(has_no_end(&name.text, span))
            }
            Global::Data(id) if arguments.is_empty() => {
                Ok((Collection::Indices(id), self.numbers_type(self.spec.data[id.0].1.arity)))
            }
            Global::Builtin(Builtin::Listing(listing)) => {
                let base = (listing == Listing::Digits && arguments.len() == 1).then(|| Expr::constant(10));
                check_arity(&name.text, listing.arity() - base.iter().len(), arguments, span)?;
                let args = self.numbers(arguments, &name.text)?.into_iter().chain(base);
                Ok((Collection::Listing(listing, args.collect()), NUMBER))
            }
            Global::Builtin(Builtin::Values) => {
                check_arity(&name.text, 1, arguments, span)?;
                if let Some(Meaning::Global(Global::Data(id))) = arguments[0].as_name().and_then(|data| self.find(data))
                {
                    let (name, data) = &self.spec.data[id.0];
                    return if data.word.is_some() {
                        Err(has_no_end(&name.text, span))
                    } else {
                        Ok(Some((Collection::Values(id), NUMBER)))
                    };
                }
                let given = arguments[0].span;
                let mistake =
                    Mistake::new(given, format!("`values` needs the name of some data, not {}", self.quote(given)));
                Err(mistake.suggest(self.source.written(given), self.spec.data.iter().map(|data| data.0.text.as_str())))
            }
            Global::Collection(index) => {
                check_arity(&name.text, self.names.collections[index][0].parameters.len(), arguments, span)?;
                self.nested(arguments.len(), span, |this| {
                    let (values, types) =
                        arguments.iter().map(|one| this.value(one)).collect::<Outcome<(Vec<_>, Vec<_>)>>()?;
                    let slots: Vec<Slot> = types.into_iter().map(|ty| this.scope.slot(ty)).collect();
                    let (body, item) = this.expand(index, &slots, span, extent)?;
                    let bind = |body, (slot, value)| Collection::Let(Pattern::Bind(slot), value, Box::new(body));
                    Ok((slots.into_iter().zip(values).rfold(body, bind), item))
                })
            }
            Global::Builtin(Builtin::Family(family)) => self.family(family, arguments, span),
            _ => return Ok(None),
        };
        items.map(Some)
    }

    /// Writes out a named collection whose arguments are in `slots`.
    pub(super) fn expand(&mut self, index: usize, slots: &[Slot], span: Span, extent: Extent) -> Outcome<Items> {
        let clauses = &self.names.collections[index];
        let name = &clauses[0].name;
        if self.scope.expanding.contains(&index) {
            let mistake = Mistake::new(span, format!("the collection `{}` is defined in terms of itself", name.text));
            return Err(mistake.help("only functions may be recursive; define its k-th item or a test of membership"));
        }
        if self.expansion_budget == 0 {
            let message = format!("written out at each use, the named collections exceed {EXPANSION_BUDGET} parts");
            return Err(
                Mistake::new(Span::default(), message).help("use them in fewer places, such as in one function")
            );
        }
        let item = self.types.unknown();
        let callers_variables = std::mem::take(&mut self.scope.visible);
        self.scope.expanding.push(index);
        let cases = self.cases(clauses, slots, |this, body| this.collection_of(body, item, extent));
        self.scope.expanding.pop();
        self.scope.visible = callers_variables;
        let Cases { tested, general } = cases?;
        let last = general.unwrap_or_else(|| self.no_clause(name, slots, item, span));
        let branch = |otherwise, (test, then)| Collection::If(test, Box::new([then, otherwise]));
        Ok((tested.into_iter().rfold(last, branch), item))
    }

    /// `NoClause` reports the first slots of its frame, so it needs a definition of its own.
    fn no_clause(&mut self, name: &Name, slots: &[Slot], item: Ty, span: Span) -> Collection {
        let id = DefId(self.signatures.len());
        let parameters: Vec<Ty> = slots.iter().map(|&slot| self.scope.frame[slot]).collect();
        let lowered = Some((at(name.span, Kind::NoClause(id).into()), parameters.clone()));
        self.signatures.push(Signature {
            name: name.text.clone(),
            span: name.span,
            parameters,
            result: item,
            is_started: true,
            lowered,
        });
        let arguments: Vec<Expr> = slots.iter().map(|&slot| Expr::local(slot)).collect();
        Collection::Set(vec![at(span, Expr::call(Callee::Definition(id), arguments))])
    }
}

fn has_no_end(word: &str, span: Span) -> Mistake {
    Mistake::new(span, format!("the word `{word}` has no end, so it is not a collection"))
        .help(format!("write `{word}(k) for k in 0..n`"))
}
