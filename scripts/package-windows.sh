#!/usr/bin/env bash
# Cross-builds clrepro for 64-bit Windows, and writes a zip that needs no installer. Usage: scripts/package-windows.sh DIR
# It needs Debian 12 and micromamba. The libraries are kept in ~/.cache/clrepro-windows, and the build in build-windows.
set -euo pipefail
[ $# -eq 1 ] || { echo "usage: $0 DIR" >&2 && exit 2; }
output=$(realpath -m "$1")
cd "$(dirname "$0")/.."
prefix=${XDG_CACHE_HOME:-$HOME/.cache}/clrepro-windows
export CLREPRO_WINDOWS_LIBRARIES=$prefix/Library

scripts/install-packages.sh build windows
scripts/windows-libraries.sh "$prefix"
cmake -S . -B build-windows -G Ninja --toolchain "$PWD/scripts/windows-toolchain.cmake" --log-level=WARNING \
  -DCLREPRO_WERROR="${CI:-OFF}"
cmake --build build-windows --target clrepro --parallel "$(nproc)"

name=clrepro-$(sed -n 's/^CMAKE_PROJECT_VERSION:STATIC=//p' build-windows/CMakeCache.txt)-windows-x86_64
stage=$PWD/build-windows/package/$name
rm -rf "$stage"
cmake --install build-windows --prefix "$stage" >/dev/null

# The DLLs that a file names, and theirs. Windows has the others, and from version 10 on also the UCRT.
add_dlls() {
  local dll file
  for dll in $(x86_64-w64-mingw32-objdump -p "$1" | sed -n 's/^\tDLL Name: //p' | grep -viE '^(api-ms-|ucrtbase)'); do
    file=$(find "$prefix/Library/bin" -maxdepth 1 -iname "$dll")
    if [ -n "$file" ] && [ ! -f "$stage/bin/${file##*/}" ]; then
      cp "$file" "$stage/bin"
      add_dlls "$file"
    fi
  done
}
add_dlls "$stage/bin/clrepro.exe"
x86_64-w64-mingw32-strip "$stage/bin/clrepro.exe"
# Its symbols name the frames of a stack. The runtime's DWARF 5 is of no use, and corrupts the heap of Wine's dbghelp.
x86_64-w64-mingw32-strip --strip-debug "$stage/libexec/clrepro/clrepro-worker.exe"
scripts/copy-licences.py "$prefix" "$stage/share/doc/clrepro/licences" "$stage"/bin/*.dll
for package in libzip-dev libre2-dev libfmt-dev spirv-tools nlohmann-json3-dev libcli11-dev libkainjow-mustache-dev; do
  cp "/usr/share/doc/$package/copyright" "$stage/share/doc/clrepro/licences/$package.txt"
done

mkdir -p "$output"
rm -f "$output/$name.zip"
(cd "$stage/.." && zip -qr "$output/$name.zip" "$name")
echo "Wrote $output/$name.zip"
