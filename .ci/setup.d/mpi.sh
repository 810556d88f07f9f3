#!/usr/bin/env bash
# Installs Open MPI, and the libclang that its Rust bindings are made with.
set -euo pipefail

if ! command -v mpicc > /dev/null && command -v apt-get > /dev/null && [ "$(id -u)" = 0 ]; then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends \
        libopenmpi-dev openmpi-bin libclang-dev > /dev/null
fi
