# Builds the wheels, the source package and the binaries, and runs the demo from each wheel.
# For a version's tag, it attaches all of them to a draft release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUST_VERSION: "1.100"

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
          - { runner: macos-15, target: aarch64-apple-darwin }
          - { runner: macos-15-intel, target: x86_64-apple-darwin }
          - { runner: windows-2025, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install Rust
        run: rustup toolchain install "$RUST_VERSION" --profile minimal && rustup default "$RUST_VERSION"
      - name: Build the binary
        run: |
          cargo build --release --locked --bin beamtune
          mkdir -p dist archive
          cp LICENSE README.md archive
          if [ "$RUNNER_OS" = Windows ]; then
            cp target/release/beamtune.exe archive
            (cd archive && 7z a "../dist/beamtune-$TARGET.zip" .)
          else
            cp target/release/beamtune archive
            tar -czf "dist/beamtune-$TARGET.tar.gz" -C archive .
          fi
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          rust-toolchain: ${{ env.RUST_VERSION }}
          manylinux: "2_28"
          args: --release --out wheels --target-dir target/wheel
      - name: Try the wheel
        run: |
          cp wheels/*.whl dist
          python -m pip install wheels/*.whl
          cd "$RUNNER_TEMP"
          beamtune init --demo
          beamtune run experiment.yaml
          python -c 'import beamtune; print(beamtune.Translator("runs/experiment").translate("Der Hund."))'
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist

  source:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: PyO3/maturin-action@v1
        with:
          command: sdist
          rust-toolchain: ${{ env.RUST_VERSION }}
          args: --out dist
      - uses: actions/upload-artifact@v5
        with:
          name: source
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: [build, source]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          path: dist
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
        run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --draft --verify-tag --notes ""
