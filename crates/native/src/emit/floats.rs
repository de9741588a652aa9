//! Writes the instructions of a formula on floats, by running that formula on stand-ins for registers.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::F64;
use cranelift_codegen::ir::{AbiParam, InstBuilder, MemFlagsData, Signature, Value};
use upto_number::real::{Ball, Float};

use super::{Emitter, Int};

enum Instruction {
    Constant(f64),
    Add(Value, Value),
    Subtract(Value, Value),
    Multiply(Value, Value),
    Divide(Value, Value),
    Larger(Value, Value),
    Negate(Value),
    Abs(Value),
    Sqrt(Value),
    Call(extern "C" fn(f64) -> f64, Value),
}

/// A float of the compiled code, with the means to write an instruction.
#[derive(Clone, Copy)]
pub(super) struct Register<'w>(pub Value, &'w dyn Fn(Instruction) -> Value);

impl Register<'_> {
    fn written(self, instruction: Instruction) -> Self {
        Self(self.1(instruction), self.1)
    }
}

macro_rules! operators {
    ($($trait:ident $method:ident $instruction:ident,)*) => {$(
        impl $trait for Register<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.written(Instruction::$instruction(self.0, other.0))
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide,);

impl Neg for Register<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.written(Instruction::Negate(self.0))
    }
}

impl Float for Register<'_> {
    fn constant(self, value: f64) -> Self {
        self.written(Instruction::Constant(value))
    }

    fn abs(self) -> Self {
        self.written(Instruction::Abs(self.0))
    }

    fn sqrt(self) -> Self {
        self.written(Instruction::Sqrt(self.0))
    }

    fn larger(self, other: Self) -> Self {
        self.written(Instruction::Larger(self.0, other.0))
    }

    fn through(self, function: extern "C" fn(f64) -> f64) -> Self {
        self.written(Instruction::Call(function, self.0))
    }
}

extern "C" fn nearest_float(low: u64, high: i64) -> u64 {
    ((i128::from(high) << 64 | i128::from(low)) as f64).to_bits()
}

impl Emitter<'_, '_> {
    fn write(&mut self, instruction: Instruction) -> Value {
        match instruction {
            Instruction::Constant(value) => self.b.ins().f64const(value),
            Instruction::Add(a, b) => self.b.ins().fadd(a, b),
            Instruction::Subtract(a, b) => self.b.ins().fsub(a, b),
            Instruction::Multiply(a, b) => self.b.ins().fmul(a, b),
            Instruction::Divide(a, b) => self.b.ins().fdiv(a, b),
            Instruction::Larger(a, b) => self.b.ins().fmax(a, b),
            Instruction::Negate(a) => self.b.ins().fneg(a),
            Instruction::Abs(a) => self.b.ins().fabs(a),
            Instruction::Sqrt(a) => self.b.ins().sqrt(a),
            Instruction::Call(function, a) => {
                let mut signature = Signature::new(self.blueprint.call_conv);
                (signature.params, signature.returns) = (vec![AbiParam::new(F64)], vec![AbiParam::new(F64)]);
                let (signature, address) = (self.b.import_signature(signature), self.long(function as usize as i64));
                let call = self.b.ins().call_indirect(signature, address, &[a]);
                self.b.inst_results(call)[0]
            }
        }
    }

    /// Writes a formula on these balls.
    pub(super) fn trace<const N: usize, T>(
        &mut self,
        balls: [Ball<Value>; N],
        formula: impl FnOnce([Ball<Register>; N]) -> T,
    ) -> T {
        let this = RefCell::new(self);
        let write = |instruction| this.borrow_mut().write(instruction);
        formula(balls.map(|ball| ball.map(|value| Register(value, &write))))
    }

    pub(super) fn nearest_float(&mut self, int: Int) -> Value {
        if let Some(known) = int.known() {
            return self.b.ins().f64const(known as f64);
        }
        let value = self.value(int);
        if !self.wide {
            return self.b.ins().fcvt_from_sint(F64, value);
        }
        let (low, high) = self.b.ins().isplit(value);
        let bits = self.call_rust(nearest_float as *const (), &[low, high]);
        self.b.ins().bitcast(F64, MemFlagsData::new(), bits)
    }

    /// False if either is not a number.
    pub(super) fn is_below(&mut self, a: Value, b: Value) -> Value {
        self.b.ins().fcmp(FloatCC::LessThan, a, b)
    }

    pub(super) fn require_below(&mut self, a: Value, b: Value) {
        let is_below = self.is_below(a, b);
        let fails = self.not(is_below);
        self.bail_if(fails);
    }
}
