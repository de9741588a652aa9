name: Overnight

on:
  # In a public repository, GitHub turns this off after 60 days without activity.
  schedule:
    - cron: "17 22 * * *"
  workflow_dispatch:

permissions:
  contents: read
  actions: read

# Two runs at once would start from the same reports, and one's work would be lost.
concurrency: overnight

jobs:
  sweep:
    runs-on: ubuntu-latest
    # GitHub ends a job after six hours, and the reports must be saved before that.
    timeout-minutes: 355
    steps:
      - uses: actions/checkout@v7
      - name: Install Rust and just
        run: |
          rustup toolchain install 1.95 --profile minimal
          rustup default 1.95
          cargo install just --locked
      - uses: Swatinem/rust-cache@v2
      # Reports travel as artifacts, since a cache may be evicted at any time.
      - name: Fetch the last reports
        id: fetch
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          run=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=overnight&per_page=100" --jq '
            [.artifacts[] | select((.expired | not)
              and .workflow_run.head_branch == env.GITHUB_REF_NAME
              and .workflow_run.head_repository_id == .workflow_run.repository_id)]
            | max_by(.created_at) | .workflow_run.id // empty')
          if [ -n "$run" ]; then gh run download "$run" --name overnight --dir reports/overnight; fi
      # State files are large, and losing them costs only time.
      - uses: actions/cache/restore@v6
        with:
          path: reports/overnight/**/*.state
          key: overnight-state-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: overnight-state-
      - name: Sweep
        timeout-minutes: 325
        run: just overnight 5h
      - name: Keep the reports
        if: ${{ always() && steps.fetch.outcome == 'success' }}
        uses: actions/upload-artifact@v7
        with:
          name: overnight
          path: reports/overnight/**/*.json
          overwrite: true
      - uses: actions/cache/save@v6
        if: ${{ always() && steps.fetch.outcome == 'success' }}
        with:
          path: reports/overnight/**/*.state
          key: overnight-state-${{ github.run_id }}-${{ github.run_attempt }}
      - name: Annotate the claims and write the job summary
        if: ${{ !cancelled() && hashFiles('target/release/upto') != '' }}
        run: target/release/upto show reports/overnight --format github
