//! First-order claims about addition, Wythoff's game and Hofstadter's recurrences.

use crate::{Choices, Grammar, RELATIONS, Symbol};

const DEFINITIONS: &str = r#"
define = """
G(0) = 0
G(n) = n - G(G(n - 1))
F(0) = 1
M(0) = 0
F(n) = n - M(F(n - 1))
M(n) = n - F(M(n - 1))
evil(n) = n == 0 or (evil(n // 2) iff even(n))
"""
[game.wythoff]
position = "(x, y)"
moves = ["(x - k, y) for k in 1..x", "(x, y - k) for k in 1..y", "(x - k, y - k) for k in 1..min(x, y)"]
[game.corner]
like = "wythoff"
terminal = "x + y <= 2"
[game.take]
parameters = "t"
position = "n"
moves = ["n - 1", "n - t", "n - 4 if odd(n)"]
"#;

/// `N` is a number, `T` a truth and `K` a constant.
#[rustfmt::skip]
const FORMULAS: Grammar = Grammar(&[
    Symbol::term('N', &["x", "y", "K"], &[
        "x", "N + N", "N - N", "K*N", "N // K", "N % K", "N/2", "abs(N)", "min(N, N)", "max(N, N)", "sign(N)",
        "ceil(N/3)", "floor(N*phi)", "floor(N/phi)", "if T then N else N", "G(abs(x))", "F(y + 3)", "G(y)", "(-1)^x",
        "take.grundy(3, abs(x))", "first(j for j in -9.. if 2*j > N)", "sum(N + j for j in 1..2)",
    ]),
    Symbol::term('T', &["N R N", "N R K", "N R N"], &[
        "even(N)", "is_fib(N)", "T and T", "T or T", "T iff T", "N in {K, y}", "N in K..y",
        "any(2*i R N + y for i in K..x)", "all(i % 3 != 1 or T for i in x - 2..y)", "wythoff.is_p(abs(x), abs(y))",
        "corner.grundy(x + 2, y + 2) == 1", "wythoff.is_misere_p(x, abs(y))", "N*phi R N", "(x, N) == (y, K)",
    ]),
    Symbol::word('K', &["1", "2", "2", "3", "(-1)", "(-2)"]),
    RELATIONS,
]);

/// Published theorems, each as its `for` and its `holds`.
pub const THEOREMS: &[(&str, &str)] = &[
    ("x >= 0, y >= 0", "wythoff.is_p(x, y) iff min(x, y) == floor(abs(x - y)*phi)"),
    ("x >= 8, y >= 0", "corner.is_misere_p(x, y) iff wythoff.is_p(x, y)"),
    ("n >= 0", "G(n) == floor((n + 1)/phi)"),
    ("n >= 0", "F(n) != M(n) iff is_fib(n + 1)"),
    ("n >= 0", "not ((evil(n) iff evil(n + 1)) and (evil(n) iff evil(n + 2)))"),
];

/// A spec with one claim, bounded at 14, that may use `G`, `F`, `M`, `evil` and three games.
pub fn stating(domain: &str, holds: &str) -> String {
    format!("{DEFINITIONS}[claim.c]\nfor = '{domain}'\nholds = '{holds}'\nbound = 14\n")
}

/// A random claim in `x` and `y`.
pub fn spec(choices: &mut Choices) -> String {
    let domain = choices.pick(&["x >= 0, y >= 0", "x >= -2, y >= -1", "x >= 1, y in 0..x", "y in {0, 5}, x > 0"]);
    stating(domain, &FORMULAS.expand(choices, "T or T", &[], 2))
}
