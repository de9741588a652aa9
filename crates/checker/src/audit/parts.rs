//! The value of each part of a claim at a counterexample: its comparisons, their sides and its calls.
//!
//! The walk is over the claim as written, so that each value stands beside the text that has it. A plan's rewrites
//! keep the value of the whole of what they replace, but not of the pieces inside.

use std::mem::discriminant;
use std::rc::Rc;

use indexmap::IndexMap;
use upto_lang::TupleShaped;
use upto_lang::reference::{Aid, Interpreter, Reference, frame_with};
use upto_lang::{Claim, Expr, Kind, Span, Value};
use upto_limits::Meter;
use upto_number::Function;
use upto_number::real::Real;

use super::rules::{RuleChecker, Source};
use crate::engine::Engine;

const MOST_PARTS: usize = 40;
/// For each part that the plan has rewritten away.
const STEPS_FOR_A_PART: u64 = 2_000_000;
const STEPS_BESIDE_BALLS: u64 = 500_000_000;

/// Innermost first.
pub(crate) type Parts = IndexMap<String, String>;

pub(crate) fn by_reference(reference: &mut Reference, claim: &Claim, point: &[Value]) -> Parts {
    reference.sharpen();
    inside(reference, &claim.holds, frame_with(point, claim.frame.len()), point.len())
}

/// The parts of an expression as written. The values of the frame's first `variables` slots go without saying.
pub(super) fn inside(
    reference: &mut Interpreter<impl Aid>,
    whole: &Expr,
    frame: Vec<Value>,
    variables: usize,
) -> Parts {
    let source = &reference.program().text;
    let evaluate = &mut |part: Part, frame: &mut [Value]| reference.evaluate(part.written, frame).ok();
    Finder { evaluate, source, frame, variables, parts: IndexMap::new(), digits: Real::USUAL_DIGITS }
        .find(Part { written: whole, planned: None })
}

/// For a point that is too far out for the reference. A part that is too costly even so is left out.
pub(crate) fn by_engine(engine: &Engine, claim: &Claim, point: &[Value], meter: &Rc<Meter>) -> Parts {
    // Compiled code sums a ball in nanoseconds, and this evaluator may need hours to catch up with it.
    let own = if engine.plan.chains_of_balls.is_empty() {
        meter.clone()
    } else {
        meter.with_steps(STEPS_BESIDE_BALLS).into()
    };
    let evaluator = engine.evaluator(own);
    let mut exact = evaluator.blurred.unwrap_or(evaluator.exact);
    // This brings reals to the precision that decides the point.
    let _ = exact.test(&engine.plan.claim, point);
    let mut from_tables = RuleChecker::new(engine, Source::Kept, meter, 0).reference;
    let evaluate = &mut |part: Part, frame: &mut [Value]| match part.planned {
        Some(planned) => exact.evaluate(planned, frame).ok(),
        None => {
            from_tables.meter().set_steps(STEPS_FOR_A_PART);
            from_tables.evaluate(part.written, frame).ok()
        }
    };
    let plan = &engine.plan;
    let frame = frame_with(point, plan.claim.frame.len());
    Finder {
        evaluate,
        source: &plan.program.text,
        frame,
        variables: point.len(),
        parts: IndexMap::new(),
        digits: Real::USUAL_DIGITS,
    }
    .find(Part { written: &claim.holds, planned: Some(&plan.claim.holds) })
}

/// An expression as written, and the planned one that stands in its place, if one does.
#[derive(Clone, Copy)]
struct Part<'e> {
    written: &'e Expr,
    planned: Option<&'e Expr>,
}

impl<'e> Part<'e> {
    fn children(self) -> Vec<Self> {
        let same_node = self.planned.filter(|planned| {
            planned.span == self.written.span && discriminant(&planned.kind) == discriminant(&self.written.kind)
        });
        let planned = same_node.map(Expr::children).unwrap_or_default();
        let child = |(index, written): (usize, &'e Expr)| {
            // A comparison that has become a question about one Grundy value has the text of the game's call.
            let is_test_of = |span| {
                matches!(written.kind, Kind::Compare(..) | Kind::In(..))
                    && written.children().iter().any(|side| side.span == span)
            };
            let is_same = |planned: &&Expr| {
                planned.span != Span::default() && (planned.span == written.span || is_test_of(planned.span))
            };
            Self { written, planned: planned.get(index).copied().filter(is_same) }
        };
        self.written.children().into_iter().enumerate().map(child).collect()
    }
}

