//! Game values at a growing heap, and the periods that they rest on.
//!
//! If a game has period `p` and its heap grows with slope `s`, then its value is periodic in `n` once the heap is past
//! the pre-period and `s` times the claim's period is a multiple of `p`.

use upto_games::recognise::{HeapRules, convention, heap_rules};
use upto_lang::{Ask, Expr, GameId, GameQuery, Play};
use upto_limits::Meter;
use upto_number::{IBig, RBig};
use upto_solver::heap::{PeriodProver, Repeat, Theorem};

use super::trend::{Line, Trend};
use super::{Analysis, Obstacle, Step};

/// Recognising a game's rules costs about as much as this many expressions.
const WORK_TO_RECOGNISE: u64 = 200;

/// A game, its convention of play, and its arguments: constants, with `None` in the place of the heap.
pub(super) type OneHeapGame = (GameId, Play, Vec<Option<i64>>);

/// An assertion that a game's values repeat for ever, as a certificate states it. It may be false.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GamePeriod {
    /// The sequence of Grundy values, written as a call such as `g.grundy(3, n)`.
    pub sequence: String,
    /// The pre-period and the period, in heap sizes.
    pub repeat: Repeat,
}

/// A period that has been checked against the game's values.
#[derive(Clone, Debug)]
pub struct ProvedPeriod {
    /// The statement that was proved.
    pub period: GamePeriod,
    /// Why the finitely many values that were compared are enough.
    pub theorem: Theorem,
    largest_value: u16,
}

/// A game whose period is needed.
pub struct Request<'a> {
    /// As in [`GamePeriod`].
    pub sequence: &'a str,
    /// How many games came before it.
    pub place: usize,
    /// How its heap grows with the claim's variable.
    pub heap: &'a [Line],
    /// The game's solver, whose values the check will use too.
    pub solver: &'a mut PeriodProver,
}

/// Where periods come from. Each is tested before it is used.
pub trait Periods {
    /// A period for the game, right or wrong.
    fn propose(&self, request: Request, meter: &Meter) -> Step<Repeat>;
}

/// A certificate proposes the periods that it lists.
impl Periods for &[GamePeriod] {
    fn propose(&self, Request { sequence, place, .. }: Request, _: &Meter) -> Step<Repeat> {
        // After a game is renamed, its period is still at its place in the list.
        let given = self.iter().find(|given| given.sequence == sequence).or(self.get(place));
        given
            .map(|given| given.repeat)
            .ok_or_else(|| Obstacle::Refused(format!("no period is given for `{sequence}`").into()))
    }
}

impl Analysis<'_> {
    pub(super) fn game(&mut self, query: GameQuery, args: &[Trend], place: &Expr) -> Step<Trend> {
        let fixed: Vec<_> = args.iter().map(|arg| arg.known()?.small()).collect();
        let mut varying = (0..args.len()).filter(|&slot| fixed[slot].is_none());
        let (Some(heap), None) = (varying.next(), varying.next()) else {
            return self.refuse(place, "must have one heap that varies, and small integers for its other arguments");
        };
        let (lines, choice) = (args[heap].lines(), (query.game, query.play, fixed));
        let index = match self.recognised.get(&choice) {
            Some(&index) => index,
            None => {
                let proved = self.prove(&choice, heap, &lines, place)?;
                self.found.games.push(proved);
                *self.recognised.entry(choice).or_insert(self.found.games.len() - 1)
            }
        };
        let ProvedPeriod { period: GamePeriod { repeat, .. }, largest_value, .. } = self.found.games[index];
        for line in lines.iter().filter(|line| !line.has_no_slope()) {
            // A heap that shrinks ends up negative, and so undefined for ever.
            let edge = if line.slope > RBig::ZERO { IBig::from(repeat.preperiod) - 1 } else { IBig::ZERO };
            self.pass_zero(&line.minus(&Line::between(edge.clone(), edge)), place)?;
            self.make_whole(&(&line.slope / RBig::from(repeat.period)));
        }
        Ok(if query.ask == Ask::Grundy { Line::between(0, largest_value).into() } else { Trend::Periodic })
    }

    fn prover(&mut self, (game, play, fixed): &OneHeapGame, heap: usize, place: &Expr) -> Step<PeriodProver> {
        self.pay(WORK_TO_RECOGNISE, place)?;
        let args: Vec<i64> = fixed.iter().map(|arg| arg.unwrap_or(0)).collect();
        let (convention, memory) = (convention(*play), self.meter.memory());
        match heap_rules(self.program, *game, &args).filter(|(_, slot)| *slot == heap) {
            Some((HeapRules::Subtraction(set), _)) => Ok(PeriodProver::subtraction(&set, convention, memory)),
            Some((HeapRules::Octal(code), _)) => match PeriodProver::octal(&code, convention, memory)? {
                Some(prover) => Ok(prover),
                None => self.refuse(place, "has splits that must be unequal, which no periodicity theorem here covers"),
            },
            None => self.refuse(place, "is not shown to be a heap of a finite subtraction game or an octal game"),
        }
    }

    fn prove(&mut self, choice: &OneHeapGame, heap: usize, lines: &[Line], place: &Expr) -> Step<ProvedPeriod> {
        let mut prover = self.prover(choice, heap, place)?;
        let function = upto_lang::Callee::Game(GameQuery { game: choice.0, play: choice.1, ask: Ask::Grundy });
        let args: Vec<_> = choice.2.iter().map(|arg| arg.map_or("n".into(), |arg| arg.to_string())).collect();
        let sequence = format!("{}({})", self.program.name_of(function), args.join(", "));
        let theorem = prover.theorem();
        let mut repeat = Repeat { preperiod: 0, period: 1 };
        if let Some(periods) = self.periods {
            let request =
                Request { sequence: &sequence, place: self.found.games.len(), heap: lines, solver: &mut prover };
            repeat = periods.propose(request, self.meter)?;
            let stated = format!("period {} from {} for `{sequence}`", repeat.period, repeat.preperiod);
            if theorem.values_needed(repeat) > theorem.most_values() {
                return Err(Obstacle::Refused(format!("{stated} is too large to check").into()));
            }
            if !prover.confirms(repeat, self.meter)? {
                return Err(Obstacle::Refused(format!("the game's values do not bear out {stated}").into()));
            }
        }
        let largest_value = prover.values().iter().copied().max().unwrap_or(1);
        Ok(ProvedPeriod { period: GamePeriod { sequence, repeat }, theorem, largest_value })
    }
}
