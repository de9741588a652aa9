//! The points that native code left to exact arithmetic, and why.

use std::cell::RefCell;
use std::ops::ControlFlow::Continue;
use std::rc::Rc;

use upto_lang::reference::{Aid, Interpreter};
use upto_lang::{Callee, Kind, ListFunction, Value};
use upto_limits::{Meter, lock};
use upto_native::Precision;
use upto_number::{Calculator, Failure, Function, IBig, Number};
use upto_plan::Storage;

use super::Engine;
use crate::points::{Place, Sizes, shown};

const STEPS: u64 = 1_000_000;
/// Fewer are not worth a word.
const FEWEST_POINTS: u64 = 32;
/// Tables and products need a few of the 128 to spare.
const WIDEST_BITS: u64 = 124;

#[derive(Default)]
pub(super) struct Fallbacks {
    points: u64,
    first: Option<Place>,
}

impl Fallbacks {
    pub fn note(&mut self, place: &Place) {
        self.points += 1;
        self.first.get_or_insert_with(|| place.clone());
    }

    pub fn add(&mut self, more: Self) {
        self.points += more.points;
        self.first = self.first.take().into_iter().chain(more.first).min();
    }
}

/// What a plain evaluation met that does not fit a machine word.
#[derive(Default)]
struct Sightings {
    first_too_long: Option<(Function, u64)>,
    has_a_fraction: bool,
    has_a_real: bool,
}

struct Watch(Calculator, Rc<RefCell<Sightings>>);

impl Aid for Watch {
    fn apply(&mut self, function: Function, args: &[Number]) -> Option<upto_number::Result<Number>> {
        let (result, seen) = (self.0.apply(function, args), &mut *self.1.borrow_mut());
        seen.has_a_real |= result == Err(Failure::Inexact);
        for number in args.iter().chain(result.iter()) {
            seen.first_too_long =
                seen.first_too_long.or(Some((function, number.bits())).filter(|(_, bits)| *bits > WIDEST_BITS));
            seen.has_a_fraction |= !number.is_integer();
        }
        Some(result)
    }
}

impl Engine {
    /// Where native code first gave up and why, if it left most points of these sizes to exact arithmetic.
    pub fn left_native_code(&self, spans: &[Sizes], meter: &Meter) -> Option<String> {
        let (points, first) = {
            let fallbacks = lock(&self.fallbacks);
            (fallbacks.points, fallbacks.first.clone()?)
        };
        let is_most = points >= FEWEST_POINTS && IBig::from(2 * points) >= self.about_how_many_points(spans, meter);
        is_most.then(|| self.why_not_native(&first, meter))
    }

    /// The same if it left any point.
    pub fn first_left_native_code(&self, meter: &Meter) -> Option<String> {
        let first = lock(&self.fallbacks).first.clone()?;
        Some(self.why_not_native(&first, meter))
    }

    /// The same for sizes that have not been swept, by bisection. It looks only at a claim in one swept variable that
    /// keeps no values, since any point of that can be tested alone.
    pub fn leaves_native_code_in(&self, Sizes { mut first, mut last }: Sizes, meter: &Rc<Meter>) -> Option<String> {
        (self.plan.claim.variables.len() == 1
            && !self.plan.claim.is_finite()
            && self.plan.storage.values().all(|storage| matches!(storage, Storage::Inline | Storage::Loop { .. })))
        .then_some(())?;
        let (mut native, place) = (self.native(meter.clone()), |size: &IBig| Place {
            size: size.clone(),
            point: vec![Number::from(size.clone()).into()],
        });
        let mut leaves = |size: &IBig| {
            native.first_answer(|runner| runner.test(&place(size).point)).ok().map(|outcome| outcome.is_none())
        };
        leaves(&last)?.then_some(())?;
        while first < last {
            let middle: IBig = (&first + &last) >> 1;
            if leaves(&middle)? { last = middle } else { first = middle + 1 }
        }
        Some(self.why_not_native(&place(&last), meter))
    }

    /// With `d` variables, the mean size has about one `d`-th of the points of the last.
    fn about_how_many_points(&self, spans: &[Sizes], meter: &Meter) -> IBig {
        let (claim, mut in_the_last) = (&self.plan.claim, 0u64);
        let mut reference = upto_lang::reference::Reference::new(&self.plan.program, Rc::new(meter.with_steps(STEPS)));
        if let Some(sizes) = spans.last().filter(|_| claim.variables.len() > 1) {
            let _ = reference.each_point(claim, &sizes.last, &mut |_, _| {
                in_the_last += 1;
                Ok(Continue::<()>(()))
            });
        }
        Sizes::count(spans) * (in_the_last / claim.variables.len().max(1) as u64).max(1)
    }

    fn why_not_native(&self, place: &Place, meter: &Meter) -> String {
        if let Err(why) = self.machine(Precision::Narrow) {
            return why.to_string();
        }
        let (program, meter, seen) = (&self.plan.program, Rc::new(meter.with_steps(STEPS)), Rc::default());
        let mut reference =
            Interpreter::with_aid(program, meter.clone(), Watch(Calculator::new(meter), Rc::clone(&seen)));
        // What it meets is of use even if it does not finish.
        let _ = reference.test(&self.plan.claim, &place.point);
        let is_kept =
            |callee: Callee| self.plan.storage.get(&callee).is_some_and(|storage| *storage != Storage::Inline);
        let is_a_fraction = |value: &Value| matches!(value, Value::Number(number) if !number.is_integer());
        let with_fractions = reference
            .remembered()
            .filter(|&(callee, args, value)| is_kept(callee) && args.iter().chain([value]).any(is_a_fraction));
        let nodes = program.nodes_reached(&self.plan.claim, |_| true);
        let has = |test: fn(&Kind) -> bool| nodes.iter().any(|node| test(&node.kind));
        let why = match (with_fractions.map(|(callee, ..)| callee).min(), &*seen.borrow()) {
            _ if has(|kind| matches!(kind, Kind::Coefficient(..) | Kind::List(ListFunction::Det, _))) => {
                "native code has no power series or determinants".into()
            }
            (None, Sightings { first_too_long: None, has_a_real, .. })
                if *has_a_real || has(|kind| matches!(kind, Kind::Real(..))) =>
            {
                "hardware floating point does not settle it, or a real is kept in a list or a whole table".into()
            }
            (Some(callee), _) => format!(
                "`{}` takes or gives a number that is no integer, and native code keeps only integers",
                program.name_of(callee)
            ),
            (_, Sightings { first_too_long: Some((function, bits)), .. }) => {
                format!("`{}` meets a number of {bits} bits, and native code stops short of 128", function.name())
            }
            (_, Sightings { has_a_fraction: true, .. }) => {
                "native code does not reduce fractions, nor carry them through a loop".into()
            }
            _ => "a number nears 128 bits, or is one that a built-in takes only in exact arithmetic".into(),
        };
        format!("first at {}, where {why}", shown(&self.plan.claim, &place.point))
    }
}
