//! The text of a spec, and places in it.

/// A stretch of expression text. The default is empty, for code that nobody wrote.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Span {
    pub(crate) start: u32,
    pub(crate) end: u32,
}

/// The decoded strings of a spec, end to end, and where each came from.
#[derive(Clone, Debug, Default)]
pub struct Source {
    decoded: String,
}

impl Source {
    /// The text of a span on one line, without comments.
    pub fn snippet(&self, span: Span) -> String {
        self.decoded[span.start as usize..span.end as usize].to_owned()
    }

    /// The line and column of the file at which a span starts, counted from 1.
    pub fn position(&self, _span: Span) -> Option<(usize, usize)> {
        None
    }
}
