//! Checks the automaton for the positions of one Grundy value.
//!
//! Those positions obey the mex rule: a position is in the set exactly when it has no lower value and no option in the
//! set. If every move lowers a well-founded measure, then by induction no other set obeys it. Both conditions are
//! first-order, so automata decide them. The values are established in turn, from 0 up.

use upto_lang::TupleShaped;
use upto_lang::{Ask, GameQuery, Play, Relation};
use upto_number::Function;
use upto_solver::automata::{Automaton, Sign, Track};

use super::arithmetic::integer;
use super::cases::{Case, Given};
use super::establish::{Board, Subject};
use super::linear::Linear;
use super::translate::{Symbol, Translator, frame_of};
use super::{Failure, Step};

const MOST_VALUES: u32 = 16;

type OptionTest<'t, 'a> = &'t mut dyn FnMut(&mut Translator<'a>, &[Symbol]) -> Step<Automaton>;

/// The arguments that have tracks.
fn tracked(board: &Board, args: &[Symbol]) -> Vec<Symbol> {
    board.fixed.iter().zip(args).filter(|(fixed, _)| fixed.is_none()).map(|(_, arg)| arg.clone()).collect()
}

/// A general position: the fixed arguments, and the tracks 0, 1, ... for the others.
pub fn position(board: &Board) -> Vec<Symbol> {
    let mut tracks = (0..).map(|track| Symbol::from(Linear::from(Track(track))));
    board.fixed.iter().filter_map(|fixed| fixed.map(integer).or_else(|| tracks.next())).collect()
}

impl<'a> Translator<'a> {
    fn are_natural(&mut self, numbers: &[Symbol]) -> Step<Automaton> {
        let signs =
            numbers.iter().map(|number| self.compare(Relation::AtLeast, number, &integer(0))).collect::<Step<_>>()?;
        self.all(signs)
    }

    pub fn ask_game(&mut self, query: GameQuery, args: &[Symbol]) -> Step<Symbol> {
        let game = &self.program.games[query.game.0];
        let fixed = args.iter().enumerate().map(|(at, arg)| arg.exact()?.small().filter(|_| at < game.parameters));
        let board = Board { game: query.game, play: query.play, fixed: fixed.collect() };
        let args = tracked(&board, args);
        let are_natural = self.are_natural(&args)?;
        self.require(&are_natural)?;
        if let Ask::Has(value) = query.ask {
            let positions = self.positions(&board, value)?;
            return self.is_member(&positions, &args).map(Symbol::Truth);
        }
        if game.coordinates > 1 {
            return self.grundy_value(&board, &args);
        }
        let (mut cases, mut covered) = (Vec::new(), self.logic.constant(false));
        for value in 0..MOST_VALUES {
            let positions = self.positions(&board, value)?;
            let has_value = self.is_member(&positions, &args)?;
            covered = self.logic.or(&covered, &has_value)?;
            cases.push(Case { given: Given::default().and(has_value), value: Linear::constant(value).into() });
            if self.always(&covered)? {
                return Ok(Symbol::Cases(cases));
            }
        }
        self.grundy_value(&board, &args)
    }

    /// Reads a value from the automaton that gives each position its own. That obeys the mex rule as a whole: a position has a
    /// value exactly if no option has it and some option has each lower one. Only one relation does, by the same induction.
    fn grundy_value(&mut self, board: &Board, args: &[Symbol]) -> Step<Symbol> {
        let subject = [Subject::GrundyValues(board.clone())];
        let Some(graph) = self.known(&subject[0]) else {
            let is_misere_end = self.misere_ends(board, &subject)?;
            self.establish(&subject, &|this, candidates| {
                let (value, candidate) = (Track(board.tracks() as u32), &candidates[0]);
                let is_taken = this.has_option(board, &mut |this, option| {
                    this.is_member(candidate, &[tracked(board, option), vec![Linear::from(value).into()]].concat())
                })?;
                let is_free = this.logic.and_not(&this.relation(&value.into(), Sign::NotNegative)?, &is_taken)?;
                let is_zero = this.relation(&value.into(), Sign::Zero)?;
                let is_free = this.logic.and_not(&is_free, &this.logic.and(&is_misere_end, &is_zero)?)?;
                let (given, mex) = this.end_of(&is_free, value, Function::Min)?;
                let is_mex =
                    this.close(given.and(this.relation(&(&Linear::from(mex) - &value.into()), Sign::Zero)?))?;
                this.demand_mex_rule(&this.logic.not(&this.logic.iff(candidate, &is_mex)?)?, &subject[0])
            })?;
            return self.grundy_value(board, args);
        };
        self.read_graph(&graph, args)
    }

