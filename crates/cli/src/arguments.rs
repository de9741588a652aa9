//! The options that several commands share.

use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use upto_checker::internal::BadInput;
use upto_checker::internal::{Process, Value, resident_bytes};
use upto_checker::{Bound, Options};
use upto_report::{Method, Shard};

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
        options.run.commit = option_env!("UPTO_COMMIT");
        options
    }
}

/// How much time and memory a command may take.
#[derive(Args)]
pub struct Limits {
    /// Stop after this long: 90s, 30m, 8h. Without --bound, go as far as the time allows
    #[arg(long, value_parser = duration)]
    time: Option<Duration>,

    /// The most memory to use, such as 200M or 16G [default: what the machine or its cgroup allows]
    #[arg(long, value_name = "SIZE", value_parser = memory_size)]
    memory: Option<u64>,
}

impl Limits {
    /// Also makes SIGINT, SIGTERM and SIGHUP end the work in good order.
    pub fn apply(&self, options: &mut Options) {
        (options.time, options.memory) = (self.time, self.memory);
        crate::allocator::keep_freed_blocks(self.memory);
        options.run.process = Some(Process { resident: resident_bytes, trim: crate::allocator::trim });
        crate::signals::raise_on_termination(&options.interrupt);
    }
}

/// The help for `--time` in commands where it never stands for a bound.
pub const TIME_AS_A_LIMIT: &str = "Stop after this long: 90s, 30m, 8h";

#[derive(Args, Clone, Copy)]
pub struct Rounding {
    /// Print each number as a decimal, correctly rounded to N digits after the point
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(..=100_000))]
    pub digits: Option<u32>,
}

impl Rounding {
    pub fn text(self, value: &Value) -> Result<String, BadInput> {
        let Some(places) = self.digits else { return Ok(value.to_string()) };
        value.rounded(places).ok_or_else(|| {
            let why =
                "it may lie half way between two decimals, or need more than the 4,900 digits that a real can have";
            format!("cannot round {} to {places} digits: {why}", value.abridged()).into()
        })
    }
}

fn duration(text: &str) -> Result<Duration, BadInput> {
    const CENTURY: Duration = Duration::from_secs(100 * 365 * 86_400);
    match humantime::parse_duration(text) {
        Ok(time) if !time.is_zero() && time <= CENTURY => Ok(time),
        Ok(_) => Err("the time must be more than 0, and less than a century".into()),
        Err(error) => Err(format!("{error}; write it like 90s, 30m or 8h").into()),
    }
}

pub fn size_in_bytes(text: &str) -> Result<u64, BadInput> {
    let size = parse_size::Config::new().with_binary().parse_size(text);
    size.map_err(|error| format!("{error}; write it like 200M or 16G").into())
}

pub fn memory_size(text: &str) -> Result<u64, BadInput> {
    const LEAST: u64 = 16 << 20;
    match size_in_bytes(text)? {
        bytes if bytes >= LEAST => Ok(bytes),
        _ => Err("upto needs at least 16M; write the size with a unit, like 200M or 16G".into()),
    }
}

pub fn shard(text: &str) -> Result<Shard, BadInput> {
    let numbers = text.split_once('/').and_then(|(index, count)| index.parse().ok().zip(count.parse().ok()));
    match numbers {
        Some((index, count)) if index < count => Ok(Shard { index, count }),
        Some(_) => Err("shards are counted from 0, so I must be less than N".into()),
        None => Err("expected I/N, such as 0/4".into()),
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

fn assignment(text: &str) -> Result<(String, String), BadInput> {
    match text.split_once('=').map(|(name, value)| (name.trim(), value.trim())) {
        Some((name, value)) if !name.is_empty() && !value.is_empty() => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE, such as k=3".into()),
    }
}
