//! The options that several commands share.

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use upto_checker::{Bound, Options};
use upto_report::Method;

/// Replacements for a spec's constants.
#[derive(Args)]
pub struct Constants {
    /// Replace a constant of the spec; may repeat
    #[arg(long, value_name = "NAME=VALUE", value_parser = assignment)]
    pub set: Vec<(String, String)>,
}

/// Which claims to look at, how far, and how.
#[derive(Args)]
pub struct Scope {
    /// Only this claim; may repeat
    #[arg(long = "claim", value_name = "NAME")]
    claims: Vec<String>,

    /// In place of the spec's bound: 1000, 1e9, 10^100, 2^40, or `all` for a proof
    #[arg(long, allow_negative_numbers = true)]
    bound: Option<Bound>,

    /// How to check; `auto` takes the fastest method that is sound for each claim
    #[arg(long, default_value = AUTO, value_parser = method_choice())]
    method: MethodChoice,
}

impl Scope {
    pub fn options(self) -> Options {
        let mut options = Options::default();
        options.claims = self.claims;
        options.bound = self.bound;
        options.method = self.method.0;
        options
    }
}

const AUTO: &str = "auto";

/// A named method, or none for `auto`.
#[derive(Clone)]
struct MethodChoice(Option<Method>);

fn method_choice() -> impl TypedValueParser<Value = MethodChoice> {
    let names = [AUTO].into_iter().chain(Method::ALL.map(Method::name));
    PossibleValuesParser::new(names).map(|name| MethodChoice(name.parse().ok()))
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE, such as k=3"),
    }
}
