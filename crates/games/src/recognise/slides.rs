//! Shows that the options of every position are exactly those of whole slides and steps, by two inclusions.
//!
//! A slide is *covered* if, for every distance that stays on the board, some family gives that option. The prover
//! has no existential quantifier, so the family's loop variables are solved for, which supplies the witnesses.
//! Conversely, each option of each family must lie on a covered slide, unless it has a negative heap and so is no move.

use upto_lang::Inapplicable;
use upto_lang::{Game, Program};
use upto_number::IBig;

use upto_logic::moves::{Family, expand};
use upto_logic::symbolic::Evaluator;
use upto_logic::{Formula, Linear, Logic};

/// The moves that take `start` from the arguments, and then `stride` any number of times. No amount is
/// negative. A step has a stride of zeros.
#[derive(Clone, Debug)]
pub struct Slide {
    pub start: Vec<i64>,
    pub stride: Vec<i64>,
}

impl Slide {
    /// Any positive multiple of `stride`.
    pub fn along(stride: Vec<i64>) -> Self {
        Self { start: stride.clone(), stride }
    }
}

/// The moves from an unknown position, shown never to fail.
pub struct Moves<'a> {
    logic: &'a Logic,
    name: &'a str,
    args: Vec<Linear>,
    /// The unknown number of strides in a move. It is made before every loop variable, which `aim` relies on.
    strides: Linear,
    families: Vec<Family>,
}

impl<'a> Moves<'a> {
    pub fn of(program: &Program, game: &'a Game, args: Vec<Linear>, logic: &'a Logic) -> Result<Self, Inapplicable> {
        let strides = logic.variable(64).into();
        let mut evaluator = Evaluator::new(program, logic);
        let families = expand(game, &args, &mut evaluator, logic)?;
        let moves = Self { logic, name: &game.name, args, strides, families };
        if !evaluator.was_defined(moves.on_board(&moves.args)) {
            return Err(format!("the moves of `{}` are not shown to be defined at every position", game.name).into());
        }
        Ok(moves)
    }

    fn on_board(&self, args: &[Linear]) -> Formula {
        self.logic.all(args.iter().map(|arg| self.logic.non_negative(arg)))
    }

    /// The amounts taken by those families whose amounts are constant.
    pub fn constant_amounts(&self) -> impl Iterator<Item = Vec<i64>> {
        let amount = |(arg, left): (&Linear, &Linear)| i64::try_from((arg - left).as_constant()?).ok();
        self.families.iter().filter_map(move |family| self.args.iter().zip(&family.option).map(amount).collect())
    }

    pub fn families(&self) -> &[Family] {
        &self.families
    }

    /// Whether every option of the family is shown to lie on one of the slides.
    pub fn stays_on(&self, Family { option, guard, .. }: &Family, slides: &[Slide]) -> bool {
        let on_slide = self.logic.any(slides.iter().map(|slide| self.lies_on(option, slide)));
        self.logic.refutes(&[self.on_board(&self.args), *guard, self.on_board(option), !on_slide])
    }

    /// Shows that every option lies on one of the slides.
    pub fn prove_all_lie_on(&self, slides: &[Slide]) -> Result<(), Inapplicable> {
        match self.families.iter().find(|family| !self.stays_on(family, slides)) {
            Some(family) => Err(self.unexplained(family)),
            None => Ok(()),
        }
    }

    /// The refusal for a family that does not stay on the slides.
    pub fn unexplained(&self, family: &Family) -> Inapplicable {
        format!("move {} of `{}` is not shown to be part of a whole slide or step", family.number, self.name).into()
    }

    fn destination(&self, slide: &Slide, strides: &Linear) -> Vec<Linear> {
        let amounts = slide.start.iter().zip(&slide.stride);
        let taken = amounts.map(|(&start, &stride)| strides.times(&stride.into()).plus(start));
        self.args.iter().zip(taken).map(|(arg, taken)| arg - &taken).collect()
    }

    fn coincide(&self, left: &[Linear], right: &[Linear]) -> Formula {
        self.logic.all(left.iter().zip(right).map(|(left, right)| self.logic.equal(left, right)))
    }

    fn lies_on(&self, option: &[Linear], slide: &Slide) -> Formula {
        let moving = (0..option.len()).filter(|&arg| slide.stride[arg] > 0);
        let strides = moving.min_by_key(|&arg| slide.stride[arg]).map_or(Linear::constant(0), |arg| {
            let beyond_start = (&self.args[arg] - &option[arg]).plus(-slide.start[arg]);
            if slide.stride[arg] == 1 {
                beyond_start
            } else {
                self.logic.floor(&beyond_start, &slide.stride[arg].into())
            }
        });
        self.logic.and(self.logic.non_negative(&strides), self.coincide(option, &self.destination(slide, &strides)))
    }

    /// Whether every move of the slide that stays on the board is shown to be allowed.
    pub fn cover(&self, slide: &Slide) -> bool {
        let logic = self.logic;
        let target = self.destination(slide, &self.strides);
        let is_legal = logic.and(logic.non_negative(&self.strides), self.on_board(&target));
        let mut misses = Vec::new();
        for family in &self.families {
            let (aimed, hits) = (self.aim(family, &target), self.coincide(&family.option, &target));
            if !logic.refutes(&[is_legal, aimed, hits]) {
                misses.push(logic.and(aimed, !logic.and(family.guard, hits)));
            }
        }
        misses.iter().any(|&miss| logic.refutes(&[is_legal, miss])) || logic.refutes(&[is_legal, logic.all(misses)])
    }

    /// Equations for the loop variables that should make the family's option the target. They have a solution for
    /// every position and distance, since each gives one more loop variable, with a unit coefficient, from values that
    /// do not depend on it. So assuming them excludes no case.
    fn aim(&self, family: &Family, target: &[Linear]) -> Formula {
        let Some(&oldest) = family.counters.first() else { return Formula::TRUE };
        let mut solved: Vec<(_, Linear)> = Vec::new();
        for (coordinate, wanted) in family.option.iter().zip(target) {
            let mut gap = coordinate - wanted;
            for (counter, equation) in &solved {
                let factor = -(gap.coefficient(*counter) * equation.coefficient(*counter));
                gap = gap.combined(&IBig::ONE, equation, &factor);
            }
            // Rounding may give a wrong witness. That is safe, since `cover` still proves that it gives the target.
            let gap = gap.tightened();
            let is_explicit = gap.variables().all(|variable| variable < oldest || family.counters.contains(&variable));
            let is_unit = |counter: &&_| [IBig::ONE, IBig::NEG_ONE].contains(gap.coefficient(**counter));
            if let Some(&counter) = family.counters.iter().find(is_unit).filter(|_| is_explicit) {
                solved.push((counter, gap));
            }
        }
        self.logic.all(solved.iter().map(|(_, equation)| self.logic.is_zero(equation)))
    }
}
