#!/usr/bin/env bash
# The real adb client, which the simulated device is checked with, and the tools that build, sign and verify a
# probed APK. The tests take pytest and uiautomator2 from .venv.
set -euo pipefail

missing=()
for pair in aapt:aapt adb:adb smali:libsmali-java apksigner:apksigner zipalign:zipalign dexdump:dexdump; do
    command -v "${pair%:*}" >/dev/null || missing+=("${pair#*:}")
done
[ -d /usr/share/android-framework-res ] || missing+=(android-framework-res)
if [ ${#missing[@]} -gt 0 ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends "${missing[@]}"
fi
