//! Any bytes, as a spec file: it loads and can be explained, or it gets a printable complaint.

#![no_main]

use std::time::Duration;

use upto_checker::{Options, Spec};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // `Spec::parse` opens no data file, so the input cannot make the fuzzer read one.
    let Ok(text) = upto_lang::decode(bytes) else { return };
    let mut options = Options::default();
    (options.time, options.memory) = (Some(Duration::from_millis(30)), Some(64 << 20));
    if let Err(error) = Spec::parse(&text).and_then(|spec| upto_checker::internal::explain(&spec, &options)) {
        upto_fuzz::assert_printable(&error.to_string());
    }
});
