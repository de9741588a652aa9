//! Formal power series in one variable, with rational coefficients.
//!
//! A series is a formula, and equal formulas are one series. Its terms are computed when asked for, and kept. So the points of
//! a sweep share one expansion, and a product over `1..n` takes up that over `1..n - 1`.

mod terms;

use std::collections::HashMap;
use std::rc::Rc;

use upto_limits::{Lease, Meter};

use self::terms::Terms;
use crate::real::exact::rational_root;
use crate::{MAX_ITEMS, Number, Result, TOO_MANY_TERMS, undefined};

/// How far past the power of `x` that plainly divides it the first term of a series is sought, unless it is a polynomial.
const MOST_CANCELLED: u64 = 256;
/// A formula of up to so many parts is quick to expand again, and one of more than the second is a long sum or product.
const PARTS_OF_A_FACTOR: u64 = 16;
const PARTS_OF_A_FOLD: u64 = 64;
/// A higher order is noted as this. `u64::MAX` is for the zero series alone.
const HIGHEST_ORDER: u64 = i64::MAX as u64;
const FEWEST_TERMS_DROPPED: usize = 16;
const MOST_POWERS_DIVIDED_BY: i64 = 32;
const BYTES_OF_A_FORMULA: u64 = 320;
/// So much is kept from one coefficient to the next, or more if one alone takes much of it.
const LEAST_BYTES_KEPT: u64 = 16 << 20;

/// Which algorithms multiply and divide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speed {
    /// Term by term, as the definitions say.
    Plain,
    /// Those of fast arithmetic.
    Fast,
}

/// A series of one [`Expansions`], until that is next tidied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Series(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Formula {
    Constant(Number),
    Variable,
    Sum(Series, Series),
    Product(Series, Series),
    /// Both are divisible by `x^shift`, and the divisor by no higher power.
    Quotient {
        above: Series,
        below: Series,
        shift: u64,
    },
    /// The base starts at `x^start`, and the power with `first*x^shift`.
    Power {
        base: Series,
        exponent: Number,
        start: u64,
        first: Number,
        shift: u64,
    },
    Exp(Series),
    Log(Series),
}

struct Entry {
    formula: Formula,
    /// No term comes before `x^order`.
    order: u64,
    /// No term comes after `x^degree`; `u64::MAX` unless it is plainly a polynomial.
    degree: u64,
    /// How many parts the formula has, if `exp`, `log` and roots count as many.
    parts: u64,
    terms: Vec<Number>,
    lease: Lease,
}

/// Series, with the terms that have been computed.
pub struct Expansions {
    meter: Rc<Meter>,
    speed: Speed,
    entries: Vec<Entry>,
    known: HashMap<Formula, Series>,
    /// Whether a coefficient was asked for before, so that later ones are likely to be wanted.
    is_swept: bool,
    bytes: u64,
    bytes_when_tidied: u64,
    allowance: u64,
}

fn is_no_series<T>(what: &str) -> Result<T> {
    undefined(format!("this is no power series with rational coefficients: {what}"))
}

impl Expansions {
    /// It starts with no series. Its work and memory count against `meter`.
    pub fn new(meter: Rc<Meter>, speed: Speed) -> Self {
        let (entries, known, allowance) = (Vec::new(), HashMap::new(), LEAST_BYTES_KEPT);
        Self { meter, speed, entries, known, is_swept: false, bytes: 0, bytes_when_tidied: 0, allowance }
    }

    /// Forgets every series, if they take too much room. None may be in use.
    pub fn tidy(&mut self) {
        self.allowance = self.allowance.max(self.bytes.saturating_sub(self.bytes_when_tidied) * 4);
        if self.bytes > self.allowance {
            (self.entries, self.known, self.bytes) = Default::default();
        }
        self.bytes_when_tidied = self.bytes;
    }

