#!/usr/bin/env bash
# Installs what is missing, builds, and runs the tests. Arguments go to pytest. With CI=true, warnings are errors.
set -euo pipefail
cd "$(dirname "$0")/.."
export CLREPRO_BUILD=${CLREPRO_BUILD:-build}

scripts/install-packages.sh build test
CMAKE_GENERATOR=Ninja cmake -S . -B "$CLREPRO_BUILD" -DCLREPRO_BUILD_TESTS=ON -DCLREPRO_WERROR="${CI:-OFF}"
cmake --build "$CLREPRO_BUILD" --parallel "$(nproc)"
ctest --test-dir "$CLREPRO_BUILD" --output-on-failure
# The system's Python is the one that sees the distribution's pytest.
/usr/bin/python3 -m pytest --numprocesses 2 tests/system -m "not slow" "$@"
