//! Rewrites a spec into the shapes that have automata.

use super::survey::TAKES;
use super::{Failure, Step};
use std::rc::Rc;
use upto_solver::automata::Numeration;

use upto_lang::reference::Reference;
use upto_lang::{
    Callee, Claim, Clause, Collection, DataId, DefId, Definition, Expr, Fold, Kind, Pattern, Program, Reducer,
    Relation, Type,
};
use upto_limits::Meter;
use upto_number::Function;

use super::recurrences::{LATEST_START, STEPS_FOR_A_FIRST_TERM};

/// A claim in which Grundy values are tested one by one, since each has an automaton of its own.
pub struct Prepared {
    /// After the spec's own definitions come the terms of its sums, their prefix sums, and its words.
    pub program: Program,
    pub claim: Claim,
    /// How many definitions the spec has.
    pub written: usize,
    pub sums: Vec<PrefixSum>,
    /// Each word that has a numeration of its own, and its definition by recurrences.
    pub words: Vec<(DataId, DefId)>,
}

/// A sum over a range whose term depends only on its variable plus an offset.
pub struct PrefixSum {
    pub fold: Fold,
    pub offset: Expr,
    /// At `n`, the sum of the terms from `start` to `n - 1`.
    pub id: DefId,
    pub start: i64,
}

fn sums_in(roots: Vec<&Expr>) -> Vec<Expr> {
    let mut sums = Vec::new();
    for root in roots {
        root.walk(&mut |expr| {
            let adds = |fold: &Fold| matches!(fold.reducer, Reducer::Count | Reducer::Combine(Function::Add));
            sums.extend(matches!(&expr.kind, Kind::Fold(fold) if adds(fold)).then(|| expr.clone()));
        });
    }
    sums
}

impl Prepared {
    pub fn new(program: &Program, claim: &Claim, meter: &Meter) -> Step<Self> {
        program.uses_only(claim, TAKES).map_err(|why| Failure::Outside(why.to_string()))?;
        let written = program.definitions.len();
        let mut new =
            Self { program: program.clone(), claim: claim.clone(), written, sums: Vec::new(), words: Vec::new() };
        let bodies = new.program.definitions.iter_mut().map(|definition| &mut definition.body);
        bodies.chain(new.claim.expressions_mut()).for_each(|expr| upto_plan::narrow_queries(expr, &|_| true));
        for sum in sums_in(new.claim.expressions()) {
            new.add_prefix_sum(&sum, &claim.frame, meter);
        }
        let used = program.items_reached(claim, |_| true);
        let mut next = 0;
        while let Some(Definition { body, frame, .. }) = new.program.definitions.get(next).cloned() {
            if next >= written || used.contains(&upto_lang::Item::Definition(DefId(next))) {
                // A prefix sum itself holds no sum, and a term holds only smaller ones, so this ends.
                for sum in sums_in(vec![&body]) {
                    new.add_prefix_sum(&sum, &frame, meter);
                }
            }
            next += 1;
        }
        for (id, data) in program.data.iter().enumerate() {
            if let Some(word) = data.word.as_ref().filter(|word| Numeration::of_morphism(&word.images).is_some()) {
                let terms = new.add_word(&data.name, word);
                new.words.push((DataId(id), terms));
            }
        }
        Ok(new)
    }

    pub fn define(&mut self, name: String, frame: Vec<Type>, body: Expr) -> DefId {
        self.program.definitions.push(Definition { name, arity: 1, frame, result: Type::Number, body });
        DefId(self.program.definitions.len() - 1)
    }

    fn add_prefix_sum(&mut self, sum: &Expr, frame: &[Type], meter: &Meter) -> Option<()> {
        let Kind::Fold(fold) = &sum.kind else { return None };
        let [Clause::For(Pattern::Bind(variable), Collection::Range(low, Some(_))), filters @ ..] = &fold.clauses[..]
        else {
            return None;
        };
        let mut term = fold.body.clone();
        if self.program.type_of(&term, frame) == Type::Truth {
            term = Expr::branch(term, Expr::constant(1), Expr::constant(0));
        }
        for filter in filters.iter().rev() {
            let Clause::If(condition) = filter else { return None };
            term = Expr::branch(condition.clone(), term, Expr::constant(0));
        }
        let (term, offset) = of_one_argument(&term, *variable, frame.len())?;
        let name = format!("sums of {}", self.program.text.snippet(fold.body.span));
        let term_id = self.define(name.clone(), [&[Type::Number], frame].concat(), term);
        let is_defined = |&argument: &i64| {
            let meter = Rc::new(meter.with_steps(STEPS_FOR_A_FIRST_TERM));
            Reference::exact(&self.program, meter).call(Callee::Definition(term_id), &[argument.into()]).is_ok()
        };
        let fixed_start = low.as_small().filter(|low| *low >= 0 && offset.as_small() == Some(0));
        let start = fixed_start.or_else(|| (0..LATEST_START).find(is_defined))?;

        let id = DefId(self.program.definitions.len());
        let earlier = |id| {
            Expr::call(Callee::Definition(id), [Expr::apply(Function::Subtract, [Expr::local(0), Expr::constant(1)])])
        };
        let is_empty = Expr::compare(Relation::AtMost, Expr::local(0), Expr::constant(start));
        let body =
            Expr::branch(is_empty, Expr::constant(0), Expr::apply(Function::Add, [earlier(id), earlier(term_id)]));
        let is_taken = self.program.definitions[..term_id.0].iter().any(|other| other.name == name);
        self.define(
            if is_taken { format!("{name} [{}]", self.sums.len() + 1) } else { name },
            vec![Type::Number],
            body,
        );
        self.sums.push(PrefixSum { fold: (**fold).clone(), offset, id, start });
        Some(())
    }
}

/// The term as a function of slot 0, which stands for the variable plus the offset that is given with it.
fn of_one_argument(term: &Expr, variable: usize, slots: usize) -> Option<(Expr, Expr)> {
    let own = Expr::local(variable);
    let mut arguments = vec![(own.clone(), Expr::constant(0))];
    let outer = term.free_slots();
    term.walk(&mut |expr| {
        if let Kind::Apply(Function::Add, parts) = &expr.kind {
            let offset = parts.iter().find(|part| !part.uses(variable) && part.free_slots().is_subset(&outer));
            arguments.extend(offset.filter(|_| parts.contains(&own)).map(|offset| (expr.clone(), offset.clone())));
        }
    });
    arguments.into_iter().find_map(|(argument, offset)| {
        let mut term = term.clone();
        term.rewrite(&mut |expr| {
            if *expr == argument {
                expr.kind = Kind::Local(slots);
            }
        });
        term.free_slots().iter().all(|&slot| slot == slots).then(|| {
            term.map_slots(&mut |slot| if slot == slots { 0 } else { slot + 1 });
            (term, offset)
        })
    })
}
