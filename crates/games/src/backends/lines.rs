//! Answers queries on games of three or more heaps that slide, from a solved box that all threads share.
//!
//! A query outside the box has a larger one solved afresh. Sides grow by a factor, so that all the earlier
//! boxes together cost a small multiple of the last.

use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;
use upto_lang::Inapplicable;
use upto_lang::{Ask, GameId, GameQuery, Program};
use upto_limits::{Halt, Lease, Memory, Meter};
use upto_limits::{try_lock, wait_for};
use upto_solver::lines::{Group, Keep, LinePlan, LineTable};

use crate::backends::choices::{BYTES_PER_CHOICE, SAMPLE_PARAMETERS, STEPS_TO_RECOGNISE};
use crate::backends::{Backend, Memo, Offer, PointReader};
use crate::recognise::{convention, many_heaps};

/// A box of this many positions is always worth solving.
const SMALL_VOLUME: u128 = 1 << 22;
/// A larger box may hold this many times the positions at or below the largest query, times the number of heaps.
const WASTE_PER_HEAP: u128 = 4;
/// Or this many positions for each query so far: the first query past a box, such as `(n, 0, 0)`, has few below it.
const VOLUME_PER_QUERY: u128 = 256;

type Parameters = Vec<i64>;

pub struct Lines {
    program: Arc<Program>,
    memory: Memory,
    groups: Memo<(GameId, Parameters), Result<Vec<Group>, Inapplicable>>,
    boxes: Memo<(GameQuery, Parameters), Option<Arc<GrowingBox>>>,
}

impl Lines {
    pub fn new(program: Arc<Program>, memory: Memory) -> Self {
        Self { program, memory, groups: Memo::new(), boxes: Memo::new() }
    }

    fn groups(&self, id: GameId, parameters: &[i64]) -> Result<Vec<Group>, Inapplicable> {
        let recognise = || many_heaps::groups(&self.program, &self.program.games[id.0], parameters);
        self.groups.get((id, parameters.to_vec()), recognise)
    }
}

fn keep(query: GameQuery) -> Option<Keep> {
    match query.ask {
        Ask::Has(value) => u16::try_from(value).ok().map(Keep::Has),
        Ask::Grundy => Some(Keep::Value),
    }
}

impl Backend for Lines {
    fn offer(&self, query: GameQuery) -> Result<Offer, Inapplicable> {
        let game = &self.program.games[query.game.0];
        let sample = |parameter| self.groups(query.game, &vec![parameter; game.parameters]);
        if !SAMPLE_PARAMETERS.into_iter().any(|parameter| sample(parameter).is_ok()) {
            sample(SAMPLE_PARAMETERS[0])?;
        }
        let keep = keep(query).ok_or_else(|| format!("the tested value of `{}` is too large", game.name))?;
        let name = format!("a set of values for each line (slides on {} heaps)", game.coordinates);
        Ok(Offer { name, bytes: if keep == Keep::Value { 4.0 } else { 0.25 }, power: game.coordinates as u32 })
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

struct GrowingBox {
    groups: Vec<Group>,
    state: Mutex<BoxState>,
}

#[derive(Default)]
struct BoxState {
    table: Option<Arc<LineTable>>,
    /// The most positions at or below one query that made the box grow.
    most_needed: u128,
    queries: u128,
}

fn volume(sides: &[usize]) -> u128 {
    sides.iter().fold(1, |volume, &side| volume.saturating_mul(side as u128))
}

impl GrowingBox {
    /// A table that holds the position, unless that would be too large or mostly wasted.
    fn reach(
        &self,
        position: &[i64],
        query: GameQuery,
        new_queries: u64,
        meter: &Meter,
    ) -> Result<Option<Arc<LineTable>>, Halt> {
        let needed: Option<Vec<usize>> = position.iter().map(|&heap| Some(usize::try_from(heap).ok()? + 1)).collect();
        let (Some(needed), Some(keep)) = (needed, keep(query)) else { return Ok(None) };
        let mut state = wait_for(meter, || Ok(try_lock(&self.state)))?;
        state.queries += u128::from(new_queries);
        if state.table.as_ref().is_some_and(|table| table.get(position).is_some()) {
            return Ok(state.table.clone());
        }
        let old = state.table.as_ref().map_or(vec![0; needed.len()], |table| table.sides().to_vec());
        // Sides as long as the outgrown one grow with it, since a search by size will soon outgrow each.
        let outgrown = old.iter().zip(&needed).filter(|(old, needed)| needed > old).map(|(old, _)| *old).max();
        let grown = |(&old, &needed): (&usize, &usize)| {
            let grows = needed > old || Some(old) == outgrown && old > 1;
            if grows { needed.max(old + old / 4 + 1) } else { old }
        };
        let sides: Vec<usize> = old.iter().zip(&needed).map(grown).collect();
        let most_needed = state.most_needed.max(volume(&needed));
        let allowed = most_needed.saturating_mul(WASTE_PER_HEAP * sides.len() as u128);
        let allowed = allowed.max(state.queries * VOLUME_PER_QUERY).max(SMALL_VOLUME);
        let plan = LinePlan::new(&self.groups, &sides, keep).filter(|_| volume(&sides) <= allowed);
        let Some(plan) = plan.filter(|plan| plan.bytes() <= meter.memory().available()) else { return Ok(None) };
        let table = Some(Arc::new(plan.solve(convention(query.play), meter)?));
        (state.table, state.most_needed) = (table.clone(), most_needed);
        Ok(table)
    }
}

/// One thread's access to one query.
struct BoxReader {
    shared: Arc<Lines>,
    query: GameQuery,
    /// How many of the arguments are parameters.
    parameters: usize,
    latest: Option<(Parameters, Arc<LineTable>)>,
    /// The queries since a box was last asked to grow.
    queries: u64,
    /// Absent where the game is not served.
    boxes: FxHashMap<Parameters, Option<Arc<GrowingBox>>>,
    lease: Lease,
}

impl PointReader for BoxReader {
    fn get(&mut self, args: &[i64], meter: &Meter) -> Result<Option<i64>, Halt> {
        let (parameters, position) = args.split_at(self.parameters);
        self.queries += 1;
        let latest = self.latest.as_ref().filter(|(known, _)| known.iter().eq(parameters));
        if let Some(answer) = latest.and_then(|(_, table)| table.get(position)) {
            return Ok(Some(answer.into()));
        }
        let (shared, query) = (&self.shared, self.query);
        if !self.boxes.contains_key(parameters) {
            meter.spend(STEPS_TO_RECOGNISE)?;
            self.lease.resize(self.lease.bytes() + BYTES_PER_CHOICE)?;
            let growing = shared.boxes.get((query, parameters.to_vec()), || {
                let groups = shared.groups(query.game, parameters).ok()?;
                Some(Arc::new(GrowingBox { groups, state: Mutex::default() }))
            });
            self.boxes.insert(parameters.to_vec(), growing);
        }
        let Some(growing) = &self.boxes[parameters] else { return Ok(None) };
        let Some(table) = growing.reach(position, query, std::mem::take(&mut self.queries), meter)? else {
            return Ok(None);
        };
        let answer = table.get(position).map(i64::from);
        self.latest = Some((parameters.to_vec(), table));
        Ok(answer)
    }
}
