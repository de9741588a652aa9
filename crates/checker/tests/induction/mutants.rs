//! Changes one constant or operator of a spec that is proved.
//!
//! Most such mutants are false at once, which the search sees without any induction. So each is also offered the
//! original's certificate, whose bases are short; and a third of them differ from the original only far out.

use std::ops::Range;
use std::time::Duration;

use fastrand::Rng;
use upto_lang::{Claim, Item, Program};
use upto_report::induction::{Certificate, Part, Statement};

use crate::{NoOthers, load, meter_for, prove, specs_in, sweep_refutes};

const ALIKE: [&[&str]; 6] = [
    &["+", "-", "*"],
    &["<", "<=", ">", ">=", "==", "!="],
    &["and", "or", "iff"],
    &["//", "%", "/"],
    &["even", "odd"],
    &["true", "false"],
];
const TIME: Duration = Duration::from_millis(1500);

/// The words, numbers and operators in the lines that a claim rests on, each with the first variable of its line.
fn tokens<'t>(text: &'t str, program: &'t Program, claim: &'t Claim) -> Vec<(Range<usize>, &'t str)> {
    let reached = program.items_reached(claim, |_| true).into_iter();
    let names: Vec<_> = reached
        .filter_map(|item| if let Item::Definition(id) = item { Some(&program.definitions[id.0].name) } else { None })
        .collect();
    let (mut found, mut end, mut variable) = (Vec::new(), 0, None);
    for line in text.split_inclusive('\n') {
        let (start, body) =
            (end, if line.starts_with(' ') { 0 } else { line.find(" = ").map_or(line.len(), |place| place + 3) });
        end += line.len();
        if !line.starts_with(' ') {
            let defined = line.split_once('(').filter(|(name, _)| names.iter().any(|own| own == name));
            let is_the_claim = line.starts_with("holds")
                && text[..start].rsplit("[claim.").next().unwrap().starts_with(&format!("{}]", claim.name));
            variable = defined
                .and_then(|(_, rest)| rest.split([',', ')']).next())
                .or(is_the_claim.then(|| &*claim.variables[0]));
        }
        let kind = |byte: &u8| {
            if byte.is_ascii_alphanumeric() || *byte == b'_' { 1 } else { 2 * u8::from(b"+-*/%<>=!".contains(byte)) }
        };
        let mut place = start + body;
        for token in line.as_bytes()[body..].chunk_by(|left, right| kind(left) == kind(right)) {
            found.extend(variable.map(|variable| (place..place + token.len(), variable)));
            place += token.len();
        }
    }
    found
}

fn mutant(text: &str, tokens: &[(Range<usize>, &str)], random: &mut Rng) -> Option<String> {
    let (place, variable) = random.choice(tokens)?;
    let token = &text[place.clone()];
    let changed = match token.parse::<i64>() {
        Ok(number) => {
            let other = number + random.choice([-2, -1, 1, 2])?;
            match random.u8(..3) {
                0 => format!(
                    "(if {variable} {} {} then {other} else {number})",
                    random.choice(["==", ">"])?,
                    random.u16(1100..3000)
                ),
                _ => format!("({other})"),
            }
        }
        Err(_) => random
            .choice(*ALIKE.iter().find(|alike| alike.contains(&token))?)
            .filter(|&&other| other != token)?
            .to_string(),
    };
    Some(format!("{}{changed}{}", &text[..place.start], &text[place.end..]))
}

/// The same argument, offered for the claims as they now read.
fn restated(certificate: &Certificate, program: &Program) -> Certificate {
    let mut certificate = certificate.clone();
    for part in &mut certificate.parts {
        for lemma in if let Part::Lemmas(group) = part { &mut group[..] } else { &mut [] } {
            if let Statement::Claim { claim, statement } = &mut lemma.says {
                statement.clone_from(&program.claim(claim).unwrap().statement);
            }
        }
    }
    certificate
}

#[test]
fn no_mutant_that_a_sweep_refutes_is_proved() {
    let (wanted, one_in) =
        std::env::var("UPTO_RANDOM_CASES").map_or((4, 5), |count| (count.parse::<usize>().unwrap().div_ceil(100), 1));
    let (mut random, mut tried, mut proved) = (Rng::with_seed(1), 0, 0);
    for text in [specs_in("tests/induction/specs"), specs_in("../cli/tests/cases/induction")].concat() {
        let original = load(&text).unwrap();
        for (place, claim) in original.claims.iter().enumerate() {
            let Some(Ok(certificate)) = (random.usize(..one_in) == 0).then(|| prove(&original, claim, 2 * TIME)) else {
                continue;
            };
            let (tokens, mut mutants) = (tokens(&text, &original, claim), std::collections::BTreeSet::new());
            for _ in 0..100 * wanted {
                mutants.extend(mutant(&text, &tokens, &mut random).filter(|_| mutants.len() < wanted));
            }
            for (text, program) in mutants.iter().filter_map(|text| Some((text, load(text)?))) {
                let (claim, certificate) = (&program.claims[place], restated(&certificate, &program));
                let is_proved = upto_induction::recheck(&program, claim, &certificate, &NoOthers, &meter_for(TIME))
                    .is_ok()
                    || prove(&program, claim, TIME).is_ok();
                assert!(
                    !(is_proved && sweep_refutes(text, claim)),
                    "`{}` is proved, and false, in\n{text}",
                    claim.name
                );
                (tried, proved) = (tried + 1, proved + usize::from(is_proved));
            }
        }
    }
    println!("{proved} of {tried} mutants were proved");
    assert!(tried > 50 && proved > 0 && proved < tried / 2, "{proved} of {tried}");
}