    fn add(&mut self, formula: Formula, order: u64, degree: u64) -> Result<Series> {
        self.meter.spend(10)?;
        if let Some(&series) = self.known.get(&formula) {
            return Ok(series);
        }
        let (series, lease) = (Series(self.entries.len()), self.meter.memory().lease(BYTES_OF_A_FORMULA)?);
        self.bytes += BYTES_OF_A_FORMULA;
        self.known.insert(formula.clone(), series);
        let parts = |series: &Series| self.entries[series.0].parts;
        let parts = match &formula {
            Formula::Constant(_) | Formula::Variable => 0,
            Formula::Sum(a, b) | Formula::Product(a, b) | Formula::Quotient { above: a, below: b, .. } => {
                parts(a).saturating_add(parts(b))
            }
            Formula::Power { base, exponent, .. } if exponent.is_integer() => parts(base),
            Formula::Power { base: a, .. } | Formula::Exp(a) | Formula::Log(a) => {
                parts(a).saturating_add(PARTS_OF_A_FACTOR)
            }
        };
        self.entries.push(Entry { formula, order, degree, parts: parts.saturating_add(1), terms: Vec::new(), lease });
        Ok(series)
    }

    fn ends(&self, series: Series) -> (u64, u64) {
        (self.entries[series.0].order, self.entries[series.0].degree)
    }

    /// The series that is this number.
    pub fn constant(&mut self, number: &Number) -> Result<Series> {
        if number.fraction().is_none() {
            return is_no_series(&format!("it has the coefficient {}", number.abridged()));
        }
        self.add(Formula::Constant(number.clone()), if *number == Number::ZERO { u64::MAX } else { 0 }, 0)
    }

    /// `x`
    pub fn variable(&mut self) -> Result<Series> {
        self.add(Formula::Variable, 1, 1)
    }

    /// `a + b`
    pub fn sum(&mut self, a: Series, b: Series) -> Result<Series> {
        let (first, second) = (self.ends(a), self.ends(b));
        self.add(Formula::Sum(a, b), first.0.min(second.0), first.1.max(second.1))
    }

    /// `-a`
    pub fn negation(&mut self, a: Series) -> Result<Series> {
        let minus_one = self.constant(&Number::Small(-1))?;
        self.product(minus_one, a)
    }

    /// `a*b`
    pub fn product(&mut self, a: Series, b: Series) -> Result<Series> {
        // Dividing by a short series is quicker than multiplying by its reciprocal.
        if let Entry { formula: Formula::Quotient { above, below, shift: 0 }, parts: ..=PARTS_OF_A_FACTOR, .. } =
            self.entries[b.0]
        {
            let above = self.product(a, above)?;
            return self.quotient(above, below);
        }
        let (first, second) = (self.ends(a), self.ends(b));
        let order = if first.0.max(second.0) == u64::MAX { u64::MAX } else { (first.0 + second.0).min(HIGHEST_ORDER) };
        self.add(Formula::Product(a, b), order, first.1.saturating_add(second.1))
    }

    /// The exponent and coefficient of the first term before `x^end` that is not 0.
    fn first_term(&mut self, series: Series, end: u64) -> Result<Option<(u64, Number)>> {
        let (order, degree) = self.ends(series);
        let (end, mut searched) = (end.min(degree.saturating_add(1)), order);
        while searched < end {
            let length = end.min(searched.saturating_add(searched - order + 1));
            self.expand(series, length)?;
            let terms = &self.entries[series.0].terms;
            if let Some(start) = (searched..length).find(|&n| terms[n as usize] != Number::ZERO) {
                return Ok(Some((start, terms[start as usize].clone())));
            }
            searched = length;
        }
        Ok(None)
    }

    /// `None` for the zero series.
    fn leading_term(&mut self, series: Series) -> Result<Option<(u64, Number)>> {
        let (order, degree) = self.ends(series);
        let end = if degree == u64::MAX { order.saturating_add(MOST_CANCELLED + 1) } else { u64::MAX };
        match self.first_term(series, end)? {
            None if end < u64::MAX => undefined(format!(
                "a series here has no term up to the power {}, so it may be the zero series",
                end - 1
            )),
            found => Ok(found),
        }
    }

    /// `above/below`
    pub fn quotient(&mut self, above: Series, below: Series) -> Result<Series> {
        // A power of a short series has a short recurrence, though it has many terms.
        if let Formula::Power { base, exponent: Number::Small(count @ MOST_POWERS_DIVIDED_BY..), start: 0, .. } =
            self.entries[below.0].formula
        {
            let reciprocal = self.power(base, &(-count).into())?;
            return self.product(above, reciprocal);
        }
        let Some((shift, _)) = self.leading_term(below)? else { return undefined("division by the zero series") };
        if let Some((start, _)) = self.first_term(above, shift)? {
            return is_no_series(&format!("the quotient starts with the power -{}", shift - start));
        }
        let (order, degree) = self.ends(above);
        let degree = if self.ends(below).1 == shift { degree } else { u64::MAX };
        let order = if order == u64::MAX { order } else { order.saturating_sub(shift) };
        self.add(Formula::Quotient { above, below, shift }, order, degree)
    }

