# A pushed tag builds and checks every package, and drafts a release with them. Nothing is sent to a registry.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - {runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu}
          - {runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu}
          - {runner: macos-15-intel, target: x86_64-apple-darwin}
          - {runner: macos-15, target: aarch64-apple-darwin}
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - name: Check that the tag is the version
        if: github.ref_type == 'tag'
        run: packaging/set-version.py "$GITHUB_REF_NAME" && git diff --exit-code
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: pipx install 'maturin>=1.9,<2'
      - run: packaging/build.sh dist
      - run: packaging/check.sh dist
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: built
      # Every platform's artifact has install.sh and the npm launcher.
      - run: mkdir dist && find built -type f -exec cp {} dist/ \;
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --verify-tag --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
