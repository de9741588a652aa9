//! The call graph of the definitions, game functions and data that one claim can reach.

use std::collections::{BTreeMap, BTreeSet};

use upto_lang::{Ask, Callee, Claim, Collection, Expr, GameId, GameQuery, Kind, Program, reachable};

/// One place that calls.
#[derive(Clone, Copy, Debug)]
pub(crate) struct CallSite {
    pub callee: Callee,
    pub in_loop: bool,
}

pub(crate) struct CallGraph {
    pub from_claim: Vec<CallSite>,
    pub calls: BTreeMap<Callee, Vec<CallSite>>,
}

struct Collector<'p> {
    program: &'p Program,
    sites: Vec<CallSite>,
    opened: BTreeSet<GameId>,
}

impl Collector<'_> {
    fn expr(&mut self, expr: &Expr, in_loop: bool) {
        if let Kind::Call(callee, _) = expr.kind {
            self.sites.push(CallSite { callee, in_loop });
        }
        self.collections(expr.collections());
        for child in expr.children() {
            self.expr(child, in_loop || matches!(expr.kind, Kind::Fold(_)));
        }
    }

    fn collections(&mut self, collections: Vec<&Collection>) {
        for collection in collections {
            match collection {
                Collection::Options(game, _) => self.rules(*game),
                Collection::Values(data) | Collection::Indices(data) => {
                    self.sites.push(CallSite { callee: Callee::Data(*data), in_loop: false });
                }
                _ => {}
            }
        }
    }

    fn rules(&mut self, id: GameId) {
        if self.opened.insert(id) {
            let game = &self.program.games[id.0];
            game.expressions().into_iter().for_each(|expr| self.expr(expr, true));
            self.collections(game.collections());
            game.summand.into_iter().for_each(|summand| self.rules(summand));
        }
    }
}

impl CallGraph {
    pub(crate) fn new(program: &Program, claim: &Claim) -> Self {
        let collector = || Collector { program, sites: Vec::new(), opened: BTreeSet::new() };
        let mut root = collector();
        claim.expressions().into_iter().for_each(|expr| root.expr(expr, claim.domain.len() > 1));
        root.collections(claim.collections());
        let mut calls = BTreeMap::new();
        reachable(root.sites.iter().map(|site| site.callee), |callee| {
            let mut inside = collector();
            match callee {
                Callee::Definition(id) => inside.expr(&program.definitions[id.0].body, false),
                Callee::Game(query) => {
                    let values = Callee::Game(GameQuery { ask: Ask::Grundy, ..query });
                    inside.sites.push(CallSite { callee: values, in_loop: true });
                    inside.rules(query.game);
                }
                Callee::Data(_) => {}
            }
            let called: Vec<_> = inside.sites.iter().map(|site| site.callee).collect();
            calls.insert(callee, inside.sites);
            called
        });
        Self { from_claim: root.sites, calls }
    }

    pub(crate) fn callees(&self) -> Vec<Callee> {
        self.calls.keys().copied().collect()
    }

    /// The game functions that the spec calls, leaving out Grundy values that are only needed to answer another query.
    pub(crate) fn asked(&self) -> Vec<GameQuery> {
        // A game function's first site is its own call for the values of options.
        let written =
            self.calls.iter().flat_map(|(caller, sites)| &sites[usize::from(matches!(caller, Callee::Game(_)))..]);
        let query = |site: &CallSite| if let Callee::Game(query) = site.callee { Some(query) } else { None };
        written.chain(&self.from_claim).filter_map(query).collect::<BTreeSet<_>>().into_iter().collect()
    }

    /// What is left after peeling off, again and again, whatever calls nothing or is called by nothing.
    /// Every cycle lies within it.
    pub(crate) fn core(&self) -> BTreeSet<Callee> {
        let mut callers: BTreeMap<Callee, BTreeSet<Callee>> =
            self.calls.keys().map(|&callee| (callee, BTreeSet::new())).collect();
        let mut callees = callers.clone();
        for (&caller, sites) in &self.calls {
            for site in sites {
                callees.entry(caller).or_default().insert(site.callee);
                callers.entry(site.callee).or_default().insert(caller);
            }
        }
        let mut core: BTreeSet<Callee> = self.calls.keys().copied().collect();
        let mut queue = self.callees();
        while let Some(next) = queue.pop() {
            if (callers[&next].is_empty() || callees[&next].is_empty()) && core.remove(&next) {
                for &callee in &callees[&next] {
                    callers.entry(callee).or_default().remove(&next);
                    queue.push(callee);
                }
                for &caller in &callers[&next] {
                    callees.entry(caller).or_default().remove(&next);
                    queue.push(caller);
                }
            }
        }
        core
    }

    /// Whether `start` can come to call itself, passing only through callees that `through` allows.
    pub(crate) fn returns_to(&self, start: Callee, through: impl Fn(Callee) -> bool) -> bool {
        self.below(&self.calls[&start], |callee| callee != start && through(callee)).contains(&start)
    }

    /// All that the sites call, directly or through callees that `through` allows.
    pub(crate) fn below(&self, sites: &[CallSite], through: impl Fn(Callee) -> bool) -> BTreeSet<Callee> {
        let called = |sites: &[CallSite]| sites.iter().map(|site| site.callee).collect::<Vec<_>>();
        reachable(called(sites), |callee| if through(callee) { called(&self.calls[&callee]) } else { Vec::new() })
    }
}
