//! The forms that specs are made of. A capital letter is a hole, which `writer` fills:
//!
//! | Hole | Filling | Hole | Filling |
//! | --- | --- | --- | --- |
//! | `N` | An integer | `V` | A variable, or a recursive call |
//! | `Q` | A number of any kind | `X`, `Y` | The first and the last variable |
//! | `T` | A truth value | `L` | An integer that is small enough to count up to |
//! | `C` | A collection | `K`, `P`, `B` | A small, a positive and a big constant |
//! | `R` | A relation | `J` | A new variable, in scope between `[` and `]` |
//! | `F` | A call of a definition | `D` | The name of what is being defined |
//! | `G`, `H` | An outcome and a value of a game | `O` | An octal digit |
//! | `S` | A list of integers | `E` | A real |
//! | `W` | A power series in `z` | `⟦`, `⟧` | The square brackets of a list |

pub type Forms = &'static [&'static str];

pub const RELATIONS: Forms = &["==", "!=", "<", "<=", ">", ">="];
pub const SMALL: Forms = &["0", "1", "2", "3", "(-1)", "4", "5", "7", "(-3)", "10", "12", "31", "64"];
pub const POSITIVE: Forms = &["1", "2", "3", "4", "5", "2", "3", "7", "8", "13"];
pub const BIG: Forms = &[
    "(2^31 - K)", "(2^32 + K)", "(2^53 + K)", "(2^62 + K)", "(2^63 - K)", "(K - 2^63)", "(2^64 - K)", "3037000499",
    "(2^127 - K)", "(K - 2^127)", "(10^40 + K)", "1000000007", "fib(90 + K)",
];

