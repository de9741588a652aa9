//! A hash of the mathematics of a claim, a definition or a game, with all that it uses.
//!
//! The expressions are written out in a fixed prefix notation, and that text is hashed with SHA-256. Comments, layout,
//! titles, bounds, and the names and order of definitions do not count. Stored reports and state files hold these
//! hashes, so no word that is written here may ever change, and none is derived from a Rust name.

use std::fmt::{Display, Write};

use sha2::{Digest, Sha256};

use crate::{
    Ask, Binding, Callee, Claim, Clause, Collection, Expr, GameId, Item, Kind, Pattern, Play, Program, Reducer,
    Relation, Type,
};

/// The SHA-256 hash, in hexadecimal.
pub fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

/// Equal for two claims only if they have the same variables, points and outcomes.
pub fn of_claim(program: &Program, claim: &Claim) -> String {
    let mut writer = Writer::default();
    writer.word(format_args!("({:?}, {})", claim.variables, claim.filter.is_some()));
    for binding in &claim.domain {
        match binding {
            Binding::Swept { slot, .. } => writer.node("swept", slot),
            Binding::Finite { pattern, collection } => {
                writer.word(tag_of_pattern(pattern));
                writer.collection(collection);
            }
        }
    }
    writer.exprs(claim.expressions());
    writer.finish(program)
}

/// Equal for two definitions or game functions only if they have the same values.
pub fn of_callee(program: &Program, callee: Callee) -> String {
    let mut writer = Writer::default();
    if let Callee::Definition(id) = callee {
        let definition = &program.definitions[id.0];
        writer.word(format_args!(
            "{:?}",
            definition.frame[..definition.arity].iter().map(Type::width).collect::<Vec<_>>()
        ));
    }
    writer.expr(&Expr::call(callee, []));
    writer.finish(program)
}

/// Equal for two games only if they have the same rules.
pub fn of_game(program: &Program, game: GameId) -> String {
    let mut writer = Writer::default();
    writer.item(Item::Game(game));
    writer.finish(program)
}

fn tag_of_pattern(pattern: &Pattern) -> String {
    match pattern {
        Pattern::Bind(slot) => format!("Bind({slot})"),
        Pattern::Tuple(parts) => {
            format!("Tuple([{}])", parts.iter().map(tag_of_pattern).collect::<Vec<_>>().join(", "))
        }
    }
}

fn tag_of_relation(relation: Relation) -> &'static str {
    match relation {
        Relation::Equal => "Equal",
        Relation::Unequal => "Unequal",
        Relation::Less => "Less",
        Relation::AtMost => "AtMost",
        Relation::Greater => "Greater",
        Relation::AtLeast => "AtLeast",
    }
}

fn tag_of_question(play: Play, ask: Ask) -> String {
    let play = match play {
        Play::Normal => "Normal",
        Play::Misere => "Misere",
    };
    match ask {
        Ask::Grundy => format!("({play}, Grundy)"),
        Ask::Has(value) => format!("({play}, Has({value}))"),
    }
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Numbered in the order met, so that unrelated items change nothing.
    items: Vec<Item>,
}

impl Writer {
    fn word(&mut self, word: impl Display) {
        let _ = write!(self.text, "{word} ");
    }

    fn node(&mut self, tag: &str, details: impl Display) {
        self.word(format_args!("(\"{tag}\", {details})"));
    }

