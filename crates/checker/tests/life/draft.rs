//! A spec as its author keeps it: two recurrences, two games and two claims, and the edits made to them.

use proptest::prelude::*;

/// `@` is the recurrence's own name, and `#` a small number. Some keep a window, and some a whole table.
const RECURRENCES: [&str; 4] =
    ["@(n - 1) + #", "(@(n - 1) + @(n // 2) + #) % 11", "n - @(@(n - 1) % n) // #", "(2*@(n - 1) + n) % (90 + #)"];
const GAMES: [&str; 4] = ["0.77", "0.137", "0.07", "0.16"];
/// `A` and `B` are the recurrences, `G` and `H` the games, and `#` a size.
const CONDITIONS: [&str; 9] = [
    "B(n) - A(n) < #",
    "n < # or A(n) % 7 != B(n) % 5",
    "n < # or G.grundy(n) != 2 or H.grundy(n) == 1",
    "A(n) + G.grundy(n) + H.grundy(n) + B(n) >= 0",
    "n not in {#, # + 40}",
    "n != # or is_prime(2^89 - 1)",
    "1/(n - #) != 0 and A(n) >= 0",
    "n < # or (A(n)/2) % 3 < 5/2",
    "n < # or not G.is_p(n) or B(n) < 0",
];
const DOMAINS: [&str; 5] = ["n >= 0", "n >= 0", "n >= 1, k in {0, 1}", "n in 1..600", "n in 0..300*tau(2^89 - 1)"];

#[derive(Clone, Debug)]
pub struct ClaimDraft {
    domain: usize,
    condition: usize,
    size: u32,
    recorded: Option<u32>,
}

#[derive(Clone, Debug)]
pub struct Draft {
    /// A form, and its number.
    recurrences: [(usize, u32); 2],
    games: [usize; 2],
    claims: [ClaimDraft; 2],
    /// How often each edit that keeps the mathematics has been made.
    reordered: u32,
    renamed: u32,
    commented: u32,
}

#[derive(Clone, Copy, Debug)]
pub enum Edit {
    Reorder,
    /// Gives new names, or exchanges the old ones.
    Rename,
    Comment,
    /// Records a counterexample so far past the size in the first claim's condition, or none.
    Record(Option<u32>),
    ChangeRecurrence(u32),
    ChangeSize(u32),
}

pub fn rewordings() -> impl Strategy<Value = Edit> {
    prop_oneof![1 => Just(Edit::Comment), 3 => Just(Edit::Reorder), 2 => Just(Edit::Rename)]
}

fn offsets() -> impl Strategy<Value = Option<u32>> {
    prop::option::weighted(0.4, prop::sample::select(vec![0, 40]))
}

pub fn edits() -> impl Strategy<Value = Edit> {
    prop_oneof![
        6 => rewordings(),
        1 => offsets().prop_map(Edit::Record),
        1 => (1..6u32).prop_map(Edit::ChangeRecurrence),
        1 => (1..800u32).prop_map(Edit::ChangeSize),
    ]
}

pub fn drafts() -> impl Strategy<Value = Draft> {
    let recurrence = || (0..RECURRENCES.len(), 1..6u32);
    let claim = || {
        (0..DOMAINS.len(), 0..CONDITIONS.len(), 1..800u32, offsets())
            .prop_map(|(domain, condition, size, recorded)| ClaimDraft { domain, condition, size, recorded })
    };
    ([recurrence(), recurrence()], [0..GAMES.len(), 0..GAMES.len()], [claim(), claim()]).prop_map(
        |(recurrences, games, claims)| Draft { recurrences, games, claims, reordered: 0, renamed: 0, commented: 0 },
    )
}

impl Draft {
    /// Makes the first claim one that holds for ever, and rests on a probable prime at one size.
    pub fn with_an_assumption(mut self) -> Self {
        let condition = CONDITIONS.iter().position(|condition| condition.contains("is_prime")).unwrap();
        self.claims[0] = ClaimDraft { domain: self.claims[0].domain % 3, condition, recorded: None, ..self.claims[0] };
        self
    }

    /// Makes the first claim `b(n) - a(n) < 1` on 1..600, which fails at its first point: a(1) = 1 and b(1) = 3.
    pub fn refuted_at_once(mut self) -> Self {
        self.recurrences = [(0, 1), (0, 2)];
        self.claims[0] = ClaimDraft { domain: 3, condition: 0, size: 1, recorded: None };
        self
    }

    pub fn apply(&mut self, edit: Edit) {
        match edit {
            Edit::Reorder => self.reordered += 1,
            Edit::Rename => self.renamed += 1,
            Edit::Comment => self.commented += 1,
            Edit::Record(offset) => self.claims[0].recorded = offset,
            Edit::ChangeRecurrence(number) => self.recurrences[0].1 = number,
            Edit::ChangeSize(size) => self.claims[0].size = size,
        }
    }

    pub fn text(&self) -> String {
        let [a, b, g, h] =
            [["a", "b", "g", "h"], ["b", "a", "h", "g"], ["u", "v", "s", "t"]][self.renamed as usize % 3];
        let order = if self.reordered.is_multiple_of(2) { [0, 1] } else { [1, 0] };
        let mut text = "# A comment.\n".repeat(self.commented as usize) + "define = '''\n";
        for index in order {
            let (form, number) = self.recurrences[index];
            let rule = format!("@(0) = {index}\n@(n) = {}\n", RECURRENCES[form]);
            text += &rule.replace('@', [a, b][index]).replace('#', &number.to_string());
        }
        text += "'''\n";
        for index in order {
            text += &format!("[game.{}]\noctal = '{}'\n", [g, h][index], GAMES[self.games[index]]);
        }
        for (name, claim) in ["first", "second"].into_iter().zip(&self.claims) {
            let holds = CONDITIONS[claim.condition].replace('#', &claim.size.to_string());
            // The reference cannot take a mex over every split of a large heap in a test's time.
            let holds = holds.replace("grundy(n)", "grundy(n // 8)").replace("is_p(n)", "is_p(n // 8)");
            let holds = holds.replace('A', a).replace('B', b).replace('G', g).replace('H', h);
            text += &format!("[claim.{name}]\nfor = '{}'\nholds = '{holds}'\n", DOMAINS[claim.domain]);
            if let Some(offset) = claim.recorded {
                let others = if DOMAINS[claim.domain].contains('k') { ", k = 0" } else { "" };
                text += &format!("counterexample = {{ n = {}{others} }}\n", claim.size + offset);
            }
        }
        text
    }
}
