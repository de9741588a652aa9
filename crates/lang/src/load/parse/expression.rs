//! The grammar of expressions, by precedence climbing.

use upto_number::Function;

use super::cursor::Parser;
use super::lexer::Token;
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Binder, Comprehension, Connective, Form, MAX_DEPTH, Part, Syntax, too_deep};
use crate::{Relation, Span};

const IN_DOES_NOT_CHAIN: &str = "`in` does not chain with other comparisons";

/// From loosest to tightest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Iff,
    Implies,
    Or,
    And,
    Comparison,
    Range,
    Sum,
    Product,
    Power,
}

#[derive(Clone, Copy)]
enum Infix {
    Logic(Connective),
    Arithmetic(Function),
    Relation(Relation),
    Membership,
    Range,
}

fn node(form: Form, span: Span) -> Outcome<Syntax> {
    let depth = form.depth();
    if depth > MAX_DEPTH { Err(too_deep(span)) } else { Ok(Syntax { form, span, outer: span, depth }) }
}

impl Parser<'_> {
    pub fn expression(&mut self) -> Outcome<Syntax> {
        self.climb(Level::Iff)
    }

    /// An expression that some token must close, so that `=` in it can only be a comparison.
    fn enclosed(&mut self) -> Outcome<Syntax> {
        let outside = std::mem::replace(&mut self.between_definitions, false);
        let expression = self.expression();
        self.between_definitions = outside;
        expression
    }

    fn node_from(&self, start: Span, form: Form) -> Outcome<Syntax> {
        node(form, start.to(self.previous()))
    }

    /// The next operator, its level, and the level of its right operand.
    fn infix(&self) -> Option<(Infix, Level, Level)> {
        let Token::Symbol(symbol) = *self.peek() else { return None };
        let relation = |relation| (Infix::Relation(relation), Level::Comparison, Level::Range);
        let sum = |function| (Infix::Arithmetic(function), Level::Sum, Level::Product);
        let product = |function| (Infix::Arithmetic(function), Level::Product, Level::Power);
        Some(match symbol {
            "iff" => (Infix::Logic(Connective::Iff), Level::Iff, Level::Implies),
            "implies" => (Infix::Logic(Connective::Implies), Level::Implies, Level::Implies),
            "or" => (Infix::Logic(Connective::Or), Level::Or, Level::And),
            "and" => (Infix::Logic(Connective::And), Level::And, Level::Comparison),
            "==" | "=" => relation(Relation::Equal),
            "!=" => relation(Relation::Unequal),
            "<" => relation(Relation::Less),
            "<=" => relation(Relation::AtMost),
            ">" => relation(Relation::Greater),
            ">=" => relation(Relation::AtLeast),
            "in" => (Infix::Membership, Level::Comparison, Level::Range),
            "not" if *self.ahead(1) == Token::Symbol("in") => (Infix::Membership, Level::Comparison, Level::Range),
            ".." => (Infix::Range, Level::Range, Level::Sum),
            "+" => sum(Function::Add),
            "-" => sum(Function::Subtract),
            "*" => product(Function::Multiply),
            "/" => product(Function::Divide),
            "//" => product(Function::FloorDivide),
            "%" => product(Function::Remainder),
            "^" => (Infix::Arithmetic(Function::Power), Level::Power, Level::Power),
            _ => return None,
        })
    }

    /// An expression with no operator looser than `loosest` outside its brackets.
    fn climb(&mut self, loosest: Level) -> Outcome<Syntax> {
        self.descend()?;
        let mut left = self.operand()?;
        while let Some((infix, level, right_level)) = self.infix()
            && level >= loosest
        {
            let start = left.outer;
            let form = match infix {
                Infix::Logic(connective) => {
                    self.advance();
                    Form::Logic(connective, Box::new([left, self.climb(right_level)?]))
                }
                Infix::Arithmetic(function) => {
                    self.advance();
                    Form::Operator(function, vec![left, self.climb(right_level)?])
                }
                Infix::Relation(_) => self.chain(left)?,
                Infix::Membership => self.membership(left)?,
                Infix::Range => {
                    self.advance();
                    let high = if self.at_upper_end() { Some(Box::new(self.climb(right_level)?)) } else { None };
                    Form::Range(Box::new(left), high)
                }
            };
            if level == Level::Comparison && self.infix().is_some_and(|next| next.1 == Level::Comparison) {
                let mistake = Mistake::new(self.span(), IN_DOES_NOT_CHAIN);
                return Err(mistake.help("join the conditions with `and`, or add parentheses"));
            }
            left = self.node_from(start, form)?;
        }
        self.nesting -= 1;
        Ok(left)
    }

    fn descend(&mut self) -> Outcome<()> {
        self.nesting += 1;
        if self.nesting > MAX_DEPTH { Err(too_deep(self.span())) } else { Ok(()) }
    }

    fn chain(&mut self, first: Syntax) -> Outcome<Form> {
        let (mut operands, mut relations) = (vec![first], Vec::new());
        while let Some((Infix::Relation(relation), _, right_level)) = self.infix() {
            self.advance();
            relations.push(relation);
            operands.push(self.climb(right_level)?);
        }
        Ok(Form::Chain(operands, relations))
    }

    fn membership(&mut self, item: Syntax) -> Outcome<Form> {
        let (start, negated) = (item.outer, self.eat("not"));
        self.advance();
        let form = Form::In(Box::new([item, self.climb(Level::Range)?]));
        Ok(if negated { Form::Not(Box::new(self.node_from(start, form)?)) } else { form })
    }

    /// After `..`, an `if` begins a filter and not an upper end.
    fn at_upper_end(&self) -> bool {
        match self.peek() {
            Token::Name(_) => !(self.between_definitions && self.at_definition()),
            Token::Symbol(symbol) => matches!(*symbol, "(" | "[" | "-" | "+" | "let"),
            Token::Number(_) | Token::Bad(_) => true,
            Token::End => false,
        }
    }

    fn operand(&mut self) -> Outcome<Syntax> {
        let takes_an_index = matches!(self.peek(), Token::Name(_) | Token::Symbol("(" | "[" | "{"));
        let mut operand = self.plain_operand()?;
        while takes_an_index && self.eat("[") {
            let (open, start, index) = (self.previous(), operand.outer, self.enclosed()?);
            if self.at(",") {
                let help = "a call has round brackets, as in `T(n, k)`, and an item of an inner list is `m[i][j]`";
                return Err(self.unexpected("`]`").help(help));
            }
            self.close(open, "]")?;
            operand = self.node_from(start, Form::Index(Box::new([operand, index])))?;
        }
        Ok(operand)
    }

    fn plain_operand(&mut self) -> Outcome<Syntax> {
        let start = self.span();
        let form = match self.peek().clone() {
            Token::Name(_) => self.name_or_call()?,
            Token::Number(number) => {
                self.advance();
                Form::Number(number)
            }
            Token::Symbol(symbol @ ("true" | "false" | "-" | "+" | "not" | "if" | "let" | "(" | "{" | "[")) => {
                self.advance();
                match symbol {
                    "-" => match self.climb(Level::Power)? {
                        Syntax { form: Form::Number(number), .. } => Form::Number(number.negated()),
                        operand => Form::Operator(Function::Negate, vec![operand]),
                    },
                    "+" => self.climb(Level::Power)?.form,
                    "not" => Form::Not(Box::new(self.climb(Level::Comparison)?)),
                    "if" => self.choice()?,
                    "let" => self.binding()?,
                    "{" => Form::Set(self.items(start, "}", false)?),
                    "[" => Form::List(self.items(start, "]", true)?),
                    "(" => match <[Syntax; 1]>::try_from(self.items(start, ")", false)?) {
                        Ok([inner]) => return Ok(Syntax { outer: start.to(self.previous()), ..inner }),
                        Err(parts) => Form::Tuple(parts),
                    },
                    _ => Form::Truth(symbol == "true"),
                }
            }
            _ => return Err(self.unexpected("an expression")),
        };
        self.node_from(start, form)
    }

    fn choice(&mut self) -> Outcome<Form> {
        const FORM: &str = "if c then a else b";
        let condition = self.enclosed()?;
        self.expect("then", FORM)?;
        let then = self.enclosed()?;
        self.expect("else", FORM)?;
        Ok(Form::If(Box::new([condition, then, self.expression()?])))
    }

    fn binding(&mut self) -> Outcome<Form> {
        const FORM: &str = "let v = e; body";
        let binder = self.binder()?;
        self.expect("=", FORM)?;
        // As in `let v = e in v > 0`, where the real mistake is `in` for `;`.
        let value = self.enclosed().map_err(|mistake| match mistake.message.as_str() {
            IN_DOES_NOT_CHAIN => mistake.help(format!("the form is `{FORM}`")),
            _ => mistake,
        })?;
        if !self.at(";")
            && let Form::In(parts) = &value.form
        {
            let keyword = Span { start: parts[0].outer.end, end: parts[1].outer.start };
            return Err(Mistake::new(keyword, "this `let` has no `;`").help(format!("the form is `{FORM}`")));
        }
        self.expect(";", FORM)?;
        Ok(Form::Let(binder, Box::new([value, self.expression()?])))
    }

    fn name_or_call(&mut self) -> Outcome<Form> {
        if self.between_definitions && self.at_definition() {
            let mistake =
                Mistake::new(self.span(), "a new definition begins here, but the one before it is unfinished");
            return Err(mistake.help("finish the expression before it, or write `==` to compare"));
        }
        let name = self.name()?;
        if self.eat(".") {
            let function = self.name()?;
            let is_bare = !self.eat("(") || self.eat(")");
            let arguments = if is_bare { Vec::new() } else { self.items(self.previous(), ")", true)? };
            return Ok(Form::GameCall(Box::new([name, function]), arguments));
        }
        let is_congruence =
            *self.ahead(1) == Token::Name("mod") && matches!(self.ahead(2), Token::Name(_) | Token::Number(_));
        if !is_congruence && self.eat("(") {
            return Ok(Form::Call(name, self.items(self.previous(), ")", true)?));
        }
        Ok(Form::Name(name))
    }

    /// What stands between the bracket at `open` and `closer`, separated by commas.
    fn items(&mut self, open: Span, closer: &'static str, may_comprehend: bool) -> Outcome<Vec<Syntax>> {
        let may_be_empty = closer != ")";
        let mut items = Vec::new();
        while !(may_be_empty && self.at(closer)) {
            let body = self.enclosed()?;
            if may_comprehend && self.at("for") {
                let start = body.outer;
                let comprehension = Comprehension { body, parts: self.parts()? };
                items.push(self.node_from(start, Form::Comprehension(Box::new(comprehension)))?);
                break;
            }
            items.push(body);
            if !self.eat(",") {
                break;
            }
        }
        self.close(open, closer)?;
        Ok(items)
    }

    /// The `for` and `if` parts of a comprehension or a move.
    pub fn parts(&mut self) -> Outcome<Vec<Part>> {
        let mut parts = Vec::new();
        loop {
            if self.eat("for") {
                const FORM: &str = "for k in a..b";
                let binder = self.binder().map_err(|mistake| mistake.help(format!("the form is `{FORM}`")))?;
                self.expect("in", FORM)?;
                parts.push(Part::For(binder, self.enclosed()?));
            } else if self.eat("if") {
                parts.push(Part::If(self.enclosed()?));
            } else if self.at(",") && !parts.is_empty() {
                let help = "each variable has its own `for`, and each filter its `if`: `e for a in A for b in B if c`";
                return Err(self.unexpected("`for`, `if` or the end of the comprehension").help(help));
            } else {
                return Ok(parts);
            }
        }
    }

    pub fn binder(&mut self) -> Outcome<Binder> {
        let open = self.span();
        if !self.eat("(") {
            return self.name().map(Binder::Name);
        }
        self.descend()?;
        let mut parts = vec![self.binder()?];
        while self.eat(",") {
            parts.push(self.binder()?);
        }
        self.close(open, ")")?;
        self.nesting -= 1;
        Ok(if parts.len() == 1 { parts.remove(0) } else { Binder::Tuple(parts, open.to(self.previous())) })
    }
}
