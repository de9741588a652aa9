//! Sweeps that pass over points, and recursions that are run as loops.

use upto_checker::Verdict;
use upto_testing::{Choices, Grammar, RELATIONS, Symbol, for_all};

use crate::agree;

const DIGIT: Symbol = Symbol::word('C', &["1", "2", "3", "4", "5", "6", "7", "8", "9"]);

/// Square brackets mean a scope in a grammar, so `«` and `»` stand for TOML's.
fn all_verdicts_agree(usual: u64, symbols: &[Symbol], form: &str) {
    let verdicts = for_all(
        usual,
        |choices: &mut Choices| Grammar(symbols).expand(choices, form, &[], 1),
        |text| agree(&text.replace('«', "[").replace('»', "]")),
    );
    assert!([Verdict::Verified, Verdict::Refuted, Verdict::Error].iter().all(|verdict| verdicts.contains(verdict)));
}

#[test]
fn stepping_from_prime_to_prime_agrees() {
    let symbols = [
        DIGIT,
        RELATIONS,
        Symbol::term(
            'T',
            &["k % 10 R C", "k > 0", "is_prime(k + 2*C)", "9 // (k - 40*C - 1) < 10", "k != 40*C + 1"],
            &[],
        ),
        Symbol::word(
            'P',
            &[
                "is_prime(k) and T",
                "T and is_prime(k)",
                "is_prime(k) implies T",
                "is_prime(k) or T",
                "not is_prime(k) or T",
                "if is_prime(k) then T else false",
                "is_prime(k) iff T",
                "is_prime(k + C) and T",
                "is_prime(k)",
            ],
        ),
        Symbol::word('L', &["-3", "0", "2", "3", "n", "n - 9*C", "10^9"]),
        Symbol::word(
            'F',
            &[
                "count(P for k in l..l + 2*n)",
                "sum(k for k in l..l + n if P)",
                "sum(if P then k else 0 for k in l..l + n)",
                "sum(if is_prime(k) then k else 1 for k in l..l + n)",
                "if all(P for k in l..l + n % 40) then 1 else 0",
                "if any(P for k in l..l + n % 40) then 1 else 0",
                "first(k for k in l.. if is_prime(k) and k % 4 == 1)",
                "product(if P then -1 else 1 for k in l..l + n)",
            ],
        ),
        Symbol::word(
            'M',
            &[
                "for = 'k >= C - 5'\nholds = 'P'",
                "for = 'k >= C - 5'\nwhere = 'P'\nholds = 'T'",
                "for = 'k >= 0, j in 1..2'\nholds = 'P'",
                "for = 'n >= 0'\nholds = 'let l = L; (F) % 23 != n % 29'",
                "for = 'n >= 0'\nholds = 'let l = L; (F) % 23 != n % 29'",
            ],
        ),
    ];
    all_verdicts_agree(150, &symbols, "«claim.c»\nM\nbound = 400");
}

#[test]
fn visiting_only_the_cells_of_a_premise_agrees() {
    let symbols = [
        DIGIT,
        Symbol::word('Q', &["g.is_p(A)", "g.is_misere_p(A)", "g.grundy(A) == 1"]),
        Symbol::word('A', &["x, y, z", "z, x, y", "y, z, x", "x, y, C", "x, x, z", "x + 1, y, z"]),
        Symbol::term('T', &["x + y + z < 24 + C", "x >= 0", "x + 2*y != 3*z + 2*C", "9 // (x + y - 12 - C) < 10"], &[]),
        Symbol::word(
            'D',
            &[
                "x >= 0, y >= 0, z >= 0",
                "z >= 2, x >= 0, y >= C",
                "x >= 0, y in 0..x, z >= 1",
                "x >= -1, y >= 0, z >= 0",
            ],
        ),
        Symbol::word(
            'M',
            &[
                "holds = 'Q implies T'",
                "where = 'Q'\nholds = 'T'",
                "where = 'Q and x < y'\nholds = 'T'",
                "holds = 'not (Q and x != z) or T'",
                "where = 'Q or x == 12'\nholds = 'T'",
                "holds = 'Q or T'",
                "where = 'x != y'\nholds = 'Q implies T'",
            ],
        ),
    ];
    let game = "«game.g»\nposition = '(x, y, z)'\nmoves = «'(x - k, y, z) for k in 1..x', \
        '(x, y - k, z - j) for k in 1..y for j in 0..min(k, C % 2)', '(x, y, z - k) for k in 1..min(z, C)'»";
    all_verdicts_agree(50, &symbols, &format!("{game}\n«claim.c»\nfor = 'D'\nM\nbound = 13"));
}

