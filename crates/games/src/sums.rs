//! Misère play of sums. No theory reduces it to the parts, so each sum is a position of its own.
//!
//! A part is numbered only after all that can come of it, so its rules have been seen never to fail or to go in a cycle.
//! Then so do those of any sum of numbered parts, and the search for an outcome may stop at the first winning move.

use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rustc_hash::{FxHashMap, FxHashSet};
use upto_lang::reference::{Fault, Reference};
use upto_lang::{Ask, GameId, GameQuery, Program, Value};
use upto_limits::{Halt, Lease, Memory, Meter, try_lock, wait_for};

use crate::packed::{SharedTable, pack};

const STACK_TO_SPARE: usize = 1 << 20;
const NEW_STACK: usize = 8 << 20;
/// About what one level of the search takes of the stack, and what a numbered part takes.
const BYTES_PER_LEVEL: u64 = 400;
const BYTES_PER_PART: u64 = 300;

/// The number of a part; `None` if it has no move, and so drops out of a sum.
type PartNumber = Option<u32>;

/// The options of the numbered parts.
#[derive(Default)]
struct Moves {
    /// For each part, its stretch of `pieces`.
    of_part: Vec<Range<usize>>,
    /// For each option, how many parts it has and then those, descending.
    pieces: Vec<u32>,
}

struct Parts {
    numbers: FxHashMap<(GameId, Vec<Value>), PartNumber>,
    moves: Moves,
    bytes: u64,
    lease: Lease,
}

/// The sums of all the games of a program. Threads share it.
pub(crate) struct Sums {
    program: Arc<Program>,
    parts: Mutex<Parts>,
    /// By the numbers of a sum's parts, descending: 1 for a P-position, and the misère Grundy value.
    outcomes: SharedTable,
    values: SharedTable,
}

impl Sums {
    pub fn new(program: Arc<Program>, memory: &Memory) -> Self {
        let parts =
            Parts { numbers: FxHashMap::default(), moves: Moves::default(), bytes: 0, lease: memory.empty_lease() };
        Self { program, parts: parts.into(), outcomes: SharedTable::new(memory), values: SharedTable::new(memory) }
    }
}

/// One walk through all that can come of a part.
struct Survey<'a> {
    parts: &'a mut Parts,
    reference: Reference<'a>,
    game: GameId,
    open: FxHashSet<Vec<Value>>,
}

impl Survey<'_> {
    /// `None` if the rules fail or go in a cycle, which the reference will report, or rest on an assumption.
    fn number(&mut self, args: Vec<Value>) -> Result<Option<PartNumber>, Halt> {
        let key = (self.game, args);
        if let Some(&number) = self.parts.numbers.get(&key) {
            return Ok(Some(number));
        }
        self.parts.bytes += BYTES_PER_PART + BYTES_PER_LEVEL + key.1.iter().map(Value::heap_bytes).sum::<u64>();
        self.parts.lease.cover(self.parts.bytes)?;
        let mut listed = Vec::new();
        match self.reference.visit_options(self.game, &key.1, &mut |pieces| listed.push(pieces.to_vec())) {
            Err(Fault::Halted(halt)) => return Err(halt),
            Ok(()) if self.reference.assumptions().is_empty() && self.open.insert(key.1.clone()) => {}
            _ => return Ok(None),
        }
        let (parameters, mut options) = (&key.1[..self.reference.program().games[self.game.0].parameters], Vec::new());
        for pieces in listed {
            let mut option = Vec::new();
            for piece in pieces {
                let args = [parameters, piece.parts()].concat();
                let Some(number) = stacker::maybe_grow(STACK_TO_SPARE, NEW_STACK, || self.number(args))? else {
                    return Ok(None);
                };
                option.extend(number);
            }
            option.sort_unstable_by(|a, b| b.cmp(a));
            options.push(option);
        }
        options.sort_unstable();
        options.dedup();
        let Moves { of_part, pieces } = &mut self.parts.moves;
        let (start, number) = (pieces.len(), (!options.is_empty()).then_some(of_part.len() as u32));
        pieces.extend(options.into_iter().flat_map(|option| [option.len() as u32].into_iter().chain(option)));
        of_part.extend(number.map(|_| start..pieces.len()));
        self.parts.bytes += 8 * (pieces.len() - start) as u64;
        self.open.remove(&key.1);
        self.parts.numbers.insert(key, number);
        Ok(Some(number))
    }
}

/// One thread's access to one question about misère play of a game of sums.
pub struct SumReader {
    sums: Arc<Sums>,
    summand: GameId,
    ask: Ask,
    /// What this thread has seen of the shared parts. `numbers` is for the last parameters.
    parameters: Vec<Value>,
    numbers: FxHashMap<Value, PartNumber>,
    moves: Moves,
    /// The sums that the search has open, end to end.
    open: Vec<u32>,
    depth: u64,
    key: Vec<u8>,
    lease: Lease,
}

