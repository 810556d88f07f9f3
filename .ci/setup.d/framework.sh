#!/usr/bin/env bash
# Downloads what the device of docs/framework-device.md runs on, into target/tools/framework.
set -euo pipefail
cd "$(dirname "$0")/../.."
tools=$PWD/target/tools/framework

if ! command -v mvn >/dev/null || ! command -v javac >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    $as_root apt-get update -qq
    $as_root apt-get install -y -qq --no-install-recommends maven openjdk-17-jdk-headless
fi
if ! cmp -s tests/framework/pom.xml "$tools/pom.xml"; then
    rm -rf "$tools"
    mvn --batch-mode --quiet --file tests/framework/pom.xml dependency:copy-dependencies -DoutputDirectory="$tools/lib"
    for archive in "$tools"/lib/*.aar; do
        (cd "$tools" && jar --extract --file "$archive" classes.jar && mv classes.jar "${archive%.aar}.jar")
    done
    cp tests/framework/pom.xml "$tools"
fi
