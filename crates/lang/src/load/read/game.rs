//! Reading `[game.NAME]`.

use toml::de::{DeTable, DeValue};

use super::table::{Item, SpecReader, span_of, wrong_kind};
use crate::load::limits::MAX_OCTAL_DIGITS;
use crate::load::mistake::{Mistake, Outcome};
use crate::load::parse;
use crate::load::syntax::{Comprehension, GameSyntax, Name};
use crate::text::excerpt::quoted;
use crate::{Source, Span};

const KEYS: &[&str] = &["position", "parameters", "moves", "terminal", "octal", "like"];

impl SpecReader<'_> {
    pub fn game(&mut self, name: Name, table: &DeTable) -> GameSyntax {
        let header = format!("[game.{}]", name.text);
        let all_known = self.check_keys(table, &header, KEYS);
        if table.contains_key("octal") {
            for (key, item) in ["position", "moves", "like"].into_iter().filter_map(|key| Some((key, table.get(key)?)))
            {
                let mistake = Mistake::new(span_of(item), format!("{header} has both `octal` and `{key}`"));
                let help =
                    "an octal code gives the position `n` and all the moves; a second game `like` it may add more";
                self.mistakes.push(mistake.help(help));
            }
        } else if all_known
            && !table.contains_key("like")
            && let Some(missing) = ["position", "moves"].into_iter().find(|key| !table.contains_key(*key))
        {
            let mistake = Mistake::new(name.span, format!("{header} has no `{missing}`"));
            self.mistakes.push(mistake.help("a game needs `position` and `moves`, or `octal`, or `like`"));
        }
        GameSyntax {
            name,
            like: self
                .string_at(table, "like")
                .map(|span| Name { text: self.source.written(span).trim().to_owned(), span }),
            position: self.parsed_at(table, "position", parse::names),
            parameters: self.parsed_at(table, "parameters", parse::names),
            terminal: self.parsed_at(table, "terminal", parse::expression),
            moves: table.get("moves").map(|item| self.moves(item)).unwrap_or_default(),
            octal: self.parsed_at(table, "octal", octal),
        }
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

fn octal(source: &Source, span: Span) -> Outcome<(Vec<u8>, Span)> {
    let code = source.written(span).trim();
    let refuse = |why: &str| Err(Mistake::new(span, format!("{} is not an octal code: {why}", quoted(code))));
    let Some((whole, fraction)) = code.split_once(['.', '·']).filter(|_| code.contains(|c: char| c.is_ascii_digit()))
    else {
        return refuse("one has digits and a point, as in \"0.77\"");
    };
    if !whole.chars().chain(fraction.chars()).all(|digit| digit.is_digit(8)) {
        return refuse("octal digits run from 0 to 7");
    }
    if fraction.len() > MAX_OCTAL_DIGITS {
        return Err(Mistake::new(span, format!("an octal code may have {MAX_OCTAL_DIGITS} digits at most")));
    }
    let first = match whole {
        "" | "0" => 0,
        "4" => 4,
        _ => return refuse("the digit before the point is 0 or 4"),
    };
    Ok(([first].into_iter().chain(fraction.bytes().map(|digit| digit - b'0')).collect(), span))
}
