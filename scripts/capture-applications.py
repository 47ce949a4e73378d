#!/usr/bin/env python3
"""Captures seven real applications with --all, and counts the kernels that replay to the same bytes.

Usage: capture-applications.py CLREPRO ICD OTHER_ICD [APPLICATION...]
Each bundle is also run on the other driver, and once more with its kernel emptied, which must fail.
Debian: clpeak clblast-tests clfft-client hashcat ffmpeg python3-pyopencl python3-opencv
"""
import json
import os
import shlex
import subprocess
import sys
import tempfile
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any

APPS = Path(__file__).resolve().parents[1] / "tests" / "apps"
APPLICATIONS = {
    "clpeak": "clpeak --kernel-latency",
    "clblast": "clblast_test_xdot -q",
    "clfft": "clFFT-client -c -x 243 -p 1",
    "hashcat": "hashcat -b -m 0 -D 1 -w 1 --quiet",
    "ffmpeg": "ffmpeg -v error -nostdin -init_hw_device opencl=d:0.0 -filter_hw_device d -f lavfi"
              " -i testsrc=s=320x240:d=0.2 -vf format=yuv420p,hwupload,unsharp_opencl,hwdownload,format=yuv420p"
              " -f md5 -",
    "pyopencl": f"/usr/bin/python3 {shlex.quote(str(APPS / 'pyopencl_app.py'))}",
    "opencv": f"/usr/bin/python3 {shlex.quote(str(APPS / 'opencv_app.py'))}",
}
COLUMNS = ["kernels", "same bytes", "fails emptied", "runs on other"]


def json_of(command: list[str]) -> Any:
    result = subprocess.run(command, capture_output=True, text=True, errors="replace", stdin=subprocess.DEVNULL,
                            env={**os.environ, "OPENCV_OPENCL_DEVICE": ":CPU:0"})
    if not result.stdout:
        sys.exit(f"{shlex.join(command)} failed:\n{result.stderr}")
    return json.loads(result.stdout)


def preloads(icd: Path, application: str) -> list[str]:
    """A driver from its own prefix needs that prefix's libraries, where an application has loaded the system's."""
    libraries = [icd.resolve().parents[3] / "lib" / name for name in ("libstdc++.so.6", "libtbb.so.12")]
    wanted = [str(path) for path in libraries[:2 if application == "opencv" else 1] if path.is_file()]
    return ["env", "LD_PRELOAD=" + ":".join(wanted)] if wanted else []


def emptied(bundle: Path) -> Path:
    """The bundle's case without its launches, which is what an empty kernel amounts to."""
    with zipfile.ZipFile(bundle) as archive:
        archive.extractall(bundle.with_suffix(""))
    case = next(bundle.with_suffix("").glob("*/case"))
    host = json.loads((case / "host.json").read_text())
    (case / "empty.cl").write_text("kernel void empty(global int *unused) {}\n")
    host.update(program={"source": "empty.cl"}, steps=[{"kernel": "empty", "global": [1], "args": [None]}])
    (case / "host.json").write_text(json.dumps(host))
    return case


def measure(clrepro: str, icd: str, other: str, application: str) -> Counter[str]:
    run = [clrepro, "run", "--json", "--timeout", "600"]
    with tempfile.TemporaryDirectory() as folder:
        found = json_of([clrepro, "capture", "--json", "--all", "-o", folder, "--icd", icd, "--",
                         *preloads(Path(icd), application), *shlex.split(APPLICATIONS[application])])
        counts = Counter({"kernels": len(found["kernels"])})
        remarks = [f"{entry['subject']}: {entry['reason']}" for entry in found["not_captured"]] + found["failures"]
        if found["application"]["exit_code"] != 0 or not found["kernels"]:
            remarks.append(f"the application did not work: {found['application']}")
        for bundle in found["bundles"]:
            if bundle["kernel"] is None:
                continue
            (elsewhere,) = json_of([*run, bundle["path"], "--icd", other])["runs"]
            why = elsewhere.get("reason") or elsewhere["signature"]
            empty = json_of([*run, str(emptied(Path(bundle["path"]))), "--icd", icd])["outcome"]
            for column, holds, otherwise in [
                    ("same bytes", bundle["outcome"] == "pass", bundle["replay"]),
                    ("fails emptied", empty == "mismatch", f"emptied: {empty}"),
                    ("runs on other", elsewhere["outcome"] in ("pass", "mismatch"), f"on the other driver: {why}")]:
                counts[column] += holds
                if not holds:
                    remarks.append(f"{bundle['kernel']}: {otherwise}")
    print(f"{application:10}" + "".join(f"{counts[column]:15}" for column in COLUMNS))
    print("".join(f"  {remark}\n" for remark in remarks), end="", flush=True)
    return counts


def main() -> int:
    if len(sys.argv) < 4 or not set(sys.argv[4:]) <= set(APPLICATIONS):
        sys.exit(f"{__doc__}Applications: {' '.join(APPLICATIONS)}")
    clrepro, icd, other, *chosen = sys.argv[1:]
    print(" " * 10 + "".join(f"{column:>15}" for column in COLUMNS), flush=True)
    each = [measure(clrepro, icd, other, application) for application in chosen or APPLICATIONS]
    total = sum(each, Counter[str]())
    print(f"{'all':10}" + "".join(f"{total[column]:15}" for column in COLUMNS))
    return 0 if all(counts["kernels"] for counts in each) and total["same bytes"] >= 0.95 * total["kernels"] else 1


if __name__ == "__main__":
    sys.exit(main())
