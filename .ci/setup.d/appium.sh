#!/usr/bin/env bash
# Installs Appium and its UiAutomator2 driver from npm, into target/tools/appium. They need Node.js 20.19 or later.
set -euo pipefail
cd "$(dirname "$0")/../.."

[ -x target/tools/appium/node_modules/.bin/appium ] ||
    npm install --silent --ignore-scripts --no-audit --no-fund --prefix target/tools/appium \
        appium@3.9.0 appium-uiautomator2-driver@8.7.0 </dev/null
