//! Values that use none of the spec's definitions: bounds and recorded counterexamples.

use upto_limits::Meter;
use upto_number::{Calculator, Failure, Function, IBig, Number};

use super::limits::{LITERAL_STEPS, MAX_BOUND_POWER_OF_TEN, MAX_CODE_BYTES};
use super::mistake::{Mistake, Outcome};
use super::syntax::{Form, Syntax};
use super::{on_large_stack, parse};
use crate::BadInput;
use crate::text::excerpt::{printable, quoted};
use crate::{Bound, Source, Value};

/// Reads a bound such as `1000`, `1e9`, `3*10^8` or `all`, exactly.
pub fn parse_bound(text: &str) -> Result<Bound, BadInput> {
    let text = text.trim();
    if text == "all" {
        return Ok(Bound::All);
    }
    let unreadable = || format!("{} is not a bound such as 1000, 1_000_000, 1e9, 10^100 or all", quoted(text));
    if text.len() > MAX_CODE_BYTES || text.contains('#') {
        return Err(unreadable().into());
    }
    let number = on_large_stack(|| {
        let mut source = Source::new("");
        let span = source.add_argument("the bound", text);
        let syntax = parse::expression(&source, span).map_err(|_| unreadable())?;
        number(&syntax, &mut calculator())
            .map_err(|mistake| if mistake.help.is_some() { unreadable() } else { mistake.message })
    })?;
    match number.integer() {
        None => Err(format!("{} is not a whole number", printable(text)).into()),
        Some(_) if number.signum() < 0 => {
            Err(format!("{} is negative, and a bound is 0 or more", printable(text)).into())
        }
        Some(bound) if bound > IBig::from(u64::MAX) && bound > IBig::from(10).pow(MAX_BOUND_POWER_OF_TEN) => {
            Err(format!("a bound may be 10^{MAX_BOUND_POWER_OF_TEN} at most; `all` asks for a proof").into())
        }
        Some(bound) => Ok(Bound::UpTo(bound)),
    }
}

pub(super) fn value(syntax: &Syntax) -> Outcome<Value> {
    match &syntax.form {
        Form::Truth(truth) => Ok((*truth).into()),
        Form::Tuple(parts) => Ok(Value::tuple(parts.iter().map(value).collect::<Outcome<_>>()?)),
        Form::List(items) => Ok(Value::list(items.iter().map(value).collect::<Outcome<_>>()?)),
        _ => number(syntax, &mut calculator()).map(Value::from),
    }
}

fn calculator() -> Calculator {
    Calculator::new(Meter::unlimited().with_steps(LITERAL_STEPS).into())
}

fn number(syntax: &Syntax, calculator: &mut Calculator) -> Outcome<Number> {
    let (function, operands) = match &syntax.form {
        Form::Number(number) => return Ok(number.clone()),
        Form::Name(name) if name.text == "phi" => return Ok(Number::phi()),
        Form::Operator(function, operands) => (*function, operands),
        Form::Call(name, operands) if name.text == "sqrt" && operands.len() == 1 => (Function::Sqrt, operands),
        _ => {
            let mistake = Mistake::new(syntax.span, "this value must be spelt out");
            return Err(mistake.help("use numbers and operators alone, as in `2^64 + 1`"));
        }
    };
    let operands = operands.iter().map(|operand| number(operand, calculator)).collect::<Outcome<Vec<_>>>()?;
    calculator.apply(function, &operands).map_err(|failure| match failure {
        Failure::Halted(_) => Mistake::new(syntax.span, "this number is too large to be written out"),
        _ => Mistake::new(syntax.span, failure.to_string()),
    })
}
