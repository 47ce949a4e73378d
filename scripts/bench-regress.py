#!/usr/bin/env python3
"""Measures `regress`, each figure as a ratio within one run. Kernel caches are off on both sides.

  small    small distinct cases in warm workers, against a process for each (--isolate)
  piglit   every tenth of piglit's files, against cl-program-tester; also checks that every outcome agrees
  scale    time per case and the parent's memory, for 1,000 and 10,000 cases
"""
import argparse
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Callable, TypeVar

Result = TypeVar("Result")
ROOT = Path(__file__).resolve().parents[1]
PIGLIT_FOLDERS = ["generated_tests/cl", "tests/cl/program"]


@dataclass
class Cost:
    wall: float = 0
    cpu: float = 0

    def measure(self, work: Callable[[], Result]) -> Result:
        def cpu_so_far() -> float:
            usage = resource.getrusage(resource.RUSAGE_CHILDREN)
            return usage.ru_utime + usage.ru_stime

        wall, cpu = time.monotonic(), cpu_so_far()
        result = work()
        self.wall += time.monotonic() - wall
        self.cpu += cpu_so_far() - cpu
        return result


def print_ratio(name: str, theirs: Cost, ours: Cost) -> None:
    print(f"{name}: {theirs.wall:.1f} s wall, {theirs.cpu:.1f} s CPU")
    print(f"regress: {ours.wall:.1f} s wall, {ours.cpu:.1f} s CPU")
    print(f"ratio: {theirs.wall / ours.wall:.2f}x wall, {theirs.cpu / ours.cpu:.2f}x CPU")


def regress_command(options: argparse.Namespace, archive: Path) -> list[str]:
    return [options.clrepro, "regress", str(archive), "--icd", options.icd, "-j", str(options.jobs), "--json",
            "-o", f"{archive}.jsonl"]


def regress(options: argparse.Namespace, archive: Path, *more: str) -> list[dict[str, Any]]:
    done = subprocess.run([*regress_command(options, archive), *more], capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1):
        sys.exit(done.stderr)
    return list(json.loads(done.stdout)["runs"])


def write_small_cases(archive: Path, count: int) -> None:
    for number in range(count):
        folder = archive / f"case-{number:05}"
        folder.mkdir(parents=True)
        (folder / "kernel.cl").write_text(
            f"kernel void k{number}(global const int *in, global int *out) {{\n"
            f"  size_t i = get_global_id(0);\n  out[i] = in[i] * {number + 2} + {number};\n}}\n")
        (folder / "host.json").write_text(json.dumps({
            "memory": {"in": {"type": "int", "count": 64, "init": {"range": [0, 1]}},
                       "out": {"type": "int", "count": 64}},
            "steps": [{"kernel": f"k{number}", "global": [64], "args": ["in", "out"]}]}))
        (folder / "expected.json").write_text(json.dumps({"memory": {"out": {"range": [number, number + 2]}}}))


def expect_passes(runs: list[dict[str, Any]], count: int) -> None:
    if [run["status"] for run in runs] != ["pass"] * count:
        sys.exit(f"not all {count} cases passed, so the times mean nothing")


def bench_small(options: argparse.Namespace, scratch: Path) -> None:
    archive = scratch / "small"
    write_small_cases(archive, options.cases)
    warm, isolated = Cost(), Cost()
    # The warm run lies between the halves of the other, so that a drift in the machine's load hits both alike.
    first = isolated.measure(lambda: regress(options, archive, "--isolate", "--shard", "1/2"))
    expect_passes(warm.measure(lambda: regress(options, archive)), options.cases)
    second = isolated.measure(lambda: regress(options, archive, "--isolate", "--shard", "2/2"))
    expect_passes(first + second, options.cases)
    print_ratio("a process for each", isolated, warm)


def run_tester(options: argparse.Namespace, file: Path, scratch: Path) -> tuple[str, list[str]]:
    """The file's result, and those of its tests in order."""
    with tempfile.TemporaryDirectory(dir=scratch) as cache:
        variables = {**os.environ, "OCL_ICD_VENDORS": options.icd, "POCL_KERNEL_CACHE": "0", "POCL_CACHE_DIR": cache,
                     "MESA_SHADER_CACHE_DISABLE": "true", "CUDA_CACHE_DISABLE": "1"}
        output = subprocess.run([options.piglit / "bin/cl-program-tester", file], env=variables, cwd=cache,
                                capture_output=True, text=True, errors="replace", check=False).stdout
    whole = re.findall(r'^PIGLIT: {"result": "(\w+)"', output, re.MULTILINE)
    return (whole[0] if whole else "crash"), re.findall(r'^PIGLIT: {"subtest": .*: "(\w+)"}}$', output, re.MULTILINE)


