"""A driver that crashes, exits, hangs or errs at any stage gives a result, and never takes the tool down."""
import os
import signal
import time
from pathlib import Path

import pytest

CALLS = {"load": "dlopen", "list": "clGetPlatformIDs", "setup": "clCreateContext", "build": "clBuildProgram",
         "launch": "clEnqueueNDRangeKernel", "read": "clEnqueueReadBuffer", "teardown": "clReleaseContext"}
ONLY_THE_CASE = ",if=twice"


@pytest.fixture(params=["ptrace", "no-ptrace"])
def prefix(request, deny_ptrace):
    return deny_ptrace if request.param == "no-ptrace" else []


def symbols(stack):
    return [frame.get("symbol") for frame in stack["frames"]]


def order(fault, stage):
    """Where there is a program already, the trivial kernel is spared."""
    return f"{fault}@{stage}" + ("" if stage in ("load", "list", "setup") else ONLY_THE_CASE)


@pytest.mark.parametrize("stage", CALLS)
@pytest.mark.parametrize("fault, signal_name", [("segv", "SIGSEGV"), ("abort", "SIGABRT"), ("exit", None)])
def test_crash_names_stage_call_signal_and_last_words(clrepro, make_case, faulty_icd, prefix, stage, fault,
                                                      signal_name):
    run = clrepro.one_run(make_case(), faulty_icd(order(fault, stage)), prefix=prefix, code=1)
    failure = run["failure"]
    assert (run["outcome"], failure["stage"], failure.get("signal")) == ("crash", stage, signal_name)
    # Which call first lists the devices depends on the loader.
    assert failure["call"] == CALLS[stage] or (stage, failure["call"]) == ("list", "clGetDeviceIDs")
    assert failure.get("exit_code") == (0 if fault == "exit" else None)
    assert failure.get("step") == (0 if stage == "launch" else None)
    assert f"last words in {stage}" in failure["last_words"]
    assert failure["stacks"][0]["faulted"] and "misbehave" in symbols(failure["stacks"][0])
    assert "main" not in symbols(failure["stacks"][0])
    assert run["trivial_kernel"]["works"] == (ONLY_THE_CASE in order(fault, stage))


@pytest.mark.parametrize("stage", ["load", "list", "build", "launch", "read", "teardown"])
def test_hang_is_a_timeout_with_stacks(clrepro, make_case, faulty_icd, prefix, stage):
    run = clrepro.one_run(make_case(), faulty_icd(order("hang", stage)), "--timeout", 2, prefix=prefix, code=1)
    assert (run["outcome"], run["failure"]["stage"]) == ("timeout", stage)
    assert "faulty_wait_forever" in symbols(run["failure"]["stacks"][0])
    assert run["signature"] == "v1:timeout:" + ("step 0" if stage == "launch" else stage)


@pytest.mark.parametrize("stage", ["setup", "build", "launch", "read"])
def test_error_code_names_the_call(clrepro, make_case, faulty_icd, stage):
    run = clrepro.one_run(make_case(), faulty_icd(f"error@{stage},code=-6"), code=1)
    assert run["signature"] == f"v1:api-error:{CALLS[stage]}:CL_OUT_OF_HOST_MEMORY"
    assert run["trivial_kernel"]["works"] is False


def test_crash_in_the_drivers_exit_handler_is_a_teardown_crash(clrepro, make_case, faulty_icd, prefix):
    run = clrepro.one_run(make_case(), faulty_icd("segv@exit"), prefix=prefix, code=1)
    assert (run["outcome"], run["failure"]["stage"], run["failure"]["call"]) == ("crash", "teardown", "exit")


def test_crash_in_teardown_does_not_hide_an_earlier_mismatch(clrepro, make_case, faulty_icd):
    run = clrepro.one_run(make_case(), faulty_icd("wrong@read;segv@teardown"), code=1)
    assert run["outcome"] == "mismatch" and "SIGSEGV" in run["notes"][0]


def test_crash_on_another_thread_has_the_stacks_of_all(clrepro, make_case, faulty_icd, prefix):
    icd = faulty_icd(order("thread-segv", "build"), driver="pocl-3.1")
    faulted, *others = clrepro.one_run(make_case(), icd, prefix=prefix, code=1)["failure"]["stacks"]
    assert faulted["faulted"] and faulted["thread"] != "main"
    assert symbols(faulted)[0] == "faulty_write_to_nowhere" and faulted["frames"][0]["source"].startswith("faults.c:")
    assert "faulty_crash_on_thread" in symbols(next(stack for stack in others if stack["thread"] == "main"))
    assert any("libpocl" in frame["module"] for stack in others for frame in stack["frames"])


def test_drivers_own_handler_does_not_hide_the_signal(clrepro, make_case, faulty_icd):
    failure = clrepro.one_run(make_case(), faulty_icd("handled-segv@launch"), code=1)["failure"]
    assert (failure["signal"], symbols(failure["stacks"][0])[0]) == ("SIGSEGV", "faulty_write_to_nowhere")


def test_stack_overflow_is_unwound(clrepro, make_case, faulty_icd, prefix):
    failure = clrepro.one_run(make_case(), faulty_icd("overflow@build"), prefix=prefix, code=1)["failure"]
    assert failure["signal"] == "SIGSEGV" and "faulty_recurse" in symbols(failure["stacks"][0])


def test_signatures_tell_faults_apart_and_ignore_incidentals(clrepro, make_case, faulty_icd):
    def signature(orders):
        return clrepro.one_run(make_case(), faulty_icd(orders + ONLY_THE_CASE), code=1)["signature"]

    first = signature("abort@build,say=/a/x.c:10: f: Assertion `p != 0x1234' failed.")
    assert first == signature("abort@build,say=/b/x.c:99: f: Assertion `p != 0xabcd' failed.")
    others = ["abort@build,say=/a/x.c:10: f: Assertion `q' failed.", "segv@build", "segv@launch", "overflow@build"]
    assert len({first, *map(signature, others)}) == 5


