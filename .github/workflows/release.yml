# A tag such as v0.2.0 builds the commands and the wheel for each system, and attaches them to a draft release.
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
          - { runner: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { runner: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.10"

      - name: Build the commands
        run: |
          rustup toolchain install stable --profile minimal
          cargo +stable install --locked --path . --root "aeting-$TARGET" --no-track --target-dir target/commands
          cp -R README.md LICENSE-* docs models "aeting-$TARGET"
          mkdir dist
          if [ "$RUNNER_OS" = Windows ]; then
            python -m zipfile -c "dist/aeting-$TARGET.zip" "aeting-$TARGET"
          else
            tar -czf "dist/aeting-$TARGET.tar.gz" "aeting-$TARGET"
          fi

      - name: Build the wheel
        uses: PyO3/maturin-action@v1
        with:
          target: ${{ matrix.target }}
          manylinux: auto
          args: --release --locked --out dist

      - name: Run the main job with each
        run: |
          "aeting-$TARGET/bin/aeting-check" models/philosophers.csp --index 0
          "aeting-$TARGET/bin/aeting" route examples/shop/decorated --to shop.cart
          python -m pip install --no-index --find-links dist aeting
          python -c 'from aeting import csp; assert csp.Session("models/philosophers.csp").check(0)'

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist

  release:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/* --draft --repo "$GITHUB_REPOSITORY" --notes "See CHANGELOG.md."
        env:
          GH_TOKEN: ${{ github.token }}
