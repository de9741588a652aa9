//! Evaluates a claim on a whole range of integers at once, by abstract interpretation (Cousot and Cousot).
//!
//! Each call has one integer variable `x` in an `Interval`, and each number is enclosed in a *band*: the strip between
//! two parallel lines in `x`. Where a test changes its answer inside the interval, the interval is *cut* there, the
//! call is run on each side, and the results are joined into one band.
//!
//! Every operation gives a band that contains the true value at every `x`, or gives up; it gives up wherever the value
//! may be undefined. So the answer is either that the claim is defined and true throughout, or nothing but a hint of
//! where to cut. Counterexamples and errors are left to exact evaluation at a point.
//!
//! Internal to `upto`: nothing here is a stable interface.

mod arithmetic;
mod band;
mod builtins;
mod calls;
mod evaluate;
mod folds;
mod int;
mod join;
mod memo;
mod structure;
mod value;

use std::rc::Rc;

use band::Interval;
use evaluate::{Evaluator, Stop, Task};
use upto_lang::{Claim, Inapplicable, Item, Program, Sort};
use upto_limits::{Halt, Meter};
use upto_number::IBig;

/// What is to be shown of each point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// That `where` leaves it out.
    Skipped,
    /// That `where` leaves it out or the claim holds.
    Holds,
}

/// The answer to a `Question` about a range of sizes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Judgement {
    /// It is so at every point.
    Shown,
    /// Nothing is shown either way. It may suggest splitting the range, with the second part starting at this size.
    Unknown(Option<IBig>),
}

/// The types that can be evaluated over an interval.
const TAKES: &[Sort] = &[Sort::Truth, Sort::Number, Sort::Tuple];

/// Fails with the reason why the method cannot serve this claim.
pub fn applies(program: &Program, claim: &Claim) -> Result<(), Inapplicable> {
    if claim.swept().len() != 1 {
        return Err("it needs exactly one variable that runs through a range".into());
    }
    for item in program.items_reached(claim, |_| true) {
        if let Item::Game(id) = item {
            return Err(format!("it asks about the game `{}`", program.games[id.0].name).into());
        }
    }
    program.uses_only(claim, TAKES)
}

/// Judges one claim over ranges of sizes, and remembers the results of calls from one range to the next.
pub struct Ranges<'p>(Evaluator<'p>);

impl<'p> Ranges<'p> {
    /// For a claim to which the method [`applies`].
    pub fn new(program: &'p Program, claim: &'p Claim, meter: Rc<Meter>) -> Self {
        Self(Evaluator::new(program, claim, meter))
    }

    /// Asks the question of all points of the sizes `first..=last`. Calls that a halt interrupts are not remembered.
    pub fn judge(&mut self, question: Question, first: &IBig, last: &IBig) -> Result<Judgement, Halt> {
        let sizes = &Interval { first: first.clone().into(), last: last.clone().into() };
        let variable = value::Abstract::variable(sizes);
        match self.0.cover(Task::Claim(question), &[variable], sizes, 1) {
            Ok(_) => Ok(Judgement::Shown),
            Err(Stop::Halted(halt)) => Err(halt),
            Err(Stop::Cut(size)) => Ok(Judgement::Unknown(sizes.splits_at(&size).then(|| size.into()))),
            Err(_) => Ok(Judgement::Unknown(None)),
        }
    }

    /// Frees what it remembers.
    pub fn forget(&mut self) {
        self.0.exact.forget();
        self.0.memo.clear();
    }

    /// The assumptions, such as that probable primes are prime, on which the judgements so far depend.
    pub fn assumptions(&self) -> upto_number::Assumptions {
        self.0.calculator.assumptions() | self.0.exact.assumptions()
    }
}
