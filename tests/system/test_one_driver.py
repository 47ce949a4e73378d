"""Model-labelled cases for a poster who has no second driver: untidy kernels, and corners of the specification."""
import json

import pytest

from support import ROOT, need_measured_version, slow_if

DATA = ROOT / "tests/data"
UNTIDY = json.loads((DATA / "untidy/labels.json").read_text())
SPEC = json.loads((DATA / "spec/labels.json").read_text())


@pytest.fixture
def triage_alone(clrepro, drivers):
    def triage(case, driver):
        return clrepro.json("triage", case, "--variant", "base", "--icd", drivers[driver], "--reference", "checker",
                            "--no-workaround", code=0)

    return triage


@pytest.mark.parametrize("name", [slow_if(label["suspect"] == "intel-cpu", name) for name, label in UNTIDY.items()])
def test_an_untidy_kernel_gets_its_label(name, triage_alone):
    label = UNTIDY[name]
    triage = triage_alone(DATA / "untidy" / name, label["suspect"])
    # Another version of a driver, or another processor, may well give the expected values.
    if triage["verdict"] == "no-failure" and label["truth"] in ("driver-bug", "not-portable"):
        assert triage["outcome"] == "pass"
        return
    assert triage["verdict"] == label["truth"], triage
    causes = [finding["is_cause"] for finding in triage["findings"]]
    if label["truth"] == "driver-bug" and triage["outcome"] != "crash":
        assert causes and set(causes) == {False}, triage
    if label["truth"] == "kernel-bug":
        assert label["line"] in [finding.get(key) for finding in triage["findings"] for key in ("line", "other_line")]


@pytest.mark.parametrize("name", [name for name, label in SPEC.items() if label["device"] == "checker"])
def test_the_checker_follows_the_specification(name, clrepro):
    run = clrepro.json("run", DATA / "spec" / name, "--device", "checker")["runs"][0]
    assert run["outcome"] == "pass", run
    assert {finding["rule"] for finding in run["check"]["findings"]} == {SPEC[name]["rule"]} - {None}


@pytest.mark.parametrize("name", [slow_if(label["device"] == "intel-cpu", name) for name, label in SPEC.items()
                                  if label["device"] != "checker"])
def test_a_driver_is_not_blamed_for_what_the_specification_leaves_open(name, triage_alone):
    label = SPEC[name]
    triage = triage_alone(DATA / "spec" / name, label["device"])
    assert triage["verdict"] != "driver-bug", triage
    need_measured_version(label["device"], triage["runs"][0])
    if label["truth"] == "unsupported":
        assert (triage["outcome"], triage["verdict"]) == ("unsupported", "inconclusive"), triage
    elif triage["outcome"] != "pass" or label["truth"] != "not-portable":
        assert triage["verdict"] == label["truth"], triage
        assert label["rule"] in [None, *(finding["rule"] for finding in triage["findings"])], triage


@pytest.mark.parametrize("name", sorted(case.name for case in (DATA / "mobile").iterdir()))
def test_the_kernels_of_phones_are_checked(name, clrepro):
    assert clrepro.json("run", DATA / "mobile" / name, "--device", "checker", code=0)["outcome"] == "pass"


def test_a_report_from_another_device_does_not_take_the_features_of_this_one(clrepro, pocl):
    clrepro("pack", DATA / "mobile/qcom-two-waves", "--no-run", "-o", "phone.zip", code=0)
    triage = clrepro.json("triage", "phone.zip", env={"OCL_ICD_VENDORS": pocl}, code=0)
    assert triage["verdict"] not in ("kernel-bug", "driver-bug") and not triage["findings"], triage


def test_a_case_that_passes_is_warned_of_the_choice_that_would_break_it(triage_alone):
    triage = triage_alone(DATA / "allowed/passes-only-here", "pocl-3.1")
    assert triage["verdict"] == "no-failure"
    assert [(finding["rule"], finding["line"]) for finding in triage["findings"]] == [("bounded-error", 4)]
