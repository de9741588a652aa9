//! Mends for notation that people bring from papers and from other languages.

const FOREIGN_SIGNS: &[(&[&str], &str)] = &[
    (&["&&", "∧", "/\\"], "write the word `and`"),
    (&["||", "∨", "\\/"], "write the word `or`"),
    (&["&"], "write `and` for conditions, or `bit_and(a, b)` for bits"),
    (
        &["|", "∣", "∤"],
        "write `abs(x)` for an absolute value, `n % d == 0` for \"d divides n\", or `or` for conditions",
    ),
    (&["!"], "write `factorial(n)` for a factorial, or `not` to negate a condition"),
    (&["¬", "~"], "write the word `not`"),
    (&["<>", "/=", "~=", "=/=", "!=="], "write `!=`"),
    (&["==="], "write `==`"),
    (&["=<"], "write `<=`"),
    (&["=>"], "write `implies`, or `>=` for \"at least\""),
    (&["==>", "->", "⇒", "⟹", "→"], "write the word `implies`"),
    (&["<=>", "<==>", "<->", "⇔", "⟺", "↔"], "write the word `iff`"),
    (&["<<", ">>"], "to shift, write `a*2^k` or `a // 2^k`"),
    (&[":="], "write `=`"),
    (&["?", ":"], "a choice is written `if c then a else b`, and a range `a..b`"),
    (&["[", "]"], "write `a(n)` for a term, `floor(x)` to round down, `{a, b}` for a list, or `a..b` for a range"),
    (&["...", "…"], "a range is written `a..b`"),
    (&["⌊", "⌋"], "write `floor(x)`"),
    (&["⌈", "⌉"], "write `ceil(x)`"),
    (&["√"], "write `sqrt(x)`"),
    (&["÷"], "write `/`, or `//` to round down"),
    (&["≡"], "a congruence is written `(a - b) % m == 0`"),
    (&["∉"], "write `not in`"),
    (&["⊕"], "write `xor(a, b)`"),
    (&["∑"], "write `sum(e for k in a..b)`"),
    (&["∏"], "write `product(e for k in a..b)`"),
    (&["∀"], "write `all(c for k in a..b)`"),
    (&["∃"], "write `any(c for k in a..b)`"),
    (&["∞"], "an endless range is written `a..`, and a claim's variable `n >= a`"),
    (&["⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"], "a power is written with `^`, as in `n^2`"),
    (&["\\", "$"], "a spec is plain text, not LaTeX: write `a/b`, `a*b` and `a <= b`"),
    (&["\"", "'", "“", "”", "‘", "’"], "an expression holds no quotes or primes; check where the string ends"),
];

/// The longest foreign sign that `text` starts with, and its mend.
pub fn foreign_sign(text: &str) -> Option<(&'static str, &'static str)> {
    let signs = FOREIGN_SIGNS.iter().flat_map(|(signs, help)| signs.iter().map(move |sign| (*sign, *help)));
    signs.filter(|(sign, _)| text.starts_with(sign)).max_by_key(|(sign, _)| sign.len())
}

/// The mend for a word or sign that stands where an operator should.
pub fn in_place_of_operator(written: &str) -> Option<&'static str> {
    Some(match written.to_lowercase().as_str() {
        "mod" | "modulo" | "rem" => "write the operator `%`, as in `n % 4`",
        "div" => "write the operator `//`, as in `n // 4`",
        "xor" => "write `xor(a, b)` for numbers, or `a != b` for conditions",
        "divides" => "write `n % d == 0`",
        "choose" => "write `binomial(n, k)`",
        "is" | "equals" => "write `==`, or a test such as `even(n)` or `is_prime(n)`",
        "to" => "a range is written `a..b`",
        "elif" | "elseif" | "elsif" => "write `else if`",
        "where" | "when" | "such" => "a filter is `if` in a comprehension or a move, and the key `where` in a claim",
        "if" | "else" => "a choice is written `if c then a else b`",
        "for" => "`for` belongs in a call such as `sum(e for k in a..b)`; a claim's variables go in its key `for`",
        "and" | "or" | "not" | "in" | "iff" | "implies" | "then" if written.contains(char::is_uppercase) => {
            "keywords are written in lower case"
        }
        _ => return None,
    })
}
