//! What is said about specs that are wrong, and where it points.

use upto_lang::{LoadOptions, Mistakes, load};

fn mistakes(spec: &str) -> Mistakes {
    load(spec, &LoadOptions::default()).map(drop).expect_err(spec)
}

/// The spec has one mistake, whose message and mend hold each of `parts`.
#[track_caller]
fn check(spec: &str, parts: &[&str]) {
    let mistakes = mistakes(spec);
    let [mistake] = mistakes.list() else { panic!("{mistakes}") };
    let said = format!("{} {}", mistake.message, mistake.help.as_deref().unwrap_or(""));
    assert!(parts.iter().all(|part| said.contains(part)), "wanted {parts:?} in\n{mistakes}");
}

fn claim(domain: &str, holds: &str) -> String {
    format!("define = 'limit = 9'\n[claim.c]\nfor = '{domain}'\nholds = '{holds}'\n")
}

#[test]
fn slips_in_expressions_get_their_mends() {
    for (holds, mend) in [
        ("|n| > 0", "abs(x)"),
        ("n > 0 || n < 0", "`or`"),
        ("n! > 0", "factorial"),
        ("n <> 0", "`!=`"),
        ("odd(n) => n > 0", "implies"),
        ("n² > 0", "n^2"),
        ("2n > 0", "`2*n`"),
        ("2(n + 1) > 0", "`2*(`"),
        ("n(n + 1) > 0", "`n*(...)`"),
        ("nk > 0", "`n*k`"),
        ("n mod 2 == 0", "`%`"),
        ("n == k (mod 2)", "`%`"),
        ("n in {1,000}", "1_000"),
        ("(1 if odd(n) else 2) > 0", "if c then a else b"),
        ("let m = n in m > 0", "let v = e; body"),
        ("n in 1..3 == true", "does not chain"),
        ("(n > 0", "unclosed `(`"),
        ("F(n) > 0", "`fib`"),
        ("isprime(n)", "`is_prime`"),
        ("n < limt", "`limit`"),
        ("n > e", "`exp(1)`"),
        ("pi(n) > 0", "`prime_pi(n)`"),
        ("ln(n) > 0", "`log`"),
        ("coefficient(fib(x), x, n) > 0", "a series takes"),
        ("coefficient(2^x, x, n) > 0", "rational exponent"),
        ("coefficient(let s = 1 + x; if s == 1 then s else 1, x, n) > 0", "a condition without its variable"),
        ("coefficient(x, x, x) > 0", "not defined"),
        ("det([n]) > 0", "`det` needs a list [[number]]"),
        ("phi(n) > 0", "totient"),
        ("sum(odd(j) for j in 1..n) > 0", "`count`"),
        ("sum(j for j in 1..) > 0", "endless"),
        ("sum(j for j in 1..n, i in 1..n) > 0", "its own `for`"),
        ("sum(n, k) > 0", "comprehension"),
        ("divisors(n) == 2", "needs a list"),
        ("n in k", "not a collection"),
        ("(n, k) < (1, 2)", "`<` needs a number"),
        ("n % 2", "`holds` needs a truth value"),
        ("(n)(k) > 0", "a product needs its sign"),
        ("sqrt n > 0", "`sqrt(n)`"),
        ("Mod[n, 2] == 0", "round brackets"),
        ("n == k mod 2", "`(a - b) % m == 0`"),
        ("n!==6", "factorial(n) =="),
        ("!odd(n)", "`not`"),
        ("True", "lower case"),
        ("n in range(1, k)", "`a..b - 1`"),
        ("sum(j = 1, n, j) > 0", "sum(e for k in a..b)"),
        ("sumdiv(n, d, d) > 0", "divisors(n)"),
        ("ithprime(n) > 0", "`prime`"),
        (r"n\2 > 0", "`a // b`"),
        ("0x10 > n", "base 10"),
        ("2ⁿ > 0", "`^`"),
        ("nᵏ > 0", "`^`"),
        ("aₙ > 0", "`a(n)`"),
        ("a_{n - 1} > 0", "`a(n - 1)`"),
        ("limit_n > 0", "`limit(n)`"),
        ("𝑛 > 0", "plain ones"),
        ("n\u{200b} > 0", "invisible"),
        ("√n > 0", "sqrt(x)"),
        ("⌊n/2⌋ > 0", "floor(x)"),
        ("binomial(n) > 0", "takes 2 arguments and was given 1"),
    ] {
        check(&claim("n >= 1, k >= 1", holds), &[mend]);
    }
}

