//! Moves that are given by a list of what they take from each heap.

use upto_limits::Meter;

use super::nest::Nest;
use super::region::Region;
use super::{Relation, Stop};

/// A move for a game in which no heap is ever raised.
pub struct Translations<'r> {
    /// What is taken from each heap, end to end. None is negative or past the box, and each takes something.
    pub amounts: Vec<i64>,
    /// If it is not allowed everywhere: where it is, as the positions that these relations lead from to the empty one.
    pub allowed: Option<&'r [Relation]>,
}

pub struct Listed {
    /// Each has an amount for each of the region's axes in their order, and then how many amounts follow on from it along
    /// the last. They ascend.
    runs: Vec<u32>,
    /// A bit for each position.
    allowed: Option<Vec<u64>>,
}

impl Listed {
    pub fn new(translations: &Translations, region: &Region, meter: &Meter) -> Result<Self, Stop> {
        let heaps = region.sides.len();
        let in_order = |amount: &[i64]| region.axes.iter().map(|&axis| amount[axis] as u32).collect::<Vec<_>>();
        let amounts: Vec<u32> = translations.amounts.chunks(heaps).flat_map(in_order).collect();
        let (mut sorted, mut runs): (Vec<_>, Vec<u32>) = (amounts.chunks(heaps).collect(), Vec::new());
        sorted.sort_unstable();
        sorted.dedup();
        for run in sorted.chunk_by(|a, b| a[..heaps - 1] == b[..heaps - 1] && a[heaps - 1] + 1 == b[heaps - 1]) {
            runs.extend(run[0].iter().chain([&(run.len() as u32)]));
        }
        let mark = |relations: &[Relation]| {
            let mut bits = vec![0; region.words];
            for relation in relations {
                Nest::new(relation, region, true).ok_or(Stop::TooLarge)?.mark(&vec![0; heaps], &mut bits, meter)?;
            }
            Ok::<_, Stop>(bits)
        };
        Ok(Self { runs, allowed: translations.allowed.map(mark).transpose()? })
    }

    /// Sets the bit of each position that can move to this one.
    pub fn mark(&self, option: &[i64], region: &Region, bits: &mut [u64], meter: &Meter) -> Result<(), Stop> {
        let (heaps, place) = (option.len(), region.place(option).unwrap_or_default());
        let axes: Vec<_> = region
            .axes
            .iter()
            .map(|&axis| (region.sides[axis] - option[axis] as usize, region.strides[axis]))
            .collect();
        meter.spend(self.runs.len() as u64 / 4)?;
        for run in self.runs.chunks_exact(heaps + 1).take_while(|run| (run[0] as usize) < axes[0].0) {
            let amounts = || run.iter().map(|&amount| amount as usize).zip(&axes);
            if amounts().all(|(amount, &(room, _))| amount < room) {
                let start = place + amounts().map(|(amount, &(_, stride))| amount * stride).sum::<usize>();
                let last = start + (run[heaps] as usize).min(axes[heaps - 1].0 - run[heaps - 1] as usize) - 1;
                for word in start / 64..=last / 64 {
                    let head = if word == start / 64 { u64::MAX << (start % 64) } else { u64::MAX };
                    let tail = if word == last / 64 { u64::MAX >> (63 - last % 64) } else { u64::MAX };
                    bits[word] |= head & tail & self.allowed.as_ref().map_or(u64::MAX, |allowed| allowed[word]);
                }
            }
        }
        Ok(())
    }

    pub fn has_a_move(&self, position: &[i64], region: &Region) -> bool {
        let place = region.place(position).unwrap_or_default();
        let fits =
            |run: &[u32]| run.iter().zip(&region.axes).all(|(&amount, &axis)| i64::from(amount) <= position[axis]);
        self.allowed.as_ref().is_none_or(|allowed| allowed[place / 64] >> (place % 64) & 1 == 1)
            && self.runs.chunks_exact(position.len() + 1).any(fits)
    }
}
