set positional-arguments

# List the recipes.
default:
    @{{ quote(just_executable()) }} --list --unsorted

# Check every spec in conjectures/ and write reports/. Arguments go to `upto check`.
verify *arguments:
    cargo run --release --locked -- check "$@"
    {{ if arguments == "" { quote(just_executable()) + " second-opinion" } else { "" } }}

# Check the founding claims that `verify` proves by other methods: point by point, and by ranges.
second-opinion:
    cargo run --release --locked -- check conjectures/fibonachos.toml --claim ties --claim majority --method sweep --bound 1e7 --reports reports/swept
    cargo run --release --locked -- check conjectures/fibonachos.toml --claim ties --claim majority --method ranges --bound 10^100 --reports reports/ranges
    cargo run --release --locked -- check conjectures/wythoff-variant.toml --claim grundy-one --claim misere --bound 1e7 --reports reports/swept

# Take every claim as far as the time allows, going on from reports/overnight/. Further arguments go to `upto check`.
overnight time="8h" *arguments:
    cargo run --release --locked -- check --resume --reports reports/overnight --allow-limits \
        --second-opinion ties --second-opinion majority --second-opinion grundy-one --time "$@"

# Run the tests. Arguments go to `cargo test`.
test *arguments:
    cargo test --workspace --locked "$@"

# Run the tests that ask z3 for a second opinion.
test-with-z3:
    cargo test --workspace --locked --test random --test induction -- --ignored z3

# Fuzz the readers and the methods, all at once or only the targets named. Needs cargo-fuzz.
fuzz seconds="600" *targets:
    fuzz/run "$@"

# Build a wheel that holds the program, into target/wheels/. Needs maturin.
wheel:
    maturin build --release

# Rewrite schemas/ from the Rust types.
schemas:
    UPTO_WRITE_SCHEMAS=1 cargo test --locked --package upto-report --lib schema

# Check formatting, and lint the Rust, its documentation, the shell and the C.
lint:
    cargo fmt --all --check
    cargo clippy --workspace --all-targets --locked -- -D warnings
    RUSTDOCFLAGS="-D warnings" cargo doc --workspace --no-deps --locked
    cargo fmt --manifest-path fuzz/Cargo.toml --check
    @# Clippy links nothing, so naming a library spares the build of libFuzzer's C++.
    CUSTOM_LIBFUZZER_PATH=none/libfuzzer.a cargo clippy --manifest-path fuzz/Cargo.toml --target-dir target --locked -- -D warnings
    shellcheck .ci/run .ci/test-slurm .ci/with-slurm crates/cli/src/commands/slurm/task.sh fuzz/run fuzz/rustc-wrapper
    gcc -Wall -Wextra -Werror -fsyntax-only bench/yardsticks/*.c

# Time workloads beside their C yardsticks; `just bench --help` lists them.
bench *workloads:
    cargo bench --locked --package upto-cli --bench yardsticks -- "$@"
