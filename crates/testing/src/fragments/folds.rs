//! Comprehensions that the planner carries forward or indexes.

use crate::{Choices, Grammar, RELATIONS, Symbol};

/// `T` is a term in `j`, `L..H` its range, `C` a condition, `U` a target and `F` a fold of these.
#[rustfmt::skip]
const FOLDS: Grammar = Grammar(&[
    Symbol::term('T', &[
        "j", "b(j)", "j*j % 17 - 3", "60 // (j - 23)", "b(j)/2", "2^(3*j)", "b(j - 2)", "(j - 9)*(j - 20)",
        "prime(j)",
    ], &[]),
    Symbol::word('C', &[
        "", "", "", " if odd(j)", " if j > 6", " if b(j) > 4", " if 5 // (j - 30) < 1", " for i in 1..j % 3",
    ]),
    Symbol::word('L', &["0", "1", "1", "3", "-2"]),
    Symbol::term('H', &[
        "n", "n - 1", "n - 4", "2*n", "n // 2", "b(n)", "n*7 % 31", "if n == 27 then n/2 else n",
    ], &[]),
    Symbol::term('U', &["n", "n - 5", "b(n)", "n/2", "40 // (n - 33)", "2^(3*n)", "-n"], &[]),
    RELATIONS,
    Symbol::word('F', &[
        "sum(T for j in L..H C)", "product(T for j in L..H C)", "min(T for j in L..H C)", "max(T for j in L..H C)",
        "xor(T for j in L..H C)", "gcd(T for j in L..H C)", "mex(T for j in L..H C)", "count(T R 5 for j in L..H C)",
        "part(2, H) - part(3, n)", "sum(T*m for j in m..H C)", "bit(any(T R U for j in L..H C))",
        "bit(any(j != 7 and U R T for j in L..H C))", "bit(all(T R U for j in L..H C))",
        "bit(all(odd(j) implies T R 12 for j in L..H C))", "bit(count(T R U for j in L..H C) R 0)",
        "bit(count(n % j R 2 for j in L..H C) > 0)", "bit(count(is_prime(j + U) for j in L..H C) >= 1)",
        "bit(ways(n - 3) == 0)", "nth(H, T for j in L.. if j % 3 == 1)",
        "first(T for j in L.. if j*j - 7*j > min(U, 999))", "first(j for j in L.. if j // 2 == n + 3)",
        "first(k for k in L.. if not any(T == k for j in L..H C))",
        "first(k for k in L.. if gcd(k, b(n) + 2) > 1 and not used(k, n - 1))",
        "first(k for k in L.. if 30 // k >= 0 and all(T != k for j in 1..n) and k % 3 == 1)", "greedy(n)",
        "grid(m, n)",
    ]),
]);

const DEFINITIONS: &str = "bit(c) = if c then 1 else 0
    b(n) = if n < 0 then 1 // (n + 2) else if n == 0 then 0 else (3*b(n - 1) + n) % 13
    part(r, h) = count(T % 4 == r for j in L..h C)
    used(v, h) = any(T == v for j in L..h C)
    ways(v) = count(is_square(v - j*j) for j in 0..9 C)
    greedy(n) = if n < 2 then 1 else first(k for k in 1.. if k % 3 != greedy(n - 1) % 3 and all(greedy(j) != k for j in 1..n - 1))
    grid(m, n) = if m == 0 then n % 3 else sum(grid(m - 1, j) for j in L..n C)";

/// A claim in `n`, and sometimes `m`, that fails where a fold's value is `n` modulo 5.
pub fn spec(choices: &mut Choices) -> String {
    let (fold, definitions) = (FOLDS.expand(choices, "F", &[], 0), FOLDS.expand(choices, DEFINITIONS, &[], 0));
    let domain = if fold.contains("j in m..") || fold.starts_with("grid") { "n >= 0, m in 1..2" } else { "n >= 0" };
    format!(
        "define = '''\n{definitions}\n'''\n[claim.c]\nfor = '{domain}'\nholds = 'floor({fold}) % 5 != n % 5'\nbound = 44\n"
    )
}
