#!/usr/bin/env bash
# Installs what is missing, builds clrepro, packs a real bug of PoCL's, and replays it.
set -euo pipefail
cd "$(dirname "$0")/.."
build=${CLREPRO_BUILD:-build}
bundle=$build/demo.zip

scripts/install-packages.sh build checker
CMAKE_GENERATOR=Ninja cmake -S . -B "$build" --log-level=WARNING
cmake --build "$build" --target clrepro --parallel "$(nproc)"

clrepro() {
  printf '\n$ clrepro %s\n' "$*"
  "$build/bin/clrepro" "$@"
}

# This kernel aborts the compiler of PoCL 3.1 and of 7.1.
clrepro pack cases/archive/jump-into-barrier-loop-aborts-compiler --icd /etc/OpenCL/vendors/pocl.icd -o "$bundle"
# Exit code 1 says that the case failed, which is what was to be shown.
clrepro replay "$bundle" --icd /etc/OpenCL/vendors/pocl.icd || [ $? -eq 1 ]
printf '\nThe program is %s, and the bug report is %s.\n' "$build/bin/clrepro" "$bundle"
