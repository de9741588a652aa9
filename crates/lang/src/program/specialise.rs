//! Writes constant lists out as sets, and games at constant list parameters as games of their own. The solvers and provers,
//! which know nothing of lists, then take `n - s for s in [1, 3, 4]` as they take `n - s for s in {1, 3, 4}`.

use std::collections::BTreeMap;

use crate::{
    Binding, Callee, Clause, Collection, Expr, Game, GameId, GameQuery, Kind, ListFunction, Pattern, Program, Type,
    Value,
};

/// Each is a copy of the rules.
const MOST_SPECIAL_GAMES: usize = 64;

/// The items of a list of integers, as it is written or as a constant gives it.
fn integers(list: &Expr, constants: &[Option<Vec<Expr>>]) -> Option<Vec<Expr>> {
    let items = match &list.kind {
        Kind::List(ListFunction::Literal, items) => items.clone(),
        Kind::Constant(Value::List(list)) => list.items().iter().cloned().map(Expr::constant).collect(),
        Kind::Call(Callee::Definition(id), _) => constants.get(id.0)?.clone()?,
        _ => return None,
    };
    items.iter().all(|item| item.as_small().is_some()).then_some(items)
}

fn write_out(collection: &mut Collection, constants: &[Option<Vec<Expr>>]) {
    match collection {
        Collection::Items(list) => {
            if let Some(items) = integers(list, constants) {
                *collection = Collection::Set(items);
            }
        }
        Collection::If(_, branches) => branches.iter_mut().for_each(|branch| write_out(branch, constants)),
        Collection::Let(_, _, body) => write_out(body, constants),
        _ => {}
    }
}

fn write_out_in_clauses(clauses: &mut [Clause], constants: &[Option<Vec<Expr>>]) {
    for clause in clauses {
        if let Clause::For(_, collection) = clause {
            write_out(collection, constants);
        }
    }
}

fn write_out_in_node(expr: &mut Expr, constants: &[Option<Vec<Expr>>]) {
    match &mut expr.kind {
        Kind::In(_, collection) => write_out(collection, constants),
        Kind::Fold(fold) => write_out_in_clauses(&mut fold.clauses, constants),
        _ => {}
    }
}

impl Game {
    /// The same rules with each list among the parameters put in. The parameter stays, as a number that nothing reads.
    pub fn with_lists(&self, parameters: &[Value]) -> Self {
        let mut game = self.clone();
        for (slot, list) in parameters.iter().enumerate().filter(|(_, value)| matches!(value, Value::List(_))) {
            game.frame[slot] = Type::Number;
            for root in game.expressions_mut() {
                root.substitute(&Pattern::Bind(slot), &Expr::constant(list.clone()));
            }
        }
        game.write_out(&[]);
        game
    }

    fn write_out(&mut self, constants: &[Option<Vec<Expr>>]) {
        self.moves.iter_mut().for_each(|family| write_out_in_clauses(&mut family.clauses, constants));
        self.expressions_mut()
            .into_iter()
            .for_each(|root| root.rewrite(&mut |expr| write_out_in_node(expr, constants)));
    }
}

impl Program {
    pub(crate) fn with_constant_lists_written_out(mut self) -> Self {
        let constants: Vec<_> =
            self.definitions.iter().map(|one| integers(&one.body, &[]).filter(|_| one.arity == 0)).collect();
        self.games.iter_mut().for_each(|game| game.write_out(&constants));
        let (games, mut special) = (&mut self.games, BTreeMap::new());
        let mut change = |expr: &mut Expr| {
            write_out_in_node(expr, &constants);
            if let Kind::Call(Callee::Game(query), args) = &mut expr.kind {
                specialise(query, args, games, &mut special, &constants);
            }
        };
        self.definitions.iter_mut().for_each(|definition| definition.body.rewrite(&mut change));
        for claim in self.claims.iter_mut().chain(&mut self.question) {
            claim.expressions_mut().into_iter().for_each(|root| root.rewrite(&mut change));
            for binding in &mut claim.domain {
                if let Binding::Finite { collection, .. } = binding {
                    write_out(collection, &constants);
                }
            }
        }
        self
    }
}

fn specialise(
    query: &mut GameQuery,
    args: &mut [Expr],
    games: &mut Vec<Game>,
    special: &mut BTreeMap<(GameId, Vec<Value>), GameId>,
    constants: &[Option<Vec<Expr>>],
) -> Option<()> {
    let game = &games[query.game.0];
    let lists: Vec<_> = (0..game.parameters).filter(|&slot| game.frame[slot].has_list()).collect();
    (!lists.is_empty() && !game.position_type().has_list() && special.len() < MOST_SPECIAL_GAMES).then_some(())?;
    let mut parameters = vec![Value::from(0); game.parameters];
    for &slot in &lists {
        let items = integers(&args[slot], constants)?;
        parameters[slot] = Value::list(items.iter().filter_map(Expr::as_constant).cloned().collect());
    }
    query.game = *special.entry((query.game, parameters)).or_insert_with_key(|(general, parameters)| {
        let (game, shown) = (&games[general.0], lists.iter().map(|&slot| parameters[slot].to_string()));
        games.push(Game { name: format!("{}{}", game.name, shown.collect::<String>()), ..game.with_lists(parameters) });
        GameId(games.len() - 1)
    });
    lists.into_iter().for_each(|slot| args[slot] = Expr::constant(0));
    Some(())
}
