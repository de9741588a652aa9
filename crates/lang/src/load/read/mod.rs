//! From TOML and the command line to the syntax of a spec.

mod claim;
mod data;
mod game;
mod invalid_toml;
mod table;
mod word;

use table::{SpecReader, TOP_KEYS, exact_number, span_of};
use toml::de::DeTable;
use upto_number::Number;

use super::mistake::{Mistake, listed};
use super::syntax::{Equation, Spec};
use super::{LoadOptions, limits, parse, uses};
use crate::text::excerpt::quoted;
use crate::{Source, Span};

/// A spec without the claims and definitions that have mistakes.
pub struct Reading {
    pub spec: Spec,
    pub mistakes: Vec<Mistake>,
    /// The text of `define`, if some of it is left out.
    pub broken_define: Option<Span>,
}

/// Fails if a mistake leaves it unclear which names the spec has.
pub fn spec(text: &str, options: &LoadOptions, source: &mut Source) -> Result<Reading, Vec<Mistake>> {
    let top = DeTable::parse(text).map_err(|error| vec![invalid_toml::explain(text, &error)])?.into_inner();
    if let Some(format) = top.get("format")
        && exact_number(format) != Some(Number::ONE)
    {
        let message = format!("`format` is {}, and only format 1 is known", quoted(source.written(span_of(format))));
        return Err(vec![Mistake::new(span_of(format), message).help("write `format = 1`, or use a newer upto")]);
    }
    let mut reader = SpecReader { source, mistakes: Vec::new(), code_bytes: 0 };
    reader.check_keys(&top, "", TOP_KEYS);
    let mut spec = Spec {
        title: reader.text_at(&top, "title"),
        source: reader.text_at(&top, "source"),
        description: reader.text_at(&top, "description"),
        ..Spec::default()
    };
    let define = reader.string_at(&top, "define").filter(|&define| reader.admits(define));
    let mut in_define = Vec::new();
    if let Some(define) = define {
        spec.equations = parse::equations(reader.source, define, &mut in_define);
        reader.keep(limits::check_count("definitions", spec.equations.iter().map(|equation| equation.name.span)));
    }
    let broken_define = define.filter(|_| !in_define.is_empty());
    // A definition that did not parse would be reported a second time, as missing.
    if reader.mistakes.is_empty() && in_define.is_empty() {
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
    for (name, table) in reader.named_tables(&top, "word") {
        spec.data.extend(reader.word(&name, table).map(|word| (name, word)));
    }
    let mut names_are_known = reader.mistakes.is_empty();
    reader.mistakes.append(&mut in_define);
    let (mut line, mut counted_to) = (1, 0);
    for (name, table) in reader.named_tables(&top, "claim") {
        line += text[counted_to..name.span.start as usize].matches('\n').count();
        counted_to = name.span.start as usize;
        names_are_known &= !table.contains_key("define");
        spec.claims.extend(reader.if_flawless(|reader| reader.claim(name, line, table)));
    }
    if reader.mistakes.is_empty() {
        reader.mistakes = uses::mistakes(&spec.claims);
    }
    spec.question = reader.if_flawless(|reader| reader.question(options.question.as_ref()?));
    let mistakes = reader.mistakes;
    if names_are_known { Ok(Reading { spec, mistakes, broken_define }) } else { Err(mistakes) }
}

impl SpecReader<'_> {
    fn if_flawless<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.mistakes.len();
        read(self).filter(|_| self.mistakes.len() == before)
    }

    fn replace_constant(&mut self, equations: &mut [Equation], name: &str, value: &str) {
        let whole = self.source.add_argument("--set", &format!("{name}={value}"));
        let name_span = Span { end: whole.start + name.len() as u32, ..whole };
        let value_span = Span { start: name_span.end + 1, ..whole };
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
