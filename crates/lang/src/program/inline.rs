//! Inlining: replaces a call by its definition's body, with the same value and the same errors.

use crate::{Definition, Expr, Kind, Pattern, Type};

impl Expr {
    /// Puts `value` in place of the variables of `pattern`. For a tuple of variables it must be a tuple or a constant.
    pub fn substitute(&mut self, pattern: &Pattern, value: &Expr) {
        match (pattern, &value.kind) {
            (Pattern::Bind(slot), _) => self.rewrite(&mut |inner| {
                if inner.kind == Kind::Local(*slot) {
                    inner.kind = value.kind.clone();
                }
            }),
            (Pattern::Tuple(patterns), Kind::Tuple(parts)) => {
                patterns.iter().zip(parts).for_each(|(pattern, part)| self.substitute(pattern, part));
            }
            (Pattern::Tuple(patterns), Kind::Constant(tuple)) => {
                let parts = tuple.parts().iter().cloned().map(Expr::constant);
                patterns.iter().zip(parts).for_each(|(pattern, part)| self.substitute(pattern, &part));
            }
            (Pattern::Tuple(_), _) => unreachable!("only a tuple or a constant is taken apart"),
        }
    }
}

impl Definition {
    /// The body at these arguments, with its variables added to the caller's frame.
    ///
    /// An argument that `is_plain` cannot fail and costs nothing, so it is copied to each use. The others are
    /// evaluated first, in order, as a call would. `None` for a definition that may lack a clause, since the message
    /// for that reads the arguments from the definition's own frame.
    pub fn inlined(&self, args: &[Expr], frame: &mut Vec<Type>, is_plain: impl Fn(&Expr) -> bool) -> Option<Expr> {
        if self.body.contains(&|expr| matches!(expr.kind, Kind::NoClause(_))) {
            return None;
        }
        let first_slot = frame.len();
        frame.extend_from_slice(&self.frame);
        let mut body = self.body.clone();
        body.map_slots(&mut |slot| first_slot + slot);
        for (index, arg) in args.iter().enumerate().rev() {
            let parameter = Pattern::Bind(first_slot + index);
            if is_plain(arg) {
                body.substitute(&parameter, arg);
            } else {
                body = Expr::bind(parameter, arg.clone(), body);
            }
        }
        Some(body)
    }
}