#[test]
fn slips_in_domains_get_their_mends() {
    for (domain, mend) in [
        ("1 <= k <= n", "`n >= 1, k in 1..n`"),
        ("n <= 100", "no lower end"),
        ("n <= limit", "no lower end"),
        ("n >= 1, k <= n", "gives `k` no lower end"),
        ("n >= 1, n <= limit", "`where`"),
        ("n >= 1, n in 1..5", "twice"),
        ("n >= 1 and k >= 1", "commas"),
        ("n, k >= 1", "its own range"),
        ("n = 5", "{5}"),
        ("n in 1..", "`n >= a`"),
        ("(n, k) in 1..5", "takes apart"),
    ] {
        check(&claim(domain, "true"), &[mend]);
    }
}

#[test]
fn slips_in_definitions_get_their_mends() {
    for (define, mend) in [
        ("s(n) = s(n - 1) + n  t(n) = s(n)", "`s` calls itself and has no base case"),
        ("f(n) = g(n) or true  g(n) = if n > 0 then f(n - 1) else f(0)", "`f` and `g` call each other"),
        ("f(n) = sum(k for k in 1..f(n - 1))", "no base case"),
        ("s = t  t = if true then {1} else s", "in terms of itself"),
        ("a = 1 +\nb = 2", "unfinished"),
        ("a(n + 1) = a(n)", "a name or an integer"),
        ("f(n) := 1", "write `=`"),
        ("f(n) = 2*#divisors(n)\n - 1", "`length(p)`"),
        ("f(n, n) = 1", "twice"),
        ("f(n) = 1  f(n, k) = 2", "2 parameters"),
        ("f(n) = 1  f(m) = true", "needs a number"),
        ("f(x) = f((x, x))", "contains itself"),
        ("f(n) = g(n > 0)  g(n) = n + 1", "`g` needs a number, and `n > 0`"),
        ("unused = {1, true}", "needs a number"),
    ] {
        let found = mistakes(&format!("define = '''{define}'''"));
        assert!(found.to_string().contains(mend), "wanted {mend} in\n{found}");
    }
}

#[test]
fn slips_in_tables_get_their_mends() {
    for (spec, parts) in [
        ("format = 2", &["format 1"][..]),
        ("[claims.c]", &["`claims`", "`claim`"]),
        ("[claim]\nholds = 'true'", &["[claim.NAME]"]),
        ("[claim.c]\nhold = 'true'", &["`hold`", "`holds`"]),
        ("[claim.c]\nholds = 'true'\ndefine = ''", &["[claim.c]", "before the first table"]),
        ("[claim.c]\nholds = “true”", &["“", "\""]),
        ("title =\u{a0}'a'", &["no-break", "plain space"]),
        ("title = 'a'\rformat = 1", &["CRLF"]),
        ("```toml\ntitle = 'a'\n```", &["Markdown fence"]),
        ("[claim.c]\nbound = 10^6", &["bound = \"10^6\""]),
        ("claim.c = { holds = 'true', bound = 1.5 }", &["`bound`", "1.5 is not a whole number"]),
        ("claim.c = { holds = 'true', bound = -1 }", &["negative"]),
        ("claim.c = { holds = 'true', bound = inf }", &["not a bound"]),
        ("claim.c = { for = 'n > 0', holds = 'true', counterexample = { k = 1 } }", &["`k`", "`n`"]),
        ("claim.c = { for = 'n > 0', holds = 'true', counterexample = {} }", &["no value for `n`"]),
        ("claim.c = { for = 'n > 0', holds = 'true', counterexample = { n = [1, 2] } }", &["tuple"]),
        ("game.g.octal = '0.89'", &["0 to 7"]),
        ("game.g.octal = '1.7'", &["0 or 4"]),
        ("game.g.octal = 0.77", &["\"0.77\""]),
        ("game.my-game.octal = '0.7'", &["cannot be a name"]),
        ("game.g.like = 'h'\ngame.h.like = 'g'", &["g -> h -> g"]),
        ("game.g = { position = '(x, y)', moves = ['x - 1'] }", &["1 coordinate", "has 2"]),
        ("game.g.octal = '0.4'\ngame.h.like = 'g'\nclaim.c.holds = '0 in h.winning_moves(1)'", &["`h` splits"]),
        ("game.g.octal = '0.4'\nclaim.c.holds = '0 in g.options(1)'", &["`g` splits"]),
        ("define = 'g = 1'\ngame.g.octal = '0.3'", &["already the name"]),
        ("data.d.file = 'b.txt'", &["`b.txt`", "`d`", "no files"]),
        ("data.d.terms = [1, 2.5]", &["`2.5`"]),
        ("data.d.terms = '1, 2,, 3'", &["missing"]),
        ("data.d.terms = '1, 1,000'", &["`000`"]),
        ("data.d.terms = '''\n0 1\n1 1\n2 2\n'''", &["b-file"]),
        ("data.d = { terms = [1], layout = 'triangel' }", &["`triangle`"]),
        ("data.d = { terms = [1, 2], offset = 9223372036854775807 }", &["`offset`"]),
    ] {
        check(spec, parts);
    }
}

