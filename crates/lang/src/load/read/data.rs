//! Reading `[data.NAME]`.

use std::collections::BTreeMap;

use toml::de::{DeTable, DeValue};
use upto_number::{IBig, Number};

use super::table::{Item, SpecReader, exact_number, span_of, wrong_kind};
use crate::data_file::{Gaps, MAX_OFFSET, Sequence, is_plain_integer};
use crate::load::limits::MAX_TERM_DIGITS;
use crate::load::mistake::{Mistake, Outcome, listed};
use crate::load::syntax::Name;
use crate::text::excerpt::{printable, quoted};
use crate::{Data, DataFiles, Source, Span};

const KEYS: &[&str] = &["terms", "file", "offset", "layout", "gaps"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Layout {
    List,
    Triangle,
    Antidiagonals,
    AntidiagonalsUp,
}

const LAYOUTS: [(&str, Layout); 4] = [
    ("list", Layout::List),
    ("triangle", Layout::Triangle),
    ("antidiagonals", Layout::Antidiagonals),
    ("antidiagonals-up", Layout::AntidiagonalsUp),
];

impl Layout {
    /// The index of each term in turn.
    fn indices(self, offset: i64) -> impl Iterator<Item = (i64, i64)> {
        let steps = (0..).flat_map(|line| (0..=line).map(move |step| (line, step)));
        (0..).zip(steps).map(move |(place, (line, step))| match self {
            Self::List => (offset + place, 0),
            Self::Triangle => (offset + line, offset + step),
            Self::Antidiagonals => (offset + step, offset + (line - step)),
            Self::AntidiagonalsUp => (offset + (line - step), offset + step),
        })
    }
}

impl SpecReader<'_> {
    pub fn data(&mut self, name: &Name, table: &DeTable, files: Option<&dyn DataFiles>) -> Option<Data> {
        let header = format!("[data.{}]", name.text);
        let all_known = self.check_keys(table, &header, KEYS);
        let layout = self.parsed_at(table, "layout", layout);
        let offset = table.get("offset").and_then(|item| self.keep(offset(item)));
        let gaps = table.get("gaps").and_then(|item| self.keep(gaps(item))).unwrap_or(Gaps::Refused);
        let terms = match (table.get("terms"), self.string_at(table, "file")) {
            (Some(_), Some(file)) => {
                Err(Mistake::new(file, format!("{header} has both `terms` and `file`")).help("keep one"))
            }
            (None, Some(file)) => self.file_terms(name, file, files, gaps),
            (Some(item), None) => self.terms(item).map(|terms| (Sequence::default(), terms)),
            (None, None) if all_known => Err(Mistake::new(name.span, format!("{header} has no `terms` or `file`"))),
            (None, None) => return None,
        };
        let (file, terms) = self.keep(terms)?;
        let laid_out = layout.unwrap_or(Layout::List).indices(offset.unwrap_or(file.offset)).take(terms.len());
        let (arity, places) = match file.indices.first() {
            None => {
                (if layout.is_none_or(|layout| layout == Layout::List) { 1 } else { 2 }, laid_out.zip(0..).collect())
            }
            Some(first) => {
                let own: BTreeMap<_, _> =
                    file.indices.iter().map(|index| (index[0], *index.get(1).unwrap_or(&0))).zip(0..).collect();
                let fits_layout = layout.is_none() || laid_out.into_iter().all(|index| own.contains_key(&index));
                if !fits_layout || offset.is_some_and(|offset| offset != file.offset) {
                    let message = format!(
                        "the file of {header} gives each term its indices, and `layout` or `offset` gives others"
                    );
                    return self.keep(Err(Mistake::new(name.span, message).help("remove `layout` and `offset`")));
                }
                (first.len(), own)
            }
        };
        let is_flattened_triangle = file.is_triangle && layout.is_none();
        Some(Data { name: name.text.clone(), arity, terms, places, is_flattened_triangle, word: None })
    }

    /// What the file says, and its terms as numbers. They may come from an untrusted report, so they are checked again.
    fn file_terms(
        &self,
        name: &Name,
        file: Span,
        files: Option<&dyn DataFiles>,
        gaps: Gaps,
    ) -> Outcome<(Sequence, Vec<Number>)> {
        let path = self.source.written(file);
        let refuse = |why: &str| {
            Mistake::new(file, format!("cannot use the file `{}` of the data `{}`: {why}", printable(path), name.text))
        };
        let files = files.ok_or_else(|| refuse("no files are available here"))?;
        let sequence = files.sequence(&name.text, path, gaps).map_err(|why| refuse(&why.to_string()))?;
        if sequence.terms.is_empty() {
            return Err(refuse("it has no terms"));
        }
        if sequence.offset.unsigned_abs() > MAX_OFFSET {
            return Err(refuse("its offset is not between -2^62 and 2^62"));
        }
        if let indices @ [first, ..] = &sequence.indices[..]
            && !(indices.len() == sequence.terms.len()
                && indices.is_sorted_by(|a, b| a < b)
                && indices.iter().all(|index| index.len() == first.len() && matches!(index.len(), 1 | 2))
                && indices.iter().flatten().all(|part| part.unsigned_abs() <= MAX_OFFSET))
        {
            return Err(refuse("its indices do not ascend, one or two for each term"));
        }
        let terms = sequence.terms.iter().map(|text| term(text, file)).collect::<Outcome<_>>()?;
        Ok((sequence, terms))
    }

    fn terms(&mut self, item: &Item) -> Outcome<Vec<Number>> {
        let terms = match item.get_ref() {
            DeValue::String(text) => pasted_terms(text, self.source.add_string(text, item.span()))?,
            DeValue::Array(items) => items.iter().map(|item| self.listed_term(item)).collect::<Outcome<_>>()?,
            _ => return Err(wrong_kind("terms", "a list of integers or one string of them", item)),
        };
        if terms.is_empty() { Err(Mistake::new(span_of(item), "`terms` is empty")) } else { Ok(terms) }
    }

    fn listed_term(&self, item: &Item) -> Outcome<Number> {
        match item.get_ref() {
            DeValue::String(text) => term(text.trim(), span_of(item)),
            _ => exact_number(item)
                .filter(Number::is_integer)
                .ok_or_else(|| not_a_term(self.source.written(span_of(item)), span_of(item))),
        }
    }
}

