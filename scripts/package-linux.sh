#!/usr/bin/env bash
# Writes a tarball that runs from any folder on x86-64 Linux with glibc 2.28 or later. Usage: scripts/package-linux.sh DIR
# It needs Debian 12 and micromamba. The libraries are kept in ~/.cache/clrepro-linux, and the build in build-portable.
set -euo pipefail
[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2 && exit 2; }
output=$(realpath -m "$1")
cd "$(dirname "$0")/.."
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/clrepro-linux

scripts/install-packages.sh build checker
scripts/linux-libraries.sh "$prefix" build-portable
cmake --build build-portable --target clrepro --parallel "$(nproc)"

name=clrepro-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build-portable/CMakeCache.txt)-linux-x86_64
stage=$PWD/build-portable/package/$name
helpers=$stage/libexec/clrepro
rm -rf "$stage"
cmake --install build-portable --prefix "$stage" >/dev/null
strip "$stage/bin/clrepro"

# Only clrepro itself finds these, and it loads no driver. So they shadow nothing that a driver needs.
mkdir -p "$stage/lib/clrepro" "$helpers/loader"
LD_LIBRARY_PATH=$prefix/lib ldd "$stage/bin/clrepro" | awk -v prefix="$prefix/" 'index($3, prefix) == 1 {print $3}' |
  xargs cp -L -t "$stage/lib/clrepro"
strip --strip-unneeded "$stage"/lib/clrepro/{libstdc++,libgcc_s}.*
# shellcheck disable=SC2016  # the dynamic linker expands it
"$prefix/bin/patchelf" --set-rpath '$ORIGIN/../lib/clrepro' "$stage/bin/clrepro"
for helper in "$helpers"/*clrepro*; do "$prefix/bin/patchelf" --remove-rpath "$helper"; done
cp -L "$prefix/lib/libOpenCL.so.1" "$helpers/loader"
"$prefix/bin/patchelf" --remove-rpath "$helpers/loader/libOpenCL.so.1"

if objdump -p "$helpers"/*clrepro* | grep NEEDED | grep -vE 'ld-linux|lib(c|m|dl|rt|pthread|OpenCL)\.so'; then
  echo "The worker or a layer needs that library, and would bring it into a driver's process." >&2 && exit 1
fi
newest=$(find "$stage"/{bin,lib,libexec} -type f -exec objdump -T {} + | grep -o 'GLIBC_2\.[0-9]*' | sort -V | tail -1)
[ "${newest#GLIBC_2.}" -le 28 ] || { echo "A file of the package needs $newest." >&2 && exit 1; }
scripts/copy-licences.py "$prefix" "$stage/share/doc/clrepro/licences" "$stage"/lib/clrepro/* "$helpers"/loader/* \
  json.hpp CLI.hpp libSPIRV-Tools.a
# `drivers add checker` gets clang and LLVM from conda-forge, which has no libclc.
cp -L /usr/lib/clc/nvptx64--.bc "$helpers/libclc.bc"
for package in libkainjow-mustache-dev libboost-context-dev libclc-15; do
  cp "/usr/share/doc/$package/copyright" "$stage/share/doc/clrepro/licences/$package.txt"
done

mkdir -p "$output"
tar -C "$stage/.." --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"
echo "Wrote $output/$name.tar.gz"
