#!/usr/bin/env bash
# Makes .venv, with the Python tools and a development build of the wheel.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ -x .venv/bin/python ] || python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check \
    'Appium-Python-Client>=5' \
    'maturin>=1.8,<2' 'mypy>=2.5,<2.6' 'pytest>=8' 'pytest-xdist>=3' 'ruff>=0.17,<0.18' 'uiautomator2>=3,<4'
VIRTUAL_ENV=$PWD/.venv .venv/bin/maturin develop --quiet --locked
