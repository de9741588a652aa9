//! From the strings of a spec to syntax: one function for each kind of string.

mod cursor;
mod expression;
mod lexer;
mod slips;

use cursor::Parser;
use lexer::Token;
pub use lexer::is_name;

use super::mistake::{Mistake, Outcome};
use super::syntax::{Argument, Comprehension, Equation, Form, Parameter, Syntax};
use crate::{Source, Span};

/// Runs `rule`, which must use up the text. `on_comma` is the fix if a comma is left over.
fn whole<T>(source: &Source, span: Span, on_comma: &str, rule: impl FnOnce(&mut Parser) -> Outcome<T>) -> Outcome<T> {
    let mut parser = Parser::new(source, span);
    let parsed = rule(&mut parser).map_err(|mistake| parser.blame_length_sign(mistake))?;
    if parser.at_end() {
        return Ok(parsed);
    }
    let mistake = parser.unexpected_after_operand("an operator or the end of the text");
    Err(if parser.at(",") { mistake.help(on_comma) } else { mistake })
}

pub fn expression(source: &Source, span: Span) -> Outcome<Syntax> {
    let on_comma = "conditions are joined by `and`, a tuple has parentheses, and digits are grouped as in `1_000`";
    whole(source, span, on_comma, |parser| parser.expression())
}

/// The `for` of a claim. Lowering tells what each item declares, since that depends on the names in scope.
pub fn domain(source: &Source, span: Span) -> Outcome<Vec<Syntax>> {
    whole(source, span, "", |parser| {
        let mut items = vec![parser.expression()?];
        while parser.eat(",") {
            items.push(parser.expression()?);
        }
        Ok(items)
    })
}

pub fn game_move(source: &Source, span: Span) -> Outcome<Comprehension> {
    let on_comma = "each move is a string of its own, and a position with several coordinates has parentheses";
    whole(source, span, on_comma, |parser| Ok(Comprehension { body: parser.expression()?, parts: parser.parts()? }))
}

/// A name or a tuple of names, each perhaps followed by `: list`.
pub fn arguments(source: &Source, span: Span) -> Outcome<Vec<Argument>> {
    let argument = |parser: &mut Parser| {
        let (name, is_list) = (parser.name()?, source.written(parser.span()) == ":");
        if is_list {
            parser.advance();
            if *parser.peek() != Token::Name("list") {
                return Err(parser.unexpected("`list`"));
            }
            parser.advance();
        }
        Ok(Argument { name, is_list })
    };
    let arguments = whole(source, span, "", |parser| {
        let (open, bracketed) = (parser.span(), parser.eat("("));
        let mut arguments = vec![argument(parser)?];
        while parser.eat(",") {
            arguments.push(argument(parser)?);
        }
        if bracketed {
            parser.close(open, ")")?;
        }
        Ok(arguments)
    });
    let help = "write a name such as \"n\" or \"h: list\", or a tuple of names such as \"(x, y)\"";
    arguments.map_err(|mistake| mistake.help(help))
}

/// The clauses in `define`. After a mistake it goes on at the next line that begins a definition.
pub fn equations(source: &Source, span: Span, mistakes: &mut Vec<Mistake>) -> Vec<Equation> {
    let mut parser = Parser::new(source, span);
    let mut equations = Vec::new();
    while !parser.at_end() {
        let (first, indent) = (parser.next, indent_of_next(&parser).unwrap_or(0));
        match equation(&mut parser) {
            Ok(equation) => equations.push(equation),
            Err(mistake) => {
                mistakes.push(parser.blame_length_sign(mistake));
                parser.next = parser.next.max(first + 1);
                let resumes = |parser: &Parser| {
                    indent_of_next(parser).is_some_and(|next| next <= indent) && parser.at_definition()
                };
                while !(parser.at_end() || resumes(&parser)) {
                    parser.advance();
                }
            }
        }
    }
    equations
}

/// The names that occur in a text, whether or not it parses.
pub fn words(source: &Source, span: Span) -> impl Iterator<Item = &str> {
    let name = |(token, _)| if let Token::Name(name) = token { Some(name) } else { None };
    lexer::tokens(source, span).into_iter().filter_map(name)
}

/// How far the next token is indented, if it is the first of its line.
fn indent_of_next(parser: &Parser) -> Option<usize> {
    let start = if parser.next == 0 { 0 } else { parser.previous().end };
    let gap = parser.source.written(Span { start, end: parser.span().start });
    gap.rsplit_once('\n').map(|(_, indent)| indent.len())
}

fn equation(parser: &mut Parser) -> Outcome<Equation> {
    const FORM: &str = "name(a, b) = expression";
    (parser.nesting, parser.between_definitions) = (0, false);
    let name = parser.name().map_err(|mistake| mistake.help(format!("a definition has the form `{FORM}`")))?;
    let mut parameters = Vec::new();
    let open = parser.span();
    if parser.eat("(") {
        parameters.push(parameter(parser.expression()?)?);
        while parser.eat(",") {
            parameters.push(parameter(parser.expression()?)?);
        }
        parser.close(open, ")")?;
    }
    parser.expect("=", FORM)?;
    parser.between_definitions = true;
    let body = parser.expression()?;
    if parser.at_end() || parser.at_definition() {
        return Ok(Equation { name, parameters, body });
    }
    let mistake = parser.unexpected_after_operand("an operator or the next definition");
    Err(match parser.peek() {
        Token::Symbol("," | ";" | ".") => {
            mistake.help("a definition ends where the next begins, with no sign between them")
        }
        Token::Symbol("for") => {
            mistake.help("a definition covers every argument; give base cases such as `a(0) = 1` of their own")
        }
        Token::Name(_) if indent_of_next(parser).is_some() => {
            mistake.help(format!("a definition has the form `{FORM}`"))
        }
        _ => mistake,
    })
}

fn parameter(syntax: Syntax) -> Outcome<Parameter> {
    let help = match syntax.form {
        Form::Name(name) => return Ok(Parameter::Name(name)),
        Form::Number(number) if number.is_integer() => return Ok(Parameter::Literal(number, syntax.span)),
        Form::List(_) => "tell lists apart with `if`, as in `f(p) = if p == [] then 0 else ...`",
        Form::Tuple(_) => "name the tuple and take it apart in the body: `f(p) = let (x, y) = p; ...`",
        _ => "write `a(n) = ... a(n - 1) ...` for `a(n + 1) = ... a(n) ...`, and tell other cases apart with `if`",
    };
    Err(Mistake::new(syntax.span, "a parameter is a name or an integer").help(help))
}
