//! Powers, factorials, binomials and Fibonacci numbers, from a recent value at a nearby argument.
//!
//! A search asks for `f(n + 1)` soon after `f(n)`. An exact identity such as `(n + 1)! = (n + 1)*n!` then gives the new
//! value by operations in which one operand is short.

use std::collections::VecDeque;
use std::rc::Rc;

use dashu_int::{IBig, UBig};
use upto_limits::{Lease, Meter};

use crate::Number::Small;
use crate::combinatorics::{binomial, factorial, fib_pair, rising_product};
use crate::product_cost;
use crate::{Function, MAX_BITS, Number, Result};

/// How many values of each function are kept: enough for the calls in one formula.
const KEPT: usize = 16;
/// Below these, computing afresh is as quick as looking.
const LEAST_POWER_BITS: u64 = 1024;
const LEAST_FACTORS: i64 = 16;
const LEAST_FIBONACCI: i64 = 2048;

/// The latest values of one function, the newest first.
struct Recent<K, V> {
    entries: VecDeque<(K, V, Lease)>,
}

impl<K: PartialEq, V> Recent<K, V> {
    fn new() -> Self {
        Self { entries: VecDeque::new() }
    }

    fn nearest(&self, within: i64, distance: impl Fn(&K) -> Option<i64>) -> Option<(&K, &V)> {
        let measured = self.entries.iter().filter_map(|(key, value, _)| Some((distance(key)?, key, value)));
        measured.filter(|entry| entry.0 <= within).min_by_key(|entry| entry.0).map(|(_, key, value)| (key, value))
    }

    /// Keeps nothing when memory is short.
    fn keep(&mut self, key: K, value: V, bytes: u64, meter: &Meter) {
        self.entries.retain(|entry| entry.0 != key);
        self.entries.truncate(KEPT - 1);
        if bytes < meter.memory().available() / 256
            && let Ok(lease) = meter.memory().lease(bytes)
        {
            self.entries.push_front((key, value, lease));
        }
    }
}

/// The latest few values of each of these functions.
pub struct Nearby {
    meter: Rc<Meter>,
    powers: Recent<(Number, i64), Number>,
    factorials: Recent<i64, Number>,
    binomials: Recent<(i64, i64), Number>,
    /// Each number with the next.
    fibonacci: Recent<i64, (IBig, IBig)>,
}

impl Nearby {
    /// It starts with no values. Its work and memory count against `meter`.
    pub fn new(meter: Rc<Meter>) -> Self {
        let (powers, factorials, binomials) = (Recent::new(), Recent::new(), Recent::new());
        Self { meter, powers, factorials, binomials, fibonacci: Recent::new() }
    }

    /// `None` leaves the call to the calculator.
    #[inline]
    pub fn apply(&mut self, function: Function, args: &[Number]) -> Option<Result<Number>> {
        let fits = |n: i64| (n as u64).saturating_mul(Small(n).bits()) <= MAX_BITS;
        Some(match (function, args) {
            (Function::Power, [base, Small(exponent @ 16..)]) if !matches!(base, Small(-1..=1)) => {
                let bits = base.bits().saturating_mul(*exponent as u64);
                // A surd's powers can grow several times faster than `bits` suggests, so its limit is lower.
                let (least, most) = match base {
                    Number::Surd(_) => (0, MAX_BITS / 16),
                    _ => (LEAST_POWER_BITS, MAX_BITS / 2),
                };
                return (least..=most).contains(&bits).then(|| self.power(base, *exponent));
            }
            (Function::Factorial, &[Small(n @ LEAST_FACTORS..)]) if fits(n) => self.factorial(n),
            (Function::Binomial, &[Small(n), Small(k @ LEAST_FACTORS..)])
                if k <= n.saturating_sub(LEAST_FACTORS) && fits(n) =>
            {
                self.binomial(n, k.min(n - k))
            }
            (Function::Fib | Function::Lucas, &[Small(n @ LEAST_FIBONACCI..)]) if n as u64 <= MAX_BITS => self
                .fib_pair(n)
                .map(|(this, next)| if function == Function::Fib { this } else { next * 2u8 - this }.into()),
            _ => return None,
        })
    }

