//! A claim that begins `g.is_p(x, y, z) implies`, or is filtered so, can fail only at P-positions. Where a solver has
//! those as a box of bits, a sweep visits nothing else.

use upto_games::{Bits, GameReader};
use upto_lang::{Binding, Callee, GameQuery, Kind};
use upto_limits::Meter;
use upto_plan::Plan;

/// More points than this in one span are not listed.
const MOST_POINTS: usize = 1 << 19;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Argument {
    Constant(i64),
    Variable(usize),
}

pub(super) struct Premise {
    pub query: GameQuery,
    /// The parameters, which are constants, and then the heaps. Each variable of the claim is one heap.
    arguments: Vec<Argument>,
    parameters: usize,
    /// Where each variable starts.
    least: Vec<i64>,
}

impl Premise {
    pub fn of(plan: &Plan) -> Option<Self> {
        let claim = &plan.claim;
        let (condition, otherwise) = claim.filter.as_ref().map_or((&claim.holds, true), |filter| (filter, false));
        let test = condition.first_test();
        let Kind::Call(Callee::Game(query), arguments) = &test.kind else { return None };
        (plan.solved.contains(query) && condition.value_unless(test) == Some(otherwise.into())).then_some(())?;
        let argument = |expr: &upto_lang::Expr| match expr.kind {
            Kind::Local(slot) => Some(Argument::Variable(slot)),
            _ => expr.as_small().map(Argument::Constant),
        };
        let (arguments, parameters) =
            (arguments.iter().map(argument).collect::<Option<Vec<_>>>()?, plan.program.games[query.game.0].parameters);
        let least = |binding: &Binding| {
            let Binding::Swept { slot, least } = binding else { return None };
            let uses = |arguments: &[Argument]| {
                arguments.iter().filter(|&&argument| argument == Argument::Variable(*slot)).count()
            };
            least.as_small().filter(|&least| least >= 0 && uses(&arguments) == 1 && uses(&arguments[parameters..]) == 1)
        };
        let least: Vec<_> = claim.domain.iter().map(least).collect::<Option<_>>()?;
        (least.len() > 1).then_some(Self { query: *query, arguments, parameters, least })
    }

    pub fn variables(&self) -> usize {
        self.least.len()
    }

    /// The first size that has a point.
    pub fn first_size(&self) -> i64 {
        self.least.iter().copied().max().unwrap_or_default()
    }

    fn arguments_at(&self, point: &[i64]) -> Vec<i64> {
        let value = |argument: &Argument| match *argument {
            Argument::Constant(value) => value,
            Argument::Variable(slot) => point[slot],
        };
        self.arguments.iter().map(value).collect()
    }

    /// The points of these sizes at which the premise holds, in order and end to end. `None` if they are not at hand.
    pub fn points(&self, reader: &mut GameReader, first: i64, last: i64, meter: &Meter) -> Option<Vec<i64>> {
        let width = self.variables();
        reader.get(&self.arguments_at(&vec![last; width]), meter).ok()??;
        let (bits, mut words): (Bits, Vec<i64>) = (reader.bits()?, Vec::new());
        let heaps_at = |point: &[i64]| self.arguments_at(point).split_off(self.parameters);
        let heap_of =
            |slot| self.arguments[self.parameters..].iter().position(|&argument| argument == Argument::Variable(slot));
        let heaps: Vec<_> = (0..width).map(heap_of).collect::<Option<_>>()?;
        // Each variable in turn is the first to reach the span.
        for leader in 0..width {
            let (mut low, mut high) = (self.least.clone(), vec![last; width]);
            low[leader] = low[leader].max(first);
            high[..leader].fill(first - 1);
            bits.each_within(&heaps_at(&low), &heaps_at(&high), &mut |position| {
                words.extend(heaps.iter().map(|&heap| position[heap]));
                words.len() <= MOST_POINTS * width
            })?;
        }
        let mut points: Vec<_> = words.chunks(width).map(|point| (point.iter().copied().max(), point)).collect();
        points.sort_unstable();
        Some(points.into_iter().flat_map(|(_, point)| point).copied().collect())
    }
}
