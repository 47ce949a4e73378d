"""Whose bug it is. CLREPRO_FULL_MATRIX=1 triages every cell of the archive's matrix, and not just a few."""
import json
import os
import shutil

import pytest

from support import DRIVER_NAMES, ROOT, bundle_files, need_measured_version

MATRIX = json.loads((ROOT / "cases/archive/matrix.json").read_text())
ARGUABLE = ("array-parameter-build-error", "debug-option-fails-build")
FAULTS = [(case, driver) for case, variants in MATRIX.items() for driver, outcome in variants["base"].items()
          if outcome not in ("pass", "unsupported") and not case.startswith("user-")]
CORRECT = [case for case in MATRIX if not case.startswith("user-")]
if not os.environ.get("CLREPRO_FULL_MATRIX"):
    FAULTS = [("butterfly-wrong-after-barrier", "intel-cpu"), ("closed-form-sum-kernel-rejected", "oclgrind")]
    CORRECT = ["struct-by-value-mixed-members"]
START = "kernel void twice(global const int *in, global int *out) {\n  int i = get_global_id(0);\n"


def places(triage, weight):
    return [(finding["rule"], finding.get("line")) for finding in triage["findings"] if finding["weight"] == weight]


@pytest.mark.parametrize("case, driver", FAULTS)
@pytest.mark.parametrize("alone", [False, True])
def test_a_real_fault_is_the_drivers(alone, case, driver, clrepro, archive, drivers):
    passing = [name for name in DRIVER_NAMES if MATRIX[case]["base"][name] == "pass" and name[:4] != driver[:4]]
    references = [word for name in passing[:1] for word in ("--reference-icd", drivers[name])]
    if alone:
        references = ["--reference", "checker", "--no-workaround"]
    triage = clrepro.json("triage", archive / case, "--icd", drivers[driver], *references, "--timeout", 10, code=0)
    assert triage["verdict"] != "kernel-bug", triage
    need_measured_version(driver, triage["runs"][0])
    # Only another driver can show that a call should have been accepted.
    is_open = case in ARGUABLE or (alone and triage["outcome"] == "api-error")
    assert triage["verdict"] in (["driver-bug", "inconclusive"] if is_open else ["driver-bug"]), triage


@pytest.mark.parametrize("case", CORRECT)
def test_a_correct_kernel_is_never_blamed(case, clrepro, archive, intel, quick):
    triage = clrepro.json("triage", archive / case, "--icd", intel, "--reference-icd", quick, code=0)
    assert triage["verdict"] != "kernel-bug", triage
    need_measured_version("intel-cpu", triage["runs"][0])
    if MATRIX[case]["base"]["intel-cpu"] == "pass":
        assert (triage["outcome"], triage["verdict"]) == ("pass", "no-failure"), triage
    else:
        assert triage["verdict"] in ("driver-bug", "inconclusive"), triage


@pytest.mark.parametrize("case, rule, lines", [("user-missing-barrier", "data-race", (6, 10)),
                                               ("user-out-of-bounds-write", "stray-access", (9,))])
def test_the_users_mistake_is_found_with_its_line(case, rule, lines, clrepro, archive, quick):
    triage = clrepro.json("triage", archive / case, "--icd", quick, "--reference-icd", quick, code=0)
    assert triage["verdict"] == "kernel-bug" and places(triage, "witness")[0] in [(rule, line) for line in lines]


@pytest.mark.parametrize("body, rule, line", [
    ("if (i < 3) barrier(CLK_LOCAL_MEM_FENCE);\nout[i] = 2 * in[i]; }", "barrier-divergence", 3),
    ("int sum;\nout[i] = sum + 2 * in[i]; }", "uninitialised-value", 4),
    ("out[i] += 2 * in[i]; }", "unwritten-read", 3)])
