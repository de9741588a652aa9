//! The *helpers*: Rust functions that compiled code calls. None of them panics or calls back into compiled code.

use upto_limits::Halt;
use upto_number::{Failure, Function, Listing, Number};

use crate::runtime::context::{Context, Scratch, Status};
use crate::runtime::letters::Letters;
use crate::runtime::shared::Precision;
use crate::runtime::{primes, words};

/// Takes its arguments from the context's `args`, and leaves its results in `out`. The number selects a store, a
/// built-in function or the like.
pub(crate) type Helper = extern "C" fn(&mut Context, usize) -> Status;

/// What [`narrow_builtin`] returns when it has no result. A true result of this value causes a bail, which is safe.
pub(crate) const FAILED: i64 = i64::MIN;

/// Added to a built-in's number by code that computes terms before they are asked for, and so must not wait for
/// anything slow.
pub(crate) const ONLY_IF_QUICK: usize = 1 << 16;

impl Context {
    pub(super) fn settle(&mut self, result: Result<(), Halt>) -> Status {
        result.map_or_else(|halt| self.halted(halt), |()| Status::Done)
    }

    fn refuse(&mut self, failure: Failure) -> Status {
        match failure {
            Failure::Undefined(_) | Failure::Inexact => Status::Bail,
            Failure::Halted(halt) => self.halted(halt),
        }
    }

    /// A built-in function that `words` does not answer: from the tables of primes, or else by exact arithmetic.
    #[inline(never)]
    fn work_out(&mut self, selector: usize, args: [i128; 3]) -> Result<i128, Status> {
        let (function, hurried) = (Function::ALL[selector & !ONLY_IF_QUICK], selector & ONLY_IF_QUICK != 0);
        match primes::apply(&mut self.primes, function, args, hurried) {
            Ok(Some(value)) => Ok(value.into()),
            Ok(None) if hurried => Err(Status::Bail),
            Ok(None) => self.calculate(function, args),
            Err(halt) => Err(self.halted(halt)),
        }
    }

    /// A built-in function by exact arithmetic.
    #[cold]
    fn calculate(&mut self, function: Function, args: [i128; 3]) -> Result<i128, Status> {
        let result = self.calculator.apply(function, &args.map(Number::from)[..function.arity()]);
        self.shared.assume(self.calculator.assumptions());
        let word = result.map_err(|failure| self.refuse(failure))?.integer().and_then(|big| i128::try_from(big).ok());
        word.filter(|&word| self.holds(word)).ok_or(Status::Bail)
    }

    pub(super) fn open_scratch(&mut self) -> usize {
        if self.scratch.len() == self.scratch_height {
            self.scratch.push(Scratch::default());
        }
        self.scratch_height += 1;
        self.scratch_height - 1
    }

    fn lease_scratch(&mut self, bytes: usize) -> Result<(), Halt> {
        self.scratch_lease.resize(self.scratch_lease.bytes() + bytes as u64)
    }

    fn give_list(&mut self, list: usize, width: usize) -> Status {
        let list = &self.scratch[list].list;
        (self.out[0], self.out[1]) = (list.as_ptr() as i128, (list.len() / width) as i128);
        Status::Done
    }
}

pub(crate) extern "C" fn narrow_builtin(context: &mut Context, selector: usize, a: i64, b: i64, c: i64) -> i64 {
    let function = Function::ALL[selector & !ONLY_IF_QUICK];
    let result = match words::narrow(function, a, b, c) {
        words::Answer::Value(value) => Ok(value),
        words::Answer::Overflow => Err(Status::Bail),
        words::Answer::Unknown => context.work_out(selector, [a, b, c].map(i128::from)).map(|word| word as i64),
    };
    context.failure = result.err().unwrap_or(Status::Bail) as i64;
    result.unwrap_or(FAILED)
}

pub(crate) extern "C" fn wide_builtin(context: &mut Context, selector: usize) -> Status {
    let function = Function::ALL[selector & !ONLY_IF_QUICK];
    let args = [0, 1, 2].map(|at| if at < function.arity() { context.args[at] } else { 0 });
    let result = match words::wide(function, args) {
        words::Answer::Value(value) => Ok(value),
        words::Answer::Overflow => Err(Status::Bail),
        words::Answer::Unknown => context.work_out(selector, args),
    };
    result.map(|value| context.out[0] = value).err().unwrap_or(Status::Done)
}

pub(crate) unsafe extern "C" fn is_among(sorted: *const i64, count: usize, item: i64) -> i64 {
    // SAFETY: compiled code passes one of its own constant arrays, and its length.
    unsafe { std::slice::from_raw_parts(sorted, count) }.binary_search(&item).is_ok().into()
}

pub(crate) extern "C" fn datum(context: &mut Context, data: usize) -> Status {
    let (id, data) = (data, &context.shared.plan.program.data[data]);
    let term = if let Some(word) = &data.word {
        let position = u64::try_from(context.arg(0)).ok();
        position
            .and_then(|position| context.letters.entry(id).or_insert_with(|| Letters::new(word)).term(position))
            .map(i128::from)
    } else {
        let index: Option<Vec<i64>> = (0..data.arity).map(|at| context.arg(at).try_into().ok()).collect();
        index.and_then(|index| i128::try_from(data.get(&index)?.integer()?).ok())
    };
    term.filter(|&term| context.holds(term)).map_or(Status::Bail, |term| {
        context.out[0] = term;
        Status::Done
    })
}

