//! Calls that keep no values: inlined bodies, recursions run as loops, and data.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, StackSlotData, StackSlotKind};
use cranelift_frontend::Variable;
use upto_lang::{Callee, DataId, DefId, Expr, Kind, Relation, Word};
use upto_plan::{Storage, Tail, tail_form};

use super::expr::Want;
use super::val::Join;
use super::{Emitter, Int, TRUSTED, Val};
use crate::runtime::context::{Context, Status};
use crate::runtime::helpers;
use crate::runtime::letters::Letters;

/// A loop checks the stop flag, and checks for a cycle, once in this many turns.
const TURNS_BETWEEN_CHECKS: i64 = 1 << 12;

const TERMS_IN_PLACE: u64 = 1 << 13;
/// A short body is written so many times over, which spares most of the counting and of the jumps back.
const COPIES: i64 = 4;
const MOST_NODES_COPIED: usize = 40;

fn is_short(body: &Expr, id: DefId) -> bool {
    let mut nodes = 0;
    body.walk(&mut |expr| {
        nodes += match expr.kind {
            Kind::Call(callee, _) if callee != Callee::Definition(id) => MOST_NODES_COPIED,
            Kind::Fold(_) | Kind::In(..) => MOST_NODES_COPIED,
            _ => 1,
        }
    });
    nodes <= MOST_NODES_COPIED
}

/// A recursion that is being written as a loop: each recursive call sets the parameters and jumps to `again`.
struct Loop {
    id: DefId,
    again: Block,
    /// The words of each parameter; `None` for one that no call changes.
    parameters: Vec<Option<Vec<Variable>>>,
    /// The result is `total + sign*(the value of the current call)`. `None` where these are always 0 and 1.
    total: Option<Variable>,
    sign: Option<Variable>,
    exits: Join,
}

impl Emitter<'_, '_> {
    pub(super) fn call(&mut self, callee: Callee, args: &[Expr], want: Want) -> Option<Val> {
        let storage = self.plan.storage.get(&callee).copied();
        let inlined =
            matches!((callee, storage), (Callee::Definition(_), Some(Storage::Inline | Storage::Loop { .. })));
        let args = self.eval_all(args, if inlined { Want::Any } else { Want::Whole })?;
        self.call_with(callee, args, want)
    }

    pub(super) fn call_with(&mut self, callee: Callee, args: Vec<Val>, want: Want) -> Option<Val> {
        let id = match callee {
            Callee::Definition(id) => id,
            Callee::Game(_) if self.speculating => return self.bail(),
            Callee::Game(query) => return self.ask_game(query, args),
            Callee::Data(id) => return self.datum(id, &args),
        };
        let definition = &self.plan.program.definitions[id.0];
        if let Some(chain) = self.as_chain_of_balls(id, want) {
            let index = self.int(&args[0])?;
            return self.call_chain_of_balls(id, chain, index);
        }
        match self.plan.storage[&callee] {
            Storage::Inline => self.in_frame(args, &definition.frame, |this| this.eval(&definition.body, want)),
            Storage::Loop { .. } | Storage::Index(_) if self.speculating => self.bail(),
            Storage::Index(index) => self.search_index(id, index, &args),
            Storage::Loop { accumulates } => {
                self.in_frame(args, &definition.frame, |this| this.run_loop(id, accumulates, want))
            }
            _ => {
                let words = self.words(&args)?;
                self.call_stored(callee, &words)
            }
        }
    }

    fn datum(&mut self, id: DataId, args: &[Val]) -> Option<Val> {
        let (data, index) = (&self.plan.program.data[id.0], self.words(args)?);
        if let Some(word) = &data.word {
            return self.term_of_word(id, word, index[0]);
        }
        let terms: Option<Vec<i64>> = data.terms.iter().map(|term| term.small()).collect();
        Some(Val::from(match (terms, data.start_of_consecutive()) {
            (Some(terms), Some(first)) => {
                let place = self.subtract(index[0], Int::constant(first.into()));
                self.look_up(terms, place)
            }
            _ => self.ask_helper(helpers::datum, id.0, &index, 1)[0],
        }))
    }

    /// The first terms are looked up in place.
    fn term_of_word(&mut self, id: DataId, word: &Word, position: Int) -> Option<Val> {
        let mut letters = Letters::new(word);
        let first: Vec<_> = (0..TERMS_IN_PLACE).map_while(|position| letters.term(position)).collect();
        let (mut join, later, last) = (Join::default(), self.block(), first.len() as i128 - 1);
        let is_later = self.outside(position, 0, last).unwrap_or_else(|| self.truth(false));
        self.branch_off(is_later, later);
        let term = self.look_up(first, position.within(0, last));
        self.arrive(&mut join, term.into());
        self.enter(later);
        let term = self.ask_helper(helpers::datum, id.0, &[position], 1)[0];
        let (least, most) = (*word.coding.iter().min()?, *word.coding.iter().max()?);
        self.arrive(&mut join, term.within(least.into(), most.into()).into());
        self.merge(join)
    }

