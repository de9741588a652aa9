//! Guesses automata from computed values, in one numeration after another. Nothing here is trusted: the result is only
//! a certificate, which `check/` tests as it would any other.

use std::cell::RefCell;
use std::rc::Rc;

use upto_lang::reference::Fault;
use upto_lang::{Ask, Callee, Claim, DefId, GameQuery, Program, Value};
use upto_limits::{Halt, Meter};
use upto_solver::automata::{Automaton, Logic, Numeration};

use super::check::{
    Candidates, Check, Decision, Failure, Step, Subject, Translator, mentions_golden_ratio, narrowed, recheck,
};

/// The steps that each numeration gets at first. They are quadrupled in each round.
const FIRST_BUDGET: u64 = 20_000_000;
const STEPS_PER_VALUE: u64 = 60;
const BYTES_PER_MEMBER: u64 = 64;

/// Computed values to guess from. Nothing rests on their being right.
pub trait Oracle {
    /// The value of a definition or a game query at these arguments.
    fn value(&mut self, callee: Callee, args: &[Value]) -> Result<Value, Fault>;
}

/// Decides the claim, and finds up to `wanted` of its least counterexamples. Tries the numerations in turn, with more
/// steps in each round, until one serves, all are ruled out, or the meter halts it.
pub fn decide(
    program: &Program,
    claim: &Claim,
    wanted: usize,
    oracle: &mut dyn Oracle,
    meter: &Rc<Meter>,
) -> Step<Decision> {
    let (program, claim) = &narrowed(program, claim);
    let others = [
        Numeration::base(2),
        Numeration::base(3),
        Numeration::metallic(2),
        Numeration::metallic(3),
        Numeration::base(5),
    ];
    let mut numerations: Vec<_> = [Numeration::ZECKENDORF].into_iter().chain(others.into_iter().flatten()).collect();
    if mentions_golden_ratio(program, claim) {
        numerations.truncate(1);
    }
    let guesser = Guesser(RefCell::new(oracle));
    let mut budget = FIRST_BUDGET;
    loop {
        let (mut still_open, mut out_of_memory) = (Vec::new(), None);
        for (rank, &numeration) in numerations.iter().enumerate() {
            // Zeckendorf and base 2 serve most often, so they get the most steps.
            let allowed = (if rank < 2 { budget } else { budget / 4 }).min(meter.steps_left());
            let own = Rc::new(meter.with_steps(allowed));
            let logic = Logic::new(numeration, &own);
            match Translator::new(program, &logic, own.clone(), &guesser).decide(claim, wanted) {
                Err(Failure::Halted(Halt::OutOfSteps)) => still_open.push(numeration),
                Err(Failure::Halted(halt @ Halt::OutOfMemory { .. })) => out_of_memory = Some(halt),
                Err(Failure::WrongNumeration) => {}
                // Decide again from the certificate alone, as a replay will. This also drops the automata that only
                // wrong guesses used.
                result => return recheck(program, claim, wanted, &result?.certificate, meter),
            }
            meter.spend(allowed.max(1))?;
        }
        if still_open.is_empty() {
            return Err(out_of_memory.map_or(Failure::WrongNumeration, Failure::Halted));
        }
        // Too many variables exhaust any budget at once. The overflow of the budget then ends the loop.
        (numerations, budget) = (still_open, budget.checked_mul(4).ok_or(Halt::OutOfSteps)?);
    }
}

struct Guesser<'o>(RefCell<&'o mut dyn Oracle>);

