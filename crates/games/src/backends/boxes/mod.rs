//! Answers queries from a solved box of positions that all threads share, for two kinds of solver.
//!
//! A query outside the box has a larger one solved afresh. Sides grow by a factor, so that all the earlier
//! boxes together cost a small multiple of the last.

mod lines;
mod marking;
mod saved;

use std::io::{self, Read, Write};
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upto_lang::{Game, GameId, GameQuery, Inapplicable, Program};
use upto_limits::{Halt, Lease, Memory, Meter, try_lock, wait_for};

pub use self::lines::Lines;
pub use self::marking::Marking;
use crate::backends::choices::{BYTES_PER_CHOICE, SAMPLE_PARAMETERS, STEPS_TO_RECOGNISE};
use crate::backends::{Backend, Bits, Memo, Offer, PointReader};

/// A box of this many positions is always worth solving.
const SMALL_VOLUME: u128 = 1 << 22;
/// A larger box may hold this many times the positions at or below the largest query, times the number of heaps.
const WASTE_PER_HEAP: u128 = 4;
/// Or this many positions for each query so far: the first query past a box, such as `(n, 0, 0)`, has few below it.
const VOLUME_PER_QUERY: u128 = 256;

/// A side this short may be that of a flag or a counter, which will grow no further.
const FEW_VALUES: usize = 4;

type Parameters = Vec<i64>;

/// A solver that fills a box of positions at once.
pub trait BoxSolver: 'static {
    type Rules: Send + Sync;
    type Table: Send + Sync;

    fn recognise(program: &Arc<Program>, game: &Game, parameters: &[i64]) -> Result<Self::Rules, Inapplicable>;

    fn offer(game: &Game, rules: &Self::Rules, query: GameQuery) -> Result<Offer, Inapplicable>;

    /// `None` if the box is too large.
    fn solve(
        rules: &Self::Rules,
        sides: &[usize],
        query: GameQuery,
        meter: &Meter,
    ) -> Result<Option<Self::Table>, Halt>;

    fn save(table: &Self::Table, out: &mut dyn Write) -> io::Result<()>;

    /// `None` if it could not have solved this box.
    fn restore(
        rules: &Self::Rules,
        sides: &[usize],
        query: GameQuery,
        input: &mut dyn Read,
        memory: &Memory,
    ) -> Option<io::Result<Self::Table>>;

    fn sides(table: &Self::Table) -> &[usize];

    fn get(table: &Self::Table, position: &[i64]) -> Option<i64>;

    fn bits(_: &Self::Table) -> Option<Bits<'_>> {
        None
    }
}

type Recognised<S> = Result<Arc<<S as BoxSolver>::Rules>, Inapplicable>;
type Shared<S> = Option<Arc<GrowingBox<S>>>;

pub struct Boxes<S: BoxSolver> {
    program: Arc<Program>,
    memory: Memory,
    /// The side of the last box, if the claim's bound tells it.
    expected_side: Option<usize>,
    rules: Memo<(GameId, Parameters), Recognised<S>>,
    boxes: Memo<(GameQuery, Parameters), Shared<S>>,
}

impl<S: BoxSolver> Boxes<S> {
    pub fn new(program: Arc<Program>, memory: Memory, expected_side: Option<usize>) -> Self {
        Self { program, memory, expected_side, rules: Memo::new(), boxes: Memo::new() }
    }

    fn growing_box(&self, query: GameQuery, parameters: &[i64]) -> Shared<S> {
        self.boxes.get((query, parameters.to_vec()), || {
            let (rules, expected_side) = (self.rules(query.game, parameters).ok()?, self.expected_side);
            let state = Mutex::new(BoxState {
                table: None,
                most_needed: 0,
                queries: 0,
                too_large: u128::MAX,
                growth: Vec::new(),
            });
            Some(Arc::new(GrowingBox { rules, expected_side, state }))
        })
    }

