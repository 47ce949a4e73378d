#!/usr/bin/env bash
# Gathers what tests/system/platform_cross.py needs in PREFIX, unless it is there: Debian's arm64 PoCL in PREFIX/arm64,
# and conda-forge's zig, which links for macOS, in PREFIX/zig. Usage: cross-tools.sh PREFIX
set -euo pipefail
prefix=$(realpath -m "$1")
"$(dirname "$0")/install-packages.sh" arm
[ ! -f "$prefix/complete" ] || exit 0

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work"/{lists,archives}/partial "$prefix/arm64"
touch "$work/status"
# The system's own lists of packages and architectures stay as they are.
apt-get indextargets --format "deb \$(REPO_URI) \$(RELEASE) \$(COMPONENT)" "Identifier: Packages" |
  grep -E '/debian/ ' | sort -u >"$work/sources.list"
apt=(apt-get -qq -o "Dir::Etc::SourceList=$work/sources.list" -o Dir::Etc::SourceParts=- -o "Dir::State::Lists=$work/lists"
  -o "Dir::State::status=$work/status" -o "Dir::Cache=$work" -o APT::Architecture=arm64 -o APT::Architectures=arm64
  -o APT::Sandbox::User=root -o Debug::NoLocking=true)
"${apt[@]}" update
"${apt[@]}" install --download-only --no-install-recommends --yes pocl-opencl-icd ocl-icd-opencl-dev >/dev/null
printf '%s\0' "$work"/archives/*.deb | xargs -0 -P "$(nproc)" -I{} dpkg-deb --extract {} "$prefix/arm64"

[ ! -d "$prefix/zig/conda-meta" ] || rm -rf "$prefix/zig"
micromamba create --yes --prefix "$prefix/zig" --override-channels --channel conda-forge zig >/dev/null
touch "$prefix/complete"
