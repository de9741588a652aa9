//! Proves a game's Grundy values periodic for ever from a finite window of them.
//!
//! If no move splits a heap, each value is a fixed function of the few before it, so one repeated window of that length
//! repeats for ever.
//!
//! Otherwise the theorem of Guy and Smith applies, to an octal game in normal play whose moves take at most `t` tokens:
//! if `G(n + p) = G(n)` for `s <= n < 2s + p + t`, where `s >= 1`, then this holds for all `n >= s`. Beyond that
//! window, the larger part of any split can be shortened by `p` without changing its value, so by induction the heaps
//! `n + p` and `n` have options of the same values.

use upto_limits::{Halt, Lease, Memory, Meter};

use super::{OctalCode, OctalSolver, Repeat, SubtractionSet, reserve};
use crate::sliding::Convention;

/// Why a finite window is enough.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[doc(hidden)]
pub enum Theorem {
    /// No move splits, and each value is a fixed function of this many values before it.
    Window(usize),
    /// Guy and Smith's theorem, for an octal game whose moves take at most this many tokens.
    GuySmith(usize),
}

impl Theorem {
    /// The heaps `n` at which `G(n + period) = G(n)` must be checked. The end is capped at `usize::MAX`.
    pub fn window(self, Repeat { preperiod, period }: Repeat) -> std::ops::Range<usize> {
        preperiod..match self {
            Self::Window(length) => preperiod.saturating_add(length),
            // The induction shortens a part by one period and must leave it non-empty, hence `max(1)`.
            Self::GuySmith(taken) => preperiod.max(1).saturating_mul(2).saturating_add(period).saturating_add(taken),
        }
    }

    /// How many values the window compares.
    pub fn values_needed(self, repeat: Repeat) -> usize {
        self.window(repeat).end.saturating_add(repeat.period)
    }

    /// No proof is sought or checked that needs more values than this.
    pub fn most_values(self) -> usize {
        match self {
            Self::Window(_) => 1 << 30,
            Self::GuySmith(_) => 1 << 26,
        }
    }
}

enum Values {
    /// No move splits. `moves` holds the amounts, ascending, with their octal digits.
    Taking {
        moves: Vec<(usize, u8)>,
        convention: Convention,
        values: Vec<u16>,
        lease: Lease,
    },
    Splitting(Box<OctalSolver>),
}

/// Proves a game's values periodic: by a repeated window if no move splits, and else by Guy and Smith's theorem.
pub struct PeriodProver {
    theorem: Theorem,
    values: Values,
}

impl PeriodProver {
    /// For a finite subtraction game.
    pub fn subtraction(set: &SubtractionSet, convention: Convention, memory: &Memory) -> Self {
        let amounts = set.amounts().iter().map(|&amount| usize::try_from(amount).unwrap_or(usize::MAX));
        let moves: Vec<_> = amounts.map(|amount| (amount, OctalCode::NO_HEAP | OctalCode::ONE_HEAP)).collect();
        Self::taking(moves.last().map_or(1, |&(most, _)| most), moves, convention, memory)
    }

    /// `None` if some split must be unequal, or the game splits in misère play.
    pub fn octal(code: &OctalCode, convention: Convention, memory: &Memory) -> Result<Option<Self>, Halt> {
        let digits = code.digits();
        let splits = |digit: &u8| digit & (OctalCode::TWO_HEAPS | OctalCode::UNEQUAL_HEAPS);
        if digits.iter().all(|digit| splits(digit) == 0) && digits.len() < usize::from(u16::MAX) {
            // The window is one longer than the largest move, since a move that empties the heap has its own rule.
            let moves = digits.iter().copied().enumerate().filter(|&(_, digit)| digit != 0).collect();
            return Ok(Some(Self::taking(digits.len().max(1), moves, convention, memory)));
        }
        if convention == Convention::Misere || digits.iter().any(|digit| splits(digit) == OctalCode::UNEQUAL_HEAPS) {
            return Ok(None);
        }
        let values = Values::Splitting(Box::new(OctalSolver::new(code.clone(), memory)?));
        Ok(Some(Self { theorem: Theorem::GuySmith(digits.len() - 1), values }))
    }

    fn taking(window: usize, moves: Vec<(usize, u8)>, convention: Convention, memory: &Memory) -> Self {
        let values = Values::Taking { moves, convention, values: Vec::new(), lease: memory.empty_lease() };
        Self { theorem: Theorem::Window(window), values }
    }

    /// The theorem that applies.
    #[doc(hidden)]
    pub fn theorem(&self) -> Theorem {
        self.theorem
    }

    /// The values computed so far. After a proof, every value of the game is among them.
    pub fn values(&self) -> &[u16] {
        match &self.values {
            Values::Taking { values, .. } => values,
            Values::Splitting(solver) => solver.values(),
        }
    }

    /// The least period and pre-period, if `most` values prove them.
    pub fn search(&mut self, most: usize, meter: &Meter) -> Result<Option<Repeat>, Halt> {
        let (theorem, most) = (self.theorem, most.min(self.theorem.most_values()));
        let mut count = theorem.values_needed(Repeat { preperiod: 0, period: 1 });
        while count <= most && self.extend_to(count, meter)? {
            let found = Repeat::longest_tail(self.values(), meter, |repeat| theorem.values_needed(repeat) <= count)?;
            if found.is_some() || count == most {
                return Ok(found.map(|repeat| repeat.earliest(self.values())));
            }
            // Values of splitting games cost far more than the search does, so overshoot little.
            let more = if let Theorem::GuySmith(_) = theorem { count / 16 } else { count };
            count = most.min(count + more + 64);
        }
        Ok(None)
    }

    /// Whether the repeat holds throughout the theorem's window, and so for ever. Stops at the first difference.
    pub fn confirms(&mut self, repeat: Repeat, meter: &Meter) -> Result<bool, Halt> {
        if repeat.period == 0 || self.theorem.values_needed(repeat) > self.theorem.most_values() {
            return Ok(false);
        }
        for heap in self.theorem.window(repeat) {
            let later = heap + repeat.period;
            if !self.extend_to(later + 1, meter)? || self.values()[heap] != self.values()[later] {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn extend_to(&mut self, count: usize, meter: &Meter) -> Result<bool, Halt> {
        let (moves, convention, values, lease) = match &mut self.values {
            Values::Splitting(solver) => return solver.extend_to(count, meter),
            Values::Taking { moves, convention, values, lease } => (moves, *convention, values, lease),
        };
        reserve(values, count.saturating_sub(values.len()), lease)?;
        let mut seen = vec![false; moves.len() + 2];
        for heap in values.len()..count {
            meter.spend(1 + moves.len() as u64)?;
            seen.fill(false);
            let mut is_terminal = true;
            for &(amount, digit) in moves.iter().take_while(|&&(amount, _)| amount <= heap) {
                if digit & if amount == heap { OctalCode::NO_HEAP } else { OctalCode::ONE_HEAP } != 0 {
                    (seen[usize::from(values[heap - amount])], is_terminal) = (true, false);
                }
            }
            let mex = seen.iter().take_while(|&&seen| seen).count() as u16;
            values.push(if is_terminal && convention == Convention::Misere { 1 } else { mex });
        }
        Ok(true)
    }
}
