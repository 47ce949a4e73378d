#!/usr/bin/env bash
# Installs what is missing, builds clrepro, reports an application that meets a real bug of PoCL's, and replays that.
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

pocl=/etc/OpenCL/vendors/pocl.icd
cc scripts/demo-app.c -o "$build/demo-app" -lOpenCL
rm -f "$bundle"
clrepro report -o "$bundle" --icd $pocl -- "$build/demo-app"
if [ ! -f "$bundle" ]; then
  echo "This PoCL does not have that bug. The next kernel aborts the compiler of PoCL 3.1 and of 7.1."
  clrepro report cases/archive/jump-into-barrier-loop-aborts-compiler -o "$bundle" --icd $pocl
fi
# Exit code 1 says that the case failed, which is what was to be shown.
clrepro replay "$bundle" --icd $pocl || [ $? -eq 1 ]
printf '\nThe program is %s, the bundle is %s, and the post is %s.\n' "$build/bin/clrepro" "$bundle" "$build/demo.md"
