//! Text as the content of an HTML or SVG element.

use crate::text::visible;

/// One line as the content of an element. A report's text never goes in an attribute.
pub(crate) fn escaped(text: &str) -> String {
    with_entities(&visible(text))
}

pub(crate) fn with_entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}

/// Like [`escaped`], with what stands between backticks as code.
pub(crate) fn prose(text: &str) -> String {
    let element = |(piece, is_code)| if is_code { format!("<code>{}</code>", escaped(piece)) } else { escaped(piece) };
    split_at_code(text).into_iter().map(element).collect()
}

/// The pieces of a text, each with whether it stood between backticks. Backticks that do not pair up stay in it.
pub(crate) fn split_at_code(text: &str) -> Vec<(&str, bool)> {
    if text.contains("``") || !text.matches('`').count().is_multiple_of(2) {
        return vec![(text, false)];
    }
    text.split('`').zip([false, true].into_iter().cycle()).collect()
}
