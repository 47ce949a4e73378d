#!/usr/bin/env bash
# Installs Intel's CPU runtime and PoCL 7.1 from conda-forge, for this user and without touching the system's drivers.
# They go into CLREPRO_DRIVERS, by default ~/.cache/clrepro-drivers, where the tests look for them.
set -euo pipefail
drivers=${CLREPRO_DRIVERS:-${XDG_CACHE_HOME:-$HOME/.cache}/clrepro-drivers}

# Each has a prefix of its own, as they need different versions of the same libraries.
install_driver() {
  local prefix=$drivers/$1 package=$2 version=$3
  if ! compgen -G "$prefix/conda-meta/$package-$version-*.json" >/dev/null ||
    ! compgen -G "$prefix/etc/OpenCL/vendors/*.icd" >/dev/null; then
    if ! command -v micromamba >/dev/null; then
      echo "This needs micromamba on PATH; its manual, at mamba.readthedocs.io, says how to install it." >&2
      exit 1
    fi
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$package==$version"
  fi
  echo "$package $version: --icd $prefix/etc/OpenCL/vendors"
}

mkdir -p "$drivers"
drivers=$(realpath "$drivers")
install_driver intel intel-opencl-rt 2026.2.0
install_driver pocl pocl-cpu 7.1
