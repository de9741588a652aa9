//! The trend of each kind of expression.

use upto_lang::TupleShaped;
use upto_lang::reference::{Fault, frame_with};
use upto_lang::{Callee, DefId, Expr, Kind, Value};
use upto_limits::Halt;

use super::trend::Trend;
use super::{Analysis, Step};

/// Inlining and unrolling can multiply the work. These limits keep the analysis to about a second, and the stack from
/// overflowing.
const MOST_WORK: u64 = 2_000_000;
const MOST_DEPTH: usize = 500;
const MOST_SLOPES: usize = 64;
/// A function of periodic values is tried on each of their combinations if they are this few.
const MOST_COMBINATIONS: usize = 256;
const STEPS_TO_EVALUATE: u64 = 500_000;
const STEPS_PER_WORK: u64 = 50;

impl Analysis<'_> {
    /// Charges `work` to the meter, and refuses the claim if the analysis has grown too long or too deep.
    pub(super) fn pay(&mut self, work: u64, place: &Expr) -> Step<()> {
        self.meter.spend(work * STEPS_PER_WORK)?;
        self.work += work;
        if self.work > MOST_WORK || self.depth > MOST_DEPTH {
            return self.refuse(place, "has too many cases to write out");
        }
        Ok(())
    }

    pub(super) fn trend(&mut self, expr: &Expr, frame: &mut [Trend]) -> Step<Trend> {
        self.pay(1, expr)?;
        self.depth += 1;
        let trend = self.trend_of_kind(expr, frame)?;
        self.depth -= 1;
        self.kept_small(trend, expr)
    }

    pub(super) fn kept_small(&self, trend: Trend, place: &Expr) -> Step<Trend> {
        match trend {
            Trend::Lines(lines) if lines.len() > MOST_SLOPES => self.refuse(place, "grows at too many different rates"),
            trend => Ok(trend),
        }
    }

    pub(super) fn trends(&mut self, exprs: &[Expr], frame: &mut [Trend]) -> Step<Vec<Trend>> {
        exprs.iter().map(|expr| self.trend(expr, frame)).collect()
    }

    fn trend_of_kind(&mut self, expr: &Expr, frame: &mut [Trend]) -> Step<Trend> {
        match &expr.kind {
            Kind::Constant(value) => Ok(Trend::Known(value.clone())),
            Kind::Local(slot) => Ok(frame[*slot].clone()),
            Kind::NoClause(_) => Ok(Trend::Periodic),
            Kind::List(..) | Kind::Real(..) | Kind::Coefficient(..) => self.refuse(expr, "uses lists, reals or series"),
            Kind::Apply(function, args) => {
                let args = self.trends(args, frame)?;
                self.apply(*function, &args, expr)
            }
            Kind::Call(callee, args) => {
                let args = self.trends(args, frame)?;
                self.call(*callee, args, expr)
            }
            Kind::Compare(relation, sides) => {
                let (left, right) = (self.trend(&sides[0], frame)?, self.trend(&sides[1], frame)?);
                let order = self.compare(&left, &right, expr)?;
                Ok(order.map_or(Trend::Periodic, |order| Trend::Known(relation.admits(order).into())))
            }
            Kind::If(parts) => match self.trend(&parts[0], frame)? {
                Trend::Known(condition) => self.trend(&parts[if condition.is_true() { 1 } else { 2 }], frame),
                _ => Ok(self.trend(&parts[1], frame)?.or(&self.trend(&parts[2], frame)?)),
            },
            Kind::Let(pattern, parts) => {
                self.trend(&parts[0], frame)?.assign(pattern, frame);
                self.trend(&parts[1], frame)
            }
            Kind::Tuple(parts) => {
                let parts = self.trends(parts, frame)?;
                let known: Option<Vec<Value>> = parts.iter().map(|part| part.known().cloned()).collect();
                Ok(known.map_or(Trend::Tuple(parts), |known| Trend::Known(Value::tuple(known))))
            }
            Kind::In(..) | Kind::Fold(_) if expr.free_slots().iter().all(|&slot| frame[slot].is_periodic()) => {
                let inputs: Vec<_> = expr.free_slots().into_iter().map(|slot| (slot, frame[slot].clone())).collect();
                self.tabulate(expr, &inputs, frame.len())
            }
            Kind::In(item, collection) => {
                let item = self.trend(item, frame)?;
                self.membership(&item, collection, frame, expr)
            }
            Kind::Fold(fold) => self.fold(fold, frame, expr),
        }
    }

    fn call(&mut self, callee: Callee, args: Vec<Trend>, place: &Expr) -> Step<Trend> {
        match callee {
            _ if args.iter().all(Trend::is_periodic) => self.of_periodic(&args, |args| Expr::call(callee, args)),
            Callee::Definition(id) => self.inline(id, args, place),
            Callee::Game(query) => self.game(query, &args, place),
            Callee::Data(id) if self.program.data[id.0].word.is_some() => {
                self.refuse(place, "reads a morphic word at a growing index")
            }
            Callee::Data(_) => self.refuse(place, "reads data, which has an end, at a growing index"),
        }
    }

    fn inline(&mut self, id: DefId, mut frame: Vec<Trend>, place: &Expr) -> Step<Trend> {
        if self.open_calls.contains(&id) {
            return self.refuse(place, "is a recursion on a growing argument");
        }
        let definition = &self.program.definitions[id.0];
        frame.resize(definition.frame.len(), Trend::Periodic);
        self.open_calls.push(id);
        let trend = self.trend(&definition.body, &mut frame);
        self.open_calls.pop();
        trend
    }

    /// Any function of periodic values is periodic.
    pub(super) fn of_periodic(&mut self, args: &[Trend], function: impl Fn(Vec<Expr>) -> Expr) -> Step<Trend> {
        let inputs: Vec<_> = args.iter().cloned().enumerate().collect();
        self.tabulate(&function((0..args.len()).map(Expr::local).collect()), &inputs, args.len())
    }

    /// Evaluates an expression for each combination of its periodic inputs, where that is quick, to bound it.
    fn tabulate(&mut self, expr: &Expr, inputs: &[(usize, Trend)], slots: usize) -> Step<Trend> {
        let (mut choices, mut combinations) = (Vec::new(), 1);
        for (slot, input) in inputs {
            let Some(values) = input.candidates(MOST_COMBINATIONS / combinations).filter(|all| !all.is_empty()) else {
                return Ok(Trend::Periodic);
            };
            combinations *= values.len();
            choices.push((*slot, values));
        }
        self.reference.meter().set_steps(STEPS_TO_EVALUATE);
        let (frame, mut results) = (&mut frame_with(&[], slots), None::<Trend>);
        for mut index in 0..combinations {
            for (slot, values) in &choices {
                frame[*slot] = values[index % values.len()].clone();
                index /= values.len();
            }
            let result = match self.reference.evaluate(expr, frame) {
                Ok(value) => Trend::Known(value),
                Err(fault) if fault.is_mathematical() => continue,
                Err(Fault::Halted(Halt::Stopped)) => return Err(Halt::Stopped.into()),
                Err(_) => Trend::Periodic,
            };
            if result == Trend::Periodic {
                results = None;
                break;
            }
            results = Some(results.map_or(result.clone(), |so_far| so_far.or(&result)));
        }
        // The limit on work is tested at the next expression, which a refusal can quote.
        self.work += (STEPS_TO_EVALUATE - self.reference.meter().steps_left()) / STEPS_PER_WORK;
        Ok(results.unwrap_or(Trend::Periodic))
    }
}
