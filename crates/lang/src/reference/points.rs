//! The points of a claim, in the order that defines the first counterexample.
//!
//! The size of a point is the greatest of its swept variables, those with no upper end. Points are ordered by size, and
//! those of one size lexicographically, with the variables in the order declared.

use std::ops::ControlFlow::{self, Break, Continue};

use upto_number::{IBig, Number};

use super::collections::Items;
use super::{Aid, Fault, Interpreter, frame_with};
use crate::TupleShaped;
use crate::{Binding, Claim, Value};

/// What a claim does at one point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// `where` leaves the point out.
    Skipped,
    /// `holds` is true.
    Holds,
    /// `holds` is false: the point is a counterexample.
    Fails,
}

/// A fault, with the variables that had values when it came.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultAt {
    /// The values of the first variables; not of all, if the fault was in the domain.
    pub point: Vec<Value>,
    /// Why evaluation gave no value.
    pub fault: Fault,
}

type Walk<T> = Result<ControlFlow<T>, FaultAt>;
type Visit<'a, 'p, A, T> = dyn FnMut(&mut Interpreter<'p, A>, &[Value]) -> Result<ControlFlow<T>, Fault> + 'a;

/// How many variables the bindings before `level` declare.
fn declared(claim: &Claim, level: usize) -> usize {
    let count = |binding: &Binding| match binding {
        Binding::Swept { .. } => 1,
        Binding::Finite { pattern, .. } => pattern.slots().len(),
    };
    claim.domain[..level].iter().map(count).sum()
}

impl<'p, A: Aid> Interpreter<'p, A> {
    /// Evaluates `where` and then `holds` at a point, which is taken to lie in the domain.
    pub fn test(&mut self, claim: &Claim, point: &[Value]) -> Result<Outcome, Fault> {
        let frame = &mut frame_with(point, claim.frame.len());
        if let Some(filter) = &claim.filter
            && !self.evaluate(filter, frame)?.is_true()
        {
            return Ok(Outcome::Skipped);
        }
        Ok(if self.evaluate(&claim.holds, frame)?.is_true() { Outcome::Holds } else { Outcome::Fails })
    }

    /// Visits the points of one size in order. A finite claim ignores the size.
    pub fn each_point<T>(&mut self, claim: &Claim, size: &IBig, visit: &mut Visit<'_, 'p, A, T>) -> Walk<T> {
        self.descend(claim, 0, &size.clone().into(), &mut frame_with(&[], claim.frame.len()), visit)
    }

    fn descend<T>(
        &mut self,
        claim: &Claim,
        level: usize,
        size: &Number,
        frame: &mut [Value],
        visit: &mut Visit<'_, 'p, A, T>,
    ) -> Walk<T> {
        let known = if level == claim.domain.len() { claim.variables.len() } else { declared(claim, level) };
        let fault_at = |frame: &[Value], fault| FaultAt { point: frame[..known].to_vec(), fault };
        let Some(binding) = claim.domain.get(level) else {
            return visit(self, &frame[..known]).map_err(|fault| fault_at(frame, fault));
        };
        let mut items = self.candidates(binding, frame, Some(size)).map_err(|fault| fault_at(frame, fault))?;
        // The last swept variable must reach the size if no earlier one has.
        if let (Binding::Swept { slot, .. }, Items::Range(least, _)) = (binding, &mut items)
            && let Some((last, earlier)) = claim.swept().split_last()
            && last == slot
            && earlier.iter().all(|&slot| frame[slot].number() != size)
            && *least < *size
        {
            *least = size.clone();
        }
        for item in items {
            self.meter.spend(4 + item.size() / 2).map_err(|halt| fault_at(frame, halt.into()))?;
            match binding {
                Binding::Swept { slot, .. } => frame[*slot] = item,
                Binding::Finite { pattern, .. } => item.assign(pattern, frame),
            }
            if let Break(found) = self.descend(claim, level + 1, size, frame, visit)? {
                return Ok(Break(found));
            }
        }
        Ok(Continue(()))
    }

    /// The values of one binding up to `size`, ascending and distinct.
    fn candidates(&mut self, binding: &Binding, frame: &mut [Value], size: Option<&Number>) -> Result<Items, Fault> {
        Ok(match binding {
            Binding::Swept { least, .. } => Items::Range(self.evaluate(least, frame)?.number().clone(), size.cloned()),
            Binding::Finite { collection, .. } => match self.drive(|this| this.items(collection, frame))? {
                items if items.has_real() => {
                    let message = "a variable of a claim takes exact values, so that a report can name them; \
                                   number the reals, as in `i in 1..2` with `[pi, exp(1)][i]`";
                    let span = collection.children().first().map(|expr| expr.span).unwrap_or_default();
                    return Err(Fault::Undefined { message: message.into(), span });
                }
                ascending @ (Items::Range(..) | Items::Family(_)) => ascending,
                items => {
                    let mut items: Vec<Value> = items.collect();
                    items.sort();
                    items.dedup();
                    Items::Listed(items.into_iter())
                }
            },
        })
    }

    /// Whether `point` lies in the claim's domain, leaving `where` aside.
    pub fn in_domain(&mut self, claim: &Claim, point: &[Value]) -> Result<bool, Fault> {
        let frame = &mut frame_with(point, claim.frame.len());
        for binding in &claim.domain {
            let item = match binding {
                Binding::Swept { slot, .. } => point[*slot].clone(),
                Binding::Finite { pattern, .. } => pattern.gather(point),
            };
            if !self.candidates(binding, frame, None)?.includes(&item) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// A point of the given size, where `pick(count)` makes each choice by giving a number below `count`. `None` if the
    /// choices lead to no point.
    pub fn pick_point(
        &mut self,
        claim: &Claim,
        size: &IBig,
        pick: &mut dyn FnMut(u64) -> u64,
    ) -> Result<Option<Vec<Value>>, Fault> {
        let (size, swept) = (Number::from(size.clone()), claim.swept());
        let largest = (!swept.is_empty()).then(|| swept[pick(swept.len() as u64) as usize]);
        let mut frame = frame_with(&[], claim.frame.len());
        for binding in &claim.domain {
            let item = match self.candidates(binding, &mut frame, Some(&size))? {
                Items::Listed(items) if items.len() > 0 => items.as_slice()[pick(items.len() as u64) as usize].clone(),
                Items::Listed(_) | Items::Of(..) => return Ok(None),
                Items::Family(members) => members.pick(pick),
                Items::Range(low, high) => {
                    let ends = low.integer().zip(high.and_then(|high| high.integer()));
                    let Some((low, high)) = ends.filter(|(low, high)| low <= high) else { return Ok(None) };
                    let at_size = matches!(binding, Binding::Swept { slot, .. } if Some(*slot) == largest);
                    let count = u64::try_from(&high - low + 1).unwrap_or(u64::MAX);
                    Number::from(high - if at_size { 0 } else { pick(count) }).into()
                }
            };
            match binding {
                Binding::Swept { slot, .. } => frame[*slot] = item,
                Binding::Finite { pattern, .. } => item.assign(pattern, &mut frame),
            }
        }
        frame.truncate(claim.variables.len());
        Ok(Some(frame))
    }

    /// A size below which the claim has no point and its domain no error; `None` if it has no point at all.
    pub fn first_size(&mut self, claim: &Claim) -> Result<Option<IBig>, FaultAt> {
        let is_swept = |binding: &Binding| matches!(binding, Binding::Swept { .. });
        let Some(level) = claim.domain.iter().position(is_swept) else { return Ok(Some(IBig::ZERO)) };
        let known = declared(claim, level);
        let leading = Claim {
            domain: claim.domain[..level].to_vec(),
            variables: claim.variables[..known].to_vec(),
            ..claim.clone()
        };
        let mut first: Option<Number> = None;
        let _ = self.each_point::<()>(&leading, &IBig::ZERO, &mut |this, point| {
            let frame = &mut frame_with(point, claim.frame.len());
            let mut start: Option<Number> = None;
            // Bounds that use no swept variable hold for every point with these leading values.
            for binding in &claim.domain[level..] {
                let Binding::Swept { least, .. } = binding else { break };
                if (known..claim.variables.len()).any(|slot| least.uses(slot)) {
                    break;
                }
                start = start.max(Some(this.evaluate(least, frame)?.number().clone()));
            }
            first = first.take().into_iter().chain(start).min();
            Ok(Continue(()))
        })?;
        Ok(first.and_then(|size| size.integer()))
    }
}
