#!/usr/bin/env python3
"""Measures `show` on an inbox against `unzip -t` on the same files, in turns.

The bundles are those of cases/archive on one driver, copied until there are enough.
"""
import argparse
import itertools
import json
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def measure(command: list[str]) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds and peak MiB."""
    start = time.monotonic()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        raise SystemExit(f"{command[0]} failed")
    return time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def fill(inbox: Path, clrepro: str, options: argparse.Namespace) -> None:
    originals = sorted(options.bundles.glob("*.zip")) if options.bundles else []
    for case in [] if originals else sorted((ROOT / "cases/archive").glob("*/host.json")):
        originals.append(inbox.parent / f"{case.parent.name}.zip")
        subprocess.run([clrepro, "pack", case.parent, "--icd", options.icd, "--timeout", "5", "-o", originals[-1]],
                       capture_output=True, check=True)
    for number, original in zip(range(options.count), itertools.cycle(originals)):
        shutil.copy(original, inbox / f"{number:05}.zip")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--icd", default="/etc/OpenCL/vendors/pocl.icd")
    parser.add_argument("--bundles", type=Path, help="copy the zips of this folder, and pack nothing")
    parser.add_argument("--count", type=int, default=1000)
    options = parser.parse_args()
    clrepro = str(options.build.resolve() / "bin/clrepro")
    with tempfile.TemporaryDirectory() as scratch:
        inbox = Path(scratch) / "inbox"
        inbox.mkdir()
        fill(inbox, clrepro, options)
        commands = {"show": [clrepro, "show", str(inbox)], "unzip -t": ["unzip", "-tqq", f"{inbox}/*.zip"]}
        turns = [{name: measure(command) for name, command in commands.items()} for _ in range(3)]
        listed = json.loads(subprocess.run([*commands["show"], "--json"], capture_output=True, check=True).stdout)
    read = sum("error" not in bundle for bundle in listed["bundles"])
    print(f"{read} of {options.count} bundles read, in {len(listed['groups'])} groups")
    for index, kind in enumerate(("wall", "CPU")):
        ours, theirs = (statistics.median(turn[name][index] for turn in turns) for name in commands)
        print(f"{kind}: show {ours:.2f} s, unzip -t {theirs:.2f} s, ratio {ours / theirs:.2f} (target: at most 2)")
    print(f"peak of show: {max(turn['show'][2] for turn in turns):.0f} MiB (target: under 200)")


if __name__ == "__main__":
    main()
