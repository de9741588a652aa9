//! Rewrites a claim to mean the same and run faster, and decides which values of each definition are stored.
//!
//! Every rewrite is defined exactly where the original is, with the same value. [`Plan`] is what is compiled to check
//! a claim point by point; [`two_heaps`] prepares a claim for a solver that streams its cells.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod call_graph;
mod constants;
mod inexact;
mod narrow;
mod recursion;
mod restarts;
mod rewrite;
mod storage;
pub mod two_heaps;

use std::collections::{BTreeMap, HashMap};

pub use inexact::ChainOfBalls;
pub use narrow::narrow_queries;
pub use recursion::{Tail, offset_from, tail_form};
pub use rewrite::Index;
pub use storage::{Storage, TablePolicy};
use upto_games::{Games, Route};
use upto_lang::{Callee, Claim, DefId, Expr, GameQuery, Program};
use upto_number::real::Ball;

/// One claim, rewritten to mean the same and run faster, with the storage of all that it calls.
#[derive(Clone, Debug)]
pub struct Plan {
    /// Keeps the identifiers of the program that it came from, and may add definitions.
    pub program: Program,
    /// The rewritten claim, whose calls refer to `program`.
    pub claim: Claim,
    /// For each definition and game function that the claim can reach.
    pub storage: BTreeMap<Callee, Storage>,
    /// The game functions that the claim and its definitions call.
    pub asked: Vec<GameQuery>,
    /// Those of `asked` that a fast solver offers to serve, and so are put to it first.
    pub solved: Vec<GameQuery>,
    /// A ball around each expression without variables whose value is a real.
    pub real_constants: HashMap<Expr, Ball>,
    /// The recurrences whose terms compiled code may keep as balls.
    pub chains_of_balls: BTreeMap<DefId, ChainOfBalls>,
}

impl Plan {
    /// Computes constants, narrows tests of Grundy values to what `games` serves, rewrites comprehensions, and
    /// chooses storage.
    pub fn new(program: &Program, claim: &Claim, games: &Games) -> Self {
        let (mut planned, mut claim) = (program.clone(), claim.clone());
        planned.claims.clear();
        let mut folder = constants::Folder::new(program);
        let served = |query| matches!(games.route(query), Route::Solver(_));
        let reached = call_graph::CallGraph::new(program, &claim).callees();
        let mut simplify = |expr: &mut Expr| {
            folder.fold(expr);
            narrow_queries(expr, &served);
        };
        claim.expressions_mut().into_iter().for_each(&mut simplify);
        for &callee in &reached {
            match callee {
                Callee::Definition(id) => simplify(&mut planned.definitions[id.0].body),
                Callee::Game(query) => {
                    planned.games[query.game.0].expressions_mut().into_iter().for_each(&mut simplify)
                }
                Callee::Data(_) => {}
            }
        }
        let indexes = rewrite::rewrite(&mut planned, &mut claim, &reached, &mut folder);
        let definition = |callee| if let Callee::Definition(id) = callee { Some(id) } else { None };
        let restarts: Vec<_> = reached
            .iter()
            .copied()
            .filter_map(definition)
            .filter_map(|id| restarts::split(&mut planned, id))
            .flatten()
            .collect();
        let storage = storage::choose(&planned, &claim, indexes, &restarts);
        let asked = call_graph::CallGraph::new(&planned, &claim).asked();
        let solved = asked.iter().copied().filter(|&query| served(query)).collect();
        Self {
            program: planned,
            claim,
            storage,
            asked,
            solved,
            real_constants: folder.reals,
            chains_of_balls: BTreeMap::new(),
        }
        .with_chains_of_balls()
    }
}
