//! `prime` and `prime_pi`: a list from the sieve of Eratosthenes, and Legendre's recurrence past it.
//!
//! Let `S(v)` count the numbers from 2 to `v` that the sieve has not yet struck out. Sieving by a prime `p` with
//! `p^2 <= v` lowers it by `S(v // p) - S(p - 1)`. After all primes up to `sqrt(n)`, `S(n)` is `prime_pi(n)`, and only
//! the `2*sqrt(n)` or so arguments of the form `n // i` are ever needed.

use dashu_int::UBig;
use upto_limits::{Lease, Memory, Meter};

use crate::primality::is_prime;
use crate::{Result, undefined};

const LIST_LIMIT: u64 = 1 << 26;
const MOST_STEPPED: u64 = 2000;
const COUNT_LIMIT: u64 = 10u64.pow(15);

pub(crate) struct PrimeCounts {
    /// Every prime below `sieved`.
    primes: Vec<u32>,
    sieved: u64,
    /// The last prime that was found past the list, and its number.
    latest: Option<(u64, u64)>,
    lease: Lease,
}

impl PrimeCounts {
    pub(crate) fn new(memory: &Memory) -> Self {
        Self { primes: Vec::new(), sieved: 0, latest: None, lease: memory.empty_lease() }
    }

    fn sieve_past(&mut self, n: u64, meter: &Meter) -> Result<()> {
        if n < self.sieved {
            return Ok(());
        }
        let end = (n + 1).next_power_of_two().max(1024) as usize;
        meter.spend(end as u64 / 2)?;
        self.lease.resize(end as u64 * 2)?;
        let mut composite = vec![false; end];
        self.primes.clear();
        for candidate in 2..end {
            if !composite[candidate] {
                self.primes.push(candidate as u32);
                (candidate.saturating_mul(candidate)..end).step_by(candidate).for_each(|at| composite[at] = true);
            }
        }
        self.sieved = end as u64;
        Ok(())
    }

    pub(crate) fn up_to(&mut self, n: &UBig, meter: &Meter) -> Result<u64> {
        match u64::try_from(n) {
            Ok(n) if n < LIST_LIMIT => {
                self.sieve_past(n, meter)?;
                Ok(self.primes.partition_point(|&prime| u64::from(prime) <= n) as u64)
            }
            Ok(n) if n <= COUNT_LIMIT => count_by_legendre(n, meter),
            _ => undefined(crate::TOO_MANY_PRIMES),
        }
    }

    pub(crate) fn nth(&mut self, k: &UBig, meter: &Meter) -> Result<u64> {
        let k = u64::try_from(k).unwrap_or(u64::MAX);
        while (self.primes.len() as u64) < k && self.sieved < LIST_LIMIT && k < LIST_LIMIT / 16 {
            self.sieve_past(self.sieved, meter)?;
        }
        if k <= self.primes.len() as u64 {
            return Ok(self.primes[k as usize - 1].into());
        }
        // Primes near `x` are about `ln(x)` apart. Jump by that until the count is near `k`, then test one by one.
        let (mut at, mut count) = self.latest.filter(|(_, count)| count.abs_diff(k) <= MOST_STEPPED).unwrap_or((k, 0));
        while count == 0 || count.abs_diff(k) > MOST_STEPPED {
            let jump = (k as f64 - count as f64) * (at as f64).ln();
            at = at.saturating_add_signed(jump as i64);
            count = self.up_to(&at.into(), meter)?;
        }
        while count >= k {
            count -= u64::from(is_prime(&at.into(), meter)?);
            at -= 1;
        }
        while count < k {
            at += 1;
            count += u64::from(is_prime(&at.into(), meter)?);
        }
        self.latest = Some((at, k));
        Ok(at)
    }
}

/// `prime_pi(n)`. With `S` as in the header, `low[v]` is `S(v)` and `high[i]` is `S(n // i)`.
fn count_by_legendre(n: u64, meter: &Meter) -> Result<u64> {
    let root = n.isqrt();
    let _lease = meter.memory().lease(root * 16)?;
    meter.spend(root)?;
    let mut low: Vec<u64> = (0..=root).map(|v| v.saturating_sub(1)).collect();
    let mut high: Vec<u64> = (0..=root).map(|i| n / i.max(1) - 1).collect();
    for p in 2..=root {
        let smaller = low[p as usize - 1];
        if low[p as usize] == smaller {
            continue;
        }
        let last = root.min(n / (p * p));
        meter.spend(last)?;
        for i in 1..=last {
            let standing = if i * p <= root { high[(i * p) as usize] } else { low[(n / (i * p)) as usize] };
            high[i as usize] -= standing - smaller;
        }
        for v in (p * p..=root).rev() {
            low[v as usize] -= low[(v / p) as usize] - smaller;
        }
    }
    Ok(high[1])
}