    fn item(&mut self, item: Item) {
        let number = self.items.iter().position(|known| *known == item).unwrap_or(self.items.len());
        if number == self.items.len() {
            self.items.push(item);
        }
        self.node("item", number);
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        self.text += "(";
        exprs.into_iter().for_each(|expr| self.expr(expr));
        self.text += ")";
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Constant(value) => self.word(format_args!("\"{value}\"")),
            Kind::Local(slot) => self.word(slot),
            Kind::Apply(function, _) => self.word(function.facts().tag),
            Kind::Call(callee, _) => {
                self.item((*callee).into());
                if let Callee::Game(query) = callee {
                    self.word(tag_of_question(query.play, query.ask));
                }
            }
            Kind::Compare(relation, _) => self.word(tag_of_relation(*relation)),
            Kind::If(_) => self.text += "if",
            Kind::Let(pattern, _) => self.node("let", tag_of_pattern(pattern)),
            Kind::Tuple(_) => self.text += "tuple",
            Kind::List(function, _) => self.node("list", function.name()),
            Kind::Real(function, _) => self.node("real", function.name()),
            Kind::Coefficient(variable, _) => self.node("coefficient", tag_of_pattern(variable)),
            Kind::NoClause(_) => self.text += "no-clause",
            Kind::In(_, collection) => self.collection(collection),
            Kind::Fold(fold) => {
                match fold.reducer {
                    Reducer::Combine(function) => self.word(format_args!("Combine({})", function.facts().tag)),
                    Reducer::Mex => self.word("Mex"),
                    Reducer::Count => self.word("Count"),
                    Reducer::Any => self.word("Any"),
                    Reducer::All => self.word("All"),
                    Reducer::Nth(_) => self.text += "nth",
                    Reducer::Last => self.word("Last"),
                    Reducer::Collect => self.word("Collect"),
                    Reducer::Unique => self.word("Unique"),
                }
                self.clauses(&fold.clauses);
            }
        }
        self.exprs(expr.children());
    }

    /// Writes only the structure of the clauses. The caller writes the expressions inside them.
    fn clauses(&mut self, clauses: &[Clause]) {
        for clause in clauses {
            match clause {
                Clause::For(pattern, collection) => {
                    self.node("for", tag_of_pattern(pattern));
                    self.collection(collection);
                }
                Clause::If(_) => self.word("where"),
            }
        }
    }

    fn collection(&mut self, collection: &Collection) {
        match collection {
            Collection::Range(_, high) => self.node("range", high.is_some()),
            Collection::Set(items) => self.node("set", items.len()),
            Collection::Listing(listing, _) => self.word(listing.facts().tag),
            Collection::Values(id) | Collection::Indices(id) => {
                self.node("data", matches!(collection, Collection::Values(_)));
                self.item(Item::Data(*id));
            }
            Collection::Options(game, _) => self.item(Item::Game(*game)),
            Collection::Items(_) => self.word("items"),
            Collection::Family(family, _) => self.node("family", family.name()),
            Collection::Period(game, _) => {
                self.word("period");
                self.item(Item::Game(*game));
            }
            Collection::If(_, branches) => {
                self.word("either");
                branches.iter().for_each(|branch| self.collection(branch));
            }
            Collection::Let(pattern, _, body) => {
                self.node("with", tag_of_pattern(pattern));
                self.collection(body);
            }
        }
    }

    fn describe(&mut self, program: &Program, item: Item) {
        match item {
            Item::Definition(id) => {
                self.node("definition", program.definitions[id.0].arity);
                self.expr(&program.definitions[id.0].body);
            }
            Item::Game(id) => {
                let game = &program.games[id.0];
                self.node(
                    "game",
                    format_args!("{}, {}, {}", game.parameters, game.coordinates, game.terminal.is_some()),
                );
                for (slot, _) in game.frame[..game.arity()].iter().enumerate().filter(|(_, ty)| ty.has_list()) {
                    self.node("list-argument", slot);
                }
                if let Some(summand) = game.summand {
                    self.word("sum");
                    self.item(Item::Game(summand));
                }
                for family in &game.moves {
                    self.node(if family.lists_parts { "move-to-list" } else { "move" }, family.parts.len());
                    self.clauses(&family.clauses);
                }
                self.exprs(game.expressions());
            }
            Item::Data(id) => {
                let data = &program.data[id.0];
                self.node("terms", data.arity);
                if let Some(word) = &data.word {
                    self.node("word", format_args!("{:?}, {:?}", word.images, word.coding));
                }
                for ((row, column), &place) in &data.places {
                    self.word(format_args!("(({row}, {column}), {place}, \"{}\")", data.terms[place]));
                }
            }
        }
    }

    /// Describes all that has been mentioned, and what that mentions in turn, and hashes the whole.
    fn finish(mut self, program: &Program) -> String {
        let mut described = 0;
        while let Some(&item) = self.items.get(described) {
            self.describe(program, item);
            described += 1;
        }
        sha256(self.text.as_bytes())
    }
}
