//! The helpers for games of sums and for periods, which are not compiled.

use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, GameId, Type, Value};

use super::context::{Context, Status};
use super::lists::{List, assemble};

impl Context {
    /// The first arguments of a helper, as values.
    pub(crate) fn values(&self, types: &[Type]) -> Vec<Value> {
        let mut words = self.args.iter().map(|&word| self.read(word));
        types.iter().map(|ty| assemble(ty, &mut words)).collect()
    }

    fn list_by_reference(
        &mut self,
        game: usize,
        count: usize,
        ask: impl FnOnce(&mut Reference, &[Value]) -> Result<Vec<Value>, Fault>,
    ) -> Status {
        let shared = self.shared.clone();
        let mut reference = Reference::new(&shared.plan.program, self.meter.clone());
        let (items, mut words) =
            match ask(&mut reference, &self.values(&shared.plan.program.games[game].frame[..count])) {
                Err(Fault::Halted(halt)) => return self.halted(halt),
                Ok(items) if reference.assumptions().is_empty() => (items, Vec::new()),
                _ => return Status::Bail,
            };
        match self.lists.write(&Value::list(items), &mut words) {
            Some(()) => self.out[0] = words[0],
            None => return if self.lists.is_full { Status::Retry } else { Status::Bail },
        }
        Status::Done
    }
}

/// Gives the list of a position's options.
pub(crate) extern "C" fn list_options(context: &mut Context, game: usize) -> Status {
    let arity = context.shared.plan.program.games[game].arity();
    context.list_by_reference(game, arity, |reference, args| reference.options(GameId(game), args))
}

/// Gives the list of a game's pre-period and period.
pub(crate) extern "C" fn list_period(context: &mut Context, game: usize) -> Status {
    let parameters = context.shared.plan.program.games[game].parameters;
    context.list_by_reference(game, parameters, |reference, args| reference.preperiod_and_period(GameId(game), args))
}

/// Answers the question about misère play whose place among the plan's callees is given.
pub(crate) extern "C" fn ask_about_sum(context: &mut Context, callee: usize) -> Status {
    let Some(&Callee::Game(query)) = context.shared.plan.storage.keys().nth(callee) else { return Status::Bail };
    let game = &context.shared.plan.program.games[query.game.0];
    let parameters = context.values(&game.frame[..game.parameters]);
    let address = context.arg(game.frame[..game.parameters].iter().map(Type::width).sum());
    // SAFETY: compiled code passes the position, a live list, after the parameters.
    let parts = unsafe { List::at(address as i64) }.items(game.frame[game.parameters].item());
    let reader = context.sum_readers.entry(query).or_insert_with(|| context.shared.games.sum_reader(query));
    match reader.as_mut().map_or(Ok(None), |reader| reader.get(&parameters, &parts, &context.meter)) {
        Ok(answer) => answer.map(|answer| context.out[0] = answer.into()).map_or(Status::Bail, |()| Status::Done),
        Err(halt) => context.halted(halt),
    }
}