#[test]
fn set_names_a_constant() {
    for (name, value, said) in
        [("limt", "1", "`limit`"), ("f", "1", "is a function"), ("limit", "2 +", "--set, column 10")]
    {
        let options = LoadOptions { set: vec![(name.to_owned(), value.to_owned())], ..LoadOptions::default() };
        let shown = load("define = 'limit = 1  f(n) = n'", &options).unwrap_err().to_string();
        assert!(shown.contains(said), "{shown}");
    }
}

#[test]
fn places_are_mapped_through_every_kind_of_string() {
    for (holds, place) in [
        (r#""1 < oops""#, (2, 14)),
        (r#""\u0031\t<\n\U00000031 + oops""#, (2, 34)),
        ("'φ ≤ oops'", (2, 14)),
        ("'''\n1 < # a \\n b\n  oops'''", (4, 3)),
        ("\"\"\"\r\n1 <\r\n  2 + \\\r\n\r\n   oops\"\"\"", (6, 4)),
    ] {
        let mistakes = mistakes(&format!("[claim.c]\nholds = {holds}\n"));
        let span = mistakes.list()[0].span;
        assert_eq!((mistakes.text().snippet(span).as_str(), mistakes.text().position(span)), ("oops", Some(place)));
    }
}

#[test]
fn mistakes_are_shown_together_with_their_lines() {
    let shown = mistakes("define = '''\na(n) = (n + 1\nb(n) = 2n\n'''").render("a.toml");
    let wanted = "\
error: unclosed `(`
 --> a.toml:2:8
  |
2 | a(n) = (n + 1
  |        ^
  = help: add the missing `)`

error: `2n` is neither a number nor a name
 --> a.toml:3:8
  |
3 | b(n) = 2n
  |        ^^
  = help: a product needs its sign: `2*n`";
    assert_eq!(shown, wanted);
}

#[test]
fn mistakes_of_different_stages_come_together_without_their_consequences() {
    let marked = |spec: &str| {
        let found = mistakes(spec);
        found.list().iter().map(|mistake| found.text().snippet(mistake.span)).collect::<Vec<_>>()
    };
    let claims =
        "claim.a = { for = 'n >= 2k', holds = 'n > 0' }\nclaim.b.holds = 'isprime(2)'\nclaim.c.holds = '1 + 1'";
    assert_eq!(marked(claims), ["2k", "isprime", "1 + 1"]);
    let define = "define = '''\nf(0) = 1!\nf(n) = f(n - 1)\ns = ?1\nt = s\n'''\n";
    let claims = "claim.a.holds = '1 in s'\nclaim.b.holds = '1 in t'\nclaim.c.holds = 'isprime(f(2))'";
    assert_eq!(marked(&format!("{define}{claims}")), ["!", "?", "isprime"]);
}

#[test]
fn control_characters_are_spelt_out() {
    for spec in
        ["claim.c.holds = \"\\u001b[2J\"", "\"\\u001b\\r\" = 1", "title = '\u{1b}[2J'", "data.d.file = \"\\u009b\""]
    {
        let shown = mistakes(spec).render("\u{7}.toml");
        assert!(!shown.contains(|character: char| character.is_control() && character != '\n'), "{shown:?}");
    }
}

#[test]
fn runaway_specs_are_refused() {
    for (open, close) in
        [("(", ")"), ("-", ""), ("1 + ", ""), ("2^", ""), ("1 < ", ""), ("{", "}"), ("let x = 1; ", "")]
    {
        let spec = format!("define = 'c = {}n{}'", open.repeat(50_000), close.repeat(50_000));
        check(&spec, &["500 levels"]);
        assert!(mistakes(&spec).to_string().len() < 1000);
    }
    let doubling: String = (0..60).map(|n| format!("s{} = if true then s{n} else s{n}\n", n + 1)).collect();
    check(&format!("define = '''s0 = {{1}}\n{doubling}'''"), &["named collections exceed"]);
    check(&format!("define = 'c = let x = 1; {} 0'", "let x = (x, x); ".repeat(100)), &["1000 parts"]);
}

#[test]
fn no_damage_to_a_spec_makes_loading_panic() {
    let spec = r#"define = """
f(0) = (0, true)  f(n) = let (a, b) = f(n - 1); (a·φ, not b)
w(n) = if n > 1 then {1, 2} else n..\u0033
"""
game.g = { parameters = "t", position = "(x, y)", moves = ["(x - k, y) for k in w(t) if k < 3"] }
game.h = { like = "g", terminal = "x < 1" }
game.o.octal = "4.7"
data.d = { terms = "1, −2", layout = "list" }
[claim.c]
for = "n >= 1, 1 <= k < n, i in d"
holds = "nth(2, j for j in 1..) < h.grundy(n, k, d(i)) <= 2 implies (1, 2) in g.options(1, 2, 3)"
counterexample = { n = "2^3", k = 1, i = 0 }
"#;
    load(spec, &LoadOptions::default()).unwrap();
    for (at, character) in spec.char_indices() {
        for replacement in ["", "(", ",", "é", "\"", "=", "\r\n"] {
            let damaged = format!("{}{replacement}{}", &spec[..at], &spec[at + character.len_utf8()..]);
            if let Err(mistakes) = load(&damaged, &LoadOptions::default()) {
                assert!(mistakes.to_string().starts_with("error: "), "{damaged}");
            }
        }
    }
}

#[test]
fn a_morphism_must_have_a_fixed_point() {
    for (table, complaint) in [
        ("morphism = { 0 = '10', 1 = '0' }", "must start with 0"),
        ("morphism = { 0 = '0' }", "longer than it"),
        ("morphism = { 1 = '10' }", "the letter 0 no image"),
        ("morphism = { 0 = '02', 1 = '0' }", "the letter 2 no image"),
        ("morphism = { 0 = '01', 1 = '' }", "from 1 to 10000 letters"),
        ("morphism = { a = 'ab', b = 'a' }", "`a` is not a letter"),
        ("morphism = { 0 = '01', 1 = 10 }", "a string of letters"),
        ("morphism = { 0 = '01', 1 = '0' }\ncoding = { 0 = 1 }", "the letter 1 no value"),
        ("morphism = { 0 = '01', 1 = '0' }\ncoding = { 0 = 1, 1 = '0' }", "without quotes"),
        ("coding = { 0 = 1 }", "has no `morphism`"),
    ] {
        check(&format!("[word.w]\n{table}\n[claim.c]\nfor = 'n >= 0'\nholds = 'w(n) < 2'"), &[complaint]);
    }
}

#[test]
fn slips_with_lists_get_their_mends() {
    for (holds, mend) in [
        ("len(p) > 0", "`length`"),
        ("#p > 0", "`length(p)`"),
        ("p + p == p", "`concat(p, q)`"),
        ("2*p == p", "`[k*x for x in p]`"),
        ("p(1) > 0", "`p[i]`"),
        ("p[1:2] == p", "`p[i..j]`"),
        ("p < p", "`sort([p, q])`"),
        ("sorted(p) == p", "`sort`"),
        ("vecsum(p) == n", "`sum`"),
        ("{1, 2} == {2, 1}", "`unique(C)`"),
    ] {
        check(&claim("n >= 1, p in partitions(n)", holds), &[mend]);
    }
}
