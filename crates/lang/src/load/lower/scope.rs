//! Local variables, and what a name means at a given place.

use rustc_hash::FxHashSet;

use super::names::Global;
use super::types::Ty;
use super::{Lowerer, builtins};
use crate::load::mistake::{MOST_SHOWN, Mistake, Outcome, not_defined};
use crate::load::syntax::{Binder, MAX_DEPTH, Name, too_deep};
use crate::{Pattern, Slot, Span};

/// Lowering adds a few levels to what the parser accepts.
const MAX_LOWERED_DEPTH: usize = MAX_DEPTH + 50;

/// The state of one definition, game or claim.
#[derive(Default)]
pub struct Scope {
    pub frame: Vec<Ty>,
    /// The variables in scope, innermost last.
    pub visible: Vec<(String, Slot)>,
    pub depth: usize,
    /// The total depth of the callers whose lowering is suspended until this definition is lowered.
    pub waiting_depth: usize,
    /// The named collections that are being written out.
    pub expanding: Vec<usize>,
}

pub enum Meaning {
    Local(Slot),
    Global(Global),
}

impl Scope {
    pub fn slot(&mut self, ty: Ty) -> Slot {
        self.frame.push(ty);
        self.frame.len() - 1
    }

    pub fn show(&mut self, name: &Name, slot: Slot) {
        self.visible.push((name.text.clone(), slot));
    }

    pub fn find(&self, name: &Name) -> Option<Slot> {
        self.visible.iter().rev().find(|(text, _)| *text == name.text).map(|(_, slot)| *slot)
    }
}

/// `_` may repeat, for parts that are not needed.
pub fn check_distinct<'n>(names: impl IntoIterator<Item = &'n Name>) -> Outcome<()> {
    let mut seen = FxHashSet::default();
    match names.into_iter().find(|name| name.text != "_" && !seen.insert(&name.text)) {
        Some(name) => {
            Err(Mistake::new(name.span, format!("`{}` is declared twice", name.text)).help("rename one of them"))
        }
        None => Ok(()),
    }
}

impl Lowerer<'_> {
    /// Runs `work` some `levels` further down the tree. The variables that it declares go out of scope after it.
    pub(super) fn nested<T>(
        &mut self,
        levels: usize,
        span: Span,
        work: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        if self.scope.depth + levels > MAX_LOWERED_DEPTH {
            return Err(too_deep(span));
        }
        if !self.scope.expanding.is_empty() {
            self.expansion_budget = self.expansion_budget.saturating_sub(1);
        }
        let in_sight = self.scope.visible.len();
        self.scope.depth += levels;
        let outcome = work(self);
        self.scope.depth -= levels;
        self.scope.visible.truncate(in_sight);
        outcome
    }

    /// Declares the names of `binder` in fresh slots, for a value of type `ty`.
    pub(super) fn bind(&mut self, binder: &Binder, ty: Ty) -> Outcome<Pattern> {
        self.bind_with(binder, ty, &mut Scope::slot)
    }

    pub(super) fn bind_with(
        &mut self,
        binder: &Binder,
        ty: Ty,
        place: &mut impl FnMut(&mut Scope, Ty) -> Slot,
    ) -> Outcome<Pattern> {
        match binder {
            Binder::Name(name) => {
                let slot = place(&mut self.scope, ty);
                self.scope.show(name, slot);
                Ok(Pattern::Bind(slot))
            }
            Binder::Tuple(parts, span) => {
                check_distinct(binder.names())?;
                let types: Vec<Ty> = parts.iter().map(|_| self.types.unknown()).collect();
                let tuple = self.types.tuple(types.clone());
                if self.types.unify(ty, tuple).is_err() {
                    let (pattern, given) = (self.quote(*span), self.types.describe(ty));
                    let message = format!("{pattern} takes apart a tuple of {}, and is given {given}", parts.len());
                    return Err(Mistake::new(*span, message));
                }
                let patterns = parts.iter().zip(types).map(|(part, ty)| self.bind_with(part, ty, place));
                Ok(Pattern::Tuple(patterns.collect::<Outcome<_>>()?))
            }
        }
    }

    pub(super) fn find(&self, name: &Name) -> Option<Meaning> {
        self.scope.find(name).map(Meaning::Local).or_else(|| self.names.find(name).map(Meaning::Global))
    }

    pub(super) fn meaning(&self, name: &Name, is_called: bool) -> Outcome<Meaning> {
        self.find(name).ok_or_else(|| self.undefined(name, is_called))
    }

    fn undefined(&self, name: &Name, is_called: bool) -> Mistake {
        let text = name.text.as_str();
        let mistake = Mistake::new(name.span, not_defined(text));
        // Looking for a similar name is slow, and only the first mistakes are shown.
        if self.mistakes.len() > 5 * MOST_SHOWN {
            return mistake;
        }
        let locals = || self.scope.visible.iter().map(|(local, _)| local.as_str());
        if let Some(mend) = builtins::mend_for(text, is_called) {
            return mistake.help(mend);
        }
        if let Some((sequence, index)) = text.rsplit_once('_')
            && matches!(
                self.names.find(&Name { text: sequence.to_owned(), span: name.span }),
                Some(Global::Definition(_) | Global::Data(_))
            )
            && (index.parse::<u64>().is_ok() || locals().any(|local| local == index))
        {
            return mistake.help(format!("a term is written `{sequence}({index})`"));
        }
        if text.contains(|character| matches!(character, 'ℎ' | '\u{1d400}'..='\u{1d7ff}')) {
            return mistake.help("these are the italic or bold letters of a typeset formula; type plain ones");
        }
        for left in locals() {
            if let Some(right) = text.strip_prefix(left).filter(|right| locals().any(|local| local == *right)) {
                return mistake.help(format!("a product needs its sign: `{left}*{right}`"));
            }
        }
        let general = match is_called {
            true => "a function is defined in `define`, as in `f(n) = n^2`",
            false => "a variable is declared by `for`, `let` or a parameter, and a constant in `define`",
        };
        let known = locals().chain(self.names.own().map(|own| -> &str { own }));
        mistake.help(general).suggest(text, known.chain(builtins::all().map(|(builtin, _)| -> &str { builtin })))
    }
}
