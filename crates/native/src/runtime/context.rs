//! What compiled code and its helpers share on one thread.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use upto_games::SumReader;

use upto_lang::GameQuery;
use upto_limits::{Halt, Lease, Meter};
use upto_number::Calculator;
use upto_plan::Storage;
use upto_primes::{Entry, Primes, Sieved};

use crate::runtime::ball_windows::BallWindow;
use crate::runtime::families::Enumeration;
use crate::runtime::first_places::FirstPlaces;
use crate::runtime::lists::Region;
use crate::runtime::shared::{Change, Shared, Tables};
use crate::runtime::solver_access::SolverAccess;
use crate::runtime::store::{Store, StoreHeader};

/// A word has room for 128 bits. Narrow code reads and writes only the low half.
pub(crate) const WORD_BYTES: usize = 16;
pub(crate) const MAX_WORDS: usize = 32;
pub(crate) type Words = [i128; MAX_WORDS];

/// Added to a status that comes from a claim's domain and not from one of its points.
pub(crate) const IN_DOMAIN: i64 = 0x100;

/// How compiled code or a helper ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i64)]
pub(crate) enum Status {
    Done,
    /// This code cannot decide: say after an overflow, or at an undefined value.
    Bail,
    /// The claim is false at the context's point.
    Fails,
    /// A call is too deep for the machine stack. It is in `needed_store` and `args`.
    Needs,
    /// Storage must change, as `change` says, and the work be tried again.
    Retry,
    /// The meter's stop flag was raised.
    Stopped,
    /// A recursion that runs as a loop is deeper than memory would allow.
    TooDeep,
    /// A helper was halted, as `halt` says.
    Halted,
    /// A helper has put a value in `out`.
    Found,
    /// The sweep has come to a point past `last_ordinal`.
    Paused,
}

impl Status {
    pub fn from_code(code: i64) -> Self {
        use Status::*;
        [Done, Bail, Fails, Needs, Retry, Stopped, TooDeep, Halted, Found, Paused][(code & !IN_DOMAIN) as usize]
    }
}

/// A list or an array of marks that a loop in compiled code is using.
#[derive(Default)]
pub(crate) struct Scratch {
    pub list: Vec<i64>,
    /// A value is marked if its place holds the stamp, so nothing needs clearing.
    pub marks: Vec<u32>,
    pub stamp: u32,
    pub enumeration: Box<Enumeration>,
}

/// One thread's state. Compiled code reaches the fields down to `failure` by their offsets; the rest are for Rust.
#[repr(C)]
pub(crate) struct Context {
    pub args: Words,
    pub out: Words,
    /// The point being tested.
    pub point: Words,
    /// The size or row being tested, then the counter of each loop over a variable.
    pub cursor: Words,
    pub last_size: i128,
    /// Not 0 if the loops are to start again from `cursor`.
    pub resuming: i128,
    pub rows: *const i64,
    pub stop: *const AtomicBool,
    pub flag_between_points: *const AtomicBool,
    pub headers: *mut StoreHeader,
    pub solvers: *mut SolverAccess,
    pub prime_directories: [*const Entry; Sieved::COUNT],
    pub stack_limit: usize,
    /// The most turns that a recursion run as a loop may take.
    pub deepest_loop: u64,
    /// How many entries of `scratch` are in use.
    pub scratch_height: usize,
    pub needed_store: usize,
    /// Not 0 once a point has passed the claim's `where`.
    pub admitted: i64,
    /// How many points of the size come before this one. Only those within the next two are tested.
    pub ordinal: i64,
    pub first_ordinal: i64,
    pub last_ordinal: i64,
    pub lists: Region,
    /// The rows of the comprehensions that are under way, innermost last.
    pub pending_rows: Region,
    /// Why a helper that returns a bare number gave none.
    pub failure: i64,

