use fastrand::Rng;
use upto_lang::reference::Reference;

use super::*;
use crate::Spec;

fn meter() -> Rc<Meter> {
    Rc::new(Meter::unlimited())
}

fn problem(game: &str, domain: &str, holds: &str) -> Problem {
    let text = format!("define = 'down(n) = if n < 1 then 0 else down(n - 1) + 2'\n[game.g]\n{game}\n");
    let spec = Spec::parse(&format!("{text}[claim.c]\nfor = '{domain}'\nholds = '{holds}'")).unwrap();
    Problem::new(&spec.program, &spec.program.claims[0], None, &meter()).unwrap()
}

fn subtraction(amounts: &str) -> String {
    format!("position = 'n'\nmoves = ['n - s for s in {{{amounts}}}']")
}

/// In a form, `#` is a number, `?` a condition, `@` a small constant and `G` a game's values.
fn expand(form: &str, depth: u32, values: &str, random: &mut Rng) -> String {
    const LEAVES: &str = "n|n|@|G(n)|G(n + @)|G(2*n + 1)|G(n // @)|n % @|(-1)^n|gcd(n, @)|7*@";
    const NUMBERS: &str = "# + #|# - #|@*#|#/@|# // @|# % @|# % -@|-#|abs(#)|min(#, #)|max(#, #)|ceil(#/@)|sign(#)|G(#)|\
        if ? then # else #|down(# % @)|(# % @)^2|sum(# + k for k in 1..3 if ?)|count(G(k) > 0 for k in n..n + @)|\
        max(k*# for k in {-1, 2})|first(k for k in n..n + 4 if G(k) == 0)|sum(G(k) for k in n..n + n % 3)";
    const CONDITIONS: &str = "# < #|# == #|# >= #|even(#)|# in {@, 20, #}|# in @..30|(#, #) == (#, #)|? or ?|? iff ?|\
        ? implies ?|any(# % k == 1 for k in 2..4)";
    let fill = |symbol: char| {
        let forms = match symbol {
            '@' => return random.u32(1..6).to_string(),
            'G' => return values.into(),
            '#' if depth == 0 || random.bool() => LEAVES,
            '#' => NUMBERS,
            '?' if depth == 0 => "# < #|odd(#)",
            '?' => CONDITIONS,
            other => return other.into(),
        };
        let forms: Vec<_> = forms.split('|').collect();
        format!("({})", expand(forms[random.usize(..forms.len())], depth.saturating_sub(1), values, random))
    };
    form.chars().map(fill).collect()
}

#[test]
fn every_size_comes_out_as_the_size_that_it_reduces_to() {
    let cases = std::env::var("UPTO_RANDOM_CASES").map_or(300, |count| count.parse().unwrap());
    let mut compared = 0;
    for seed in 0..cases {
        let random = &mut Rng::with_seed(seed);
        let (game, splits) = match random.u8(..4) {
            0 => (format!("octal = '{}.{}{}'", 4 * random.u8(..2), random.u8(..8), random.u8(1..8)), true),
            1 => (format!("octal = '0.{}{}{}'", random.u8(..4), random.u8(..4), random.u8(1..4)), false),
            _ => (subtraction(&format!("{}, {}, {}", random.u8(1..4), random.u8(1..7), random.u8(1..9))), false),
        };
        let values = if splits || random.bool() { "g.grundy" } else { "g.misere_grundy" };
        let holds = expand("?", 3, values, random);
        let problem = problem(&game, ["n >= 0", "n > -4", "j in {2, 9}, n >= j"][random.usize(..3)], &holds);
        let Ok(found) = search(&problem, Some(&100.into()), &meter()) else { continue };
        let (threshold, period) = (i64::try_from(&found.threshold).unwrap(), i64::try_from(&found.period).unwrap());
        if threshold + period > if splits { 60 } else { 300 } {
            continue;
        }
        let mut reference = Reference::new(&problem.program, meter());
        let mut outcome = |n: i64| {
            let point = [9.into(), n.into()];
            reference.test(&problem.claim, &point[2 - problem.claim.variables.len()..]).ok()
        };
        for n in threshold..4 * (threshold.abs() + period) + 40 {
            assert_eq!(outcome(n), outcome(threshold + (n - threshold) % period), "{game}\n{holds}\nat {n}");
        }
        let (shown, proof) = conclusion(&problem, &found);
        assert_eq!(Periodicity.recheck(&problem, proof.certificate.as_ref().unwrap(), 1, &meter()), Ok((shown, proof)));
        for index in 0..found.games.len() {
            let least = found.games[index].period.repeat;
            let earlier = least.preperiod.checked_sub(1).map(|preperiod| Repeat { preperiod, ..least });
            for wrong in (0..least.period).map(|period| Repeat { period, ..least }).chain(earlier) {
                let mut periods: Vec<_> = found.games.iter().map(|game| game.period.clone()).collect();
                periods[index].repeat = wrong;
                assert!(reduction(&problem, Periods::Given(&periods), &meter()).is_err(), "{game} {wrong:?}");
            }
        }
        compared += 1;
    }
    assert!(compared > cases / 2, "only {compared} were compared");
}

#[test]
fn kayles_has_its_published_period_and_no_other_certificate_passes() {
    let problem = problem("octal = '0.77'", "n >= 0", "g.grundy(n) < 9");
    let (shown, proof) = Periodicity.attempt(&problem, 1, &meter()).unwrap();
    let stating = |from: Value, period: Value| json!({"games": [{"sequence": "g.grundy(n)", "preperiod": from, "period": period}]});
    assert_eq!((shown, proof.certificate), (Shown::SettledBy(83.into()), Some(stating(json!(71), json!(12)))));
    let wrong = [(70, 12), (71, 13), (71, 0), (u64::MAX, 12), (71, u64::MAX), (1 << 40, 12)];
    let wrong = wrong.map(|(from, period)| stating(json!(from), json!(period)));
    for certificate in wrong.into_iter().chain([json!(null), json!({"games": []}), stating(json!(-1), json!("12"))]) {
        let result = Periodicity.recheck(&problem, &certificate, 1, &meter());
        assert!(matches!(result, Err(NoProof::Refused(_))), "{certificate}");
    }
}

#[test]
fn moduli_and_thresholds_put_off_the_settling_size() {
    let settled = |amounts, holds| Periodicity.attempt(&problem(&subtraction(amounts), "n >= 0", holds), 1, &meter());
    for (amounts, holds, size) in [
        ("1, 2", "g.is_p(n) implies n % 1009 != 1000 or n % 1013 != 3", 3 * 1009 * 1013),
        ("1, 2", "g.is_p(n) implies n < 100_000", 100_001 + 3),
        ("1, 2, 30_001", "g.is_p(n) iff n % 3 == 0", 3),
    ] {
        assert_eq!(settled(amounts, holds).unwrap().0, Shown::SettledBy(size.into()), "{holds}");
    }
}

#[test]
fn what_lies_outside_is_named() {
    let grundys = "position = 'n'\nmoves = ['split(a, n - a) for a in 1..n - 1 if 2*a != n']";
    for (holds, named) in [
        ("g.grundy(n) < 300", "unequal"),
        ("n*n >= n", "`n*n`"),
        ("floor(n*phi) >= n", "`n*phi`"),
        ("down(n) >= n", "`down(n - 1)`"),
        ("all(k >= 0 for k in 0..n + 1)", "`n + 1`"),
    ] {
        let why = Periodicity.applies(&problem(grundys, "n >= 0", holds)).unwrap_err();
        assert!(why.contains(named), "{why}");
    }
}
