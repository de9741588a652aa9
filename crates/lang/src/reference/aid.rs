//! The hooks through which an interpreter can be sped up.
//!
//! [`Reference`](super::Reference) is the interpreter with [`Unaided`], whose hooks do nothing. Every cross-check takes
//! that type, so no speed-up and no compiled code can affect its answers.

use upto_limits::Halt;
use upto_number::real::Precision;
use upto_number::series::Speed;
use upto_number::{Function, Number};

use super::{Interpreter, Step};
use crate::{Callee, Expr, Value};

/// Quicker ways to the same values and the same errors. `None` always means "work it out plainly".
pub trait Aid: Sized {
    /// That at which reals are first tried.
    const PRECISION: Precision = Precision::LOWEST_IN_INTEGERS;
    /// How power series are multiplied and divided.
    const SPEED: Speed = Speed::Plain;

    /// Drops the values that it keeps which have a real, since the precision has risen.
    fn forget_reals(&mut self) {}

    /// The value of a whole expression.
    #[inline(always)]
    fn evaluate(_: &mut Interpreter<Self>, _: &Expr, _frame: &mut [Value]) -> Step<Option<Value>> {
        Ok(None)
    }

    /// The value of a built-in function.
    #[inline(always)]
    fn apply(&mut self, _: Function, _args: &[Number]) -> Option<upto_number::Result<Number>> {
        None
    }

    /// The value of a call, if it is already stored. This is tried before the memo.
    #[inline(always)]
    fn recall(&mut self, _: Callee, _args: &[Value]) -> Option<Value> {
        None
    }

    /// The value of a call that the memo lacks.
    #[inline(always)]
    fn call(_: &mut Interpreter<Self>, _: Callee, _args: &[Value]) -> Step<Option<Value>> {
        Ok(None)
    }

    /// Whether calls are worth remembering. Recursive ones must be.
    #[inline(always)]
    fn remembers(&self, _: Callee) -> bool {
        true
    }

    /// Asked when the memo is full of these calls: whether it should grow, rather than be emptied.
    fn wants_a_larger_memo<'c>(&mut self, _calls: impl Iterator<Item = (Callee, &'c [Value])>) -> bool {
        false
    }
}

/// No help at all.
pub struct Unaided;

impl Aid for Unaided {}

/// Another source of the values of calls, such as compiled code or a game solver.
pub trait Shortcuts {
    /// The value of a call, if it is known some faster way.
    fn call(&mut self, callee: Callee, args: &[Value]) -> Result<Option<Value>, Halt>;

    /// As [`Aid::remembers`].
    fn remembers(&self, _callee: Callee) -> bool {
        true
    }
}

/// With shortcuts as the only aid, everything but the calls that they answer is evaluated plainly.
impl Aid for Box<dyn Shortcuts + '_> {
    fn call(interpreter: &mut Interpreter<Self>, callee: Callee, args: &[Value]) -> Step<Option<Value>> {
        Ok(Shortcuts::call(&mut *interpreter.aid, callee, args)?)
    }

    fn remembers(&self, callee: Callee) -> bool {
        Shortcuts::remembers(&**self, callee)
    }
}
