#!/usr/bin/env python3
"""Runs clang-tidy on the C and C++ files below some folders. Usage: tidy.py BUILD FOLDER...

Parsing the libraries' headers is nearly all of the time, so the C++ files of a folder are checked as one unit.
CLANG_TIDY names the program.
"""
import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CLANG_TIDY = os.environ.get("CLANG_TIDY", "clang-tidy")
PARSING_FLAGS = ("-D", "-I", "-std=")


def flags_by_source(build: Path, for_own_compiler: bool = False) -> dict[Path, list[str]]:
    """The flags that affect parsing, for each source that the build compiles, alone or in a unity file."""
    # Warnings and precompiled headers fit only the build's own compiler, with the flags of the build.
    starts = (*PARSING_FLAGS, "-O", "-f", "-W", "-pthread", "-include") if for_own_compiler else PARSING_FLAGS
    found = {}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        words = shlex.split(entry["command"])
        flags = [word for before, word in zip(words, words[1:])
                 if word.startswith((*starts, "-isystem")) or before == "-isystem"
                 or (before == "-include" and for_own_compiler)]
        file = Path(entry["file"])
        sources = re.findall(r'#include "(.*)"', file.read_text()) if file.parent.name == "Unity" else [file]
        found.update({Path(source).resolve(): flags for source in sources})
    return found


def windows_flags(headers: Path) -> list[str]:
    """For what only MinGW builds. Of the system's headers, it must see these libraries and nothing else."""
    for library in ("fmt", "CL"):
        (headers / library).symlink_to(f"/usr/include/{library}")
    own = max(Path("/usr/lib/gcc/x86_64-w64-mingw32").glob("*-posix")) / "include/c++"
    return ["--target=x86_64-w64-mingw32", "-std=c++20", f"-I{ROOT / 'src'}", "-DWIN32_LEAN_AND_MEAN", "-DNOGDI",
            "-DCL_TARGET_OPENCL_VERSION=300", "-D__CPUID_H",  # Clang's cpuid.h clashes with MinGW's intrinsics
            *(f"-isystem{path}" for path in (headers, own, own / "x86_64-w64-mingw32"))]


def check(sources: list[Path], flags: list[str]) -> bool:
    with tempfile.NamedTemporaryFile("w", suffix=sources[0].suffix) as unit:
        unit.writelines(f'#include "{source}"\n' for source in sources)
        unit.flush()
        result = subprocess.run([CLANG_TIDY, "--quiet", f"--config-file={ROOT / '.clang-tidy'}", unit.name, "--",
                                 *flags], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        print(result.stdout, flush=True)
    return result.returncode == 0


def main() -> int:
    flags = flags_by_source(Path(sys.argv[1]))
    sources = sorted(path.resolve() for folder in sys.argv[2:] for path in Path(folder).rglob("*")
                     if path.suffix in (".c", ".cpp"))
    headers = tempfile.TemporaryDirectory()
    if of_windows := [source for source in sources if source.parent.name == "windows" and source.suffix == ".cpp"]:
        flags.update(dict.fromkeys(of_windows, windows_flags(Path(headers.name))))
    units: dict[Path, list[Path]] = {}
    for source in sources:
        if source in flags:
            alone = source.suffix == ".c" or re.search(r"\bint main\(|DOCTEST_CONFIG_IMPLEMENT", source.read_text())
            units.setdefault(source if alone else source.parent, []).append(source)
    unbuilt = [source for source in sources if source.suffix == ".cpp" and source not in flags]
    for source in unbuilt:
        print(f"{source} is not in the build, so it cannot be checked; configure with -DCLREPRO_BUILD_TESTS=ON")
    with ThreadPoolExecutor(int(os.environ.get("CLREPRO_JOBS") or len(os.sched_getaffinity(0)))) as pool:
        passed = list(pool.map(lambda unit: check(unit, flags[unit[0]]), sorted(units.values(), key=len)[::-1]))
    return 0 if all(passed) and not unbuilt else 1


if __name__ == "__main__":
    sys.exit(main())
