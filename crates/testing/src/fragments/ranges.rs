//! Recursive programs of the kind that `ranges` follows over a whole range at once.

use crate::{Choices, Grammar, RELATIONS, Symbol};

/// `N` is a number, `T` a truth, `K` a constant, `D` a definition of `f` and `C` a claim about it.
#[rustfmt::skip]
const RECURSIONS: Grammar = Grammar(&[
    Symbol::term('N', &["V", "V", "V", "V", "K", "K"], &[
        "N + N", "N - N", "N + K", "K*N", "N*N", "N // K", "N % K", "N/K", "K // N", "N % N", "min(N, N)",
        "max(N, N)", "abs(N)", "sign(N)", "ceil(N/K)", "floor(N*phi)", "N/(abs(N) + 1)", "N^2", "if T then N else N",
        "ilog(abs(V) + 1, 2)", "fib_index(abs(N))", "isqrt(N)", "fib(V % 9)", "2^(V // 40)", "(-1)^V",
        "popcount(abs(V))", "bit_and(N, 7)", "xor(V, N)", "sum(j + N for j in 1..V % 4 if T)",
        "count(T for j in 1..3)", "first(j for j in 0.. if 3^j > V)", "max(j*N for j in V // 64..V // 50)",
        "let (p, q) = (N, N); p - q",
    ]),
    Symbol::term('T', &["N R N", "N R K", "V R K*K"], &[
        "even(N)", "is_fib(N)", "is_square(V)", "T and T", "T or T", "T iff T", "N in {K, K, V}", "N in K..V",
        "any(j*K R V for j in K..V // 9)", "all(T for j in {1, 2})", "(N, V) == (N, K)",
    ]),
    Symbol::word('K', &["1", "2", "2", "3", "5", "7", "13", "20", "(-1)", "(-3)"]),
    RELATIONS,
    Symbol::word('D', &[
        "f(n, k) = if n <= 0 then N else N + f(n // 2, k)",
        "f(n, k) = if n <= 0 then k else if T then f(n // 3, k + N) else f(n // 2, k - 1)",
        "f(n, k) = if n <= 0 then k else f(n // 2, k + n % 3 + K)",
        "f(n, k) = if n <= 0 then 0 else if fib(k) > n then f(n, 1) else n - f(n - fib(k), k + 1)",
        "f(n, k) = if n <= 0 then 0 else if k*k > n then 1 + f(n, 1) else (if odd(k) then N else 0) + f(n - k*k, k + 1)",
        "f(n, k) = if n <= 1 then 1 else if even(n) then 2*f(n/2, k) - 1 else 2*f((n - 1)/2, k) + k",
        "f(n, k) = if n < 5 then N else max(f(n // 2, n - k), f(n // 3, N))",
        "f(n, k) = if n < 2 then k else f(n - 2^ilog(n, 2), N)",
    ]),
    Symbol::word('C', &[
        "f(n, 1) R N", "f(n, 1) R K*n + K", "f(n, 1) R K*K", "T", "N R N + K*K", "f(floor(N), 1) R K*K or T",
    ]),
]);

/// A claim about `n` from -20 to 300.
pub fn spec(choices: &mut Choices) -> String {
    let (define, holds) =
        (RECURSIONS.expand(choices, "D", &["n", "n", "k"], 1), RECURSIONS.expand(choices, "C", &["n"], 2));
    let filter = choices.pick(&["true", "true", "true", "T"]);
    let filter = RECURSIONS.expand(choices, filter, &["n"], 1);
    format!("define = '{define}'\n[claim.c]\nfor = 'n >= -20'\nwhere = '{filter}'\nholds = '{holds}'\nbound = 300\n")
}
