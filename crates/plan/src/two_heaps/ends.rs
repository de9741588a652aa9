//! The domain of a claim in two variables.

use upto_lang::{Binding, Claim, Collection, Expr, Inapplicable, Pattern, Relation};

/// The ends of the two variables' ranges. Only the second may have an upper one.
pub(crate) struct Ends {
    pub least: [Expr; 2],
    pub greatest: Option<Expr>,
}

impl Ends {
    pub(crate) fn of(claim: &Claim) -> Result<Self, Inapplicable> {
        let refusal = || Inapplicable::from("its variables are not two that run over ranges, the first without end");
        let [Binding::Swept { slot: 0, least: first }, second] = &claim.domain[..] else { return Err(refusal()) };
        let (second, greatest) = match second {
            Binding::Swept { slot: 1, least } => (least, None),
            Binding::Finite { pattern: Pattern::Bind(1), collection: Collection::Range(low, high @ Some(_)) } => {
                (low, high.clone())
            }
            _ => return Err(refusal()),
        };
        Ok(Self { least: [first.clone(), second.clone()], greatest })
    }

    /// The conditions for a cell of the board to be in the domain, in the order of evaluation.
    pub(crate) fn conditions(self) -> impl Iterator<Item = Expr> {
        let lower = self.least.into_iter().enumerate().filter(|(_, end)| end.as_small().is_none_or(|end| end > 0));
        let lower = lower.map(|(slot, end)| Expr::compare(Relation::AtLeast, Expr::local(slot), end));
        lower.chain(self.greatest.map(|end| Expr::compare(Relation::AtMost, Expr::local(1), end)))
    }
}
