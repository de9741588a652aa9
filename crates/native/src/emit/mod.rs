//! From typed expressions to Cranelift's instructions.
//!
//! Compiled code never reports an error itself. Whatever it cannot do (an overflow, a division by
//! zero, a fraction where it expects an integer) returns [`Status::Bail`], and exact evaluation
//! then decides the point.
//!
//! The methods here write code; their comments mostly say what that code does when it runs. To *leave* is to return a
//! status from the compiled function. A method returns `None` when the code that it wrote has left, or jumped away, on
//! every path, so that nothing may be written after it.

mod ball_chains;
mod builtins;
mod calls;
mod collections;
mod entries;
mod expr;
mod facts;
mod floats;
mod folds;
mod games;
mod in_step;
mod int;
mod lists;
mod num;
mod primes;
mod reals;
mod residues;
mod searches;
mod stored;
mod stride;
mod val;

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64, I128};
use cranelift_codegen::ir::{AbiParam, Block, FuncRef, InstBuilder, MemFlagsData, Signature, Type, Value};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, Variable};
use upto_plan::Plan;

pub use self::entries::runs_through_a_family;
use self::int::Int;
use self::val::Val;
use crate::runtime::context::{Context, Status, WORD_BYTES};
use crate::runtime::shared::{Layout, Precision};
use crate::runtime::store::StoreSpec;

const TRUSTED: MemFlagsData = MemFlagsData::trusted();
/// For what stays the same while compiled code runs.
const FIXED: MemFlagsData = TRUSTED.with_readonly().with_can_move();

pub(crate) struct Emitter<'a, 'b> {
    b: FunctionBuilder<'b>,
    blueprint: &'a Blueprint<'a>,
    plan: &'a Plan,
    /// The function that computes a missing value, for each store.
    table_fillers: Vec<FuncRef>,
    /// Arrays whose addresses the code holds.
    arrays: &'b mut Vec<Box<[i64]>>,
    context: Value,
    /// The block that returns the status given to it.
    exit: Block,
    /// Added to each status that leaves from the code being written.
    exit_flag: i64,
    /// Set in code that computes terms before they are asked for, and so gives up at any loop, game or missing value.
    speculating: bool,
    /// In such code: terms of chains that need no look-up, each with its store and its index.
    terms_at_hand: Vec<(usize, Int, Int)>,
    /// In such code: how many rows some dense tables had when its loop began. They never have fewer.
    rows_at_hand: Vec<(usize, Value)>,
    /// How many recursions that run as loops the code in hand lies in.
    enclosing_loops: usize,
    frame: Vec<Option<Val>>,
    frame_types: &'a [upto_lang::Type],
    /// How many places in the code so far may leave a new list behind.
    makers_of_lists: usize,
    /// In a comprehension whose items have lists: where those that it has taken end.
    top_of_kept_lists: Option<Variable>,
    bodies: ball_chains::OpenBodies,
    facts: facts::Facts,
    wide: bool,
    word: Type,
}

impl<'a, 'b> Emitter<'a, 'b> {
    /// Starts a function whose first parameter is the context, and returns the other parameters.
    pub(crate) fn new(
        mut b: FunctionBuilder<'b>,
        blueprint: &'a Blueprint<'a>,
        table_fillers: Vec<FuncRef>,
        arrays: &'b mut Vec<Box<[i64]>>,
    ) -> (Self, Vec<Value>) {
        let (entry, exit) = (b.create_block(), b.create_block());
        b.append_block_params_for_function_params(entry);
        b.append_block_param(exit, I64);
        b.set_cold_block(exit);
        b.switch_to_block(entry);
        let mut params = b.block_params(entry).to_vec();
        let context = params.remove(0);
        let wide = blueprint.precision == Precision::Wide;
        let (plan, word) = (blueprint.plan, if wide { I128 } else { I64 });
        (
            Self {
                b,
                blueprint,
                plan,
                table_fillers,
                arrays,
                context,
                exit,
                exit_flag: 0,
                speculating: false,
                terms_at_hand: Vec::new(),
                rows_at_hand: Vec::new(),
                enclosing_loops: 0,
                frame: Vec::new(),
                frame_types: &plan.claim.frame,
                makers_of_lists: 0,
                top_of_kept_lists: None,
                bodies: Default::default(),
                facts: facts::Facts::default(),
                wide,
                word,
            },
            params,
        )
    }

