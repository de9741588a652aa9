//! Chooses which values of each definition are stored.
//!
//! The choice affects only time and memory. Each cycle of calls gets a member that has a table or runs as a loop. The
//! other definitions are inlined, unless they are large or likely to be asked for the same costly value again.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use upto_lang::speedups::Chain;
use upto_lang::{Ask, Callee, Claim, DefId, Definition, Expr, GameQuery, Kind, Program};

use crate::Index;
use crate::call_graph::CallGraph;
use crate::recursion::{as_chain, as_loop, divides_down, offset_from, self_calls};

/// The most nodes that a definition may have, with all that it calls written out, and still be inlined.
const INLINE_LIMIT: usize = 300;
/// The furthest back that a recurrence may look and still keep only a sliding window of its terms.
const WINDOW_REACH: u32 = 1024;

/// What is kept of the values of a definition or a game function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    /// Nothing is kept: the body stands in for each call.
    Inline,
    /// Nothing is kept: the recursion is a loop.
    Loop {
        /// Whether terms are added to or subtracted from the recursive call, so that the loop keeps a running total.
        accumulates: bool,
    },
    /// Values are remembered by their arguments.
    Table(TablePolicy),
    /// A search through a sequence, which keeps the first place of each value.
    Index(Index),
}

/// Values are kept in an array where the arguments fill a box, and in a hash table (the memo) elsewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TablePolicy {
    /// Set if it is a recurrence whose every term needs the one before, so that the table can be filled upwards.
    pub chain: Option<Chain>,
    /// A lost value is quick to compute again, so the table may stop growing.
    pub cache: bool,
}

impl fmt::Display for Storage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Inline => write!(out, "no storage; inlined"),
            Self::Index(_) => write!(out, "an index of the values so far"),
            Self::Loop { .. } => write!(out, "no storage; its recursion runs as a loop"),
            Self::Table(TablePolicy { chain: Some(Chain { lookback: Some(back), .. }), .. }) => {
                write!(out, "a sliding window, since it looks back {back}; a dense table if it is asked out of order")
            }
            Self::Table(TablePolicy { chain: Some(_), .. }) => {
                write!(
                    out,
                    "a dense table of the narrowest integers that fit, filled upwards and shared by the threads"
                )
            }
            Self::Table(TablePolicy { cache: true, .. }) => {
                write!(out, "a bounded table for small arguments, and a bounded memo for the others")
            }
            Self::Table(_) => write!(out, "a dense table where its arguments fill a box, and a memo elsewhere"),
        }
    }
}

pub(crate) fn choose(
    program: &Program,
    claim: &Claim,
    indexes: BTreeMap<DefId, Index>,
    restarts: &[DefId],
) -> BTreeMap<Callee, Storage> {
    let graph = CallGraph::new(program, claim);
    let all_sites = || graph.calls.values().flatten().chain(&graph.from_claim);
    let looped: Vec<_> = all_sites().filter(|site| site.in_loop).copied().collect();
    let mut chooser =
        Chooser { program, repeated: graph.below(&looped, |_| true), storage: BTreeMap::new(), sizes: BTreeMap::new() };
    let mut definitions = Vec::new();
    for callee in graph.callees() {
        match callee {
            Callee::Definition(id) if restarts.contains(&id) => {
                chooser.storage.insert(callee, Storage::Table(TablePolicy { chain: None, cache: true }));
            }
            Callee::Definition(id) => match indexes.get(&id) {
                Some(&index) => drop(chooser.storage.insert(callee, Storage::Index(index))),
                None => definitions.push(id),
            },
            // Outcomes have their own table where they need no Grundy values.
            Callee::Game(query) if query.ask == Ask::Grundy || has_outcomes(program, &graph, query) => {
                chooser.storage.insert(callee, Storage::Table(TablePolicy { chain: None, cache: false }));
            }
            Callee::Game(_) => drop(chooser.storage.insert(callee, Storage::Inline)),
            Callee::Data(_) => {}
        }
    }
    // Every cycle of calls needs one member that keeps values. Those with fewest arguments keep least.
    definitions.sort_by_key(|&id| {
        let definition = &program.definitions[id.0];
        (self_calls(definition, id).is_empty(), definition.arity)
    });
    let core = graph.core();
    for &id in &definitions {
        let callee = Callee::Definition(id);
        let kept = |other| matches!(chooser.storage.get(&other), Some(Storage::Table(_)));
        if core.contains(&callee) && graph.returns_to(callee, |other| !kept(other)) {
            let is_own = |other| {
                other == callee
                    || restarts
                        .iter()
                        .any(|&restart| other == Callee::Definition(restart) && graph.calls[&other][0].callee == callee)
            };
            let others: Vec<_> = graph.calls[&callee].iter().filter(|site| !is_own(site.callee)).copied().collect();
            let alone = !graph.below(&others, |_| true).contains(&callee);
            chooser.storage.insert(callee, for_recursion(&program.definitions[id.0], id, alone));
        }
    }
    for id in definitions {
        chooser.inlined_size(id, 0);
    }
    chooser.storage
}