@pytest.mark.parametrize("driver", ["pocl-7.1", "intel-cpu", "rusticl"])
def test_crash_in_a_kernel_has_one_signature_with_and_without_ptrace(clrepro, make_case, drivers, deny_ptrace, driver):
    case = make_case(kernel="kernel void twice(global int *in, global int *out) { out[1L << 40] = 1; }")
    traced, untraced = (clrepro.one_run(case, drivers[driver], prefix=prefix, code=1) for prefix in ([], deny_ptrace))
    assert "SIGSEGV" in traced["signature"] and traced["signature"] == untraced["signature"]


def test_rate_is_measured_across_crashes(clrepro, make_case, faulty_icd):
    run = clrepro.one_run(make_case(), faulty_icd("segv@launch,every=3"), "--repeat", 7, code=1)
    assert (run["outcome"], run["rounds"], run["failures"]) == ("crash", 7, 2)


def test_gpu_that_stays_hung_is_not_run_again(clrepro, make_case, faulty_icd):
    case = make_case(variants={"second": {"/steps/0/local": [4]}})
    icd = faulty_icd("gpu;hang@launch,if=twice;error@launch,if=trivial")
    runs = clrepro.json("run", case, "--icd", icd, "--timeout", 2, code=1)["runs"]
    assert [run["outcome"] for run in runs] == ["timeout", "not-run"]


def test_gpu_that_stays_hung_is_not_asked_for_a_binary(clrepro, make_case, faulty_icd, tmp_path):
    counting = f"chatter@build,if=twice,counter={tmp_path}/builds"
    icd = faulty_icd(f"gpu;hang@launch,if=twice;error@launch,if=trivial;{counting}")
    assert clrepro.json("pack", make_case(), "--icd", icd, "--timeout", 2, code=0)["outcome"] == "timeout"
    assert (tmp_path / "builds").stat().st_size == 1


def test_a_case_with_variables_loads_the_driver_once_more(clrepro, make_case, faulty_icd, tmp_path):
    icd = faulty_icd(f"chatter@load,counter={tmp_path}/loads")
    clrepro.one_run(make_case(variables={"OCLGRIND_NUM_THREADS": "1"}), icd, code=0)
    assert (tmp_path / "loads").stat().st_size == 2


def test_printf_is_kept_apart_from_chatter(clrepro, make_case, faulty_icd):
    kernel = 'kernel void twice(global int *in, global int *out) { if (get_global_id(0) < 2) printf("x=%d\\n", 1); }'
    icd = faulty_icd(";".join(f"chatter@{stage}" for stage in CALLS))
    assert clrepro.one_run(make_case(kernel=kernel, expected={"printf": ["x=1", "x=1"]}), icd)["outcome"] == "pass"
    run = clrepro.one_run(make_case(kernel=kernel, expected={"printf": ["x=1"]}), icd, code=1)
    assert run["unmet"][0]["surplus_lines"] == ["x=1"]


def processes_working_in(folder):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if os.readlink(process / "cwd").startswith(str(folder)):
                found.append(process.name)
        except OSError:
            pass
    return found


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("stage, number", [("load", signal.SIGINT), ("launch", signal.SIGINT),
                                           ("launch", signal.SIGTERM)])
def test_interrupt_leaves_nothing_behind(clrepro, make_case, faulty_icd, prefix, tmp_path, stage, number):
    scratch, output, reached = tmp_path / "scratch", tmp_path / "output", tmp_path / "reached"
    scratch.mkdir()
    output.mkdir()
    (output / "bug.zip").write_text("an earlier bundle")
    icd = faulty_icd(f"fork@{stage};hang@{stage},counter={reached}")
    with clrepro.start("pack", make_case(), "--icd", icd, "-o", output / "bug.zip", env={"TMPDIR": scratch},
                       prefix=prefix) as process:
        wait_until(reached.exists)
        assert len(processes_working_in(scratch)) == 2
        process.send_signal(number)
        assert process.wait(timeout=30) == -number
    wait_until(lambda: not processes_working_in(scratch))
    assert list(scratch.iterdir()) == []
    assert {file.name: file.read_text() for file in output.iterdir()} == {"bug.zip": "an earlier bundle"}


def test_time_spent_suspended_is_no_timeout(clrepro, make_case, faulty_icd, tmp_path):
    reached = tmp_path / "reached"
    icd = faulty_icd(f"hang@launch,if=twice,counter={reached}")
    with clrepro.start("run", make_case(), "--icd", icd, "--timeout", 4, "--json") as process:
        wait_until(reached.exists)
        time.sleep(0.2)
        process.send_signal(signal.SIGSTOP)
        time.sleep(4.5)
        process.send_signal(signal.SIGCONT)
        # Had the clock run on, the worker would be gone by now. It is the test's to end, as a crash.
        time.sleep(0.5)
        children = " ".join(file.read_text() for file in Path(f"/proc/{process.pid}/task").glob("*/children"))
        os.kill(int(children.split()[0]), signal.SIGKILL)
        assert '"signal": "SIGKILL"' in process.communicate(timeout=60)[0]


def test_crashed_driver_leaves_no_child_or_file(clrepro, make_case, faulty_icd, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    clrepro("run", make_case(), "--icd", faulty_icd("fork@build;abort@launch"), env={"TMPDIR": scratch}, code=1)
    wait_until(lambda: not processes_working_in(scratch))
    assert list(scratch.iterdir()) == []
