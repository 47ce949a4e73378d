"""`report` and `check` on the model-written programs of tests/data/applications: large launches, and untidy code."""
import json
import subprocess

import pytest

from support import ROOT, bundle_files, need_measured_version

APPLICATIONS = ROOT / "tests/data/applications"
THREE_FAULTS = "ci-exit-code-and-first-finding-only"
LONG_SUM = """kernel void sum(global const int *in, global uint *out) {
  uint s = 0, i = get_global_id(0);
  for (int k = 0; k < 3200; k++) s += in[k & 15];
  out[i] = s + 0;
}
"""
LONG_SUM_HOST = {"memory": {"in": {"type": "int", "count": 16, "init": {"range": [0, 1]}},
                            "out": {"type": "uint", "count": 1 << 20}},
                 "steps": [{"kernel": "sum", "global": [1 << 20], "local": [64], "args": ["in", "out"]}]}


@pytest.fixture
def application(tmp_path):
    """The words that start a program."""
    def make(name):
        if (APPLICATIONS / f"{name}.py").is_file():
            pytest.importorskip("pyopencl")
            return ["/usr/bin/python3", APPLICATIONS / f"{name}.py"]
        subprocess.run(["cc", "-g", "-w", "-O1" if name == "real-size" else "-O0", APPLICATIONS / f"{name}.c", "-o",
                        tmp_path / name, "-lOpenCL", "-lm"], check=True)
        return [f"./{name}"]
    return make


@pytest.fixture
def report(clrepro, application, drivers):
    def run(name, *options, icd=None, arguments=(), command="report", env=None, before=()):
        quickly = ["--no-reduce"] if command == "report" else []
        result = clrepro(command, "--json", *quickly, "--icd", icd or drivers["pocl-3.1"], *options, "--", *before,
                         *application(name), *arguments, env=env)
        return {**json.loads(result.stdout), "exit": result.returncode}
    return run


@pytest.fixture
def preloading(tmp_path):
    """The variables that load a library into clrepro and the application."""
    def make(name, **variables):
        subprocess.run(["cc", "-shared", "-fPIC", APPLICATIONS / f"{name}.c", "-o", tmp_path / "own.so"], check=True)
        return {"LD_PRELOAD": str(tmp_path / "own.so"), **variables}
    return make


@pytest.fixture
def with_intels_library(intel):
    return ["env", f"LD_PRELOAD={intel.parents[3] / 'lib/libstdc++.so.6'}"]


def rules_of(found):
    return [(finding["rule"], finding.get("kernel")) for finding in found["findings"] if finding["weight"] != "hint"]


@pytest.mark.parametrize("name", [
    "ooo-interleaved", "ooo-atomics", "upload-rest", "rect-tiles", "label-beside-result", "fine-svm-mapped",
    "native-reads", "link-callback", "host-ptr-mapped", "printf-unspecified", "fma-cost-per-launch",
    "small-launch-on-big-buffer-cost"])
def test_a_correct_program_is_clear(report, name):
    found = report(name)
    assert (found["verdict"], found["exit"], found["bundle"], rules_of(found)) == ("no-failure", 0, None, []), found


def test_a_program_without_a_launch_is_clear_of_host_mistakes(report, drivers):
    found = report("flush-later", icd=drivers["rusticl"])
    assert found["verdict"] == "no-failure" and "transfers were not compared" in found["reason"]


@pytest.mark.parametrize("name", ["correct-float-kernel-inconclusive", "address-in-result"])
def test_what_the_driver_may_choose_is_clear(report, intel, with_intels_library, name):
    assert report(name, icd=intel, before=with_intels_library)["verdict"] == "no-failure"


@pytest.mark.parametrize("name, rule, words", [
    ("host-ptr-no-map", "host-pointer-changed", "no map"),
    ("read-while-mapped", "command-on-mapped-memory", "clEnqueueCopyBuffer"),
    ("finish-in-callback", "wait-in-callback", "clFinish"),
    ("same-buffer-twice", "same-buffer-twice", "both from and to"),
    ("host-layout", "element-size", "corner has 12 bytes for each work-item, and the kernel's float3 takes 16"),
    ("struct-layout", "element-size", "bodies has 20 bytes for each work-item, and the kernel's struct takes 32"),
    ("refused-sizes", "ignored-error", "the local size 16 does not divide the global size 100"),
    ("ignored-error", "ignored-error", "lacks the format CL_LUMINANCE with CL_FLOAT")])
def test_a_mistake_in_host_code_is_named(report, name, rule, words):
    found = report(name, *(["--timeout", 3] if name == "finish-in-callback" else []))
    first = found["findings"][0]
    assert (found["verdict"], first["rule"]) == ("host-bug", rule) and words in first["text"], found
    assert first["line"] > 0 and all(finding["rule"] == rule for finding in found["findings"]), found


def test_a_mapping_that_is_used_after_its_unmap(report):
    found = report("use-after-unmap")
    if not found["findings"] and report("label-beside-result")["notes"]:
        pytest.skip("this system offers no watchpoints")
    assert [(finding["rule"], finding["other_line"]) for finding in found["findings"]] == [("use-after-unmap", 14)]


