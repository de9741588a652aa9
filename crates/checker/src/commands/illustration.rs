//! Computes the pictures of a report's claims from the spec inside it.
//!
//! Reports come from strangers, so the reference evaluator does the work within small budgets, and a claim whose
//! picture cannot be had within them gets none.

use std::rc::Rc;
use std::sync::Arc;

use upto_lang::TupleShaped;
use upto_lang::reference::{Fault, Outcome, Reference, frame_with};
use upto_lang::{Ask, Callee, Claim, Expr, GameQuery, Item, Kind, Pattern, Type, Value};
use upto_limits::{Memory, Meter};
use upto_number::{IBig, Number};
use upto_report::{Board, ClaimReport, Comparison, Picture, Report, Sample, text};

use crate::points::named;
use crate::{Spec, on_large_stack};

const STEPS_PER_CLAIM: u64 = 20_000_000;
const STEPS_PER_REPORT: u64 = 10 * STEPS_PER_CLAIM;
/// Charged for each attempt, which bounds the number of pictures.
const SETUP_STEPS: u64 = 1_000_000;
const MEMORY_BYTES: u64 = 64 << 20;
/// Loading is not metered.
const LARGEST_SPEC_BYTES: usize = 256 << 10;
const LONGEST_COORDINATE: usize = 200;
/// A board grows from the first side towards the second, to take in the counterexample.
const BOARD_SIDES: (u32, u32) = (32, 64);
/// How far a comparison is followed on each side of the counterexample.
const REACH: i32 = 20;

/// The picture, if there is one, of each of the report's claims.
pub fn illustrate(report: &Report) -> Vec<Option<Picture>> {
    on_large_stack(|| {
        let is_small = report.spec.text.len() <= LARGEST_SPEC_BYTES;
        let spec = is_small.then(|| Spec::from_record(&report.spec).ok()).flatten();
        let budget = Meter::new(Arc::default(), Memory::new(MEMORY_BYTES)).with_steps(STEPS_PER_REPORT);
        let picture = |result: &ClaimReport| {
            let program = &spec.as_ref()?.program;
            budget.spend(SETUP_STEPS).ok()?;
            let claim = spec.as_ref()?.claim(&result.name)?;
            let steps = STEPS_PER_CLAIM.min(budget.steps_left());
            let mut reference = Reference::new(program, Rc::new(budget.with_steps(steps)));
            let picture = draw(&mut reference, claim, failing_point(claim, result).as_deref());
            budget.spend(steps - reference.meter().steps_left()).ok()?;
            picture
        };
        report.claims.iter().map(picture).collect()
    })
}

fn draw(reference: &mut Reference, claim: &Claim, failure: Option<&[Value]>) -> Option<Picture> {
    board(reference, claim, failure.unwrap_or_default())
        .map(Picture::Board)
        .or_else(|| comparison(reference, claim, failure?).map(Picture::Comparison))
}

/// The counterexample, if it is made of integers where the claim takes numbers.
fn failing_point(claim: &Claim, result: &ClaimReport) -> Option<Vec<Value>> {
    let point = &result.counterexample.as_ref()?.point;
    let coordinate = |(name, ty): (&String, &Type)| {
        let digits = point.get(name).filter(|digits| *ty == Type::Number && digits.len() <= LONGEST_COORDINATE)?;
        Some(Number::from(digits.parse::<IBig>().ok()?).into())
    };
    claim.variables.iter().zip(&claim.frame).map(coordinate).collect()
}

/// A question that a claim asks of a two-heap game, itself or through its definitions.
struct GameCall<'a> {
    query: GameQuery,
    args: &'a [Expr],
    /// The size of the frame that the arguments are written in.
    slots: usize,
    /// The first slots of that frame, where they are known.
    known: &'a [Value],
}

impl GameCall<'_> {
    fn evaluate(&self, reference: &mut Reference, args: &[Expr]) -> Option<Vec<Value>> {
        let is_unknown = |expr: &Expr| matches!(expr.kind, Kind::Local(slot) if slot >= self.known.len());
        let frame = &mut frame_with(self.known, self.slots);
        args.iter()
            .map(|arg| if arg.contains(&is_unknown) { None } else { reference.evaluate(arg, frame).ok() })
            .collect()
    }
}

/// The first such question, with a preference for those about P-positions.
fn game_call<'a>(program: &'a upto_lang::Program, claim: &'a Claim, point: &'a [Value]) -> Option<GameCall<'a>> {
    let own = claim.filter.iter().chain([&claim.holds]).rev().map(|body| (body, claim.frame.len(), point));
    let of_definitions = program.items_reached(claim, |_| true).into_iter().filter_map(|item| match item {
        Item::Definition(id) => Some((&program.definitions[id.0].body, program.definitions[id.0].frame.len(), &[][..])),
        Item::Game(_) | Item::Data(_) => None,
    });
    let mut calls = Vec::new();
    for (body, slots, known) in own.chain(of_definitions) {
        body.walk(&mut |expr| {
            if let Kind::Call(Callee::Game(query), args) = &expr.kind
                && program.games[query.game.0].position_type() == Type::Tuple(vec![Type::Number; 2])
            {
                calls.push(GameCall { query: *query, args, slots, known });
            }
        });
    }
    calls.into_iter().min_by_key(|call| call.query.ask != Ask::Has(0))
}

