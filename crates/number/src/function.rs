//! The one table of what is known about each operator and built-in function.
//!
//! The loader, the compiler and the analyses all read it, so a new function needs only a row here and its definition in
//! `calculator/`. They trust each row, and `tests/facts.rs` checks the rows against the definitions.

/// The values that an argument may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Domain {
    /// Any number.
    Number,
    /// Any rational number.
    Rational,
    /// Any integer.
    Integer,
    /// The integers from this one on.
    AtLeast(u8),
    /// A condition that only the function's definition states, such as "not zero".
    Special,
}

/// The values that a result may have where the arguments are integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    /// A truth value, which the calculator gives as 0 or 1.
    Truth,
    /// Any number.
    Any,
    /// Any integer.
    AnyInteger,
    /// The integers from this one on, with a bound that holds where the arguments fit in 128 bits.
    From(i8, Most),
}

/// An upper bound on a result, from the magnitudes of the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Most {
    /// A constant.
    AtMost(u8),
    /// The first argument.
    First,
    /// The square root of the first argument.
    RootOfFirst,
    /// The last argument.
    Last,
    /// The larger of the first and the last.
    Larger,
    /// None is known.
    Unbounded,
}

/// A row of the table.
#[derive(Clone, Copy, Debug)]
pub struct Facts {
    /// As a spec writes it.
    pub name: &'static str,
    /// What stands for it in the hash of a claim's mathematics. Stored reports depend on it, so it never changes.
    pub tag: &'static str,
    /// One entry for each argument.
    pub domain: &'static [Domain],
    /// What it gives.
    pub range: Range,
    /// The integer from which on it is non-decreasing in its first argument; `None` if the table does not say.
    pub rises_from: Option<i64>,
    /// Whether a small argument in its domain can still exceed a limit on size, as in `factorial(10^12)`.
    pub may_pass_a_limit: bool,
}

impl Facts {
    const fn rises_from(self, least: i64) -> Self {
        Self { rises_from: Some(least), ..self }
    }

    const fn may_pass_a_limit(self) -> Self {
        Self { may_pass_a_limit: true, ..self }
    }
}

macro_rules! functions {
    ($($variant:ident: $name:literal, $tag:literal, $domain:expr, $range:expr $(, $more:ident $with:tt)*;)*) => {
        /// An operator or built-in function. Each takes numbers and evaluates all its arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $(#[doc = concat!("`", $name, "`")] $variant,)* }

        impl Function {
            /// Every function, in the order of its discriminant.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];
        }

        static TABLE: &[Facts] = {
            use {Domain::*, Most::*, Range::*};
            &[$(
                Facts { name: $name, tag: $tag, domain: &$domain, range: $range, rises_from: None, may_pass_a_limit: false }
                    $(.$more $with)*,
            )*]
        };
    };
}

// The name, the tag, the domain, the range, and any further facts.
functions! {
    Add: "+", "Add", [Number, Number], Any;
    Subtract: "-", "Subtract", [Number, Number], Any;
    Multiply: "*", "Multiply", [Number, Number], Any;
    Divide: "/", "Divide", [Number, Special], Any;
    FloorDivide: "//", "FloorDivide", [Number, Special], AnyInteger;
    Remainder: "%", "Remainder", [Number, Special], Any;
    Power: "^", "Power", [Special, Integer], Any;
    Negate: "-", "Negate", [Number], Any;
    Min: "min", "Min", [Number, Number], Any;
    Max: "max", "Max", [Number, Number], Any;
    Xor: "xor", "Xor", [Integer, Integer], AnyInteger;
    Gcd: "gcd", "Gcd", [Integer, Integer], From(0, Larger);
    Lcm: "lcm", "Lcm", [Integer, Integer], From(0, Unbounded);
    Abs: "abs", "Abs", [Number], Any;
    Sign: "sign", "Sign", [Number], From(-1, AtMost(1));
    Floor: "floor", "Floor", [Number], AnyInteger;
    Ceil: "ceil", "Ceil", [Number], AnyInteger;
    Numerator: "numerator", "Numerator", [Rational], AnyInteger;
    Denominator: "denominator", "Denominator", [Rational], From(1, Unbounded);
    Even: "even", "Even", [Integer], Truth;
    Odd: "odd", "Odd", [Integer], Truth;
    Sqrt: "sqrt", "Sqrt", [Special], Any;
    Isqrt: "isqrt", "Isqrt", [AtLeast(0)], From(0, RootOfFirst), rises_from(0);
    Iroot: "iroot", "Iroot", [AtLeast(0), AtLeast(1)], From(0, First), rises_from(0);
    IsSquare: "is_square", "IsSquare", [Integer], Truth;
    Ilog: "ilog", "Ilog", [AtLeast(1), AtLeast(2)], From(0, AtMost(128));
    Factorial: "factorial", "Factorial", [AtLeast(0)], From(1, Unbounded), rises_from(0), may_pass_a_limit();
    Binomial: "binomial", "Binomial", [Integer, Integer], AnyInteger, may_pass_a_limit();
    PowMod: "powmod", "PowMod", [Integer, Special, AtLeast(1)], From(0, Last), may_pass_a_limit();
    Popcount: "popcount", "Popcount", [AtLeast(0)], From(0, AtMost(128));
    BitAnd: "bit_and", "BitAnd", [Integer, Integer], AnyInteger;
    BitOr: "bit_or", "BitOr", [Integer, Integer], AnyInteger;
    Fib: "fib", "Fib", [Integer], AnyInteger, rises_from(0), may_pass_a_limit();
    Lucas: "lucas", "Lucas", [Integer], AnyInteger, rises_from(1), may_pass_a_limit();
    IsFib: "is_fib", "IsFib", [Integer], Truth;
    FibIndex: "fib_index", "FibIndex", [AtLeast(0)], From(0, AtMost(190));
    IsPrime: "is_prime", "IsPrime", [Integer], Truth;
    Prime: "prime", "Prime", [AtLeast(1)], From(2, Unbounded), may_pass_a_limit();
    PrimePi: "prime_pi", "PrimePi", [Integer], From(0, First), may_pass_a_limit();
    NextPrime: "next_prime", "NextPrime", [Integer], From(2, Unbounded);
    Valuation: "valuation", "Valuation", [Special, AtLeast(2)], From(0, AtMost(128));
    Totient: "totient", "Totient", [AtLeast(1)], From(1, First);
    Sigma: "sigma", "Sigma", [AtLeast(1)], From(1, Unbounded);
    Tau: "tau", "Tau", [AtLeast(1)], From(1, Unbounded);
    Mobius: "mobius", "Mobius", [AtLeast(1)], From(-1, AtMost(1));
    Omega: "omega", "Omega", [AtLeast(1)], From(0, AtMost(128));
    BigOmega: "big_omega", "BigOmega", [AtLeast(1)], From(0, AtMost(128));
    IsSquarefree: "is_squarefree", "IsSquarefree", [AtLeast(1)], Truth;
    LeastPrimeFactor: "least_prime_factor", "LeastPrimeFactor", [AtLeast(2)], From(2, First);
    GreatestPrimeFactor: "greatest_prime_factor", "GreatestPrimeFactor", [AtLeast(2)], From(2, First);
    IsPower: "is_power", "IsPower", [Integer], Truth;
    IsPrimePower: "is_prime_power", "IsPrimePower", [Integer], Truth;
    SigmaOfPowers: "sigma", "SigmaOfPowers", [AtLeast(1), Integer], Any, may_pass_a_limit();
    Kronecker: "kronecker", "Kronecker", [Integer, Integer], From(-1, AtMost(1));
    Order: "order", "Order", [Special, AtLeast(1)], From(1, Last);
    Residue: "residue", "Residue", [Special, AtLeast(1)], From(0, Last);
    Bernoulli: "bernoulli", "Bernoulli", [AtLeast(0)], Any, may_pass_a_limit();
    PartitionCount: "partition_count", "PartitionCount", [Integer], From(0, Unbounded), may_pass_a_limit();
    Cyclotomic: "cyclotomic", "Cyclotomic", [AtLeast(1), Integer], AnyInteger, may_pass_a_limit();
}

