//! Calls over an interval.
//!
//! A call with arguments of a definition that does not recur is evaluated in place. Any other is given a variable of
//! its own: its first varying integer argument, the *pivot*. The result is then a band in that variable, which is
//! remembered for other callers, and the pivot is substituted into it. If the body asks for a *cut* of the interval in
//! two, or for a split into residue classes, it is run on each piece and the results are joined. A *hint* says where a
//! cut might make a result sharper, and has no bearing on soundness.
//!
//! A call that meets itself while under way is undecided, so no result is ever used to prove itself.

use std::rc::Rc;

use upto_lang::DefId;
use upto_number::Function;

use crate::band::{Band, Field, Interval};
use crate::evaluate::{Evaluator, Scope, Step, Stop, Task, or_undecided};
use crate::int::Int;
use crate::join::join;
use crate::memo::{Call, Recalled, Site, Summary};
use crate::structure::Shape;
use crate::value::{Abstract, UNSET};

/// The stack grows on the heap by this much, when less than `STACK_MARGIN` is left.
const STACK_SEGMENT: usize = 4 << 20;
const STACK_MARGIN: usize = 1 << 20;
const STEPS_PER_RUN: u64 = 60;

type Piece = (Interval, Summary);

impl Evaluator<'_> {
    pub fn call(&mut self, site: Site, id: DefId, mut args: Vec<Abstract>) -> Step<Abstract> {
        if stacker::remaining_stack().is_some_and(|left| left < STACK_MARGIN) {
            self.stack.resize(self.stack.bytes() + STACK_SEGMENT as u64)?;
            let result = stacker::grow(STACK_SEGMENT, || self.call(site, id, args));
            self.stack.resize(self.stack.bytes() - STACK_SEGMENT as u64)?;
            return result;
        }
        let (program, definition) = (self.program, &self.program.definitions[id.0]);
        let &mut Shape { recurs, accumulator } = self.shapes.entry(id).or_insert_with(|| Shape::of(program, id));
        if !recurs && !args.is_empty() {
            args.resize(definition.frame.len(), UNSET);
            return self.eval(&definition.body, &mut args);
        }
        // A parameter p is an accumulator if f(.., p) = p + f(.., 0).
        // Taking it out of the call reorders additions. With a square root in the total, that could hide
        // a sum of unrelated roots, which is an error.
        let is_rational =
            |total: &Abstract| total.band(&self.scope.over).is_some_and(|band| band.field < Field::Quadratic);
        match accumulator.filter(|&slot| is_rational(&args[slot])) {
            Some(slot) => {
                let total = std::mem::replace(&mut args[slot], 0.into());
                let rest = self.call_over(site, id, args)?;
                self.apply(Function::Add, &[total, rest])
            }
            None => self.call_over(site, id, args),
        }
    }

    fn call_over(&mut self, site: Site, id: DefId, args: Vec<Abstract>) -> Step<Abstract> {
        let (call, pivot) = or_undecided(with_own_variable(id, args))?;
        let summary = match self.memo.open(&call, site)? {
            Recalled::Found(summary) => summary,
            Recalled::UnderWay => return Err(Stop::Undecided),
            Recalled::Opened => {
                let summary = self.cover(Task::Definition(id), &call.args, &call.over, 1);
                self.memo.close(&call, summary.as_ref().ok());
                summary?
            }
        };
        self.in_own_terms(summary, pivot)
    }

    /// Turns a call's result and hint, which are in the call's own variable, into terms of the caller's.
    #[inline(never)]
    fn in_own_terms(&mut self, Summary { value, hint }: Summary, pivot: Option<Rc<Band>>) -> Step<Abstract> {
        let Some(pivot) = pivot else { return Ok(value) };
        if self.scope.hint.is_none() {
            self.scope.hint = hint.and_then(|hint| pivot.crossing(&hint)).filter(|at| self.scope.over.splits_at(at));
        }
        or_undecided(value.after(&pivot, &self.scope.over))
    }

    /// The task's value over `whole`, joined from its pieces. A claim is not cut here: its cut is returned to the
    /// caller, who can then settle the smallest sizes first. `stride` is the product of the moduli split by so far.
    pub fn cover(&mut self, task: Task, args: &[Abstract], whole: &Interval, stride: i64) -> Step<Summary> {
        let (mut pieces, mut pending) = (Vec::new(), vec![whole.clone()]);
        while let Some(over) = pending.pop() {
            let is_whole = pieces.is_empty() && pending.is_empty();
            let outer = std::mem::replace(&mut self.scope, Scope { over, hint: None, stride });
            let result = self.run(task, args, is_whole);
            let Scope { over, hint, .. } = std::mem::replace(&mut self.scope, outer);
            match (result, task) {
                (Ok(value), _) if is_whole => return Ok(Summary { value, hint }),
                (Ok(value), _) => pieces.push((over, Summary { value, hint })),
                (Err(Stop::Cut(at)), Task::Definition(_)) => {
                    let before = Interval { first: over.first, last: &at - 1 };
                    pending.extend([Interval { first: at, last: over.last }, before]);
                }
                (Err(Stop::Residues(modulus)), _) => {
                    self.cover_residues(task, args, (&over, modulus), stride, &mut pieces)?
                }
                (Err(stop), _) => return Err(stop),
            }
        }
        or_undecided(summarise(&pieces, whole))
    }

    fn run(&mut self, task: Task, args: &[Abstract], is_whole: bool) -> Step<Abstract> {
        self.meter.spend(STEPS_PER_RUN)?;
        let over = &self.scope.over;
        let narrowed = |arg: &Abstract| match is_whole {
            true => Some(arg.clone()),
            false => arg.map(&mut |band| match band.is_variable() {
                true => Some(Abstract::variable(over)),
                false => Abstract::within(Band::clone(band), over),
            }),
        };
        let mut slots = Vec::with_capacity(args.len());
        for arg in args {
            slots.push(or_undecided(narrowed(arg))?);
        }
        match task {
            Task::Definition(id) => {
                let definition = &self.program.definitions[id.0];
                slots.resize(definition.frame.len(), UNSET);
                self.eval(&definition.body, &mut slots)
            }
            Task::Claim(question) => {
                slots.resize(self.claim.frame.len(), UNSET);
                slots.swap(0, self.claim.swept()[0]);
                self.ask(question, &self.claim.domain, &mut slots).map(|()| Abstract::Truth(Some(true)))
            }
        }
    }

    /// Covers each class `x = modulus*t + remainder` with `t` as the variable.
    #[inline(never)]
    fn cover_residues(
        &mut self,
        task: Task,
        args: &[Abstract],
        (over, modulus): (&Interval, i64),
        stride: i64,
        pieces: &mut Vec<Piece>,
    ) -> Step<()> {
        let step = Int::from(modulus);
        for remainder in (0..modulus).map(Int::from) {
            let class = Interval {
                first: (&over.first - &remainder).ceil_over(&step),
                last: (&over.last - &remainder).floor_over(&step),
            };
            if class.first > class.last {
                continue;
            }
            let x = Band::line(step.clone(), remainder.clone(), Int::ONE, &class);
            let args: Vec<_> = or_undecided(args.iter().map(|arg| arg.after(&x, &class)).collect())?;
            let at = |t: Int| t * &step + &remainder;
            let Summary { value, hint } =
                self.cover(task, &args, &class, stride * modulus).map_err(|stop| match stop {
                    Stop::Cut(t) => Stop::Cut(at(t)),
                    stop => stop,
                })?;
            let value = or_undecided(x.inverse().and_then(|t| value.after(&t, &x.values())))?;
            pieces.push((x.values(), Summary { value, hint: hint.map(at) }));
        }
        Ok(())
    }
}

