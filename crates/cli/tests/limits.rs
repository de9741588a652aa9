//! Awkward and oversized input, as `docs/limits.md` and `docs/spec.md` describe it.

mod common;

use std::fs::{self, File};
use std::process::{Command, Stdio};

use common::{Outcome, Scratch, TRUE_SPEC, UPTO};

fn check(spec: &str) -> Outcome {
    Scratch::with(&[("s.toml", spec)]).upto(&["check", "s.toml"])
}

fn claim(holds: &str) -> String {
    format!("[claim.c]\nfor = 'n >= 1'\nholds = '{holds}'\nbound = 5\n")
}

fn numbered(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(line).collect()
}

#[test]
fn oversized_specs_are_refused() {
    let bound = |bound: &str| format!("claim.c = {{ holds = 'true', bound = '{bound}' }}");
    for (spec, said) in [
        (format!("a = [{}]", "1,".repeat(1_000_001)), "2000000 TOML tokens"),
        (format!("a = {}", "[".repeat(100_000)), "recursion depth"),
        (claim(&"9".repeat((2 << 20) + 1)), "2 MiB in all"),
        (claim(&"not ".repeat(100_000)), "500 levels"),
        (format!("define = '{}'", numbered(20_001, |k| format!("c{k} = 1 "))), "20000 definitions"),
        (numbered(20_001, |k| format!("[claim.c{k}]\n")), "20000 tables"),
        (format!("game.g.octal = '0.{}'", "7".repeat(1001)), "1000 digits"),
        (format!("data.d.terms = '{}'", "7".repeat(100_001)), "100000 digits"),
        (claim("1e10001 > n"), "10000 at most"),
        (bound("10^10000 + 1"), "10^10000 at most"),
        (bound("10^10^7"), "too large"),
        (bound("10^10^10"), "2^26 bits"),
    ] {
        check(&spec).exits(2).complains_of(said);
    }
}

#[test]
fn oversized_numbers_are_errors_of_the_claim() {
    for (number, said) in [
        ("10^10^10", "2^26 bits"),
        ("factorial(10^12)", "2^26 bits"),
        ("fib(10^12)", "2^26 bits"),
        ("binomial(10^12, 10^11)", "2^26 bits"),
        ("prime(10^18)", "10^15"),
        ("next_prime(2^2^20)", "2^19 bits"),
        ("powmod(3, 2^2^20, 2^2^20 + 1)", "2^19 bits"),
    ] {
        check(&claim(&format!("{number} > n"))).exits(2).prints(said);
    }
    check(&claim("sum(divisors(factorial(200))) > n")).exits(3).prints("memory");
}

#[test]
fn powers_with_long_exponents_are_right() {
    // 2 has order 61 modulo 2^61 - 1, and 2^4253 - 1 is a Mersenne prime (Hurwitz, 1961).
    check("claim.c.holds = 'powmod(2, 61*3^3000 + 5, 2^61 - 1) == 32 and is_prime(2^4253 - 1)'").exits(0);
}

#[test]
fn programs_too_bulky_to_compile_run_exactly() {
    let chain = numbered(2000, |k| format!("f{}(n) = f{k}(n) + 1 ", k + 1));
    let chain = format!("define = 'f0(n) = n {chain}'\n{}", claim("f2000(n) == n + 2000"));
    let nest = claim(&format!("{}n{} == n", "sum(".repeat(40), " for k in n..n)".repeat(40)));
    let wide = claim(&format!("n + 7 in {{{}}}", numbered(31_000, |k| format!("n + {k},"))));
    let doubling = numbered(100, |k| format!("f{}(n) = f{k}(n) + f{k}(n) ", k + 1));
    let doubling = format!("define = 'f0(n) = n {doubling}'\n{}", claim("f100(n) == 2^100*n"));
    for spec in [chain, nest, wide, doubling] {
        let scratch = Scratch::with(&[("s.toml", &spec)]);
        scratch.upto(&["check", "s.toml"]).exits(0).prints("verified");
        scratch.upto(&["explain", "s.toml"]).exits(0).prints("not as native code");
    }
}