fn layout(source: &Source, span: Span) -> Outcome<Layout> {
    let written = source.written(span);
    let names = LAYOUTS.map(|(name, _)| name);
    LAYOUTS.iter().find(|(name, _)| *name == written).map(|(_, layout)| *layout).ok_or_else(|| {
        let mistake = Mistake::new(span, format!("unknown layout {}", quoted(written)));
        mistake.help(format!("the layouts are {}", listed(names))).suggest(written, names)
    })
}

fn offset(item: &Item) -> Outcome<i64> {
    let offset =
        exact_number(item).and_then(|number| number.small()).filter(|offset| offset.unsigned_abs() <= MAX_OFFSET);
    offset.ok_or_else(|| {
        Mistake::new(span_of(item), "`offset` must be an integer between -2^62 and 2^62, without quotes")
    })
}

fn gaps(item: &Item) -> Outcome<Gaps> {
    match item.get_ref() {
        DeValue::Boolean(true) => Ok(Gaps::Allowed),
        DeValue::Boolean(false) => Ok(Gaps::Refused),
        _ => Err(wrong_kind("gaps", "`true` or `false`", item)),
    }
}

fn not_a_term(text: &str, span: Span) -> Mistake {
    Mistake::new(span, format!("the term {} is not an integer", quoted(text)))
        .help("`terms` holds plain integers, separated by commas")
}

fn term(text: &str, span: Span) -> Outcome<Number> {
    let digits = text.strip_prefix(['-', '−']).unwrap_or(text);
    if digits.len() > MAX_TERM_DIGITS {
        return Err(Mistake::new(span, format!("the term {} has more than {MAX_TERM_DIGITS} digits", quoted(text))));
    }
    let size: IBig = digits.parse().ok().filter(|_| is_plain_integer(text)).ok_or_else(|| not_a_term(text, span))?;
    Ok(if digits.len() < text.len() { -size } else { size }.into())
}

/// Terms separated by commas and line breaks, or else by white space alone.
fn pasted_terms(text: &str, whole: Span) -> Outcome<Vec<Number>> {
    let has_commas = text.contains(',');
    if !has_commas && is_b_file(text) {
        let mistake = Mistake::new(whole, "these lines look like a b-file, with an index before each term");
        return Err(mistake.help("`terms` holds the terms alone, separated by commas; `offset` is the first index"));
    }
    let mut terms = Vec::new();
    let mut start = whole.start as usize;
    let mut awaits_term = true;
    for piece in text.split_inclusive(|c: char| if has_commas { c == ',' || c == '\n' } else { c.is_whitespace() }) {
        let written = piece.trim_end_matches(',').trim();
        let first = start + piece.len() - piece.trim_start().len();
        if !written.is_empty() {
            terms.push(term(written, Span::of(first..first + written.len()))?);
            awaits_term = false;
        }
        if piece.ends_with(',') && std::mem::replace(&mut awaits_term, true) {
            return Err(Mistake::new(Span::of(first..first + 1), "a term is missing before this comma"));
        }
        start += piece.len();
    }
    Ok(terms)
}

fn is_b_file(text: &str) -> bool {
    let index = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [index, _] => index.parse::<i64>().ok(),
        _ => None,
    };
    let indices: Option<Vec<i64>> = text.lines().filter(|line| !line.trim().is_empty()).map(index).collect();
    indices.is_some_and(|all| all.len() > 1 && all.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1])))
}