    pub(crate) fn finish(mut self) -> FunctionBuilder<'b> {
        self.enter(self.exit);
        let mut results = self.b.block_params(self.exit).to_vec();
        if self.b.func.signature.returns.len() == 2 {
            results.push(self.value(Int::constant(0)));
        }
        self.b.ins().return_(&results);
        self.b.seal_all_blocks();
        self.b
    }

    fn long(&mut self, value: i64) -> Value {
        self.b.ins().iconst(I64, value)
    }

    fn truth(&mut self, value: bool) -> Value {
        self.b.ins().iconst(I8, i64::from(value))
    }

    /// Ends this block with a jump to a new one, and goes on there.
    fn next_block(&mut self) -> Block {
        let block = self.block();
        self.jump(block);
        self.enter(block);
        block
    }

    /// Branches to `block` if `condition` holds, and else goes on.
    fn branch_off(&mut self, condition: Value, block: Block) {
        let next = self.block();
        self.fork(condition, block, next);
        self.enter(next);
    }

    /// Writes code that runs only if `condition` holds, and then goes on. `rare` code is placed out of the way.
    fn when(&mut self, condition: Value, rare: bool, code: impl FnOnce(&mut Self) -> Option<()>) {
        let (inside, after) = (self.block(), self.block());
        if rare {
            self.b.set_cold_block(inside);
        }
        self.fork(condition, inside, after);
        self.enter(inside);
        let was_rare = self.facts.rare;
        self.facts.rare |= rare;
        if code(self).is_some() {
            self.jump(after);
        }
        self.facts.rare = was_rare;
        self.enter(after);
    }

    fn leave<T>(&mut self, status: Status) -> Option<T> {
        let status = self.long(status as i64);
        self.leave_with(status)
    }

    fn leave_with<T>(&mut self, status: Value) -> Option<T> {
        let flag = self.long(self.exit_flag);
        let status = self.b.ins().bor(status, flag);
        self.b.ins().jump(self.exit, &[status.into()]);
        None
    }

    fn bail<T>(&mut self) -> Option<T> {
        self.leave(Status::Bail)
    }

    fn leave_if(&mut self, condition: Value, status: Status) {
        self.when(condition, true, |this| this.leave(status));
    }

    fn bail_if(&mut self, condition: Value) {
        self.leave_if(condition, Status::Bail);
    }

    /// Leaves with the status, unless it is `Done`.
    fn propagate(&mut self, status: Value) {
        self.when(status, true, |this| this.leave_with(status));
    }

    fn poll_stop(&mut self) {
        let flag = self.b.ins().load(I64, FIXED, self.context, offset_of!(Context, stop) as i32);
        let raised = self.b.ins().atomic_load(I8, TRUSTED, flag);
        self.leave_if(raised, Status::Stopped);
    }

    /// Polls the stop flag and answers the roll call, with one test unless either is due. The second poll is for a stop
    /// that came just before the flag was lowered.
    fn poll_between_points(&mut self) {
        let flag = self.b.ins().load(I64, FIXED, self.context, offset_of!(Context, flag_between_points) as i32);
        let raised = self.b.ins().atomic_load(I8, TRUSTED, flag);
        self.when(raised, true, |this| {
            this.poll_stop();
            let lowered = this.b.ins().iconst(I8, 0);
            this.b.ins().atomic_store(TRUSTED, lowered, flag);
            this.poll_stop();
            Some(())
        });
    }

    fn load_field(&mut self, offset: usize) -> Value {
        self.b.ins().load(I64, TRUSTED, self.context, offset as i32)
    }

    fn store_field(&mut self, offset: usize, value: Value) {
        self.b.ins().store(TRUSTED, value, self.context, offset as i32);
    }

    /// Fills one of the context's arrays of words.
    fn store_words(&mut self, offset: usize, words: &[Int]) {
        for (index, &word) in words.iter().enumerate() {
            let value = self.value(word);
            self.store_field(offset + index * WORD_BYTES, value);
        }
    }

    fn load_words(&mut self, offset: usize, count: usize) -> Vec<Int> {
        let load = |index| {
            let value = self.b.ins().load(self.word, TRUSTED, self.context, (offset + index * WORD_BYTES) as i32);
            self.unknown(value)
        };
        (0..count).map(load).collect()
    }

    /// Calls an `extern "C"` function from 64-bit integers to one.
    fn call_rust(&mut self, function: *const (), args: &[Value]) -> Value {
        let mut signature = Signature::new(self.blueprint.call_conv);
        signature.params = vec![AbiParam::new(I64); args.len()];
        signature.returns.push(AbiParam::new(I64));
        let (signature, address) = (self.b.import_signature(signature), self.long(function as i64));
        let call = self.b.ins().call_indirect(signature, address, args);
        self.b.inst_results(call)[0]
    }

    /// Calls a helper with `words` in the context's arguments, and gives its status.
    fn call_helper(&mut self, helper: crate::runtime::helpers::Helper, selector: usize, words: &[Int]) -> Value {
        self.store_words(offset_of!(Context, args), words);
        let selector = self.long(selector as i64);
        self.call_rust(helper as *const (), &[self.context, selector])
    }

    /// Calls a helper, leaves if it fails, and gives `count` words of its result.
    fn ask_helper(
        &mut self,
        helper: crate::runtime::helpers::Helper,
        selector: usize,
        words: &[Int],
        count: usize,
    ) -> Vec<Int> {
        let status = self.call_helper(helper, selector, words);
        self.propagate(status);
        self.load_words(offset_of!(Context, out), count)
    }

    fn is_status(&mut self, status: Value, wanted: Status) -> Value {
        self.b.ins().icmp_imm_s(IntCC::Equal, status, wanted as i64)
    }

    /// The word of an array of bits that holds this place, shifted so that the bit at the place is the lowest.
    fn bits_from(&mut self, address: Value, place: Value) -> Value {
        let [six, three] = [6, 3].map(|shift| self.long(shift));
        let word = self.b.ins().ushr(place, six);
        let offset = self.b.ins().ishl(word, three);
        let address = self.b.ins().iadd(address, offset);
        let word = self.b.ins().load(I64, MemFlagsData::new().with_notrap(), address, 0);
        // The shift is modulo 64.
        self.b.ins().ushr(word, place)
    }

    /// The address of an array that lives as long as the code.
    fn array(&mut self, items: Vec<i64>) -> Value {
        let address = self.address_of(items);
        self.long(address)
    }

    fn address_of(&mut self, items: Vec<i64>) -> i64 {
        self.arrays.push(items.into_boxed_slice());
        self.arrays[self.arrays.len() - 1].as_ptr() as i64
    }

    /// Writes `code` with a new frame of local variables of these types, of which the first are `values`.
    fn in_frame<T>(&mut self, values: Vec<Val>, types: &'a [upto_lang::Type], code: impl FnOnce(&mut Self) -> T) -> T {
        let mut frame: Vec<_> = values.into_iter().map(Some).collect();
        frame.resize(types.len(), None);
        let outer = (std::mem::replace(&mut self.frame, frame), std::mem::replace(&mut self.frame_types, types));
        let result = code(self);
        (self.frame, self.frame_types) = outer;
        result
    }
}

/// All that the code of one generation depends on.
pub(crate) struct Blueprint<'a> {
    pub plan: &'a Plan,
    pub stores: &'a [StoreSpec],
    pub layouts: &'a [Layout],
    pub precision: Precision,
    pub sizes: (i128, i128),
    pub call_conv: CallConv,
    pub has_lists: bool,
}
