#!/usr/bin/env bash
# Checks formatting and runs the linters. Usage: scripts/lint.sh [FOLDER...], such as src/model tests/unit.
# clang-tidy takes its flags from the build folder that scripts/test.sh configures (CLREPRO_BUILD, or build).
set -euo pipefail
cd "$(dirname "$0")/.."
build=${CLREPRO_BUILD:-build}
[ $# -gt 0 ] || set -- src tests scripts templates .ci

# Runs a command on the files in the chosen folders whose names match a pattern, if there are any.
folders=("$@")
on_files() {
  local pattern=$1
  shift
  find "${folders[@]}" -type f -regextype posix-extended -regex "$pattern" -not -path 'tests/data/*' -print0 |
    sort -z | xargs -0 --no-run-if-empty "$@"
}

status=0
on_files '.*\.(c|h|cpp|hpp)' clang-format --dry-run --Werror || status=1
on_files '(.*\.sh|\.ci/.*)' shellcheck || status=1
on_files '.*\.py' flake8 || status=1
on_files '(scripts|src)/.*\.py' mypy --strict --ignore-missing-imports --no-error-summary || status=1
scripts/tidy.py "$build" "$@" || status=1
exit $status
