#!/usr/bin/env python3
"""Buries three real driver bugs in 200 lines, reduces them, and races that against C-Vise alone.

C-Vise gets a shell script of plain `clrepro` calls with reduce's guards. It cannot edit host.json, so it starts with
the failing launch alone, and its goal is reduce's size plus the parameters that reduce could drop. It runs as one job,
and is stopped at --cap times reduce's CPU time; the ratio is then a lower bound.
"""
import argparse
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
CASES = {"jump-into-barrier-loop-aborts-compiler": "pocl", "tree-reduction-drops-items": "pocl",
         "butterfly-wrong-after-barrier": "intel"}
MOST_LINES = 25
MOST_SECONDS = 600
CHECKED = """void __ubsan_handle_divrem_overflow_minimal(void) { printf("division by zero\\n"); }
#pragma clang diagnostic warning "-Wall"
#pragma clang diagnostic warning "-Wconditional-uninitialized"
#pragma clang diagnostic ignored "-Wunused"
#pragma clang diagnostic warning "-Wunused-value"
#pragma clang diagnostic ignored "-Wmisleading-indentation"
#include "kernel.cl"
"""
CHECKED_OPTIONS = (" -cl-opt-disable -fsanitize=integer-divide-by-zero -fsanitize-recover=integer-divide-by-zero"
                   " -fsanitize-minimal-runtime")
# A limit on CPU time ends endless loops whatever the machine's load.
TEST = """#!/bin/sh
cp -r {template}/* . || exit 1
for check in DATA_RACES UNINITIALIZED; do
  (ulimit -t 3; env OCLGRIND_$check=1 OCLGRIND_UNIFORM_WRITES=1 {clrepro} run . --variant checked --icd {oclgrind} \\
     --json > checked.json) || exit 1
  grep -qE 'warning:|Kernel:|division by zero' checked.json && exit 1
done
cp plain.json host.json
{clrepro} bless . --force --icd {oclgrind} {blessing} || exit 1
{clrepro} run . --icd {suspect} --json | grep -qF {signature} || exit 1
"""
CONTROLS = """cp controls.json host.json
{clrepro} run . --variant unoptimised --icd {suspect} || exit 1
grep -qE 'float|double' kernel.cl || exit 0
! {clrepro} run . --variant strict --icd {suspect}
"""


def tokens_in(text: str) -> int:
    text = re.sub(r"//[^\n]*|/\*.*?\*/", "", text, flags=re.S)
    return len(re.findall(r"\d[\w.]*|\w+|<<=|>>=|<<|>>|\+\+|--|&&|\|\||->|[-+*/%&|^<>=!]=|\S", text))


def parameter_tokens(case: Path, kernel: str) -> int:
    found = re.search(rf"void {kernel}\(([^)]*)\)", (case / "kernel.cl").read_text())
    return tokens_in(found[1]) if found else 0


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def tree_cpu(process: int) -> float:
    """Of a running process and all below it, ended or not."""
    try:
        ticks = sum(map(int, Path(f"/proc/{process}/stat").read_text().rsplit(")", 1)[1].split()[11:15]))
        children = [int(word) for task in Path(f"/proc/{process}/task").iterdir()
                    for word in (task / "children").read_text().split()]
    except OSError:
        return 0
    return ticks / os.sysconf("SC_CLK_TCK") + sum(map(tree_cpu, children))


def clrepro_json(options: argparse.Namespace, *arguments: object) -> Any:
    result = subprocess.run([options.clrepro, *map(str, arguments), "--json"], capture_output=True, text=True)
    document = json.loads(result.stdout)
    return sys.exit(document["error"]) if "error" in document else document


def write_test(options: argparse.Namespace, buried: Path, kernel: str, reduced: Any, suspect: str) -> Path:
    host = json.loads((buried / "host.json").read_text())
    host["steps"] = [step for step in host["steps"] if step.get("kernel") == kernel]
    host["memory"] = {name: memory for name, memory in host["memory"].items() if name in host["steps"][0]["args"]}
    host["memory"]["seeds"]["init"] = {"range": [0, 1]}
    template = buried.parent / "template"
    shutil.copytree(buried, template, ignore=shutil.ignore_patterns("kernel.cl", "expected.json"))
    checked = {"/program": {"source": "checked.cl", "options": CHECKED_OPTIONS}}
    controls = {"unoptimised": {"/program/options": "-cl-opt-disable"}, "strict": {"/program/source": "strict.cl"}}
    for name, text in {"checked.cl": CHECKED, "strict.cl": '#pragma OPENCL FP_CONTRACT OFF\n#include "kernel.cl"\n',
                       "host.json": json.dumps({**host, "variants": {"checked": checked}}),
                       "plain.json": json.dumps(host),
                       "controls.json": json.dumps({**host, "variants": controls})}.items():
        (template / name).write_text(text)
    is_mismatch = reduced["outcome"] == "mismatch"
    words = {"template": template, "clrepro": options.clrepro, "oclgrind": options.oclgrind, "suspect": suspect,
             "signature": json.dumps(reduced["signature"])}
    wrong = reduced["signature"].rsplit(":", 1)[1]
    blessing = f"--memory {wrong}" if is_mismatch else ""
    if is_mismatch and host["memory"][wrong]["type"] in ("float", "double"):
        blessing += " --ulp 64 --abs 1e-9"
    script = buried.parent / "test.sh"
    script.write_text((TEST + (CONTROLS if is_mismatch else "")).format(
        blessing=blessing, **{key: shlex.quote(str(word)) for key, word in words.items()}))
    script.chmod(0o755)
    return script


