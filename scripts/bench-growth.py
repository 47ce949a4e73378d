#!/usr/bin/env python3
"""How time and memory grow when one dimension of the input is ten times as large. The target is at most 13 times.

Usage: bench-growth.py BUILD. Debian: time
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Callable

KERNEL = "kernel void k(global int *data) { data[get_global_id(0)] += 1; }\n"
LAUNCH = {"kernel": "k", "global": [8], "args": ["data"]}
Arguments = list[str | Path]


def shown_case(folder: Path, files: dict[str, str], **host: object) -> Arguments:
    (folder / "case").mkdir()
    whole: dict[str, object] = {"memory": {"data": {"type": "int", "count": 8}}, "steps": [LAUNCH], **host}
    for name, text in {"kernel.cl": KERNEL, "host.json": json.dumps(whole), **files}.items():
        (folder / "case" / name).write_text(text)
    subprocess.run([CLREPRO, "pack", "case", "--no-run", "-o", "b.zip"], cwd=folder, check=True, capture_output=True)
    return ["show", "b.zip"]


def memory_of(count: int, init: object) -> dict[str, object]:
    return {"data": {"type": "int", "count": count, "init": init}}


def imported(folder: Path, name: str, text: str) -> Arguments:
    (folder / name).write_text(text)
    return ["import", name, "-o", "case"]


def from_file(name: str, line: str) -> Callable[[Path, int], Arguments]:
    return lambda folder, size: shown_case(folder, {name: "".join(line.format(index) for index in range(size))},
                                           memory=memory_of(size, {"file": name}))


DIMENSIONS: dict[str, tuple[int, Callable[[Path, int], Arguments]]] = {
    "steps": (5000, lambda folder, size: shown_case(folder, {}, steps=[LAUNCH] * size)),
    "memories": (1000, lambda folder, size: shown_case(
        folder, {}, memory={name: {"type": "int", "count": 8} for name in ["data", *(f"m{n}" for n in range(size))]})),
    "literals on one line": (100_000, lambda folder, size: shown_case(
        folder, {}, memory=memory_of(size, {"values": list(range(size))}))),
    "variants that share a file": (20, lambda folder, size: shown_case(
        folder, {"in.txt": "1\n" * 500_000}, memory=memory_of(500_000, {"file": "in.txt"}),
        variants={f"v{index}": {"/program/options": f"-DX={index}"} for index in range(size)})),
    "rows of a table": (200_000, from_file("in.csv", "{}\n")),
    "printed elements": (100_000, from_file("in.txt", "out[{0}] = {0}\n")),
    "lines of a kernel": (20_000, lambda folder, size: shown_case(
        folder, {"kernel.cl": "".join(f"constant int c{index} = 1;\n" for index in range(size)) + KERNEL})),
    "lines of a post": (2000, lambda folder, size: imported(
        folder, "post.md", "It gives the wrong sum on my card, and I do not know why.\n" * size + KERNEL)),
    "lines of host code": (2000, lambda folder, size: imported(
        folder, "host.c", f"const char *text = {json.dumps(KERNEL)};\nint main() {{\n" +
        "".join(f"int n{index} = {index} * 2;\n" for index in range(size)) + "clFinish(queue); clCreateKernel(p); }")),
}


def cost(make: Callable[[Path, int], Arguments], size: int) -> tuple[float, float]:
    """CPU seconds, and the peak in MiB."""
    with tempfile.TemporaryDirectory() as folder:
        said = subprocess.run(["time", "-f", "%U %S %M", CLREPRO, *make(Path(folder), size)], cwd=folder, check=True,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True).stderr
    user, system, peak = map(float, said.split()[-3:])
    return max(user + system, 0.01), peak / 1024


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    CLREPRO = Path(sys.argv[1]).resolve() / "bin/clrepro"
    print(f"{'':28}{'size':>8}{'s':>7}{'at 10x':>8}{'ratio':>7}{'MiB':>7}{'at 10x':>8}{'ratio':>7}")
    for title, (small, maker) in DIMENSIONS.items():
        (seconds, mib), (more_seconds, more_mib) = cost(maker, small), cost(maker, 10 * small)
        print(f"{title:28}{small:8}{seconds:7.2f}{more_seconds:8.2f}{more_seconds / seconds:7.1f}"
              f"{mib:7.0f}{more_mib:8.0f}{more_mib / mib:7.1f}", flush=True)
