//! Any text, as an expression: it has a value or a printable complaint, and parentheses change nothing.

#![no_main]

use std::sync::LazyLock;
use std::time::Duration;

use upto_checker::{Options, Spec};

/// Gives a meaning to the names that the seeds use most.
const CONTEXT: &str = r#"
define = "n = 12  k = 5  x = 3  y = 7  pair(m) = (m, m + 1)  a(0) = 1  a(m) = m + a(m - 1)  moves = {2, 5, 7}  p = [3, 1, 1]"
[game.wythoff]
position = "(x, y)"
moves = ["(x - k, y) for k in 1..x", "(x, y - k) for k in 1..y", "(x - k, y - k) for k in 1..min(x, y)"]
[game.kayles]
octal = "0.77"
[game.rows]
sum = "kayles"
[word.w]
morphism = { 0 = "01", 1 = "0" }
[data.d]
terms = [1, 1, 2, 5, 14]
"#;

static SPEC: LazyLock<Spec> = LazyLock::new(|| Spec::parse(CONTEXT).unwrap());

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut options = Options::default();
    (options.time, options.memory) = (Some(Duration::from_millis(30)), Some(64 << 20));
    match SPEC.eval(text, &options) {
        // The second try may fail on time or on the limit to nesting. The line break ends a comment.
        Ok(value) => SPEC.eval(&format!("({text}\n)"), &options).into_iter().for_each(|again| assert_eq!(again, value)),
        Err(error) => {
            upto_fuzz::assert_printable(&error.to_string());
            assert!(!error.to_string().contains("This is a bug") || text.contains("This is a bug"), "{error}");
        }
    }
});
