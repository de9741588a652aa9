//! Inlines a call where that lets a rewrite see its arguments: a constant, or the variable of a search.

use upto_lang::{Callee, DefId, Expr, Kind};

use super::Rewriter;
use super::shapes::cannot_fail;

const LARGEST_BODY: usize = 200;
const DEEPEST: usize = 2;

impl Rewriter<'_, '_> {
    /// The body of a small definition with a comprehension, in the current frame.
    pub(super) fn written_out(&mut self, id: DefId, args: &[Expr]) -> Option<Expr> {
        let definition = self.written.get(id.0)?;
        let mut size = 0;
        definition.body.walk(&mut |_| size += 1);
        let has_fold = definition.body.contains(&|expr| matches!(expr.kind, Kind::Fold(_)));
        let calls_itself = definition
            .body
            .contains(&|expr| matches!(expr.kind, Kind::Call(callee, _) if callee == Callee::Definition(id)));
        if !has_fold || calls_itself || size > LARGEST_BODY {
            return None;
        }
        let mut body = definition.inlined(args, &mut self.frame, cannot_fail)?;
        self.folder.fold(&mut body);
        Some(body)
    }

    /// Inlines the call if a rewrite then applies. A definition of one argument is left alone: it can be rewritten
    /// where it stands, and inlining would lose its table of values.
    pub(super) fn open_call(&mut self, id: DefId, args: &[Expr]) -> Option<Expr> {
        if args.len() < 2 || self.calls_opened == DEEPEST {
            return None;
        }
        let (slots, rewrites) = (self.frame.len(), self.rewrites);
        let mut body = self.written_out(id, args)?;
        self.calls_opened += 1;
        self.rewrite(&mut body);
        self.calls_opened -= 1;
        if self.rewrites == rewrites {
            self.frame.truncate(slots);
            return None;
        }
        Some(body)
    }
}
