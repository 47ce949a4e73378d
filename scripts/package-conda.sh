#!/usr/bin/env bash
# Makes DIR a conda channel that holds clrepro, from the tarball that scripts/package-linux.sh has written there.
# Usage: scripts/package-conda.sh DIR. It needs micromamba.
set -euo pipefail
[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2 && exit 2; }
output=$(realpath -m "$1")
cd "$(dirname "$0")/.."
tools=${XDG_CACHE_HOME:-$HOME/.cache}/clrepro-rattler-build

CLREPRO_VERSION=$(sed -n 's/^project(clrepro VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
export CLREPRO_VERSION CLREPRO_TARBALL=$output/clrepro-$CLREPRO_VERSION-linux-x86_64.tar.gz
[ -f "$CLREPRO_TARBALL" ] || { echo "There is no $CLREPRO_TARBALL; run scripts/package-linux.sh first." >&2 && exit 1; }
[ -x "$tools/bin/rattler-build" ] ||
  micromamba create --yes --prefix "$tools" --override-channels --channel conda-forge rattler-build >/dev/null
"$tools/bin/rattler-build" build --recipe packaging/conda/recipe.yaml --output-dir "$output" --channel conda-forge \
  --compression-threads "$(nproc)" --package-format conda:9
echo "To install it: micromamba create --name clrepro --channel $output clrepro"