def disagreements(whole: str, tests: list[str], runs: list[dict[str, Any]]) -> list[str]:
    """Our first variant only builds. A test that piglit never reached has the file's result."""
    theirs = ["pass" if tests else whole, *tests]
    theirs += [whole] * (len(runs) - len(theirs))
    if len(theirs) != len(runs):
        return [f"{len(runs)} runs for {len(tests)} tests in {runs[:1]}"]
    words = {"pass": "pass", "unsupported": "skip", "not-run": "not-run"}
    return [f"{run['case']} {run['variant']}: piglit {word}, ours {run['outcome']} {run.get('summary', '')}"
            for word, run in zip(theirs, runs) if words.get(run["outcome"], "fail") != word.replace("crash", "fail")]


def bench_piglit(options: argparse.Namespace, scratch: Path) -> None:
    files = sorted(str(file) for folder in PIGLIT_FOLDERS for file in (options.piglit / folder).rglob("*")
                   if file.suffix in (".cl", ".program_test"))
    sample = [Path(file) for file in files[::options.every]]
    archive = scratch / "piglit"
    names = [f"{number:03}-{file.stem}" for number, file in enumerate(sample)]
    for name, file in zip(names, sample):
        subprocess.run([options.clrepro, "import", file, "-o", archive / name], check=True, capture_output=True)

    def run_testers(part: list[Path]) -> list[tuple[str, list[str]]]:
        with ThreadPoolExecutor(options.jobs) as pool:
            return list(pool.map(lambda file: run_tester(options, file, scratch), part))

    ours, theirs = Cost(), Cost()
    results = theirs.measure(lambda: run_testers(sample[:len(sample) // 2]))
    runs = ours.measure(lambda: regress(options, archive))
    results += theirs.measure(lambda: run_testers(sample[len(sample) // 2:]))
    print_ratio("cl-program-tester", theirs, ours)
    differing = [line for name, (whole, tests) in zip(names, results)
                 for line in disagreements(whole, tests, [run for run in runs if run["case"] == name])]
    print(f"{len(sample)} of {len(files)} files, with {len(runs) - len(sample)} tests;",
          f"{sum(run['status'] == 'new' for run in runs)} runs fail; {len(differing)} outcomes differ")
    if differing:
        sys.exit("\n".join(differing))


def run_watching_memory(command: list[str], output: Path) -> int:
    """The process's own peak in MiB. What wait4 reports would include the workers."""
    peak = 0
    with output.open("w") as sink, subprocess.Popen(command, stdout=sink, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = max(peak, int(found[1]) if found else 0)
            time.sleep(0.02)
    return peak // 1024


def bench_scale(options: argparse.Namespace, scratch: Path) -> None:
    for count in (1000, 10000):
        write_small_cases(scratch / str(count), count)
    for count in (1000, 10000, 1000):
        command = [*regress_command(options, scratch / str(count)), "--html", str(scratch / "matrix.html"),
                   "--junit", str(scratch / "junit.xml")]
        cost = Cost()
        peak = cost.measure(lambda: run_watching_memory(command, scratch / "output"))
        expect_passes(json.loads((scratch / "output").read_text())["runs"], count)
        print(f"{count} cases: {1000 * cost.wall / count:.1f} ms wall and {1000 * cost.cpu / count:.1f} ms CPU each,",
              f"{peak} MiB in the parent", flush=True)


def main() -> None:
    benchmarks = {"small": bench_small, "piglit": bench_piglit, "scale": bench_scale}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("benchmark", choices=benchmarks)
    parser.add_argument("--icd", default="/etc/OpenCL/vendors/pocl.icd", help="an .icd file or a driver's library")
    parser.add_argument("--clrepro", default=str(ROOT / "build/bin/clrepro"))
    parser.add_argument("--jobs", type=int, default=1, help="on both sides")
    parser.add_argument("--cases", type=int, default=200)
    parser.add_argument("--piglit", type=Path, default=Path("/usr/lib/x86_64-linux-gnu/piglit"))
    parser.add_argument("--every", type=int, default=10, help="take every Nth of piglit's files")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks[options.benchmark](options, Path(scratch))


if __name__ == "__main__":
    main()
