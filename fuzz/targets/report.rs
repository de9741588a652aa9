//! Any bytes, as a report: what can be read renders in every format, and replays within a time limit.

#![no_main]

use std::time::Duration;

use fastrand::Rng;
use serde_json::Value;
use sha2::{Digest, Sha256};
use upto_checker::internal::{StoredReport, illustrate, read_report, replay};
use upto_checker::{Options, Report};
use upto_fuzz::assert_printable;
use upto_report::Document;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, bytes).unwrap();
    match read_report(file.path()) {
        Ok(StoredReport { report, .. }) => {
            render(&report);
            recheck(report, bytes.len().is_multiple_of(4));
        }
        Err(error) => assert_printable(&error.to_string()),
    }
});

fn render(report: &Report) {
    let document = Document { reports: std::slice::from_ref(report), ..Document::default() };
    assert_printable(&document.text());
    assert_printable(&document.annotations());
    assert_printable(&document.markdown());
    assert!(!document.html(illustrate).contains("<script"));
    roxmltree::Document::parse(&document.junit().unwrap()).unwrap();
}

fn recheck(mut report: Report, full: bool) {
    // A replay stops at once at a changed spec, unless the hash fits.
    report.spec.sha256 = Sha256::digest(&report.spec.text).iter().map(|byte| format!("{byte:02x}")).collect();
    let mut options = Options::default();
    (options.time, options.memory, options.jobs) = (Some(Duration::from_millis(50)), Some(64 << 20), Some(1));
    match replay(&report.into(), full, &options) {
        Ok(replayed) => assert_printable(&replayed.lines.concat()),
        Err(error) => assert_printable(&error.to_string()),
    }
}

// Most changes to raw bytes only break the JSON, so three in four change one value in it.
libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    let mut random = Rng::with_seed(seed.into());
    let json = serde_json::from_slice::<Value>(&data[..size]).ok().filter(|_| random.u8(..4) > 0);
    let changed = json.map(|mut json| {
        change(&mut json, &mut random);
        json.to_string()
    });
    match changed.filter(|text| text.len() <= max_size) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
});

const NUMBERS: &str = "0 1 -1 2 7 255 65536 4294967295 9223372036854775807 18446744073709551615 1e308 -0.5";
const WORDS: &str = "all proved refuted verified incomplete error automata induction any winning-move periodicity ranges sparse reference \
    1/0 (1,2) 10^10^10 -340282366920938463463374607431768211456 <script> ]]> \u{1b}[2J \u{ffff} \0 é";

fn change(value: &mut Value, random: &mut Rng) {
    let pick = |random: &mut Rng, list: &'static str| random.choice(list.split(' ').collect::<Vec<_>>()).unwrap();
    match value {
        _ if random.u8(..24) == 0 => *value = Value::Null,
        Value::Object(fields) if !fields.is_empty() => {
            // Nearly all that a replay reads is in the claims.
            let favoured = fields.keys().position(|key| key == "claims" || key == "proof").filter(|_| random.bool());
            let index = favoured.unwrap_or_else(|| random.usize(..fields.len()));
            change(fields.values_mut().nth(index).unwrap(), random);
        }
        Value::Array(items) if !items.is_empty() => {
            let index = random.usize(..items.len());
            match random.u8(..12) {
                0 => drop(items.remove(index)),
                1 => items.push(items[index].clone()),
                _ => change(&mut items[index], random),
            }
        }
        Value::String(text) if random.bool() => {
            let (size, mut bytes) = (text.len(), text.clone().into_bytes());
            bytes.resize(size + 32, 0);
            let size = libfuzzer_sys::fuzzer_mutate(&mut bytes, size, size + 32);
            *text = String::from_utf8_lossy(&bytes[..size]).into_owned();
        }
        Value::Bool(truth) => *truth = !*truth,
        Value::Number(_) => *value = pick(random, NUMBERS).parse().unwrap(),
        _ => {
            let list = if random.bool() { NUMBERS } else { WORDS };
            *value = pick(random, list).into();
        }
    }
}
