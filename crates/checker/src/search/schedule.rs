//! Spreads spans of sizes over threads, and takes their results in order.
//!
//! A result counts only once all before it have come in, so the outcome is the same at any thread
//! count. The first result that ends the search ends it at once: later chunks are told to stop, and
//! nobody waits for them.

use std::collections::{BTreeMap, VecDeque};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use upto_limits::{Halt, Memory, Meter, RollCall, lock};
use upto_number::{Assumptions, IBig};

use super::{End, Searched, Strategy};
use crate::STACK_BYTES;
use crate::engine::Worker;
use crate::evidence::Gap;
use crate::points::{Place, Sizes};
use crate::resources::threads::AtWork;

/// Chunks grow or shrink to take about this long.
const CHUNK_TIME: Duration = Duration::from_millis(20);
const TICK: Duration = Duration::from_millis(50);
/// How long a thread that was told to stop gets to say where it was.
const GRACE: Duration = Duration::from_millis(300);
/// How many results may wait for a slow chunk before them.
const MOST_WAITING: usize = 1 << 16;

/// Sizes that are still to be checked, ascending.
pub(crate) type Todo = VecDeque<Gap>;

/// Takes out the sizes above `last`.
pub(crate) fn split_after(todo: &mut Todo, last: &IBig) -> Todo {
    let mut rest = todo.split_off(todo.partition_point(|gap| gap.first <= *last));
    if let Some(gap) = todo.back_mut().filter(|gap| gap.last.as_ref().is_none_or(|end| end > last)) {
        rest.push_front(Gap { first: last + 1, last: gap.last.replace(last.clone()) });
    }
    rest
}

/// All that is known so far, in order.
#[derive(Clone, Debug, Default)]
pub(crate) struct Findings {
    /// The spans that were wholly checked, each with whether `where` admitted a point.
    pub checked: Vec<(Sizes, bool)>,
    /// Whether `where` admitted a point in a chunk that has a failure or was cut short. That point may be the very one
    /// at which the search ended, so it does not count in `checked`.
    pub admitted_near_the_end: bool,
    pub failures: Vec<Place>,
    pub assumptions: Assumptions,
    pub end: Option<(Place, End)>,
    /// If the search was told to stop: how long it had then been at the point where it ended.
    pub time_at_end: Duration,
}

impl Findings {
    pub fn sizes(&self) -> Vec<Sizes> {
        self.checked.iter().map(|(sizes, _)| sizes.clone()).collect()
    }

    fn add(&mut self, mut sizes: Sizes, mut result: Searched, wanted: usize) {
        self.assumptions |= result.assumptions;
        self.failures.append(&mut result.failures);
        if self.failures.len() >= wanted {
            self.failures.truncate(wanted);
            result.end = self.failures.last().map(|place| (place.clone(), End::Enough));
        }
        if let Some((place, _)) = &result.end {
            sizes.last = &place.size - 1;
        }
        if result.end.is_some() || !self.failures.is_empty() {
            self.admitted_near_the_end |= std::mem::take(&mut result.admitted);
        }
        match self.checked.last_mut() {
            Some((before, admitted)) if &before.last + 1 == sizes.first => {
                (before.last, *admitted) = (sizes.last, *admitted || result.admitted);
            }
            _ if sizes.first <= sizes.last => self.checked.push((sizes, result.admitted)),
            _ => {}
        }
        self.end = result.end;
    }
}

#[derive(Default)]
struct Lane {
    roll_call: RollCall,
    /// When the thread was last seen to have begun a point.
    point_began: Option<Instant>,
    busy_with: Arc<Mutex<Option<Place>>>,
    /// The chunk in hand, and its number.
    chunk: Option<(usize, Sizes)>,
}

#[derive(Default)]
struct Ledger {
    todo: Todo,
    lanes: Vec<Lane>,
    running: usize,
    /// The numbers of the next chunk to hand out, and of the next to count.
    handed_out: usize,
    counted: usize,
    waiting: BTreeMap<usize, (Sizes, Searched)>,
    findings: Findings,
}

impl Ledger {
    fn take(&mut self, lane: usize, length: &IBig) -> Option<Sizes> {
        let Gap { first, last: end } = self.todo.pop_front()?;
        let mut last = &first + length - 1;
        match end {
            Some(end) if end <= last => last = end,
            end => self.todo.push_front(Gap { first: &last + 1, last: end }),
        }
        self.lanes[lane].chunk = Some((self.handed_out, Sizes { first, last }));
        self.lanes[lane].point_began = Some(Instant::now());
        self.handed_out += 1;
        self.lanes[lane].chunk.clone().map(|(_, sizes)| sizes)
    }

    fn record(&mut self, lane: usize, result: Searched, wanted: usize) {
        let Some((number, sizes)) = self.lanes[lane].chunk.take() else { return };
        if result.end.is_some() {
            self.stop_after(Some(number));
        }
        self.waiting.insert(number, (sizes, result));
        while self.findings.end.is_none()
            && let Some((sizes, result)) = self.waiting.remove(&self.counted)
        {
            self.findings.add(sizes, result, wanted);
            self.counted += 1;
        }
    }

    fn stop_after(&mut self, number: Option<usize>) {
        self.todo.clear();
        for lane in self.lanes.iter().filter(|lane| lane.chunk.as_ref().map(|chunk| chunk.0) > number) {
            lane.roll_call.stop();
        }
    }

    fn is_settled(&self) -> bool {
        self.findings.end.is_some() || (self.todo.is_empty() && self.counted == self.handed_out)
    }

    fn note_new_points(&mut self) {
        for lane in &mut self.lanes {
            if lane.roll_call.call() {
                lane.point_began = Some(Instant::now());
            }
        }
    }

