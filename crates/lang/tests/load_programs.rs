//! What the accepted spellings are lowered to.

use upto_lang::{
    Binding, Bound, Clause, Collection, DataId, DefId, Expr, Kind, LoadOptions, Pattern, Program, Question, Reducer,
    Relation, Type, Value, decode, load, parse_bound,
};
use upto_number::{Function, IBig};

fn program(spec: &str) -> Program {
    load(spec, &LoadOptions::default()).unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

fn ask(spec: &str, domain: &str, expression: &str) -> Program {
    let question = Question { expression: expression.to_owned(), domain: Some(domain.to_owned()), filter: None };
    load(spec, &LoadOptions { question: Some(question), ..LoadOptions::default() })
        .unwrap_or_else(|mistakes| panic!("{mistakes}"))
}

fn lowered(expression: &str) -> Expr {
    ask("", "a >= 0, b >= 0, p in {true}, q in {true}", expression).question.unwrap().holds
}

fn domain(text: &str) -> Vec<Binding> {
    ask("", text, "0").question.unwrap().domain
}

#[test]
fn spellings_mean_what_their_long_forms_do() {
    for (short, long) in [
        ("a - b - 1 + 2*a % 3", "((a - b) - 1) + ((2*a) % 3)"),
        ("-a^b^2", "-(a^(b^2))"),
        ("-2**2", "-(2^2)"),
        ("2^-a*b", "(2^(-a))*b"),
        ("-a // 2", "(-a) // 2"),
        ("p iff q iff p", "(p == q) == p"),
        ("p implies q implies p", "if p then (if q then p else true) else true"),
        ("not a == b and p or q", "((not (a == b)) and p) or q"),
        ("a not in 1 + 1..b - 1", "not (a in (1 + 1)..(b - 1))"),
        ("1 <= a < b = 7", "1 <= a and (a < b and b == 7)"),
        ("a + 1 < b + 1 < 9", "let x = a + 1; let y = b + 1; x < y and y < 9"),
        ("if p then 1 else 2 + 10", "if p then 1 else (2 + 10)"),
        ("a·φ − 1 ≤ b", "a*phi - 1 <= b"),
        ("1_000 + 1e23 + 0.25", "1000 + 100000000000000000000000 + 25e-2"),
        ("min(a, b, 3) + max(a) + gcd(a) + lcm(a)", "min(min(a, b), 3) + a + gcd(a, 0) + lcm(a, 1)"),
        ("mex(a, b)", "mex(x for x in {a, b})"),
        ("sum(digits(a, 10))", "sum(d for d in digits(a, 10))"),
        ("first(k for k in a.. if odd(k))", "nth(1, k for k in (a..) if odd(k))"),
    ] {
        assert_eq!(lowered(short), lowered(long), "{short}");
    }
    assert_eq!(lowered("-3"), Expr::constant(-3));
    assert_eq!(lowered("1 + 2"), Expr::apply(Function::Add, [Expr::constant(1), Expr::constant(2)]));
}

#[test]
fn spans_are_balanced_and_leave_out_outer_parentheses() {
    let program = ask("", "n >= 0", "((n + 1)*(n - 1)) < # why\n  2*n <= (9)");
    let mut texts = Vec::new();
    program.question.as_ref().unwrap().holds.walk(&mut |expr| texts.push(program.text.snippet(expr.span)));
    assert_eq!(texts[0], "((n + 1)*(n - 1)) < 2*n <= (9)");
    for text in ["(n + 1)*(n - 1)", "n + 1", "((n + 1)*(n - 1)) < 2*n", "2*n <= (9)"] {
        assert!(texts.iter().any(|found| found == text), "{text} in {texts:?}");
    }
}

#[test]
fn clauses_are_tried_by_most_literals_then_as_written() {
    let clauses = program("define = 'f(a, b) = 1  f(0, b) = 2  f(a, -1) = 3  f(5, 0) = 4  f(0, c) = 5  f(x, y) = 6'");
    let choice =
        program("define = 'f(a, b) = if a = 5 and b = 0 then 4 else if a = 0 then 2 else if b = -1 then 3 else 1'");
    assert_eq!(clauses.definitions[0].body, choice.definitions[0].body);

    let test = Expr::compare(Relation::Equal, Expr::local(0), Expr::constant(0));
    let partial = Expr::branch(test, Expr::constant(1), Kind::NoClause(DefId(0)).into());
    assert_eq!(program("define = 'f(0) = 1'").definitions[0].body, partial);
}

#[test]
fn types_are_inferred_across_definitions_and_claims() {
    let program = ask("define = 'swap(t) = let (p, q) = t; (q, p)  same(x) = x'", "n >= 0", "swap((n, true))");
    let [swap, same] = &program.definitions[..] else { panic!() };
    assert_eq!(swap.frame, [Type::Tuple(vec![Type::Number, Type::Truth]), Type::Number, Type::Truth]);
    assert_eq!(swap.result, Type::Tuple(vec![Type::Truth, Type::Number]));
    assert_eq!(same.result, Type::Number);
}

#[test]
fn named_collections_are_written_out_and_do_not_see_their_callers_variables() {
    let spec = "define = 'top = 9  alias(n) = upto(n)  upto(n) = n..top  all_of = 0..  few(0) = {1}'";
    let program = ask(spec, "top >= 0", "5 in alias(top)");
    let Kind::In(_, collection) = &program.question.as_ref().unwrap().holds.kind else { panic!() };
    let top = Expr::call(upto_lang::Callee::Definition(DefId(0)), []);
    assert_eq!(collection.leaves(), [&Collection::Range(Expr::local(2), Some(top))]);
    assert_eq!(program.definitions.len(), 1);

    let partial = ask(spec, "n >= 0", "1 in few(n)");
    let fallback = &partial.definitions[1];
    assert_eq!((fallback.name.as_str(), fallback.arity, &fallback.body.kind), ("few", 1, &Kind::NoClause(DefId(1))));
}

#[test]
fn inequalities_declare_variables() {
    for (short, long) in [
        ("1 <= n", "n >= 1"),
        ("0 < n", "n > 0"),
        ("1 <= n <= 100", "n in 1..100"),
        ("n >= 1, 1 <= k < n", "n >= 1, k in 1..n - 1"),
        ("n >= 1, n >= k > 0", "n >= 1, k in 0 + 1..n"),
        ("n >= 1, n/3 <= k <= n/2", "n >= 1, k in ceil(n/3)..floor(n/2)"),
        ("n >= 1, n/3 < k < n/2", "n >= 1, k in floor(n/3) + 1..ceil(n/2) - 1"),
    ] {
        assert_eq!(domain(short), domain(long), "{short}");
    }
    assert_eq!(domain("n >= -3"), [Binding::Swept { slot: 0, least: Expr::constant(-3) }]);
    assert_eq!(domain("n > 1/2"), [Binding::Swept { slot: 0, least: lowered("floor(1/2) + 1") }]);
}

#[test]
fn a_claim_keeps_its_variables_first_and_its_record_in_their_order() {
    let program = program(
        r#"
        [data.t]
        layout = "triangle"
        terms = [1]
        [claim.z]
        for = "m >= sum(j for j in 1..2), (n, k) in t"
        where = "odd(m)"
        holds = "m > k"
        bound = 1e23
        counterexample = { k = -1, m = "2^4 + 1", n = 0x10 }
        [claim.a]
        holds = "true"
        "#,
    );
    let [claim, fact] = &program.claims[..] else { panic!() };
    assert_eq!((claim.name.as_str(), claim.line), ("z", 5));
    assert_eq!(claim.statement, "for m >= sum(j for j in 1..2), (n, k) in t, where odd(m): m > k");
    assert_eq!(claim.variables, ["m", "n", "k"]);
    let pattern = Pattern::Tuple(vec![Pattern::Bind(1), Pattern::Bind(2)]);
    assert_eq!(claim.domain[1], Binding::Finite { pattern, collection: Collection::Indices(DataId(0)) });
    assert_eq!(claim.bound, Bound::UpTo(IBig::from(10).pow(23)));
    assert_eq!(claim.counterexample, Some(vec![Value::from(17), 16.into(), (-1).into()]));
    assert_eq!((fact.statement.as_str(), &fact.bound), ("true", &Bound::UpTo(1000.into())));
}

#[test]
fn octal_codes_and_like_become_ordinary_moves() {
    let program = program(
        r#"
        game.code.octal = "0.07"
        game.spelt = { position = "n", moves = ["0 if n == 2", "n - 2 if n > 2", "split(a, n - 2 - a) for a in 1..(n - 2) // 2"] }
        game.heir = { like = "base", parameters = "(s, t)", moves = ["n - s"] }
        game.base = { parameters = "t", position = "n", moves = ["n - t"], terminal = "n < 3" }
        game.whole = { parameters = "(s, t)", position = "n", moves = ["n - t", "n - s"], terminal = "n < 3" }
        "#,
    );
    let [code, spelt, heir, _, whole] = &program.games[..] else { panic!() };
    assert_eq!((&code.moves, &code.frame, code.splits), (&spelt.moves, &spelt.frame, true));
    assert_eq!((&heir.moves, &heir.terminal, heir.arity(), heir.splits), (&whole.moves, &whole.terminal, 3, false));
}

#[test]
fn layouts_place_the_terms() {
    for (layout, terms) in [
        ("triangle", "[11, 21, '22', 31]"),
        ("antidiagonals", "'11, 12,21,\n13, 22,'"),
        ("antidiagonals-up", "'11 21 12 31 22'"),
    ] {
        let terms = if terms.starts_with('\'') { format!("''{terms}''") } else { terms.to_owned() };
        let program = program(&format!("[data.d]\noffset = 1\nlayout = '{layout}'\nterms = {terms}"));
        let data = &program.data[0];
        assert!(data.places.len() >= 4);
        for &(n, k) in data.places.keys() {
            assert_eq!(data.get(&[n, k]), Some(&(10 * n + k).into()), "{layout}");
        }
    }
}

#[test]
fn set_replaces_constants_and_collections() {
    let set = [("t", "2"), ("steps", "1..t"), ("t", "3")].map(|(name, value)| (name.to_owned(), value.to_owned()));
    let options = LoadOptions { set: set.to_vec(), ..LoadOptions::default() };
    let replaced = load("define = 't = 1  steps = {5}  s = sum(steps)'", &options).unwrap();
    assert_eq!(replaced.definitions[0].body, Expr::constant(3));
    let Kind::Fold(fold) = &replaced.definitions[1].body.kind else { panic!() };
    assert_eq!(fold.reducer, Reducer::Combine(Function::Add));
    assert!(matches!(fold.clauses[..], [Clause::For(_, Collection::Range(..))]));
}

#[test]
fn a_recursion_with_any_way_out_loads() {
    for body in [
        "n == 0 or f(n - 1)",
        "all(f(k) for k in 0..n - 1)",
        "n > 0 implies f(n - 1)",
        "0 < n < count(f(k) for k in {n - 1})",
    ] {
        program(&format!("define = 'f(n) = {body}'"));
    }
}

#[test]
fn large_flat_specs_load() {
    let items = (0..100_000).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    program(&format!("define = 's = {{{items}}}  m = max({items})'\nclaim.c.holds = '7 in s'"));
    let chain: String = (1..20_000).map(|n| format!("c{} = c{n} + 1\n", n - 1)).collect();
    assert_eq!(program(&format!("define = '''{chain}c19999 = 0'''")).definitions.len(), 20_000);
    program(&format!("define = 'c = {}1{}'", "abs(".repeat(490), ")".repeat(490)));
}

#[test]
fn bounds_are_exact() {
    let ten = IBig::from(10);
    for (text, bound) in
        [("1_000", ten.pow(3)), ("1e23", ten.pow(23)), ("3*10^100", 3 * ten.pow(100)), ("2.5e1", 25.into())]
    {
        assert_eq!(parse_bound(text), Ok(Bound::UpTo(bound)));
    }
    assert_eq!(parse_bound("all"), Ok(Bound::All));
    for text in ["", "-1", "1.5", "1e-3", "1,000", "n", "10^10^10", "1/0", "10k", "5 # 6"] {
        assert!(parse_bound(text).is_err(), "{text}");
    }
}

#[test]
fn encodings_are_recognised() {
    let text = "title = 'φ'";
    let wide = |prefix: &str, order: fn(u16) -> [u8; 2]| -> Vec<u8> {
        format!("{prefix}{text}").encode_utf16().flat_map(order).collect()
    };
    for prefix in ["", "\u{feff}"] {
        for bytes in
            [format!("{prefix}{text}").into_bytes(), wide(prefix, u16::to_le_bytes), wide(prefix, u16::to_be_bytes)]
        {
            assert_eq!(decode(&bytes).as_deref(), Ok(text));
        }
    }
    assert!(decode(b"a = 1\n# mis\xe8re").unwrap_err().to_string().contains("line 2"));
    assert!(decode(b"\xff\xfea").is_err());
}
