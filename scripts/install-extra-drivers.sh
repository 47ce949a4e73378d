#!/usr/bin/env bash
# Adds the two drivers from conda-forge that the tests use. It builds clrepro first, since that installs them.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${CLREPRO_BUILD:-build}

if [[ ! -f $build/CMakeCache.txt ]]; then
  scripts/install-packages.sh build
  # With the flags of scripts/test.sh, which then has nothing to compile again.
  CMAKE_GENERATOR=Ninja cmake -S . -B "$build" -DCLREPRO_WERROR="${CI:-OFF}"
fi
cmake --build "$build" --parallel "$(nproc)" --target clrepro
"$build/bin/clrepro" drivers add intel@2026.2.0
"$build/bin/clrepro" drivers add pocl@7.1
