//! What induction proves, a sweep must not refute: for true claims, and for their mutants.

mod mutants;

use std::fs;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use upto_checker::{Method, Options, Spec, Verdict};
use upto_induction::{Failure, OtherProvers};
use upto_lang::{Claim, Program};
use upto_limits::{Memory, Meter};
use upto_report::Proof;
use upto_report::induction::Certificate;

struct NoOthers;

impl OtherProvers for NoOthers {
    fn prove(&self, _: &Claim, _: &Rc<Meter>) -> Option<Proof> {
        None
    }

    fn recheck(&self, _: &Claim, _: &Proof, _: &Rc<Meter>) -> Result<(), Failure> {
        Err(Failure::Unshown("there is no other prover".into()))
    }
}

fn specs_in(folder: &str) -> Vec<String> {
    let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().map(|path| fs::read_to_string(path).unwrap()).collect()
}

fn load(text: &str) -> Option<Program> {
    upto_lang::load(text, &Default::default()).ok()
}

fn meter_for(time: Duration) -> Rc<Meter> {
    let stop = Arc::new(AtomicBool::new(false));
    let flag = stop.clone();
    std::thread::spawn(move || {
        std::thread::sleep(time);
        flag.store(true, Ordering::Relaxed);
    });
    Rc::new(Meter::new(stop, Memory::new(1 << 30)))
}

fn prove(program: &Program, claim: &Claim, time: Duration) -> Result<Certificate, Failure> {
    upto_induction::prove(program, claim, &NoOthers, &meter_for(time))
}

/// Whether a short sweep finds a point at which the claim is false or has no value.
fn sweep_refutes(text: &str, claim: &Claim) -> bool {
    let mut options = Options::default();
    options.claims = vec![claim.name.clone()];
    options.bound = Some(if claim.variables.len() > 1 { "40" } else { "4000" }.parse().unwrap());
    (options.method, options.jobs) = (Some(Method::Sweep), Some(1));
    (options.time, options.memory) = (Some(Duration::from_millis(300)), Some(1 << 30));
    let result = Spec::parse(text).unwrap().check(&options).unwrap().claims.remove(0);
    let is_a_limit = result.error.is_some_and(|error| error.message.contains("which is the limit"));
    matches!(result.verdict, Verdict::Refuted | Verdict::Error) && !is_a_limit
}

#[test]
fn true_claims_of_many_shapes_are_proved() {
    let mut proved = 0;
    for text in specs_in("tests/induction/specs") {
        let program = load(&text).unwrap();
        for claim in &program.claims {
            assert!(!sweep_refutes(&text, claim), "{}", claim.statement);
            prove(&program, claim, Duration::from_secs(300))
                .unwrap_or_else(|why| panic!("{}: {why:?}", claim.statement));
            proved += 1;
        }
    }
    assert!(proved > 80);
}

#[test]
fn a_claim_that_is_false_or_has_no_value_far_out_is_not_proved() {
    for (define, domain, holds) in [
        ("f(n) = if n == 5000 then f(n) else if n == 0 then 0 else f(n - 1)", "n >= 0", "f(n) == 0"),
        ("f(n) = if n == 5000 then f(n + 1) else if n == 0 then 0 else f(n - 1)", "n >= 0", "f(n) == f(n)"),
        ("f(n) = if n == 0 then 0 else f(if n == 5000 then -1 else n - 1)", "n >= 0", "0*f(n) == 0"),
        ("f(n) = if n <= 0 then 0 else f(n - 1) + 0//(5000 - n)", "n >= 0", "f(n) == 0"),
        ("f(n) = n", "n >= 0", "even(if n == 5000 then 1/2 else 0)"),
        ("f(n) = n", "n >= 0", "all(isqrt(5000 - k) >= 0 for k in 1..n)"),
        ("f(n) = n", "n >= 1", "all((10^8 - k^2)/(10^4 - k) == 10^4 + k for k in 1..n)"),
        ("f(n) = n", "n >= 1", "not any(isqrt(5000 - k) < 0 and false for k in 1..n)"),
        ("f(n) = n", "n >= 1", "(if n < 0 then 1/(1 + (-1)^n)/(1 - (-1)^n) else n) <= 5000"),
        ("f(n) = n", "n >= 1", "n < 5000 or (if n < 0 then 1/(-1)^n / -(-1)^n else 5) < 0"),
        ("f(n) = n", "n >= 0", "max(0 for k in n..5000) == 0"),
        ("f(n) = n", "n >= 0, k in 0..isqrt(5000 - n)", "true"),
        ("f(n) = n", "n >= 0, k in {1, if n == 5000 then 1/2 else 1}", "k == 1"),
    ] {
        let program =
            load(&format!("define = '{define}'\nclaim.c = {{ for = '{domain}', holds = '{holds}' }}")).unwrap();
        let outcome = prove(&program, &program.claims[0], Duration::from_secs(300));
        assert!(matches!(outcome, Err(Failure::Unshown(_) | Failure::Outside(_))), "{holds}: {outcome:?}");
    }
}

#[test]
fn folds_that_nest_deeply_are_refused() {
    let chain: String = (0..200)
        .map(|place| format!("f{place}(n) = sum(f{}(n) for k in 1..1{}) ", place + 1, " if true".repeat(200)))
        .collect();
    let loops: String = (0..40).map(|place| format!(" for k{place} in 1..n")).collect();
    for define in [chain + "f200(n) = n", format!("f0(n) = product(2{loops})")] {
        let program =
            load(&format!("define = '{define}'\nclaim.c = {{ for = 'n >= 1', holds = 'f0(n) >= 0' }}")).unwrap();
        assert!(matches!(prove(&program, &program.claims[0], Duration::from_secs(300)), Err(Failure::Outside(_))));
    }
}
