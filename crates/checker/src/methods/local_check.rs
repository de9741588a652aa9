//! What can be confirmed of a counterexample that is too far out for the reference alone.
//!
//! The reference evaluates the claim, taking games and recurrences from the fast paths. It then checks
//! each value that it took against its rule: the mex over the position's literal options, or the
//! recurrence. The values one step down still come from the fast paths.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use upto_games::Reader;
use upto_lang::reference::{Fault, Outcome, Reference, Shortcuts, frame_with};
use upto_lang::{Ask, Callee, GameQuery, Play, Value};
use upto_limits::{Halt, Meter};
use upto_plan::Storage;

use super::Engine;
use super::engine::Native;

const STEPS: u64 = 5_000_000;
const MOST_CALLS: usize = 64;

type Taken = Vec<(Callee, Vec<Value>, Value)>;

struct FastValues<'e> {
    engine: &'e Engine,
    native: Native<'e>,
    readers: BTreeMap<GameQuery, Reader>,
    meter: Rc<Meter>,
    taken: Rc<RefCell<Taken>>,
}

impl FastValues<'_> {
    fn solved(&mut self, query: GameQuery, args: &[Value]) -> Result<Option<Value>, Halt> {
        let Some(args) = args.iter().map(Value::small).collect::<Option<Vec<_>>>() else { return Ok(None) };
        let answer =
            self.readers.entry(query).or_insert_with(|| self.engine.games.reader(query)).get(&args, &self.meter)?;
        Ok(answer.map(|answer| if query.ask == Ask::Grundy { answer.into() } else { (answer != 0).into() }))
    }
}

impl Shortcuts for FastValues<'_> {
    fn call(&mut self, callee: Callee, args: &[Value]) -> Result<Option<Value>, Halt> {
        let mut value = match callee {
            Callee::Game(query) => self.solved(query, args)?,
            _ if matches!(self.engine.plan.storage.get(&callee), Some(Storage::Inline | Storage::Loop { .. })) => {
                return Ok(None);
            }
            _ => None,
        };
        if value.is_none() {
            value = self.native.first_answer(|runner| runner.call(callee, args))?;
        }
        let mut taken = self.taken.borrow_mut();
        if let Some(value) = value.as_ref().filter(|_| taken.len() <= MOST_CALLS) {
            let call = (callee, args.to_vec(), value.clone());
            if !taken.contains(&call) {
                taken.push(call);
            }
        }
        Ok(value)
    }
}

/// The value of a call by its rule, from the values one step down.
fn by_rule(reference: &mut Reference, callee: Callee, args: &[Value]) -> Result<Value, Fault> {
    let program = reference.program();
    let query = match callee {
        Callee::Game(query) => query,
        Callee::Definition(id) => {
            let definition = &program.definitions[id.0];
            return reference.evaluate(&definition.body, &mut frame_with(args, definition.frame.len()));
        }
        Callee::Data(_) => return reference.call(callee, args),
    };
    let (game, values) = (&program.games[query.game.0], GameQuery { ask: Ask::Grundy, ..query });
    let Ask::Has(wanted) = query.ask else { return reference.grundy_from_options(values, args) };
    if game.splits {
        return Ok((reference.grundy_from_options(values, args)?.small() == Some(wanted.into())).into());
    }
    let options = reference.options(query.game, args)?;
    if options.is_empty() {
        return Ok((wanted == u32::from(query.play == Play::Misere)).into());
    }
    for value in 0..=wanted {
        let (has, mut reached) = (Callee::Game(GameQuery { ask: Ask::Has(value), ..query }), false);
        for option in &options {
            reached = reached || reference.call(has, &[&args[..game.parameters], option.parts()].concat())?.is_true();
        }
        if reached == (value == wanted) {
            return Ok(false.into());
        }
    }
    Ok(true.into())
}

impl Engine {
    /// Says what was confirmed, or fails with the disagreement.
    pub fn confirm_locally(&self, point: &[Value], meter: &Rc<Meter>) -> Result<Option<String>, String> {
        let taken = Rc::new(RefCell::new(Vec::new()));
        let native = self.native(meter.clone());
        let fast =
            FastValues { engine: self, native, readers: BTreeMap::new(), meter: meter.clone(), taken: taken.clone() };
        let mut reference = Reference::new(&self.plan.program, Rc::new(meter.with_steps(STEPS))).with_shortcuts(fast);
        match reference.test(&self.plan.claim, point) {
            Ok(Outcome::Fails) => {}
            Err(fault) if !fault.is_mathematical() => return Ok(None),
            _ => return Err("it fails at a point where the reference, with the same tables, does not".into()),
        }
        let (taken, mut confirmed) = (taken.borrow().clone(), Vec::new());
        for (callee, args, value) in taken.iter().take(MOST_CALLS) {
            let call = format!("{}{}", self.plan.program.name_of(*callee), Value::tuple(args.clone()).abridged());
            match by_rule(&mut reference, *callee, args) {
                Ok(expected) if expected == *value => confirmed.push(call),
                Err(fault) if !fault.is_mathematical() => break,
                _ => return Err(format!("its value of `{call}` does not obey the rules")),
            }
        }
        let rest = if confirmed.len() < taken.len() { "; the other values were too costly to check" } else { "" };
        let rules = match confirmed.len() {
            0 => "no rule was checked, as that was too costly".into(),
            1..=4 => format!("the mex rule or recurrence holds at {}{rest}", confirmed.join(", ")),
            count => format!("the mex rule or recurrence holds at {count} of them{rest}"),
        };
        Ok(Some(format!("it fails given the fast paths' values, and {rules}")))
    }
}
