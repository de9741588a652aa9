//! What is wrong with a spec.

use std::fmt;

use rustc_hash::FxHashSet;

use crate::text::excerpt::{excerpt, printable, quoted};
use crate::{Source, Span};

pub(super) const MOST_SHOWN: usize = 20;

pub(super) type Outcome<T> = Result<T, Mistake>;

/// One error in a spec, with its place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mistake {
    /// The text to underline; the default span if the error has no one place.
    pub span: Span,
    /// What is wrong, safe to print on a terminal.
    pub message: String,
    /// The likely fix.
    pub help: Option<String>,
}

impl Mistake {
    pub(super) fn new(span: Span, message: impl AsRef<str>) -> Self {
        Self { span, message: printable(message.as_ref()), help: None }
    }

    pub(super) fn help(self, help: impl AsRef<str>) -> Self {
        Self { help: Some(printable(help.as_ref())), ..self }
    }

    /// Suggests the candidate that `written` is likeliest to be a misspelling of, if there is one.
    pub(super) fn suggest<'a>(self, written: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        let lowered = written.to_lowercase();
        let length = lowered.chars().count();
        let near = |candidate: &'a str| {
            let distance = strsim::osa_distance(&lowered, &candidate.to_lowercase());
            (distance <= (length + 1) / 3 && distance < length).then_some((distance, candidate))
        };
        match candidates.into_iter().filter(|candidate| candidate.len() <= 100 && length <= 100).filter_map(near).min()
        {
            Some((_, nearest)) => self.help(format!("did you mean `{nearest}`?")),
            None => self,
        }
    }
}

/// Everything that was found wrong with a spec, in the order of the file.
#[derive(Clone, Debug)]
pub struct Mistakes {
    list: Vec<Mistake>,
    source: Box<Source>,
}

impl Mistakes {
    pub(super) fn new(mut list: Vec<Mistake>, source: Source) -> Self {
        // Inherited moves and named collections are checked once for each use.
        let mut seen = FxHashSet::default();
        list.retain(|mistake| seen.insert((mistake.span, mistake.message.clone())));
        list.sort_by_cached_key(|mistake| {
            source.place(mistake.span).map(|place| (place.option.is_some(), place.range.start))
        });
        Self { list, source: Box::new(source) }
    }

    /// In the order of the file, without repeats. Those in text from the command line come last.
    pub fn list(&self) -> &[Mistake] {
        &self.list
    }

    /// The text that the spans refer to.
    pub fn text(&self) -> &Source {
        &self.source
    }

    /// The mistakes as [`Source::render`] shows them, with their fixes. There is no final line break.
    pub fn render(&self, path: &str) -> String {
        let show =
            |mistake: &Mistake| excerpt(&self.source, path, mistake.span, &mistake.message, mistake.help.as_deref());
        let mut shown: Vec<String> = self.list.iter().take(MOST_SHOWN).map(show).collect();
        if self.list.len() > MOST_SHOWN {
            shown.push(format!("and {} more", self.list.len() - MOST_SHOWN));
        }
        shown.join("\n\n")
    }
}

impl fmt::Display for Mistakes {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.render("spec"))
    }
}

impl std::error::Error for Mistakes {}

pub(super) fn not_defined(name: &str) -> String {
    format!("{} is not defined", quoted(name))
}

/// Such as `1 argument` or `2 arguments`.
pub(super) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Such as `` `a`, `b` and `c` ``.
pub(super) fn listed<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
