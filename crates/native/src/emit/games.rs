//! Games: asks a solver where the plan has one, and else works from the moves.
//!
//! The Grundy value of a position is the mex of its options' values, and that of a sum of positions is the xor of
//! theirs (Sprague and Grundy). A position is a P-position if no option is one. In misère play a position with no
//! move is instead an N-position, and has the value 1.

use super::lists::List;
use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{Block, InstBuilder, Value};
use upto_lang::TupleShaped;
use upto_lang::{Ask, Callee, GameId, GameQuery, Play, Relation};
use upto_plan::Storage;

use super::collections::Body;
use super::expr::Want;
use super::val::Join;
use super::{Emitter, FIXED, Int, TRUSTED, Val};
use crate::runtime::context::{Context, Status};
use crate::runtime::solver_access::{MOST_ARGUMENTS, SolverAccess};
use crate::runtime::{helpers, sums};

/// The positions whose sum an option is.
pub(super) enum Parts {
    /// The words of each.
    Written(Vec<Vec<Int>>),
    Listed(List),
}

impl Parts {
    /// The words of an option in a game that does not split.
    pub fn only_part(&self) -> &[Int] {
        let Self::Written(parts) = self else { unreachable!("only a `split` lists its parts") };
        &parts[0]
    }
}

impl<'a, 'b> Emitter<'a, 'b> {
    /// Bails unless the coordinates among `args` are non-negative integers.
    pub(super) fn position(&mut self, game: GameId, mut args: Vec<Val>) -> Option<Vec<Val>> {
        for arg in &mut args[self.plan.program.games[game.0].parameters..] {
            if let Val::List(_) = arg {
                let (negative, proper) = (self.block(), self.block());
                self.branch_if_negative(arg, negative)?;
                self.jump(proper);
                self.enter(negative);
                self.bail::<()>();
                self.enter(proper);
                continue;
            }
            let int = self.int(arg)?;
            *arg = self.require(int, 0, i128::MAX).into();
        }
        Some(args)
    }

    /// Runs `body` with each option.
    pub(super) fn each_option(&mut self, game: GameId, args: Vec<Val>, body: Body<'_, 'a, 'b, Parts>) -> Option<()> {
        let game = &self.plan.program.games[game.0];
        let done = self.block();
        self.in_frame(args, &game.frame, |this| {
            if let Some(terminal) = &game.terminal {
                let moves = this.block();
                this.branch(terminal, done, moves);
                this.enter(moves);
            }
            for family in &game.moves {
                this.each_way(&family.clauses, &mut |this, ()| {
                    let vals = this.eval_all(&family.parts, Want::Whole)?;
                    let mut words: Vec<Vec<Int>> =
                        vals.iter().map(|val| this.words(val.parts())).collect::<Option<_>>()?;
                    let next = this.block();
                    for (coordinate, val) in words.iter_mut().flatten().zip(vals.iter().flat_map(Val::parts)) {
                        this.branch_if_negative(
                            &if let Val::List(_) = val { val.clone() } else { (*coordinate).into() },
                            next,
                        )?;
                        *coordinate = coordinate.within(0, i128::MAX);
                    }
                    let parts = match &vals[..] {
                        [Val::List(list)] if family.lists_parts => Parts::Listed(list.clone()),
                        _ => Parts::Written(words),
                    };
                    if body(this, parts).is_some() {
                        this.jump(next);
                    }
                    this.enter(next);
                    Some(())
                })?;
            }
            this.jump(done);
            Some(())
        });
        self.enter(done);
        Some(())
    }

    fn solver_field(&mut self, solver: usize, offset: usize) -> Value {
        let solvers = self.b.ins().load(I64, FIXED, self.context, offset_of!(Context, solvers) as i32);
        self.b.ins().load(I64, TRUSTED, solvers, (solver * size_of::<SolverAccess>() + offset) as i32)
    }