    /// `base^exponent`
    pub fn power(&mut self, base: Series, exponent: &Number) -> Result<Series> {
        let Some(fraction) = exponent.fraction() else { return is_no_series("its exponent is not rational") };
        if *exponent == Number::ZERO {
            return self.constant(&Number::ONE);
        }
        let (start, leading) = match (self.leading_term(base), exponent.small()) {
            (Ok(Some(term)), _) => term,
            (Ok(None), _) if exponent.signum() > 0 => return self.constant(&Number::ZERO),
            (Ok(None), _) => return undefined("division by the zero series"),
            // Products need no first term.
            (Err(crate::Failure::Undefined(_)), Some(count @ 1..)) => {
                let half = self.power(base, &(count / 2).into())?;
                let square = self.product(half, half)?;
                return if count % 2 == 1 { self.product(square, base) } else { Ok(square) };
            }
            (Err(failure), _) => return Err(failure),
        };
        let multiple = |power: u64| exponent.times(&i128::from(power).into());
        let saturated = |power: Number| power.small().map_or(HIGHEST_ORDER, i64::unsigned_abs);
        let shift = multiple(start)?;
        if !shift.is_integer() || shift.signum() < 0 {
            return is_no_series(&format!("it starts with the power {}", shift.abridged()));
        }
        let root = match exponent.is_integer() {
            true => Some(leading.clone()),
            false => rational_root(&leading, fraction.denominator()).filter(|_| leading.signum() > 0),
        };
        let Some(root) = root else {
            return is_no_series(&format!(
                "its first coefficient is ({})^({})",
                leading.abridged(),
                exponent.abridged()
            ));
        };
        let (shift, degree) = (saturated(shift), self.ends(base).1);
        let is_polynomial = degree < u64::MAX && exponent.is_integer() && exponent.signum() > 0;
        let degree =
            if is_polynomial { multiple(degree)?.small().map_or(u64::MAX, i64::unsigned_abs) } else { u64::MAX };
        let first = root.power(fraction.numerator())?;
        self.add(Formula::Power { base, exponent: exponent.clone(), start, first, shift }, shift, degree)
    }

    /// `sqrt(a)`
    pub fn sqrt(&mut self, a: Series) -> Result<Series> {
        self.power(a, &Number::ONE.over(&Number::Small(2))?)
    }

    /// `exp(a)`
    pub fn exp(&mut self, a: Series) -> Result<Series> {
        match self.first_term(a, 1)? {
            Some((_, constant)) => is_no_series(&format!("its constant term is exp({})", constant.abridged())),
            None => self.add(Formula::Exp(a), 0, u64::MAX),
        }
    }

    /// `log(a)`
    pub fn log(&mut self, a: Series) -> Result<Series> {
        match self.first_term(a, 1)?.map_or(Number::ZERO, |(_, constant)| constant) {
            Number::Small(1) => self.add(Formula::Log(a), 1, u64::MAX),
            constant => is_no_series(&format!("its constant term is log({})", constant.abridged())),
        }
    }

    /// The coefficient of `x^index`, for an integer index.
    pub fn coefficient(&mut self, series: Series, index: &Number) -> Result<Number> {
        let (order, degree) = self.ends(series);
        let place = index.integer().and_then(|index| index.try_into().ok()).unwrap_or(u64::MAX);
        if index.signum() < 0 || place < order || place > degree {
            return Ok(Number::ZERO);
        }
        if self.entries[series.0].terms.len() as u64 <= place {
            let needed = place.saturating_add(1);
            // Lengths that grow by a half or a third make a sweep cost a few times its last expansion.
            let step = if self.is_swept && needed < MAX_ITEMS { needed.next_power_of_two().div_ceil(4) } else { 1 };
            self.expand(series, needed.next_multiple_of(step))?;
        }
        self.is_swept = true;
        Ok(self.entries[series.0].terms[place as usize].clone())
    }