def run_cvise(options: argparse.Namespace, script: Path, source: Path, goal: int, cap: float) -> tuple[float, int]:
    """Its CPU seconds, and the tokens that were left."""
    folder = script.parent / "cvise"
    (folder / "tmp").mkdir(parents=True)
    kernel = Path(shutil.copy(source, folder))
    command = ["nice", "-n", str(options.nice), "cvise", "--n", "1", "--tidy", "--skip-key-off",
               str(script), kernel.name]
    cpu, tokens = 0.0, tokens_in(kernel.read_text())
    with (folder / "log").open("w") as log, subprocess.Popen(
            command, cwd=folder, stdin=subprocess.DEVNULL, stdout=log, stderr=log, start_new_session=True,
            env={**os.environ, "TMPDIR": str(folder / "tmp")}) as process:
        try:
            while process.poll() is None and tokens > goal and cpu < cap:
                time.sleep(1)
                cpu = max(cpu, tree_cpu(process.pid))
                tokens = tokens_in(kernel.read_text()) or tokens
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)
    if tokens == tokens_in(source.read_text()) and cpu < cap:
        sys.exit("C-Vise reduced nothing:\n" + (folder / "log").read_text())
    return cpu, tokens


def measure(options: argparse.Namespace, name: str, folder: Path) -> bool:
    suspect = getattr(options, CASES[name])
    buried, small = folder / "buried", folder / "small"
    subprocess.run([ROOT / "scripts/bury-case.py", ROOT / "cases/archive" / name, buried], check=True)
    wall, cpu = time.monotonic(), children_cpu()
    reduced = clrepro_json(options, "reduce", buried, "-o", small, "--icd", suspect, "-j", 2)
    wall, cpu = time.monotonic() - wall, children_cpu() - cpu
    original = clrepro_json(options, "run", ROOT / "cases/archive" / name, "--variant", "base", "--icd", suspect)
    there, reference = clrepro_json(options, "run", small, "--icd", suspect, "--icd", options.oclgrind)["runs"]
    after = reduced["after"]
    is_met = (after["lines"] <= MOST_LINES and after["steps"] == 1 and wall <= MOST_SECONDS
              and there["signature"] == original["runs"][0]["signature"] and reference["outcome"] == "pass")
    print(f"{name}: {reduced['before']['lines']} lines to {after['lines']} ({after['tokens']} tokens), "
          f"{after['steps']} step, {there['outcome']} there, {reference['outcome']} on Oclgrind: "
          f"{'met' if is_met else 'NOT MET'}\n  reduce: {wall:.0f} s wall, {cpu:.0f} s CPU, {reduced['tried']} "
          f"candidates; load {os.getloadavg()[0]:.1f}\n{(small / 'kernel.cl').read_text()}", flush=True)
    if options.cap > 0:
        kernel = json.loads((small / "host.json").read_text())["steps"][0]["kernel"]
        goal = (tokens_in((small / "kernel.cl").read_text()) + parameter_tokens(buried, kernel)
                - parameter_tokens(small, kernel))
        script = write_test(options, buried, kernel, reduced, suspect)
        theirs, tokens = run_cvise(options, script, buried / "kernel.cl", goal, options.cap * cpu)
        print(f"  C-Vise alone: {tokens} tokens (goal {goal}) after {theirs:.0f} s CPU; load {os.getloadavg()[0]:.1f}\n"
              f"  ratio: {'' if tokens <= goal else 'over '}{theirs / cpu:.1f}x CPU", flush=True)
    return is_met


def absolute(path: str) -> str:
    return os.path.abspath(path)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("cases", nargs="*", default=list(CASES), metavar="CASE", help="by default all three")
    parser.add_argument("--clrepro", type=absolute, default=str(ROOT / "build/bin/clrepro"))
    parser.add_argument("--pocl", type=absolute, default="/etc/OpenCL/vendors/pocl.icd", help="PoCL 3.1")
    added = (Path.home() / ".cache/clrepro-drivers").glob("intel*/etc/OpenCL/vendors")
    parser.add_argument("--intel", type=absolute, default=str(max(added, default="intel")))
    parser.add_argument("--oclgrind", type=absolute, default="/usr/lib/oclgrind/liboclgrind-rt-icd.so")
    parser.add_argument("--cap", type=float, default=4, help="0 leaves C-Vise out")
    parser.add_argument("--nice", type=int, default=10, help="for C-Vise")
    options = parser.parse_args()
    all_met = True
    for name in options.cases:
        if name not in CASES:
            parser.error(f"{name} is not one of {', '.join(CASES)}")
        with tempfile.TemporaryDirectory() as folder:
            all_met &= measure(options, name, Path(folder))
    sys.exit(0 if all_met else 1)


if __name__ == "__main__":
    main()
