//! Reading `[claim.NAME]`, and a question from the command line.

use toml::de::{DeTable, DeValue};

use super::table::{CLAIM_KEYS, Item, SpecReader, exact_number, span_of, wrong_kind};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{ClaimSyntax, Name};
use crate::load::{Question, literal, parse, parse_bound};
use crate::{Bound, Span, Value};

const DEFAULT_BOUND: u32 = 1000;

impl SpecReader<'_> {
    pub fn claim(&mut self, name: Name, line: usize, table: &DeTable) -> Option<ClaimSyntax> {
        let header = format!("[claim.{}]", name.text);
        if self.check_keys(table, &header, CLAIM_KEYS) && !table.contains_key("holds") {
            let mistake = Mistake::new(name.span, format!("{header} has no `holds`"));
            self.mistakes.push(mistake.help("say what is claimed, as in holds = \"a(n) > 0\""));
        }
        let [domain, filter, holds] = ["for", "where", "holds"].map(|key| self.string_at(table, key));
        let bound = table.get("bound").and_then(|item| self.keep(bound(item)));
        let recorded = table.get("counterexample");
        let counterexample = recorded.and_then(|item| self.counterexample(item));
        let (description, source) = (self.text_at(table, "description"), self.text_at(table, "source"));
        let uses = table.get("uses").and_then(|item| self.keep(used_claims(item))).unwrap_or_default();
        let claim = self.statement(name.text, domain, filter, holds)?;
        Some(ClaimSyntax {
            description,
            source,
            line,
            bound: bound.unwrap_or(claim.bound),
            counterexample,
            counterexample_span: recorded.map(span_of).unwrap_or_default(),
            uses,
            ..claim
        })
    }

    pub fn question(&mut self, question: &Question) -> Option<ClaimSyntax> {
        let domain = question.domain.as_ref().map(|text| self.source.add_argument("--for", text));
        let filter = question.filter.as_ref().map(|text| self.source.add_argument("--where", text));
        let holds = self.source.add_argument("the expression", &question.expression);
        self.statement("question".to_owned(), domain, filter, Some(holds))
    }

    fn statement(
        &mut self,
        name: String,
        domain: Option<Span>,
        filter: Option<Span>,
        holds: Option<Span>,
    ) -> Option<ClaimSyntax> {
        let setting = [("for", domain), ("where", filter)].into_iter();
        let setting: Vec<String> =
            setting.filter_map(|(key, span)| Some(format!("{key} {}", self.source.snippet(span?)))).collect();
        let claimed = self.source.snippet(holds.unwrap_or_default());
        Some(ClaimSyntax {
            name,
            statement: if setting.is_empty() { claimed } else { format!("{}: {claimed}", setting.join(", ")) },
            description: None,
            source: None,
            line: 0,
            domain: self.parsed(domain, parse::domain).unwrap_or_default(),
            filter: self.parsed(filter, parse::expression),
            holds: self.parsed(holds, parse::expression)?,
            bound: Bound::UpTo(DEFAULT_BOUND.into()),
            counterexample: None,
            counterexample_span: Span::default(),
            uses: Vec::new(),
        })
    }

    fn counterexample(&mut self, item: &Item) -> Option<Vec<(Name, Value)>> {
        let DeValue::Table(point) = item.get_ref() else {
            let mistake = wrong_kind("counterexample", "a table", item);
            return self.keep(Err(mistake.help("name each variable, as in counterexample = { n = 3 }")));
        };
        let mut values = Vec::new();
        for (key, item) in point {
            let name = Name { text: key.get_ref().to_string(), span: span_of(key) };
            let value = self.value(&name.text, item);
            values.push((name, self.keep(value)?));
        }
        Some(values)
    }

    fn value(&mut self, key: &str, item: &Item) -> Outcome<Value> {
        match item.get_ref() {
            DeValue::Boolean(truth) => Ok((*truth).into()),
            DeValue::Array(parts) => {
                Ok(Value::tuple(parts.iter().map(|part| self.value(key, part)).collect::<Outcome<_>>()?))
            }
            DeValue::String(text) => {
                let span = self.source.add_string(text, item.span());
                if !self.admits(span) {
                    return Err(Mistake::new(span, "this value is past the limit on the length of expressions"));
                }
                literal::value(&parse::expression(self.source, span)?)
            }
            _ => exact_number(item).map(Value::from).ok_or_else(|| wrong_kind(key, "an exact number", item)),
        }
    }
}

fn used_claims(item: &Item) -> Outcome<Vec<Name>> {
    let misuse = |item| wrong_kind("uses", "a list of names in quotes", item).help("write uses = [\"other-claim\"]");
    let DeValue::Array(names) = item.get_ref() else { return Err(misuse(item)) };
    let name = |item| match Item::get_ref(item) {
        DeValue::String(text) => Ok(Name { text: text.to_string(), span: span_of(item) }),
        _ => Err(misuse(item)),
    };
    names.iter().map(name).collect()
}

fn bound(item: &Item) -> Outcome<Bound> {
    let text = match (item.get_ref(), exact_number(item)) {
        (DeValue::String(text), _) => text.to_string(),
        (DeValue::Float(float), _) => float.as_str().to_owned(),
        (_, Some(integer)) => integer.to_string(),
        _ => return Err(wrong_kind("bound", "a number or a string such as \"10^100\" or \"all\"", item)),
    };
    parse_bound(&text).map_err(|problem| Mistake::new(span_of(item), format!("`bound` is not valid: {problem}")))
}
