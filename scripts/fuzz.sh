#!/usr/bin/env bash
# Builds the libFuzzer targets with Clang, and runs each for so much CPU time. Usage: scripts/fuzz.sh [SECONDS [TARGET...]]
# Corpora, logs and findings stay in build-fuzz/fuzz/TARGET; a later run goes on from there.
set -euo pipefail
cd "$(dirname "$0")/.."
seconds=${1:-600}
targets=("${@:2}")

CC=clang CXX=clang++ cmake -S . -B build-fuzz -G Ninja -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS=-O1 \
  -DCLREPRO_BUILD_TESTS=ON -DCLREPRO_FUZZ=ON >/dev/null
cmake --build build-fuzz --target fuzzer
fuzzer=$PWD/build-fuzz/tests/fuzzer
[ ${#targets[@]} -gt 0 ] || mapfile -t targets < <(FUZZ_TARGET='' "$fuzzer")

fuzz_one() {
  local folder=$PWD/build-fuzz/fuzz/$1 result=ok used=0 executions=0 user system count TIMEFORMAT='%0U %0S'
  mkdir -p "$folder/corpus"
  cd "$folder"
  # libFuzzer counts time on the clock, of which a busy machine gives it only a part.
  while [ "$result" = ok ] && [ "$used" -lt "$seconds" ]; do
    {
      time FUZZ_TARGET=$1 FUZZ_CORPUS=corpus nice -n 19 "$fuzzer" -max_total_time=$((seconds - used + 5)) -max_len=16384 \
        -timeout=60 -print_final_stats=1 corpus >log 2>&1 || result="FINDING, see $folder/log"
    } 2>cpu
    read -r user system <cpu
    count=$(sed -n 's/^stat::number_of_executed_units: *//p' log)
    used=$((used + user + system)) executions=$((executions + ${count:-0}))
  done
  printf '%-8s %5d CPU s %10d executions  %s\n' "$1" "$used" "$executions" "$result"
  [ "$result" = ok ]
}

export -f fuzz_one
export fuzzer seconds
# shellcheck disable=SC2016  # the inner shell expands it
printf '%s\n' "${targets[@]}" | xargs -n 1 -P "${CLREPRO_JOBS:-$(nproc)}" bash -c 'fuzz_one "$1"' fuzz