    fn rules(&self, id: GameId, parameters: &[i64]) -> Recognised<S> {
        self.rules.get((id, parameters.to_vec()), || {
            S::recognise(&self.program, &self.program.games[id.0], parameters).map(Arc::new)
        })
    }
}

impl<S: BoxSolver> Backend for Boxes<S> {
    fn offer(&self, query: GameQuery) -> Result<Offer, Inapplicable> {
        let game = &self.program.games[query.game.0];
        let sample = |parameter| self.rules(query.game, &vec![parameter; game.parameters]);
        let rules = SAMPLE_PARAMETERS
            .into_iter()
            .map(sample)
            .find(Result::is_ok)
            .unwrap_or_else(|| sample(SAMPLE_PARAMETERS[0]))?;
        S::offer(game, &rules, query)
    }

    fn save(&self, out: &mut dyn Write) -> io::Result<()> {
        saved::save(self, out)
    }

    fn restore(&self, input: &mut dyn Read, games: &[Option<GameId>]) -> io::Result<()> {
        saved::restore(self, input, games)
    }

    fn sample_of_saved(&self) -> Vec<(GameQuery, Vec<i64>)> {
        saved::sample(self)
    }

    fn reader(self: Arc<Self>, query: GameQuery) -> Box<dyn PointReader> {
        let (parameters, lease) = (self.program.games[query.game.0].parameters, self.memory.empty_lease());
        Box::new(BoxReader {
            query,
            parameters,
            latest: None,
            queries: 0,
            boxes: FxHashMap::default(),
            lease,
            shared: self,
        })
    }
}

struct GrowingBox<S: BoxSolver> {
    rules: Arc<S::Rules>,
    expected_side: Option<usize>,
    state: Mutex<BoxState<S::Table>>,
}

struct BoxState<Table> {
    table: Option<Arc<Table>>,
    /// The most positions at or below one query that made the box grow.
    most_needed: u128,
    queries: u128,
    /// The least volume that the solver has refused.
    too_large: u128,
    /// For each side, the numbers of the last two boxes in which it grew, the latest last.
    growth: Vec<[u32; 2]>,
}

fn volume(sides: &[usize]) -> u128 {
    sides.iter().fold(1, |volume, &side| volume.saturating_mul(side as u128))
}

impl<S: BoxSolver> GrowingBox<S> {
    /// A table that holds the position, unless that would be too large or mostly wasted.
    fn reach(
        &self,
        position: &[i64],
        query: GameQuery,
        new_queries: u64,
        meter: &Meter,
    ) -> Result<Option<Arc<S::Table>>, Halt> {
        let needed: Option<Vec<usize>> = position.iter().map(|&heap| Some(usize::try_from(heap).ok()? + 1)).collect();
        let Some(needed) = needed else { return Ok(None) };
        let mut state = wait_for(meter, || Ok(try_lock(&self.state)))?;
        state.queries += u128::from(new_queries);
        if state.table.as_ref().is_some_and(|table| S::get(table, position).is_some()) {
            return Ok(state.table.clone());
        }
        let old = state.table.as_ref().map_or(vec![0; needed.len()], |table| S::sides(table).to_vec());
        state.growth.resize(old.len(), [0; 2]);
        let most_needed = state.most_needed.max(volume(&needed));
        let allowed = most_needed.saturating_mul(WASTE_PER_HEAP * old.len() as u128);
        let allowed = allowed.max(state.queries * VOLUME_PER_QUERY).max(SMALL_VOLUME);
        // Doubling wastes least if it ends at the bound. Where there is no room for that, a shorter stride may do.
        for expected in self.expected_side.map(Some).into_iter().chain([None]) {
            let sides = grown(&old, &needed, &state.growth, expected);
            if volume(&sides) > allowed || volume(&sides) >= state.too_large {
                continue;
            }
            let Some(table) = S::solve(&self.rules, &sides, query, meter)? else {
                state.too_large = volume(&sides);
                continue;
            };
            let number = state.growth.iter().map(|growth| growth[1]).max().unwrap_or(0) + 1;
            for side in (0..old.len()).filter(|&side| sides[side] > old[side]) {
                state.growth[side] = [state.growth[side][1], number];
            }
            (state.table, state.most_needed) = (Some(Arc::new(table)), most_needed);
            return Ok(state.table.clone());
        }
        Ok(None)
    }
}

