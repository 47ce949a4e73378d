#!/usr/bin/env bash
# Builds the libFuzzer targets with Clang, and runs them side by side. Usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Corpora, logs and findings stay in build-fuzz/fuzz/TARGET; a later run goes on from there.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")

CC=clang CXX=clang++ cmake -S . -B build-fuzz -G Ninja -DCMAKE_BUILD_TYPE="${CMAKE_BUILD_TYPE:-None}" \
  -DCLREPRO_BUILD_TESTS=ON -DCLREPRO_FUZZ=ON >/dev/null
cmake --build build-fuzz --target fuzzer
fuzzer=$PWD/build-fuzz/tests/fuzzer
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(FUZZ_TARGET='' "$fuzzer")

fuzz_one() {
  local folder=$PWD/build-fuzz/fuzz/$1 result=ok user system TIMEFORMAT='%0U %0S'
  mkdir -p "$folder/corpus"
  cd "$folder"
  {
    time FUZZ_TARGET=$1 FUZZ_CORPUS=corpus nice -n 19 "$fuzzer" -max_total_time="$seconds" -max_len=16384 -timeout=120 \
      -print_final_stats=1 corpus >log 2>&1 || result="FINDING, see $folder/log"
  } 2>cpu
  read -r user system <cpu
  printf '%-8s %5d CPU s %10d executions  %s\n' "$1" $((user + system)) \
    "$(sed -n 's/^stat::number_of_executed_units: *//p' log)" "$result"
  [ "$result" = ok ]
}

jobs=()
for target in "${targets[@]}"; do
  fuzz_one "$target" &
  jobs+=($!)
done
status=0
for job in "${jobs[@]}"; do wait "$job" || status=1; done
exit $status
