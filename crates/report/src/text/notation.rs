//! How bounds, values, times and users' text are written for people.

use crate::Point;

/// Runs of digits longer than this lose their middle.
const LONGEST_NUMBER: usize = 60;
/// A bound of more digits than this is rounded.
const LONGEST_BOUND: usize = 15;
/// The digits kept at each end of an abridged number.
const KEPT_DIGITS: usize = 20;

/// A bound as [`exact_size`] writes it, but a long one as `9.8·10^55`. That is rounded down, so it stays true.
pub fn bound(decimal: &str) -> String {
    let is_long = decimal.len() > LONGEST_BOUND && decimal.bytes().all(|byte| byte.is_ascii_digit());
    match exact_size(decimal) {
        exact if !is_long || exact.contains('^') || decimal.starts_with('0') => exact,
        _ => format!("{}.{}·10^{}", &decimal[..1], &decimal[1..2], decimal.len() - 1),
    }
}

/// A size as `10^7`, `2.5·10^8` or `65,534`. It is exact, or else abridged visibly; it is never rounded.
pub fn exact_size(decimal: &str) -> String {
    let (sign, digits) = decimal.strip_prefix('-').map_or(("", decimal), |digits| ("-", digits));
    if digits.is_empty() || digits.starts_with('0') || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return abridged(decimal);
    }
    let exponent = digits.len() - 1;
    let significant = digits.trim_end_matches('0');
    let magnitude = match significant.split_at(1) {
        _ if exponent < 4 => digits.to_owned(),
        ("1", "") => format!("10^{exponent}"),
        (unit, "") if exponent >= 6 => format!("{unit}·10^{exponent}"),
        (unit, fraction) if exponent >= 6 && fraction.len() <= 3 => format!("{unit}.{fraction}·10^{exponent}"),
        _ if digits.len() > LONGEST_NUMBER => abridged(digits),
        _ => grouped(digits),
    };
    format!("{sign}{magnitude}")
}

fn grouped(digits: &str) -> String {
    let mut text = String::new();
    for (index, digit) in digits.chars().enumerate() {
        if index > 0 && (digits.len() - index).is_multiple_of(3) {
            text.push(',');
        }
        text.push(digit);
    }
    text
}

/// [`visible`] text in which each huge number keeps only its ends and its length.
pub fn abridged(text: &str) -> String {
    let mut short = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(|c: char| c.is_ascii_digit()) {
        let (before, onward) = rest.split_at(start);
        let (digits, after) = onward.split_at(onward.bytes().take_while(u8::is_ascii_digit).count());
        short += before;
        if digits.len() > LONGEST_NUMBER {
            let (head, tail) = (&digits[..KEPT_DIGITS], &digits[digits.len() - KEPT_DIGITS..]);
            short += &format!("{head}...{tail} ({} digits)", digits.len());
        } else {
            short += digits;
        }
        rest = after;
    }
    visible(&(short + rest))
}

/// A point as `x = 4, y = 7`.
pub fn point(point: &Point) -> String {
    let coordinates: Vec<_> = point.iter().map(|(name, value)| abridged(&format!("{name} = {value}"))).collect();
    coordinates.join(", ")
}

/// A time as `4 ms`, `1.20 s`, `3 min 05 s` or `8 h 00 min`.
pub fn duration(seconds: f64) -> String {
    let whole = seconds.round() as u64;
    match seconds {
        ..0.001 => "<1 ms".into(),
        ..0.9995 => format!("{:.0} ms", seconds * 1000.0),
        ..9.995 => format!("{seconds:.2} s"),
        ..59.95 => format!("{seconds:.1} s"),
        _ if whole < 3600 => format!("{} min {:02} s", whole / 60, whole % 60),
        _ => format!("{} h {:02} min", whole / 3600, whole / 60 % 60),
    }
}

/// An amount of memory such as `1.5 GB`, in powers of 1024 as `--memory` reads them.
pub fn bytes(count: u64) -> String {
    let unit = (count.max(1).ilog2() as usize / 10).min(6);
    let amount = count as f64 / 1024f64.powi(unit as i32);
    format!(
        "{amount:.*} {}",
        usize::from(amount < 10.0 && unit > 0),
        ["bytes", "kB", "MB", "GB", "TB", "PB", "EB"][unit]
    )
}

/// One line of text, with escapes in place of the characters that would steer a terminal or reorder the line.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        let steers_layout = matches!(
            character,
            '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}'
        );
        let breaks_xml = matches!(character, '\u{fffe}' | '\u{ffff}');
        if character.is_control() || steers_layout || breaks_xml {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

/// Like [`visible`], but it keeps tabs and the breaks between lines.
pub fn visible_lines(text: &str) -> String {
    let keeping_tabs = |line: &str| line.split('\t').map(visible).collect::<Vec<_>>().join("\t");
    text.lines().map(keeping_tabs).collect::<Vec<_>>().join("\n")
}
