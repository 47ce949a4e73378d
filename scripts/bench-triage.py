#!/usr/bin/env python3
"""Triages the labelled cases with each build in turn. Prints each one's verdicts, and the ratio of their CPU times.

Usage: bench-triage.py BUILD [OLDER_BUILD]
"""
import json
import os
import resource
import statistics
import subprocess
import sys
from collections import Counter
from pathlib import Path

CASES = Path(__file__).resolve().parents[1] / "tests/data/verdicts"
EXTRA = Path(os.environ.get("CLREPRO_DRIVERS", Path.home() / ".cache/clrepro-drivers"))
DRIVERS = {"pocl-3.1": Path("/etc/OpenCL/vendors/pocl.icd"), "rusticl": Path("/etc/OpenCL/vendors/rusticl.icd"),
           "intel-cpu": max(EXTRA.glob("intel*/etc/OpenCL/vendors")),
           "pocl-7.1": max(EXTRA.glob("pocl*/etc/OpenCL/vendors"))}


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def triage(build: str, case: str, tested: str, references: list[str]) -> tuple[str, float]:
    command = [f"{build}/bin/clrepro", "triage", str(CASES / case), "--variant", "base", "--json",
               "--icd", str(DRIVERS[tested])]
    for name in references:
        command += ["--reference-icd", str(DRIVERS[name])]
    before = cpu_of_children()
    result = subprocess.run(command, stdout=subprocess.PIPE, env={**os.environ, "RUSTICL_ENABLE": "llvmpipe"})
    return json.loads(result.stdout).get("verdict", "error"), cpu_of_children() - before


def main() -> None:
    builds = list(dict.fromkeys(sys.argv[1:3]))
    labels = json.loads((CASES / "labels.json").read_text())
    results: dict[str, list[tuple[str, float]]] = {build: [] for build in builds}
    for case, label in labels.items():
        for build in builds:
            results[build].append(triage(build, case, label["suspect"], label["references"]))
    medians = [statistics.median(seconds for _, seconds in results[build]) for build in builds]
    for build, median in zip(builds, medians):
        print(f"{build}: a median of {median:.2f} CPU seconds")
        pairs = Counter((label["truth"], verdict) for label, (verdict, _) in zip(labels.values(), results[build]))
        for (truth, verdict), count in sorted(pairs.items()):
            print(f"  {count:3} labelled {truth}: {verdict}")
    if len(builds) == 2:
        print(f"ratio: {medians[0] / medians[1]:.2f}")


if __name__ == "__main__":
    main()