    fn first_open_lane(&self) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.chunk.as_ref().is_some_and(|chunk| chunk.0 == self.counted))
    }

    /// Where the first unfinished chunk stands, for when its thread does not answer.
    fn first_open_place(&self) -> Option<Place> {
        let lane = self.first_open_lane()?;
        let size = lane.chunk.as_ref()?.1.first.clone();
        Some(Place { size, point: lock(&lane.busy_with).as_ref().map(|place| place.point.clone()).unwrap_or_default() })
    }
}

struct Shared {
    ledger: Mutex<Ledger>,
    changed: Condvar,
    strategy: Arc<dyn Strategy>,
    memory: Memory,
    wanted: usize,
    jobs: usize,
}

impl Shared {
    fn wait(&self, time: Duration, done: impl Fn(&Ledger) -> bool) -> MutexGuard<'_, Ledger> {
        let waited = self.changed.wait_timeout_while(lock(&self.ledger), time, |ledger| !done(ledger));
        waited.unwrap_or_else(PoisonError::into_inner).0
    }

    fn work(&self, lane: usize) {
        let worker = {
            let Lane { roll_call, busy_with, .. } = &lock(&self.ledger).lanes[lane];
            let meter = Rc::new(Meter::watched(roll_call, self.memory.clone()));
            Worker { meter, wanted: self.wanted, jobs: self.jobs, busy_with: busy_with.clone() }
        };
        let (mut searcher, mut length) = (None, IBig::ONE);
        loop {
            let has_room = |ledger: &Ledger| ledger.waiting.len() < MOST_WAITING || ledger.todo.is_empty();
            let Some(sizes) = self.wait(Duration::MAX, has_room).take(lane, &length) else { return };
            let started = Instant::now();
            let search = || searcher.get_or_insert_with(|| self.strategy.searcher(worker.clone())).search(&sizes);
            let result = catch_unwind(AssertUnwindSafe(search)).unwrap_or_else(|_| {
                let place = Place::start_of(sizes.first.clone());
                Searched { end: Some((place, End::Broken("a thread panicked".into()))), ..Searched::default() }
            });
            length = match started.elapsed() {
                time if time < CHUNK_TIME / 8 && sizes.last - sizes.first + 1 == length => length * 4,
                time if time < CHUNK_TIME && length < IBig::ONE << 62 => length * 3 / 2 + 1,
                time if time > CHUNK_TIME * 3 => length / 2 + 1,
                _ => length,
            };
            *lock(&worker.busy_with) = None;
            let mut ledger = lock(&self.ledger);
            let was_full = !has_room(&ledger);
            ledger.record(lane, result, self.wanted);
            if was_full || ledger.is_settled() {
                self.changed.notify_all();
            }
        }
    }
}

pub(crate) struct Job {
    pub strategy: Arc<dyn Strategy>,
    pub todo: Todo,
    pub threads: usize,
    pub memory: Memory,
    /// How many failures end the search.
    pub wanted: usize,
}

/// Runs the job. `watch` sees the findings now and then, and returns `true` to stop the search.
pub(crate) fn search(job: Job, watch: &mut dyn FnMut(&Findings) -> bool) -> Findings {
    let Job { strategy, todo, threads: jobs, memory, wanted } = job;
    let Some(start) = todo.front().map(|gap| Place::start_of(gap.first.clone())) else {
        return Findings::default();
    };
    let threads = if strategy.is_sequential() { 1 } else { jobs };
    let pool = match rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_BYTES / 2).build() {
        Ok(pool) => pool,
        Err(error) => {
            let end = End::Broken(format!("{threads} threads could not be started ({error}); try fewer with --jobs"));
            return Findings { end: Some((start, end)), ..Findings::default() };
        }
    };
    let ledger =
        Ledger { todo, lanes: (0..threads).map(|_| Lane::default()).collect(), running: threads, ..Ledger::default() };
    let shared =
        Arc::new(Shared { ledger: Mutex::new(ledger), changed: Condvar::new(), strategy, memory, wanted, jobs });
    for lane in 0..threads {
        let (shared, at_work) = (shared.clone(), AtWork::begin());
        pool.spawn(move || {
            shared.work(lane);
            drop(at_work);
            lock(&shared.ledger).running -= 1;
            shared.changed.notify_all();
        });
    }
    let mut next = None;
    let mut time_at_end = Duration::ZERO;
    loop {
        let mut ledger = shared.wait(TICK, Ledger::is_settled);
        if ledger.is_settled() {
            break;
        }
        ledger.note_new_points();
        let findings = ledger.findings.clone();
        drop(ledger);
        if watch(&findings) {
            let mut ledger = lock(&shared.ledger);
            ledger.note_new_points();
            time_at_end =
                ledger.first_open_lane().and_then(|lane| Some(lane.point_began?.elapsed())).unwrap_or_default();
            next = ledger.close();
            break;
        }
    }
    let mut ledger = shared.wait(GRACE, Ledger::is_settled);
    let mut findings = Findings { time_at_end, ..ledger.findings.clone() };
    if findings.end.is_none() {
        let place = ledger.first_open_place().or(next.map(Place::start_of));
        findings.end = place.map(|place| (place, End::Fault(Halt::Stopped.into())));
    }
    ledger.stop_after(None);
    drop(ledger);
    shared.changed.notify_all();
    // Threads that end promptly give their memory back before the next search asks for it.
    drop(shared.wait(TICK, |ledger| ledger.running == 0));
    findings
}

impl Ledger {
    /// Stops every thread, and gives the first size that was not handed out.
    fn close(&mut self) -> Option<IBig> {
        let next = self.todo.front().map(|gap| gap.first.clone());
        self.stop_after(None);
        next
    }
}
