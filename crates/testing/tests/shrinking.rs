//! The generator finds a planted fault, and reports it in a short form.

use upto_testing::{Grammar, Symbol, for_all};

#[test]
fn a_failing_case_shrinks() {
    const SUMS: Grammar = Grammar(&[Symbol::term('N', &["1", "V"], &["N + N", "N*N", "let W = N; [N]"])]);
    let run = || for_all(200, |choices| SUMS.expand(choices, "N - N", &["n"], 6), |text| assert!(!text.contains('*')));
    let message = *std::panic::catch_unwind(run).unwrap_err().downcast::<String>().unwrap();
    assert!(message.contains("\"((1)*(1)) - (1)\"") || message.contains("\"(1) - ((1)*(1))\""), "{message}");
}
