#!/usr/bin/env python3
"""What it costs to find one wrong launch among many, against the application's own CPU time.

Usage: bench-report.py BUILD [ICD]; BUILD is configured with -DCLREPRO_BUILD_TESTS=ON, and the driver is PoCL 3.1.
"""
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# OpenCL says that a size past the last dimension is 1, and PoCL 3.1 gives 0. No two launches have equal inputs.
KERNEL = "kernel void k(global int *data, int turn) " \
         "{{ data[get_global_id(0)] += get_global_size(turn == {} ? 3 : 2); }}"


def measure(command: list[str], cache: str) -> tuple[float, str]:
    """The CPU seconds of all its processes, and its output."""
    before = os.times()
    result = subprocess.run(command, capture_output=True, text=True, check=True,
                            env={**os.environ, "POCL_CACHE_DIR": cache})
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, result.stdout


def main() -> None:
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    build = Path(sys.argv[1]).resolve()
    os.environ["OCL_ICD_VENDORS"] = sys.argv[2] if len(sys.argv) > 2 else "/etc/OpenCL/vendors/pocl.icd"
    print(f"{'launches':>9}{'wrong':>7}{'app s':>8}{'cached s':>10}{'capture s':>11}{'ratio':>7}{'to cached':>11}"
          f"{'clrepro MiB':>13}{'app MiB':>9}")
    for launches in (10_000, 100_000):
        with tempfile.TemporaryDirectory() as folder:
            application = [str(build / "tests/scenes"), "given", KERNEL.format(launches // 2), "", str(launches)]
            alone, _ = measure(application, folder + "/cache")
            cached, _ = measure(application, folder + "/cache")
            # The shell outlives the application, and then clrepro's peak is that of all the comparing.
            peaks = f'/usr/bin/time -f %M -o {folder}/app "$@"; grep VmHWM /proc/$PPID/status > {folder}/own'
            seconds, output = measure([str(build / "bin/clrepro"), "capture", "--json", "--reference", "checker", "-o",
                                       folder, "--", "sh", "-c", peaks, "sh", *application], folder + "/cache")
            found = json.loads(output)
            if [bundle["launch"] for bundle in found["bundles"]] != [launches // 2]:
                sys.exit(f"the wrong launch was not found: {found}")
            own, app = (int(Path(folder, name).read_text().split()[index]) / 1024
                        for name, index in (("own", 1), ("app", 0)))
            print(f"{launches:9}{launches // 2:7}{alone:8.2f}{cached:10.2f}{seconds:11.2f}{seconds / alone:7.1f}"
                  f"{seconds / cached:11.1f}{own:13.0f}{app:9.0f}", flush=True)


if __name__ == "__main__":
    main()
