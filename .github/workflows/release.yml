# docs/platforms.md describes a release. Started by hand on a branch, this publishes nothing.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  test:
    uses: ./.github/workflows/ci.yml

  sdist:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - if: github.ref_type == 'tag'
        run: python3 scripts/release.py check-tag "$GITHUB_REF_NAME"
      - run: rustup toolchain install --profile minimal "$RUSTUP_TOOLCHAIN"
      - run: python3 scripts/release.py sdist
      - run: python3 scripts/release.py try
      - uses: actions/upload-artifact@v7
        with:
          name: sdist
          path: dist
          if-no-files-found: error

  build:
    strategy:
      fail-fast: false
      matrix:
        # Each runner can run what it builds.
        include:
          - { target: x86_64-unknown-linux-gnu, runner: ubuntu-24.04 }
          - { target: x86_64-unknown-linux-musl, runner: ubuntu-24.04 }
          - { target: aarch64-unknown-linux-gnu, runner: ubuntu-24.04-arm }
          - { target: aarch64-unknown-linux-musl, runner: ubuntu-24.04-arm }
          - { target: x86_64-apple-darwin, runner: macos-15-intel }
          - { target: aarch64-apple-darwin, runner: macos-15 }
          - { target: x86_64-pc-windows-msvc, runner: windows-2025 }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: rustup toolchain install --profile minimal --target "$TARGET" "$RUSTUP_TOOLCHAIN"
      - run: python scripts/release.py build "$TARGET"
      - if: ${{ !endsWith(matrix.target, 'musl') }}
        run: python scripts/release.py try
      # pip takes a musl wheel only on such a system.
      - if: endsWith(matrix.target, 'musl')
        run: docker run --rm --volume "$PWD:/checkout" python:3.12-alpine python /checkout/scripts/release.py try
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist
          if-no-files-found: error

  attach:
    if: github.ref_type == 'tag'
    needs: [test, sdist, build]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: sha256sum -- * > ../SHA256SUMS
        working-directory: dist
      # The tag may have been made together with its release, on GitHub's page for that.
      - run: gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
      - run: gh release upload "$GITHUB_REF_NAME" dist/* SHA256SUMS --clobber

  pypi:
    if: vars.PUBLISH_TO_PYPI == 'true'
    needs: attach
    runs-on: ubuntu-24.04
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: built
          merge-multiple: true
      # The plain archives are not for PyPI.
      - run: mkdir dist && mv built/*.whl "built/pathfix-${GITHUB_REF_NAME#v}.tar.gz" dist
      - uses: pypa/gh-action-pypi-publish@release/v1
