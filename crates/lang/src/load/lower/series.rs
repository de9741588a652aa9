//! Lowering `coefficient`, and the check that its variable occurs only where a power series can stand.

use std::collections::BTreeSet;

use upto_number::Function;
use upto_number::real::RealFunction;

use super::Lowerer;
use super::call::check_arity;
use super::expression::Typed;
use super::types::NUMBER;
use crate::load::mistake::{Mistake, Outcome};
use crate::load::syntax::{Binder, Syntax};
use crate::{Expr, Kind, Pattern, Reducer, Slot, Span};

const NAME: &str = "coefficient";

impl Lowerer<'_> {
    pub(super) fn coefficient(&mut self, arguments: &[Syntax], span: Span) -> Outcome<Typed> {
        let form = "the form is `coefficient(1/(1 - x), x, n)`";
        check_arity(NAME, 3, arguments, span).map_err(|mistake| mistake.help(form))?;
        let Some(name) = arguments[1].as_name() else {
            return Err(Mistake::new(arguments[1].span, "the variable of a series is a name").help(form));
        };
        let (variable, series) = self.nested(1, span, |this| {
            Ok((this.bind(&Binder::Name(name.clone()), NUMBER)?, this.typed(&arguments[0], NUMBER, NAME)?))
        })?;
        self.check_series(&series, &mut variable.slots().into_iter().collect())?;
        let index = self.typed(&arguments[2], NUMBER, NAME)?;
        Ok((Kind::Coefficient(variable, Box::new([series, index])).into(), NUMBER))
    }

    /// `series` has the variables that stand for a series.
    fn check_series(&self, expr: &Expr, series: &mut BTreeSet<Slot>) -> Outcome<()> {
        use Function as F;
        let children = expr.children();
        // Which of the children may be series.
        let allowed = match &expr.kind {
            Kind::Apply(F::Add | F::Subtract | F::Multiply | F::Divide | F::Negate | F::Sqrt, _) => 0..2,
            Kind::Apply(F::Power, _) => 0..1,
            Kind::Real(RealFunction::Exp | RealFunction::Log, args) if args.len() == 1 => 0..1,
            Kind::Let(Pattern::Bind(slot), parts) => {
                series.extend(parts[0].mentions(series).then_some(*slot));
                0..2
            }
            Kind::Let(..) | Kind::If(_) => 1..3,
            Kind::Fold(fold) if matches!(fold.reducer, Reducer::Combine(F::Add | F::Multiply)) => {
                children.len() - 1..children.len()
            }
            _ => 0..0,
        };
        for (place, child) in children.into_iter().enumerate() {
            if allowed.contains(&place) {
                self.check_series(child, series)?;
            } else if child.mentions(series) {
                let span = if child.span == Span::default() { expr.span } else { child.span };
                let message =
                    format!("{} depends on the variable of a series, and cannot stand here", self.quote(span));
                return Err(Mistake::new(span, message).help(match expr.kind {
                    Kind::Call(..) => "a series is not an argument to a definition; name it with `let`, as in `let s = 1/(1 - x); s*s`",
                    _ => "a series takes `+ - * /`, `^` with a rational exponent, `sqrt`, `exp`, `log`, `let`, `sum` and `product`, \
                          and `if` on a condition without its variable",
                }));
            }
        }
        Ok(())
    }
}
