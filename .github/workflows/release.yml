# Builds the command and the wheel for three systems, and attaches them to a draft release.
# actionlint accepts this file (.ci/platforms workflow), but it has never been run.
name: Release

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
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, binary: plyscan }
          - { os: macos-latest, target: aarch64-apple-darwin, binary: plyscan }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, binary: plyscan.exe }
    runs-on: ${{ matrix.os }}
    env:
      BINARY: target/${{ matrix.target }}/release/${{ matrix.binary }}
      TARGET: ${{ matrix.target }}
    steps:
      # The test corpus and the PGN cases must keep their bytes.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - uses: actions/setup-node@v7
        with:
          node-version: "24"
      - run: rustup toolchain install 1.95 --profile minimal --target "$TARGET" && rustup default 1.95
      - run: cargo test --locked --no-default-features
      - name: Build the command
        if: runner.os != 'Linux'
        run: cargo build --locked --release --features web --target "$TARGET"
      # On Linux, the wheel and the command are both built in a manylinux container, so that they run on any system
      # with glibc 2.28 or later. The container runs as root, so the folder for the results is made here.
      - run: mkdir dist
      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          args: --locked --release --out dist
          target: ${{ matrix.target }}
          rust-toolchain: "1.95"
          manylinux: "2_28"
          before-script-linux: |
            dnf module install -y nodejs:22
            cargo build --locked --release --features web --target ${{ matrix.target }}
      - name: Try the command
        run: |
          "$BINARY" sql data/sample.pgn "SELECT count(*) FROM search('queens_off')"
      - name: Pack the command
        run: |
          mkdir "plyscan-$TARGET"
          cp "$BINARY" LICENSE README.md "plyscan-$TARGET"
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/plyscan-$TARGET.zip" "plyscan-$TARGET"
          else
            tar czf "dist/plyscan-$TARGET.tar.gz" "plyscan-$TARGET"
          fi
      - name: Try the wheel
        run: |
          python -m pip install dist/*.whl
          plyscan search data/sample.pgn queens_off --count
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY"
        env:
          GH_TOKEN: ${{ github.token }}