/// What the provers and `ranges` can follow.
pub const LINEAR_INTEGERS: Forms = &[
    "V", "K", "(N + N)", "(N - N)", "(K*N)", "(N // P)", "(N % P)", "(-N)", "abs(N)", "min(N, N)", "max(N, N)", "F",
    "H", "V", "F", "sign(N)", "ceil(N/P)", "floor(V*phi)", "(if T then N else N)", "(let J = N; [N])", "(N // -P)",
    "(N % -P)", "sum([N] for J in 1..P)", "first(J for J in -9.. if P*J > L)", "w(abs(V) + P)",
];
pub const OTHER_INTEGERS: Forms = &[
    "B", "(N*N)", "(N*B)", "(N + B)", "(N // N)", "(N % N)", "(N % B)", "(N^P)", "(K^L)", "((-1)^V)", "floor(Q)",
    "ceil(Q)", "sign(Q)", "numerator(N/P)", "denominator(N/N)", "isqrt(abs(N))", "iroot(abs(N), P)",
    "ilog(abs(N) + 1, P + 1)", "factorial(abs(L))", "binomial(N, K)", "binomial(L, L)", "powmod(N, abs(N), abs(N) + 1)",
    "powmod(N, K, P)", "popcount(abs(N))", "bit_and(abs(N), abs(N))", "bit_or(abs(N), V)", "xor(abs(N), abs(N))",
    "gcd(N, N)", "lcm(N, N)", "mex(N, N, K)", "fib(L)", "lucas(L)", "fib_index(abs(N))", "prime(abs(L) + 1)",
    "prime_pi(L*P)", "next_prime(N % 2^66)", "valuation(N, P + 1)", "totient(V)", "sigma(abs(V) + 1)",
    "tau(N % 2^40 + 1)", "mobius(abs(V) + 1)", "omega(N % 10^6 + 1)", "big_omega(V + P)", "(fib(L) % P)",
    "sum([N] for J in C)", "sum([N] for J in C if [T])", "sum(J*V + [N] for J in 1..L)", "product([N] for J in C)",
    "(product([N] for J in 1..L) % 1009)", "min([N] for J in C)", "max([N] for J in C)", "mex([N] for J in C)",
    "xor(abs([N]) for J in C)", "gcd([N] for J in C)", "lcm(J for J in C)", "count([T] for J in C)",
    "first([N] for J in C if [T])", "nth(P, [N] for J in C)", "nth(abs(L) + 1, J for J in 1.. if is_prime(J) or [T])",
    "sum([N] + i for J in C for i in 1..J % 4)", "(let (J, i) = (N, N); [N] - i)",
    "length(S)", "last(S)", "S⟦P⟧", "from_digits(S, P)", "count([T] for J in S)", "floor(E)", "round(E*10^P)",
    "count(length(p) R K for p in partitions(L % 7))", "sum(p⟦1⟧*last(p) for p in permutations(1..L % 4 + 1))",
    "numerator(coefficient(W, z, L % 30))", "residue(N/P, 1009)", "kronecker(N, N)", "order(P, 2*abs(L) + 1)",
    "partition_count(L)", "greatest_prime_factor(N % 10^9 + 2)", "w(abs(N))",
];
pub const LISTS: Forms = &[
    "⟦N, N⟧", "⟦1..L⟧", "⟦[N] for J in C⟧", "digits(abs(N))", "sort(S)", "reverse(S)", "unique(S)", "concat(S, S)",
    "S⟦P..⟧", "replace(S, P, N)", "(if T then S else S)",
];
pub const REALS: Forms = &[
    "log(abs(V) + P)", "(pi*N)", "exp(V % 40 - K)", "(E + E)", "(E*Q)", "(Q/E)", "(E - N)", "sqrt(abs(E))", "max(E, Q)",
    "((abs(N) + 1)^(1/P))", "log(abs(N) + 1, P + 1)", "sum(log(J + 1) for J in 1..L)", "(euler_gamma*B)",
];
pub const SERIES: Forms = &[
    "(1 + K*z)", "z^P", "(W*W)", "(W + W)", "(W/(1 - z*W))", "sqrt(1 + z*W)", "exp(z*W)", "log(1 + z*W)", "(W^2 - V)",
    "product(1 - z^i for i in 1..L % 9)",
];
/// The morphisms of the word `w`.
pub const MORPHISMS: Forms = &[
    "0 = '01', 1 = '10'", "0 = '01', 1 = '0'", "0 = '01', 1 = '02', 2 = '0'", "0 = '001', 1 = '110'", "0 = '011', 1 = '0'",
];
pub const NUMBERS: Forms = &[
    "N", "(N/P)", "(N/N)", "(N*phi)", "(N/phi)", "(Q + Q)", "(Q - N)", "(Q*Q)", "(Q/Q)", "(Q % P)", "(Q^(K % 5 - 2))",
    "abs(Q)", "min(Q, Q)", "(N*sqrt(5))", "((sqrt(abs(N)) - K)/P)", "sum(1/(J^2 + 1) for J in C)", "(0.25*N)",
];
pub const LINEAR_TRUTHS: Forms = &[
    "(V R K)", "(N R N)", "(N % P R K)", "G", "(T and T)", "(T or T)", "(T implies T)", "(T iff T)", "(not T)",
    "even(N)", "odd(N)", "(N <= N < N)", "(N in {K, K, V})", "(N not in K..V)", "is_fib(N)", "(H R K)", "(F R N)",
    "any([T] for J in K..L)", "all([T] for J in L - P..L)", "(if T then T else T)",
];
pub const OTHER_TRUTHS: Forms = &[
    "(Q R Q)", "is_prime(N)", "is_prime(V)", "is_square(N)", "(N in C)", "any([T] for J in C)", "((N, N) == (N, N))",
    "all([T] for J in C if [T])", "(N % 3 == 0)", "(N*N R B)", "(E R Q)", "(E R E)", "(S == S)", "(N in S)",
];
pub const COLLECTIONS: Forms = &[
    "1..L", "0..L - 1", "K..P", "L..2*L", "{N, N, K}", "divisors(abs(L) + 1)", "prime_factors(N % 10^9 + 1)",
    "digits(abs(V), P + 1)", "zeckendorf(abs(V))", "V - P..V",
];

