//! The check that a claim uses only the types that a fast method supports.
//!
//! Each method lists the sorts that it supports, and declines a claim that has any other. So a type that is added to
//! the language is left to the reference evaluator until a method lists it.

use std::collections::BTreeSet;

use crate::{Claim, Collection, Expr, GameId, Inapplicable, Item, Kind, Program, Reducer, Type};

/// A type without its details: a pair of numbers has the sorts `Tuple` and `Number`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    /// True or false.
    Truth,
    /// A rational number, or `a + b*sqrt(d)`.
    Number,
    /// A fixed number of values.
    Tuple,
    /// Any number of values. The collections of lists, `last` and a game's period count as this too.
    List,
    /// What `pi`, `euler_gamma`, `exp`, `log` and `coefficient` work with. A real may also come of `^` or of roots, which no
    /// type shows; [`Reference::exact`](crate::reference::Reference::exact) gives none.
    Real,
}

impl Sort {
    fn in_words(self) -> &'static str {
        match self {
            Self::Truth => "truth values",
            Self::Number => "numbers",
            Self::Tuple => "tuples",
            Self::Real => "real numbers, or a power series",
            Self::List => "lists, or the period of a game",
        }
    }
}

impl Type {
    /// A sort in this type that is not among `sorts`.
    fn sort_outside(&self, sorts: &[Sort]) -> Option<Sort> {
        let (own, parts) = match self {
            Self::Truth => (Sort::Truth, &[][..]),
            Self::Number => (Sort::Number, &[][..]),
            Self::Tuple(parts) => (Sort::Tuple, &parts[..]),
            Self::List(item) => (Sort::List, std::slice::from_ref(&**item)),
        };
        if sorts.contains(&own) { parts.iter().find_map(|part| part.sort_outside(sorts)) } else { Some(own) }
    }
}

impl Collection {
    fn is_of_lists(&self) -> bool {
        match self {
            Self::Items(_) | Self::Family(..) | Self::Period(..) => true,
            Self::Range(..) | Self::Set(_) | Self::Listing(..) | Self::Values(_) | Self::Indices(_) => false,
            Self::Options(..) | Self::If(..) | Self::Let(..) => false,
        }
    }
}

impl Program {
    /// Fails unless every variable and every value that the claim can reach is of these sorts.
    pub fn uses_only(&self, claim: &Claim, sorts: &[Sort]) -> Result<(), Inapplicable> {
        self.check_sorts(claim.expressions(), claim.collections(), &claim.frame, sorts)?;
        self.items_use_only(self.items_reached(claim, |_| true), sorts)
    }

    /// The same for a game's rules.
    pub fn game_uses_only(&self, game: GameId, sorts: &[Sort]) -> Result<(), Inapplicable> {
        self.items_use_only(self.items_below(Item::Game(game)), sorts)
    }

    fn items_use_only(&self, items: BTreeSet<Item>, sorts: &[Sort]) -> Result<(), Inapplicable> {
        items.into_iter().try_for_each(|item| {
            let (collections, frame) = match item {
                Item::Definition(id) => (Vec::new(), &self.definitions[id.0].frame[..]),
                Item::Game(id) => (self.games[id.0].collections(), &self.games[id.0].frame[..]),
                Item::Data(_) => return Ok(()),
            };
            self.check_sorts(self.expressions_of(item), collections, frame, sorts)
        })
    }

    /// The same for some expressions and collections of one frame, leaving aside what they call.
    fn check_sorts(
        &self,
        roots: Vec<&Expr>,
        collections: Vec<&Collection>,
        frame: &[Type],
        sorts: &[Sort],
    ) -> Result<(), Inapplicable> {
        let a_list = || Type::Number.listed();
        let of_collections = collections.iter().any(|collection| collection.is_of_lists()).then(a_list);
        let mut outside = frame.iter().chain(&of_collections).find_map(|ty| ty.sort_outside(sorts));
        let mut look_at = |expr: &Expr| {
            let ty = match &expr.kind {
                // Their types are made of those of the frame and of the nodes inside them.
                Kind::Local(_) | Kind::If(_) | Kind::Let(..) => return,
                Kind::Tuple(_) => Type::Tuple(Vec::new()),
                Kind::List(..) => a_list(),
                Kind::Real(..) | Kind::Coefficient(..) => {
                    return outside = outside.or(Some(Sort::Real).filter(|real| !sorts.contains(real)));
                }
                Kind::Fold(fold) if fold.reducer == Reducer::Last => a_list(),
                Kind::In(..) | Kind::Fold(_) if expr.collections().into_iter().any(Collection::is_of_lists) => a_list(),
                Kind::Constant(_)
                | Kind::Apply(..)
                | Kind::Call(..)
                | Kind::Compare(..)
                | Kind::In(..)
                | Kind::Fold(_)
                | Kind::NoClause(_) => self.type_of(expr, frame),
            };
            outside = outside.or(ty.sort_outside(sorts));
        };
        roots.into_iter().for_each(|root| root.walk(&mut look_at));
        outside.map_or(Ok(()), |sort| Err(format!("it uses {}", sort.in_words()).into()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sort_is_found_wherever_the_claim_can_reach_it() {
        let head = "define = 'sum_of(n) = let (a, b) = (n, 1); a + b  twice(n) = 2*n'\n\
            game.g = { position = '(x, y)', moves = ['(x - 1, y)'] }\n";
        for (holds, has_tuples) in
            [("twice(n) > 0", false), ("sum_of(n) > 0", true), ("(n, 1) == (1, n)", true), ("g.is_p(n, n)", true)]
        {
            let program =
                crate::load(&format!("{head}claim.c = {{ for = 'n >= 0', holds = '{holds}' }}"), &Default::default())
                    .unwrap();
            let result = program.uses_only(&program.claims[0], &[Sort::Truth, Sort::Number]);
            assert_eq!(result.err(), has_tuples.then(|| "it uses tuples".into()), "{holds}");
        }
    }
}