fn digits_to_tell_apart(a: &Value, b: &Value) -> i64 {
    match (a, b, a.inner().zip(b.inner())) {
        (Value::Real(real), other, _) | (other, Value::Real(real), _) => real.digits_to_tell_from(&other.scalar()),
        (.., Some((a, b))) => a.iter().zip(b).map(|(a, b)| digits_to_tell_apart(a, b)).max().unwrap_or(0),
        _ => 0,
    }
}

/// Spares the parts of most claims a second evaluation.
fn may_be_real(expr: &Expr) -> bool {
    expr.contains(&|part| matches!(part.kind, Kind::Real(..) | Kind::Apply(Function::Sqrt | Function::Power, _)))
}

type Evaluate<'a> = dyn FnMut(Part, &mut [Value]) -> Option<Value> + 'a;

struct Finder<'a, 'e> {
    evaluate: &'a mut Evaluate<'e>,
    source: &'a upto_lang::Source,
    frame: Vec<Value>,
    /// How many slots the claim's own variables fill.
    variables: usize,
    parts: IndexMap<String, Value>,
    /// So many significant digits tell apart the sides of each comparison so far.
    digits: i64,
}

impl Finder<'_, '_> {
    fn find(mut self, whole: Part) -> Parts {
        self.inside(whole);
        // The parts nearest the failure come last.
        self.parts.drain(..self.parts.len().saturating_sub(MOST_PARTS));
        self.parts.into_iter().map(|(text, value)| (text, value.with_digits(self.digits))).collect()
    }

    /// Lists the parts inside `part`, then `part` itself, which lies directly within `parent`.
    fn list(&mut self, part: Part, parent: &Expr) -> Option<Value> {
        self.inside(part);
        let value = (self.evaluate)(part, &mut self.frame)?;
        let expr = part.written;
        let is_plain =
            matches!(expr.kind, Kind::Constant(_)) || matches!(expr.kind, Kind::Local(slot) if slot < self.variables);
        // `x not in S` is the negation of a test that nobody wrote, and both have its text.
        let has_own_text = expr.span != parent.span;
        let text = self.source.snippet(expr.span);
        if !is_plain && has_own_text && !text.is_empty() && text != value.to_string() {
            // Two `let`s of one name can give one text two values.
            let is_taken =
                |text: &String| self.parts.get(text).is_some_and(|known| known.to_string() != value.to_string());
            let mut texts = std::iter::successors(Some(text), |text| Some(format!("{text} (again)")));
            self.parts.insert(texts.find(|text| !is_taken(text))?, value.clone());
        }
        Some(value)
    }

    /// Follows the path that evaluation takes.
    fn inside(&mut self, part: Part) -> Option<()> {
        let (expr, children) = (part.written, part.children());
        match &expr.kind {
            Kind::If(_) => {
                let taken = if self.list(children[0], expr)?.is_true() { 1 } else { 2 };
                self.list(children[taken], expr);
            }
            Kind::Let(pattern, _) => {
                self.list(children[0], expr)?.assign(pattern, &mut self.frame);
                self.inside(children[1]);
            }
            Kind::Compare(..) => {
                let sides = [self.list(children[0], expr), self.list(children[1], expr)];
                if let [Some(left), Some(right)] = &sides {
                    self.digits = self.digits.max(digits_to_tell_apart(left, right));
                }
            }
            Kind::In(..) => drop(self.list(children[0], expr)),
            Kind::Apply(..) | Kind::Call(..) | Kind::Tuple(_) | Kind::List(..) | Kind::Real(..) => {
                // The sum inside `round` has no text.
                let rounds = expr.span == Span::default()
                    || matches!(
                        expr.kind,
                        Kind::Apply(Function::Floor | Function::Ceil | Function::Sign | Function::Remainder, _)
                    );
                for argument in children {
                    if matches!(argument.written.kind, Kind::Call(..) | Kind::Fold(_) | Kind::Coefficient(..))
                        || (rounds
                            && may_be_real(argument.written)
                            && (self.evaluate)(argument, &mut self.frame).is_some_and(|value| value.has_real()))
                    {
                        self.list(argument, expr);
                    } else {
                        self.inside(argument);
                    }
                }
            }
            Kind::Constant(_) | Kind::Local(_) | Kind::Fold(_) | Kind::Coefficient(..) | Kind::NoClause(_) => {}
        }
        Some(())
    }
}
