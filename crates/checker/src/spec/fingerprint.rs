//! A hash of the mathematics of a claim: its variables, its conditions and all that they call.
//! Comments, layout, titles, bounds and the names of definitions do not count.

use upto_lang::{Binding, Callee, Claim, Clause, Collection, Expr, GameId, Kind, Program, Reducer};

use super::sha256;

#[derive(Clone, Copy, PartialEq)]
enum Item {
    Definition(usize),
    Game(usize),
    Data(usize),
}

#[derive(Default)]
struct Writer {
    text: String,
    /// Numbered in the order met, so that unrelated items change nothing.
    items: Vec<Item>,
}

impl Writer {
    fn word(&mut self, word: impl std::fmt::Debug) {
        self.text += &format!("{word:?} ");
    }

    fn item(&mut self, item: Item) {
        let number = self.items.iter().position(|known| *known == item).unwrap_or(self.items.len());
        if number == self.items.len() {
            self.items.push(item);
        }
        self.word(("item", number));
    }

    fn exprs<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        self.text += "(";
        exprs.into_iter().for_each(|expr| self.expr(expr));
        self.text += ")";
    }

    fn expr(&mut self, expr: &Expr) {
        match &expr.kind {
            Kind::Constant(value) => self.word(value.to_string()),
            Kind::Local(slot) => self.word(slot),
            Kind::Apply(function, _) => self.word(function),
            Kind::Call(Callee::Definition(id), _) => self.item(Item::Definition(id.0)),
            Kind::Call(Callee::Data(id), _) => self.item(Item::Data(id.0)),
            Kind::Call(Callee::Game(query), _) => {
                self.item(Item::Game(query.game.0));
                self.word((query.play, query.ask));
            }
            Kind::Compare(relation, _) => self.word(relation),
            Kind::If(_) => self.text += "if",
            Kind::Let(pattern, _) => self.word(("let", pattern)),
            Kind::Tuple(_) => self.text += "tuple",
            Kind::NoClause(_) => self.text += "no-clause",
            Kind::In(_, collection) => self.collection(collection),
            Kind::Fold(fold) => {
                if matches!(fold.reducer, Reducer::Nth(_)) {
                    self.text += "nth"
                } else {
                    self.word(&fold.reducer)
                }
                self.clauses(&fold.clauses);
            }
        }
        self.exprs(expr.children());
    }

    /// The shape alone; the expressions inside are written by whoever holds the clauses.
    fn clauses(&mut self, clauses: &[Clause]) {
        for clause in clauses {
            match clause {
                Clause::For(pattern, collection) => {
                    self.word(("for", pattern));
                    self.collection(collection);
                }
                Clause::If(_) => self.text += "where ",
            }
        }
    }

    fn collection(&mut self, collection: &Collection) {
        match collection {
            Collection::Range(_, high) => self.word(("range", high.is_some())),
            Collection::Set(items) => self.word(("set", items.len())),
            Collection::Listing(listing, _) => self.word(listing),
            Collection::Values(id) | Collection::Indices(id) => {
                self.word(("data", matches!(collection, Collection::Values(_))));
                self.item(Item::Data(id.0));
            }
            Collection::Options(game, _) => self.item(Item::Game(game.0)),
            Collection::If(_, branches) => {
                self.text += "either ";
                branches.iter().for_each(|branch| self.collection(branch));
            }
            Collection::Let(pattern, _, body) => {
                self.word(("with", pattern));
                self.collection(body);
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

    fn describe(&mut self, program: &Program, item: Item) {
        match item {
            Item::Definition(id) => {
                self.word(("definition", program.definitions[id].arity));
                self.expr(&program.definitions[id].body);
            }
            Item::Game(id) => {
                let game = &program.games[id];
                self.word(("game", game.parameters, game.coordinates, game.terminal.is_some()));
                for family in &game.moves {
                    self.word(("move", family.parts.len()));
                    self.clauses(&family.clauses);
                }
                self.exprs(game.expressions());
            }
            Item::Data(id) => {
                let data = &program.data[id];
                self.word(("terms", data.arity));
                data.places.iter().for_each(|(index, &place)| self.word((index, place, data.terms[place].to_string())));
            }
        }
    }
}

pub(crate) fn of_claim(program: &Program, claim: &Claim) -> String {
    let mut writer = Writer::default();
    writer.word((&claim.variables, claim.filter.is_some()));
    for binding in &claim.domain {
        match binding {
            Binding::Swept { slot, .. } => writer.word(("swept", slot)),
            Binding::Finite { pattern, collection } => {
                writer.word(pattern);
                writer.collection(collection);
            }
        }
    }
    writer.exprs(claim.expressions());
    writer.finish(program)
}

/// Equal for two definitions or game functions only if they have the same values.
pub(crate) fn of_callee(program: &Program, callee: Callee) -> String {
    let mut writer = Writer::default();
    if let Callee::Definition(id) = callee {
        let definition = &program.definitions[id.0];
        writer.word(definition.frame[..definition.arity].iter().map(upto_lang::Type::width).collect::<Vec<_>>());
    }
    writer.expr(&Expr::call(callee, []));
    writer.finish(program)
}

/// Equal for two games only if they have the same rules.
pub(crate) fn of_game(program: &Program, game: GameId) -> String {
    let mut writer = Writer::default();
    writer.item(Item::Game(game.0));
    writer.finish(program)
}
