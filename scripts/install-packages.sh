#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing. Usage: scripts/install-packages.sh [build] [checker] [test] [windows] [lint]
set -euo pipefail

# The translator must be of LLVM's version. Debian 12 and Ubuntu have 15, and Debian 13 has 19.
llvm=15
if grep -qsx 'VERSION_CODENAME=trixie' /etc/os-release; then llvm=19; fi

build=(build-essential cmake ninja-build pkg-config libfmt-dev nlohmann-json3-dev libcli11-dev libssl-dev libzip-dev
  libdw-dev libdeflate-dev libkainjow-mustache-dev spirv-tools ocl-icd-opencl-dev opencl-clhpp-headers
  spirv-headers libre2-dev libpcre2-dev libicu-dev libxml2-dev libgmime-3.0-dev libboost-context-dev libpng-dev pocl-opencl-icd)
checker=("clang-$llvm" "libclc-$llvm" "llvm-spirv-$llvm")
test=(doctest-dev librapidcheck-dev python3-pytest python3-pytest-xdist python3-numpy python3-jsonschema
  oclgrind cvise mesa-opencl-icd clinfo "llvm-$llvm" clang dpkg-dev file unzip git strace gdb
  gcc-mingw-w64-x86-64 gcc-aarch64-linux-gnu libc6-dev-arm64-cross clfft-client clblast-tests zip p7zip-full
  libze-dev libdebuginfod1 python3-pyopencl "${checker[@]}" intel-opencl-icd)
windows=(g++-mingw-w64-x86-64-posix unicode-data dpkg-dev zip wine wine64)
lint=(clang-format clang-tidy shellcheck flake8 mypy g++-mingw-w64-x86-64-posix)

wanted=()
for group in "${@:-build}"; do
  case $group in
    build) wanted+=("${build[@]}") ;;
    checker) wanted+=("${checker[@]}") ;;
    test) wanted+=("${test[@]}") ;;
    windows) wanted+=("${windows[@]}") ;;
    lint) wanted+=("${lint[@]}") ;;
    *) echo "usage: $0 [build] [checker] [test] [windows] [lint]" >&2 && exit 2 ;;
  esac
done

if ! command -v apt-get >/dev/null; then
  echo "This is not Debian or Ubuntu. Going on in the hope that these have their like here: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
    missing+=("$package")
done
[ ${#missing[@]} -gt 0 ] || exit 0

echo "Installing ${missing[*]}"
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if [ "$(id -u)" -ne 0 ]; then
  command -v sudo >/dev/null || { echo "Installing needs root, and there is no sudo; run $0 as root." >&2 && exit 1; }
  apt=(sudo "${apt[@]}")
fi
# One unreachable source makes the update fail, though the others may have all that is needed.
"${apt[@]}" update || true
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >/dev/null
