//! Numbers that count digits, such as `popcount(n)` and `ilog(n, 2)`.
//!
//! No automaton relates such a number to its own digits, so its track is only a name, which linear forms may mention and
//! automata never do. What an automaton can tell is its remainder, or how it compares with a constant.

use upto_number::{IBig, UnsignedAbs};
use upto_solver::automata::{Automaton, Sign, Track};

use super::Step;
use super::cases::{Case, Given};
use super::linear::Linear;
use super::translate::{Symbol, Translator};

/// The largest constant that a count is compared with.
pub const LARGEST_CAP: u64 = 1 << 12;
const LARGEST_MODULUS: u64 = 256;
/// The most digits that are read as one digit of a larger base.
pub const LONGEST_GROUP: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Count {
    /// `power` is written as a 1 and then `stride` times so many zeros.
    Exponent { power: Track, stride: u32 },
    /// The sum of the weights of the digits, in groups from the right. Leading zeros do not count, and zero is one digit.
    DigitSum { number: Track, weights: Vec<u32>, group: usize },
    /// `number // power`, where that is a power of the base.
    Quotient { number: Track, power: Track },
}

/// What an automaton remembers of a count.
#[derive(Clone, Copy)]
enum Memory {
    Modulo(u64),
    /// A count only grows, so all from this one on are alike.
    Capped(u64),
}

impl Memory {
    fn of(self, count: u64) -> u64 {
        match self {
            Self::Modulo(modulus) => count % modulus,
            Self::Capped(cap) => count.min(cap),
        }
    }
}

/// Reads digits in groups. Where the last group ends is known only at the end, so there is one run for each number of digits
/// that the current group may have had, and the first is the one that counts.
pub type Runs<State> = [(u32, State); LONGEST_GROUP];

pub fn after_digit<State: Copy>(
    runs: Runs<State>,
    (radix, group): (u32, usize),
    digit: u32,
    take: impl Fn(State, u32) -> State,
) -> Runs<State> {
    let mut next = runs;
    next[..group].iter_mut().for_each(|run| run.0 = run.0 * radix + digit);
    next[..group].rotate_right(1);
    next[0] = (0, take(next[0].1, next[0].0));
    next
}

fn has_sign(value: IBig, sign: Sign) -> bool {
    if matches!(sign, Sign::Zero) { value.is_zero() } else { value >= IBig::ZERO }
}

fn with_value(form: &Linear, track: Track, value: u64) -> Linear {
    form.plus_times(form.coefficient(track), &(&Linear::constant(value) - &track.into()))
}

