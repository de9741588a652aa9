//! Values a few blocks at a time. While one thread guesses the next ones, the others verify the last.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use upto_limits::{Halt, Meter};

use super::guess::Guesser;
use super::verify::{BLOCK, Verifier};
use super::{Mask, OctalCode};
use crate::processor::in_best_instructions;

/// Guessing takes longer than verifying, so no more threads than this have work.
const MOST_THREADS: usize = 4;

/// The heaps of a round that starts at this one. They are a small share, since the last round may be wasted.
pub(super) fn round_from(heap: usize) -> usize {
    (heap / 64 / BLOCK).clamp(2, 64) * BLOCK
}

/// It holds for one mask and one list of rare heaps.
pub(super) struct Blocks {
    guesser: Guesser,
    verifiers: Vec<Verifier>,
    mask: Mask,
    limit: usize,
    steps_per_heap: usize,
}

impl Blocks {
    /// `limit` is a power of two above every value. `None` if blocks would not pay, or do not fit.
    pub fn new(
        code: &OctalCode,
        mask: Mask,
        values: &[u16],
        rare: &[(u32, u16)],
        limit: usize,
        meter: &Meter,
    ) -> Option<Self> {
        let guesser = Guesser::new(code, mask, values, rare, meter.memory())?;
        let verifiers = vec![Verifier::new(mask, values, limit, meter.memory())?];
        Some(Self { guesser, verifiers, mask, limit, steps_per_heap: 8 + rare.len() / 8 })
    }

    /// Appends guesses to `values`, and gives the number of heaps, from the empty one, whose values are now verified. Also
    /// says whether that is all of a round: if not, a rare heap has come, and this is of no more use.
    pub fn extend(
        &mut self,
        code: &OctalCode,
        values: &mut Vec<u16>,
        threads: usize,
        meter: &Meter,
    ) -> Result<(usize, bool), Halt> {
        let Self { guesser, verifiers, mask, limit, steps_per_heap } = self;
        let (first, is_fresh) = (values.len(), guesser.values().len() == values.len());
        // The first round is short, in case rare heaps have not stopped.
        let end = first + if is_fresh { BLOCK } else { round_from(first) };
        let next_end = end + round_from(end);
        meter.spend(((end - first) * *steps_per_heap) as u64)?;
        guesser.make_room(next_end)?;
        let threads = threads.clamp(1, MOST_THREADS);
        verifiers
            .extend((verifiers.len()..threads).map_while(|_| Verifier::new(*mask, values, *limit, meter.memory())));
        guesser.extend(end, *limit);
        let guessed = guesser.values().len().min(end);
        values.extend_from_slice(&guesser.values()[first..guessed]);

        let (values, next, verified) = (&values[..], AtomicUsize::new(first), AtomicUsize::new(guessed));
        let verify = |verifier: &mut Verifier| {
            while let Some(start) = Some(next.fetch_add(BLOCK, Relaxed)).filter(|&start| start < verified.load(Relaxed))
            {
                let values = &values[..guessed.min(start + BLOCK)];
                let right = in_best_instructions(
                    #[inline(always)]
                    || verifier.count_right(code, values, start),
                );
                if right < BLOCK {
                    verified.fetch_min(start + right, Relaxed);
                }
            }
        };
        let (own, others) = verifiers.split_first_mut().expect("there is one from the start");
        std::thread::scope(|scope| {
            for verifier in others.iter_mut().take(threads - 1) {
                // If the system refuses a thread, this one does its work.
                let _ = std::thread::Builder::new().spawn_scoped(scope, || verify(verifier));
            }
            guesser.extend(next_end, *limit);
            verify(own);
        });
        let verified = verified.into_inner();
        Ok((verified, verified == end))
    }
}
