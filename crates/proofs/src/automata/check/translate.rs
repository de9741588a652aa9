//! Turns expressions into automata, showing on the way that each is defined wherever it is reached.
//!
//! This is evaluation at all points at once. Each variable is a track, a condition becomes the automaton of the points
//! where it holds, and a number becomes a list of cases, each linear in the tracks. Each branch is translated under the
//! conditions that lead to it, so it need be defined only there.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use upto_lang::Leaf;
use upto_lang::TupleShaped;
use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, DefId, Expr, Kind, Program, Span, Value};
use upto_limits::{Halt, Meter};
use upto_number::{Calculator, Number};
use upto_solver::automata::{Automaton, Logic, Track};

use super::cases::Case;
use super::counts::Count;
use super::establish::{Candidates, Subject};
use super::prepare::Prepared;
use super::recurrences::Induction;
use super::variables::InScope;
use super::{Failure, Step};

const DEEPEST: usize = 200;
/// A call at constant arguments that takes more steps is read from an automaton, if there is one.
const STEPS_FOR_A_CONSTANT: u64 = 2_000_000;
/// Lower tracks are reserved for the coordinates of established automata.
const FIRST_TRACK: u32 = 64;

/// The value of an expression as a function of the tracks. It means nothing at points where the expression is not
/// reached.
#[derive(Clone, Debug)]
pub enum Symbol {
    Truth(Automaton),
    Known(Number),
    Cases(Vec<Case>),
    Tuple(Vec<Symbol>),
}

impl TupleShaped for Symbol {
    fn from_parts(parts: Vec<Self>) -> Self {
        Self::Tuple(parts)
    }

    fn as_tuple(&self) -> Option<&[Self]> {
        if let Self::Tuple(parts) = self { Some(parts) } else { None }
    }

    fn exact_leaf(&self) -> Option<Value> {
        match self {
            Self::Truth(truth) => truth.tracks().is_empty().then(|| (!truth.is_empty()).into()),
            Self::Known(number) => Some(number.clone().into()),
            Self::Cases(_) | Self::Tuple(_) => None,
        }
    }
}

impl Symbol {
    /// The value, if it is known to be one small integer.
    pub fn small(&self) -> Option<i64> {
        self.exact()?.small()
    }
}

pub fn frame_of(mut values: Vec<Symbol>, length: usize) -> Vec<Symbol> {
    values.resize(length.max(values.len()), Symbol::Known(Number::ZERO));
    values
}

/// The state of the translation of one claim in one numeration.
pub struct Translator<'a> {
    pub prepared: &'a Prepared,
    pub program: &'a Program,
    pub logic: &'a Logic<'a>,
    pub meter: Rc<Meter>,
    pub calculator: Calculator,
    /// Evaluates calls whose arguments are all constants.
    pub exact: Reference<'a>,
    pub candidates: &'a dyn Candidates,
    /// The sets whose automata have been checked, each after those that its check used.
    pub established: Vec<(Subject, Automaton)>,
    /// The sets whose checks have begun and not yet finished.
    pub under_way: Vec<Subject>,
    /// The induction hypothesis, while a recurrence is being checked.
    pub induction: Option<Induction>,
    /// The conditions under which the current expression is reached.
    pub path: Vec<Automaton>,
    /// The variables that are bound there, outermost first.
    pub scope: Vec<InScope>,
    /// What each track that is only a name stands for.
    pub counts: BTreeMap<Track, Count>,
    /// For each recurrence met so far, whether its graph holds signs.
    pub signed: BTreeMap<DefId, bool>,
    pub lemmas: BTreeSet<String>,
    /// The text of the current expression, for messages.
    pub span: Span,
    tracks: u32,
    depth: usize,
}

impl<'a> Translator<'a> {
    pub fn new(prepared: &'a Prepared, logic: &'a Logic<'a>, meter: Rc<Meter>, candidates: &'a dyn Candidates) -> Self {
        let program = &prepared.program;
        Self {
            prepared,
            scope: Vec::new(),
            counts: BTreeMap::new(),
            signed: BTreeMap::new(),
            program,
            logic,
            calculator: Calculator::new(meter.clone()),
            exact: Reference::exact(program, meter.clone()),
            meter,
            candidates,
            established: Vec::new(),
            under_way: Vec::new(),
            induction: None,
            path: Vec::new(),
            lemmas: BTreeSet::new(),
            span: Span::default(),
            tracks: FIRST_TRACK,
            depth: 0,
        }
    }

    pub fn new_track(&mut self) -> Track {
        self.tracks += 1;
        Track(self.tracks)
    }

    /// Fails because the current expression lies outside the method.
    pub fn outside<T>(&self, why: &str) -> Step<T> {
        Err(Failure::Outside(format!("`{}` {why}", self.program.text.snippet(self.span))))
    }