impl Translator<'_> {
    /// The count as a linear form. It must be kept with the facts about its tracks.
    pub fn count(&mut self, count: Count) -> Linear {
        let known = self.counts.iter().find(|known| *known.1 == count).map(|known| *known.0);
        let name = known.unwrap_or_else(|| self.new_track());
        self.counts.insert(name, count);
        name.into()
    }

    pub fn has_counts(&self, form: &Linear) -> bool {
        form.variables().any(|track| self.counts.contains_key(&track))
    }

    /// The numbers written as a 1 and then a multiple of `stride` zeros.
    pub fn is_power(&self, power: Track, stride: u32) -> Step<Automaton> {
        self.count_where(&Count::Exponent { power, stride }, Memory::Modulo(1), |_| true)
    }

    fn count_where(&self, count: &Count, memory: Memory, accepts: impl Fn(u64) -> bool) -> Step<Automaton> {
        let radix = self.logic.numeration().radix();
        let set = |what: String| {
            let listed = |end| (0..end).filter(|&value| accepts(value)).collect::<Vec<_>>();
            match memory {
                Memory::Modulo(modulus) => format!("{what} is in {:?} modulo {modulus}", listed(modulus)),
                Memory::Capped(cap) => format!("the lesser of {cap} and {what} is in {:?}", listed(cap + 1)),
            }
        };
        let (machine, tracks) = match *count {
            Count::Exponent { power, stride } => {
                // After the 1: the zeros in the current stride, and the strides.
                let step = |state: Option<(u32, u64)>, digits: &[u32]| match (state, digits[0]) {
                    (None, 0) => Some(None),
                    (None, 1) => Some(Some((0, 0))),
                    (Some((zeros, count)), 0) if zeros + 1 == stride => Some(Some((0, memory.of(count + 1)))),
                    (Some((zeros, count)), 0) => Some(Some((zeros + 1, count))),
                    _ => None,
                };
                let set = || set(format!("the k for which it is a 1 and then {stride}*k zeros"));
                let is_final = |state| matches!(state, Some((0, count)) if accepts(count));
                (self.logic.machine(set, (1, None), step, is_final)?, vec![power])
            }
            Count::DigitSum { number, ref weights, group } => {
                let add =
                    |sum: Option<u64>, digit: u32| memory.of(sum.unwrap_or(0) + u64::from(weights[digit as usize]));
                let take = |sum: Option<u64>, digit| (sum.is_some() || digit != 0).then(|| add(sum, digit));
                let step = |runs, digits: &[u32]| Some(after_digit(runs, (radix, group), digits[0], take));
                let set = || set(format!("the sum of its digits, in groups of {group} and weighed as {weights:?},"));
                let is_final = |runs: Runs<Option<u64>>| accepts(runs[0].1.unwrap_or(add(None, 0)));
                (self.logic.machine(set, (1, Runs::default()), step, is_final)?, vec![number])
            }
            Count::Quotient { number, power } => {
                let step = |(is_whole, quotient): (bool, u64), digits: &[u32]| match is_whole {
                    true => Some((true, quotient)),
                    false => Some((digits[1] != 0, memory.of(quotient * u64::from(radix) + u64::from(digits[0])))),
                };
                let set = || set("the first number's digits, down to the second's leading digit,".into());
                let is_final = |(is_whole, quotient)| is_whole && accepts(quotient);
                (self.logic.machine(set, (2, (false, 0)), step, is_final)?, vec![number, power])
            }
        };
        Ok(self.logic.renamed(&machine, &tracks)?)
    }

    fn cap(&self, constant: &IBig) -> Step<u64> {
        let cap = u64::try_from(constant.unsigned_abs()).ok().filter(|&size| size < LARGEST_CAP);
        cap.map_or_else(
            || self.outside("compares an exponent or a count of digits with too large a number"),
            |size| Ok(size + 1),
        )
    }

    /// As `relation`, for a form that has a count.
    pub fn relation_of_counts(&self, form: &Linear, sign: Sign) -> Step<Automaton> {
        let (terms, constant) = (form.terms(), form.constant_term());
        let Some(counts) = form.variables().map(|name| self.counts.get(&name)).collect::<Option<Vec<_>>>() else {
            return self.outside(
                "uses an exponent or a count of digits as an ordinary number; an automaton can only take its remainder, or \
                 compare it with a constant",
            );
        };
        let (name, rate) = &terms[0];
        if terms.iter().all(|term| term.1.sign() == rate.sign()) {
            // Once a count has passed the constant, the sign is settled.
            let cap = self.cap(constant)?;
            if terms.len() == 1 {
                return self
                    .count_where(counts[0], Memory::Capped(cap), |count| has_sign(rate * count + constant, sign));
            }
            return (0..=cap).try_fold(self.logic.constant(false), |some, value| {
                let has_value = self.count_where(counts[0], Memory::Capped(cap), |count| count == value)?;
                let holds = self.logic.and(&has_value, &self.relation(&with_value(form, *name, value), sign)?)?;
                Ok(self.logic.or(&some, &holds)?)
            });
        }
        match counts[..] {
            [&Count::Exponent { power, stride }, &Count::Exponent { power: other, stride: other_stride }]
                if rate * other_stride == -&terms[1].1 * stride && power != other =>
            {
                let cap = self.cap(&(constant * stride))? as i64;
                // Which of the two has begun, and how many more zeros the first has.
                let step = |(begun, lead): ([bool; 2], i64), digits: &[u32]| {
                    let lead = (lead + i64::from(begun[0]) - i64::from(begun[1])).clamp(-cap, cap);
                    Some(([0, 1].map(|place| begun[place] || digits[place] != 0), lead))
                };
                let holds = |lead: i64| has_sign(rate * lead + constant * stride, sign);
                let set = || {
                    let leads: Vec<_> = (-cap..=cap).filter(|&lead| holds(lead)).collect();
                    format!(
                        "the first number's length less the second's, kept between -{cap} and {cap}, is in {leads:?}"
                    )
                };
                let machine = self.logic.machine(set, (2, ([false; 2], 0)), step, |(_, lead)| holds(lead))?;
                Ok(self.logic.renamed(&machine, &[power, other])?)
            }
            _ => {
                self.outside("compares two counts of digits, which no automaton can; their remainders can be compared")
            }
        }
    }

    /// A number with the same remainder by `modulus`, and no count. `None` if it has none already, or that is not to be had.
    pub fn without_counts(&mut self, number: &Symbol, modulus: &Symbol) -> Step<Option<Symbol>> {
        let mut open = self.cases(number)?;
        let modulus = modulus.small().map(i64::unsigned_abs).filter(|modulus| (1..=LARGEST_MODULUS).contains(modulus));
        let applies = open.iter().all(|case| case.value.is_integer())
            && open.iter().any(|case| self.has_counts(&case.value.whole));
        let Some(modulus) = modulus.filter(|_| applies) else { return Ok(None) };
        let mut cases = Vec::new();
        while let Some(Case { given, value }) = open.pop() {
            let Some((&name, count)) = value.whole.variables().find_map(|name| self.counts.get_key_value(&name)) else {
                cases.push(Case { given, value });
                continue;
            };
            for residue in 0..modulus {
                let has_residue = self.count_where(count, Memory::Modulo(modulus), |count| count == residue)?;
                let value = with_value(&value.whole, name, residue).into();
                open.push(Case { given: Given::and(given.clone(), has_residue), value });
            }
        }
        Ok(Some(Symbol::Cases(cases)))
    }
}