pub(crate) extern "C" fn recall(context: &mut Context, store: usize) -> Status {
    context.recall(store)
}

pub(crate) extern "C" fn remember(context: &mut Context, store: usize) -> Status {
    context.remember(store)
}

pub(crate) extern "C" fn first_missing(context: &mut Context, store: usize) -> Status {
    context.first_missing(store)
}

/// Gives 1 and the first place that matches the target, if the index knows it; else 0 and the place to search from.
pub(crate) extern "C" fn find_place(context: &mut Context, index: usize) -> Status {
    let index = &context.indexes[index];
    (context.out[0], context.out[1]) = index.find(context.arg(0)).map_or((0, index.next()), |place| (1, place));
    Status::Done
}

pub(crate) extern "C" fn note_place(context: &mut Context, index: usize) -> Status {
    let (place, key) = (context.arg(0), (context.arg(1) != 0).then(|| context.arg(2)));
    context.indexes[index].note(place, key);
    Status::Done
}

pub(crate) extern "C" fn ask_solver(context: &mut Context, reader: usize) -> Status {
    let are_wide = context.shared.precision == Precision::Wide;
    match context.solver_array[reader].ask(&context.args, are_wide, &context.meter) {
        Ok(Some(value)) => {
            context.out[0] = value.into();
            Status::Found
        }
        Ok(None) => Status::Done,
        Err(halt) => context.halted(halt),
    }
}

pub(crate) extern "C" fn open_listing(context: &mut Context, listing: usize) -> Status {
    let (listing, list) = (Listing::ALL[listing], context.open_scratch());
    let args = [context.arg(0), context.arg(1)];
    let mut items = std::mem::take(&mut context.scratch[list].list);
    items.clear();
    if let Some(listed) = primes::list(&mut context.primes, listing, args[0], &mut items) {
        if let Err(halt) = listed {
            return context.halted(halt);
        }
    } else if words::list(listing, args, &mut items).is_none() {
        let listed = context.calculator.list(listing, &args.map(Number::from)[..listing.arity()]);
        context.shared.assume(context.calculator.assumptions());
        match listed {
            Ok(numbers) => match numbers.iter().map(Number::small).collect() {
                Some(small) => items = small,
                None => return Status::Bail,
            },
            Err(failure) => return context.refuse(failure),
        }
    }
    context.scratch[list].list = items;
    context.give_list(list, 1)
}

pub(crate) extern "C" fn open_list(context: &mut Context, _: usize) -> Status {
    let list = context.open_scratch();
    context.scratch[list].list.clear();
    context.out[0] = list as i128;
    Status::Done
}

pub(crate) extern "C" fn push_to_list(context: &mut Context, _: usize) -> Status {
    let (list, Ok(word)) = (context.arg(0) as usize, i64::try_from(context.arg(1))) else { return Status::Bail };
    let items = &mut context.scratch[list].list;
    let grows = items.len() == items.capacity();
    items.push(word);
    let bytes = items.capacity() * 24;
    let leased = if grows { context.lease_scratch(bytes) } else { Ok(()) };
    context.settle(leased)
}

pub(crate) extern "C" fn sort_list(context: &mut Context, width: usize) -> Status {
    let list = context.arg(0) as usize;
    let items = &mut context.scratch[list].list;
    let mut rows: Vec<&[i64]> = items.chunks(width).collect();
    rows.sort_unstable();
    rows.dedup();
    let sorted = rows.concat();
    items.clear();
    items.extend(sorted);
    context.give_list(list, width)
}

/// Starts a mex. Gives the address and length of an array of marks, the stamp to mark with, and the array's number.
pub(crate) extern "C" fn open_marks(context: &mut Context, _: usize) -> Status {
    let (index, count) = (context.open_scratch(), context.mark_count);
    let missing = (count + 1).saturating_sub(context.scratch[index].marks.len());
    if missing > 0
        && let Err(halt) = context.lease_scratch(4 * missing)
    {
        return context.halted(halt);
    }
    let Scratch { marks, stamp, .. } = &mut context.scratch[index];
    if missing > 0 || *stamp == u32::MAX {
        (*marks, *stamp) = (vec![0; count + 1], 0);
    }
    *stamp += 1;
    context.out[..4].copy_from_slice(&[marks.as_mut_ptr() as i128, count as i128, (*stamp).into(), index as i128]);
    Status::Done
}

/// Ends a mex. If every value is marked the mex is not known, so the work is tried again with a longer array.
pub(crate) extern "C" fn least_unmarked(context: &mut Context, _: usize) -> Status {
    let Scratch { marks, stamp, .. } = &context.scratch[context.arg(0) as usize];
    match marks[..context.mark_count].iter().position(|mark| mark != stamp) {
        Some(mex) => {
            context.out[0] = mex as i128;
            Status::Done
        }
        None if context.mark_count >= 1 << 30 => Status::Bail,
        None => {
            context.mark_count *= 4;
            Status::Retry
        }
    }
}

/// Says which region of lists has no room, so that the work is tried again in a larger one.
pub(crate) extern "C" fn note_full(context: &mut Context, is_pending: usize) -> Status {
    if is_pending == 0 { &mut context.lists } else { &mut context.pending_rows }.is_full = true;
    Status::Retry
}
