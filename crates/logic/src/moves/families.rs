//! Writes a game's moves as families of options over unknown loop variables.
//!
//! A loop over a set or a short range gives one family for each item. A loop over any other finite range gives an
//! unknown, whose bounds join the `if` conditions in the family's guard. Each family is evaluated afresh, so that no
//! two share a loop variable.

use upto_lang::Inapplicable;
use upto_lang::TupleShaped;
use upto_lang::{Clause, Game, Move};

use crate::formula::{Formula, Linear, Logic, Variable};
use crate::symbolic::{Evaluator, Items, Symbol, frame_of};

const LONGEST_UNROLLED_RANGE: usize = 4;
const MAX_ATTEMPTS: usize = 1000;

/// The options `option`, for all values of `counters` that satisfy `guard`.
pub struct Family {
    /// Which of the game's moves it comes from, counted from 1.
    pub number: usize,
    /// The loop variables, outermost first.
    pub counters: Vec<Variable>,
    /// The bounds of the loops and the `if` conditions. It does not say that the option has no negative coordinate.
    pub guard: Formula,
    /// The game's parameters, then the coordinates of the position that is reached.
    pub option: Vec<Linear>,
}

enum Attempt {
    Complete(Family),
    /// The next loop runs over this many listed items, each needing its own attempt. Zero means there is no option.
    NeedsChoice(usize),
}

/// The families of options from `args`, which are the parameters and then the coordinates. Fails if a move splits the
/// position or has too many cases. The result holds only where `Evaluator::was_defined` then succeeds.
pub fn expand(
    game: &Game,
    args: &[Linear],
    evaluator: &mut Evaluator,
    logic: &Logic,
) -> Result<Vec<Family>, Inapplicable> {
    let (mut families, mut attempts) = (Vec::new(), 0);
    for (index, rule) in game.moves.iter().enumerate() {
        if rule.parts.len() != 1 {
            return Err(format!("a move of `{}` splits the position", game.name).into());
        }
        let mut pending = vec![Vec::new()];
        while let Some(choices) = pending.pop() {
            attempts += 1;
            if attempts > MAX_ATTEMPTS {
                return Err(format!("the moves of `{}` have too many cases to analyse", game.name).into());
            }
            evaluator.path = Formula::TRUE;
            match attempt(game, rule, &choices, args, evaluator, logic) {
                Attempt::Complete(family) => families.push(Family { number: index + 1, ..family }),
                Attempt::NeedsChoice(count) => pending.extend((0..count).map(|item| [&choices[..], &[item]].concat())),
            }
        }
    }
    Ok(families)
}

/// Evaluates one move, taking from each listed loop in turn the item that `choices` names.
fn attempt(
    game: &Game,
    rule: &Move,
    choices: &[usize],
    args: &[Linear],
    evaluator: &mut Evaluator,
    logic: &Logic,
) -> Attempt {
    const NOTHING: Attempt = Attempt::NeedsChoice(0);
    let frame = &mut frame_of(args, game.frame.len());
    let (mut choices, mut counters) = (choices.iter(), Vec::new());
    for clause in &rule.clauses {
        let condition = match clause {
            Clause::If(condition) => evaluator.truth(condition, frame),
            Clause::For(pattern, collection) => {
                match evaluator.items(collection, frame).unrolled(LONGEST_UNROLLED_RANGE) {
                    Items::Listed(mut items) => {
                        let Some(&choice) = choices.next() else { return Attempt::NeedsChoice(items.len()) };
                        // The list is shorter than last time only if the evaluator has given up.
                        if choice >= items.len() {
                            evaluator.give_up();
                            return NOTHING;
                        }
                        items.swap_remove(choice).assign(pattern, frame);
                        Formula::TRUE
                    }
                    Items::Range(low, Some(high)) => {
                        let counter = logic.variable(logic.bits(&low).max(logic.bits(&high)));
                        counters.push(counter);
                        Symbol::from(Linear::from(counter)).assign(pattern, frame);
                        logic.between(&low, &counter.into(), &high)
                    }
                    Items::Range(_, None) => {
                        evaluator.give_up();
                        return NOTHING;
                    }
                }
            }
        };
        evaluator.path = logic.and(evaluator.path, condition);
        if evaluator.path == Formula::FALSE {
            return NOTHING;
        }
    }
    match evaluator.evaluate(&rule.parts[0], frame) {
        Symbol::Tuple(parts) if parts.len() == game.coordinates => {
            let coordinates = parts.iter().map(|part| evaluator.integer(part));
            let option = args[..game.parameters].iter().cloned().chain(coordinates).collect();
            Attempt::Complete(Family { number: 0, counters, guard: evaluator.path, option })
        }
        _ => {
            evaluator.give_up();
            NOTHING
        }
    }
}