    fn demand_mex_rule(&self, breaches: &Automaton, subject: &Subject) -> Step<()> {
        self.demand_empty(breaches, || format!("the automaton for `{}` obeys the mex rule", subject.name(self.program)))
    }

    /// Shows that play ends. In misère play a position without options has the value 1, and this gives those.
    fn misere_ends(&mut self, board: &Board, subjects: &[Subject]) -> Step<Automaton> {
        let parameters = self.program.games[board.game.0].parameters;
        self.afresh(subjects, |this| {
            this.show_that_play_ends(board)?;
            if board.play == Play::Normal {
                return Ok(this.logic.constant(false));
            }
            let can_move = this.has_option(board, &mut |this, option| this.are_natural(&option[parameters..]))?;
            Ok(this.logic.not(&can_move)?)
        })
    }

    /// The positions with an option that passes the test. The test is also given options with a negative coordinate,
    /// which are not legal, and must reject them.
    fn has_option(&mut self, board: &Board, test: OptionTest<'_, 'a>) -> Step<Automaton> {
        let (game, here) = (&self.program.games[board.game.0], position(board));
        let frame = &mut frame_of(here.clone(), game.frame.len());
        let is_terminal =
            game.terminal.as_ref().map_or(Ok(self.logic.constant(false)), |terminal| self.truth(terminal, frame))?;
        let (may_move, mut some) = (self.logic.not(&is_terminal)?, self.logic.constant(false));
        for family in &game.moves {
            let [part] = &family.parts[..] else { return self.outside("is a game that splits") };
            let passes = self.under(&may_move, |this| {
                this.some_way(&family.clauses, frame, &mut |this, frame| {
                    let mut option = here[..game.parameters].to_vec();
                    for coordinate in this.eval(part, frame)?.parts() {
                        option.push(this.whole(coordinate)?);
                    }
                    test(this, &option)
                })
            })?;
            some = self.logic.or(&some, &passes)?;
        }
        Ok(self.logic.and(&may_move, &some)?)
    }

    /// Every move must lower the sum of the coordinates, or lower them in dictionary order, forwards or backwards.
    fn show_that_play_ends(&mut self, board: &Board) -> Step<()> {
        let game = &self.program.games[board.game.0];
        let measures = |this: &mut Self, kind: usize, args: &[Symbol]| {
            let coordinates = &args[game.parameters..];
            Step::Ok(match kind {
                0 => vec![
                    coordinates
                        .iter()
                        .try_fold(integer(0), |sum, part| this.apply(Function::Add, &[sum, part.clone()]))?,
                ],
                1 => coordinates.to_vec(),
                _ => coordinates.iter().rev().cloned().collect(),
            })
        };
        for kind in 0..3 {
            let before = measures(self, kind, &position(board))?;
            let stalls = self.has_option(board, &mut |this, option| {
                let mut stalls = this.logic.constant(true);
                for (after, before) in measures(this, kind, option)?.iter().zip(&before).rev() {
                    let (rises, stays) = (
                        this.compare(Relation::Greater, after, before)?,
                        this.compare(Relation::Equal, after, before)?,
                    );
                    stalls = this.logic.or(&rises, &this.logic.and(&stays, &stalls)?)?;
                }
                let is_on_board = this.are_natural(&option[game.parameters..])?;
                Ok(this.logic.and(&is_on_board, &stalls)?)
            })?;
            if stalls.is_empty() {
                return self.demand_empty(&stalls, || {
                    format!("each move of `{}` lowers a measure of the position", game.name)
                });
            }
        }
        Err(Failure::Outside(format!("the moves of `{}` are not shown to lower a measure of the position", game.name)))
    }

    /// The established automaton for the positions of this value. Those of the lower values are established first.
    fn positions(&mut self, board: &Board, value: u32) -> Step<Automaton> {
        let subject = [Subject::Positions(board.clone(), value)];
        if let Some(known) = self.known(&subject[0]) {
            return Ok(known);
        }
        let mut lower = self.logic.constant(false);
        for below in 0..value {
            let positions = self.positions(board, below)?;
            lower = self.logic.or(&lower, &positions)?;
        }
        if value == 0 {
            lower = self.misere_ends(board, &subject)?;
        }
        self.establish(&subject, &|this, candidates| {
            let reaches =
                this.has_option(board, &mut |this, option| this.is_member(&candidates[0], &tracked(board, option)))?;
            let is_excluded = this.logic.or(&lower, &reaches)?;
            this.demand_mex_rule(&this.logic.iff(&candidates[0], &is_excluded)?, &subject[0])
        })?;
        self.positions(board, value)
    }
}
