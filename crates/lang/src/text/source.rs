//! The text of a spec, and places in it.

use std::ops::Range;

/// A range of bytes in a `Source`. The default is empty, and marks an expression that has no place in the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

impl Span {
    /// Loading refuses texts whose offsets would not fit.
    pub(crate) fn of(range: Range<usize>) -> Self {
        Self { start: range.start as u32, end: range.end as u32 }
    }

    pub(crate) fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }

    /// From the start of this span to the end of `last`.
    pub(crate) fn to(self, last: Span) -> Self {
        Self { start: self.start, end: last.end }
    }
}

/// The file, followed by its decoded strings and by text from the command line, end to end.
#[derive(Clone, Debug, Default)]
pub struct Source {
    text: String,
    file_length: usize,
    /// Pairs of an offset in `text` and its offset in the file, wherever their difference changes.
    anchors: Vec<(usize, usize)>,
    /// Each text from the command line, with the option that gave it.
    arguments: Vec<(Span, String)>,
}

/// Where a span lies in what the user typed: the file, or one command-line option.
pub(crate) struct Place<'a> {
    /// The command-line option, if the text is not the file.
    pub option: Option<&'a str>,
    pub text: &'a str,
    pub range: Range<usize>,
}

impl Place<'_> {
    pub(crate) fn line_start(&self) -> usize {
        self.text[..self.range.start].rfind('\n').map_or(0, |newline| newline + 1)
    }

    pub(crate) fn line_and_column(&self) -> (usize, usize) {
        let before = &self.text[..self.range.start];
        (before.matches('\n').count() + 1, before[self.line_start()..].chars().count() + 1)
    }
}

impl Source {
    /// The file comes first, so an offset in `file` is also an offset in the source.
    pub(crate) fn new(file: &str) -> Self {
        Self { text: format!("{file}\n"), file_length: file.len(), anchors: vec![(0, 0)], arguments: Vec::new() }
    }

    /// Adds the value of the TOML string that is written at `written`, quotes included.
    pub(crate) fn add_string(&mut self, decoded: &str, written: Range<usize>) -> Span {
        let span = self.append(decoded);
        let raw = &self.text[written.clone()];
        let has_escapes = raw.starts_with('"');
        let mut rest = match raw.strip_prefix("\"\"\"").or_else(|| raw.strip_prefix("'''")) {
            Some(body) => body.strip_prefix("\r\n").or_else(|| body.strip_prefix('\n')).unwrap_or(body),
            None => raw.get(1..).unwrap_or(""),
        };
        for (offset, character) in decoded.char_indices().chain([(decoded.len(), '"')]) {
            // A backslash at the end of a line swallows the white space after it.
            while has_escapes && rest.starts_with('\\') && rest[1..].starts_with([' ', '\t', '\r', '\n']) {
                rest = rest[1..].trim_start_matches([' ', '\t', '\r', '\n']);
            }
            if character == '\n' {
                rest = rest.strip_prefix('\r').unwrap_or(rest);
            }
            let anchor = (span.start as usize + offset, written.end - rest.len());
            if self.anchors.last().is_none_or(|last| last.0 - last.1 != anchor.0 - anchor.1) {
                self.anchors.push(anchor);
            }
            let width = match rest.as_bytes() {
                [b'\\', b'x', ..] if has_escapes => 4,
                [b'\\', b'u', ..] if has_escapes => 6,
                [b'\\', b'U', ..] if has_escapes => 10,
                [b'\\', ..] if has_escapes => 2,
                _ => character.len_utf8(),
            };
            rest = rest.get(width..).unwrap_or("");
        }
        span
    }

    pub(crate) fn add_argument(&mut self, option: &str, text: &str) -> Span {
        let span = self.append(text);
        self.arguments.push((span, option.to_owned()));
        span
    }

    fn append(&mut self, text: &str) -> Span {
        let start = self.text.len();
        self.text.push_str(text);
        // Keeps the end of one text apart from the start of the next.
        self.text.push('\n');
        Span::of(start..start + text.len())
    }

    pub(crate) fn written(&self, span: Span) -> &str {
        self.text.get(span.range()).unwrap_or("")
    }

    pub(crate) fn place(&self, span: Span) -> Option<Place<'_>> {
        if span == Span::default() {
            return None;
        }
        let argument = self.arguments.iter().find(|(whole, _)| (whole.start..=whole.end).contains(&span.start));
        let (option, text, start, end) = if let Some((whole, option)) = argument {
            let within = |offset: u32| offset.saturating_sub(whole.start) as usize;
            (Some(option.as_str()), self.written(*whole), within(span.start), within(span.end))
        } else {
            let in_file = |offset: usize| {
                let anchor = self.anchors[..self.anchors.partition_point(|anchor| anchor.0 <= offset)].last()?;
                Some(anchor.1 + (offset - anchor.0))
            };
            (None, &self.text[..self.file_length], in_file(span.start as usize)?, in_file(span.end as usize)?)
        };
        let range = text.floor_char_boundary(start)..text.ceil_char_boundary(end.max(start).min(text.len()));
        Some(Place { option, text, range })
    }

    /// The text of a span on one line, without comments.
    pub fn snippet(&self, span: Span) -> String {
        let code = self.written(span).lines().map(|line| line.split_once('#').map_or(line, |(code, _)| code));
        crate::text::excerpt::printable(&code.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" "))
    }

    /// The line and column of the file at which a span starts, counted from 1.
    /// Text from the command line has none.
    pub fn position(&self, span: Span) -> Option<(usize, usize)> {
        self.place(span).filter(|place| place.option.is_none()).map(|place| place.line_and_column())
    }

    /// `error: MESSAGE`, then the place and its line with the span underlined. There is no final line break.
    pub fn render(&self, path: &str, span: Span, message: &str) -> String {
        crate::text::excerpt::excerpt(self, path, span, message, None)
    }
}
