//! Terms and indices, as the OEIS writes them and as spreadsheets do.

use crate::BadInput;
use crate::text::excerpt::quoted;

/// The largest absolute value of an index in a file. It is far enough inside `i64` that no later index overflows.
pub(crate) const MAX_OFFSET: u64 = 1 << 62;

/// Whether the text is a decimal integer. Leading zeros are refused, since they suggest that a number such as `1,000`
/// was split at its comma.
pub(crate) fn is_plain_integer(text: &str) -> bool {
    let digits = text.strip_prefix(['-', '−']).unwrap_or(text);
    digits == "0" || (digits.starts_with(|c| matches!(c, '1'..='9')) && is_digits(digits))
}

fn is_digits(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn term(text: &str) -> Result<String, BadInput> {
    match text {
        "" => Err("a term is missing".into()),
        _ if is_plain_integer(text) => Ok(text.replace('−', "-")),
        _ => Err(format!("the term {} is not a plain integer", quoted(text)).into()),
    }
}

pub fn comma_separated(text: &str) -> Result<Vec<String>, BadInput> {
    text.split(',').map(|written| term(written.trim())).collect()
}

/// An integer in a cell. It may have a sign, digits in groups of three, and zeros after a point.
pub fn integer(cell: &str) -> Result<String, BadInput> {
    if cell.is_empty() || is_plain_integer(cell) {
        return term(cell);
    }
    let refuse = |why: &str| Err(format!("the term {} {why}", quoted(cell)).into());
    let (sign, unsigned) = match cell.strip_prefix(['-', '−']) {
        Some(unsigned) => ("-", unsigned),
        None => ("", cell.strip_prefix('+').unwrap_or(cell)),
    };
    if unsigned.contains('.') && ungrouped(unsigned, |mark| mark == '.').is_some() {
        return refuse("may be a decimal or have a point between its thousands; save it with digits alone");
    }
    if let Some((mantissa, exponent)) = unsigned.split_once(['e', 'E'])
        && let Ok(exponent) = exponent.parse()
    {
        return match written_in_full(mantissa, exponent) {
            Some(digits) => term(&format!("{sign}{digits}")),
            None => refuse("has an exponent, so digits may have been lost; save it in full, as text"),
        };
    }
    let is_zeros = |fraction: &str| fraction.bytes().all(|digit| digit == b'0');
    let decimal_comma = unsigned.rsplit_once(',').filter(|(_, fraction)| matches!(fraction.len(), 1 | 2));
    let split = unsigned.rsplit_once('.').or(decimal_comma).filter(|(_, fraction)| is_zeros(fraction));
    let whole = split.map_or(unsigned, |(whole, _)| whole);
    let marks: [fn(char) -> bool; 3] =
        [|mark| mark == ',', |mark| matches!(mark, '\'' | '’' | '_'), char::is_whitespace];
    match marks.into_iter().find_map(|is_mark| ungrouped(whole, is_mark)).unwrap_or_else(|| whole.into()) {
        digits if digits == "0" => Ok(digits),
        digits if is_digits(&digits) && is_plain_integer(&digits) => Ok(format!("{sign}{digits}")),
        _ => term(cell),
    }
}

/// The digits of `1.597e+03` and the like, if it shows them all and a float could hold them.
fn written_in_full(mantissa: &str, exponent: usize) -> Option<String> {
    const DIGITS_OF_A_FLOAT: usize = 15;
    let (first, rest) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let (whole, fraction) = rest.split_at_checked(exponent)?;
    let is_exact = first.len() + exponent <= DIGITS_OF_A_FLOAT && fraction.bytes().all(|digit| digit == b'0');
    is_exact.then(|| format!("{first}{whole}"))
}

/// The digits of `1,597` and the like.
pub fn ungrouped(text: &str, is_mark: fn(char) -> bool) -> Option<String> {
    let groups: Vec<_> = text.split(is_mark).collect();
    let are_thousands =
        groups.len() > 1 && (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    Some(groups.concat()).filter(|digits| are_thousands && is_digits(digits) && !digits.starts_with('0'))
}

pub fn index(what: &str, text: &str) -> Result<i64, BadInput> {
    let index = integer(text).unwrap_or_else(|_| text.replace('−', "-")).parse::<i64>().ok();
    let index = index.filter(|index| index.unsigned_abs() <= MAX_OFFSET);
    index.ok_or_else(|| format!("the {what} {} is not an integer between -2^62 and 2^62", quoted(text)).into())
}

/// The OEIS writes an offset as `a,b`, where `a` is the index of the first term. `b` is not needed.
pub fn offset(text: &str) -> Result<i64, BadInput> {
    index("offset", text.split_once(',').map_or(text, |(first, _)| first).trim())
}

/// Whether a cell is meant as a number, be it a good one or not. Such a cell is never passed over as text.
pub fn is_meant_as_a_number(cell: &str) -> bool {
    const IN_PLACE_OF_ONE: &str =
        "n/a na nan inf infinity oo complexinfinity indeterminate undefined null none true false";
    let is_a_phrase = cell.split_whitespace().filter(|word| word.starts_with(char::is_alphabetic)).count() > 1;
    let from_first_figure = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
    (from_first_figure.starts_with(char::is_numeric) && !is_a_phrase)
        || (cell.starts_with('#') && !cell.contains(char::is_lowercase) && cell.len() > 1)
        || matches!(cell, "?" | "-")
        || IN_PLACE_OF_ONE.split(' ').any(|word| from_first_figure.eq_ignore_ascii_case(word))
}