impl SumReader {
    pub(crate) fn new(sums: Arc<Sums>, query: GameQuery, memory: &Memory) -> Option<Self> {
        Some(Self {
            summand: sums.program.games[query.game.0].summand?,
            sums,
            ask: query.ask,
            parameters: Vec::new(),
            numbers: FxHashMap::default(),
            moves: Moves::default(),
            open: Vec::new(),
            depth: 0,
            key: Vec::new(),
            lease: memory.empty_lease(),
        })
    }

    /// The answer, with truth as 0 or 1, for parameters and parts that are known to be proper. `None` means that this
    /// position is not served, and says nothing about the game.
    pub fn get(&mut self, parameters: &[Value], parts: &[Value], meter: &Meter) -> Result<Option<i64>, Halt> {
        if parameters != self.parameters {
            self.parameters = parameters.to_vec();
            self.numbers.clear();
        }
        self.open.clear();
        for part in parts {
            let known = self.numbers.get(part).copied();
            let Some(number) = known.map_or_else(|| self.learn(part, meter), |known| Ok(Some(known)))? else {
                return Ok(None);
            };
            self.open.extend(number);
        }
        self.open.sort_unstable_by(|a, b| b.cmp(a));
        self.depth = 0;
        let sums = self.sums.clone();
        let answer = self.answer(if self.ask == Ask::Has(0) { &sums.outcomes } else { &sums.values }, 0, meter)? as i64;
        Ok(Some(match self.ask {
            Ask::Has(0) | Ask::Grundy => answer,
            Ask::Has(wanted) => (answer == i64::from(wanted)).into(),
        }))
    }

    fn learn(&mut self, part: &Value, meter: &Meter) -> Result<Option<PartNumber>, Halt> {
        let mut parts = wait_for(meter, || Ok(try_lock(&self.sums.parts)))?;
        let reference = Reference::new(&self.sums.program, Rc::new(meter.with_steps(meter.steps_left())));
        let mut survey = Survey { parts: &mut parts, reference, game: self.summand, open: FxHashSet::default() };
        let number = survey.number([&self.parameters, part.parts()].concat());
        meter.set_steps(survey.reference.meter().steps_left());
        self.moves.of_part.extend_from_slice(&parts.moves.of_part[self.moves.of_part.len()..]);
        self.moves.pieces.extend_from_slice(&parts.moves.pieces[self.moves.pieces.len()..]);
        self.numbers.extend(number?.map(|number| (part.clone(), number)));
        number
    }

    #[inline]
    fn pack_key(&mut self, start: usize) {
        self.key.clear();
        self.open[start..].iter().for_each(|&part| pack(part.into(), &mut self.key));
    }

    /// What `table` holds, or should, for the last open sum, which begins at `start`.
    #[inline]
    fn answer(&mut self, table: &SharedTable, start: usize, meter: &Meter) -> Result<u64, Halt> {
        self.pack_key(start);
        if let Some(answer) = table.get(&self.key) {
            return Ok(answer);
        }
        self.depth += 1;
        self.lease.cover(self.depth * BYTES_PER_LEVEL + 8 * (self.open.len() + self.moves.pieces.len()) as u64)?;
        let answer = stacker::maybe_grow(STACK_TO_SPARE, NEW_STACK, || self.by_options(table, start, meter))?;
        self.depth -= 1;
        self.pack_key(start);
        table.insert(&mut self.key, answer).map(|()| answer)
    }

    fn by_options(&mut self, table: &SharedTable, start: usize, meter: &Meter) -> Result<u64, Halt> {
        let (end, is_outcome, mut values) = (self.open.len(), self.ask == Ask::Has(0), Vec::new());
        if start == end {
            return Ok((!is_outcome).into());
        }
        for place in (start..end).rev() {
            if place > start && self.open[place - 1] == self.open[place] {
                continue;
            }
            let mut stretch = self.moves.of_part[self.open[place] as usize].clone();
            meter.spend(4 * stretch.len() as u64)?;
            while !stretch.is_empty() {
                let pieces = stretch.start + 1..stretch.start + 1 + self.moves.pieces[stretch.start] as usize;
                stretch.start = pieces.end;
                self.open_option(start..end, place, pieces);
                let answer = self.answer(table, end, meter)?;
                self.open.truncate(end);
                match (is_outcome, answer) {
                    (true, 1) => return Ok(0),
                    (true, _) => {}
                    (false, value) => values.push(value),
                }
            }
        }
        values.sort_unstable();
        Ok(values.into_iter().fold(is_outcome.into(), |mex, value| mex + u64::from(value == mex)))
    }

    /// Opens the sum with pieces in the place of one part. They have lower numbers than that, so only later parts move.
    #[inline]
    fn open_option(&mut self, sum: Range<usize>, place: usize, pieces: Range<usize>) {
        self.open.extend_from_within(sum.start..place);
        let mut next = place + 1;
        for &piece in &self.moves.pieces[pieces] {
            while next < sum.end && self.open[next] > piece {
                self.open.push(self.open[next]);
                next += 1;
            }
            self.open.push(piece);
        }
        self.open.extend_from_within(next..sum.end);
    }
}
