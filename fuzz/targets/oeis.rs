//! Any bytes, as an OEIS file: they give terms that survive a trip through a b-file, or a printable complaint.

#![no_main]

use upto_lang::oeis::{read, read_bytes};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match read_bytes(bytes) {
        Ok(sequence) => {
            let indexed = (sequence.offset..).zip(&sequence.terms);
            // A b-file cannot have a larger index.
            let lines: Vec<_> = indexed
                .take_while(|(index, _)| *index <= 1 << 62)
                .map(|(index, term)| format!("{index} {term}\n"))
                .collect();
            let again = read(&lines.concat()).unwrap();
            assert_eq!((again.offset, &again.terms[..]), (sequence.offset, &sequence.terms[..lines.len()]));
        }
        Err(fault) => upto_fuzz::assert_printable(&fault.to_string()),
    }
});