    /// The operands, and how many of their terms give `length` terms.
    fn operands(&self, series: Series, length: u64) -> Vec<(Series, u64)> {
        match self.entries[series.0].formula {
            _ if length <= self.entries[series.0].order => Vec::new(),
            Formula::Constant(_) | Formula::Variable => Vec::new(),
            Formula::Sum(a, b) | Formula::Product(a, b) => vec![(a, length), (b, length)],
            Formula::Quotient { above, below, shift } => vec![(above, length + shift), (below, length + shift)],
            Formula::Power { base, start, shift, .. } => vec![(base, length - shift + start)],
            Formula::Exp(a) | Formula::Log(a) => vec![(a, length)],
        }
    }

    /// Computes the first `length` terms. The stack is its own, since a long product is as deep as it has factors.
    fn expand(&mut self, series: Series, length: u64) -> Result<()> {
        let mut pending = vec![(series, length)];
        while let Some(&(series, length)) = pending.last() {
            let is_short = |&(series, length): &(Series, u64)| (self.entries[series.0].terms.len() as u64) < length;
            if length > MAX_ITEMS {
                return undefined(TOO_MANY_TERMS);
            } else if !is_short(&(series, length)) {
                pending.pop();
            } else if let Some(operand) = self.operands(series, length).into_iter().find(is_short) {
                pending.push(operand);
            } else {
                self.compute(series, length)?;
            }
        }
        Ok(())
    }

    fn compute(&mut self, series: Series, length: u64) -> Result<()> {
        let room = BYTES_OF_A_FORMULA + length * size_of::<Number>() as u64;
        let mut work = Terms { meter: &self.meter, speed: self.speed, lease: self.meter.memory().lease(2 * room)? };
        let (operands, entry, count) = (self.operands(series, length), &self.entries[series.0], length as usize);
        let operand = |place: usize| &self.entries[operands[place].0.0].terms[..operands[place].1 as usize];
        let terms = match &entry.formula {
            _ if length <= entry.order => work.each(count, |_| Ok(Number::ZERO))?,
            Formula::Constant(number) => {
                work.each(count, |n| Ok(if n == 0 { number.clone() } else { Number::ZERO }))?
            }
            Formula::Variable => work.each(count, |n| Ok(i64::from(n == 1).into()))?,
            Formula::Sum(..) => work.each(count, |n| operand(0)[n].plus(&operand(1)[n]))?,
            Formula::Product(..) => work.product(operand(0), operand(1))?,
            &Formula::Quotient { shift, .. } => {
                work.quotient(&operand(0)[shift as usize..], &operand(1)[shift as usize..])?
            }
            Formula::Power { exponent, start, first, shift, .. } => {
                let mut terms = vec![Number::ZERO; *shift as usize];
                terms.extend(work.power(&operand(0)[*start as usize..], exponent, first)?);
                terms
            }
            Formula::Exp(_) => work.exp(operand(0), &Number::ONE)?,
            Formula::Log(_) => work.log(operand(0))?,
        };
        drop(work);
        // Of a long sum or product, only the last partial result is of use again.
        for (operand, _) in operands {
            let Entry { formula, parts, terms, .. } = &self.entries[operand.0];
            let is_partial = matches!(formula, Formula::Sum(..) | Formula::Product(..) | Formula::Quotient { .. });
            if terms.len() > FEWEST_TERMS_DROPPED
                && (*parts <= PARTS_OF_A_FACTOR || (is_partial && *parts > PARTS_OF_A_FOLD))
            {
                self.keep(operand, Vec::new())?;
            }
        }
        self.keep(series, terms)
    }

    fn keep(&mut self, series: Series, terms: Vec<Number>) -> Result<()> {
        let entry = &mut self.entries[series.0];
        let bytes =
            BYTES_OF_A_FORMULA + terms.iter().map(|term| size_of::<Number>() as u64 + term.heap_bytes()).sum::<u64>();
        let before = entry.lease.bytes();
        entry.lease.resize(bytes)?;
        (entry.terms, self.bytes) = (terms, (self.bytes + entry.lease.bytes()).saturating_sub(before));
        Ok(())
    }
}
