//! The built-in names, and what other systems call them.

use upto_number::real::RealFunction;
use upto_number::{Family, Function, Listing};

use crate::ListFunction;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Builtin {
    Phi,
    Function(Function),
    Real(RealFunction),
    Round,
    Frac,
    Coefficient,
    Fold(Folding),
    Listing(Listing),
    List(ListFunction),
    Unique,
    Family(Family),
    Values,
    Split,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Folding {
    Combine(Function),
    Mex,
    Count,
    Any,
    All,
    First,
    Nth,
}

const NAMED: &[(&str, Builtin)] = &[
    ("phi", Builtin::Phi),
    ("π", Builtin::Real(RealFunction::Pi)),
    ("round", Builtin::Round),
    ("frac", Builtin::Frac),
    ("coefficient", Builtin::Coefficient),
    ("values", Builtin::Values),
    ("split", Builtin::Split),
    ("unique", Builtin::Unique),
    ("sum", Builtin::Fold(Folding::Combine(Function::Add))),
    ("product", Builtin::Fold(Folding::Combine(Function::Multiply))),
    ("min", Builtin::Fold(Folding::Combine(Function::Min))),
    ("max", Builtin::Fold(Folding::Combine(Function::Max))),
    ("xor", Builtin::Fold(Folding::Combine(Function::Xor))),
    ("gcd", Builtin::Fold(Folding::Combine(Function::Gcd))),
    ("lcm", Builtin::Fold(Folding::Combine(Function::Lcm))),
    ("mex", Builtin::Fold(Folding::Mex)),
    ("count", Builtin::Fold(Folding::Count)),
    ("any", Builtin::Fold(Folding::Any)),
    ("all", Builtin::Fold(Folding::All)),
    ("first", Builtin::Fold(Folding::First)),
    ("nth", Builtin::Fold(Folding::Nth)),
];

const LIST_FUNCTIONS: &[ListFunction] = {
    use ListFunction::*;
    &[Length, Last, Concat, Reverse, Sort, Replace, FromDigits, Det]
};

/// Where a name comes twice, the first counts.
pub fn all() -> impl Iterator<Item = (&'static str, Builtin)> {
    let functions = Function::ALL.iter().map(|&function| (function.name(), Builtin::Function(function)));
    let listings = Listing::ALL.iter().map(|&listing| (listing.name(), Builtin::Listing(listing)));
    let of_lists = LIST_FUNCTIONS.iter().map(|&function| (function.name(), Builtin::List(function)));
    let families = Family::ALL.iter().map(|&family| (family.name(), Builtin::Family(family)));
    let reals = RealFunction::ALL.iter().map(|&function| (function.name(), Builtin::Real(function)));
    let functions = functions.filter(|(name, _)| name.starts_with(char::is_alphabetic));
    NAMED.iter().copied().chain(functions).chain(listings).chain(of_lists).chain(families).chain(reals)
}

pub fn find(name: &str) -> Option<Builtin> {
    all().find(|(known, _)| *known == name).map(|(_, builtin)| builtin)
}

/// The fix for an undefined name that is usual in papers or in other systems.
pub fn mend_for(name: &str, is_called: bool) -> Option<String> {
    let advice = |text: &str| Some(text.to_owned());
    let builtin = match (name, name.to_lowercase().replace('_', "").as_str(), is_called) {
        ("F", _, true) | (_, "fibonacci", _) => "fib",
        ("L", _, true) | (_, "lucasl", _) => "lucas",
        ("C", _, true) | (_, "choose" | "comb" | "binom" | "ncr", _) => "binomial",
        (_, "pi" | "π", true) => "prime_pi",
        (_, "eulerphi" | "eulertotient", _) => "totient",
        (_, "mu" | "μ" | "moebius" | "moebiusmu", true) => "mobius",
        (_, "numdiv" | "τ", true) => "tau",
        (_, "divisorsigma" | "σ", true) => "sigma",
        (_, "primeq", _) => "is_prime",
        (_, "nthprime" | "ithprime", _) => "prime",
        (_, "hammingweight" | "bitcount", _) => "popcount",
        (_, "goldenratio", _) => "phi",
        (_, "integerdigits", _) => "digits",
        (_, "primeomega", _) => "big_omega",
        (_, "primenu", _) => "omega",
        (_, "integerexponent", _) => "valuation",
        (_, "powermod", _) => "powmod",
        (_, "add" | "total" | "vecsum", true) => "sum",
        (_, "sqrtint", _) => "isqrt",
        (_, "ceiling", _) => "ceil",
        (_, "int" | "trunc", true) => "floor",
        (_, "sgn", true) => "sign",
        (_, "prod" | "mul" | "vecprod", true) => "product",
        (_, "fact", true) => "factorial",
        (_, "factor" | "factors", true) => "prime_factors",
        (_, "nimsum" | "bitxor", _) => "xor",
        (_, "iseven", _) => "even",
        (_, "isodd", _) => "odd",
        (_, "len" | "length" | "size" | "nops" | "matsize", true) => "length",
        (_, "sorted" | "vecsort", true) => "sort",
        (_, "reversed" | "vecrev", true) => "reverse",
        (_, "set" | "union" | "deleteduplicates", true) => "unique",
        (_, "join" | "append" | "extend", true) => "concat",
        (_, "fromdigits", _) => "from_digits",
        (_, "integerpartitions" | "forpart", _) => "partitions",
        (_, "vecmax", _) => "max",
        (_, "vecmin", _) => "min",
        (_, "list" | "vec" | "vector" | "table" | "seq", true) => return advice("write `[e for k in 1..n]`"),
        (_, "exists", _) => "any",
        (_, "forall", _) => "all",
        (_, "true" | "false", _) => return advice("write `true` and `false` in lower case"),
        (_, "sumdiv" | "divisorsum", true) => return advice("write `sum(e for d in divisors(n))`"),
        (_, "sumdigits" | "digitsum", true) => return advice("write `sum(digits(n, 10))`"),
        (_, "fractionalpart", true) => "frac",
        (_, "pi", false) => "pi",
        (_, "euler" | "eulergamma" | "gamma" | "γ", false) => "euler_gamma",
        (_, "ln", true) => "log",
        (_, "polcoef" | "polcoeff" | "coeff" | "seriescoefficient", true) => "coefficient",
        (_, "numbpart" | "partitionsp" | "npartitions", true) => "partition_count",
        (_, "bernfrac" | "bernoullib", true) => "bernoulli",
        (_, "znorder" | "multiplicativeorder", true) => "order",
        (_, "jacobi" | "legendre" | "jacobisymbol" | "legendresymbol" | "kroneckersymbol", true) => "kronecker",
        (_, "polcyclo", true) => "cyclotomic",
        (_, "matdet" | "determinant", true) => "det",
        (_, "lpf" | "spf", true) => "least_prime_factor",
        (_, "gpf", true) => "greatest_prime_factor",
        (_, "iquo" | "quotient", true) => return advice("write the operator `//`, as in `n // 4`"),
        ("ℕ" | "ℤ", _, false) => return advice("give a lower end, as in `n >= 0`"),
        (_, "mod" | "modp" | "irem", true) => return advice("write the operator `%`, as in `n % 4`"),
        (_, "pow" | "power", true) => return advice("write `a^b`, or `powmod(b, e, m)`"),
        (_, "range", true) => {
            return advice("a range is written `a..b`, with both ends included: `range(a, b)` is `a..b - 1`");
        }
        (_, "grundy" | "isp" | "sg", true) => return advice("name the game, as in `g.grundy(n)` and `g.is_p(n)`"),
        (_, "log2" | "log10" | "lg", true) => return advice("write `log(x, base)`, or `ilog(n, base)` to round down"),
        ("e" | "E", _, false) => {
            return advice("the base of the natural logarithm is `exp(1)`, and its powers are `exp(x)`");
        }
        (_, "sin" | "cos" | "tan" | "zeta" | "gamma", true) => {
            return advice("the only functions with real values are `exp`, `log`, `sqrt` and `^`");
        }
        (_, "inf" | "infinity" | "oo", false) => {
            return advice("an endless range is written `a..`, and a claim's variable `n >= a`");
        }
        _ => return None,
    };
    Some(format!("did you mean the built-in `{builtin}`?"))
}
