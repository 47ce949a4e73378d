#!/usr/bin/env python3
"""What the capture layer adds to a small launch, in CPU time and, with valgrind, in instructions.

Usage: bench-capture.py BUILD [ICD]; BUILD is configured with -DCLREPRO_BUILD_TESTS=ON.
"""
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

ROUNDS = 7
COUNTED_LAUNCHES = 2000


def prefixes(build: Path, folder: str) -> dict[str, list[str]]:
    """The commands to put before the application. A captured launch is one of a range that is not replayed."""
    capture = [str(build / "bin/clrepro"), "capture", "-o", folder]
    return {"plain": [], "watched": [*capture, "--"], "not chosen": [*capture, "--launch", "999999999", "--"],
            "--once": [*capture, "--once", "--"], "captured": [*capture, "--launch", "2-999999999", "--"]}


def run(prefix: list[str], application: list[str]) -> str:
    # The shell removes the journals before clrepro reads them, for making cases is not what is measured.
    tidy = ["sh", "-c", '"$@"; [ -z "$CLREPRO_CAPTURE_FOLDER" ] || rm "$CLREPRO_CAPTURE_FOLDER"/*.journal', "sh"]
    return subprocess.run([*prefix, *tidy, *application], capture_output=True, text=True).stdout


def instructions(prefix: list[str], loop: str, folder: str) -> float:
    """For one launch, on the thread that enqueues it."""
    profile = f"{folder}/profile"
    run(prefix, ["valgrind", "--tool=callgrind", "--toggle-collect=batch*", "--compress-strings=no",
                 f"--callgrind-out-file={profile}", loop, "1", str(COUNTED_LAUNCHES)])
    total = re.search(r"^(?:summary|totals): (\d+)", Path(profile).read_text(), re.MULTILINE)
    return int(total[1]) / COUNTED_LAUNCHES if total else float("nan")


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    os.environ["OCL_ICD_VENDORS"] = sys.argv[2] if len(sys.argv) > 2 else "/etc/OpenCL/vendors/pocl.icd"
    loop = str(build / "tests/launch-loop")
    with tempfile.TemporaryDirectory() as folder:
        modes = prefixes(build, folder)
        times: dict[str, list[float]] = {mode: [] for mode in modes}
        for _ in range(ROUNDS):  # in turns, so that a change in the machine's load meets them all
            for mode, prefix in modes.items():
                batches = "10" if mode in ("--once", "captured") else "200"
                times[mode] += [float(line) for line in run(prefix, [loop, batches, "500"]).split()]
        plain = statistics.median(times["plain"])
        print(f"{'':12}{'CPU us':>8}{'ratio':>8}   quartiles")
        for mode, samples in times.items():
            low, median, high = statistics.quantiles(samples)
            print(f"{mode:12}{median:8.2f}{median / plain:8.2f}   {low:.2f} to {high:.2f}", flush=True)
        if shutil.which("valgrind"):
            counts = {mode: instructions(modes[mode], loop, folder) for mode in ("plain", "watched", "not chosen")}
            print("\ninstructions for one launch, on the application's thread alone")
            for mode, count in counts.items():
                print(f"{mode:12}{count:8.0f}{count / counts['plain']:8.2f}")


if __name__ == "__main__":
    main()