def test_a_crash_that_stays_is_the_drivers(body, rule, line, clrepro, make_case, faulty_icd, intel, quick):
    case = make_case(kernel=START + body,
                     steps=[{"kernel": "twice", "global": [16], "local": [8], "args": ["in", "out"]}])
    triage = clrepro.json("triage", case, "--icd", faulty_icd("segv@launch,if=twice"), "--reference-icd", intel,
                          "--reference-icd", quick, code=0)
    assert triage["verdict"] == "driver-bug" and (rule, line) in places(triage, "witness"), triage


@pytest.mark.parametrize("fault, verdict", [("miscompile=2 * in,as=(2 + OPTIMISED) * in", "driver-bug"),
                                            ("wrong@read,if=twice", "inconclusive")])
def test_a_slow_launch_on_a_gpu_is_blamed_only_if_it_can_finish(fault, verdict, clrepro, make_case, faulty_icd):
    case = make_case(kernel=START + "for (volatile int k = 0; k < 300000; ++k) out[i] = 2 * in[i]; }")
    triage = clrepro.json("triage", case, "--icd", faulty_icd(f"gpu;stall@launch,if=twice;{fault}", "intel-cpu"),
                          "--reference", "checker", "--no-workaround", code=0)
    assert triage["verdict"] == verdict, triage
    is_in_doubt = verdict == "inconclusive"
    assert ("watchdog" in triage["reason"]) == ("long_call_s" in triage["runs"][0]) == is_in_doubt


def test_guard_zones_see_what_nothing_else_can_run(clrepro, make_case, pocl, intel, tmp_path):
    (tmp_path / "ld").symlink_to(shutil.which("ld"))
    case = make_case(kernel=START + "out[i] = 2 * in[i]; if (i == 15) out[17] = 1; }",
                     requires={"platform": "Intel|Portable"})
    triage = clrepro.json("triage", case, "--icd", intel, "--reference-icd", pocl, env={"PATH": tmp_path}, code=0)
    assert (triage["verdict"], places(triage, "witness")) == ("kernel-bug", [("stray-write", None)])
    assert any(line.startswith("the checker could not check") for line in triage["evidence"])


def test_a_wrong_expectation_needs_an_independent_device(clrepro, make_case, faulty_icd, intel, quick):
    case = make_case(expected={"memory": {"out": {"values": [0, 2, 5]}}})
    assert clrepro.json("triage", case, "--icd", intel, "--reference-icd", quick)["verdict"] == "wrong-expectation"
    twin = clrepro.json("triage", make_case(), "--icd", faulty_icd("error@launch,if=twice,code=-48"),
                        "--reference-icd", quick)
    assert twin["verdict"] == "inconclusive" and "no independent" in twin["reason"]


def test_rounding_and_a_broken_set_up_are_not_driver_bugs(clrepro, make_case, faulty_icd, intel):
    floats = make_case(kernel="kernel void k(global float *out) { out[0] = sqrt(out[0]); }",
                       memory={"out": {"type": "float", "count": 1, "init": {"fill": 4}}},
                       steps=[{"kernel": "k", "global": [1], "args": ["out"]}],
                       expected={"memory": {"out": {"fill": 2}}})
    rounding = clrepro.json("triage", floats, "--icd", faulty_icd("wrong@read,if=sqrt"), "--reference-icd", intel)
    assert (rounding["verdict"], places(rounding, "doubt")) == ("not-portable", [("bounded-error", 1)])
    broken = clrepro.json("triage", make_case(), "--icd", faulty_icd("wrong@read"), "--reference-icd", intel)
    assert broken["verdict"] == "inconclusive" and "trivial kernel" in broken["reason"]


def test_the_forum_cases(clrepro, intel, quick):
    def triage(name, *options):
        return clrepro.json("triage", ROOT / "cases" / name, "--icd", intel, "--reference-icd", quick, *options)

    barrier = triage("level-zero-barrier", "--variant", "base")
    assert barrier["verdict"] != "driver-bug"
    assert [rule for rule, _ in places(barrier, "defect")] == ["barrier-readnone"]
    assert triage("level-zero-barrier", "--variant", "convergent")["findings"] == []
    mapping = triage("sub-group-block-read", "--variant", "base")
    assert (mapping["verdict"], places(mapping, "doubt")) == ("no-failure", [("sub-group-mapping", None)])


