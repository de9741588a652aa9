//! Random expressions, from forms in which a capital letter stands for a random part.

use crate::Choices;

/// `R`: a comparison.
pub const RELATIONS: Symbol = Symbol::word('R', &["==", "!=", "!=", "<", "<=", ">", ">="]);

/// A letter and the forms that may replace it, simplest first. A form that is listed twice is twice as likely.
#[derive(Clone, Copy)]
pub struct Symbol {
    letter: char,
    leaves: &'static [&'static str],
    nested: &'static [&'static str],
    is_term: bool,
}

impl Symbol {
    /// A part of an expression, which is put in brackets. The `nested` forms are used only while depth is left.
    pub const fn term(letter: char, leaves: &'static [&'static str], nested: &'static [&'static str]) -> Self {
        Self { letter, leaves, nested, is_term: true }
    }

    /// Text that is put in as it stands, such as an operator or a range.
    pub const fn word(letter: char, forms: &'static [&'static str]) -> Self {
        Self { letter, leaves: forms, nested: &[], is_term: false }
    }
}

/// A fragment of the spec language.
///
/// In every grammar, `V` is a variable in scope, and `W` is the new variable of a form, in scope between `[` and `]`.
#[derive(Clone, Copy)]
pub struct Grammar<'a>(pub &'a [Symbol]);

impl Grammar<'_> {
    /// Replaces the letters of `form`, with terms nested at most `depth` deep.
    pub fn expand(self, choices: &mut Choices, form: &str, variables: &[&str], depth: u32) -> String {
        let fresh = format!("v{}", variables.len());
        let (mut scope, mut text) = (variables.to_vec(), String::new());
        for letter in form.chars() {
            match (letter, self.0.iter().find(|symbol| symbol.letter == letter)) {
                (_, Some(symbol)) => text += &self.replace(choices, symbol, &scope, depth),
                ('V', _) => text += choices.pick(&scope),
                ('W', _) => text += &fresh,
                ('[', _) => scope.push(&fresh),
                (']', _) => scope.truncate(variables.len()),
                _ => text.push(letter),
            }
        }
        text
    }

    fn replace(self, choices: &mut Choices, symbol: &Symbol, scope: &[&str], depth: u32) -> String {
        let form = choices.pick(&[symbol.leaves, if depth == 0 { &[] } else { symbol.nested }].concat());
        if symbol.is_term {
            format!("({})", self.expand(choices, form, scope, depth.saturating_sub(1)))
        } else {
            self.expand(choices, form, scope, depth)
        }
    }
}
