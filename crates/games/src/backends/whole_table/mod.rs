//! Serves every Grundy value of a two-heap game of slides and finite steps, from a table that grows on
//! demand. A game is recognised once for each choice of its fixed arguments.

mod saved;
mod stored;

use std::io::{self, Read, Write};
use std::sync::Arc;

use upto_lang::Inapplicable;
use upto_lang::{Ask, GameId, GameQuery, Program};
use upto_limits::{Halt, Memory, Meter};

use crate::backends::choices::{Choices, Fixed, SAMPLE_PARAMETERS};
use crate::backends::{Backend, Memo, Offer, PointReader};
use crate::recognise::TableRules;
use crate::recognise::{Heaps, convention};
use stored::{Stored, View};

pub struct WholeTable {
    program: Arc<Program>,
    memory: Memory,
    heaps: Memo<GameId, Result<Heaps, Inapplicable>>,
    tables: Memo<(GameQuery, Fixed), Result<Arc<Stored>, Inapplicable>>,
}

impl WholeTable {
    pub fn new(program: Arc<Program>, memory: Memory) -> Self {
        Self { program, memory, heaps: Memo::new(), tables: Memo::new() }
    }

    fn heaps(&self, game: GameId) -> Result<Heaps, Inapplicable> {
        self.heaps.get(game, || Heaps::of(&self.program, &self.program.games[game.0]))
    }

    fn table(&self, query: GameQuery, fixed: &[i64]) -> Result<Arc<Stored>, Inapplicable> {
        self.tables.get((query, fixed.to_vec()), || {
            let rules =
                TableRules::of(&self.program, &self.program.games[query.game.0], self.heaps(query.game)?, fixed)?;
            Ok(Arc::new(Stored::new(self.program.clone(), rules, convention(query.play), &self.memory)))
        })
    }
}

impl Backend for WholeTable {
    fn offer(&self, query: GameQuery) -> Result<Offer, Inapplicable> {
        self.heaps(query.game)?;
        let others = self.program.games[query.game.0].arity() - 2;
        // One table answers every question about a game, by way of its values.
        let sample = |parameter| self.table(GameQuery { ask: Ask::Grundy, ..query }, &vec![parameter; others]);
        let table = SAMPLE_PARAMETERS.into_iter().find_map(|parameter| sample(parameter).ok());
        let rules = &table.map_or_else(|| sample(SAMPLE_PARAMETERS[0]), Ok)?.rules;
        let detail = if others == 0 { rules.describe() } else { "for each choice of parameters that allows it".into() };
        Ok(Offer { name: format!("the whole table ({detail})"), power: 2 })
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        saved::save(self, out)
    }

    fn restore(&self, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
        saved::restore(self, input, games)
    }

    fn sample_of_saved(&self) -> Vec<(GameQuery, Vec<i64>)> {
        saved::sample(self)
    }

    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader> {
        Box::new(TableReader {
            heaps: self.heaps(query.game).ok(),
            query,
            views: Choices::new(&self.memory),
            shared: self,
        })
    }
}

struct TableReader {
    shared: Arc<WholeTable>,
    query: GameQuery,
    heaps: Option<Heaps>,
    /// A view is absent where the game is not served.
    views: Choices<Option<View>>,
}

impl PointReader for TableReader {
    fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt> {
        let Some(heaps) = self.heaps else { return Ok(None) };
        let [Ok(x), Ok(y)] = heaps.0.map(|index| usize::try_from(args[index])) else { return Ok(None) };
        let open =
            |fixed: &[i64]| self.shared.table(GameQuery { ask: Ask::Grundy, ..self.query }, fixed).ok().map(View::new);
        let Some(view) = self.views.view(heaps, args, meter, open)? else { return Ok(None) };
        Ok(view.get(x, y, meter)?.map(|value| match self.query.ask {
            Ask::Grundy => value.into(),
            Ask::Has(wanted) => (value == wanted).into(),
        }))
    }
}
