//! Bernoulli numbers and the counts of partitions. Each comes from a table that grows as far as it is asked.

use dashu_base::BitTest;
use dashu_int::{IBig, UBig};
use upto_limits::{Lease, Memory, Meter};

use crate::{MAX_ITEMS, Number, Result, TOO_MANY_TERMS, undefined};

pub(crate) struct Sequences {
    /// The numbers of alternating permutations so far, and the last row of Seidel's triangle, whose ends they are.
    zigzag: Vec<UBig>,
    row: Vec<UBig>,
    partitions: Vec<IBig>,
    lease: Lease,
}

fn index(n: &UBig) -> Result<usize> {
    u64::try_from(n).ok().filter(|&n| n < MAX_ITEMS).map_or_else(|| undefined(TOO_MANY_TERMS), |n| Ok(n as usize))
}

impl Sequences {
    pub fn new(memory: &Memory) -> Self {
        Self { zigzag: Vec::new(), row: Vec::new(), partitions: Vec::new(), lease: memory.empty_lease() }
    }

    /// Pays for a step that takes `sums` additions of numbers of so many bits. No entry is longer than the last of its table.
    fn pay(&mut self, sums: usize, bits: usize, meter: &Meter) -> Result<()> {
        let bytes = |count: usize, last: usize| count as u64 * (32 + last as u64 / 7);
        let of_zigzag = bytes(2 * self.zigzag.len(), self.zigzag.last().map_or(0, UBig::bit_len));
        self.lease.cover(of_zigzag + bytes(self.partitions.len(), self.partitions.last().map_or(0, IBig::bit_len)))?;
        Ok(meter.spend(sums as u64 * (1 + bits as u64 / 512))?)
    }

    /// For even `n > 0` it is `n*zigzag(n - 1)/(4^n - 2^n)`, with alternating signs.
    pub fn bernoulli(&mut self, n: &UBig, meter: &Meter) -> Result<Number> {
        match u8::try_from(n) {
            Ok(0) => return Ok(Number::ONE),
            Ok(1) => return Number::Small(-1).over(&Number::Small(2)),
            _ if n.bit(0) => return Ok(Number::ZERO),
            _ => {}
        }
        let n = index(n)?;
        while self.zigzag.len() < n {
            self.pay(self.row.len(), self.zigzag.last().map_or(0, UBig::bit_len), meter)?;
            // Each row is the running sums of the one before, read backwards.
            self.row.push(UBig::from(u8::from(self.zigzag.is_empty())));
            self.row.reverse();
            for place in 1..self.row.len() {
                let (before, after) = self.row.split_at_mut(place);
                after[0] += &before[place - 1];
            }
            self.zigzag.extend(self.row.last().cloned());
        }
        let size = Number::from(&self.zigzag[n - 1] * n).over(&((UBig::ONE << (2 * n)) - (UBig::ONE << n)).into())?;
        meter.spend((size.bits() / 64).pow(2))?;
        Ok(if n % 4 == 0 { size.negated() } else { size })
    }

    /// By Euler's recurrence over the pentagonal numbers.
    pub fn partition_count(&mut self, n: &UBig, meter: &Meter) -> Result<Number> {
        let n = index(n)?;
        while self.partitions.len() <= n {
            let next = self.partitions.len();
            self.pay(2 * next.isqrt(), self.partitions.last().map_or(0, IBig::bit_len), meter)?;
            let pentagonal = (1usize..).flat_map(|k| [k * (3 * k - 1) / 2, k * (3 * k + 1) / 2].map(|back| (k, back)));
            let mut sums = [IBig::ZERO, IBig::from(u8::from(next == 0))];
            pentagonal
                .take_while(|(_, back)| *back <= next)
                .for_each(|(k, back)| sums[k % 2] += &self.partitions[next - back]);
            self.partitions.push(&sums[1] - &sums[0]);
        }
        Ok(self.partitions[n].clone().into())
    }
}
