#!/usr/bin/env bash
# Installs Neovim, which tests the language server, and the tools that check the TypeScript.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ -x target/tools/nvim/bin/nvim ] ||
    micromamba create --yes --quiet --prefix "$PWD/target/tools/nvim" --channel conda-forge 'nvim>=0.12'
npm ci --silent --ignore-scripts