/// Sides that have kept pace with the outgrown one grow with it, since a search by size will soon outgrow each. The width of a
/// strip has not: it was reached first, and the length has caught up with it.
fn grown(old: &[usize], needed: &[usize], growth: &[[u32; 2]], expected: Option<usize>) -> Vec<usize> {
    let outgrown = (0..old.len()).filter(|&side| needed[side] > old[side]).max_by_key(|&side| old[side]);
    let side = |side: usize| {
        let keeps_pace = outgrown.is_some_and(|other| old[side] == old[other] && growth[side][1] >= growth[other][0]);
        let (old, needed) = (old[side], needed[side]);
        if needed <= old && (!keeps_pace || old <= FEW_VALUES) {
            return old;
        }
        let least = needed.max(old + 1);
        let halvings = expected
            .into_iter()
            .flat_map(|expected| (0..usize::BITS).map(move |halvings| expected.div_ceil(1 << halvings)));
        let towards_the_bound = halvings.take_while(|&side| side >= least).last().filter(|_| least > FEW_VALUES);
        towards_the_bound.unwrap_or(needed.max(old + old / 4 + 1))
    };
    (0..old.len()).map(side).collect()
}

/// One thread's access to one query.
struct BoxReader<S: BoxSolver> {
    shared: Arc<Boxes<S>>,
    query: GameQuery,
    /// How many of the arguments are parameters.
    parameters: usize,
    latest: Option<(Parameters, Arc<S::Table>)>,
    /// The queries since a box was last asked to grow.
    queries: u64,
    /// Absent where the game is not served.
    boxes: FxHashMap<Parameters, Shared<S>>,
    lease: Lease,
}

impl<S: BoxSolver> PointReader for BoxReader<S> {
    fn bits(&self) -> Option<Bits<'_>> {
        S::bits(&self.latest.as_ref()?.1)
    }

    fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt> {
        let (parameters, position) = args.split_at(self.parameters);
        self.queries += 1;
        let latest = self.latest.as_ref().filter(|(known, _)| known.iter().eq(parameters));
        if let Some(answer) = latest.and_then(|(_, table)| S::get(table, position)) {
            return Ok(Some(answer));
        }
        let (shared, query) = (&self.shared, self.query);
        if !self.boxes.contains_key(parameters) {
            meter.spend(STEPS_TO_RECOGNISE)?;
            self.lease.resize(self.lease.bytes() + BYTES_PER_CHOICE)?;
            self.boxes.insert(parameters.to_vec(), shared.growing_box(query, parameters));
        }
        let Some(growing) = &self.boxes[parameters] else { return Ok(None) };
        let Some(table) = growing.reach(position, query, std::mem::take(&mut self.queries), meter)? else {
            return Ok(None);
        };
        let answer = S::get(&table, position);
        // Compiled code reads these bits without asking, so its queries are counted in advance.
        if S::bits(&table).is_some() && self.latest.as_ref().is_none_or(|(_, latest)| !Arc::ptr_eq(latest, &table)) {
            self.queries += (volume(S::sides(&table)) / 16) as u64;
        }
        self.latest = Some((parameters.to_vec(), table));
        Ok(answer)
    }
}

#[cfg(test)]
mod tests {
    use super::grown;

    #[test]
    fn a_square_grows_both_ways_and_a_strip_one() {
        assert_eq!(grown(&[8, 8], &[9, 1], &[[7, 9], [8, 10]], Some(64)), [16, 16]);
        assert_eq!(grown(&[8, 8], &[9, 1], &[[9, 10], [4, 5]], Some(64)), [16, 8]);
    }
}
