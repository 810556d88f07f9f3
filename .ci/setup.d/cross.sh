#!/usr/bin/env bash
# Installs a Rust with the standard libraries of other systems, and actionlint, from conda-forge into target/tools/cross.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ -x target/tools/cross/bin/actionlint ] ||
    micromamba create --yes --quiet --prefix "$PWD/target/tools/cross" --channel conda-forge 'rust>=1.95' actionlint \
        rust-std-{aarch64-apple-darwin,x86_64-pc-windows-msvc,wasm32-unknown-unknown}
