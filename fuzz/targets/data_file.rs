//! Any bytes, as a data file: they give terms that survive a trip through JSON, or a printable complaint.

#![no_main]

use upto_lang::data_file::{Gaps, read, read_bytes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match read_bytes(bytes, if bytes.len().is_multiple_of(2) { Gaps::Allowed } else { Gaps::Refused }) {
        Ok(sequence) => {
            let consecutive = (sequence.offset..).take(sequence.terms.len()).map(|index| vec![index]).collect();
            let indices: Vec<_> = if sequence.indices.is_empty() { consecutive } else { sequence.indices.clone() };
            // A file cannot have a larger index.
            if indices.last().unwrap()[0] <= 1 << 62 {
                let term = |(index, term)| serde_json::json!({"point": index, "value": term});
                let terms: Vec<_> = indices.iter().zip(&sequence.terms).map(term).collect();
                let again =
                    read(&serde_json::json!({"variables": [], "terms": terms}).to_string(), Gaps::Refused).unwrap();
                assert_eq!(
                    (again.offset, again.indices, again.terms),
                    (sequence.offset, sequence.indices, sequence.terms)
                );
            }
        }
        Err(fault) => upto_fuzz::assert_printable(&fault.to_string()),
    }
});