    /// The conjunction. The smallest parts are joined first, to keep the products small.
    pub fn all(&self, mut parts: Vec<Automaton>) -> Step<Automaton> {
        parts.sort_by_key(|part| (part.tracks().len(), part.states()));
        let mut parts = parts.into_iter();
        let first = parts.next().unwrap_or_else(|| self.logic.constant(true));
        Ok(parts.try_fold(first, |all, part| self.logic.and(&all, &part))?)
    }

    /// The members that reach the current expression.
    pub fn reaching(&self, mut set: Automaton) -> Step<Automaton> {
        for condition in self.path.iter().rev() {
            if set.is_empty() {
                break;
            }
            set = self.logic.and(&set, condition)?;
        }
        Ok(set)
    }

    /// Whether the set is empty, for a caller that relies on it if so.
    pub fn is_empty(&self, set: &Automaton) -> bool {
        if set.is_empty() {
            self.logic.note(set, true, || None);
        }
        set.is_empty()
    }

    /// A step of the argument, which says that the set is empty. If the steps are being recorded for another prover, that one
    /// is left to find the fault.
    pub fn demand_empty(&self, set: &Automaton, step: impl Fn() -> String) -> Step<()> {
        self.logic.note(set, true, || Some(step()));
        match set.is_empty() || self.logic.is_recording() {
            true => Ok(()),
            false => Err(Failure::Unshown(format!("it is not shown that {}", step()))),
        }
    }

    /// Whether a point that reaches the current expression is in the set.
    pub fn is_reached(&self, set: Automaton) -> Step<bool> {
        Ok(!self.is_empty(&self.reaching(set)?))
    }

    /// Whether `truth` holds at every point that reaches the current expression.
    pub fn always(&self, truth: &Automaton) -> Step<bool> {
        Ok(!self.is_reached(self.logic.not(truth)?)?)
    }

    /// Fails unless `truth`, which the current expression needs in order to be defined, holds wherever it is reached.
    pub fn require(&self, truth: &Automaton) -> Step<()> {
        let step = || format!("`{}` is defined at every point", self.program.text.snippet(self.span));
        self.demand_empty(&self.reaching(self.logic.not(truth)?)?, step)
    }

    /// For an expression that is defined nowhere: shows that no point reaches it, and gives a placeholder value.
    pub fn unreached(&self, ty: &upto_lang::Type) -> Step<Symbol> {
        self.require(&self.logic.constant(false))?;
        Ok(match ty {
            upto_lang::Type::Truth => Symbol::Truth(self.logic.constant(false)),
            upto_lang::Type::Number => Symbol::Known(Number::ZERO),
            upto_lang::Type::List(_) => return self.outside("is a list"),
            upto_lang::Type::Tuple(parts) => {
                Symbol::Tuple(parts.iter().map(|ty| self.unreached(ty)).collect::<Step<_>>()?)
            }
        })
    }

    /// Runs `work` with `condition` added to the path.
    pub fn under<T>(&mut self, condition: &Automaton, work: impl FnOnce(&mut Self) -> Step<T>) -> Step<T> {
        self.path.push(condition.clone());
        let result = work(self);
        self.path.pop();
        result
    }

    pub fn symbol(&self, value: &Value) -> Symbol {
        Symbol::lifted(value, &mut |leaf| match leaf {
            Leaf::Truth(truth) => Symbol::Truth(self.logic.constant(truth)),
            Leaf::List(_) => unreachable!("`Prepared` lets no list come here"),
            Leaf::Number(number) => Symbol::Known(number.clone()),
        })
    }

    pub fn truth(&mut self, expr: &Expr, frame: &mut [Symbol]) -> Step<Automaton> {
        match self.eval(expr, frame)? {
            Symbol::Truth(truth) => Ok(truth),
            _ => unreachable!("type checking lets only conditions come here"),
        }
    }

    pub fn eval_all(&mut self, exprs: &[Expr], frame: &mut [Symbol]) -> Step<Vec<Symbol>> {
        exprs.iter().map(|expr| self.eval(expr, frame)).collect()
    }

    pub fn eval(&mut self, expr: &Expr, frame: &mut [Symbol]) -> Step<Symbol> {
        self.meter.spend(20)?;
        if self.depth == DEEPEST {
            return self.outside("is nested too deeply");
        }
        let outer = self.span;
        if expr.span != Span::default() {
            self.span = expr.span;
        }
        self.depth += 1;
        let result = self.eval_node(expr, frame);
        (self.depth, self.span) = (self.depth - 1, outer);
        result
    }

