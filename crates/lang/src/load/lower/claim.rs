//! Lowering claims and questions.

use super::scope::Scope;
use super::types::TRUTH;
use super::{Draft, Lowerer};
use crate::load::mistake::{Mistake, Outcome, listed};
use crate::load::syntax::{ClaimSyntax, Name};
use crate::text::excerpt::quoted;
use crate::{Claim, Span, Type, Value};

impl Lowerer<'_> {
    pub(super) fn claim(&mut self, claim: &ClaimSyntax, is_condition: bool) -> Option<Draft<Claim>> {
        self.scope = Scope::default();
        let domain = self.domain(&claim.domain);
        let domain = self.keep(domain)?;
        let variables: Vec<String> = self.scope.visible.iter().map(|(name, _)| name.clone()).collect();
        let filter = claim.filter.as_ref().map(|filter| self.typed(filter, TRUTH, "where"));
        let filter = filter.and_then(|outcome| self.keep(outcome));
        let wanted = if is_condition { TRUTH } else { self.types.unknown() };
        let holds = self.typed(&claim.holds, wanted, "holds");
        let point = claim.counterexample.as_ref().map(|point| self.point(point, &variables, claim.counterexample_span));
        let counterexample = point.and_then(|outcome| self.keep(outcome));
        let item = Claim {
            name: claim.name.clone(),
            statement: claim.statement.clone(),
            description: claim.description.clone(),
            source: claim.source.clone(),
            line: claim.line,
            variables,
            frame: Vec::new(),
            domain,
            filter,
            holds: self.keep(holds)?,
            bound: claim.bound.clone(),
            counterexample,
            counterexample_span: claim.counterexample_span,
            uses: claim.uses.iter().map(|name| name.text.clone()).collect(),
        };
        Some(Draft { item, frame: std::mem::take(&mut self.scope.frame), span: claim.holds.span })
    }

    /// The recorded values in the order of the variables.
    fn point(&mut self, recorded: &[(Name, Value)], variables: &[String], span: Span) -> Outcome<Vec<Value>> {
        if let Some((stranger, _)) = recorded.iter().find(|(name, _)| !variables.contains(&name.text)) {
            let names = listed(variables.iter().map(String::as_str));
            let actual = match variables.len() {
                0 => "the claim has no variables".to_owned(),
                1 => format!("the claim's variable is {names}"),
                _ => format!("the claim's variables are {names}"),
            };
            return Err(Mistake::new(
                stranger.span,
                format!("`counterexample` names {}, and {actual}", quoted(&stranger.text)),
            ));
        }
        let mut point = Vec::new();
        for (slot, variable) in variables.iter().enumerate() {
            let Some((name, value)) = recorded.iter().find(|(name, _)| name.text == *variable) else {
                return Err(Mistake::new(span, format!("`counterexample` gives no value for `{variable}`")));
            };
            let wanted = self.scope.frame[slot];
            let fitted = self
                .types
                .resolve(wanted)
                .ok()
                .map(|ty| (with_lists(value, &ty), ty))
                .filter(|(value, ty)| value.fits(ty));
            let Some((value, _)) = fitted else {
                let found = self.types.known(&value.ty());
                let (wanted, found) = (self.types.describe(wanted), self.types.describe(found));
                return Err(Mistake::new(
                    name.span,
                    format!("`{variable}` is {wanted}, and `counterexample` gives it {found}"),
                ));
            };
            point.push(value);
        }
        Ok(point)
    }
}

/// A TOML array is read as a tuple, and is a list where the type has one.
fn with_lists(value: &Value, ty: &Type) -> Value {
    match (value, ty) {
        (Value::Tuple(items), Type::List(ty)) => Value::list(items.iter().map(|item| with_lists(item, ty)).collect()),
        (Value::Tuple(parts), Type::Tuple(types)) if parts.len() == types.len() => {
            Value::tuple(parts.iter().zip(types).map(|(part, ty)| with_lists(part, ty)).collect())
        }
        _ => value.clone(),
    }
}