impl Candidates for Guesser<'_> {
    /// Wrong guesses are costly to check, so one is checked only when more data has left it unchanged.
    fn checked<'a>(
        &self,
        translator: &mut Translator<'a>,
        subjects: &[Subject],
        check: Check<'_, 'a>,
    ) -> Step<Vec<Automaton>> {
        let (mut previous, mut rejected) = (Vec::new(), Vec::new());
        for length in 2.. {
            let limit = translator.logic.numeration().weight(length).ok_or(Halt::OutOfSteps)?;
            let mut guesses = Vec::new();
            for subject in subjects {
                let members = self.members(translator, subject, limit)?;
                guesses.push(translator.logic.guess(subject.arity(), &members, length)?);
            }
            if guesses == previous && guesses != rejected {
                // A quarter of the steps is held back, so that the search can go on after a costly wrong guess.
                let kept_back = translator.meter.steps_left() / 4;
                translator.meter.set_steps(3 * kept_back);
                let result = check(translator, &guesses);
                translator.meter.set_steps(translator.meter.steps_left() + kept_back);
                match result {
                    Ok(()) => return Ok(guesses),
                    Err(Failure::Unshown(_) | Failure::Halted(Halt::OutOfSteps)) => rejected = guesses.clone(),
                    Err(failure) => return Err(failure),
                }
            }
            previous = guesses;
        }
        unreachable!("the weights overflow first")
    }
}

impl Guesser<'_> {
    /// All the members with every coordinate below `limit`.
    fn members(&self, translator: &Translator, subject: &Subject, limit: u64) -> Step<Vec<Vec<u64>>> {
        let _lease = translator.meter.memory().lease(limit.saturating_mul(2 * BYTES_PER_MEMBER))?;
        let (board, value) = match subject {
            Subject::Graph(id) => return self.graph(translator, *id, limit),
            Subject::Positions(board, value) => (board, *value),
        };
        let query = GameQuery { game: board.game, play: board.play, ask: Ask::Has(value) };
        translator.meter.spend(limit.saturating_mul(STEPS_PER_VALUE))?;
        if let Some(cells) =
            upto_games::cells_of_value(translator.program, query, &board.fixed, limit, &translator.meter)?
        {
            return Ok(cells.into_iter().map(Vec::from).collect());
        }
        let count = limit.saturating_pow(subject.arity() as u32);
        translator.meter.spend(count.saturating_mul(STEPS_PER_VALUE))?;
        let (mut members, mut lease) = (Vec::new(), translator.meter.memory().empty_lease());
        for index in 0..count {
            let point: Vec<u64> =
                (0..subject.arity() as u32).rev().map(|place| index / limit.pow(place) % limit).collect();
            let mut free = point.iter().map(|&coordinate| coordinate as i64);
            let args: Vec<Value> =
                board.fixed.iter().filter_map(|arg| arg.or_else(|| free.next())).map(Value::from).collect();
            if self.ask_oracle(translator, Callee::Game(query), &args)?.is_true() {
                members.push(point);
                lease.cover(members.len() as u64 * BYTES_PER_MEMBER)?;
            }
        }
        Ok(members)
    }

    fn graph(&self, translator: &Translator, id: DefId, limit: u64) -> Step<Vec<Vec<u64>>> {
        translator.meter.spend(limit.saturating_mul(STEPS_PER_VALUE))?;
        let mut members = Vec::new();
        for argument in translator.first_argument(id)?..limit as i64 {
            let value = match self.ask_oracle(translator, Callee::Definition(id), &[argument.into()])? {
                Value::Truth(truth) => Some(truth.into()),
                value => value.small().and_then(|value| u64::try_from(value).ok()),
            };
            let Some(value) = value else {
                return translator.outside("takes values that are negative, fractions or huge");
            };
            members.extend((value < limit).then(|| vec![argument as u64, value]));
        }
        Ok(members)
    }

    fn ask_oracle(&self, translator: &Translator, callee: Callee, args: &[Value]) -> Step<Value> {
        match self.0.borrow_mut().value(callee, args) {
            Ok(value) => Ok(value),
            Err(Fault::Halted(halt)) => Err(halt.into()),
            Err(Fault::Undefined { message, .. }) => {
                translator.outside(&format!("is not defined everywhere: {message}"))
            }
        }
    }
}
