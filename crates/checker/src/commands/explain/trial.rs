//! A short run on the first sizes, from which the memory at the bound is foretold.
//!
//! How wide a table's entries are, and how far the arguments reach, shows only in the values. So the memory is measured where
//! the way to the bound has been halved again and again, and its growth is carried on by a power of the size.

use std::sync::Arc;
use std::time::{Duration, Instant};

use upto_lang::Callee;
use upto_number::{BitTest, IBig};
use upto_plan::Storage;
use upto_report::Method;

use crate::Options;
use crate::engine::{Engine, Worker};
use crate::methods::Choice;
use crate::points::Sizes;
use crate::problem::Problem;
use crate::resources::alarm::Alarm;
use crate::search::{End, Strategy};

const TIME: Duration = Duration::from_millis(300);
/// Where nothing grows, it need only meet the points that leave native code.
const TIME_IF_NOTHING_GROWS: Duration = Duration::from_millis(40);
/// The trial of a claim with no bound heads for this many sizes.
const SIZES_WITHOUT_A_BOUND: u64 = 1 << 40;
/// The memo of `ranges` grows by this power of the digits of the size.
const POWER_OF_RANGES: u32 = 2;

/// What the tables take at the bound.
#[derive(Default)]
pub(super) struct Forecast {
    pub bytes: f64,
    pub grows: bool,
    /// Where and why a point was left to exact arithmetic.
    pub left_native_code: Option<String>,
}

/// The highest power of the size by which a table of the plan may grow, and a cap if only caches do.
fn growth(engine: &Engine, problem: &Problem) -> (u32, f64) {
    let (plan, variables) = (&engine.plan, problem.claim.variables.len() as u32);
    let (mut power, mut caches) = (0, 0);
    for (&callee, storage) in &plan.storage {
        match (callee, storage) {
            (Callee::Game(query), _) => {
                power = power.max(match engine.games.route(query) {
                    upto_games::Route::Solver(offer) => offer.power,
                    upto_games::Route::General { .. } => plan.program.games[query.game.0].arity() as u32,
                });
            }
            (_, Storage::Index(_)) => power = power.max(1),
            (Callee::Definition(id), Storage::Table(table))
                if table.chain.is_none_or(|chain| chain.lookback.is_none()) =>
            {
                // Long numbers add a power.
                let own = (plan.program.definitions[id.0].arity as u32).min(variables + 1) + 1;
                if table.cache { caches += 1 } else { power = power.max(own) }
            }
            _ => {}
        }
    }
    match (power, caches) {
        (0, 1..) => (1, f64::from(caches) * upto_native::cache_bytes(&problem.memory) as f64),
        _ => (power, f64::INFINITY),
    }
}

/// Tries the stages in turn, until one does not hand over.
pub(super) fn forecast(problem: &Problem, choice: &Choice, options: &Options) -> Forecast {
    let mut stages = choice.stages.iter().map(|stage| &stage.strategy);
    stages.find_map(|strategy| try_out(problem, strategy, options)).unwrap_or_default()
}

fn try_out(problem: &Problem, strategy: &Arc<dyn Strategy>, options: &Options) -> Option<Forecast> {
    let last = problem.last.clone().unwrap_or_else(|| &problem.first + SIZES_WITHOUT_A_BOUND);
    if let Some(bytes) = strategy.bytes_at(last.to_f64().value()) {
        return Some(Forecast { bytes, grows: true, left_native_code: None });
    }
    let by_ranges = strategy.method() == Method::Ranges;
    let engine = strategy.engine().filter(|_| !by_ranges);
    let (power, cap) =
        engine.map_or((if by_ranges { POWER_OF_RANGES } else { 0 }, f64::INFINITY), |engine| growth(engine, problem));
    let alarm = Alarm::new(
        &options.interrupt,
        Duration::ZERO,
        Some(Instant::now() + if power > 0 { TIME } else { TIME_IF_NOTHING_GROWS }),
    );
    let meter = alarm.meter(&problem.memory);
    let mut searcher = strategy.searcher(Worker { jobs: 1, meter, wanted: 1, busy_with: Arc::default() });
    let (mut next, mut used, mut halvings_left) = (problem.first.clone(), Vec::new(), u32::MAX);
    for (halvings, stop) in stops(&last, by_ranges) {
        if let Some(sizes) = Sizes::between(next.clone(), stop.clone()) {
            match searcher.search(&sizes).end {
                Some((_, End::HandOver(_))) => return None,
                Some((_, End::Fault(upto_lang::reference::Fault::Halted(_)))) => break,
                // The run will end here too.
                Some(_) => {
                    used.push(problem.memory.used() as f64);
                    halvings_left = 0;
                    break;
                }
                None => next = stop + 1,
            }
        }
        used.push(problem.memory.used() as f64);
        halvings_left = halvings;
    }
    let with_the_thread = problem.memory.used() as f64;
    drop(searcher);
    let threads = if strategy.is_sequential() { 1 } else { options.threads() };
    let shared = if with_the_thread > 0.0 { problem.memory.used() as f64 / with_the_thread } else { 1.0 };
    let at_the_bound = match used.last() {
        Some(latest) if by_ranges => latest * (f64::from(power) * f64::from(halvings_left)).exp2(),
        _ => carried_on(&used, halvings_left, power),
    };
    let bytes = with_the_thread.max(at_the_bound.min(with_the_thread + cap));
    let alarm = Alarm::new(&options.interrupt, Duration::ZERO, Some(Instant::now() + TIME));
    let meter = alarm.meter(&problem.memory);
    Some(Forecast {
        bytes: bytes * (shared + (1.0 - shared) * threads as f64),
        grows: power > 0 && cap.is_infinite(),
        left_native_code: engine.and_then(|engine| {
            engine
                .first_left_native_code(&meter)
                .or_else(|| engine.leaves_native_code_in(Sizes::between(next, problem.last.clone()?)?, &meter))
        }),
    })
}

/// The sizes that halving `last` gives, ascending, each with its number of halvings. For ranges it is the digits that are halved.
fn stops(last: &IBig, by_ranges: bool) -> impl Iterator<Item = (u32, IBig)> {
    let bits = last.bit_len();
    let most = if by_ranges { bits.max(1).ilog2() } else { bits as u32 };
    (0..=most)
        .rev()
        .map(move |halvings| (halvings, last >> if by_ranges { bits - (bits >> halvings) } else { halvings as usize }))
}

/// From the memory at the last few stops. What it gained in two doublings, beside the two before, shows the power.
fn carried_on(used: &[f64], doublings: u32, highest_power: u32) -> f64 {
    let &[.., earliest, _, earlier, _, latest] = used else { return used.last().copied().unwrap_or_default() };
    let gain = latest - earlier;
    if highest_power == 0 || gain <= 0.0 {
        return latest;
    }
    let power = ((gain / (earlier - earliest).max(1.0)).log2() / 2.0).round().clamp(1.0, highest_power.into());
    latest + gain / (1.0 - (-2.0 * power).exp2()) * ((power * f64::from(doublings)).exp2() - 1.0)
}
