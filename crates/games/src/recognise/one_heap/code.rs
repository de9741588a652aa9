//! Proves that a game's moves are those of an octal code, in the notation of Guy and Smith.
//!
//! Each family of options must take a fixed number of tokens. For each way to leave the rest (nothing, one heap, two
//! unequal heaps, two equal heaps) it must be shown to offer every such option, or none. The digit for that number
//! of tokens then says exactly what the families offer.

use upto_lang::{Expr, Game, Kind, Move, Program};
use upto_solver::heap::OctalCode;

use super::shape::Heap;
use upto_logic::moves::{Family, expand};
use upto_logic::symbolic::Evaluator;
use upto_logic::{Formula, Linear, Logic, Variable};

const MOST_TAKEN: usize = 255;

pub fn recognise(program: &Program, game: &Game, heap: Heap, args: &[i64]) -> Option<OctalCode> {
    let logic = &Logic::new();
    let size = logic.variable(64);
    let mut args: Vec<Linear> = args.iter().map(|&arg| Linear::constant(arg)).collect();
    args[heap.0] = size.into();
    let prover = Prover { logic, size, given: logic.non_negative(&size.into()) };
    let mut evaluator = Evaluator::new(program, logic);
    let families = expand(&as_pairs(game, heap)?, &args, &mut evaluator, logic).ok()?;
    evaluator.was_defined(prover.given).then_some(())?;
    let mut digits = vec![0; MOST_TAKEN + 1];
    for family in &families {
        let (taken, digit) = prover.digit(family)?;
        *digits.get_mut(taken)? |= digit;
    }
    OctalCode::new(digits)
}

/// The same moves, each leaving a pair of heaps that may be empty.
fn as_pairs(game: &Game, heap: Heap) -> Option<Game> {
    let pair = |rule: &Move| {
        let mut sizes: Vec<_> =
            rule.parts.iter().map(|part| heap.within(game, part).cloned()).collect::<Option<_>>()?;
        (sizes.len() <= 2).then_some(())?;
        sizes.resize(2, Expr::constant(0));
        Some(Move { lists_parts: false, clauses: rule.clauses.clone(), parts: vec![Kind::Tuple(sizes).into()] })
    };
    Some(Game {
        parameters: 0,
        coordinates: 2,
        moves: game.moves.iter().map(pair).collect::<Option<_>>()?,
        ..game.clone()
    })
}

struct Prover<'a> {
    logic: &'a Logic,
    size: Variable,
    given: Formula,
}

impl Prover<'_> {
    fn implies(&self, condition: Formula, conclusion: Formula) -> bool {
        self.logic.refutes(&[self.given, condition, !conclusion])
    }

    /// How many tokens the family takes, and what it adds to that digit.
    fn digit(&self, family: &Family) -> Option<(usize, u8)> {
        let (logic, size, zero) = (self.logic, Linear::from(self.size), Linear::default());
        let [a, b] = &family.option[..] else { return None };
        let offered = logic.all([family.guard, logic.non_negative(a), logic.non_negative(b)]);
        if [a, b] == [&zero; 2] && family.counters.is_empty() {
            let is_only_at = |&taken: &usize| {
                let is_taken = logic.equal(&size, &Linear::constant(taken));
                self.implies(is_taken, offered) && self.implies(offered, is_taken)
            };
            return Some(((0..=MOST_TAKEN).find(is_only_at)?, OctalCode::NO_HEAP));
        }
        let taken = usize::try_from((&size - &(a + b)).as_constant()?).ok()?;
        // The loop variable must be able to give every split, or "offers every such option" could hold vacuously.
        let takes_every_size = match family.counters[..] {
            [counter] => {
                let step = a.coefficient(counter);
                (step * step).is_one() && a.variables().all(|variable| [counter, self.size].contains(&variable))
            }
            [] => false,
            _ => return None,
        };
        let cases = |small: &Linear, large: &Linear| {
            let is_positive = |part: &Linear| logic.non_negative(&part.plus(-1));
            [
                logic.and(logic.is_zero(small), logic.is_zero(large)),
                logic.and(logic.is_zero(small), is_positive(large)),
                logic.and(is_positive(small), is_positive(&(large - small))),
                logic.and(is_positive(small), logic.equal(small, large)),
            ]
        };
        let orders = [(a, cases(a, b)), (b, cases(b, a))];
        let offers = |case: usize| {
            let is_reachable = |small: &Linear| takes_every_size || (case < 2 && *small == zero);
            if orders.iter().all(|(_, cases)| self.implies(cases[case], !offered)) {
                return Some(false);
            }
            orders
                .iter()
                .any(|(small, cases)| is_reachable(small) && self.implies(cases[case], offered))
                .then_some(true)
        };
        let splits = match (offers(2)?, offers(3)?) {
            (true, true) => OctalCode::TWO_HEAPS,
            (true, false) => OctalCode::UNEQUAL_HEAPS,
            (false, false) => 0,
            (false, true) => return None,
        };
        Some((
            taken,
            (u8::from(offers(0)?) * OctalCode::NO_HEAP) | (u8::from(offers(1)?) * OctalCode::ONE_HEAP) | splits,
        ))
    }
}
