//! Checks the fast paths' values against their rules, where they are too far out for the reference alone.
//!
//! The reference evaluates the claim at a point, and takes games and recurrences from the fast paths. It then checks
//! each value that it took: a game's must be the mex over the position's literal options, and a recurrence's must be
//! the value of its body. The values one step down still come from the fast paths. If every value obeyed its rule,
//! all would be right by induction; this tests that step at a sample.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;
use upto_games::{GameReader, SumReader};
use upto_lang::reference::{Fault, Interpreter, Outcome, Shortcuts, frame_with};
use upto_lang::{Ask, Callee, GameQuery, Play, Value};
use upto_limits::{Halt, Meter};
use upto_number::IBig;
use upto_plan::Storage;

use super::runs::check_run_below;
use super::samples::Sampler;
use crate::engine::{Engine, Native};
use crate::error::Disagreement;
use crate::evidence::Reach;
use crate::points::{Sizes, shown};

/// The most values of one point that are noted.
pub(crate) const MOST_CALLS: usize = 64;
const AUDITED_POINTS: usize = 64;
pub(super) const AUDITED_CALLS_OF_A_POINT: usize = 6;
/// How many sizes are tried in a row, to find a point that takes a value from the fast paths.
const SIZES_TRIED: u32 = 48;
/// How far below a position a P-position is sought.
const POSITIONS_TRIED: i64 = 4096;
const NEIGHBOURS_CHECKED: usize = 20;
const SAMPLED_ENTRIES: usize = 64;
const STEPS_FOR_SAVED_TABLES: u64 = 3_000_000;

pub(crate) type Call = (Callee, Vec<Value>);

/// Where the values come from that no game solver has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Source {
    /// Compiled code, which fills its tables as far as it must.
    Computed,
    /// The tables as they stand. This costs nothing, and leaves a recurrence's window where it is.
    Kept,
}

/// Two definitions or games whose tables are read in each other's place.
#[derive(Clone, Copy)]
struct Exchange([Callee; 2]);

impl Exchange {
    fn apply(self, callee: Callee) -> Callee {
        let [a, b] = self.0;
        for pair in [(a, b), (b, a)] {
            match (callee, pair) {
                (Callee::Game(query), (Callee::Game(from), Callee::Game(to))) if query.game == from.game => {
                    return Callee::Game(GameQuery { game: to.game, ..query });
                }
                (_, (from, to)) if callee == from => return to,
                _ => {}
            }
        }
        callee
    }
}

struct FastValues<'e> {
    engine: &'e Engine,
    source: Source,
    exchange: Option<Exchange>,
    native: Native<'e>,
    readers: BTreeMap<GameQuery, GameReader>,
    sum_readers: BTreeMap<GameQuery, Option<SumReader>>,
    /// For the game solvers.
    meter: Rc<Meter>,
    taken: Rc<RefCell<IndexMap<Call, Value>>>,
}

fn is_no_heap(value: &Value) -> bool {
    matches!(value, Value::Number(number) if number.small().is_none_or(|heap| heap < 0))
}

impl FastValues<'_> {
    fn solved(&mut self, query: GameQuery, args: &[Value]) -> Result<Option<Value>, Halt> {
        let games = &self.engine.games;
        let answer = if let Some((parts, parameters)) =
            args.split_last().filter(|(last, _)| matches!(last, Value::List(_)) && !last.contains(&is_no_heap))
            && let Some(reader) = self.sum_readers.entry(query).or_insert_with(|| games.sum_reader(query))
        {
            reader.get(parameters, parts.items(), &self.meter)?
        } else {
            let Some(args) = args.iter().map(Value::small).collect::<Option<Vec<_>>>() else { return Ok(None) };
            self.readers.entry(query).or_insert_with(|| games.reader(query)).get(&args, &self.meter)?
        };
        Ok(answer.map(|answer| if query.ask == Ask::Grundy { answer.into() } else { (answer != 0).into() }))
    }

    fn kept(&self, callee: Callee, args: &[Value]) -> Result<Option<Value>, Halt> {
        let value = self.engine.machines_in_use().find_map(|machine| machine.kept_value(callee, args));
        // The reference would work up to such a value from the start, which it cannot afford.
        let builds_on_all_before = match (callee, self.engine.plan.storage.get(&callee)) {
            (_, Some(Storage::Table(table))) if table.chain.is_some() => true,
            (Callee::Game(query), _) => query.ask == Ask::Grundy,
            _ => false,
        };
        let is_far = args.iter().any(|arg| arg.small().is_none_or(|arg| arg > 64));
        if value.is_none() && builds_on_all_before && is_far { Err(Halt::OutOfSteps) } else { Ok(value) }
    }
}

