//! The names that a spec defines, and which of them stand for collections.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::builtins::{self, Builtin};
use crate::load::mistake::{Mistake, counted};
use crate::load::syntax::{Equation, Form, Name, Parameter, Spec, Syntax};
use crate::{DataId, DefId, GameId, reachable};

#[derive(Clone, Copy)]
pub enum Global {
    Definition(DefId),
    /// An index into [`Names::collections`].
    Collection(usize),
    Game(GameId),
    Data(DataId),
    Builtin(Builtin),
}

/// What an expression gives.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Yield {
    Value,
    Collection,
    /// A built-in collection that is also a list.
    Listing,
    /// Whatever this gives.
    Definition(DefId),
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

    /// A definition is a collection if one of its results is, directly or through other definitions. Built-ins such as
    /// `divisors` are both collections and lists. A definition that gives only those is written out as a collection too,
    /// unless that would never end.
    fn find_collections(&self, groups: &[Clauses<'a>]) -> Vec<bool> {
        let (mut results, mut named) = (vec![Vec::new(); groups.len()], vec![Vec::new(); groups.len()]);
        for (group, clause) in
            groups.iter().enumerate().flat_map(|(group, all)| all.iter().map(move |one| (group, one)))
        {
            let name = |parameter: &'a Parameter| {
                if let Parameter::Name(name) = parameter { Some(name.text.as_str()) } else { None }
            };
            self.results(&clause.body, &mut clause.parameters.iter().filter_map(name).collect(), &mut results[group]);
            self.named_in(&clause.body, groups, &mut named[group]);
        }
        let mut passed_on_by = vec![Vec::new(); groups.len()];
        for (group, result) in
            results.iter().enumerate().flat_map(|(group, all)| all.iter().map(move |one| (group, one)))
        {
            if let Yield::Definition(id) = result {
                passed_on_by[id.0].push(group);
            }
        }
        let spread = |start: &dyn Fn(usize) -> bool| {
            reachable((0..groups.len()).filter(|&group| start(group)), |group| passed_on_by[group].iter().copied())
        };
        let [collections, mut listings, values] = [Yield::Collection, Yield::Listing, Yield::Value]
            .map(|kind| spread(&|group| results[group].contains(&kind)));
        listings.retain(|group| !values.contains(group) || collections.contains(group));
        let written_out = |&group: &usize| {
            named[group].iter().copied().filter(|other| listings.contains(other) || collections.contains(other))
        };
        let recurs = |group| {
            listings.contains(&group) && reachable(written_out(&group), |next| written_out(&next)).contains(&group)
        };
        let recursive = spread(&recurs);
        (0..groups.len())
            .map(|group| collections.contains(&group) || (listings.contains(&group) && !recursive.contains(&group)))
            .collect()
    }

    /// The definitions that it seems to call.
    fn named_in(&self, syntax: &Syntax, groups: &[Clauses], named: &mut Vec<usize>) {
        if let Form::Name(name) | Form::Call(name, _) = &syntax.form
            && let Some(&Global::Definition(id)) = self.own.get(name.text.as_str())
            && groups[id.0][0].parameters.len() == syntax.form.children().len()
        {
            named.push(id.0);
        }
        syntax.form.children().into_iter().for_each(|child| self.named_in(child, groups, named));
    }

    /// What each branch of `syntax` gives. `hidden` holds the local names, which hide global ones.
    pub fn results<'s>(&self, syntax: &'s Syntax, hidden: &mut Vec<&'s str>, results: &mut Vec<Yield>) {
        let result = match &syntax.form {
            Form::Range(..) | Form::Set(_) => Yield::Collection,
            Form::GameCall(names, _) if names[1].text == "options" => Yield::Listing,
            Form::If(parts) => return parts[1..].iter().for_each(|branch| self.results(branch, hidden, results)),
            Form::Let(binder, parts) => {
                let outside = hidden.len();
                hidden.extend(binder.names().into_iter().map(|name| name.text.as_str()));
                self.results(&parts[1], hidden, results);
                return hidden.truncate(outside);
            }
            Form::Name(name) | Form::Call(name, _) if !hidden.contains(&name.text.as_str()) => match self.find(name) {
                Some(Global::Definition(id)) => Yield::Definition(id),
                Some(Global::Collection(_) | Global::Builtin(Builtin::Family(_))) => Yield::Collection,
                Some(Global::Builtin(Builtin::Listing(_) | Builtin::Values)) => Yield::Listing,
                _ => Yield::Value,
            },
            _ => Yield::Value,
        };
        results.push(result);
    }

    pub fn find(&self, name: &Name) -> Option<Global> {
        self.own.get(name.text.as_str()).copied().or_else(|| builtins::find(&name.text).map(Global::Builtin))
    }

    pub fn own(&self) -> impl Iterator<Item = &'a str> {
        self.own.keys().copied()
    }
}