    fn run_loop(&mut self, id: DefId, accumulates: bool, want: Want) -> Option<Val> {
        let definition = &self.plan.program.definitions[id.0];
        let (mut changed, mut alternates) = (vec![false; definition.arity], false);
        definition.body.walk(&mut |expr| match tail_form(expr, id) {
            Some(Tail::Call(args)) => {
                args.iter().enumerate().for_each(|(slot, arg)| changed[slot] |= arg.kind != Kind::Local(slot));
            }
            Some(Tail::From { .. }) => alternates = true,
            _ => {}
        });
        let mut parameters = Vec::new();
        for (slot, changed) in changed.into_iter().enumerate() {
            let val = self.frame[slot].clone()?;
            let words = if changed { Some(self.words(&[val])?) } else { None };
            parameters.push(words.map(|words| words.into_iter().map(|word| self.variable(word)).collect::<Vec<_>>()));
        }
        let total = accumulates.then(|| self.variable(Int::constant(0)));
        let sign = alternates.then(|| self.variable(Int::constant(1)));
        let (turns, zero) = (self.b.declare_var(I64), self.long(0));
        self.b.def_var(turns, zero);
        // A short loop never polls, so a nest of them could go on for long.
        if self.enclosing_loops > 0 {
            self.poll_stop();
        }
        self.enclosing_loops += 1;
        let (header, copies) = (self.next_block(), if is_short(&definition.body, id) { COPIES } else { 1 });
        let mut state = Loop { id, again: header, parameters, total, sign, exits: Join::default() };
        for _ in 0..copies {
            for (slot, variables) in state.parameters.iter().enumerate() {
                let Some(variables) = variables else { continue };
                let words: Vec<Int> = variables.iter().map(|&variable| self.get(variable)).collect();
                self.frame[slot] = Some(self.assemble(&definition.frame[slot], &mut words.into_iter()));
            }
            state.again = self.block();
            self.tail(&definition.body, &mut state, want);
            self.enter(state.again);
        }
        let watched: Vec<Variable> = state.parameters.iter().flatten().flatten().copied().collect();
        self.watch_loop(turns, copies, &watched);
        self.jump(header);
        self.enclosing_loops -= 1;
        self.merge(state.exits)
    }

    /// Counts some turns, a power of two. Now and then it checks the stop flag, and compares the arguments with those saved when the count
    /// was last a power of two (Brent's cycle detection). A value that needs itself is left to exact evaluation.
    fn watch_loop(&mut self, turns: Variable, more: i64, watched: &[Variable]) {
        let (old, more, mask) = (self.b.use_var(turns), self.long(more), self.long(TURNS_BETWEEN_CHECKS - 1));
        let count = self.b.ins().iadd(old, more);
        self.b.def_var(turns, count);
        let low_bits = self.b.ins().band(count, mask);
        let due = self.is_zero(low_bits);
        self.when(due, true, |this| {
            this.poll_stop();
            let limit = this.load_field(offset_of!(Context, deepest_loop));
            let too_deep = this.b.ins().icmp(IntCC::UnsignedGreaterThan, count, limit);
            this.leave_if(too_deep, Status::TooDeep);
            let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, 16 * (watched.len() as u32 + 1), 4);
            let slot = this.b.create_sized_stack_slot(slot);
            let saved = this.b.ins().stack_addr(I64, slot, 0);
            let mut repeated = this.b.ins().icmp_imm_s(IntCC::NotEqual, count, TURNS_BETWEEN_CHECKS);
            for (at, &variable) in watched.iter().enumerate() {
                let before = this.b.ins().load(this.word, TRUSTED, saved, 16 * at as i32);
                let now = this.get(variable);
                let same = this.compare_ints(Relation::Equal, now, this.unknown(before));
                repeated = this.both(repeated, same);
            }
            this.bail_if(repeated);
            let lower_bits = this.b.ins().band(count, old);
            let power_of_two = this.is_zero(lower_bits);
            this.when(power_of_two, true, |this| {
                for (at, &variable) in watched.iter().enumerate() {
                    let now = this.b.use_var(variable);
                    this.b.ins().store(TRUSTED, now, saved, 16 * at as i32);
                }
                Some(())
            });
            Some(())
        });
    }

    /// Writes an expression in tail position. Every path ends at an exit or at the next turn.
    fn tail(&mut self, expr: &Expr, state: &mut Loop, want: Want) -> Option<()> {
        match tail_form(expr, state.id).expect("the plan has found the recursion to be a loop") {
            Tail::Result => {
                let mut val = self.eval(expr, if state.total.is_some() { Want::Whole } else { want })?;
                if state.total.is_some() {
                    let term = self.int(&val)?;
                    val = self.accumulate(state, term, false).into();
                }
                self.arrive(&mut state.exits, val);
            }
            Tail::Call(args) => {
                let mut updates = Vec::new();
                for (arg, variables) in args.iter().zip(&state.parameters) {
                    let Some(variables) = variables else { continue };
                    let val = self.eval(arg, Want::Whole)?;
                    updates.extend(variables.iter().copied().zip(self.words(&[val])?));
                }
                updates.into_iter().for_each(|(variable, word)| self.set(variable, word));
                self.jump(state.again);
            }
            Tail::If([condition, then, otherwise]) => self.either(condition, |this, holds| {
                this.tail(if holds { then } else { otherwise }, state, want);
            }),
            Tail::Let(pattern, [value, body]) => {
                let val = self.eval(value, Want::Any)?;
                self.assign(pattern, val);
                self.tail(body, state, want);
            }
            form @ (Tail::Plus { term, rest } | Tail::Less { term, rest } | Tail::From { term, rest }) => {
                let term = self.eval_int(term)?;
                self.accumulate(state, term, matches!(form, Tail::Less { .. }));
                if let (Tail::From { .. }, Some(sign)) = (form, state.sign) {
                    let old = self.get(sign).within(-1, 1);
                    let new = self.negate(old);
                    self.set(sign, new);
                }
                self.tail(rest, state, want);
            }
        }
        None
    }

    fn accumulate(&mut self, state: &Loop, mut term: Int, subtracted: bool) -> Int {
        let variable = state.total.expect("the plan has found that the loop accumulates");
        if let Some(sign) = state.sign {
            let sign = self.get(sign).within(-1, 1);
            term = self.multiply(term, sign);
        }
        let old = self.get(variable);
        let new = if subtracted { self.subtract(old, term) } else { self.add(old, term) };
        self.set(variable, new);
        new
    }
}