def test_a_likely_mistake_is_a_warning_and_no_all_clear(report):
    found = report("host-element-type")
    assert (found["verdict"], found["exit"], found["application"]["exit_code"]) == ("inconclusive", 1, 1)
    assert [(each["rule"], each["weight"], each["variable"]) for each in found["findings"]] == [
        ("element-size", "doubt", "depth")]


@pytest.mark.parametrize("name, arguments, call", [("probe-build-is-a-failure", [], "clBuildProgram"),
                                                   ("refused-sizes", ["tuner"], "the local size 16 does not divide")])
def test_an_error_that_is_handled_is_a_note(report, name, arguments, call):
    found = report(name, arguments=arguments)
    assert (found["verdict"], found["post"]) == ("no-failure", None), found
    assert "handled an error" in found["notes"][0] and call in found["notes"][0]


def test_a_refused_build_does_not_hide_a_fault(report, drivers):
    found = report("optional-build", icd=drivers["pocl-7.1"])
    first = found["findings"][0]
    assert (found["verdict"], first["rule"], first["line"], first["variable"]) == (
        "kernel-bug", "stray-access", 4, "steps")
    assert first["source"].endswith("optional-build.py:11")


def test_long_long_is_the_kernels_fault(report):
    found = report("reserved-long-long")
    assert (found["verdict"], found["findings"][0]["rule"], found["findings"][0]["line"]) == (
        "kernel-bug", "long-long", 4)


@pytest.mark.parametrize("command, code", [("report", 0), ("check", 1)])
def test_every_finding_is_kept_once(report, command, code):
    found = report(THREE_FAULTS, command=command)
    assert {(each["kernel"], each["launch"], each["rule"], each["variable"]) for each in found["findings"]} == {
        ("shift", 1, "data-race", "t"), ("past", 2, "stray-access", "p"), ("unset", 3, "uninitialised-value", "u")}
    assert (len(found["findings"]), found["exit"], found["application"]["exit_code"]) == (3, code, 7)


def test_an_unused_element_is_named_and_can_be_ignored(report, intel, with_intels_library):
    found = report("unused-alpha-lane", icd=intel, before=with_intels_library)
    (finding,) = found["findings"]
    assert (found["verdict"], finding["kernel"], finding["launch"], finding["variable"]) == (
        "kernel-bug", "grey", 2, "px")
    assert "o[0].w" in finding["text"]
    ignored = report("unused-alpha-lane", "--ignore", "uninitialised-value:grey", icd=intel, before=with_intels_library)
    assert (ignored["verdict"], ignored["findings"]) == ("no-failure", [])


def test_a_hang_that_a_barrier_explains_is_not_tried_again(report):
    found = report("barrier-hang-waited-twice", "--timeout", 3)
    assert (found["verdict"], found["outcome"]) == ("kernel-bug", "not-run"), found
    assert ("barrier-divergence", "split") in rules_of(found)


@pytest.mark.parametrize("name, launch", [("harmless-finding-in-miscompiled-kernel", 1),
                                          ("rounding-plus-finding-hides-driver-bug", 2)])
@pytest.mark.slow
def test_a_finding_does_not_hide_a_real_miscompile(report, name, launch):
    found = report(name)
    need_measured_version("pocl-3.1", found)
    assert (found["verdict"], found["launch"]) == ("driver-bug", launch) and rules_of(found), found


@pytest.mark.slow
def test_rounding_does_not_hide_a_later_launch_of_the_kernel(report, faulty_icd, with_intels_library):
    found = report("set-apart-kernel-hides-later-launch", before=with_intels_library,
                   icd=faulty_icd("miscompile=step > 0,as=step > OPTIMISED", "intel-cpu"))
    assert (found["verdict"], found["launch"]) == ("driver-bug", 2), found


@pytest.mark.slow
def test_a_difference_that_is_not_explained_gives_a_bundle(report, drivers, tmp_path):
    found = report("unsure-gives-nothing", icd=drivers["pocl-7.1"],
                   env={"POCL_WORK_GROUP_METHOD": "loops", "POCL_WILOOPS_MAX_UNROLL_COUNT": 4})
    assert found["verdict"] in ("driver-bug", "inconclusive") and found["outcome"] == "mismatch", found
    assert "instead of 51" in (tmp_path / found["post"]).read_text()


def test_the_applications_own_driver_switch_reaches_the_case(report, tmp_path):
    found = report("application-variables", before=["env", "POCL_MAX_WORK_GROUP_SIZE=4"])
    need_measured_version("pocl-3.1", found)
    host = json.loads(bundle_files(tmp_path / found["bundle"])["case/host.json"])
    assert (found["outcome"], host["variables"]) == ("crash", {"POCL_MAX_WORK_GROUP_SIZE": "4"})
    assert any("POCL_MAX_WORK_GROUP_SIZE=4" in note for note in found["notes"])


