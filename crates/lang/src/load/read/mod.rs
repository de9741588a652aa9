//! From TOML and the command line to the syntax of a spec.

mod claim;
mod data;
mod game;
mod invalid_toml;
mod table;

use table::{Reader, TOP_KEYS, exact_number, span_of};
use toml::de::DeTable;
use upto_number::Number;

use super::excerpt::quoted;
use super::mistake::{Mistake, listed};
use super::syntax::{Equation, Spec};
use super::{LoadOptions, parse};
use crate::Source;

pub fn spec(text: &str, options: &LoadOptions, source: &mut Source) -> Result<Spec, Vec<Mistake>> {
    let top = DeTable::parse(text).map_err(|error| vec![invalid_toml::explain(text, &error)])?.into_inner();
    if let Some(format) = top.get("format")
        && exact_number(format) != Some(Number::ONE)
    {
        let message = format!("`format` is {}, and only format 1 is known", quoted(source.written(span_of(format))));
        return Err(vec![Mistake::new(span_of(format), message).help("write `format = 1`, or use a newer upto")]);
    }
    let mut reader = Reader { source, mistakes: Vec::new() };
    reader.check_keys(&top, "", TOP_KEYS);
    let mut spec = Spec {
        title: reader.text_at(&top, "title"),
        source: reader.text_at(&top, "source"),
        description: reader.text_at(&top, "description"),
        ..Spec::default()
    };
    if let Some(define) = reader.string_at(&top, "define") {
        spec.equations = parse::equations(reader.source, define, &mut reader.mistakes);
    }
    // A definition that did not parse would be reported a second time, as missing.
    if reader.mistakes.is_empty() {
        for (name, value) in &options.set {
            reader.replace_constant(&mut spec.equations, name.trim(), value);
        }
    }
    for (name, table) in reader.named_tables(&top, "game") {
        spec.games.push(reader.game(name, table));
    }
    for (name, table) in reader.named_tables(&top, "data") {
        spec.data.extend(reader.data(&name, table, options.files.as_deref()).map(|data| (name, data)));
    }
    let (mut line, mut counted_to) = (1, 0);
    for (name, table) in reader.named_tables(&top, "claim") {
        line += text[counted_to..name.span.start as usize].matches('\n').count();
        counted_to = name.span.start as usize;
        spec.claims.extend(reader.claim(name, line, table));
    }
    spec.question = options.question.as_ref().and_then(|question| reader.question(question));
    if reader.mistakes.is_empty() { Ok(spec) } else { Err(reader.mistakes) }
}

impl Reader<'_> {
    fn replace_constant(&mut self, equations: &mut [Equation], name: &str, value: &str) {
        let whole = self.source.add_argument("--set", &format!("{name}={value}"));
        let name_span = crate::Span { end: whole.start + name.len() as u32, ..whole };
        let value_span = crate::Span { start: name_span.end + 1, ..whole };
        let problem = match equations.iter_mut().find(|equation| equation.name.text == name) {
            Some(equation) if equation.parameters.is_empty() => {
                if let Some(body) = self.parsed(Some(value_span), parse::expression) {
                    equation.body = body;
                }
                return;
            }
            Some(_) => "is a function, and `--set` replaces only constants",
            None => "is not a constant of this spec",
        };
        let constants = equations.iter().filter(|equation| equation.parameters.is_empty());
        let constants: Vec<&str> = constants.map(|equation| equation.name.text.as_str()).collect();
        let help = match constants.len() {
            0 => "the spec has no constants; one is written `name = value` in `define`".to_owned(),
            _ => format!("it can replace {}", listed(constants.iter().copied().take(20))),
        };
        self.mistakes
            .push(Mistake::new(name_span, format!("{} {problem}", quoted(name))).help(help).suggest(name, constants));
    }
}
