#!/usr/bin/env bash
# The real adb client and uiautomator2, which the simulated device is checked with, and the tools that sign
# and verify a probed APK.
set -euo pipefail

missing=()
for pair in adb:adb smali:libsmali-java apksigner:apksigner zipalign:zipalign dexdump:dexdump; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
if [ ${#missing[@]} -gt 0 ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi
python3 -c 'import pytest, uiautomator2' 2>/dev/null || python3 -m pip install --quiet pytest uiautomator2
