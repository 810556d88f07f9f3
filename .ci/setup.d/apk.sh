#!/usr/bin/env bash
# The tools that assemble the tests' own APKs.
set -euo pipefail

if ! command -v smali >/dev/null || ! command -v aapt2 >/dev/null ||
    [ ! -e /usr/share/android-framework-res/framework-res.apk ]; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends libsmali-java aapt android-framework-res
fi
