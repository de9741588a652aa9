//! Operators and comparisons on trends.
//!
//! Sums and rational multiples of lines are lines. So are floors and remainders, once the period clears the denominator
//! of the slope, taken relative to the divisor. Lines of different slopes keep one order past some threshold, and lines
//! of equal slope differ by something periodic.

use std::cmp::Ordering;

use upto_lang::Expr;
use upto_lang::TupleShaped;
use upto_number::{Function, RBig};

use super::trend::{Line, Trend};
use super::{Analysis, Step};

fn pairs(left: &Trend, right: &Trend) -> Vec<(Line, Line)> {
    let right = right.lines();
    left.lines().into_iter().flat_map(|a| right.iter().map(move |b| (a.clone(), b.clone()))).collect()
}

pub(super) fn sum(left: &Trend, right: &Trend) -> Trend {
    Trend::on(pairs(left, right).iter().map(|(a, b)| a.plus(b)))
}

fn scaled(trend: &Trend, factor: &RBig) -> Trend {
    Trend::on(trend.lines().iter().map(|line| line.times(factor)))
}

impl Analysis<'_> {
    pub(super) fn apply(&mut self, function: Function, args: &[Trend], place: &Expr) -> Step<Trend> {
        let is_periodic = args.iter().all(Trend::is_periodic);
        if args.iter().any(|arg| arg.known().is_none())
            && let Some(trend) = self.linear(function, args, place)?
        {
            return Ok(trend);
        }
        if is_periodic {
            return self.of_periodic(args, |args| Expr::apply(function, args));
        }
        self.refuse(place, "is not linear with a rational slope, nor a function of periodic values")
    }

    /// The trend of a function that keeps values on lines, or `None` if this is not one.
    fn linear(&mut self, function: Function, args: &[Trend], place: &Expr) -> Step<Option<Trend>> {
        use Function as F;
        let (first, last) = (&args[0], &args[args.len() - 1]);
        let (zero, two) = (Trend::Known(0.into()), RBig::from(2));
        let divisor = last.rational().filter(|divisor| *divisor != RBig::ZERO);
        Ok(Some(match (function, divisor) {
            (F::Add, _) => sum(first, last),
            (F::Subtract, _) => sum(first, &scaled(last, &RBig::NEG_ONE)),
            (F::Negate, _) => scaled(first, &RBig::NEG_ONE),
            (F::Multiply, _) => {
                let by = |factor: &Trend, other| factor.rational().map(|factor| scaled(other, &factor));
                return Ok(by(first, last).or_else(|| by(last, first)));
            }
            (F::Divide, Some(divisor)) => scaled(first, &(RBig::ONE / divisor)),
            (F::FloorDivide, Some(divisor)) => self.floor(&scaled(first, &(RBig::ONE / divisor))),
            (F::Floor, _) => self.floor(first),
            (F::Ceil, _) => scaled(&self.floor(&scaled(first, &RBig::NEG_ONE)), &RBig::NEG_ONE),
            (F::Remainder, Some(divisor)) => self.residue(first, &divisor),
            (F::Even | F::Odd, _) => {
                self.residue(first, &two);
                Trend::Periodic
            }
            (F::Power, _) if first.rational() == Some(RBig::NEG_ONE) => {
                self.residue(last, &two);
                Line::between(-1, 1).into()
            }
            (F::Gcd, Some(divisor)) => self.residue_bound(first, &divisor),
            (F::Gcd, None) if first.rational().is_some_and(|first| first != RBig::ZERO) => {
                return self.linear(function, &[last.clone(), first.clone()], place);
            }
            (F::Min | F::Max, _) => match self.compare(first, last, place)? {
                Some(order) => if order.is_lt() == (function == F::Min) { first } else { last }.clone(),
                None => first.or(last),
            },
            (F::Abs, _) => return self.linear(F::Max, &[first.clone(), scaled(first, &RBig::NEG_ONE)], place),
            (F::Sign, _) => {
                self.compare(first, &zero, place)?;
                Line::between(-1, 1).into()
            }
            _ => return Ok(None),
        }))
    }

    fn floor(&mut self, trend: &Trend) -> Trend {
        let lines = trend.lines();
        lines.iter().for_each(|line| self.make_whole(&line.slope));
        Trend::on(lines.iter().map(|line| Line { is_whole: true, ..line.plus(&Line::between(-1, 0)) }))
    }

    /// The remainder modulo `divisor`. The period is enlarged until it adds only multiples of `divisor` to the value.
    fn residue(&mut self, trend: &Trend, divisor: &RBig) -> Trend {
        let lines = trend.lines();
        lines.iter().for_each(|line| self.make_whole(&(&line.slope / divisor)));
        let line = Line::between(0, 1).times(divisor);
        Line { is_whole: line.is_whole && lines.iter().all(|line| line.is_whole), ..line }.into()
    }

    /// An integer that depends only on the remainder, and is no larger than the divisor.
    fn residue_bound(&mut self, trend: &Trend, divisor: &RBig) -> Trend {
        self.residue(trend, divisor);
        Line { is_whole: true, ..Line::between(-1, 1).times(divisor) }.into()
    }

    /// Raises the threshold until the order of two values is periodic. Returns the order if it is shown to be constant
    /// from there on.
    pub(super) fn compare(&mut self, left: &Trend, right: &Trend, place: &Expr) -> Step<Option<Ordering>> {
        if let Some((left, right)) = left.known().zip(right.known()) {
            return Ok(Some(left.cmp(right)));
        }
        if left.is_periodic() && right.is_periodic() {
            return Ok(None);
        }
        for index in 0..left.width().max(right.width()) {
            self.compare(&left.part(index), &right.part(index), place)?;
        }
        let mut orders = Vec::new();
        for (a, b) in pairs(left, right) {
            self.pay(1, place)?;
            let gap = a.minus(&b);
            if !gap.has_no_slope() {
                self.pass_zero(&gap, place)?;
            }
            orders.push(gap.slope.cmp(&RBig::ZERO));
        }
        Ok(orders.first().copied().filter(|first| first.is_ne() && orders.iter().all(|order| order == first)))
    }
}
