//! One thread's access to a game solver. With an answer the solver may give a *run*: its values at neighbouring
//! positions, or a box of *bits*. Compiled code then reads those directly without another call.

use upto_games::{Bits, GameReader, Run};
use upto_limits::{Halt, Meter};

/// A query with more arguments is not put to a solver.
pub(crate) const MOST_ARGUMENTS: usize = 8;

#[repr(C)]
pub(crate) struct SolverAccess {
    /// The arguments at the start of the run. Along it only the last changes.
    pub start: [i64; MOST_ARGUMENTS],
    pub length: usize,
    /// Borrowed from `reader`, which only [`SolverAccess::ask`] touches.
    pub values: *const u16,
    /// Of the box, for each heap. The first side is 0 if there is none. Its parameters are those of `start`.
    pub sides: [usize; MOST_ARGUMENTS],
    pub strides: [usize; MOST_ARGUMENTS],
    /// Borrowed as `values` is.
    pub bits: *const u64,
    arity: usize,
    reader: GameReader,
}

impl SolverAccess {
    pub fn new(reader: GameReader, arity: usize) -> Self {
        Self {
            start: [0; MOST_ARGUMENTS],
            length: 0,
            values: std::ptr::null(),
            sides: [0; MOST_ARGUMENTS],
            strides: [0; MOST_ARGUMENTS],
            bits: std::ptr::null(),
            arity,
            reader,
        }
    }

    /// The solver's answer, if it has one, at the arguments in `words`. Unless `are_wide`, only the low half of each
    /// word is read, since narrow code writes no more.
    #[inline]
    pub fn ask(&mut self, words: &[i128], are_wide: bool, meter: &Meter) -> Result<Option<i64>, Halt> {
        (self.length, self.sides[0]) = (0, 0);
        let Some(args) = self.start.get_mut(..self.arity) else { return Ok(None) };
        for (arg, &word) in args.iter_mut().zip(words) {
            *arg = word as i64;
            if are_wide && word != i128::from(*arg) {
                return Ok(None);
            }
        }
        let answer = self.reader.get(args, meter)?;
        if let Some(Run { first, values }) = answer.and_then(|_| self.reader.run(args)) {
            (args[self.arity - 1], self.length, self.values) = (first, values.len(), values.as_ptr());
        } else if let Some(Bits { sides, strides, words }) = answer.and_then(|_| self.reader.bits()) {
            self.sides[..sides.len()].copy_from_slice(sides);
            self.strides[..sides.len()].copy_from_slice(strides);
            self.bits = words.as_ptr();
        }
        Ok(answer)
    }
}