    /// The answer, if it is in the box that the solver last gave; else a jump to `elsewhere`.
    fn read_bit(&mut self, query: GameQuery, solver: usize, words: &[Int], elsewhere: Block) -> Option<Val> {
        let game = &self.plan.program.games[query.game.0];
        if self.wide || words.len() > MOST_ARGUMENTS || query.ask == Ask::Grundy || game.coordinates < 2 {
            self.jump(elsewhere);
            return None;
        }
        let (parameters, heaps) = words.split_at(game.parameters);
        let mut place = self.long(0);
        for (at, &heap) in heaps.iter().enumerate() {
            let (heap, side) = (self.value(heap), self.solver_field(solver, offset_of!(SolverAccess, sides) + 8 * at));
            let beyond = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, heap, side);
            self.branch_off(beyond, elsewhere);
            let stride = self.solver_field(solver, offset_of!(SolverAccess, strides) + 8 * at);
            let offset = self.b.ins().imul(heap, stride);
            place = self.b.ins().iadd(place, offset);
        }
        for (at, &parameter) in parameters.iter().enumerate() {
            let (own, theirs) =
                (self.value(parameter), self.solver_field(solver, offset_of!(SolverAccess, start) + 8 * at));
            let differs = self.b.ins().icmp(IntCC::NotEqual, own, theirs);
            self.branch_off(differs, elsewhere);
        }
        let bits = self.solver_field(solver, offset_of!(SolverAccess, bits));
        let (rest, one) = (self.bits_from(bits, place), self.long(1));
        let bit = self.b.ins().band(rest, one);
        Some(Val::Truth(self.b.ins().icmp_imm_s(IntCC::NotEqual, bit, 0)))
    }

    /// The answer, if it is in the run of values that the solver last gave; else a jump to `elsewhere`.
    fn read_run(&mut self, query: GameQuery, solver: usize, words: &[Int], elsewhere: Block) -> Option<Val> {
        if self.wide || words.len() > MOST_ARGUMENTS {
            self.jump(elsewhere);
            return None;
        }
        let field = |this: &mut Self, offset: usize| this.solver_field(solver, offset);
        let mut distances = Vec::new();
        for (at, &word) in words.iter().enumerate() {
            let (long, start) = (self.value(word), field(self, offset_of!(SolverAccess, start) + 8 * at));
            distances.push(self.b.ins().isub(long, start));
        }
        let (along, length) = (distances.pop()?, field(self, offset_of!(SolverAccess, length)));
        let beyond = self.b.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, along, length);
        self.branch_off(beyond, elsewhere);
        distances.into_iter().for_each(|aside| self.branch_off(aside, elsewhere));
        let (values, offset) = (field(self, offset_of!(SolverAccess, values)), self.b.ins().iadd(along, along));
        let address = self.b.ins().iadd(values, offset);
        let value = self.b.ins().uload16(I64, TRUSTED, address, 0);
        let value = self.widen(value).within(0, u16::MAX.into());
        Some(match query.ask {
            Ask::Grundy => value.into(),
            Ask::Has(wanted) => Val::Truth(self.compare_ints(Relation::Equal, value, Int::constant(wanted.into()))),
        })
    }

    pub(super) fn ask_game(&mut self, query: GameQuery, args: Vec<Val>) -> Option<Val> {
        let args = self.position(query.game, args)?;
        let words = self.words(&args)?;
        if self.plan.program.games[query.game.0].summand.is_some() {
            let callee = self.plan.storage.keys().position(|&callee| callee == Callee::Game(query))?;
            let answer = self.ask_helper(sums::ask_about_sum, callee, &words, 1);
            return Some(self.assemble(&self.plan.program.result_of(Callee::Game(query)), &mut answer.into_iter()));
        }
        let mut join = Join::default();
        if let Some(reader) = self.plan.solved.iter().position(|&solved| solved == query) {
            for read in [Self::read_bit, Self::read_run] {
                let elsewhere = self.block();
                if let Some(val) = read(self, query, reader, &words, elsewhere) {
                    self.arrive(&mut join, val);
                }
                self.enter(elsewhere);
            }
            let status = self.call_helper(helpers::ask_solver, reader, &words);
            let answered = self.is_status(status, Status::Found);
            self.when(answered, false, |this| {
                let answer = this.load_words(offset_of!(Context, out), 1);
                let val = this.assemble(&this.plan.program.result_of(Callee::Game(query)), &mut answer.into_iter());
                this.arrive(&mut join, val);
                None
            });
            self.propagate(status);
        }
        let val = match (query.ask, self.plan.storage[&Callee::Game(query)]) {
            (Ask::Has(wanted), Storage::Inline) => {
                self.ask_game(GameQuery { ask: Ask::Grundy, ..query }, args).and_then(|value| {
                    self.compare(Relation::Equal, &value, &Int::constant(wanted.into()).into()).map(Val::Truth)
                })
            }
            _ => self.call_stored(Callee::Game(query), &words),
        };
        if let Some(val) = val {
            self.arrive(&mut join, val);
        }
        self.merge(join)
    }

    /// The value of `query` at a position, from its options.
    pub(super) fn game_value(&mut self, query: GameQuery, args: Vec<Val>) -> Option<Val> {
        let game = &self.plan.program.games[query.game.0];
        if game.summand.is_some() {
            return self.ask_game(query, args);
        }
        let args = self.position(query.game, args)?;
        let parameters = self.words(&args[..game.parameters])?;
        // Ends as 1 only in misère play, at a position with no move.
        let stuck = self.variable(Int::constant((query.play == Play::Misere).into()));
        let ask = |this: &mut Self, part: &[Int]| {
            this.set(stuck, Int::constant(0));
            this.call_stored(Callee::Game(query), &[&parameters[..], part].concat())
        };
        if query.ask != Ask::Grundy {
            // Only the outcome is asked for, and one move to a P-position settles it.
            return self.with_scratch(|this| {
                this.search(false, |this, found| {
                    this.each_option(query.game, args, &mut |this, parts| {
                        let lost = ask(this, parts.only_part())?.truth();
                        this.branch_off(lost, found);
                        Some(())
                    })?;
                    let stuck = this.get(stuck);
                    let wins = this.compare_ints(Relation::Unequal, stuck, Int::constant(0));
                    this.branch_off(wins, found);
                    Some(())
                })
            });
        }
        let mex = self.mex(|this, mark| {
            this.each_option(query.game, args, &mut |this, parts| {
                let sum = this.variable(Int::constant(0));
                let add = |this: &mut Self, part: &[Int]| {
                    let val = ask(this, part)?;
                    let int = this.int(&val)?;
                    let (old, value) = (this.b.use_var(sum), this.value(int));
                    let new = this.b.ins().bxor(old, value);
                    this.b.def_var(sum, new);
                    Some(())
                };
                match parts {
                    Parts::Written(parts) => parts.iter().try_for_each(|part| add(this, part))?,
                    Parts::Listed(list) => {
                        let rows = this.rows_of(&list);
                        this.each_row(&rows, &list.item, &mut |this, part| {
                            this.words(&[part]).and_then(|part| add(this, &part))
                        })?;
                    }
                }
                let sum = this.get(sum);
                mark(this, sum)
            })
        })?;
        let stuck = self.get(stuck).within(0, 1);
        Some(self.add(mex, stuck).into())
    }
}
