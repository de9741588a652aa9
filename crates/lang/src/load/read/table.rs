//! Typed access to TOML, gathering mistakes on the way.

use toml::Spanned;
use toml::de::{DeTable, DeValue};
use upto_number::{IBig, Number};

use crate::load::limits::{MAX_CODE_BYTES, check_count};
use crate::load::mistake::{Mistake, Outcome, listed};
use crate::load::parse;
use crate::load::syntax::Name;
use crate::text::excerpt::quoted;
use crate::{Source, Span};

pub type Item<'i> = Spanned<DeValue<'i>>;

pub const TOP_KEYS: &[&str] = &["title", "source", "description", "format", "define", "game", "data", "word", "claim"];

pub const CLAIM_KEYS: &[&str] = &["for", "where", "holds", "bound", "counterexample", "uses", "description", "source"];

/// For each key, synonyms that people write in its place, and that the search for misspellings would not find.
const OTHER_WORDS: &[(&str, &[&str])] = &[
    ("define", &["definitions", "definition", "defs", "def", "functions", "let"]),
    ("claim", &["conjecture", "conjectures", "theorem", "check"]),
    ("holds", &["claim", "statement", "assert", "condition", "check"]),
    ("for", &["forall", "for_all", "domain", "variables", "range"]),
    ("where", &["if", "when", "filter", "assume"]),
    ("bound", &["limit", "max", "upto", "up_to"]),
    ("uses", &["lemmas", "lemma", "using", "needs", "requires", "depends"]),
    ("moves", &["options", "rules"]),
    ("parameters", &["params"]),
    ("terms", &["values", "sequence"]),
    ("title", &["name"]),
    ("morphism", &["substitution", "rules", "images"]),
    ("coding", &["output", "map", "values"]),
];

pub struct SpecReader<'a> {
    pub source: &'a mut Source,
    pub mistakes: Vec<Mistake>,
    /// The length of the expressions so far.
    pub code_bytes: usize,
}

pub fn span_of<T>(item: &Spanned<T>) -> Span {
    Span::of(item.span())
}

pub fn wrong_kind(key: &str, needed: &str, item: &Item) -> Mistake {
    let found = match item.get_ref() {
        DeValue::String(_) => "a string",
        DeValue::Integer(_) => "an integer",
        DeValue::Float(_) => "a decimal number",
        DeValue::Boolean(_) => "a truth value",
        DeValue::Datetime(_) => "a date",
        DeValue::Array(_) => "a list",
        DeValue::Table(_) => "a table",
    };
    Mistake::new(span_of(item), format!("{} must be {needed}, and this is {found}", quoted(key)))
}

/// A TOML number, read from its digits so that nothing is rounded.
pub fn exact_number(item: &Item) -> Option<Number> {
    match item.get_ref() {
        DeValue::Integer(integer) => IBig::from_str_radix(integer.as_str(), integer.radix()).ok().map(Number::from),
        DeValue::Float(float) => Number::from_literal(float.as_str()).ok(),
        _ => None,
    }
}

