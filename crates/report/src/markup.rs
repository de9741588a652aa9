//! Text as the content of an HTML or SVG element.

use crate::text::visible;

/// One line as the content of an element. A report's text never goes in an attribute.
pub(crate) fn escaped(text: &str) -> String {
    with_entities(&visible(text))
}

pub(crate) fn with_entities(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