#[test]
fn loops_and_searches_past_128_bits_agree() {
    let symbols = [
        DIGIT,
        Symbol::term('T', &["k", "C", "1/(k - 5*C)", "k/C", "other(k % 3, 0)"], &[]),
        Symbol::word(
            'D',
            &[
                "f(n, k) = if k >= n then 3^90 else T + k/f(n, k + 1)",
                "f(n, k) = if k >= n then 3^90 else let t = T; if t > 30 then t else f(n, k + 1)*t - C",
                "f(n, k) = if k >= n then 3^90 else floor(f(n, k + 1)/C) + T",
                "f(n, k) = if k == n then 3^90 else if k > 60 then f(n, k - C) else f(n, k + 2)",
                "f(n, k) = go(7^(60 + n), k)\ngo(m, r) = if m == 0 then r else go(m // 10, (C + 2)*r + m % 10)",
                "f(n, k) = go(k/C, 10^(n + 40))\ngo(r, m) = if m == 0 then r else go(m % 10 + 10*r, m // 10)",
                "f(n, k) = go(2^(n + 130) - 1, k)\ngo(m, r) = if m == 0 then r else go(m // 4, r + m % 4)",
                "f(n, k) = go(3^90 + n, 0)\ngo(m, k) = if m < 2 then k else go(m // (C + 1), k + 1 + 0*T)",
                "f(n, k) = if any(b(j) == b(n*n % 53) for j in k..n) then 1 else 0\nb(k) = 3^90*(k*k % 31) + T",
                "f(n, k) = first(j for j in 0.. if b(j) == b(n))\nb(k) = 3^90*(k*k % 31) + T",
            ],
        ),
        Symbol::word('H', &["floor(1009*f(n, C - 1)) % 1000003 % 2 == 0", "f(n, 1) + f(n, 2) != -1"]),
    ];
    let other = "other(n, k) = if k > n then 5^60 else 1 + 1/other(n, k + 1)";
    all_verdicts_agree(
        120,
        &symbols,
        &format!("define = \"\"\"\nD\n{other}\n\"\"\"\n«claim.c»\nfor = 'n >= 0'\nholds = 'H'\nbound = 50"),
    );
}

#[test]
fn loops_that_start_again_agree() {
    let symbols = [
        DIGIT,
        Symbol::term('T', &["i", "i*i", "fib(i)", "i + C % 2", "i + 0 // (h - 30*C)", "2^(i - 1)"], &[]),
        Symbol::word(
            'D',
            &[
                "f(h, i, mine) = let t = T; if h <= 0 then 0 else if t > h and i > 1 then f(h, 1, mine) \
                else (if mine then t else 0) + f(h - t, i + 1, not mine)",
                "f(h, i, mine) = let t = T; if h <= 0 then i else if t > h and i > 1 then C + f(h, 1, not mine) \
                else f(h - t, i + 1, mine)",
                "f(h, i, mine) = let t = T; if h < C then (if mine then h else i) else if t > h then f(h, 1, true) \
                else f(h - t, i + 1, not mine) - 1",
                "f(h, i, mine) = if h == 0 then 0 else if i > h % 7 then f(h, 0, not mine) else i + f(h - 1, i + 1, mine)",
            ],
        ),
        Symbol::word('H', &["f(n, 1, true) % 17 != n % 19", "f(n, 1, true) + f(n // 2, C, false) != 10^9"]),
    ];
    all_verdicts_agree(60, &symbols, "define = \"\"\"\nD\n\"\"\"\n«claim.c»\nfor = 'n >= 0'\nholds = 'H'\nbound = 300");
}