impl SpecReader<'_> {
    pub fn keep<T>(&mut self, outcome: Outcome<T>) -> Option<T> {
        outcome.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    /// Reports the keys that are not `known`, and tells whether all were. `header` is empty at the top.
    pub fn check_keys(&mut self, table: &DeTable, header: &str, known: &[&str]) -> bool {
        let before = self.mistakes.len();
        for key in table.keys().filter(|key| !known.contains(&key.get_ref().as_ref())) {
            let (text, span) = (key.get_ref().as_ref(), span_of(key));
            self.mistakes.push(if ["define", "title", "format"].contains(&text) {
                Mistake::new(span, format!("`{text}` is inside {header}, and must come before the first table"))
                    .help("move it to the top of the file: in TOML a key belongs to the table above it")
            } else {
                let within = if header.is_empty() { String::new() } else { format!(" in {header}") };
                let mistake = Mistake::new(span, format!("unknown key {}{within}", quoted(text)));
                match OTHER_WORDS.iter().find(|(key, words)| known.contains(key) && words.contains(&text)) {
                    Some((key, _)) => mistake.help(format!("did you mean `{key}`?")),
                    None if header.is_empty() && CLAIM_KEYS.contains(&text) => {
                        mistake.help("it belongs in a claim: put a line such as [claim.NAME] above it")
                    }
                    None => mistake
                        .help(format!("the keys here are {}", listed(known.iter().copied())))
                        .suggest(text, known.iter().copied()),
                }
            });
        }
        self.mistakes.len() == before
    }

    /// The tables `[KIND.NAME]`, in the order written.
    pub fn named_tables<'t, 'i>(&mut self, top: &'t DeTable<'i>, kind: &str) -> Vec<(Name, &'t DeTable<'i>)> {
        let help = format!("each has a header with its own name, as in [{kind}.NAME]");
        let Some(item) = top.get(kind) else { return Vec::new() };
        let DeValue::Table(tables) = item.get_ref() else {
            self.mistakes.push(wrong_kind(kind, "a table of named tables", item).help(help));
            return Vec::new();
        };
        if self.keep(check_count(&format!("tables [{kind}.NAME]"), tables.keys().map(span_of))).is_none() {
            return Vec::new();
        }
        let mut named = Vec::new();
        for (key, item) in tables {
            let name = Name { text: key.get_ref().to_string(), span: span_of(key) };
            let DeValue::Table(table) = item.get_ref() else {
                let message = format!("{} stands directly in [{kind}], which has no name", quoted(&name.text));
                self.mistakes.push(Mistake::new(name.span, message).help(&help));
                break;
            };
            if kind != "claim" && !parse::is_name(&name.text) {
                let mistake =
                    Mistake::new(name.span, format!("{} cannot be a name in an expression", quoted(&name.text)));
                self.mistakes
                    .push(mistake.help("use letters, digits and `_`, begin with a letter, and avoid keywords"));
            } else if name.text.is_empty() || name.text.contains(char::is_control) {
                self.mistakes.push(Mistake::new(name.span, "a claim needs a name that can be printed"));
            }
            named.push((name, table));
        }
        named.sort_by_key(|(name, _)| name.span.start);
        named
    }

    /// Adds a string to the source, so that spans can point into it.
    pub fn string(&mut self, key: &str, item: &Item) -> Option<Span> {
        let mistake = match item.get_ref() {
            DeValue::String(text) => return Some(self.source.add_string(text, item.span())),
            DeValue::Array(_) | DeValue::Table(_) => wrong_kind(key, "one string", item),
            _ => wrong_kind(key, "a string", item)
                .help(format!("put it in quotes: \"{}\"", self.source.written(span_of(item)))),
        };
        self.mistakes.push(mistake);
        None
    }

    pub fn string_at(&mut self, table: &DeTable, key: &str) -> Option<Span> {
        self.string(key, table.get(key)?)
    }

    pub fn text_at(&mut self, table: &DeTable, key: &str) -> Option<String> {
        self.string_at(table, key).map(|span| self.source.written(span).to_owned())
    }

    /// Counts an expression towards the limit for all together, and tells whether it may be parsed.
    pub fn admits(&mut self, span: Span) -> bool {
        let was_within = self.code_bytes <= MAX_CODE_BYTES;
        self.code_bytes += span.range().len();
        if was_within && self.code_bytes > MAX_CODE_BYTES {
            let message = format!("the expressions of a spec may hold {} MiB in all", MAX_CODE_BYTES >> 20);
            self.mistakes.push(Mistake::new(span, message).help("put a long list of values into [data.NAME]"));
        }
        self.code_bytes <= MAX_CODE_BYTES
    }

    pub fn parsed<T>(&mut self, span: Option<Span>, rule: fn(&Source, Span) -> Outcome<T>) -> Option<T> {
        let span = span.filter(|&span| self.admits(span))?;
        self.keep(rule(self.source, span))
    }

    pub fn parsed_at<T>(&mut self, table: &DeTable, key: &str, rule: fn(&Source, Span) -> Outcome<T>) -> Option<T> {
        let span = self.string_at(table, key);
        self.parsed(span, rule)
    }
}
