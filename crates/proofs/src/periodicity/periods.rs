//! The values of `g.period()` and `g.preperiod()`.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use upto_games::recognise::{HeapRules, convention, heap_rules};
use upto_lang::reference::{Fault, Periods};
use upto_lang::{Game, GameId, Play, Program, Span, Value};
use upto_limits::{Halt, Meter, lock};
use upto_solver::heap::PeriodProver;

const MOST_REMEMBERED: usize = 1 << 12;
const STEPS_TO_RECOGNISE: u64 = 10_000;

type Question = (GameId, Vec<Value>);

#[derive(Debug)]
struct ProvedPeriods {
    /// The spec as it was written, whatever a plan makes of it.
    program: Program,
    known: Mutex<HashMap<Question, [usize; 2]>>,
}

/// The same program, able to evaluate periods.
pub fn with_periods(program: Program) -> Program {
    if !program.asks_for_a_period() {
        return program;
    }
    Program { periods: Some(Arc::new(ProvedPeriods { program: program.clone(), known: Mutex::default() })), ..program }
}

impl ProvedPeriods {
    fn prover(&self, id: GameId, parameters: &[Value], meter: &Meter) -> Result<Option<PeriodProver>, Halt> {
        meter.spend(STEPS_TO_RECOGNISE)?;
        let Program { definitions, games, data, .. } = &self.program;
        let mut program = Program {
            definitions: definitions.clone(),
            games: games.clone(),
            data: data.clone(),
            ..Program::default()
        };
        program.games.push(games[id.0].with_lists(parameters));
        let word = |parameter: &Value| if let Value::List(_) = parameter { Some(0) } else { parameter.small() };
        let args: Option<Vec<_>> = parameters.iter().map(word).chain([Some(0)]).collect();
        let (convention, memory) = (convention(Play::Normal), meter.memory());
        match args.and_then(|args| heap_rules(&program, GameId(games.len()), &args)) {
            Some((HeapRules::Subtraction(set), _)) => Ok(Some(PeriodProver::subtraction(&set, convention, memory))),
            Some((HeapRules::Octal(code), _)) => PeriodProver::octal(&code, convention, memory),
            None => Ok(None),
        }
    }
}

impl Periods for ProvedPeriods {
    fn find(&self, id: GameId, parameters: &[Value], meter: &Meter) -> Result<[usize; 2], Fault> {
        let question = (id, parameters.to_vec());
        if let Some(&known) = lock(&self.known).get(&question) {
            return Ok(known);
        }
        let Some(mut prover) = self.prover(id, parameters, meter)? else {
            let Game { name, .. } = &self.program.games[id.0];
            let message = format!(
                "no theorem here proves a period of `{name}`: it is not shown to be a finite subtraction game or an octal game"
            );
            return Err(Fault::Undefined { message, span: Span::default() });
        };
        // The search ends without a period only if the values outgrow the solver.
        let found = prover.search(usize::MAX, meter)?;
        let repeat = found.ok_or(Halt::OutOfMemory { needed: meter.memory().limit().saturating_add(1) })?;
        assert!(prover.confirms(repeat, meter)?, "the search proposed a period that the values do not bear out");
        let mut known = lock(&self.known);
        if known.len() == MOST_REMEMBERED {
            known.clear();
        }
        Ok(*known.entry(question).or_insert([repeat.preperiod, repeat.period]))
    }
}
