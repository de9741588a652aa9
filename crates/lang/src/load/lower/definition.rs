//! Lowering definitions, with their clauses joined into one body.

use rustc_hash::FxHashSet;

use super::collection::Extent;
use super::expression::at;
use super::scope::{Scope, check_distinct};
use super::types::NUMBER;
use super::{Lowerer, Signature};
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Equation, MAX_DEPTH, Parameter, Syntax};
use crate::{DefId, Expr, Kind, Relation, Slot};

/// The clauses that can be reached, in the order in which they are tried.
pub struct Cases<T> {
    pub tested: Vec<(Expr, T)>,
    pub general: Option<T>,
}

impl Lowerer<'_> {
    pub(super) fn definitions(&mut self) {
        let names = self.names;
        for clauses in &names.definitions {
            let Equation { name, parameters, .. } = clauses[0];
            let signature = Signature {
                name: name.text.clone(),
                span: name.span,
                parameters: parameters.iter().map(|_| self.types.unknown()).collect(),
                result: self.types.unknown(),
                is_started: false,
                lowered: None,
            };
            self.signatures.push(signature);
        }
        (0..names.definitions.len()).for_each(|id| self.learn_signature(DefId(id)));

        // A collection is checked even if nothing uses it.
        for (index, clauses) in names.collections.iter().enumerate() {
            self.scope = Scope::default();
            let slots: Vec<Slot> =
                clauses[0].parameters.iter().map(|_| self.scope.slot(self.types.unknown())).collect();
            let definitions = self.signatures.len();
            let outcome = self.expand(index, &slots, clauses[0].name.span, Extent::MayBeEndless);
            self.signatures.truncate(definitions);
            self.keep(outcome);
        }
    }

    /// Lowers a definition ahead of its caller, so that a clash of types is blamed on the call.
    pub(super) fn learn_signature(&mut self, id: DefId) {
        let waiting_depth = self.scope.waiting_depth + self.scope.depth;
        let signature = &mut self.signatures[id.0];
        // A long chain of definitions is left for later, to spare the stack.
        if signature.is_started || waiting_depth > MAX_DEPTH {
            return;
        }
        signature.is_started = true;
        let (frame, result) = (signature.parameters.clone(), signature.result);
        let slots: Vec<Slot> = (0..frame.len()).collect();
        let caller = std::mem::replace(&mut self.scope, Scope { frame, waiting_depth, ..Scope::default() });
        let clauses = &self.names.definitions[id.0];
        let name = &clauses[0].name;
        let cases = self.cases(clauses, &slots, |this, body| this.typed(body, result, &format!("{} = ...", name.text)));
        let frame = std::mem::replace(&mut self.scope, caller).frame;
        if let Some(Cases { tested, general }) = self.keep(cases) {
            let last = general.unwrap_or_else(|| at(name.span, Kind::NoClause(id).into()));
            let body = tested
                .into_iter()
                .rfold(last, |otherwise, (test, then)| at(then.span, Expr::branch(test, then, otherwise)));
            self.signatures[id.0].lowered = Some((body, frame));
        }
    }

    pub(super) fn cases<T>(
        &mut self,
        clauses: &[&Equation],
        slots: &[Slot],
        mut lower: impl FnMut(&mut Self, &Syntax) -> Outcome<T>,
    ) -> Outcome<Cases<T>> {
        if let Some(Equation { name, .. }) = clauses.get(MAX_DEPTH) {
            let mistake = Mistake::new(name.span, format!("`{}` has more than {MAX_DEPTH} clauses", name.text));
            return Err(mistake.help("put a long list of values into [data.NAME]"));
        }
        let mut cases = Cases { tested: Vec::new(), general: None };
        let mut patterns = FxHashSet::default();
        for clause in clauses {
            let (test, body) = self.nested(cases.tested.len() + clause.literals(), clause.name.span, |this| {
                Ok((this.match_parameters(clause, slots)?, lower(this, &clause.body)?))
            })?;
            match test {
                _ if !patterns.insert(clause.pattern()) => {}
                Some(test) => cases.tested.push((test, body)),
                None => cases.general = Some(body),
            }
        }
        Ok(cases)
    }

    /// Puts the named parameters in scope, and gives the test that the arguments match the literal ones, if there are
    /// any.
    fn match_parameters(&mut self, clause: &Equation, slots: &[Slot]) -> Outcome<Option<Expr>> {
        let (mut named, mut tests) = (Vec::new(), Vec::new());
        for (parameter, &slot) in clause.parameters.iter().zip(slots) {
            match parameter {
                Parameter::Name(name) => {
                    self.scope.show(name, slot);
                    named.push(name);
                }
                Parameter::Literal(number, span) => {
                    self.require(self.scope.frame[slot], NUMBER, *span, &clause.name.text)?;
                    let literal = at(*span, Expr::constant(number.clone()));
                    tests.push(at(*span, Expr::compare(Relation::Equal, at(*span, Expr::local(slot)), literal)));
                }
            }
        }
        check_distinct(named)?;
        Ok(tests.into_iter().reduce(|left, right| at(left.span.to(right.span), left.and(right))))
    }
}
