//! What the fuzz targets share.

/// Nothing that reaches a terminal may carry a control character from the input.
#[track_caller]
pub fn assert_printable(text: &str) {
    assert!(!text.contains(|letter: char| letter.is_control() && !matches!(letter, '\n' | '\t')), "{text:?}");
}
