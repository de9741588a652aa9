//! What a reader keeps of a two-heap game, for each *choice*: a list of values for the arguments that are not heaps.

use rustc_hash::FxHashMap;
use upto_limits::{Halt, Lease, Memory, Meter};

use crate::recognise::Heaps;

/// The values at which a game with parameters is tried, to see whether any may be served.
pub const SAMPLE_PARAMETERS: [i64; 4] = [1, 0, 2, 3];
/// The memory charged for each choice, to cover its entries in all the caches.
pub const BYTES_PER_CHOICE: u64 = 4096;
pub const STEPS_TO_RECOGNISE: u64 = 10_000;

/// The arguments of a query that are not its heaps.
pub type Fixed = Vec<i64>;

pub struct Choices<View> {
    current: Option<(Fixed, View)>,
    others: FxHashMap<Fixed, View>,
    lease: Lease,
}

impl<View> Choices<View> {
    pub fn new(memory: &Memory) -> Self {
        Self { current: None, others: FxHashMap::default(), lease: memory.empty_lease() }
    }

    /// The view for these arguments, which `open` makes when they are first met.
    #[inline]
    pub fn view(
        &mut self,
        heaps: Heaps,
        args: &[i64],
        meter: &Meter,
        open: impl FnOnce(&[i64]) -> View,
    ) -> Result<&mut View, Halt> {
        if !self.current.as_ref().is_some_and(|(fixed, _)| fixed.is_empty() || heaps.others(args).eq(fixed)) {
            self.turn_to(heaps.others(args).copied().collect(), meter, open)?;
        }
        Ok(&mut self.current.as_mut().expect("it has just been set").1)
    }

    #[cold]
    fn turn_to(&mut self, fixed: Fixed, meter: &Meter, open: impl FnOnce(&[i64]) -> View) -> Result<(), Halt> {
        let view = match self.others.remove(&fixed) {
            Some(view) => view,
            None => {
                meter.spend(STEPS_TO_RECOGNISE)?;
                self.lease.resize(self.lease.bytes() + BYTES_PER_CHOICE)?;
                open(&fixed)
            }
        };
        self.others.extend(self.current.replace((fixed, view)));
        Ok(())
    }
}
