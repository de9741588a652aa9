//! Lowering the functions of a game. Those that the core language lacks are written out in terms of the others.

use upto_number::Function;

use super::Lowerer;
use super::call::check_arity;
use super::expression::{Typed, at};
use super::names::Global;
use super::types::{NUMBER, TRUTH, Ty};
use crate::load::mistake::{Mistake, Outcome, listed};
use crate::load::syntax::{Name, Syntax};
use crate::text::excerpt::quoted;
use crate::{
    Ask, Callee, Clause, Collection, Expr, GameId, GameQuery, Kind, ListFunction, Pattern, Play, Reducer, Relation,
    Span,
};

#[derive(Clone, Copy, PartialEq, Eq)]
enum GameFunction {
    Grundy(Play),
    IsP(Play),
    IsN(Play),
    Options,
    WinningMoves(Play),
    Preperiod,
    Period,
}

const GAME_FUNCTIONS: [(&str, GameFunction); 11] = {
    use {GameFunction::*, Play::*};
    [
        ("grundy", Grundy(Normal)),
        ("is_p", IsP(Normal)),
        ("is_n", IsN(Normal)),
        ("misere_grundy", Grundy(Misere)),
        ("is_misere_p", IsP(Misere)),
        ("is_misere_n", IsN(Misere)),
        ("options", Options),
        ("winning_moves", WinningMoves(Normal)),
        ("misere_winning_moves", WinningMoves(Misere)),
        ("period", Period),
        ("preperiod", Preperiod),
    ]
};

