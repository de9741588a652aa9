//! Stepping through tokens, and saying what is wrong with the next one.

use super::lexer::{Token, tokens};
use super::slips;
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::Name;
use crate::text::excerpt::quoted;
use crate::{Source, Span};

pub struct Parser<'a> {
    pub source: &'a Source,
    pub tokens: Vec<(Token<'a>, Span)>,
    whole: Span,
    pub next: usize,
    pub nesting: usize,
    /// Whether a definition could begin here: in `define`, with no bracket, `if` or `let` waiting to be closed.
    pub between_definitions: bool,
}

impl<'a> Parser<'a> {
    pub fn new(source: &'a Source, whole: Span) -> Self {
        Self { source, tokens: tokens(source, whole), whole, next: 0, nesting: 0, between_definitions: false }
    }

    pub fn ahead(&self, distance: usize) -> &Token<'a> {
        self.tokens.get(self.next + distance).map_or(&Token::End, |(token, _)| token)
    }

    pub fn peek(&self) -> &Token<'a> {
        self.ahead(0)
    }

    pub fn span(&self) -> Span {
        self.tokens[self.next].1
    }

    pub fn previous(&self) -> Span {
        self.tokens[self.next.saturating_sub(1)].1
    }

    pub fn advance(&mut self) -> Span {
        let span = self.span();
        self.next = (self.next + 1).min(self.tokens.len() - 1);
        span
    }

    pub fn at(&self, symbol: &'static str) -> bool {
        *self.peek() == Token::Symbol(symbol)
    }

    pub fn at_end(&self) -> bool {
        *self.peek() == Token::End
    }

    pub fn eat(&mut self, symbol: &'static str) -> bool {
        let found = self.at(symbol);
        if found {
            self.advance();
        }
        found
    }

    pub fn expect(&mut self, symbol: &'static str, form: &str) -> Outcome<()> {
        if self.eat(symbol) {
            return Ok(());
        }
        let mistake = self.unexpected_after_operand(&format!("`{symbol}`"));
        let has_own_mend = matches!(self.peek(), Token::Bad(_))
            || slips::in_place_of_operator(self.source.written(self.span())).is_some();
        Err(if has_own_mend { mistake } else { mistake.help(format!("the form is `{form}`")) })
    }

    pub fn name(&mut self) -> Outcome<Name> {
        match *self.peek() {
            Token::Name(text) => Ok(Name { text: text.to_owned(), span: self.advance() }),
            _ => Err(self.unexpected("a name")),
        }
    }

    /// Passes the bracket that closes the one at `open`.
    pub fn close(&mut self, open: Span, bracket: &'static str) -> Outcome<()> {
        if self.eat(bracket) {
            Ok(())
        } else if self.at_end() || self.at_definition() {
            let mistake = Mistake::new(open, format!("unclosed `{}`", self.source.written(open)));
            Err(mistake.help(format!("add the missing `{bracket}`")))
        } else {
            Err(self.unexpected_after_operand(&format!("`{bracket}`")))
        }
    }

    /// Whether the next tokens are `name =` or `name(...) =`.
    pub fn at_definition(&self) -> bool {
        if !matches!(self.peek(), Token::Name(_)) {
            return false;
        }
        let mut open = 0usize;
        for (token, _) in &self.tokens[self.next + 1..] {
            match token {
                Token::Symbol("=") => return open == 0,
                Token::Symbol("(") => open += 1,
                Token::Symbol(")") if open > 0 => open -= 1,
                _ if open == 0 => return false,
                _ => {}
            }
        }
        false
    }

    /// A mistake just after a comment such as `#p` has that for its cause: in PARI it is the length of `p`.
    pub fn blame_length_sign(&self, mistake: Mistake) -> Mistake {
        let start = if self.next == 0 { self.whole.start } else { self.previous().end };
        let end = if self.at_end() { self.whole.end } else { self.span().start };
        let gap = self.source.written(Span { start, end: end.max(start) }).trim_start_matches([' ', '\t']);
        let awaits_operand = self.next == 0
            || !matches!(
                self.tokens[self.next - 1].0,
                Token::Name(_) | Token::Number(_) | Token::Symbol(")" | "]" | "}")
            );
        let is_length = gap.strip_prefix('#').is_some_and(|rest| rest.starts_with(char::is_alphabetic));
        if awaits_operand && is_length { mistake.help(slips::LENGTH) } else { mistake }
    }

    pub fn unexpected(&self, expected: &str) -> Mistake {
        let found = match self.peek() {
            Token::Bad(mistake) => return Mistake::clone(mistake),
            Token::End => "the end of the text".to_owned(),
            _ => quoted(self.source.written(self.span())),
        };
        Mistake::new(self.span(), format!("expected {expected}, found {found}"))
    }

    /// As [`Self::unexpected`], where an operator would also have done.
    pub fn unexpected_after_operand(&self, expected: &str) -> Mistake {
        let mistake = self.unexpected(expected);
        let written = self.source.written(self.span());
        // As in `a = b (mod m)`.
        let word =
            if let (Token::Symbol("("), Token::Name("mod")) = (self.peek(), self.ahead(1)) { "mod" } else { written };
        match (self.peek(), slips::in_place_of_operator(word)) {
            (Token::Bad(_), _) => mistake,
            (_, Some(help)) => mistake.help(help),
            (Token::Name(_) | Token::Number(_) | Token::Symbol("("), _) => {
                let before = self.source.written(self.previous());
                let product = format!("a product needs its sign: {}", quoted(&format!("{before}*{written}")));
                mistake.help(match super::is_name(before) {
                    true => format!("{product}; a call needs brackets: {}", quoted(&format!("{before}({written})"))),
                    false => product,
                })
            }
            (Token::Symbol(")" | "}" | "]"), _) => mistake.help("no bracket of this kind is open here"),
            _ => mistake,
        }
    }
}