def test_pack_puts_it_in_the_bundle_and_the_reports(clrepro, make_case, faulty_icd, intel, tmp_path):
    clrepro("pack", make_case(), "--icd", faulty_icd("wrong@read,if=twice"), "--triage", "--reference-icd", intel,
            "-o", "bug.zip", code=0)
    assert b"Triage says driver-bug" in bundle_files(tmp_path / "bug.zip")["README.md"]
    for kind in ("text", "forum", "html", "intel"):
        assert "do not help: build with -cl-opt-disable" in clrepro("show", "bug.zip", "--format", kind).stdout


CONVERGENT = (ROOT / "cases/level-zero-barrier/convergent.ll").read_text()
BARRIER_CALL = "call spir_func void @_Z7barrierj(i32 3)"
BARRIER_DECLARATION = "declare spir_func void @_Z7barrierj(i32) convergent"
SPIRV = """OpCapability Addresses
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %main "empty"
%void = OpTypeVoid
%uint = OpTypeInt 32 0
%one = OpConstant %uint 1
%type = OpTypeFunction %void
%main = OpFunction %void None %type
%entry = OpLabel
%sum = ADD %uint %one %one
OpReturn
OpFunctionEnd
"""


@pytest.mark.parametrize("right, wrong, rule, weight", [
    (BARRIER_DECLARATION, BARRIER_DECLARATION.removesuffix(" convergent"), "barrier-not-convergent", "doubt"),
    (BARRIER_CALL, BARRIER_CALL.replace("spir_func ", ""), "barrier-calling-convention", "defect")])
def test_a_barrier_misdeclared_in_llvm_ir_is_found(right, wrong, rule, weight, clrepro, make_case, intel, quick):
    line = CONVERGENT[:CONVERGENT.index(right)].count("\n") + 1
    case = make_case(kernel=None, expected=None, memory=None, steps=None, program={"il": "sum.ll"},
                     files={"sum.ll": CONVERGENT.replace(right, wrong)})
    triage = clrepro.json("triage", case, "--icd", intel, "--reference-icd", quick, code=0)
    assert places(triage, weight) == [(rule, line)] and len(triage["findings"]) == 1


@pytest.mark.parametrize("add, defects", [("OpIAdd", []), ("OpFAdd", [("invalid-spirv", None)])])
def test_invalid_spirv_is_a_defect(add, defects, clrepro, make_case, faulty_icd, quick):
    case = make_case(kernel=None, expected=None, memory=None, steps=None, program={"il": "empty.spvasm"},
                     files={"empty.spvasm": SPIRV.replace("ADD", add)})
    triage = clrepro.json("triage", case, "--icd", faulty_icd("segv@build,if=SPIR-V", "intel-cpu"),
                          "--reference-icd", quick, code=0)
    assert places(triage, "defect") == defects


@pytest.mark.parametrize("size, local, rule", [(16, 5, "uneven-work-groups"), (2048, 2048, "local-size-past-limit")])
def test_a_launch_that_a_driver_may_refuse_is_not_its_bug(size, local, rule, clrepro, make_case, pocl, oclgrind):
    case = make_case(memory={name: {"type": "int", "count": size, "init": {"fill": 0}} for name in ("in", "out")},
                     steps=[{"kernel": "twice", "global": [size], "local": [local], "args": ["in", "out"]}],
                     expected=None)
    triage = clrepro.json("triage", case, "--icd", oclgrind, "--reference-icd", pocl, code=0)
    assert places(triage, "doubt") == [(rule, None)] and triage["verdict"] != "driver-bug", triage
