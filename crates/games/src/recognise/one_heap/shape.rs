//! Finds the one coordinate of a game that moves change.

use upto_lang::Inapplicable;
use upto_lang::{Expr, Game, Kind, Slot};

/// Which of a game's arguments is its heap. The others are fixed before its rules are read.
#[derive(Clone, Copy)]
pub struct Heap(pub Slot);

impl Heap {
    pub fn of(game: &Game) -> Result<Self, Inapplicable> {
        let changes = |&slot: &Slot| {
            let mut parts = game.moves.iter().flat_map(|rule| &rule.parts);
            game.coordinates == 1 || parts.any(|part| Self(slot).within(game, part) != Some(&Expr::local(slot)))
        };
        match (game.parameters..game.arity()).filter(changes).collect::<Vec<_>>()[..] {
            [slot] if game.terminal.is_none() => Ok(Self(slot)),
            [_] => Err(format!("`{}` has one heap, but a terminal condition", game.name).into()),
            _ => Err(format!("`{}` is not played on one heap", game.name).into()),
        }
    }

    /// The expression for the heap in `part`, a position that a move leaves.
    pub fn within<'a>(self, game: &Game, part: &'a Expr) -> Option<&'a Expr> {
        match &part.kind {
            _ if game.coordinates == 1 => Some(part),
            Kind::Tuple(coordinates) => coordinates.get(self.0 - game.parameters),
            _ => None,
        }
    }
}
