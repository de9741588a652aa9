//! Collections, membership and comprehensions.
//!
//! A collection must have a bounded number of items. It is then a list of trends, each occurring a periodic number of
//! times, and a comprehension over it is a finite combination of trends.

use upto_lang::TupleShaped;
use upto_lang::{Clause, Collection, Expr, Fold, Reducer};
use upto_number::{Function, IBig};

use super::arithmetic::sum;
use super::trend::{Line, Trend};
use super::{Analysis, Step};

/// A longer range is not written out, but treated as one trend that occurs many times.
const MOST_UNROLLED: i64 = 4096;

/// How many times an item occurs in a collection. The count is periodic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Times {
    Once,
    AtMost(IBig),
}

impl Times {
    fn most(&self) -> IBig {
        if let Self::AtMost(most) = self { most.clone() } else { IBig::ONE }
    }

    fn within(&self, outer: &Self) -> Self {
        if *outer == Self::Once { self.clone() } else { Self::AtMost(self.most() * outer.most()) }
    }
}

const PERHAPS: Times = Times::AtMost(IBig::ONE);

type Items = Vec<(Trend, Times)>;

impl Analysis<'_> {
    pub(super) fn items(&mut self, collection: &Collection, frame: &mut [Trend], place: &Expr) -> Step<Items> {
        let items: Vec<Trend> = match collection {
            Collection::Range(low, Some(high)) => return self.range([low, high], frame),
            Collection::Items(_) | Collection::Family(..) | Collection::Period(..) => {
                return self.refuse(place, "uses lists");
            }
            Collection::Set(items) => self.trends(items, frame)?,
            Collection::Values(id) => {
                self.program.data[id.0].terms.iter().map(|term| Trend::Known(term.clone().into())).collect()
            }
            Collection::Indices(id) => self.program.data[id.0].indices().map(Trend::Known).collect(),
            Collection::Let(pattern, value, body) => {
                self.trend(value, frame)?.assign(pattern, frame);
                return self.items(body, frame, place);
            }
            Collection::If(condition, branches) => {
                if let Trend::Known(condition) = self.trend(condition, frame)? {
                    return self.items(&branches[usize::from(!condition.is_true())], frame, place);
                }
                let both = [self.items(&branches[0], frame, place)?, self.items(&branches[1], frame, place)?];
                return Ok(both.into_iter().flatten().map(|(item, times)| (item, times.within(&PERHAPS))).collect());
            }
            Collection::Listing(listing, args) => {
                let known = |arg: &Trend| arg.known().map(|value| value.number().clone());
                let numbers: Option<Vec<_>> = self.trends(args, frame)?.iter().map(known).collect();
                let mut calculator = upto_number::Calculator::new(self.meter.with_steps(1_000_000).into());
                match numbers.and_then(|numbers| calculator.list(*listing, &numbers).ok()) {
                    Some(list) if calculator.assumptions().is_empty() => {
                        list.into_iter().map(|item| Trend::Known(item.into())).collect()
                    }
                    _ => {
                        return self
                            .refuse(&args[0], &format!("is not a small constant, as `{}` needs", listing.name()));
                    }
                }
            }
            Collection::Range(_, None) | Collection::Options(..) => {
                return self.refuse(place, "runs through a collection of no bounded size");
            }
        };
        self.pay(items.len() as u64, place)?;
        Ok(items.into_iter().map(|item| (item, Times::Once)).collect())
    }

    /// If both ends of a range have the same slope, its length is periodic and each of its items has that slope.
    fn range(&mut self, ends: [&Expr; 2], frame: &mut [Trend]) -> Step<Items> {
        let (low, high) = (self.trend(ends[0], frame)?, self.trend(ends[1], frame)?);
        let small = |end: &Trend| end.known()?.small();
        if let Some((low, high)) = small(&low).zip(small(&high))
            && high.saturating_sub(low) < MOST_UNROLLED
        {
            return Ok((low..=high).map(|item| (Trend::Known(item.into()), Times::Once)).collect());
        }
        if let ([low], [high]) = (&low.lines()[..], &high.lines()[..])
            && low.slope == high.slope
            && let Some((_, longest)) = high.minus(low).band
        {
            self.make_whole(&low.slope);
            let times = Times::AtMost((longest.floor() + IBig::ONE).max(IBig::ONE));
            return Ok(vec![(Line { is_whole: true, ..low.hull(high) }.into(), times)]);
        }
        self.refuse(ends[usize::from(high.known().is_none())], "ends a range of no bounded length")
    }

    pub(super) fn membership(
        &mut self,
        item: &Trend,
        collection: &Collection,
        frame: &mut [Trend],
        place: &Expr,
    ) -> Step<Trend> {
        let mut is_outside = true;
        if let Collection::Range(low, high) = collection {
            item.lines().iter().for_each(|line| self.make_whole(&line.slope));
            is_outside = false;
            for (index, end) in std::iter::once(low).chain(high).enumerate() {
                let end = self.trend(end, frame)?;
                end.lines().iter().for_each(|line| self.make_whole(&line.slope));
                is_outside |=
                    self.compare(item, &end, place)?.is_some_and(|order| [order.is_lt(), order.is_gt()][index]);
            }
        } else {
            for (member, _) in self.items(collection, frame, place)? {
                is_outside &= self.compare(item, &member, place)?.is_some_and(|order| order.is_ne());
            }
        }
        Ok(if is_outside { Trend::Known(false.into()) } else { Trend::Periodic })
    }

    fn terms(&mut self, clauses: &[Clause], body: &Expr, times: Times, frame: &mut [Trend]) -> Step<Items> {
        self.pay(1, body)?;
        self.depth += 1;
        let mut terms = Vec::new();
        match clauses {
            [] => terms.push((self.trend(body, frame)?, times)),
            [Clause::If(condition), rest @ ..] => match self.trend(condition, frame)? {
                Trend::Known(condition) if condition.is_true() => terms = self.terms(rest, body, times, frame)?,
                Trend::Known(_) => {}
                _ => terms = self.terms(rest, body, times.within(&PERHAPS), frame)?,
            },
            [Clause::For(pattern, collection), rest @ ..] => {
                let mut lease = self.meter.memory().empty_lease();
                for (item, each) in self.items(collection, frame, body)? {
                    item.assign(pattern, frame);
                    terms.extend(self.terms(rest, body, each.within(&times), frame)?);
                    lease.cover(terms.len() as u64 / 256 * (96 << 10))?;
                }
            }
        }
        self.depth -= 1;
        Ok(terms)
    }

    pub(super) fn fold(&mut self, fold: &Fold, frame: &mut [Trend], place: &Expr) -> Step<Trend> {
        if let Reducer::Nth(index) = &fold.reducer
            && !self.trend(index, frame)?.is_periodic()
        {
            return self.refuse(index, "is an index that grows");
        }
        let terms = self.terms(&fold.clauses, &fold.body, Times::Once, frame)?;
        let is_periodic = terms.iter().all(|(term, _)| term.is_periodic());
        match fold.reducer {
            Reducer::Any | Reducer::All => Ok(Trend::Periodic),
            Reducer::Count | Reducer::Mex if is_periodic => {
                Ok(Line::between(0, terms.iter().map(|(_, times)| times.most()).sum::<IBig>()).into())
            }
            Reducer::Nth(_) => self.one_of(&terms, place),
            Reducer::Combine(Function::Min | Function::Max) => {
                let extreme = self.one_of(&terms, place)?;
                self.compare(&extreme, &extreme, place)?;
                Ok(extreme)
            }
            Reducer::Combine(Function::Add) => self.total(terms, place),
            Reducer::Combine(function) if is_periodic && terms.iter().all(|(_, times)| *times == Times::Once) => {
                let start = Reducer::identity(function).map_or(Trend::Periodic, |start| Trend::Known(start.into()));
                terms.into_iter().try_fold(start, |so_far, (term, _)| self.apply(function, &[so_far, term], place))
            }
            _ if is_periodic => Ok(Trend::Periodic),
            _ => self.refuse(place, "combines growing values other than by a sum, a minimum or a maximum"),
        }
    }

    fn one_of(&self, terms: &Items, place: &Expr) -> Step<Trend> {
        let Some((first, _)) = terms.first() else { return Ok(Trend::Periodic) };
        terms.iter().try_fold(first.clone(), |so_far, (term, _)| self.kept_small(so_far.or(term), place))
    }

    fn total(&mut self, terms: Items, place: &Expr) -> Step<Trend> {
        let zero = Trend::Known(0.into());
        terms.into_iter().try_fold(zero.clone(), |total, (term, times)| {
            self.pay(1, place)?;
            let share = match times {
                Times::Once => term,
                Times::AtMost(most) if most.is_one() || term.is_periodic() => {
                    Trend::on(term.lines().iter().map(|line| line.times(&most.clone().into()))).or(&zero)
                }
                Times::AtMost(_) => {
                    return self.refuse(place, "adds growing values over a range that is long or moves");
                }
            };
            self.kept_small(sum(&total, &share), place)
        })
    }
}
