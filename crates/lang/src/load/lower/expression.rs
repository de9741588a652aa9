//! Lowering expressions that have a value.

use upto_number::Function;

use super::Lowerer;
use super::collection::Extent;
use super::types::{Clash, MAX_PARTS, NUMBER, TRUTH, Ty};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Connective, Form, Syntax};
use crate::{Expr, Kind, Pattern, Relation, Span};

pub type Typed = (Expr, Ty);

pub fn at(span: Span, expr: Expr) -> Expr {
    Expr { span, ..expr }
}

fn sign_of(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "==",
        Relation::Unequal => "!=",
        Relation::Less => "<",
        Relation::AtMost => "<=",
        Relation::Greater => ">",
        Relation::AtLeast => ">=",
    }
}

impl Lowerer<'_> {
    pub(super) fn value(&mut self, syntax: &Syntax) -> Outcome<Typed> {
        let (expr, ty) = self.nested(1, syntax.span, |this| this.form(syntax))?;
        Ok((at(syntax.span, expr), ty))
    }

    /// Lowers an operand of `user`, which is an operator, a function or a key.
    pub(super) fn typed(&mut self, syntax: &Syntax, wanted: Ty, user: &str) -> Outcome<Expr> {
        let (expr, found) = self.value(syntax)?;
        self.require(wanted, found, syntax.span, user)?;
        Ok(expr)
    }

    pub(super) fn numbers(&mut self, operands: &[Syntax], user: &str) -> Outcome<Vec<Expr>> {
        operands.iter().map(|operand| self.typed(operand, NUMBER, user)).collect()
    }

    pub(super) fn require(&mut self, wanted: Ty, found: Ty, span: Span, user: &str) -> Outcome<()> {
        let Err(clash) = self.types.unify(wanted, found) else { return Ok(()) };
        let text = self.quote(span);
        if clash == Clash::TooLarge {
            let message =
                format!("{text} would be a tuple or a list that contains itself or has more than {MAX_PARTS} parts");
            return Err(Mistake::new(span, message));
        }
        let (needed, given) = (self.types.describe(wanted), self.types.describe(found));
        let mistake = Mistake::new(span, format!("`{user}` needs {needed}, and {text} is {given}"));
        let (wants_a_list, is_a_list) = (self.types.item(wanted).is_some(), self.types.item(found).is_some());
        Err(match (self.types.root(wanted), self.types.root(found)) {
            (NUMBER, _) if is_a_list => mistake.help(match user {
                "+" => "lists are joined by `concat(p, q)`, and added item by item in a comprehension",
                "*" => "copies of an item are `[x for i in 1..n]`, and multiples `[k*x for x in p]`",
                "<" | "<=" | ">" | ">=" => {
                    "only numbers are compared by size; `sort([p, q])` orders lists as in a dictionary"
                }
                _ => "square brackets make a list: brackets that group are ( ), and `floor(x)` rounds down",
            }),
            (_, NUMBER) if wants_a_list && user == "concat" => mistake.help("a list of one item is `[x]`"),
            (_, NUMBER) if wants_a_list => {
                mistake.help("the digits of a number are `digits(n)`, and a list of it alone is `[n]`")
            }
            (NUMBER, TRUTH) if user == "sum" => mistake.help("`count` tells how many values are true"),
            (NUMBER, TRUTH) => mistake.help("`if c then 1 else 0` turns a condition into a number"),
            (TRUTH, NUMBER) if user == "count" => {
                mistake.help("`count` counts true values; `length(C)` is the size of a collection")
            }
            (TRUTH, NUMBER) => mistake.help("compare it with something, as in `x != 0`"),
            _ => mistake,
        })
    }

    fn form(&mut self, syntax: &Syntax) -> Outcome<Typed> {
        Ok(match &syntax.form {
            Form::Number(number) => (Expr::constant(number.clone()), NUMBER),
            Form::Truth(truth) => (Expr::constant(*truth), TRUTH),
            Form::Name(name) => self.call(name, &[], syntax.span)?,
            Form::Call(name, arguments) => self.call(name, arguments, syntax.span)?,
            Form::GameCall(names, arguments) => self.game_value(names, arguments, syntax.span)?,
            Form::Operator(function, operands) => (self.operator(*function, operands)?, NUMBER),
            Form::Not(operand) => (self.typed(operand, TRUTH, "not")?.negation(), TRUTH),
            Form::Logic(connective, operands) => (self.logic(*connective, operands)?, TRUTH),
            Form::Chain(operands, relations) => {
                let levels = 2 * (relations.len() - 1);
                (self.nested(levels, syntax.span, |this| this.chain(operands, relations))?, TRUTH)
            }
            Form::In(parts) => {
                let (item, found) = self.value(&parts[0])?;
                let (collection, wanted) = self.collection(&parts[1], Extent::MayBeEndless)?;
                self.require(wanted, found, item.span, "in")?;
                (Kind::In(Box::new(item), Box::new(collection)).into(), TRUTH)
            }
            Form::Tuple(parts) => {
                let (parts, types) =
                    parts.iter().map(|part| self.value(part)).collect::<Outcome<(Vec<_>, Vec<_>)>>()?;
                (Kind::Tuple(parts).into(), self.types.tuple(types))
            }
            Form::List(items) => self.list_literal(items, syntax.span)?,
            Form::Index(parts) => self.index(parts, syntax.span)?,
            Form::If(parts) => {
                let condition = self.typed(&parts[0], TRUTH, "if")?;
                let (then, ty) = self.value(&parts[1])?;
                (Expr::branch(condition, then, self.typed(&parts[2], ty, "else")?), ty)
            }
            Form::Let(binder, parts) => {
                let (value, ty) = self.value(&parts[0])?;
                let pattern = self.bind(binder, ty)?;
                let (body, ty) = self.value(&parts[1])?;
                (Expr::bind(pattern, value, body), ty)
            }
            Form::Range(..) | Form::Set(_) => return Err(self.not_a_value(syntax.span)),
            Form::Comprehension(_) => {
                let help = "one stands alone in square brackets, in `sum`, `product`, `min`, `max`, `mex`, `xor`, `gcd`, `lcm`, `count`, \
                            `any`, `all` or `first`, or after the index in `nth`";
                return Err(Mistake::new(syntax.span, "a comprehension cannot stand here").help(help));
            }
        })
    }

    pub(super) fn not_a_value(&self, span: Span) -> Mistake {
        Mistake::new(span, format!("{} is a collection, and a value is needed here", self.quote(span))).help(
            "a collection stands after `in`, as in `x in C` and `sum(x for x in C)`; as a list it is `[x for x in C]`, \
                   and as a set `unique(C)`; brackets that group are ( )",
        )
    }

    fn operator(&mut self, function: Function, operands: &[Syntax]) -> Outcome<Expr> {
        Ok(Expr::apply(function, self.numbers(operands, function.name())?))
    }

    fn logic(&mut self, connective: Connective, operands: &[Syntax; 2]) -> Outcome<Expr> {
        let (word, join): (_, fn(Expr, Expr) -> Expr) = match connective {
            Connective::And => ("and", Expr::and),
            Connective::Or => ("or", Expr::or),
            Connective::Implies => ("implies", |left, right| Expr::branch(left, right, Expr::constant(true))),
            Connective::Iff => ("iff", |left, right| Expr::compare(Relation::Equal, left, right)),
        };
        Ok(join(self.typed(&operands[0], TRUTH, word)?, self.typed(&operands[1], TRUTH, word)?))
    }

    fn chain(&mut self, operands: &[Syntax], relations: &[Relation]) -> Outcome<Expr> {
        let (mut left, ty) = self.value(&operands[0])?;
        let end = operands[relations.len()].outer;
        // For each comparison: the values to name first, the comparison, and the span from there to the end.
        let mut links = Vec::new();
        for (index, &relation) in relations.iter().enumerate() {
            if !matches!(relation, Relation::Equal | Relation::Unequal) {
                self.require(NUMBER, ty, left.span, sign_of(relation))?;
            }
            let mut right = self.typed(&operands[index + 1], ty, sign_of(relation))?;
            let mut named = Vec::new();
            let is_trivial = |expr: &Expr| matches!(expr.kind, Kind::Constant(_) | Kind::Local(_));
            let is_last = index + 1 == relations.len();
            if !is_last && !is_trivial(&right) {
                // The left operand is named too, or it would be evaluated after the right one.
                for operand in [&mut left, &mut right].into_iter().filter(|operand| !is_trivial(operand)) {
                    let slot = self.scope.slot(ty);
                    named.push((slot, std::mem::replace(operand, at(operand.span, Expr::local(slot)))));
                }
            }
            let next = if is_last { Expr::constant(true) } else { right.clone() };
            let start = operands[index].outer;
            let comparison = Expr::compare(relation, std::mem::replace(&mut left, next), right);
            links.push((named, at(start.to(operands[index + 1].outer), comparison), start.to(end)));
        }
        let chain = links.into_iter().rfold(None, |rest, (named, comparison, span)| {
            let body = match rest {
                Some(rest) => at(span, comparison.and(rest)),
                None => comparison,
            };
            Some(
                named
                    .into_iter()
                    .rfold(body, |body, (slot, value)| at(span, Expr::bind(Pattern::Bind(slot), value, body))),
            )
        });
        Ok(chain.unwrap_or(Expr::constant(true)))
    }
}
