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
      - uses: actions/checkout@v7
      # The oldest supported Rust, so that a new release's lints do not fail an unrelated change.
      - name: Install Rust
        run: |
          rustup toolchain install 1.95 --profile minimal --component clippy,rustfmt
          rustup default 1.95
      - uses: Swatinem/rust-cache@v2
      - name: Install z3
        run: sudo apt-get update && sudo apt-get install --yes z3
      - name: Lint, test and verify
        run: .ci/run
      - name: Remove the committed records, which are no results of this run
        if: ${{ !cancelled() }}
        run: rm -rf reports/records
      - name: Annotate the claims and write the job summary
        if: ${{ !cancelled() && hashFiles('reports/**/*.json') != '' }}
        run: target/release/upto show reports --format github
      # A report matters most when a claim has failed.
      - name: Upload the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v7
        with:
          name: reports
          path: reports/
