//! Lowering the `for` of a claim.

use upto_number::Function;

use super::Lowerer;
use super::collection::Extent;
use super::expression::at;
use super::names::Global;
use super::scope::Scope;
use super::types::NUMBER;
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Binder, Connective, Form, MAX_DEPTH, Syntax};
use crate::{Binding, Collection, Expr, Kind, Pattern, Relation, Slot, Span};

const FORMS: &str =
    "each variable is declared once, as `n >= 1`, `k in 1..n` or `1 <= k <= n`; other conditions go in `where`";

/// One side of an inequality.
#[derive(Clone, Copy)]
struct End<'s> {
    limit: &'s Syntax,
    is_strict: bool,
}

enum Extension<'s> {
    In(&'s Syntax),
    Between(End<'s>, Option<End<'s>>),
}

impl Lowerer<'_> {
    /// The claim's variables take the first slots, and stay in scope afterwards.
    pub(super) fn domain(&mut self, items: &[Syntax]) -> Outcome<Vec<Binding>> {
        let declarations = items.iter().map(|item| self.declaration(item)).collect::<Outcome<Vec<_>>>()?;
        let variables: Vec<_> = declarations.iter().flat_map(|(binder, _)| binder.names()).collect();
        if let Some(excess) = variables.get(MAX_DEPTH) {
            return Err(Mistake::new(excess.span, format!("a claim may have {MAX_DEPTH} variables at most")));
        }
        self.scope.frame = vec![NUMBER; variables.len()];
        let mut integers = Vec::new();
        let mut bindings = Vec::new();
        for ((binder, extension), item) in declarations.iter().zip(items) {
            self.check_order(binder, extension, item.span)?;
            let slot = self.scope.visible.len();
            let (collection, ty) = match *extension {
                Extension::In(collection) => self.collection(collection, Extent::Finite)?,
                Extension::Between(low, None) => {
                    let least = self.end(low, Function::Add, &[])?;
                    bindings.push(Binding::Swept { slot, least });
                    integers.push(slot);
                    self.scope.show(binder.names()[0], slot);
                    continue;
                }
                Extension::Between(low, Some(high)) => {
                    let low = self.end(low, Function::Add, &integers)?;
                    (Collection::Range(low, Some(self.end(high, Function::Subtract, &integers)?)), NUMBER)
                }
            };
            let pattern: Pattern = self.bind_with(binder, ty, &mut |scope: &mut Scope, ty| {
                let slot = scope.visible.len();
                scope.frame[slot] = ty;
                slot
            })?;
            if matches!(collection, Collection::Range(..)) {
                integers.push(slot);
            }
            bindings.push(Binding::Finite { pattern, collection });
        }
        Ok(bindings)
    }

    fn declaration<'s>(&self, item: &'s Syntax) -> Outcome<(Binder, Extension<'s>)> {
        let refuse = |help: &str| {
            Mistake::new(item.span, format!("{} does not declare a variable", self.quote(item.span))).help(help)
        };
        let (operands, relations) = match &item.form {
            Form::In(parts) => {
                return Ok((parts[0].as_binder().ok_or_else(|| refuse(FORMS))?, Extension::In(&parts[1])));
            }
            Form::Chain(operands, relations) => (operands, relations),
            Form::Logic(Connective::And, _) => {
                return Err(refuse("separate the variables by commas, and put other conditions in `where`"));
            }
            Form::Name(name) => {
                return Err(refuse(&format!("give each variable its own range, as in `{} >= 0`", name.text)));
            }
            _ => return Err(refuse(FORMS)),
        };
        let mut operands: Vec<&Syntax> = operands.iter().collect();
        let mut strict: Vec<bool> =
            relations.iter().map(|sign| matches!(sign, Relation::Less | Relation::Greater)).collect();
        if relations.iter().all(|sign| matches!(sign, Relation::Greater | Relation::AtLeast)) {
            operands.reverse();
            strict.reverse();
        } else if !relations.iter().all(|sign| matches!(sign, Relation::Less | Relation::AtMost)) {
            return Err(refuse(if relations[..] == [Relation::Equal] {
                "for a single value write `n in {5}`"
            } else {
                FORMS
            }));
        }
        let low = End { limit: operands[0], is_strict: strict[0] };
        match (operands[1].as_name(), &operands[2..]) {
            (Some(name), []) => Ok((Binder::Name(name.clone()), Extension::Between(low, None))),
            (Some(name), &[limit]) => {
                Ok((Binder::Name(name.clone()), Extension::Between(low, Some(End { limit, is_strict: strict[1] }))))
            }
            (None, []) if operands[0].as_name().is_some() => Err(self.no_lower_end(operands[0], item.span)),
            _ => Err(refuse(FORMS)),
        }
    }

    fn no_lower_end(&self, variable: &Syntax, item: Span) -> Mistake {
        let name = self.source.snippet(variable.span);
        Mistake::new(item, format!("{} gives `{name}` no lower end", self.quote(item)))
            .help(format!("give both ends at once, as in `{name} in 1..100`, or write `{name} >= 1` and set `bound`"))
    }

    /// Explains declarations that come too early or too late, which would else be reported as undefined names.
    fn check_order(&self, binder: &Binder, extension: &Extension, item: Span) -> Outcome<()> {
        let is_undeclared = |end: &End| end.limit.as_name().is_some_and(|name| self.find(name).is_none());
        let is_reversed = |low: &End| low.limit.span.start < binder.span().start;
        let is_literal = |end: &End| matches!(end.limit.form, Form::Number(_));
        let global = self.names.find(binder.names()[0]);
        let is_constant = matches!(global, Some(Global::Definition(id)) if self.signatures[id.0].parameters.is_empty());
        let repeated = binder.names().into_iter().find(|name| self.scope.find(name).is_some());
        match (extension, repeated) {
            (Extension::Between(low, None), Some(_)) if is_undeclared(low) => Err(self.no_lower_end(low.limit, item)),
            (Extension::Between(low, None), None) if is_undeclared(low) && is_reversed(low) => {
                Err(self.no_lower_end(low.limit, item))
            }
            // In `n >= 1, n <= limit` nobody means a new variable that hides the constant.
            (Extension::Between(low, None), None) if is_reversed(low) && is_constant && !is_literal(low) => {
                Err(Mistake::new(item, format!("{} does not declare a variable", self.quote(item))).help(FORMS))
            }
            (_, Some(name)) => Err(Mistake::new(item, format!("`{}` is declared twice", name.text)).help(FORMS)),
            (Extension::Between(low, Some(high)), None) if is_undeclared(high) => {
                let [least, variable, most] =
                    [low.limit.outer, binder.span(), high.limit.span].map(|span| self.source.snippet(span));
                let declaration = match low.is_strict || high.is_strict {
                    true => self.source.snippet(item),
                    false => format!("{variable} in {least}..{most}"),
                };
                Err(Mistake::new(item, format!("{} uses `{most}`, which is not declared before it", self.quote(item)))
                    .help(format!("write `{most} >= {least}, {declaration}`")))
            }
            _ => Ok(()),
        }
    }

    /// The nearest integer that an end admits. `inwards` adds for a lower end and subtracts for an upper one.
    fn end(&mut self, end: End, inwards: Function, integers: &[Slot]) -> Outcome<Expr> {
        let mut limit = self.typed(end.limit, NUMBER, "for")?;
        let span = limit.span;
        if !is_integer(&limit, integers) {
            let rounding = if (inwards == Function::Add) == end.is_strict { Function::Floor } else { Function::Ceil };
            limit = at(span, Expr::apply(rounding, [limit]));
        }
        Ok(if end.is_strict { at(span, Expr::apply(inwards, [limit, Expr::constant(1)])) } else { limit })
    }
}

/// Whether the expression is plainly an integer, given that the slots `integers` are.
fn is_integer(expr: &Expr, integers: &[Slot]) -> bool {
    match &expr.kind {
        Kind::Constant(value) => value.number().is_integer(),
        Kind::Local(slot) => integers.contains(slot),
        Kind::Apply(Function::Add | Function::Subtract | Function::Multiply, operands) => {
            operands.iter().all(|operand| is_integer(operand, integers))
        }
        _ => false,
    }
}
