//! Lowering games, with `like` written out.

use super::builtins::Builtin;
use super::collection::Extent;
use super::names::{Global, Names};
use super::scope::{Scope, check_distinct};
use super::types::{NUMBER, TRUTH, Ty};
use super::{Draft, Lowerer};
use crate::load::mistake::{Mistake, Outcome, counted};
use crate::load::syntax::{Argument, Comprehension, Form, GameSyntax, MAX_DEPTH, Name, Syntax};
use crate::text::excerpt::quoted;
use crate::{Expr, Game, GameId, Move, Reducer, Span};

/// The rules of a game, inherited ones included.
#[derive(Default)]
pub struct Rules<'a> {
    pub parameters: &'a [Argument],
    pub position: Vec<Argument>,
    pub splits: bool,
    pub summand: Option<GameId>,
    terminal: Option<&'a Syntax>,
    octal: Option<&'a (Vec<u8>, Span)>,
    moves: Vec<&'a Comprehension>,
}

impl Rules<'_> {
    pub fn variables(&self) -> impl Iterator<Item = &Argument> {
        self.parameters.iter().chain(&self.position)
    }
}

pub fn unknown(name: &Name, games: &[GameSyntax]) -> Mistake {
    Mistake::new(name.span, format!("there is no game {}", quoted(&name.text)))
        .help("a game is defined by a table [game.NAME]")
        .suggest(&name.text, games.iter().map(|game| game.name.text.as_str()))
}

pub fn rules<'a>(games: &'a [GameSyntax], names: &Names) -> Result<Vec<Rules<'a>>, Vec<Mistake>> {
    let (mut all, mut mistakes) = (Vec::new(), Vec::new());
    for id in 0..games.len() {
        match ancestry(id, games, names).and_then(|line| inherit(line.into_iter().rev().map(|id| &games[id]), names)) {
            Ok(rules) => all.push(rules),
            Err(mistake) => mistakes.push(mistake),
        }
    }
    if mistakes.is_empty() { Ok(all) } else { Err(mistakes) }
}

/// A game, the game that its `like` or `sum` names, and so on.
fn ancestry(mut id: usize, games: &[GameSyntax], names: &Names) -> Outcome<Vec<usize>> {
    let mut line = vec![id];
    let parent_of = |id: usize| games[id].like.as_ref().or(games[id].sum.as_ref());
    while let Some(like) = parent_of(id) {
        let key = if games[id].like.is_some() { "like" } else { "sum" };
        let Some(Global::Game(parent)) = names.find(like) else { return Err(unknown(like, games)) };
        id = parent.0;
        if let Some(entry) = line.iter().position(|&earlier| earlier == id) {
            // Start the cycle at its first game, so that it is reported once, whichever game leads into it.
            let mut cycle = line.split_off(entry);
            let first = (0..cycle.len()).min_by_key(|&step| cycle[step]).unwrap_or(0);
            cycle.rotate_left(first);
            let path: Vec<&str> = cycle.iter().chain(&cycle[..1]).map(|&id| games[id].name.text.as_str()).collect();
            let span = parent_of(cycle[0]).unwrap_or(like).span;
            return Err(Mistake::new(span, format!("`{key}` goes round in a cycle: {}", path.join(" -> "))));
        }
        if line.len() > MAX_DEPTH {
            return Err(Mistake::new(like.span, format!("`{key}` leads through more than {MAX_DEPTH} games")));
        }
        line.push(id);
    }
    Ok(line)
}

fn inherit<'a>(oldest_first: impl Iterator<Item = &'a GameSyntax>, names: &Names) -> Outcome<Rules<'a>> {
    let mut rules = Rules::default();
    for game in oldest_first {
        if let Some(like) = game.like.as_ref().filter(|_| rules.summand.is_some()) {
            let mistake = Mistake::new(like.span, format!("`{}` is a sum, whose rules cannot be added to", like.text));
            return Err(mistake.help("add to the rules of the game that it is a sum of, and take a `sum` of that"));
        }
        if let Some((sum, Global::Game(summand))) = game.sum.as_ref().and_then(|sum| Some((sum, names.find(sum)?))) {
            let position = vec![Argument { name: Name { text: "[...]".to_owned(), span: sum.span }, is_list: true }];
            rules = Rules { parameters: rules.parameters, position, summand: Some(summand), ..Rules::default() };
        }
        if let Some(octal @ (digits, span)) = &game.octal {
            rules.octal = Some(octal);
            rules.position = vec![Argument { name: Name { text: "n".to_owned(), span: *span }, is_list: false }];
            rules.splits = digits.iter().any(|&digit| digit >= 4);
        }
        if let Some(position) = &game.position {
            let written = |arguments: &[Argument]| -> Vec<_> {
                arguments
                    .iter()
                    .map(|one| format!("{}{}", one.name.text, if one.is_list { ": list" } else { "" }))
                    .collect()
            };
            let inherited = written(&rules.position);
            if game.like.is_some() && written(position) != inherited {
                let message = format!("`like` already gives the position ({})", inherited.join(", "));
                return Err(
                    Mistake::new(position[0].name.span, message).help("leave `position` out, and use those names")
                );
            }
            rules.position.clone_from(position);
        }
        rules.parameters = game.parameters.as_deref().unwrap_or(rules.parameters);
        rules.terminal = game.terminal.as_ref().or(rules.terminal);
        rules.splits |= game.moves.iter().any(|option| split_parts(&option.body, names).is_some());
        rules.moves.extend(&game.moves);
    }
    check_distinct(rules.variables().map(|variable| &variable.name))?;
    Ok(rules)
}