    pub shared: Arc<Shared>,
    pub tables: Arc<Tables>,
    pub meter: Rc<Meter>,
    pub calculator: Calculator,
    pub primes: Primes,
    pub header_array: Vec<StoreHeader>,
    pub stores: Vec<Store>,
    /// For each morphic word that has been read.
    pub letters: rustc_hash::FxHashMap<usize, crate::runtime::letters::Letters>,
    pub solver_array: Vec<SolverAccess>,
    pub indexes: Vec<FirstPlaces>,
    pub ball_windows: Vec<Option<Box<BallWindow>>>,
    pub scratch: Vec<Scratch>,
    /// For each declaration in the claim's `for`. They outlast a return, so that a sweep can go on.
    pub domain_enumerations: Box<[Box<Enumeration>]>,
    pub sum_readers: rustc_hash::FxHashMap<GameQuery, Option<SumReader>>,
    /// How many values are being computed for the memos of lists.
    pub open_list_calls: usize,
    /// Room to pack arguments in.
    pub key: Vec<u8>,
    pub long_words: Vec<i64>,
    pub scratch_lease: Lease,
    pub mark_count: usize,
    pub halt: Halt,
    pub change: Option<(usize, Change)>,
}

impl Context {
    pub fn new(shared: Arc<Shared>, tables: Arc<Tables>, meter: Rc<Meter>) -> Box<Self> {
        let mut stores: Vec<Store> = shared.stores.iter().map(|spec| Store::new(spec, meter.memory())).collect();
        let mut header_array: Vec<StoreHeader> = stores.iter_mut().map(Store::header).collect();
        let arity = |query: GameQuery| shared.plan.program.games[query.game.0].arity();
        let solver = |&query: &GameQuery| SolverAccess::new(shared.games.reader(query), arity(query));
        let mut solver_array: Vec<SolverAccess> = shared.plan.solved.iter().map(solver).collect();
        let primes = Primes::new(meter.clone());
        let index = |storage: &Storage| match *storage {
            Storage::Index(index) => Some(FirstPlaces::new(index, meter.memory())),
            _ => None,
        };
        Box::new(Self {
            args: Words::default(),
            out: Words::default(),
            point: Words::default(),
            cursor: Words::default(),
            last_size: 0,
            resuming: 0,
            rows: std::ptr::null(),
            stop: Arc::as_ptr(meter.stop_flag()),
            flag_between_points: Arc::as_ptr(meter.flag_between_points()),
            headers: header_array.as_mut_ptr(),
            solvers: solver_array.as_mut_ptr(),
            prime_directories: primes.directories(),
            stack_limit: 0,
            deepest_loop: meter.memory().limit(),
            scratch_height: 0,
            needed_store: 0,
            admitted: 0,
            ordinal: 0,
            first_ordinal: 0,
            last_ordinal: i64::MAX,
            lists: Region::new(meter.memory()),
            pending_rows: Region::new(meter.memory()),
            domain_enumerations: shared.plan.claim.domain.iter().map(|_| Box::default()).collect(),
            sum_readers: Default::default(),
            open_list_calls: 0,
            key: Vec::new(),
            long_words: Vec::new(),
            failure: 0,
            tables,
            calculator: Calculator::new(meter.clone()),
            primes,
            header_array,
            stores,
            solver_array,
            indexes: shared.plan.storage.values().filter_map(index).collect(),
            letters: Default::default(),
            ball_windows: Vec::new(),
            scratch: Vec::new(),
            scratch_lease: meter.memory().empty_lease(),
            mark_count: 64,
            halt: Halt::Stopped,
            change: None,
            shared,
            meter,
        })
    }

    /// The integer in a word that compiled code wrote.
    pub fn read(&self, word: i128) -> i128 {
        self.shared.precision.read(word)
    }

    pub fn read_all(&self, words: &[i128]) -> Words {
        let mut all = Words::default();
        all.iter_mut().zip(words).for_each(|(to, &word)| *to = self.read(word));
        all
    }

    pub fn arg(&self, index: usize) -> i128 {
        self.read(self.args[index])
    }

    /// Whether compiled code can hold this integer.
    pub fn holds(&self, value: i128) -> bool {
        self.read(value) == value
    }

    pub fn halted(&mut self, halt: Halt) -> Status {
        self.halt = halt;
        Status::Halted
    }

    pub fn retry_with(&mut self, store: usize, change: Change) -> Status {
        self.change = Some((store, change));
        Status::Retry
    }
}