#[test]
fn huge_and_endless_files_are_refused() {
    let scratch = Scratch::with(&[("data.toml", "data.d.file = '/dev/zero'")]);
    File::create(scratch.path("huge")).unwrap().set_len(1 << 30).unwrap();
    scratch.upto(&["check", "huge"]).exits(2).complains_of("16 MiB");
    scratch.upto(&["show", "huge"]).exits(2).complains_of("512 MiB");
    if cfg!(unix) {
        scratch.upto(&["check", "/dev/zero"]).exits(2).complains_of("16 MiB");
        scratch.upto(&["replay", "/dev/zero"]).exits(2).complains_of("64 MiB");
        scratch.upto(&["check", "data.toml"]).exits(2).complains_of("not a regular file");
    }
}

#[test]
fn pasted_signs_keep_their_meaning_in_every_encoding() {
    let holds =
        "7\u{a0}−\u{202f}1 ‐ 1 = 5 and 2×3∙4 = 24 and 1∕2 = 0.5 and 1 ≦ 2 ≠ 3 ≧ 2 and 𝜑**2 = φ + 1 and 2 ∈ 1..2";
    let text = format!("\u{feff}[claim.c]\r\nholds = '''\r\n{holds}'''\r\n");
    let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    for bytes in [text.clone().into_bytes(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)] {
        let scratch = Scratch::with(&[]);
        fs::write(scratch.path("s.toml"), bytes).unwrap();
        scratch.upto(&["check", "s.toml"]).exits(0).prints("proved");
    }
}

#[test]
fn a_closed_pipe_ends_each_command_quietly() {
    let scratch = Scratch::with(&[("s.toml", TRUE_SPEC)]);
    scratch.upto(&["check", "s.toml"]).exits(0);
    for command in [
        "show reports/s.json",
        "replay reports/s.json",
        "explain s.toml",
        "eval s.toml 1",
        "terms s.toml n --for n>=1 --bound 1e15",
        "period s.toml n%3 --for n>=1",
        "completions bash",
        "man",
        "--help",
        "check s.toml",
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut upto = Command::new(UPTO);
        upto.args(command.split(' ')).current_dir(scratch.root()).stdout(writer).stderr(Stdio::piped());
        let output = upto.output().unwrap();
        // A check that nobody reads stops, and what it leaves unchecked is no success.
        let status = if command.starts_with("check") { 3 } else { 0 };
        assert!(output.status.code() == Some(status) && output.stderr.is_empty(), "{command}: {output:?}");
    }
}

#[test]
fn plain_text_holds_no_ci_commands() {
    let spec = "title = '##[error]x ##vso[task.complete]'\n[claim.'::error::x']\nholds = 'false'";
    let scratch = Scratch::with(&[("s.toml", spec), ("bad.toml", "x = 1 ##[error]")]);
    for command in ["check s.toml", "explain s.toml", "show reports/s.json", "replay reports/s.json", "check bad.toml"]
    {
        let Outcome { stdout, stderr, .. } = scratch.upto(&command.split(' ').collect::<Vec<_>>());
        let shown = stdout + &stderr;
        assert!(shown.contains("error::x") || shown.contains("[error]"), "{shown}");
        assert!(!shown.contains("##[") && !shown.contains("##vso["), "{shown}");
        assert!(!shown.lines().any(|line| line.trim_start().starts_with("::")), "{shown}");
    }
    assert_eq!(scratch.report("s")["spec"]["title"], "##[error]x ##vso[task.complete]");
}

#[test]
#[cfg(target_os = "linux")]
fn a_check_runs_within_two_gigabytes_of_address_space() {
    let scratch = Scratch::with(&[("s.toml", TRUE_SPEC)]);
    let script = ["-c", "ulimit -v 2000000 && exec \"$0\" check s.toml", UPTO];
    let output = Command::new("sh").args(script).current_dir(scratch.root()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
}