impl Shortcuts for FastValues<'_> {
    fn call(&mut self, asked: Callee, args: &[Value]) -> Result<Option<Value>, Halt> {
        let callee = self.exchange.map_or(asked, |exchange| exchange.apply(asked));
        let solved = match (callee, self.engine.plan.storage.get(&callee)) {
            (Callee::Game(query), _) => self.solved(query, args)?,
            (_, Some(Storage::Inline | Storage::Loop { .. })) => return Ok(None),
            _ => None,
        };
        let value = match (solved, self.source) {
            (Some(value), _) => Some(value),
            (None, Source::Computed) => self.native.first_answer(|runner| runner.call(callee, args))?,
            (None, Source::Kept) => self.kept(callee, args)?,
        };
        let mut taken = self.taken.borrow_mut();
        if let Some(value) = value.as_ref().filter(|_| taken.len() <= MOST_CALLS) {
            taken.insert((asked, args.to_vec()), value.clone());
        }
        Ok(value)
    }
}

/// The reference, with games and recurrences taken from an engine.
pub(crate) struct RuleChecker<'e> {
    pub reference: Interpreter<'e, Box<dyn Shortcuts + 'e>>,
    taken: Rc<RefCell<IndexMap<Call, Value>>>,
}

impl<'e> RuleChecker<'e> {
    pub fn new(engine: &'e Engine, source: Source, meter: &Rc<Meter>, steps: u64) -> Self {
        Self::with_exchange(engine, source, None, meter, steps)
    }

    fn with_exchange(
        engine: &'e Engine,
        source: Source,
        exchange: Option<Exchange>,
        meter: &Rc<Meter>,
        steps: u64,
    ) -> Self {
        let limited = Rc::new(meter.with_steps(steps));
        let taken = Rc::default();
        let values = FastValues {
            engine,
            source,
            exchange,
            native: engine.native(meter.clone()),
            readers: BTreeMap::new(),
            sum_readers: BTreeMap::new(),
            meter: if source == Source::Kept { limited.clone() } else { meter.clone() },
            taken: Rc::clone(&taken),
        };
        Self { reference: Interpreter::with_aid(&engine.plan.program, limited, Box::new(values)), taken }
    }

    /// The outcome at a point, and the calls whose values it took from the fast paths.
    pub fn test(&mut self, claim: &upto_lang::Claim, point: &[Value]) -> Result<(Outcome, Vec<Call>), Fault> {
        self.reference.forget();
        self.taken.borrow_mut().clear();
        let outcome = self.reference.test(claim, point)?;
        Ok((outcome, self.taken.borrow().keys().cloned().collect()))
    }

    /// The value of a call by its rule, and the calls whose values that took from the fast paths.
    pub fn value(&mut self, call: &Call) -> Result<(Value, Vec<Call>), Fault> {
        self.taken.borrow_mut().clear();
        let value = self.by_rule(call)?;
        Ok((value, self.taken.borrow().keys().cloned().collect()))
    }

    /// Whether the call's value was checked against its rule: `false` if that is too costly.
    pub fn check(&mut self, call: &Call) -> Result<bool, Disagreement> {
        let Ok(value) = self.reference.call(call.0, &call.1) else { return Ok(false) };
        match self.by_rule(call) {
            Ok(expected) if expected == value => Ok(true),
            Err(fault) if !fault.is_mathematical() => Ok(false),
            _ => Err(Disagreement(format!("its value of `{}` does not obey the rules", self.name(call)))),
        }
    }

    /// Such as `g.is_p(3, 5)`.
    pub fn name(&self, (callee, args): &Call) -> String {
        format!("{}{}", self.reference.program().name_of(*callee), Value::tuple(args.clone()).abridged())
    }

