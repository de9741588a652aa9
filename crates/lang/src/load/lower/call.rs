//! Lowering names and calls.

use upto_number::real::RealFunction;
use upto_number::{Function, Number, RBig};

use super::Lowerer;
use super::builtins::Builtin;
use super::expression::Typed;
use super::names::Global;
use super::scope::Meaning;
use super::types::{NUMBER, TRUTH};
use crate::load::mistake::{Mistake, Outcome, counted};
use crate::load::syntax::{Form, Name, Syntax};
use crate::{Callee, Expr, Kind, Phrase, Span};

pub fn check_arity(name: &str, arity: usize, arguments: &[Syntax], span: Span) -> Outcome<()> {
    let given = arguments.len();
    if given == arity {
        return Ok(());
    }
    let mistake = Mistake::new(span, format!("`{name}` takes {} and was given {given}", counted(arity, "argument")));
    Err(match arguments {
        _ if arity == 0 => mistake.help(format!("it is a constant, and a product needs its sign: `{name}*(...)`")),
        [] => mistake.help(format!("write `{name}(...)`")),
        [.., Syntax { form: Form::Tuple(_), .. }] if given < arity => {
            mistake.help("a tuple is one argument; drop its parentheses")
        }
        _ => mistake,
    })
}

impl Lowerer<'_> {
    /// A name alone is a call with no arguments.
    pub(super) fn call(&mut self, name: &Name, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        let text = name.text.as_str();
        if let ("defined", [call], true) = (text, arguments, self.is_phrase && self.find(name).is_none()) {
            return Ok((Expr::call(Callee::Definition(Phrase::DEFINED), [self.value(call)?.0]), TRUTH));
        }
        let global = match self.meaning(name, !arguments.is_empty())? {
            Meaning::Local(slot) if arguments.is_empty() => return Ok((Expr::local(slot), self.scope.frame[slot])),
            Meaning::Local(_) => {
                let help = match self.names.find(name) {
                    Some(_) => "rename the variable, which hides the function of that name".to_owned(),
                    None => format!("a product needs its sign, `{text}*(...)`, and an item of a list is `{text}[i]`"),
                };
                return Err(Mistake::new(span, format!("`{text}` is a variable here, not a function")).help(help));
            }
            Meaning::Global(global) => global,
        };
        match global {
            Global::Definition(id) => {
                self.learn_signature(id);
                let (parameters, result) = (self.signatures[id.0].parameters.clone(), self.signatures[id.0].result);
                check_arity(text, parameters.len(), arguments, span)?;
                let arguments = arguments.iter().zip(parameters).map(|(argument, ty)| self.typed(argument, ty, text));
                Ok((Expr::call(Callee::Definition(id), arguments.collect::<Outcome<Vec<_>>>()?), result))
            }
            Global::Data(id) => {
                check_arity(text, self.spec.data[id.0].1.arity, arguments, span).map_err(
                    |mistake| match arguments {
                        _ if self.spec.data[id.0].1.word.is_some() => {
                            mistake.help(format!("the letter at the position `n` is `{text}(n)`"))
                        }
                        [] => mistake
                            .help(format!("a term is `{text}(...)`, and `values({text})` is the collection of all")),
                        _ if let Some(advice) = self.spec.data[id.0].1.triangle_advice() => mistake.help(advice),
                        _ if self.spec.data[id.0].1.arity == 2 => {
                            mistake.help(format!("it is a table, with the terms `{text}(n, k)`"))
                        }
                        _ => mistake.help("a list has one index; the other values of `layout` give two"),
                    },
                )?;
                Ok((Expr::call(Callee::Data(id), self.numbers(arguments, text)?), NUMBER))
            }
            Global::Builtin(Builtin::Function(function)) => {
                let has_a_power = function == Function::Sigma && arguments.len() > 1;
                let function = if has_a_power { Function::SigmaOfPowers } else { function };
                check_arity(text, function.arity(), arguments, span)?;
                let ty = if function.is_test() { TRUTH } else { NUMBER };
                Ok((Expr::apply(function, self.numbers(arguments, text)?), ty))
            }
            Global::Builtin(Builtin::Real(RealFunction::Pi)) if !arguments.is_empty() => {
                Err(Mistake::new(span, format!("`{text}` is the constant, not a function"))
                    .help("the number of primes up to `n` is `prime_pi(n)`, and a product is `pi*(...)`"))
            }
            Global::Builtin(Builtin::Real(function)) => {
                let arity = match function {
                    RealFunction::Pi | RealFunction::EulerGamma => 0,
                    RealFunction::Exp => 1,
                    RealFunction::Log => arguments.len().clamp(1, 2),
                };
                check_arity(text, arity, arguments, span)?;
                Ok((Kind::Real(function, self.numbers(arguments, text)?).into(), NUMBER))
            }
            Global::Builtin(builtin @ (Builtin::Round | Builtin::Frac)) => {
                check_arity(text, 1, arguments, span)?;
                let number = self.typed(&arguments[0], NUMBER, text)?;
                if builtin == Builtin::Frac {
                    return Ok((Expr::apply(Function::Remainder, [number, Expr::constant(1)]), NUMBER));
                }
                let half = Expr::constant(Number::from(RBig::from_parts(1.into(), 2u8.into())));
                Ok((Expr::apply(Function::Floor, [Expr::apply(Function::Add, [number, half])]), NUMBER))
            }
            Global::Builtin(Builtin::Coefficient) => self.coefficient(arguments, span),
            Global::Builtin(Builtin::Fold(folding)) => self.fold(folding, text, arguments, span),
            Global::Builtin(Builtin::Phi) if arguments.is_empty() => Ok((Expr::constant(Number::phi()), NUMBER)),
            Global::Builtin(Builtin::Phi) => Err(Mistake::new(span, "`phi` is the golden ratio, not a function")
                .help("Euler's function is `totient(n)`, and a product is `phi*(...)`")),
            Global::Builtin(Builtin::Split) => {
                Err(Mistake::new(span, "`split` can only be the whole option of a move")
                    .help("write a move of its own, as in \"split(a, n - a) for a in 1..n - 1 if n > 2\""))
            }
            Global::Game(_) => Err(Mistake::new(span, format!("`{text}` is a game, not a value"))
                .help(format!("write `{text}.grundy(...)` or `{text}.is_p(...)`"))),
            Global::Builtin(Builtin::List(function)) => self.list_function(function, arguments, span),
            Global::Builtin(Builtin::Unique) => self.unique(arguments, span),
            Global::Collection(_) | Global::Builtin(Builtin::Listing(_) | Builtin::Values | Builtin::Family(_)) => {
                self.collection_as_list(name, arguments, span)
            }
        }
    }
}