/// Whether outcomes can be found without Grundy values: only they are asked for, and the game is well founded.
fn has_outcomes(program: &Program, graph: &CallGraph, query: GameQuery) -> bool {
    query.ask == Ask::Has(0)
        && !graph
            .asked()
            .iter()
            .any(|other| (other.game, other.play) == (query.game, query.play) && other.ask != query.ask)
        && upto_logic::moves::is_well_founded(program, query.game)
}

/// Storage for a recursive definition. `alone` says that it is on no cycle of calls through anything else.
fn for_recursion(definition: &Definition, id: DefId, alone: bool) -> Storage {
    let calls = self_calls(definition, id);
    let looping = as_loop(&definition.body, id).filter(|_| alone);
    if let Some(accumulates) = looping {
        let steps_down = |args: &&[Expr]| {
            args.iter().enumerate().all(|(slot, arg)| offset_from(arg, slot).is_some_and(|offset| offset <= 0))
        };
        // A loop stores nothing, so with small steps each point would redo its neighbour's work: a factor of n.
        let shares_work = match definition.arity {
            1 => !calls.iter().all(|args| divides_down(&args[0], 0)),
            _ => accumulates && calls.iter().any(steps_down),
        };
        if !shares_work {
            return Storage::Loop { accumulates };
        }
    }
    let chain = as_chain(definition, id)
        .filter(|_| !definition.result.has_list())
        .map(|chain| Chain { lookback: chain.lookback.filter(|&back| back <= WINDOW_REACH), ..chain });
    let jumps = calls.iter().all(|args| args.iter().enumerate().any(|(slot, arg)| offset_from(arg, slot).is_none()));
    Storage::Table(TablePolicy { chain, cache: chain.is_none() && alone && calls.len() == 1 && jumps })
}

struct Chooser<'p> {
    program: &'p Program,
    /// What is called from inside a loop, and so perhaps again with the same arguments.
    repeated: BTreeSet<Callee>,
    storage: BTreeMap<Callee, Storage>,
    sizes: BTreeMap<DefId, usize>,
}

impl Chooser<'_> {
    /// The nodes that a call of `id` adds to its caller, after settling whether it is inlined.
    fn inlined_size(&mut self, id: DefId, depth: usize) -> usize {
        let callee = Callee::Definition(id);
        if matches!(self.storage.get(&callee), Some(Storage::Table(_))) {
            return 1;
        }
        if let Some(&size) = self.sizes.get(&id) {
            return size;
        }
        self.sizes.insert(id, 1);
        let definition = &self.program.definitions[id.0];
        let mut size = if depth < INLINE_LIMIT / 4 { 0 } else { INLINE_LIMIT + 1 };
        if size == 0 {
            definition.body.walk(&mut |expr| {
                size += match expr.kind {
                    Kind::Call(Callee::Definition(inner), _) => self.inlined_size(inner, depth + 1),
                    Kind::Constant(_) => 0,
                    _ => 1,
                }
            });
        }
        let loops = definition.body.contains(&|expr| matches!(expr.kind, Kind::Fold(_)));
        // An index keeps its own keys.
        let is_indexed = |storage: &Storage| matches!(storage, Storage::Index(index) if index.key == id);
        let searches =
            || matches!(self.storage.get(&callee), Some(Storage::Index(_))) || self.storage.values().any(is_indexed);
        let worth_keeping = definition.arity == 0
            || (loops
                && !searches()
                && definition.arity == 1
                && !definition.frame[0].has_list()
                && !definition.result.has_list()
                && self.repeated.contains(&callee));
        if size > INLINE_LIMIT || worth_keeping {
            self.storage.insert(callee, Storage::Table(TablePolicy { chain: None, cache: true }));
            return 1;
        }
        self.storage.entry(callee).or_insert(Storage::Inline);
        self.sizes.insert(id, size);
        size
    }
}
