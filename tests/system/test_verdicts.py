"""Model-labelled cases on which drivers disagree, and cases on which a correct driver may refuse or differ."""
import json
import shutil
import subprocess

import pytest

from support import ROOT, need_measured_version, slow_if

VERDICTS = ROOT / "tests/data/verdicts"
ALLOWED = ROOT / "tests/data/allowed"
LABELS = json.loads((VERDICTS / "labels.json").read_text())


def lines_of(triage):
    return [line for finding in triage["findings"] for line in (finding.get("line"), finding.get("other_line"))]


@pytest.mark.parametrize("name", [slow_if(label["truth"] == "driver-bug", name) for name, label in LABELS.items()])
def test_the_verdict_is_the_labelled_one(name, clrepro, drivers):
    label = LABELS[name]
    triage = clrepro.json("triage", VERDICTS / name, "--variant", "base", "--icd", drivers[label["suspect"]],
                          "--reference-icd", drivers[label["references"][0]], code=0)
    # Another version of a driver may well give the expected values.
    assert triage["verdict"] in (label["truth"], "no-failure"), triage
    if label["truth"] != "kernel-bug":
        need_measured_version(label["suspect"], triage["runs"][0])
    # The driver's choice may depend on the processor or on timing, and may be the one that the case expects.
    if label["truth"] == "not-portable" and triage["outcome"] == "pass":
        assert triage["verdict"] == "no-failure" and triage["findings"], triage
        return
    assert triage["verdict"] == label["truth"], triage
    assert label["line"] is None or label["line"] in lines_of(triage), triage


@pytest.mark.parametrize("name, driver, outcome, verdict", [
    ("int64-atomics", "rusticl", "unsupported", "inconclusive"),
    ("constant-big", "oclgrind", "unsupported", "inconclusive"),
    ("non-uniform", "pocl-3.1", "unsupported", "inconclusive"),
    ("spirv32", "intel-cpu", "unsupported", "inconclusive"),
    ("double-as-data", "rusticl", "mismatch", "wrong-expectation"),
    ("local-20k", "rusticl", "pass", "no-failure"),
    ("spirv-newcap-fails", "intel-cpu", "mismatch", "inconclusive"),
    ("printf-two-calls", "rusticl", "mismatch", "not-portable"),
    ("slow", "oclgrind", "timeout", "inconclusive"),
    ("no-device", "pocl-3.1", "unsupported", "inconclusive")])
def test_a_lawful_driver_is_not_blamed(name, driver, outcome, verdict, clrepro, drivers):
    limit = ["--timeout", 1] if name == "slow" else []
    triage = clrepro.json("triage", ALLOWED / name, "--icd", drivers[driver], "--reference", "checker", *limit, code=0)
    assert triage["verdict"] not in ("driver-bug", "kernel-bug"), triage
    need_measured_version(driver, triage["runs"][0])
    assert (triage["outcome"], triage["verdict"]) == (outcome, verdict), triage


@pytest.mark.parametrize("device, case, outcome, verdict", [
    ("OOM", ALLOWED / "constant-big", "api-error", "inconclusive"),
    ("AMD", ALLOWED / "wg1024", "pass", "no-failure"),
    ("V11", ROOT / "cases/archive/linear-sampler-gain-map", "pass", "no-failure"),
    ("V11", ROOT / "cases/archive/sub-buffer-fill-copy-write", "unsupported", "inconclusive")])
def test_a_lawful_device_that_is_not_at_hand(device, case, outcome, verdict, clrepro, pocl, tmp_path):
    library = tmp_path / "libstand-in.so"
    subprocess.run(["cc", "-shared", "-fPIC", "-D" + device, ALLOWED / "stand-in-driver.c", "-o", library], check=True)
    triage = clrepro.json("triage", case, "--variant", "base", "--icd", library, "--reference", "checker", code=0)
    assert (triage["outcome"], triage["verdict"]) == (outcome, verdict), triage


@pytest.mark.parametrize("name", ["contraction", "driver-spirv"])
def test_a_bundle_is_judged_by_its_record_when_its_driver_is_not_here(name, clrepro, intel, quick):
    packed = clrepro.json("pack", VERDICTS / name, "--variant", "base", "--icd", intel, "--no-binary", "-o", "bug.zip")
    need_measured_version("intel-cpu", packed["runs"][0])
    for vendors, recorded in ((quick, True), (intel, False)):
        triage = clrepro.json("triage", "bug.zip", env={"OCL_ICD_VENDORS": vendors}, code=0)
        assert (triage["verdict"], triage["recorded"]) == (LABELS[name]["truth"], recorded), triage
        assert triage["runs"][0]["device"]["name"] == packed["runs"][0]["device"]["name"]


@pytest.mark.parametrize("name", ["lockstep", "driver-atomic"])
def test_without_the_checker_nobody_is_blamed(name, clrepro, pocl, tmp_path):
    (tmp_path / "ld").symlink_to(shutil.which("ld"))
    triage = clrepro.json("triage", VERDICTS / name, "--variant", "base", "--icd", pocl, "--reference", "checker",
                          "--no-workaround", env={"PATH": tmp_path}, code=0)
    need_measured_version("pocl-3.1", triage["runs"][0])
    assert triage["verdict"] == "inconclusive" and "drivers add checker" in triage["reason"], triage


def test_a_function_that_the_device_does_not_list_is_still_checked(clrepro, drivers):
    """Rusticl lists neither work-group functions nor read-write images. Some such drivers take them anyway."""
    triage = clrepro.json("triage", VERDICTS / "cl3-fault", "--variant", "base", "--icd", drivers["rusticl"],
                          "--reference", "checker", code=0)
    assert triage["verdict"] == "kernel-bug" and LABELS["cl3-fault"]["line"] in lines_of(triage), triage