    fn eval_node(&mut self, expr: &Expr, frame: &mut [Symbol]) -> Step<Symbol> {
        match &expr.kind {
            Kind::Constant(value) => Ok(self.symbol(value)),
            Kind::Local(slot) => Ok(frame[*slot].clone()),
            Kind::Apply(function, args) => {
                let args = self.eval_all(args, frame)?;
                self.apply(*function, &args)
            }
            Kind::Call(callee, args) => {
                let args = self.eval_all(args, frame)?;
                self.call(*callee, args)
            }
            Kind::Compare(relation, sides) => {
                let sides = self.eval_all(&sides[..], frame)?;
                self.compare(*relation, &sides[0], &sides[1]).map(Symbol::Truth)
            }
            Kind::If(parts) => {
                let condition = self.truth(&parts[0], frame)?;
                self.branch(&condition, |this, holds| this.eval(&parts[if holds { 1 } else { 2 }], frame))
            }
            Kind::Let(pattern, parts) => {
                self.eval(&parts[0], frame)?.assign(pattern, frame);
                self.eval(&parts[1], frame)
            }
            Kind::List(..) | Kind::Real(..) | Kind::Coefficient(..) => self.outside("uses lists, reals or series"),
            Kind::Tuple(parts) => self.eval_all(parts, frame).map(Symbol::Tuple),
            Kind::In(item, collection) => {
                let item = self.eval(item, frame)?;
                self.includes(collection, &item, frame).map(Symbol::Truth)
            }
            Kind::Fold(fold) => self.fold(fold, frame),
            Kind::NoClause(id) => self.unreached(&self.program.definitions[id.0].result),
        }
    }

    /// The value `arm(true)` where the condition holds, and `arm(false)` elsewhere.
    pub fn branch(
        &mut self,
        condition: &Automaton,
        mut arm: impl FnMut(&mut Self, bool) -> Step<Symbol>,
    ) -> Step<Symbol> {
        let opposite = self.logic.not(condition)?;
        if self.is_empty(condition) || self.is_empty(&opposite) {
            return arm(self, opposite.is_empty());
        }
        let then = self.under(condition, |this| arm(this, true))?;
        let otherwise = self.under(&opposite, |this| arm(this, false))?;
        self.select([condition, &opposite], [&then, &otherwise])
    }

    fn select(&mut self, conditions: [&Automaton; 2], values: [&Symbol; 2]) -> Step<Symbol> {
        match values {
            [Symbol::Truth(then), Symbol::Truth(otherwise)] => {
                let (then, otherwise) =
                    (self.logic.and(conditions[0], then)?, self.logic.and(conditions[1], otherwise)?);
                Ok(Symbol::Truth(self.logic.or(&then, &otherwise)?))
            }
            [Symbol::Tuple(then), Symbol::Tuple(otherwise)] => {
                let parts =
                    then.iter().zip(otherwise).map(|(then, otherwise)| self.select(conditions, [then, otherwise]));
                parts.collect::<Step<_>>().map(Symbol::Tuple)
            }
            _ => {
                let mut cases = Vec::new();
                for (condition, value) in conditions.into_iter().zip(values) {
                    let guarded = |Case { given, value }| Case { given: given.and(condition.clone()), value };
                    cases.extend(self.cases(value)?.into_iter().map(guarded));
                }
                Ok(Symbol::Cases(cases))
            }
        }
    }

    pub fn call(&mut self, callee: Callee, args: Vec<Symbol>) -> Step<Symbol> {
        let Some(constants) = args.iter().map(Symbol::exact).collect::<Option<Vec<_>>>() else {
            return self.call_at_every_point(callee, args);
        };
        let kept_back = self.meter.steps_left().saturating_sub(STEPS_FOR_A_CONSTANT);
        self.meter.set_steps(self.meter.steps_left() - kept_back);
        let mut result = self.exact.call(callee, &constants);
        self.meter.set_steps(self.meter.steps_left() + kept_back);
        if result.as_ref().is_err_and(|fault| !fault.is_mathematical() && *fault != Fault::Halted(Halt::Stopped)) {
            result = match self.call_at_every_point(callee, args) {
                Err(Failure::Outside(_) | Failure::Unshown(_)) => self.exact.call(callee, &constants),
                far => return far,
            };
        }
        match result {
            Ok(value) => Ok(self.symbol(&value)),
            Err(Fault::Halted(halt)) => Err(halt.into()),
            Err(Fault::Undefined { .. }) => self.unreached(&self.program.result_of(callee)),
        }
    }

    fn call_at_every_point(&mut self, callee: Callee, args: Vec<Symbol>) -> Step<Symbol> {
        match callee {
            Callee::Game(query) => self.ask_game(query, &args),
            Callee::Definition(id) => self.call_definition(id, args),
            Callee::Data(id) => match &self.program.data[id.0].word {
                Some(word) => self.term_of_word(id, word, &args[0]),
                _ => self.outside("has only finitely many terms"),
            },
        }
    }

    pub fn inline(&mut self, id: DefId, args: Vec<Symbol>) -> Step<Symbol> {
        let definition = &self.program.definitions[id.0];
        self.eval(&definition.body, &mut frame_of(args, definition.frame.len()))
    }
}
