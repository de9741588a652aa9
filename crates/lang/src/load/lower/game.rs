//! Lowering games, with `like` written out.

use super::builtins::Builtin;
use super::collection::Extent;
use super::names::{Global, Names};
use super::scope::{Scope, check_distinct};
use super::types::{NUMBER, TRUTH};
use super::{Draft, Lowerer};
use crate::load::mistake::{Mistake, Outcome, counted};
use crate::load::syntax::{Comprehension, Form, GameSyntax, MAX_DEPTH, Name, Syntax};
use crate::text::excerpt::quoted;
use crate::{Expr, Game, Move, Span};

/// The rules of a game, inherited ones included.
#[derive(Default)]
pub struct Rules<'a> {
    pub parameters: &'a [Name],
    pub position: Vec<Name>,
    pub splits: bool,
    terminal: Option<&'a Syntax>,
    octal: Option<&'a (Vec<u8>, Span)>,
    moves: Vec<&'a Comprehension>,
}

impl Rules<'_> {
    pub fn variables(&self) -> impl Iterator<Item = &Name> {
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

/// A game, the game that its `like` names, and so on.
fn ancestry(mut id: usize, games: &[GameSyntax], names: &Names) -> Outcome<Vec<usize>> {
    let mut line = vec![id];
    while let Some(like) = &games[id].like {
        let Some(Global::Game(parent)) = names.find(like) else { return Err(unknown(like, games)) };
        id = parent.0;
        if let Some(entry) = line.iter().position(|&earlier| earlier == id) {
            // Start the cycle at its first game, so that it is reported once, whichever game leads into it.
            let mut cycle = line.split_off(entry);
            let first = (0..cycle.len()).min_by_key(|&step| cycle[step]).unwrap_or(0);
            cycle.rotate_left(first);
            let path: Vec<&str> = cycle.iter().chain(&cycle[..1]).map(|&id| games[id].name.text.as_str()).collect();
            let span = games[cycle[0]].like.as_ref().unwrap_or(like).span;
            return Err(Mistake::new(span, format!("`like` goes round in a cycle: {}", path.join(" -> "))));
        }
        if line.len() > MAX_DEPTH {
            return Err(Mistake::new(like.span, format!("`like` leads through more than {MAX_DEPTH} games")));
        }
        line.push(id);
    }
    Ok(line)
}

fn inherit<'a>(oldest_first: impl Iterator<Item = &'a GameSyntax>, names: &Names) -> Outcome<Rules<'a>> {
    let mut rules = Rules::default();
    for game in oldest_first {
        if let Some(octal @ (digits, span)) = &game.octal {
            rules.octal = Some(octal);
            rules.position = vec![Name { text: "n".to_owned(), span: *span }];
            rules.splits = digits.iter().any(|&digit| digit >= 4);
        }
        if let Some(position) = &game.position {
            let inherited: Vec<&str> = rules.position.iter().map(|name| name.text.as_str()).collect();
            if game.like.is_some() && !position.iter().map(|name| name.text.as_str()).eq(inherited.iter().copied()) {
                let message = format!("`like` already gives the position ({})", inherited.join(", "));
                return Err(Mistake::new(position[0].span, message).help("leave `position` out, and use those names"));
            }
            rules.position.clone_from(position);
        }
        rules.parameters = game.parameters.as_deref().unwrap_or(rules.parameters);
        rules.terminal = game.terminal.as_ref().or(rules.terminal);
        rules.splits |= game.moves.iter().any(|option| split_parts(&option.body, names).is_some());
        rules.moves.extend(&game.moves);
    }
    check_distinct(rules.variables())?;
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
        for variable in rules.variables() {
            let slot = self.scope.slot(NUMBER);
            self.scope.show(variable, slot);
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
                let positions = split_parts(body, this.names).unwrap_or(std::slice::from_ref(body));
                let whole = parts.last().map_or(body.span, |last| body.outer.to(last.syntax().outer));
                let positions = positions.iter().map(|position| this.position(position, whole, id));
                Ok(Move { clauses, parts: positions.collect::<Outcome<_>>()? })
            });
            moves.extend(self.keep(outcome));
        }
        let name_text = name.text.clone();
        let item =
            Game { name: name_text, parameters, coordinates, frame: Vec::new(), terminal, moves, splits: rules.splits };
        Draft { item, frame: std::mem::take(&mut self.scope.frame), span: name.span }
    }

    fn position(&mut self, syntax: &Syntax, whole_move: Span, game: usize) -> Outcome<Expr> {
        let (position, found) = self.value(syntax)?;
        let coordinates = self.rules[game].position.len();
        let wanted = self.numbers_type(coordinates);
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
        })?;
        Ok(position)
    }
}