/// Definitions that are cheap at any argument, each with what `V` may stand for in it.
pub const LEAPING: &[(&str, Forms)] = &[
    ("D(m) = N", &["m"]),
    ("D(m) = if m <= 0 then K else D(m // 2) + N", &["m"]),
    ("D(m) = if m <= 1 then K else N", &["m", "D(m // 2)", "D(m // 3)"]),
    ("D(m) = if m <= 0 then K else if even(m) then D(m/2) else P - D((m - 1)/2)", &["m"]),
    ("D(m) = if m <= 0 then 0 else K + D(m - fib(fib_index(m)))", &["m"]),
    ("D(m) = D_on(m, K)\nD_on(m, s) = if m <= 0 then s else D_on(m // (P + 1), s + N % 100)", &["m", "s"]),
];
/// Definitions that need every earlier term.
pub const STEPPING: &[(&str, Forms)] = &[
    ("D(m) = if m <= 0 then K else D(m - 1) + N", &["m"]),
    ("D(m) = if m <= 1 then K else N % 1009", &["m", "D(m - 1)", "D(m - 2)"]),
    ("D(0) = K\nD(1) = K\nD(m) = if m < 0 then 0 else P*D(m - 1) + K*D(m - 2) + N", &["m"]),
    ("D(m) = if m <= 0 then 0 else m - D(D(m - 1))", &["m"]),
    ("D(m) = if m <= 2 then 1 else D(m - D(m - 1)) + D(m - D(m - P))", &["m"]),
    ("D(m) = if m <= 0 then 1 else m - D_too(D(m - 1))\nD_too(m) = if m <= 0 then 0 else m - D(D_too(m - 1))", &["m"]),
    ("D(m) = mex(D(i) + K*i for i in 0..m - 1)", &["m"]),
    ("D(m) = K + sum(D(J)*[N] for J in 0..m - 1) % 10007", &["m"]),
    ("D(m) = first(J for J in 1.. if all(D(i) != J for i in 0..m - 1) and (J > 2*m or [T]))", &["m"]),
    ("D(m) = if m <= 0 then 0 else if any(D(i) == D(m - 1) - m for i in 0..m - 1) or T then D(m - 1) + m else D(m - 1) - m", &["m"]),
    ("D(m) = let (p, q) = D_both(m); p - q\nD_both(m) = if m <= 0 then (K, K) else let (p, q) = D_both(m - 1); (q, p + N)", &["m"]),
    ("D(m) = D_on(m, 1)\nD_on(m, s) = if m <= 0 then 0 else if s > m then D_on(m, 1) else N + D_on(m - s, s + P)", &["m", "s"]),
];

pub const OCTAL_CODES: Forms = &["0.O7", "0.O3O", "0.3O", "0.OO1", "4.O", "0.1OO2"];
pub const HEAP_MOVES: Forms = &[
    "x - P", "x - P", "x - k for k in {P, P, P}", "x - k for k in 1..P", "x - k^2 for k in 1..x", "x - P if T",
    "x - k for k in 1..x if is_prime(k)", "x - k for k in 1..x // 2", "x // (P + 1) if x > 0", "x - P if x % P == 0",
    "x - J for J in 1..x if [T]", "x - k for k in P..x",
];
pub const SPLITS: Forms = &["split(k, x - P - k) for k in 0..x", "split(k, x - k) for k in 1..x - 1 if 2*k != x"];
pub const SLIDES: Forms = &["(x - k, y) for k in 1..x", "(x, y - k) for k in 1..y"];
pub const TWO_HEAP_MOVES: Forms = &[
    "(x - k, y - k) for k in 1..min(x, y)", "(x - k, y - k) for k in 1..x", "(x - P*k, y - P*k) for k in 1..x",
    "(x - k, y - i) for k in 1..x for i in k - 1..k + 1 if i > 0", "(x - P, y - P)", "(x - P, y)", "(x, y - P)",
    "(x - k, y - k) for k in 1..P", "(x - k, y) for k in P..x", "(x, y - P*k) for k in 1..y", "(x - P - 1, y + 1)",
    "(x - k, y - k - P) for k in 1..x", "(x, y - J) for J in 1..y if [T]", "(x - P, y - 1) if T", "(y, x - 1)",
    "(x, y - k*x) for k in 1..y if x > 0", "(x - k, y + k) for k in 1..x",
];
pub const TERMINALS: Forms = &["x + Y <= P", "x == K", "max(x, Y) < P", "x <= P and Y <= P", "x == Y", "T"];

/// Random claims mostly fail at once. These also make ones that fail late, seldom or never.
pub const CLAIMS: Forms = &[
    "T", "N % 5 != 1", "X < 9 + P or T", "T or T or T", "let J = N; J == J", "let J = N; J < J + P", "N != 17 + K",
    "let J = T; J or not J", "N R B",
];
pub const DEFINITION_CLAIMS: Forms = &["F % 5 != 1", "F R N", "F R F or T", "let J = F; J == J", "X < 20 or F + N R K"];
/// These hold wherever the game's tests are false, as `sparse` requires.
pub const SPARSE_CLAIMS: Forms = &[
    "g0.is_p(x, y) implies T", "g0.is_p(x, y) iff g0.is_misere_p(y, x)", "g0.grundy(x, y) == P iff g0.is_p(x, y)",
    "g0.is_misere_p(x, y) implies N R N", "g0.grundy(x, y) != P or x + y < 9 + P or T",
];
pub const GAME_CLAIMS: Forms = &[
    "G implies T", "G iff G", "G implies N R N", "H == K iff G", "H R H", "H < 9 + P", "G iff T", "not (G and G)",
];
