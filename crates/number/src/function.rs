//! The names and shapes of the operators and built-in functions.

macro_rules! functions {
    ($($variant:ident $name:literal $arity:literal,)*) => {
        /// An operator or built-in function. Each takes numbers and evaluates all its arguments.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Function { $($variant,)* }

        impl Function {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name,)* }
            }

            pub fn arity(self) -> usize {
                match self { $(Self::$variant => $arity,)* }
            }
        }
    };
}

functions! {
    Add "+" 2, Subtract "-" 2, Multiply "*" 2, Divide "/" 2, FloorDivide "//" 2, Remainder "%" 2,
    Power "^" 2, Negate "-" 1,
    Min "min" 2, Max "max" 2, Xor "xor" 2, Gcd "gcd" 2, Lcm "lcm" 2,
    Abs "abs" 1, Sign "sign" 1, Floor "floor" 1, Ceil "ceil" 1, Numerator "numerator" 1,
    Denominator "denominator" 1, Even "even" 1, Odd "odd" 1, Sqrt "sqrt" 1, Isqrt "isqrt" 1, Iroot "iroot" 2,
    IsSquare "is_square" 1, Ilog "ilog" 2, Factorial "factorial" 1, Binomial "binomial" 2, PowMod "powmod" 3,
    Popcount "popcount" 1, BitAnd "bit_and" 2, BitOr "bit_or" 2,
    Fib "fib" 1, Lucas "lucas" 1, IsFib "is_fib" 1, FibIndex "fib_index" 1,
    IsPrime "is_prime" 1, Prime "prime" 1, PrimePi "prime_pi" 1, NextPrime "next_prime" 1,
    Valuation "valuation" 2, Totient "totient" 1, Sigma "sigma" 1, Tau "tau" 1, Mobius "mobius" 1,
    Omega "omega" 1, BigOmega "big_omega" 1,
}

impl Function {
    /// Whether the result is a truth value. The calculator gives those as 0 and 1.
    pub fn is_test(self) -> bool {
        matches!(self, Self::Even | Self::Odd | Self::IsSquare | Self::IsFib | Self::IsPrime)
    }
}

/// A built-in collection of integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Listing {
    Divisors,
    PrimeFactors,
    Digits,
    Zeckendorf,
}

impl Listing {
    pub const ALL: &[Self] = &[Self::Divisors, Self::PrimeFactors, Self::Digits, Self::Zeckendorf];

    pub fn name(self) -> &'static str {
        match self {
            Self::Divisors => "divisors",
            Self::PrimeFactors => "prime_factors",
            Self::Digits => "digits",
            Self::Zeckendorf => "zeckendorf",
        }
    }

    pub fn arity(self) -> usize {
        if self == Self::Digits { 2 } else { 1 }
    }
}
