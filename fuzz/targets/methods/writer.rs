//! Fills the holes in forms, taking each choice from the fuzzer's bytes.

use crate::grammar::*;

/// Forms nest no deeper, which keeps a spec cheap to check and easy to read.
const DEEPEST: usize = 4;

#[derive(Default)]
pub struct Writer<'a> {
    pub bytes: &'a [u8],
    /// Whether to keep to what the provers and `ranges` can follow.
    pub linear: bool,
    /// What `D` stands for.
    pub name: String,
    /// What `V` may stand for.
    pub variables: Vec<String>,
    /// What `L` may stand for.
    pub lengths: Vec<String>,
    /// The forms of `F`, `G` and `H`.
    pub calls: Vec<String>,
    pub outcomes: Vec<String>,
    pub values: Vec<String>,
}

impl Writer<'_> {
    /// Gives 0 once the bytes run out, so the first form of each list must end the recursion.
    pub fn below(&mut self, count: usize) -> usize {
        self.bytes.split_off_first().map_or(0, |&byte| usize::from(byte) % count)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == count - 1
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn one_of(&mut self, forms: Forms) -> String {
        let form = self.pick(forms);
        self.fill(form)
    }

    pub fn fill(&mut self, form: &str) -> String {
        self.fill_at(form, 0, &mut Vec::new())
    }

    /// `bound` holds the variables that enclosing forms have brought into scope.
    fn fill_at(&mut self, form: &str, depth: usize, bound: &mut Vec<String>) -> String {
        let (mut text, fresh) = (String::new(), format!("j{depth}"));
        for letter in form.chars() {
            match letter {
                '[' => bound.push(fresh.clone()),
                ']' => drop(bound.pop()),
                '⟦' => text.push('['),
                '⟧' => text.push(']'),
                'J' => text += &fresh,
                'A'..='Z' => {
                    let form = self.form_for(letter, depth, bound);
                    text += &self.fill_at(&form, depth + 1, bound);
                }
                _ => text.push(letter),
            }
        }
        text
    }

    fn form_for(&mut self, hole: char, depth: usize, bound: &[String]) -> String {
        let is_leaf =
            matches!(hole, 'N' | 'Q' | 'T' | 'S' | 'E' | 'W') && (depth >= DEEPEST || self.below(DEEPEST + 1) < depth);
        let form = match hole {
            'N' | 'Q' if is_leaf => self.pick(&["V", "V", "K"]),
            'T' if is_leaf => self.pick(&["(V R K)", "(V % P == 0)", "(V R V)"]),
            'S' if is_leaf => self.pick(&LISTS[..2]),
            'E' if is_leaf => self.pick(&REALS[..3]),
            'W' if is_leaf => self.pick(&SERIES[..2]),
            'S' => self.pick(LISTS),
            'E' => self.pick(REALS),
            'W' => self.pick(SERIES),
            'N' if self.linear || self.one_in(2) => self.pick(LINEAR_INTEGERS),
            'N' => self.pick(OTHER_INTEGERS),
            'T' if self.linear || !self.one_in(3) => self.pick(LINEAR_TRUTHS),
            'T' => self.pick(OTHER_TRUTHS),
            'Q' => self.pick(NUMBERS),
            'C' => self.pick(COLLECTIONS),
            'R' => self.pick(RELATIONS),
            'K' => self.pick(SMALL),
            'P' => self.pick(POSITIVE),
            'B' => self.pick(BIG),
            'O' => return self.below(8).to_string(),
            'D' => return self.name.clone(),
            'X' => &self.variables[0],
            'Y' => &self.variables[self.variables.len() - 1],
            'V' => return self.pick(&[bound, &self.variables].concat()),
            'L' => return self.pick_or(self.lengths.clone(), "(V % 23)"),
            'F' => return self.pick_or(self.calls.clone(), "V"),
            'G' => return self.pick_or(self.outcomes.clone(), "even(V)"),
            'H' => return self.pick_or(self.values.clone(), "V"),
            _ => unreachable!("no hole is called {hole}"),
        };
        form.into()
    }

    fn pick_or(&mut self, forms: Vec<String>, fallback: &str) -> String {
        if forms.is_empty() { fallback.into() } else { self.pick(&forms) }
    }
}