    fn power(&mut self, base: &Number, exponent: i64) -> Result<Number> {
        self.meter.spend(product_cost(base.bits() * exponent as u64))?;
        let afresh = |exponent: i64| base.power(&exponent.into());
        let near = self.powers.nearest(exponent / 8, |(other, at)| (other == base).then(|| (exponent - at).abs()));
        let value = match near {
            // A power of a power of 2 is a shift, which is quicker afresh.
            _ if matches!(base, Small(base) if base.count_ones() == 1) => return afresh(exponent),
            Some((&(_, at), value)) if at == exponent => value.clone(),
            Some((&(_, at), value)) if at < exponent => value.times(&afresh(exponent - at)?)?,
            Some((&(_, at), value)) => value.over(&afresh(at - exponent)?)?,
            None => afresh(exponent)?,
        };
        self.powers.keep((base.clone(), exponent), value.clone(), value.heap_bytes() + base.heap_bytes(), &self.meter);
        Ok(value)
    }

    /// `value` times `a!/b!` for each pair `(a, b)`, where that is an integer.
    fn rescaled(&self, value: &Number, pairs: &[(i64, i64)]) -> Result<Number> {
        let (mut above, mut below) = (UBig::ONE, UBig::ONE);
        for &(a, b) in pairs {
            let between = rising_product(&UBig::from(a.min(b) as u64 + 1), a.abs_diff(b), &self.meter)?;
            *(if a > b { &mut above } else { &mut below }) *= between;
        }
        self.meter.spend(value.bits() / 32)?;
        let product = match value {
            Number::Big(value) => &**value * above,
            _ => value.integer().expect("factorials and binomials are integers") * above,
        };
        Ok(if below.is_one() { product } else { product / below }.into())
    }

    fn factorial(&mut self, n: i64) -> Result<Number> {
        let value = match self.factorials.nearest(n / 4, |at| Some((n - at).abs())) {
            Some((&at, value)) if at == n => value.clone(),
            Some((&at, value)) => self.rescaled(value, &[(n, at)])?,
            None => factorial(&UBig::from(n as u64), &self.meter)?.into(),
        };
        self.factorials.keep(n, value.clone(), value.heap_bytes(), &self.meter);
        Ok(value)
    }

    fn binomial(&mut self, n: i64, k: i64) -> Result<Number> {
        let value = match self.binomials.nearest(k / 4, |(m, j)| Some((n - m).abs() + (k - j).abs())) {
            Some((&(m, j), value)) => self.rescaled(value, &[(n, m), (j, k), (m - j, n - k)])?,
            None => binomial(n.into(), k.into(), &self.meter)?.into(),
        };
        self.binomials.keep((n, k), value.clone(), value.heap_bytes(), &self.meter);
        Ok(value)
    }

    fn fib_pair(&mut self, n: i64) -> Result<(IBig, IBig)> {
        self.meter.spend(n as u64 / 32)?;
        let pair = match self.fibonacci.nearest(n / 16, |at| Some((n - at).abs())) {
            Some((&at, pair)) if at == n => pair.clone(),
            Some((&at, (this, next))) if at + 1 == n => (next.clone(), this + next),
            Some((&at, (this, next))) => {
                // fib(a + d) = fib(d)*fib(a + 1) + fib(d - 1)*fib(a), for d of either sign.
                let (step, after) = fib_pair(&(n - at).into(), &self.meter)?;
                (&step * next + (&after - &step) * this, after * next + step * this)
            }
            None => fib_pair(&n.into(), &self.meter)?,
        };
        self.fibonacci.keep(n, pair.clone(), n as u64 / 4, &self.meter);
        Ok(pair)
    }
}