@pytest.mark.parametrize("command", ["triage", "reduce"])
@pytest.mark.slow
def test_a_large_case_is_cut_before_it_is_checked(clrepro, make_case, faulty_icd, command):
    case = make_case(kernel=LONG_SUM, expected={"memory": {"out": {"fill": 24000}}}, **LONG_SUM_HOST)
    wrong_once = faulty_icd("miscompile=s + 0,as=s + (OPTIMISED && i == 777777)", "pocl-3.1")
    options = ["-o", "small", "--budget", 20] if command == "reduce" else []
    result = clrepro(command, case, "--icd", wrong_once, "--reference", "checker", *options, code=0)
    assert "cut from 16384 work-groups to 1" in result.stdout + result.stderr
    assert command == "reduce" or "driver-bug" in result.stdout


@pytest.mark.slow
@pytest.mark.parametrize("wrong, verdict", [("0", "no-failure"), ("OPTIMISED", "driver-bug"),
                                            ("(OPTIMISED && i == 777777)", "driver-bug")])
def test_a_large_case_without_expected_values_is_sampled_and_screened(clrepro, make_case, faulty_icd, wrong, verdict):
    case = make_case(kernel=LONG_SUM, expected={}, **LONG_SUM_HOST)
    result = clrepro("triage", case, "--json", "--icd", faulty_icd(f"miscompile=s + 0,as=s + {wrong}", "pocl-3.1"),
                     "--reference", "checker")
    found = json.loads(result.stdout)
    assert found["verdict"] == verdict, found
    assert verdict == "driver-bug" or "of 16384 work-groups. All were also screened" in found["reason"]


@pytest.mark.slow
def test_a_large_wrong_launch_is_cut_to_one_group(report, faulty_icd, tmp_path):
    found = report("large-wrong-launch-missed", "--reference", "checker",
                   icd=faulty_icd("miscompile=k < 8000,as=k < 8000 - OPTIMISED", "pocl-3.1"))
    assert (found["verdict"], found["launch"], found["launches"]["sampled"]) == ("driver-bug", 1, 1), found
    assert json.loads(bundle_files(tmp_path / found["bundle"])["case/host.json"])["steps"][0]["global"] == [64]


def test_large_launches_are_sampled_and_screened(report):
    found = report("tiles", "--reference", "checker")
    assert (found["verdict"], found["launches"]) == (
        "no-failure", {"seen": 2, "compared": 0, "sampled": 2, "screened": 2}), found


def test_an_application_may_end_while_its_launch_goes_to_the_checker(report, preloading, tmp_path):
    found = report("ends-during-check", env=preloading("pause-at-slot"))
    assert (tmp_path / "end-now").exists()
    assert (found["verdict"], found["launches"]["compared"]) == ("no-failure", 1), found


@pytest.mark.parametrize("every", [7, 8])  # 7 loses starts and ends of launches, and 8 only ends
def test_a_full_disk_loses_launches_and_does_not_stop_the_application(report, preloading, every):
    found = report("small-launch-on-big-buffer-cost", env=preloading("full-disk", FAILS_EVERY=str(every)))
    assert (found["verdict"], found["launches"]["seen"]) == ("inconclusive", 40), found
    assert 20 < found["launches"]["compared"] < 40
    assert len(found["notes"]) == 1 and "free some space" in found["notes"][0]


def test_what_a_lost_launch_wrote_is_not_called_unwritten(report, preloading):
    found = report("one-element-per-launch", env=preloading("full-disk", FAILS_EVERY="12"))  # ends of launches
    assert (found["verdict"], found["findings"]) == ("inconclusive", []), found
    assert 10 < found["launches"]["compared"] < 40


@pytest.mark.slow
def test_a_screen_finds_one_wrong_value_that_no_cut_shows(report, faulty_icd, tmp_path):
    wrong_once = faulty_icd("miscompile=s + 0,as=s + 77 * (OPTIMISED && x == 1501 && y == 1903)", "pocl-3.1")
    found = report("tiles", "--reference", "checker", "--kernel", "flip", icd=wrong_once)
    assert found["verdict"] in ("driver-bug", "inconclusive") and found["launch"] == 2, found
    assert str(1501 * 2048 + 1903) in (tmp_path / found["post"]).read_text()


@pytest.mark.slow
@pytest.mark.parametrize("orders, verdict, launch", [
    (None, "no-failure", None),
    ("miscompile=k < 16,as=k < 16 - OPTIMISED", "driver-bug", 5),
    ("miscompile=/ 25.0f,as=/ (25.0f + (OPTIMISED && x == 1001 && y == 703))", "driver-bug", 2)])
def test_a_video_pipeline_at_its_real_size(report, faulty_icd, orders, verdict, launch):
    found = report("real-size", arguments=[2], icd=orders and faulty_icd(orders, "pocl-3.1"))
    assert (found["verdict"], found["launch"]) == (verdict, launch), found
    assert orders or found["launches"]["compared"] + found["launches"]["sampled"] == 10


@pytest.mark.parametrize("choice", [["--kernel", "past"], ["--launch", 2]])
def test_only_the_chosen_launches_count(report, choice):
    found = report(THREE_FAULTS, *choice)
    assert rules_of(found) == [("stray-access", "past")] and found["launches"]["seen"] == 3