impl Function {
    /// Its row of the table.
    #[inline]
    pub fn facts(self) -> &'static Facts {
        &TABLE[self as usize]
    }

    /// As a spec writes it.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        self.facts().domain.len()
    }

    /// Whether the result is a truth value.
    #[inline]
    pub fn is_test(self) -> bool {
        self.facts().range == Range::Truth
    }

    /// Whether it surely has a value at integer arguments of modest length. `reaches(index, least)` says whether that
    /// argument is known to be at least `least`.
    pub fn is_defined_at_integers(self, mut reaches: impl FnMut(usize, i64) -> bool) -> bool {
        let is_inside = |(index, domain): (usize, &Domain)| match *domain {
            Domain::Number | Domain::Rational | Domain::Integer => true,
            Domain::AtLeast(least) => reaches(index, least.into()),
            Domain::Special => false,
        };
        !self.facts().may_pass_a_limit && self.facts().domain.iter().enumerate().all(is_inside)
    }

    /// The least and greatest integer result, given the magnitudes of the first and last arguments.
    pub fn result_bounds(self, first: i128, last: i128) -> (i128, i128) {
        match self.facts().range {
            Range::Truth => (0, 1),
            Range::Any | Range::AnyInteger => (i128::MIN, i128::MAX),
            Range::From(least, most) => {
                let most = match most {
                    Most::AtMost(most) => most.into(),
                    Most::First => first,
                    Most::RootOfFirst => first.isqrt(),
                    Most::Last => last,
                    Most::Larger => first.max(last),
                    Most::Unbounded => i128::MAX,
                };
                // An argument outside the domain may be too small for the least result.
                (least.into(), most.max(least.into()))
            }
        }
    }
}

/// A built-in collection of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    /// `divisors`
    Divisors,
    /// `prime_factors`
    PrimeFactors,
    /// `digits`
    Digits,
    /// `zeckendorf`
    Zeckendorf,
}

/// What is known of a [`Listing`].
pub struct ListingFacts {
    /// As a spec writes it.
    pub name: &'static str,
    /// As in [`Facts::tag`].
    pub tag: &'static str,
    /// How many arguments it takes.
    pub arity: usize,
    /// No item is less.
    pub least_item: i64,
}

impl Listing {
    /// Every listing, in the order of its discriminant.
    pub const ALL: &[Self] = &[Self::Divisors, Self::PrimeFactors, Self::Digits, Self::Zeckendorf];

    /// Its row of the table.
    pub fn facts(self) -> ListingFacts {
        let (name, tag, arity, least_item) = match self {
            Self::Divisors => ("divisors", "Divisors", 1, 1),
            Self::PrimeFactors => ("prime_factors", "PrimeFactors", 1, 2),
            Self::Digits => ("digits", "Digits", 2, 0),
            Self::Zeckendorf => ("zeckendorf", "Zeckendorf", 1, 0),
        };
        ListingFacts { name, tag, arity, least_item }
    }

    /// As a spec writes it.
    pub fn name(self) -> &'static str {
        self.facts().name
    }

    /// How many arguments it takes.
    pub fn arity(self) -> usize {
        self.facts().arity
    }
}
