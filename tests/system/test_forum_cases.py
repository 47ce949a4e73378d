"""The forum cases do what their issue.md says."""
import pytest

from support import DRIVER_NAMES, ROOT, need_measured_version

CASES = ROOT / "cases"


def runs_of(clrepro, name, icd, *arguments):
    return {run["variant"]: run for run in clrepro.json("run", CASES / name, "--icd", icd, *arguments)["runs"]}


@pytest.mark.parametrize("driver", DRIVER_NAMES)
@pytest.mark.parametrize("name", ["compiler-assert-memset", "cached-uav-read", "adreno-block-max-crash"])
def test_case_that_passes_everywhere(clrepro, drivers, name, driver):
    # Every variant on the quickest compiler is enough to check the case itself.
    runs = runs_of(clrepro, name, drivers[driver], *([] if driver == "intel-cpu" else ["--variant", "base"]))
    assert {run["outcome"] for run in runs.values()} == {"pass"}


@pytest.mark.parametrize("driver", ["intel-cpu", "pocl-7.1"])
def test_readnone_barrier_gives_wrong_sums_once_optimised(clrepro, drivers, driver):
    few = ["--variant", "base", "--variant", "convergent", "--variant", "not-optimised", "--variant", "opencl-c"]
    runs = runs_of(clrepro, "level-zero-barrier", drivers[driver], *([] if driver == "intel-cpu" else few))
    right = ["convergent", "not-optimised", "opencl-c"]
    assert [name for name, run in runs.items() if run["outcome"] == "pass"] == right
    assert {run["signature"] for name, run in runs.items() if name not in right} == {"v1:mismatch:sums"}


def test_block_read_passes_on_intel(clrepro, intel):
    runs = runs_of(clrepro, "sub-group-block-read", intel)
    assert {name: run["outcome"] for name, run in runs.items()} == dict.fromkeys(
        ["base", "32x4", "64x2", "32x2", "1d"], "pass")


def test_block_read_does_not_link_on_pocl_7_1(clrepro, drivers):
    run = runs_of(clrepro, "sub-group-block-read", drivers["pocl-7.1"], "--variant", "base")["base"]
    need_measured_version("pocl-7.1", run)
    assert run["outcome"] == "build-error" and "intel_sub_group_block_read8" in run["signature"]
