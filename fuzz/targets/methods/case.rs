//! A whole well-typed spec with one claim, and how to run it.

use crate::grammar::*;
use crate::writer::Writer;

pub struct Case {
    pub text: String,
    pub bound: String,
    /// The variables whose largest is the size of a point.
    pub swept: Forms,
    /// How many counterexamples to list.
    pub listed: Option<usize>,
    pub jobs: usize,
    /// Whether `auto` is also asked for a proof.
    pub wants_proof: bool,
}

struct Domain {
    form: &'static str,
    variables: Forms,
    swept: Forms,
    /// The largest bound.
    reach: usize,
}

const DOMAINS: &[Domain] = &[
    Domain { form: "x >= 0", variables: &["x"], swept: &["x"], reach: 120 },
    Domain { form: "x >= 0, y >= 0", variables: &["x", "y"], swept: &["x", "y"], reach: 20 },
    Domain { form: "x > P", variables: &["x"], swept: &["x"], reach: 250 },
    Domain { form: "x >= P, y >= x", variables: &["x", "y"], swept: &["x", "y"], reach: 24 },
    Domain { form: "x >= K", variables: &["x"], swept: &["x"], reach: 70 },
    Domain { form: "x >= 1, y in 0..x", variables: &["x", "y"], swept: &["x"], reach: 20 },
    Domain { form: "x >= 0, y in {P, K}", variables: &["x", "y"], swept: &["x"], reach: 30 },
    Domain { form: "x in 0..9*P", variables: &["x"], swept: &[], reach: 1 },
];

/// Sizes at which a word, or the product of two, is about to overflow.
const FAR_STARTS: Forms = &["2^31", "3037000499", "2^32", "2^62", "2^63", "2^64", "10^12", "2^127"];

fn strings(forms: &[&str]) -> Vec<String> {
    forms.iter().map(|&form| form.into()).collect()
}

impl Case {
    pub fn new(bytes: &[u8]) -> Self {
        let mut writer = Writer { bytes, ..Writer::default() };
        writer.linear = writer.one_in(3);
        let (listed, jobs) = (writer.pick(&[Some(40), None, Some(3), Some(500)]), writer.pick(&[1, 1, 2]));
        let wants_proof = writer.one_in(16);
        let heaps = writer.pick(&[0, 0, 1, 2]);
        let games: String =
            (0..heaps.min(1) * (1 + writer.below(2))).map(|index| game(&mut writer, index, heaps)).collect();
        // Only the claim asks about games, at its own variables, so that positions stay small.
        let questions = (std::mem::take(&mut writer.outcomes), std::mem::take(&mut writer.values));
        let definitions: String = (0..writer.below(3)).map(|index| definition(&mut writer, index)).collect();
        (writer.outcomes, writer.values) = questions;
        let (claim, bound, swept) = claim(&mut writer, heaps);
        let morphism = writer.pick(MORPHISMS);
        Self {
            text: format!("define = '''\n{definitions}'''\nword.w.morphism = {{ {morphism} }}\n{games}{claim}"),
            bound,
            swept,
            listed,
            jobs,
            wants_proof,
        }
    }
}

fn definition(writer: &mut Writer, index: usize) -> String {
    let steps = writer.one_in(2);
    let (form, variables) = writer.pick(if steps { STEPPING } else { LEAPING });
    (writer.name, writer.variables) = (format!("f{index}"), strings(variables));
    writer.lengths = strings(if steps { &["m"] } else { &[] });
    let text = writer.fill(form);
    let arguments = if steps { ["L", "L + K"] } else { ["V", "N"] };
    writer.calls.extend(arguments.map(|argument| format!("f{index}({argument})")));
    text + "\n"
}

fn game(writer: &mut Writer, index: usize, heaps: usize) -> String {
    let questions = (std::mem::take(&mut writer.outcomes), std::mem::take(&mut writer.values));
    let coordinates = &["x", "y"][..heaps];
    (writer.variables, writer.lengths) = (strings(coordinates), strings(coordinates));
    let (mut rules, mut moves, mut splits, mut parameter) = (String::new(), Vec::new(), false, "");
    if heaps == 1 && writer.one_in(4) {
        let code = writer.one_of(OCTAL_CODES);
        (rules, splits) = (format!("octal = '{code}'\n"), code.contains(['4', '5', '6', '7']));
    } else {
        if heaps == 2 && !writer.one_in(4) {
            moves = strings(SLIDES);
        }
        for _ in 0..=writer.below(5 - heaps) {
            moves.push(writer.one_of(if heaps == 1 { HEAP_MOVES } else { TWO_HEAP_MOVES }));
        }
        if heaps == 1 && writer.one_in(6) {
            moves.push(writer.one_of(SPLITS));
            splits = true;
        }
        if writer.one_in(6) {
            moves.push(if heaps == 1 { "x - t" } else { "(x - t, y - 1)" }.into());
            rules += "parameters = 't'\n";
            parameter = writer.pick(&["2, ", "P, ", "X % 3 + 1, "]);
        }
        if writer.one_in(3) {
            rules += &format!("terminal = '{}'\n", writer.one_of(TERMINALS));
        }
        rules += &format!("position = '{}'\nmoves = {moves:?}\n", if heaps == 1 { "x" } else { "(x, y)" });
    }
    (writer.outcomes, writer.values) = questions;
    let positions: Forms = if heaps == 1 { &["X", "Y", "X + P", "2*Y"] } else { &["X, Y", "X, Y", "Y, X", "X + P, Y"] };
    let plays = if splits { 1 } else { 2 };
    for position in positions {
        for (outcome, value) in &[("is_p", "grundy"), ("is_misere_p", "misere_grundy")][..plays] {
            writer.outcomes.push(format!("g{index}.{outcome}({parameter}{position})"));
            writer.values.push(format!("g{index}.{value}({parameter}{position})"));
        }
    }
    format!("[game.g{index}]\n{rules}")
}

/// Gives the claim's table, its bound and its swept variables.
fn claim(writer: &mut Writer, heaps: usize) -> (String, String, Forms) {
    let (domain, bound, swept);
    if heaps == 0 && writer.one_in(4) {
        let start = writer.pick(FAR_STARTS);
        (writer.variables, writer.lengths) = (strings(&["x"]), Vec::new());
        (domain, bound, swept) = (format!("x >= {start} - 20"), format!("{start} + 20"), &["x"][..]);
    } else {
        let chosen = &DOMAINS[if heaps > 0 && !writer.one_in(3) { heaps - 1 } else { writer.below(DOMAINS.len()) }];
        (writer.variables, writer.lengths) = (strings(chosen.variables), strings(chosen.variables));
        let reach = if heaps == 2 { chosen.reach.min(20) } else { chosen.reach };
        (domain, bound, swept) =
            (writer.fill(chosen.form), (reach - writer.below(reach) / 2).to_string(), chosen.swept);
    }
    let filter = if writer.one_in(4) { format!("where = '{}'\n", writer.fill("T")) } else { String::new() };
    let is_plain_board = writer.variables.len() == 2 && writer.outcomes.iter().any(|form| form == "g0.is_p(X, Y)");
    let forms = match writer.below(4) {
        0 | 1 if is_plain_board => SPARSE_CLAIMS,
        0..=2 if heaps > 0 => GAME_CLAIMS,
        0..=2 if !writer.calls.is_empty() => DEFINITION_CLAIMS,
        _ => CLAIMS,
    };
    let holds = writer.one_of(forms);
    (format!("[claim.c]\nfor = '{domain}'\n{filter}holds = '{holds}'\nbound = '{bound}'\n"), bound, swept)
}
