#!/usr/bin/env bash
# Tests the Windows zip under Wine, and the stand-alone programs on aarch64 and for macOS. Arguments go to pytest.
# Run scripts/test.sh first, since the results are compared with that build's. It needs Debian 12 and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
export CLREPRO_PACKAGES=$PWD/build-windows/package CLREPRO_CROSS=${XDG_CACHE_HOME:-$HOME/.cache}/clrepro-cross

scripts/package-windows.sh "$CLREPRO_PACKAGES"
scripts/cross-tools.sh "$CLREPRO_CROSS"
/usr/bin/python3 -m pytest --numprocesses 2 tests/system/platform_{cross,windows}.py "$@"
