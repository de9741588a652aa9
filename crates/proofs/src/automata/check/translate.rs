//! Turns expressions into automata, showing on the way that each is defined wherever it is reached.
//!
//! This is evaluation at all points at once. Each variable is a track, a condition becomes the automaton of the points
//! where it holds, and a number becomes a list of cases, each linear in the tracks. Each branch is translated under the
//! conditions that lead to it, so it need be defined only there.

use std::collections::BTreeSet;
use std::rc::Rc;

use upto_lang::Leaf;
use upto_lang::TupleShaped;
use upto_lang::reference::{Fault, Reference};
use upto_lang::{Callee, DefId, Expr, Kind, Program, Span, Value};
use upto_limits::Meter;
use upto_number::{Calculator, Number};
use upto_solver::automata::{Automaton, Logic, Track};

use super::cases::Case;
use super::establish::{Candidates, Subject};
use super::recurrences::Induction;
use super::{Failure, Step};

const DEEPEST: usize = 200;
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

pub fn frame_of(mut values: Vec<Symbol>, length: usize) -> Vec<Symbol> {
    values.resize(length.max(values.len()), Symbol::Known(Number::ZERO));
    values
}

/// The state of the translation of one claim in one numeration.
pub struct Translator<'a> {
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
    pub lemmas: BTreeSet<&'static str>,
    /// The text of the current expression, for messages.
    pub span: Span,
    tracks: u32,
    depth: usize,
}

impl<'a> Translator<'a> {
    pub fn new(program: &'a Program, logic: &'a Logic<'a>, meter: Rc<Meter>, candidates: &'a dyn Candidates) -> Self {
        Self {
            program,
            logic,
            calculator: Calculator::new(meter.clone()),
            exact: Reference::new(program, meter.clone()),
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

    /// Whether a point that reaches the current expression is in the set.
    pub fn is_reached(&self, mut set: Automaton) -> Step<bool> {
        for condition in self.path.iter().rev() {
            if set.is_empty() {
                break;
            }
            set = self.logic.and(&set, condition)?;
        }
        Ok(!set.is_empty())
    }

    /// Whether `truth` holds at every point that reaches the current expression.
    pub fn always(&self, truth: &Automaton) -> Step<bool> {
        Ok(!self.is_reached(self.logic.not(truth)?)?)
    }

    /// Fails unless `truth`, which the current expression needs in order to be defined, holds wherever it is reached.
    pub fn require(&self, truth: &Automaton) -> Step<()> {
        let unshown =
            || format!("`{}` is not shown to be defined at every point", self.program.text.snippet(self.span));
        if self.always(truth)? { Ok(()) } else { Err(Failure::Unshown(unshown())) }
    }

    /// For an expression that is defined nowhere: shows that no point reaches it, and gives a placeholder value.
    pub fn unreached(&self, ty: &upto_lang::Type) -> Step<Symbol> {
        self.require(&self.logic.constant(false))?;
        Ok(match ty {
            upto_lang::Type::Truth => Symbol::Truth(self.logic.constant(false)),
            upto_lang::Type::Number => Symbol::Known(Number::ZERO),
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
        if condition.is_empty() || opposite.is_empty() {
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

    fn call(&mut self, callee: Callee, args: Vec<Symbol>) -> Step<Symbol> {
        if let Some(args) = args.iter().map(Symbol::exact).collect::<Option<Vec<_>>>() {
            return match self.exact.call(callee, &args) {
                Ok(value) => Ok(self.symbol(&value)),
                Err(Fault::Halted(halt)) => Err(halt.into()),
                Err(Fault::Undefined { .. }) => self.unreached(&self.program.result_of(callee)),
            };
        }
        match callee {
            Callee::Game(query) => self.ask_game(query, &args),
            Callee::Definition(id) => self.call_definition(id, args),
            Callee::Data(_) => self.outside("has only finitely many terms"),
        }
    }

    pub fn inline(&mut self, id: DefId, args: Vec<Symbol>) -> Step<Symbol> {
        let definition = &self.program.definitions[id.0];
        self.eval(&definition.body, &mut frame_of(args, definition.frame.len()))
    }
}