    /// The value of a call by its rule, from the values one step down.
    fn by_rule(&mut self, (callee, args): &Call) -> Result<Value, Fault> {
        let program = self.reference.program();
        match *callee {
            Callee::Definition(id) => {
                let definition = &program.definitions[id.0];
                self.reference.evaluate(&definition.body, &mut frame_with(args, definition.frame.len()))
            }
            Callee::Data(_) => self.reference.call(*callee, args),
            Callee::Game(query) => match query.ask {
                Ask::Grundy => self.reference.grundy_from_options(query, args),
                Ask::Has(wanted) if program.games[query.game.0].splits => {
                    let value = self.reference.grundy_from_options(GameQuery { ask: Ask::Grundy, ..query }, args)?;
                    Ok((value.small() == Some(wanted.into())).into())
                }
                Ask::Has(wanted) => self.has_value_by_rule(query, wanted, args).map(Value::from),
            },
        }
    }

    /// A position has the value `wanted` when each lower value is among its options, and that one is not.
    fn has_value_by_rule(&mut self, query: GameQuery, wanted: u32, args: &[Value]) -> Result<bool, Fault> {
        let parameters = &args[..self.reference.program().games[query.game.0].parameters];
        let options = self.reference.options(query.game, args)?;
        if options.is_empty() {
            return Ok(wanted == u32::from(query.play == Play::Misere));
        }
        for value in 0..=wanted {
            let has_value = Callee::Game(GameQuery { ask: Ask::Has(value), ..query });
            // A table of outcomes stops at the first winning move, so it may lack the others.
            let mut is_reached = Ok(false);
            for option in &options {
                match self.reference.call(has_value, &[parameters, option.parts()].concat()) {
                    Ok(answer) if answer.is_true() => {
                        is_reached = Ok(true);
                        break;
                    }
                    Ok(_) => {}
                    Err(fault) if fault.is_mathematical() || self.reference.meter().spend(1).is_err() => {
                        return Err(fault);
                    }
                    Err(fault) => is_reached = Err(fault),
                }
            }
            if is_reached? == (value == wanted) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Positions below the call's at which a fault is likelier to show. Those that have the value asked about are
    /// rare, and a wrong one shows at once, so the nearest is taken. If none is near, the solver may have lost them.
    fn telling_neighbours(&mut self, (callee, args): &Call) -> Option<Vec<Call>> {
        let Callee::Game(GameQuery { ask: Ask::Has(_), .. }) = callee else { return None };
        let (heap, others) = args.split_last()?;
        let heap = heap.small()?;
        let below =
            ((heap - POSITIONS_TRIED).max(0)..heap).rev().map(|heap| (*callee, [others, &[heap.into()]].concat()));
        for call in below.clone() {
            if self.reference.call(call.0, &call.1).ok()?.is_true() {
                return Some(vec![call]);
            }
        }
        Some(below.take(NEIGHBOURS_CHECKED).collect())
    }

    /// Audits a point of this size or just below. Gives its size and a call whose value was checked there, if any was.
    fn audit_near(
        &mut self,
        engine: &Engine,
        sizes: Sizes,
        sampler: &mut Sampler,
    ) -> Result<Option<(IBig, Call)>, Disagreement> {
        let claim = &engine.plan.claim;
        for size in (0..SIZES_TRIED).map(|back| &sizes.last - back).take_while(|size| *size >= sizes.first) {
            let Ok(place) = sampler.place(&mut self.reference, claim, size) else { break };
            let Some(place) = place else { continue };
            let calls = match self.test(claim, &place.point) {
                Ok((Outcome::Holds | Outcome::Skipped, calls)) => calls,
                Err(fault) if !fault.is_mathematical() => break,
                _ => {
                    let point = shown(claim, &place.point);
                    return Err(Disagreement(format!(
                        "it passes {point}, where the reference stops, given the same tables"
                    )));
                }
            };
            // A constant has no step to check.
            let calls: Vec<_> = calls.into_iter().filter(|(_, args)| !args.is_empty()).collect();
            if calls.is_empty() {
                continue;
            }
            let mut checked = None;
            for call in calls.iter().take(AUDITED_CALLS_OF_A_POINT) {
                if self.check(call)? && checked.is_none_or(|(callee, _): &Call| !matches!(callee, Callee::Game(_))) {
                    checked = Some(call);
                }
                for neighbour in self.telling_neighbours(call).unwrap_or_default() {
                    self.check(&neighbour)?;
                }
            }
            return Ok(checked.map(|call| (place.size, call.clone())));
        }
        Ok(None)
    }
}

/// Audits seeded points of spans that the engine has swept, the farthest first, in about so many steps.
pub(crate) fn audit_sweep(
    engine: &Engine,
    spans: &[Sizes],
    meter: &Rc<Meter>,
    steps: u64,
) -> Result<Reach, Disagreement> {
    if spans.is_empty() || (engine.table_owners().next().is_none() && engine.plan.solved.is_empty()) {
        return Ok(Reach::default());
    }
    let mut checker = RuleChecker::new(engine, Source::Kept, meter, 0);
    let mut sampler = Sampler::new();
    let mut steps_left = steps;
    let mut audited = Vec::new();
    for turn in 0..AUDITED_POINTS {
        // Even turns are spread evenly over the sizes. One in four keeps near, in case far points are too costly.
        let last = sampler.size(spans, if turn % 4 == 3 { turn } else { 2 * turn });
        let first = spans.iter().rfind(|sizes| sizes.first <= last).map_or(last.clone(), |sizes| sizes.first.clone());
        let allowed = steps_left / 2;
        checker.reference.meter().set_steps(allowed);
        audited.extend(checker.audit_near(engine, Sizes { first, last }, &mut sampler)?);
        steps_left -= allowed - checker.reference.meter().steps_left();
    }
    audited.sort_by(|a, b| a.0.cmp(&b.0));
    audited.dedup_by(|a, b| a.0 == b.0);
    if let Some((_, farthest)) = audited.last() {
        checker.reference.meter().set_steps(steps / 2);
        check_run_below(engine, &mut checker, farthest, &meter.with_steps(steps))?;
    }
    Ok(Reach::of(audited.iter().map(|(size, _)| size)))
}

/// Some of the calls whose values the engine's tables hold, by their owner.
fn sample_of_tables(engine: &Engine) -> BTreeMap<Callee, Vec<Vec<Value>>> {
    let mut sampler = Sampler::new();
    let of_machines = engine
        .machines_in_use()
        .flat_map(|machine| machine.sample_of_kept(SAMPLED_ENTRIES, &mut |count| sampler.below(count)));
    let of_games = (engine.games.sample_of_saved().into_iter())
        .map(|(query, args)| (Callee::Game(query), args.into_iter().map(Value::from).collect()));
    let mut sample = BTreeMap::<_, Vec<_>>::new();
    of_machines.chain(of_games).for_each(|(callee, args)| sample.entry(callee).or_default().push(args));
    sample
}

fn check_table(
    engine: &Engine,
    exchange: Option<Exchange>,
    (callee, sample): (Callee, &[Vec<Value>]),
    meter: &Rc<Meter>,
) -> Result<(), Disagreement> {
    let mut checker = RuleChecker::with_exchange(engine, Source::Kept, exchange, meter, STEPS_FOR_SAVED_TABLES);
    sample.iter().try_for_each(|args| checker.check(&(callee, args.clone())).map(drop))
}

/// Tests a sample of each table that was read from a state file.
pub(crate) fn check_restored(engine: &Engine, meter: &Rc<Meter>) -> Result<(), Disagreement> {
    sample_of_tables(engine).iter().try_for_each(|(callee, sample)| check_table(engine, None, (*callee, sample), meter))
}

/// Whether a restored table would pass [`check_restored`] under another owner too. Two recurrences that differ only
/// in their first terms do, since a window holds none of those.
pub(crate) fn could_be_mistaken(engine: &Engine, meter: &Rc<Meter>) -> bool {
    let program = &engine.plan.program;
    let have_one_shape = |a: Callee, b: Callee| match (a, b) {
        (Callee::Definition(a), Callee::Definition(b)) => {
            let [a, b] = [a, b].map(|id| &program.definitions[id.0]);
            a.frame[..a.arity] == b.frame[..b.arity] && a.result == b.result
        }
        (Callee::Game(a), Callee::Game(b)) => {
            let shape =
                |query: GameQuery| (program.games[query.game.0].parameters, program.games[query.game.0].coordinates);
            a.game != b.game && shape(a) == shape(b)
        }
        _ => false,
    };
    sample_of_tables(engine).iter().any(|(&owner, sample)| {
        engine.table_owners().filter(|&other| other != owner && have_one_shape(owner, other)).any(|other| {
            let exchange = Exchange([owner, other]);
            check_table(engine, Some(exchange), (exchange.apply(owner), sample), meter).is_ok()
        })
    })
}
