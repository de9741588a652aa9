//! Rewrites comprehensions so that each new point costs one step, and not a pass over all earlier ones.
//!
//! A rewrite adds definitions, whose values the plan then keeps. The result is defined exactly where the
//! original is, with the same value.

mod carry;
mod index;
mod inline;
mod roots;
mod shapes;
mod total;
mod unused;

use std::collections::{BTreeMap, HashMap};

pub use index::Index;
use upto_lang::{Callee, Claim, DefId, Definition, Expr, Kind, Pattern, Program, Reducer, Slot, Span, Type};

use crate::constants::Folder;

/// Stands for a definition in its own body, until it has a number.
const ITSELF: Callee = Callee::Definition(DefId(usize::MAX));

/// Whose frame an expression lives in.
#[derive(Clone, Copy)]
enum Owner {
    Claim { variables: usize },
    Definition(DefId),
}

struct Rewriter<'r, 'p> {
    program: &'r mut Program,
    /// The definitions before any rewrite.
    written: Vec<Definition>,
    folder: &'r mut Folder<'p>,
    added: HashMap<(Vec<Type>, usize, Expr), DefId>,
    indexes: BTreeMap<DefId, Index>,
    /// Whether the program may use square roots.
    has_roots: bool,
    owner: Owner,
    frame: Vec<Type>,
    rewrites: usize,
    calls_opened: usize,
}

/// Rewrites the claim and the definitions that it reaches. Gives the added definitions that need an index.
pub(crate) fn rewrite(
    program: &mut Program,
    claim: &mut Claim,
    reached: &[Callee],
    folder: &mut Folder,
) -> BTreeMap<DefId, Index> {
    let has_roots = roots::may_arise(program, claim);
    let mut rewriter = Rewriter {
        has_roots,
        written: program.definitions.clone(),
        program,
        folder,
        added: HashMap::new(),
        indexes: BTreeMap::new(),
        owner: Owner::Claim { variables: claim.variables.len() },
        frame: std::mem::take(&mut claim.frame),
        rewrites: 0,
        calls_opened: 0,
    };
    claim.filter.iter_mut().chain([&mut claim.holds]).for_each(|part| rewriter.rewrite(part));
    claim.frame = std::mem::take(&mut rewriter.frame);
    for &callee in reached {
        let Callee::Definition(id) = callee else { continue };
        let mut definition = rewriter.written[id.0].clone();
        (rewriter.owner, rewriter.frame) = (Owner::Definition(id), definition.frame);
        rewriter.rewrite(&mut definition.body);
        definition.frame = std::mem::take(&mut rewriter.frame);
        rewriter.program.definitions[id.0] = definition;
    }
    rewriter.indexes
}

impl Rewriter<'_, '_> {
    fn rewrite(&mut self, expr: &mut Expr) {
        // A series cannot be passed to an added definition.
        let series = expr.series_slots();
        expr.rewrite(&mut |expr| {
            if !expr.mentions(&series)
                && let Some(better) = self.improve(expr)
            {
                expr.kind = better.kind;
                self.rewrites += 1;
            }
        });
    }

    fn improve(&mut self, expr: &Expr) -> Option<Expr> {
        match &expr.kind {
            Kind::Call(Callee::Definition(id), args) => self.open_call(*id, args),
            Kind::Compare(relation, sides) => self.stop_counting(*relation, sides),
            Kind::Fold(fold) => {
                let over = shapes::OverRange::of(fold, expr.span).filter(|over| !self.would_keep_lists(over, expr))?;
                (self.carry_total(&over).or_else(|| self.carry_nth(&over)).or_else(|| self.carry_mex(&over)))
                    .or_else(|| self.look_up(&over))
                    .or_else(|| self.skip_used(&over))
            }
            _ => None,
        }
    }

    /// A table of lists seldom pays.
    fn would_keep_lists(&self, over: &shapes::OverRange, whole: &Expr) -> bool {
        let of_slots = over.outer_slots().iter().any(|&slot| self.frame[slot].has_list());
        of_slots || self.type_of(whole).has_list() || *over.reducer == Reducer::Last
    }

    fn new_slot(&mut self, ty: Type) -> Slot {
        self.frame.push(ty);
        self.frame.len() - 1
    }

    fn type_of(&self, expr: &Expr) -> Type {
        self.program.type_of(expr, &self.frame)
    }

    /// Evaluates `value` once, for all its uses in `body`.
    fn with_value(&mut self, value: &Expr, body: impl FnOnce(&mut Self, Expr) -> Expr) -> Expr {
        if shapes::cannot_fail(value) {
            return body(self, value.clone());
        }
        let slot = self.new_slot(self.type_of(value));
        Expr::bind(Pattern::Bind(slot), value.clone(), body(self, Expr::local(slot)))
    }

    /// Adds a definition, named after the text at `span`, unless an equal one was added before.
    fn define(&mut self, span: Span, parameters: &[Slot], result: Type, mut body: Expr) -> DefId {
        let mut slots = parameters.to_vec();
        body.map_slots(&mut |slot| {
            slots.iter().position(|&known| known == slot).unwrap_or_else(|| {
                slots.push(slot);
                slots.len() - 1
            })
        });
        let (frame, arity): (Vec<_>, _) =
            (slots.iter().map(|&slot| self.frame[slot].clone()).collect(), parameters.len());
        let next = DefId(self.program.definitions.len());
        let id = *self.added.entry((frame.clone(), arity, body.clone())).or_insert(next);
        if id == next {
            body.rewrite(&mut |expr| match &mut expr.kind {
                Kind::Call(callee, _) if *callee == ITSELF => *callee = Callee::Definition(id),
                _ => {}
            });
            let name = format!("[{}]", self.program.text.snippet(span));
            self.program.definitions.push(Definition { name, arity, frame, result, body });
        }
        id
    }
}
