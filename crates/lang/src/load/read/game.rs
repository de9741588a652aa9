//! Reading `[game.NAME]`.

use toml::de::{DeTable, DeValue};

use super::table::{Item, SpecReader, span_of, wrong_kind};
use crate::load::limits::MAX_OCTAL_DIGITS;
use crate::load::mistake::{Mistake, Outcome};
use crate::load::parse;
use crate::load::syntax::{Comprehension, GameSyntax, Name};
use crate::text::excerpt::quoted;
use crate::{Source, Span};

const KEYS: &[&str] = &["position", "parameters", "moves", "terminal", "octal", "hexadecimal", "like", "sum"];
/// Keys that give the position and all the moves, each with the keys that it rules out, and why.
const WHOLE_GAMES: [(&str, &[&str], &str); 3] = [
    (
        "octal",
        &["position", "moves", "like"],
        "an octal code gives the position `n` and all the moves; a second game `like` it may add more",
    ),
    (
        "hexadecimal",
        &["position", "moves", "like", "octal"],
        "a hexadecimal code gives the position `n` and all the moves; a second game `like` it may add more",
    ),
    (
        "sum",
        &["position", "parameters", "moves", "terminal", "like", "octal", "hexadecimal"],
        "a sum takes all its rules from the game that it names",
    ),
];

impl SpecReader<'_> {
    pub fn game(&mut self, name: Name, table: &DeTable) -> GameSyntax {
        let header = format!("[game.{}]", name.text);
        let all_known = self.check_keys(table, &header, KEYS);
        if let Some((own, others, help)) = WHOLE_GAMES.into_iter().rfind(|whole| table.contains_key(whole.0)) {
            for (key, item) in others.iter().filter_map(|&key| Some((key, table.get(key)?))) {
                self.mistakes
                    .push(Mistake::new(span_of(item), format!("{header} has both `{own}` and `{key}`")).help(help));
            }
        } else if all_known
            && !table.contains_key("like")
            && let Some(missing) = ["position", "moves"].into_iter().find(|key| !table.contains_key(*key))
        {
            let mistake = Mistake::new(name.span, format!("{header} has no `{missing}`"));
            self.mistakes.push(
                mistake.help("a game needs `position` and `moves`, or one of `octal`, `hexadecimal`, `sum` and `like`"),
            );
        }
        GameSyntax {
            name,
            like: self.name_at(table, "like"),
            sum: self.name_at(table, "sum"),
            position: self.parsed_at(table, "position", parse::arguments),
            parameters: self.parsed_at(table, "parameters", parse::arguments),
            terminal: self.parsed_at(table, "terminal", parse::expression),
            moves: table.get("moves").map(|item| self.moves(item)).unwrap_or_default(),
            octal: (self.parsed_at(table, "octal", |source, span| code(source, span, 8)))
                .or_else(|| self.parsed_at(table, "hexadecimal", |source, span| code(source, span, 16))),
        }
    }

    fn name_at(&mut self, table: &DeTable, key: &str) -> Option<Name> {
        self.string_at(table, key).map(|span| Name { text: self.source.written(span).trim().to_owned(), span })
    }

    fn moves(&mut self, item: &Item) -> Vec<Comprehension> {
        let DeValue::Array(moves) = item.get_ref() else {
            self.mistakes
                .push(wrong_kind("moves", "a list of strings", item).help("write moves = [\"n - 1\", \"n - 2\"]"));
            return Vec::new();
        };
        let parsed = moves.iter().filter_map(|item| {
            let span = self.string("moves", item);
            self.parsed(span, parse::game_move)
        });
        parsed.collect()
    }
}

fn code(source: &Source, span: Span, radix: u32) -> Outcome<(Vec<u8>, Span)> {
    let (kind, digits_run, first_is) = match radix {
        8 => ("an octal code", "octal digits run from 0 to 7; `hexadecimal` takes the others", "0 or 4"),
        _ => ("a hexadecimal code", "its digits run from 0 to F", "0, 4, 8 or C"),
    };
    let code = source.written(span).trim();
    let refuse = |why: &str| Err(Mistake::new(span, format!("{} is not {kind}: {why}", quoted(code))));
    let Some((whole, fraction)) =
        code.split_once(['.', '·']).filter(|_| code.contains(|c: char| c.is_ascii_hexdigit()))
    else {
        return refuse("one has digits and a point, as in \"0.77\"");
    };
    let written = if whole.is_empty() { "0" } else { whole }.chars().chain(fraction.chars());
    let Some(digits) = written.map(|digit| Some(digit.to_digit(radix)? as u8)).collect::<Option<Vec<_>>>() else {
        return refuse(digits_run);
    };
    if fraction.len() > MAX_OCTAL_DIGITS {
        return Err(Mistake::new(span, format!("{kind} may have {MAX_OCTAL_DIGITS} digits at most")));
    }
    if whole.len() > 1 || digits[0] % 4 != 0 {
        return refuse(&format!("the digit before the point is {first_is}"));
    }
    Ok((digits, span))
}