fn board(reference: &mut Reference, claim: &Claim, point: &[Value]) -> Option<Board> {
    let program = reference.program();
    let call = game_call(program, claim, point)?;
    let (parameters, heaps) = call.args.split_at_checked(program.games[call.query.game.0].parameters)?;
    let parameters = call.evaluate(reference, parameters)?;
    let (least_side, greatest_side) = BOARD_SIDES;
    let on_board = |heap: &Value| u32::try_from(heap.small()?).ok().filter(|&heap| heap < greatest_side);
    let heaps = if point.is_empty() { None } else { call.evaluate(reference, heaps) };
    let failure = heaps.and_then(|heaps| on_board(heaps.first()?).zip(on_board(heaps.get(1)?)));
    let side = failure.map_or(0, |(x, y)| x.max(y) + 8).clamp(least_side, greatest_side);

    let is_p = Callee::Game(GameQuery { ask: Ask::Has(0), ..call.query });
    let mut positions = Vec::new();
    for (x, y) in (0..side).flat_map(|x| (0..side).map(move |y| (x, y))) {
        let args = [&parameters[..], &[i64::from(x).into(), i64::from(y).into()]].concat();
        if reference.call(is_p, &args).ok()?.is_true() {
            positions.push((x, y));
        }
    }
    let parameters: String = parameters.iter().map(|value| value.abridged() + ", ").collect();
    Some(Board { test: format!("{}({parameters}x, y)", program.name_of(is_p)), side, positions, failure })
}

/// The comparison that settles a claim at a point, and the local names that it may use.
struct Sides<'a> {
    bindings: Vec<(&'a Pattern, &'a Expr)>,
    sides: &'a [Expr; 2],
}

impl<'a> Sides<'a> {
    /// Follows the path that evaluation takes.
    fn deciding(reference: &mut Reference, claim: &'a Claim, point: &[Value]) -> Option<Self> {
        let frame = &mut frame_with(point, claim.frame.len());
        let (mut bindings, mut expr) = (Vec::new(), &claim.holds);
        loop {
            expr = match &expr.kind {
                Kind::Compare(_, sides) => return Some(Self { bindings, sides }),
                Kind::Let(pattern, parts) => {
                    reference.evaluate(&parts[0], frame).ok()?.assign(pattern, frame);
                    bindings.push((pattern, &parts[0]));
                    &parts[1]
                }
                Kind::If(parts) => {
                    let taken = &parts[if reference.evaluate(&parts[0], frame).ok()?.is_true() { 1 } else { 2 }];
                    if taken.as_constant().is_some() { &parts[0] } else { taken }
                }
                _ => return None,
            };
        }
    }

    /// The sides at a point and whether the claim fails there, unless the claim leaves the point out.
    fn at(
        &self,
        reference: &mut Reference,
        claim: &Claim,
        point: &[Value],
    ) -> Result<Option<([Value; 2], bool)>, Fault> {
        let outcome = if reference.in_domain(claim, point)? { reference.test(claim, point)? } else { Outcome::Skipped };
        if matches!(outcome, Outcome::Skipped) {
            return Ok(None);
        }
        let frame = &mut frame_with(point, claim.frame.len());
        for (pattern, value) in &self.bindings {
            reference.evaluate(value, frame)?.assign(pattern, frame);
        }
        let values = [reference.evaluate(&self.sides[0], frame)?, reference.evaluate(&self.sides[1], frame)?];
        Ok(Some((values, matches!(outcome, Outcome::Fails))))
    }
}

fn comparison(reference: &mut Reference, claim: &Claim, failure: &[Value]) -> Option<Comparison> {
    let slot = claim.swept().last().copied().unwrap_or(0);
    let centre = failure.get(slot)?.number().integer()?;
    let sides = Sides::deciding(reference, claim, failure)?;
    let ([left, _], true) = sides.at(reference, claim, failure).ok()?? else { return None };

    let (mut point, mut samples) = (failure.to_vec(), Vec::new());
    for offset in -REACH..=REACH {
        point[slot] = Number::from(&centre + IBig::from(offset)).into();
        if let Ok(Some((values, fails))) = sides.at(reference, claim, &point)
            && let [Some(left), Some(right)] = values.each_ref().map(height)
        {
            samples.push(Sample { offset, at: point[slot].to_string(), heights: [left, right], fails });
        }
    }
    let mut others = named(claim, failure);
    let (variable, _) = others.shift_remove_index(slot)?;
    let is_telling = samples.len() > 1 && samples.iter().any(|sample| sample.offset == 0);
    is_telling.then(|| Comparison {
        variable,
        fixed: text::point(&others),
        sides: sides.sides.each_ref().map(|side| reference.program().text.snippet(side.span)),
        are_truths: matches!(left, Value::Truth(_)),
        samples,
    })
}

fn height(value: &Value) -> Option<f64> {
    match value {
        Value::Truth(truth) => Some(u8::from(*truth).into()),
        // The difference of two heights must be finite too.
        Value::Number(number) => Some(number.approximate()).filter(|height| height.abs() < f64::MAX / 2.0),
        Value::Real(real) => real.ball().map(|ball| ball.middle),
        Value::Tuple(_) | Value::List(_) => None,
    }
}