/// The call with its first varying integer as the variable, and that integer as a band in the caller's variable.
#[inline(never)]
fn with_own_variable(id: DefId, mut args: Vec<Abstract>) -> Option<(Rc<Call>, Option<Rc<Band>>)> {
    let mut bands = Vec::new();
    for arg in &args {
        arg.map(&mut |band| {
            bands.push(band.clone());
            Some(UNSET)
        });
    }
    let place = bands.iter().position(|band| band.field == Field::Integer);
    let pivot = place.map(|place| bands[place].clone());
    let over = pivot.as_ref().map_or(Interval::point(Int::ZERO), |pivot| pivot.values());
    // The other arguments are rewritten in terms of the pivot if it has an inverse, and else widened to constant bounds.
    let (inverse, mut places) = (pivot.as_ref().filter(|_| bands.len() > 1).and_then(|pivot| pivot.inverse()), 0..);
    let mut renamed = |band: &Rc<Band>| match &inverse {
        _ if places.next() == place => Some(Abstract::variable(&over)),
        Some(inverse) => Abstract::within(band.after(inverse), &over),
        None => Abstract::within(band.flattened(), &over),
    };
    for arg in &mut args {
        *arg = arg.map(&mut renamed)?;
    }
    Some((Rc::new(Call::new(id, over, args)), pivot))
}

/// Joins the pieces. The hint is an end of the widest piece, or that piece's own hint if the piece spans about three
/// quarters of the whole.
#[inline(never)]
fn summarise(pieces: &[Piece], whole: &Interval) -> Option<Summary> {
    let value = join(&pieces.iter().map(|(over, summary)| (over, &summary.value)).collect::<Vec<_>>(), whole)?;
    let (width, (widest, summary)) =
        pieces.iter().map(|piece| (piece.0.width(), piece)).max_by(|a, b| a.0.cmp(&b.0))?;
    let (before, after) = (&widest.first - &whole.first, &whole.last - &widest.last);
    let overlaps = |piece: &&Piece| piece.0.first <= widest.last && widest.first <= piece.0.last;
    let hint = match &summary.hint {
        Some(hint) if (&before + &after) * 3 <= width => Some(hint.clone()),
        // Residue classes interleave, so ends that lie a few residues from those of the whole are no use as a cut.
        _ if pieces.iter().filter(overlaps).count() > 1 && &before + &after < Int::from(64) => None,
        _ if before >= after => Some(widest.first.clone()),
        _ => Some(&widest.last + 1),
    };
    Some(Summary { value, hint })
}
