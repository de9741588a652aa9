//! Which definitions, games and data a claim or a definition depends on: reachability in the graph of calls.

use std::collections::BTreeSet;

use crate::{Callee, Claim, Collection, DataId, DefId, Expr, GameId, Kind, Program};

/// Something that a spec names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Item {
    /// A function or a constant.
    Definition(DefId),
    /// A `[game]` table.
    Game(GameId),
    /// A `[data]` table.
    Data(DataId),
}

impl From<Callee> for Item {
    fn from(callee: Callee) -> Self {
        match callee {
            Callee::Definition(id) => Self::Definition(id),
            Callee::Game(query) => Self::Game(query.game),
            Callee::Data(id) => Self::Data(id),
        }
    }
}

/// The nodes of a directed graph that can be reached from `start`, those included.
pub fn reachable<T: Copy + Ord, Next: IntoIterator<Item = T>>(
    start: impl IntoIterator<Item = T>,
    mut successors: impl FnMut(T) -> Next,
) -> BTreeSet<T> {
    let mut seen = BTreeSet::new();
    let mut pending: Vec<T> = start.into_iter().collect();
    while let Some(node) = pending.pop() {
        if seen.insert(node) {
            pending.extend(successors(node));
        }
    }
    seen
}

/// The items named in these expressions and collections, by calls that `follows` allows.
fn named_in(exprs: Vec<&Expr>, collections: Vec<&Collection>, follows: &impl Fn(&Expr) -> bool) -> Vec<Item> {
    let mut items: Vec<_> = collections.into_iter().filter_map(Collection::item).collect();
    for root in exprs {
        root.walk(&mut |expr| match expr.kind {
            Kind::Call(callee, _) => items.extend(follows(expr).then(|| Item::from(callee))),
            _ => items.extend(expr.collections().into_iter().filter_map(Collection::item)),
        });
    }
    items
}

impl Collection {
    /// The game or the data that this collection itself lists.
    pub fn item(&self) -> Option<Item> {
        match *self {
            Self::Options(game, _) | Self::Period(game, _) => Some(Item::Game(game)),
            Self::Values(data) | Self::Indices(data) => Some(Item::Data(data)),
            Self::Range(..)
            | Self::Set(_)
            | Self::Listing(..)
            | Self::Items(_)
            | Self::Family(..)
            | Self::If(..)
            | Self::Let(..) => None,
        }
    }
}

impl Program {
    /// The outermost expressions of an item: a definition's body, or a game's rules.
    pub fn expressions_of(&self, item: Item) -> Vec<&Expr> {
        match item {
            Item::Definition(id) => vec![&self.definitions[id.0].body],
            Item::Game(id) => self.games[id.0].expressions(),
            Item::Data(_) => Vec::new(),
        }
    }

    fn named_by(&self, item: Item, follows: &impl Fn(&Expr) -> bool) -> Vec<Item> {
        let Item::Game(id) = item else { return named_in(self.expressions_of(item), Vec::new(), follows) };
        let game = &self.games[id.0];
        let mut named = named_in(game.expressions(), game.collections(), follows);
        named.extend(game.summand.map(Item::Game));
        named
    }

    /// Whether `g.period()` or `g.preperiod()` is written anywhere.
    pub fn asks_for_a_period(&self) -> bool {
        let is_period =
            |expr: &Expr| expr.collections().iter().any(|collection| matches!(collection, Collection::Period(..)));
        let of_claims = self.claims.iter().chain(&self.question).flat_map(Claim::expressions);
        let of_games = self.games.iter().flat_map(crate::Game::expressions);
        self.definitions
            .iter()
            .map(|definition| &definition.body)
            .chain(of_claims)
            .chain(of_games)
            .any(|root| root.contains(&is_period))
    }

    /// An item and all that it uses, directly or not.
    pub fn items_below(&self, item: Item) -> BTreeSet<Item> {
        reachable([item], |item| self.named_by(item, &|_| true))
    }

    /// All that a claim uses, directly or not, by way of the calls that `follows` allows.
    pub fn items_reached(&self, claim: &Claim, follows: impl Fn(&Expr) -> bool) -> BTreeSet<Item> {
        reachable(named_in(claim.expressions(), claim.collections(), &follows), |item| self.named_by(item, &follows))
    }

    /// Every node of the claim, and of each of [`Self::items_reached`].
    pub fn nodes_reached<'a>(&'a self, claim: &'a Claim, follows: impl Fn(&Expr) -> bool) -> Vec<&'a Expr> {
        let of_items = self.items_reached(claim, follows).into_iter().flat_map(|item| self.expressions_of(item));
        let mut nodes = Vec::new();
        claim.expressions().into_iter().chain(of_items).for_each(|root| root.walk(&mut |node| nodes.push(node)));
        nodes
    }

    /// The definitions that `id` calls, directly or through the definitions that `through` allows.
    pub fn reached_from(&self, id: DefId, through: impl Fn(DefId) -> bool) -> BTreeSet<DefId> {
        let called_by = |caller| {
            let definition = |item| if let Item::Definition(id) = item { Some(id) } else { None };
            self.named_by(Item::Definition(caller), &|_| true).into_iter().filter_map(definition).collect::<Vec<_>>()
        };
        reachable(called_by(id), |caller| if through(caller) { called_by(caller) } else { Vec::new() })
    }

    /// Whether nothing else that a definition leads to, a game included, could call it back.
    pub fn recurs_alone(&self, id: DefId) -> bool {
        let (own, all) = (Item::Definition(id), |_: &Expr| true);
        !reachable(self.named_by(own, &all).into_iter().filter(|&item| item != own), |item| self.named_by(item, &all))
            .contains(&own)
    }

    /// Whether a definition calls itself, directly or through other definitions.
    pub fn recurs(&self, id: DefId) -> bool {
        self.reached_from(id, |_| true).contains(&id)
    }
}
