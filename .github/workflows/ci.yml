name: CI

on:
  push:
    branches: [main]
  pull_request:
    types: [opened, synchronize, reopened, labeled, unlabeled]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
      - name: Use the oldest supported Rust
        run: |
          version=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
          rustup toolchain install "$version" --profile minimal --component clippy,rustfmt,llvm-tools
          rustup default "$version"
      - uses: mamba-org/setup-micromamba@v2
      - run: bash .ci/run
      - run: echo "$PWD/target/debug" >>"$GITHUB_PATH"
      - uses: ./
        with:
          install: none
