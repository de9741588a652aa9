name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      # The oldest supported Rust, so that a new release's lints do not fail an unrelated change.
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - name: Lint, test and verify
        run: .ci/run
      - name: Annotate the claims and write the job summary
        if: ${{ !cancelled() && hashFiles('reports/*.json') != '' }}
        run: target/release/upto show reports/*.json --format github
      # A report matters most when a claim has failed.
      - name: Upload the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: reports
          path: |
            reports/
            !reports/records/
