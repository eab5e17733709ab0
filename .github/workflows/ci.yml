name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

env:
  # A newer clippy may have new warnings.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          # The tests need them all. The last is the default.
          python-version: |
            3.8
            3.9
            3.10
            3.12
            3.13
            3.14
            3.11
      - run: rustup toolchain install --profile minimal --component clippy,rustfmt ${{ env.RUSTUP_TOOLCHAIN }}
      - if: runner.os == 'Linux'
        run: .ci/run
      - if: runner.os != 'Linux'
        run: cargo test --locked --no-fail-fast
