//! Drawings of a certificate's automata, in Graphviz's language.

use std::collections::BTreeMap;

use upto_solver::automata::Numeration;

use super::{Exported, column, live_edges};
use crate::automata::{Certificate, Failure};

const COLUMNS_PER_LINE: usize = 4;

/// Text as it stands between quotes. Graphviz also reads HTML's entities there.
fn quoted(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}

/// One file for each automaton, named after `stem`.
pub fn to_dot(certificate: &Certificate, stem: &str) -> Result<Exported, Failure> {
    let numeration: Numeration = certificate.numeration.parse().map_err(Failure::Unshown)?;
    let (radix, mut files) = (numeration.radix(), Vec::new());
    for (number, automaton) in (1..).zip(&certificate.automata) {
        let malformed = || Failure::Unshown(format!("the automaton for `{}` is malformed", automaton.set));
        let table = automaton.table().ok_or_else(malformed)?;
        let arity = table.next.first().ok_or_else(malformed)?.len().ilog(radix as usize);
        let is_row = |row: &Vec<u32>| {
            row.len() == (radix as usize).pow(arity) && row.iter().all(|&to| (to as usize) < table.next.len())
        };
        table.next.iter().all(is_row).then_some(()).ok_or_else(malformed)?;
        let title = quoted(&format!("{}, in {numeration}, most significant digit first", automaton.set));
        let mut text =
            format!("digraph {{\n  label = \"{title}\";\n  rankdir = LR;\n  start [shape = point];\n  start -> 0;\n");
        for (state, &accepts) in table.accepting.iter().enumerate() {
            let mut arrows = BTreeMap::<usize, Vec<String>>::new();
            for (letter, to) in live_edges(&table, state) {
                arrows.entry(to).or_default().push(format!("[{}]", column(letter, radix, arity as usize).join(",")));
            }
            if state == 0 || accepts || !arrows.is_empty() {
                text += &format!("  {state} [shape = {}];\n", if accepts { "doublecircle" } else { "circle" });
            }
            for (to, columns) in arrows {
                let lines: Vec<_> = columns.chunks(COLUMNS_PER_LINE).map(|line| line.join(" ")).collect();
                text += &format!("  {state} -> {to} [label = \"{}\"];\n", lines.join("\\n"));
            }
        }
        files.push((format!("{stem}-{number:02}.dot"), text + "}\n"));
    }
    let advice = match files.is_empty() {
        true => "The proof needs no guessed automaton, so there is nothing to draw.",
        false => "Draw each with Graphviz: dot -Tsvg -O FILE",
    };
    Ok(Exported { files, advice: advice.into() })
}
