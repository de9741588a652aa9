//! Suggested fixes for notation that people bring from papers and from other languages.

pub const LENGTH: &str = "the length of a list is `length(p)`; for a comment here, put a space after `#`";

const FOREIGN_SIGNS: &[(&[&str], &str)] = &[
    (&["&&", "∧", "/\\"], "write the word `and`"),
    (&["||", "∨", "\\/"], "write the word `or`"),
    (&["&"], "write `and` for conditions, or `bit_and(a, b)` for bits"),
    (
        &["|", "∣", "∤"],
        "write `abs(x)` for an absolute value, `n % d == 0` for \"d divides n\", or `or` for conditions",
    ),
    (&["!"], "write `factorial(n)` for a factorial, or `not` to negate a condition"),
    (&["#"], LENGTH),
    (&["¬", "~"], "write the word `not`"),
    (&["<>", "/=", "~=", "=/="], "write `!=`"),
    (&["!=="], "write `!=` for \"is not\", or `factorial(n) ==` for a factorial"),
    (&["==="], "write `==`"),
    (&["=<"], "write `<=`"),
    (&["=>"], "write `implies`, or `>=` for \"at least\""),
    (&["==>", "->", "⇒", "⟹", "→"], "write the word `implies`"),
    (&["<=>", "<==>", "<->", "⇔", "⟺", "↔"], "write the word `iff`"),
    (&["<<", ">>"], "to shift, write `a*2^k` or `a // 2^k`"),
    (&[":="], "write `=`"),
    (&["?", ":"], "a choice is written `if c then a else b`, a range `a..b`, and a slice `p[i..j]`"),
    (&["...", "…"], "a range is written `a..b`"),
    (&["⌊", "⌋"], "write `floor(x)`"),
    (&["⌈", "⌉"], "write `ceil(x)`"),
    (&["√"], "write `sqrt(x)`"),
    (&["÷"], "write `/`, or `//` to round down"),
    (&["≡"], "a congruence is written `(a - b) % m == 0` for integers, and `residue(a - b, m) == 0` for fractions"),
    (&["≢"], "write `(a - b) % m != 0` for integers, and `residue(a - b, m) != 0` for fractions"),
    (&["±", "∓"], "write each sign as a case of its own, or use `abs(x)`"),
    (&["≈", "∼"], "numbers are exact, so bound the difference: `abs(a - b) < 1/1000`"),
    (&["⁄", "½", "⅓", "⅔", "¼", "¾"], "a fraction is written `a/b`"),
    (&["—"], "a minus is written `-`"),
    (&["/*", "(*"], "a comment begins with `#`, and a product has a number on each side of `*`"),
    (&["∉"], "write `not in`"),
    (&["⊕"], "write `xor(a, b)`"),
    (&["∑"], "write `sum(e for k in a..b)`"),
    (&["∏"], "write `product(e for k in a..b)`"),
    (&["∀"], "write `all(c for k in a..b)`"),
    (&["∃"], "write `any(c for k in a..b)`"),
    (&["∞"], "an endless range is written `a..`, and a claim's variable `n >= a`"),
    (&["\\"], "write `a // b` to divide and round down; for LaTeX, write `a/b`, `a*b` and `a <= b`"),
    (&["$"], "a spec is plain text, not LaTeX: write `a/b`, `a*b` and `a <= b`"),
    (&["\"", "'", "“", "”", "‘", "’"], "an expression holds no quotes or primes; check where the string ends"),
];

/// The longest foreign sign that `text` starts with, and its fix.
pub fn foreign_sign(text: &str) -> Option<(&'static str, &'static str)> {
    let signs = FOREIGN_SIGNS.iter().flat_map(|(signs, help)| signs.iter().map(move |sign| (*sign, *help)));
    signs.filter(|(sign, _)| text.starts_with(sign)).max_by_key(|(sign, _)| sign.len())
}

/// The fix for a superscript or subscript. Unicode counts some of them as letters, but no name may have them.
pub fn script(character: char) -> Option<&'static str> {
    match character {
        '₀'..='ₜ' | 'ᵢ'..='ᵪ' | 'ⱼ' => Some("a term is written `a(n)`"),
        '¹' | '²' | '³' | '⁰'..='ⁿ' | 'ʰ'..='ˤ' | 'ᴬ'..='ᵡ' | 'ᶜ' => {
            Some("a power is written with `^`, as in `n^2`")
        }
        _ => None,
    }
}

/// The fix for a character that is neither known nor a foreign sign.
pub fn stray(character: char) -> &'static str {
    script(character).unwrap_or(match character {
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}'..='\u{2064}' | '\u{feff}' => {
            "this character is invisible, and comes with pasted text; delete it or retype the line"
        }
        _ => "retype it with letters, digits and signs such as + - * / // % ^ == < <=",
    })
}

/// The fix for a word or sign that stands where an operator should.
pub fn in_place_of_operator(written: &str) -> Option<&'static str> {
    Some(match written.to_lowercase().as_str() {
        "mod" | "modulo" | "rem" => {
            "write the operator `%`, as in `(n + 1) % 4`; a congruence is `(a - b) % m == 0` for integers, \
             and `residue(a - b, m) == 0` for fractions"
        }
        "div" => "write the operator `//`, as in `n // 4`",
        "xor" => "write `xor(a, b)` for numbers, or `a != b` for conditions",
        "divides" => "write `n % d == 0`",
        "choose" => "write `binomial(n, k)`",
        "is" | "equals" => "write `==`, or a test such as `even(n)` or `is_prime(n)`",
        "fi" | "end" | "endif" => "a choice is written `if c then a else b`, with no closing word",
        "[" => "a term or a call is written `a(n)`; only a list has items such as `p[i]`",
        "{" => "a term is written `a(n - 1)`, and brackets that group are ( )",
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
