name: Release

# It only builds. Each platform's wheel and archive become an artifact of the run, and nothing is published.
on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # On Linux it builds in a container with an old glibc, so that the program runs on old clusters too.
      - uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          args: --release --out wheels
          manylinux: 2_28
          rust-toolchain: "1.95"
      - name: Install the wheel, and check the conjectures with it
        run: |
          python -m pip install wheels/*.whl
          upto check
      - name: Compare the version with the tag
        if: ${{ github.ref_type == 'tag' }}
        run: test "v$(upto --version | cut -d ' ' -f 2)" = "$GITHUB_REF_NAME"
      - name: Pack the program from the wheel into an archive
        env:
          TARGET: ${{ matrix.target }}
        run: |
          name="upto-$(upto --version | cut -d ' ' -f 2)-$TARGET"
          mkdir "$name" dist
          python -m zipfile --extract wheels/*.whl unpacked
          cp -R unpacked/*.data/scripts/upto* README.md LICENSE-* crates/plot/LICENSE-DEJAVU docs conjectures "$name"
          chmod +x "$name"/upto*
          cp wheels/*.whl dist
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile --create "dist/$name.zip" "$name"
          else
            tar -czf "dist/$name.tar.gz" "$name"
          fi
      - uses: actions/upload-artifact@v7
        with:
          name: upto-${{ matrix.target }}
          path: dist
          if-no-files-found: error