impl Lowerer<'_> {
    pub(super) fn game_value(&mut self, names: &[Name; 2], arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        let (game, function, args) = self.game_arguments(names, arguments, span)?;
        Ok(match function {
            GameFunction::Grundy(play) => (self.ask(GameQuery { game, play, ask: Ask::Grundy }, args, span), NUMBER),
            GameFunction::IsP(play) => (self.ask(GameQuery { game, play, ask: Ask::Has(0) }, args, span), TRUTH),
            GameFunction::IsN(play) => {
                (self.ask(GameQuery { game, play, ask: Ask::Has(0) }, args, span).negation(), TRUTH)
            }
            GameFunction::Options => {
                let position = self.position_type(game);
                self.listed(Collection::Options(game, args), position, span)
            }
            GameFunction::WinningMoves(play) => self.winning_moves(game, play, args, span),
            GameFunction::Preperiod | GameFunction::Period => {
                let (clauses, (body, _)) = self.each_of(Collection::Period(game, args), NUMBER, span);
                let place = Expr::constant(if function == GameFunction::Preperiod { 1 } else { 2 });
                (Expr::fold(Reducer::Nth(place), clauses, body), NUMBER)
            }
        })
    }

    pub(super) fn options(&mut self, names: &[Name; 2], arguments: &[Syntax], span: Span) -> Outcome<(Collection, Ty)> {
        let (game, _, args) = self.game_arguments(names, arguments, span)?;
        Ok((Collection::Options(game, args), self.position_type(game)))
    }

    fn ask(&mut self, query: GameQuery, mut args: Vec<Expr>, span: Span) -> Expr {
        let rules = &self.rules[query.game.0];
        let call = match (query.play, rules.summand) {
            (Play::Normal, Some(summand)) => {
                let parts = args.pop().expect("a sum has a position");
                let sum = self.with_parameters(query.game, args, |this, parameters| {
                    let (pattern, coordinates) = this.bind_position(summand);
                    let args = [parameters, coordinates].concat();
                    let value = this.ask(GameQuery { game: summand, ask: Ask::Grundy, ..query }, args, span);
                    Expr::fold(
                        Reducer::Combine(Function::Xor),
                        vec![Clause::For(pattern, Collection::Items(parts))],
                        value,
                    )
                });
                if query.ask == Ask::Grundy { sum } else { Expr::compare(Relation::Equal, sum, Expr::constant(0)) }
            }
            (Play::Misere, None) if rules.splits => {
                let position = at(span, one_position(args.split_off(rules.parameters.len())));
                args.push(at(span, Kind::List(ListFunction::Literal, vec![position]).into()));
                Expr::call(Callee::Game(GameQuery { game: self.sum_of(query.game), ..query }), args)
            }
            _ => Expr::call(Callee::Game(query), args),
        };
        at(span, call)
    }

    /// The game of sums of this one: the spec's own if it has one, and else one that is added.
    fn sum_of(&mut self, game: GameId) -> GameId {
        let written = self.rules.iter().position(|rules| rules.summand == Some(game));
        GameId(written.unwrap_or_else(|| {
            self.added_sums.extend(Some(game).filter(|game| !self.added_sums.contains(game)));
            self.rules.len() + self.added_sums.iter().take_while(|&&other| other != game).count()
        }))
    }

    fn winning_moves(&mut self, game: GameId, play: Play, mut args: Vec<Expr>, span: Span) -> Typed {
        let position = args.split_off(self.rules[game.0].parameters.len());
        let moves = self.with_parameters(game, args, |this, parameters| {
            let (pattern, option) = this.bind_position(game);
            let options = Collection::Options(game, [parameters.clone(), position].concat());
            let is_p =
                this.ask(GameQuery { game, play, ask: Ask::Has(0) }, [parameters, option.clone()].concat(), span);
            Expr::fold(Reducer::Collect, vec![Clause::For(pattern, options), Clause::If(is_p)], one_position(option))
        });
        let position = self.position_type(game);
        (moves, self.types.list(position))
    }

    /// Evaluates the parameters once, for all their uses in `body`.
    fn with_parameters(
        &mut self,
        game: GameId,
        values: Vec<Expr>,
        body: impl FnOnce(&mut Self, Vec<Expr>) -> Expr,
    ) -> Expr {
        let slots: Vec<_> = self.argument_types(game)[..values.len()].iter().map(|&ty| self.scope.slot(ty)).collect();
        let body = body(self, slots.iter().copied().map(Expr::local).collect());
        slots.into_iter().zip(values).rfold(body, |body, (slot, value)| Expr::bind(Pattern::Bind(slot), value, body))
    }

    /// New variables for the coordinates of a position.
    fn bind_position(&mut self, game: GameId) -> (Pattern, Vec<Expr>) {
        let types = self.argument_types(game).split_off(self.rules[game.0].parameters.len());
        let slots: Vec<_> = types.into_iter().map(|ty| self.scope.slot(ty)).collect();
        let pattern = match slots[..] {
            [only] => Pattern::Bind(only),
            _ => Pattern::Tuple(slots.iter().copied().map(Pattern::Bind).collect()),
        };
        (pattern, slots.into_iter().map(Expr::local).collect())
    }

    /// Checks that the game has the function, and lowers the arguments.
    fn game_arguments(
        &mut self,
        [game, function]: &[Name; 2],
        arguments: &[Syntax],
        span: Span,
    ) -> Outcome<(GameId, GameFunction, Vec<Expr>)> {
        let Some(Global::Game(id)) = self.names.find(game) else {
            return Err(super::game::unknown(game, &self.spec.games));
        };
        let Some((_, known)) = GAME_FUNCTIONS.into_iter().find(|known| known.0 == function.text) else {
            let names = GAME_FUNCTIONS.map(|known| known.0);
            let mistake = Mistake::new(function.span, format!("a game has no function {}", quoted(&function.text)));
            return Err(mistake.help(format!("it has {}", listed(names))).suggest(&function.text, names));
        };
        let rules = &self.rules[id.0];
        if rules.splits && matches!(known, GameFunction::Options | GameFunction::WinningMoves(_)) {
            let mistake =
                Mistake::new(span, format!("the game `{}` splits, so it has no collection of options", game.text));
            return Err(
                mistake.help(format!("its options are sums; a game with `sum = \"{}\"` has them as lists", game.text))
            );
        }
        let name = format!("{}.{}", game.text, function.text);
        let mut variables: Vec<&str> = rules.variables().map(|variable| variable.name.text.as_str()).collect();
        if matches!(known, GameFunction::Period | GameFunction::Preperiod) {
            variables.truncate(rules.parameters.len());
        }
        check_arity(&name, variables.len(), arguments, span)
            .map_err(|mistake| mistake.help(format!("the form is `{name}({})`", variables.join(", "))))?;
        let args = arguments.iter().zip(self.argument_types(id)).map(|(argument, ty)| self.typed(argument, ty, &name));
        Ok((id, known, args.collect::<Outcome<_>>()?))
    }
}

fn one_position(coordinates: Vec<Expr>) -> Expr {
    <[Expr; 1]>::try_from(coordinates).map_or_else(|several| Kind::Tuple(several).into(), |[only]| only)
}
