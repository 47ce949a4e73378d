#!/usr/bin/env python3
"""Buries a case with one launch in 200 lines of live and dead code, with extra steps and buffers.

Usage: bury-case.py CASE OUTPUT [SEED]

The failing kernel starts with noise, whose result is added to every store to the checked memory. That result is 0,
which no compiler can know, so the expected values hold. One launch prepares the noise and another uses it.
"""
import json
import random
import re
import shutil
import sys
from pathlib import Path
from typing import Any

LINES = 200
NOISE = 256


def read_json(path: Path) -> Any:
    return json.loads(re.sub(r'("(?:\\.|[^"\\])*")|//[^\n]*|/\*.*?\*/', lambda found: found[1] or "", path.read_text(),
                             flags=re.S))


def expression(dice: random.Random, names: list[str], helpers: list[str]) -> str:
    left, right = dice.sample(names, 2)
    forms = [f"({left} * {dice.randrange(3, 99)}u) ^ {right}", f"rotate({left}, {dice.randrange(1, 31)}u) + {right}",
             f"({left} >> {dice.randrange(1, 9)}) + (TABLE[{right} & 7u] | SALT)",
             f"{left} > {right} ? {left} - {dice.randrange(99)}u : MINGLE({left}, {right})"]
    return dice.choice(forms + [f"{helper}({left}, {right})" for helper in helpers[-2:]])


def statement(dice: random.Random, names: list[str], helpers: list[str], may_loop: bool = True) -> list[str]:
    target, value = dice.choice(names), expression(dice, names, helpers)
    forms = [
        [f"    {target} += {value};"],
        [f"    {target} ^= {value};"],
        [f"    if ({dice.choice(names)} & {dice.randrange(1, 16)}u) {{", f"        {target} = {value};", "    }"],
        [f"    for (uint turn = 0; turn < {dice.randrange(2, 5)}u; turn++)", f"        {target} += turn + ({value});"]]
    return dice.choice(forms if may_loop else forms[:-1])


def helper(dice: random.Random, name: str, callees: list[str]) -> list[str]:
    body = [line for _ in range(3) for line in statement(dice, ["x", "y"], callees)]
    return [f"// Stirs two numbers, in the manner of {name}.", f"uint {name}(uint x, uint y)", "{", *body,
            "    return x ^ y;", "}"]


def with_noise(source: str, kernel: str, checked: list[str], dice: random.Random, helpers: list[str]) -> list[str]:
    """The kernel's body must have its braces on lines of their own."""
    source = re.sub(rf"(void {kernel}\([^)]*)\)", r"\1, global const uint *seeds, global uint *trace)", source)
    source = re.sub(rf"\b((?:{'|'.join(checked)})\[[^]]*\] \+?= [^;]*);", r"\1 + (int)(na & mask);", source)
    names = ["na", "nb", "nc"]
    lines: list[str] = []
    inside = False
    for line in source.splitlines():
        if inside and line == "}":
            lines.append("    trace[get_global_id(0)] = na + nb + nc;")
            inside = False
        lines.append(line)
        if line == "{":
            inside = True
            lines += ["    uint mask = seeds[0], na = seeds[get_global_id(0)];", "    uint nb = na + 17u, nc = SALT;"]
            # A loop here would turn one of the faults, a failed assertion, into another crash.
            lines += [noise for _ in range(10) for noise in statement(dice, names, helpers, may_loop=False)]
    return lines


def bury(case: Path, output: Path, seed: int) -> None:
    dice = random.Random(seed)
    host = read_json(case / "host.json")
    launch = host["steps"][0]
    live = [f"stir{number}" for number in range(4)]
    head = ["#define SALT 0x9E3779B9u", "#define MINGLE(a, b) (((a) << 3) ^ ((b) >> 2))",
            "constant uint TABLE[8] = {3, 1, 4, 1, 5, 9, 2, 6};", "typedef struct { uint low, high; } Pair;"]
    for number, name in enumerate(live):
        head += helper(dice, name, live[:number][:1])
    checked = list(read_json(case / "expected.json")["memory"])
    body = with_noise((case / "kernel.cl").read_text(), launch["kernel"], checked, dice, live)
    tail = ["kernel void sow(global uint *seeds)", "{", "    uint at = get_global_id(0);",
            "    seeds[at] = at * stir1(at, SALT);", "}",
            "kernel void digest(global const uint *trace, global uint *summary)", "{",
            "    Pair pair = {trace[get_global_id(0)], SALT};",
            "    summary[get_global_id(0)] = stir2(pair.low, pair.high);", "}"]
    while len(head + body + tail) < LINES:
        head += helper(dice, f"spare{len(head)}", live)

    host.pop("variants", None)
    host["program"]["options"] += " -DVERBOSE=0 -DTUNING=3"
    host["memory"].update({"seeds": {"type": "uint", "count": NOISE},
                           "trace": {"type": "uint", "count": NOISE, "init": {"fill": 0}},
                           "summary": {"type": "uint", "count": NOISE}, "backup": {"type": "uint", "count": NOISE},
                           "spare": {"type": "float", "count": 4096, "init": {"range": [0, 0.5]}}})
    launch["args"] += ["seeds", "trace"]
    host["steps"] = [{"fill": "backup", "value": 5}, {"kernel": "sow", "global": [NOISE], "args": ["seeds"]},
                     {"copy": "seeds", "to": "backup"}, launch,
                     {"kernel": "digest", "global": [NOISE], "args": ["trace", "summary"]},
                     {"write": "spare", "data": {"values": [1, 2, 3]}}]
    shutil.copytree(case, output)
    (output / "kernel.cl").write_text("\n".join(head + body + tail) + "\n")
    (output / "host.json").write_text(json.dumps(host, indent=1))


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    bury(Path(sys.argv[1]), Path(sys.argv[2]), int(sys.argv[3]) if len(sys.argv) > 3 else 1)