fn split_parts<'s>(option: &'s Syntax, names: &Names) -> Option<&'s [Syntax]> {
    match &option.form {
        Form::Call(name, parts) if matches!(names.find(name), Some(Global::Builtin(Builtin::Split))) => Some(parts),
        _ => None,
    }
}

impl Lowerer<'_> {
    pub(super) fn game(&mut self, id: usize) -> Draft<Game> {
        let (name, rules) = (&self.spec.games[id].name, &self.rules[id]);
        self.scope = Scope::default();
        for (variable, ty) in rules.variables().zip(self.argument_types(GameId(id))) {
            let slot = self.scope.slot(ty);
            self.scope.show(&variable.name, slot);
        }
        let terminal = rules.terminal.map(|terminal| self.typed(terminal, TRUTH, "terminal"));
        let terminal = terminal.and_then(|outcome| self.keep(outcome));
        let (parameters, coordinates) = (rules.parameters.len(), rules.position.len());
        let mut moves = Vec::new();
        if let Some((digits, span)) = rules.octal {
            moves = super::octal::moves(digits, *span, parameters, &mut self.scope);
        }
        for Comprehension { body, parts } in &rules.moves {
            let outcome = self.nested(parts.len(), body.span, |this| {
                let clauses = this.clauses(parts, Extent::Finite)?;
                let whole = parts.last().map_or(body.span, |last| body.outer.to(last.syntax().outer));
                let (parts, lists_parts) = match split_parts(body, this.names) {
                    Some([only]) => this.lone_part(only, whole, id).map(|(part, is_list)| (vec![part], is_list))?,
                    several => {
                        let positions = several.unwrap_or(std::slice::from_ref(body)).iter().map(|position| {
                            let (part, found) = this.value(position)?;
                            this.check_position(found, position, whole, id).map(|()| part)
                        });
                        (positions.collect::<Outcome<_>>()?, false)
                    }
                };
                Ok(Move { clauses, parts, lists_parts })
            });
            moves.extend(self.keep(outcome));
        }
        let name_text = name.text.clone();
        let item = Game {
            name: name_text,
            parameters,
            coordinates,
            frame: Vec::new(),
            terminal,
            moves,
            splits: rules.splits,
            summand: rules.summand,
        };
        Draft { item, frame: std::mem::take(&mut self.scope.frame), span: name.span }
    }

    /// The sums of a game that splits, for its misère play.
    pub(super) fn added_sum(&mut self, summand: GameId) -> Draft<Game> {
        let (name, parameters) = (&self.spec.games[summand.0].name, self.rules[summand.0].parameters.len());
        let (mut frame, part) = (self.argument_types(summand), self.position_type(summand));
        frame.splice(parameters.., [self.types.list(part)]);
        let item = Game {
            name: name.text.clone(),
            parameters,
            coordinates: 1,
            frame: Vec::new(),
            terminal: None,
            moves: Vec::new(),
            splits: false,
            summand: Some(summand),
        };
        Draft { item, frame, span: name.span }
    }

    /// Those of the parameters, and then those of the coordinates.
    pub(super) fn argument_types(&mut self, game: GameId) -> Vec<Ty> {
        let rules = &self.rules[game.0];
        let mut types: Vec<_> =
            rules.variables().map(|one| if one.is_list { self.types.list(NUMBER) } else { NUMBER }).collect();
        if let Some(summand) = rules.summand {
            let part = self.position_type(summand);
            types[rules.parameters.len()] = self.types.list(part);
        }
        types
    }

    pub(super) fn position_type(&mut self, game: GameId) -> Ty {
        let coordinates = self.argument_types(game).split_off(self.rules[game.0].parameters.len());
        if let [only] = coordinates[..] { only } else { self.types.tuple(coordinates) }
    }

    /// The one argument of a `split`, and whether it lists the parts.
    fn lone_part(&mut self, syntax: &Syntax, whole_move: Span, game: usize) -> Outcome<(Expr, bool)> {
        let (value, found) = if self.is_streamed(syntax) {
            let (list, item) = self.gathered(Reducer::Collect, syntax, "split")?;
            (list, self.types.list(item))
        } else {
            self.value(syntax)?
        };
        let position = self.position_type(GameId(game));
        let part = self.types.item(found).filter(|_| self.types.depth(found) > self.types.depth(position));
        self.check_position(part.unwrap_or(found), syntax, whole_move, game)?;
        Ok((value, part.is_some()))
    }

    fn check_position(&mut self, found: Ty, syntax: &Syntax, whole_move: Span, game: usize) -> Outcome<()> {
        let coordinates = self.rules[game].position.len();
        let wanted = self.position_type(GameId(game));
        let given = self.types.parts(found).map_or(1, <[_]>::len);
        self.require(wanted, found, syntax.span, "moves").map_err(|mistake| {
            if given == coordinates {
                return mistake;
            }
            let (text, given, name) =
                (self.quote(whole_move), counted(given, "coordinate"), &self.spec.games[game].name.text);
            Mistake::new(
                syntax.span,
                format!("the move {text} gives {given}, and a position of `{name}` has {coordinates}"),
            )
            .help("a move gives the whole new position, without the parameters; a sum of positions is `split(a, b)`")
        })
    }
}
