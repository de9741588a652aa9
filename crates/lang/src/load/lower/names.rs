//! The names that a spec defines, and which of them stand for collections.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::builtins::{self, Builtin};
use crate::load::mistake::{Mistake, counted};
use crate::load::syntax::{Equation, Form, Name, Parameter, Spec, Syntax};
use crate::{DataId, DefId, GameId};

#[derive(Clone, Copy)]
pub enum Global {
    Definition(DefId),
    /// An index into [`Names::collections`].
    Collection(usize),
    Game(GameId),
    Data(DataId),
    Builtin(Builtin),
}

/// The clauses of one name, in the order in which they are tried. There is at least one.
pub type Clauses<'a> = Vec<&'a Equation>;

#[derive(Default)]
pub struct Names<'a> {
    own: FxHashMap<&'a str, Global>,
    pub definitions: Vec<Clauses<'a>>,
    pub collections: Vec<Clauses<'a>>,
}

impl<'a> Names<'a> {
    pub fn new(spec: &'a Spec) -> Result<Self, Vec<Mistake>> {
        let mut mistakes = Vec::new();
        let mut groups: Vec<Clauses> = Vec::new();
        let mut group_of = FxHashMap::default();
        for equation in &spec.equations {
            let group = *group_of.entry(equation.name.text.as_str()).or_insert_with(|| {
                groups.push(Vec::new());
                groups.len() - 1
            });
            if let Some(first) =
                groups[group].first().filter(|first| first.parameters.len() != equation.parameters.len())
            {
                let (here, before) = (counted(equation.parameters.len(), "parameter"), first.parameters.len());
                let message =
                    format!("`{}` has {here} here, and {before} where it is first defined", equation.name.text);
                mistakes.push(Mistake::new(equation.name.span, message).help("give the two different names"));
            }
            groups[group].push(equation);
        }

        // Until the collections are found, every definition counts as a value. That is enough to hide built-ins of the
        // same name.
        let mut names = Self::default();
        names.own.extend(group_of.iter().map(|(&name, &group)| (name, Global::Definition(DefId(group)))));
        let games = spec.games.iter().enumerate().map(|(id, game)| (&game.name, Global::Game(GameId(id))));
        let data = spec.data.iter().enumerate().map(|(id, (name, _))| (name, Global::Data(DataId(id))));
        for (name, global) in games.chain(data) {
            if let Some(other) = names.own.insert(&name.text, global) {
                let other = match other {
                    Global::Game(_) => "a game",
                    Global::Data(_) => "some data",
                    _ => "a definition",
                };
                let message = format!("`{}` is already the name of {other}", name.text);
                mistakes.push(Mistake::new(name.span, message).help("rename one of them"));
            }
        }
        if !mistakes.is_empty() {
            return Err(mistakes);
        }

        let are_collections = names.find_collections(&groups);
        for (mut clauses, is_collection) in groups.into_iter().zip(are_collections) {
            clauses.sort_by_cached_key(|clause| Reverse(clause.literals()));
            let (global, list) = match is_collection {
                true => (Global::Collection(names.collections.len()), &mut names.collections),
                false => (Global::Definition(DefId(names.definitions.len())), &mut names.definitions),
            };
            names.own.insert(&clauses[0].name.text, global);
            list.push(clauses);
        }
        Ok(names)
    }

    /// A definition is a collection if one of its results is, directly or through other definitions.
    fn find_collections(&self, groups: &[Clauses<'a>]) -> Vec<bool> {
        let mut passed_on_by = vec![Vec::new(); groups.len()];
        let mut found = Vec::new();
        for (group, clause) in
            groups.iter().enumerate().flat_map(|(group, all)| all.iter().map(move |one| (group, one)))
        {
            let name = |parameter: &'a Parameter| {
                if let Parameter::Name(name) = parameter { Some(name.text.as_str()) } else { None }
            };
            let mut hidden = clause.parameters.iter().filter_map(name).collect();
            if self.yields_collection(&clause.body, &mut hidden, &mut |id| passed_on_by[id.0].push(group)) {
                found.push(group);
            }
        }
        let mut are_collections = vec![false; groups.len()];
        while let Some(group) = found.pop() {
            are_collections[group] = true;
            found.append(&mut passed_on_by[group]);
        }
        are_collections
    }

    /// Whether a result of `syntax` is a collection. Where a result is a call of a definition, `on_definition` is told
    /// which. `hidden` holds the local names, which hide global ones.
    pub fn yields_collection<'s>(
        &self,
        syntax: &'s Syntax,
        hidden: &mut Vec<&'s str>,
        on_definition: &mut impl FnMut(DefId),
    ) -> bool {
        match &syntax.form {
            Form::Range(..) | Form::Set(_) => true,
            Form::GameCall(names, _) => names[1].text == "options",
            Form::If(parts) => parts[1..].iter().any(|branch| self.yields_collection(branch, hidden, on_definition)),
            Form::Let(binder, parts) => {
                let outside = hidden.len();
                hidden.extend(binder.names().into_iter().map(|name| name.text.as_str()));
                let yields = self.yields_collection(&parts[1], hidden, on_definition);
                hidden.truncate(outside);
                yields
            }
            Form::Name(name) | Form::Call(name, _) if !hidden.contains(&name.text.as_str()) => match self.find(name) {
                Some(Global::Definition(id)) => {
                    on_definition(id);
                    false
                }
                global => matches!(
                    global,
                    Some(Global::Collection(_) | Global::Builtin(Builtin::Listing(_) | Builtin::Values))
                ),
            },
            _ => false,
        }
    }

    pub fn find(&self, name: &Name) -> Option<Global> {
        self.own.get(name.text.as_str()).copied().or_else(|| builtins::find(&name.text).map(Global::Builtin))
    }

    pub fn own(&self) -> impl Iterator<Item = &'a str> {
        self.own.keys().copied()
    }
}
