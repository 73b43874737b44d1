"""`whitecap run --report` accounts for every process, however it ends, and leaves the program's behaviour alone."""

import os
import re
import signal
import subprocess
import sys

import pytest

PROGRAM = os.environ["VENDOR_PROGRAM"]


@pytest.fixture
def report(whitecap_run, tmp_path):
    def run(*words, **environment):
        result = whitecap_run("--report", *words, TMPDIR=str(tmp_path), WHITECAP_DEVICE="cpu", **environment)
        assert not list(tmp_path.glob("whitecap-*"))
        return result.returncode, re.sub(" +", " ", result.stderr)

    return run


def test_it_adds_up_all_processes(report):
    assert report("sh", "-c", '"$0"; "$0"; "$0" 141; exit 3', PROGRAM) == (
        3,
        "whitecap: transforms and draws that Whitecap ran:\n"
        " 3 cuFFT: c2c f64 4\n"
        " 2 cuRAND: XORWOW on the host\n"
        f"whitecap: calls that went to {os.environ['CURAND']}:\n"
        " 3 cuRAND: Whitecap does not support MTGP32\n",
    )


def test_it_lists_failures(report):
    status, text = report(PROGRAM, "141", WHITECAP_CURAND_LIBRARY="none")
    assert status == 1 and "calls that failed:\n 1 curandCreateGeneratorHost returns 103: " in text


def test_it_outlives_a_program_that_is_killed(report):
    status, text = report("sh", "-c", '"$0"; kill -KILL $$', PROGRAM)
    assert status == -signal.SIGKILL and "1 cuFFT: c2c f64 4" in text


@pytest.mark.parametrize(
    ("file", "cause"),
    [("libcufft.so.10", "CUDA 11 or older"), ("librocfft.so.0", "not rocFFT"), ("libcufft.so.12", "by its path")],
)
def test_it_names_the_library_that_kept_the_calls_away(report, tmp_path, file, cause):
    (tmp_path / file).symlink_to(os.environ["STAND_IN"])
    _, text = report(sys.executable, "-c", "import ctypes, sys; ctypes.CDLL(sys.argv[1])", tmp_path / file)
    assert text.startswith("whitecap: nothing reached Whitecap.") and str(tmp_path / file) in text and cause in text


def test_it_does_not_blame_the_program_for_a_library_that_a_drop_in_opened(report):
    script = "import ctypes; exit(ctypes.CDLL(None).curandGetVersion(ctypes.byref(ctypes.c_int())))"
    status, text = report(sys.executable, "-c", script, WHITECAP_CURAND_LIBRARY=os.environ["CURAND"])
    assert status == 0 and text.startswith("whitecap: nothing reached Whitecap.") and "by its path" not in text


def test_it_tells_a_program_that_made_no_call_from_one_that_it_could_not_enter(report):
    assert "did not call cuFFT" in report("true")[1]
    assert "linked statically" in report("/sbin/ldconfig", "--version")[1]


def test_it_allows_for_a_launcher_that_drops_the_preload(report):
    assert "in a process without LD_PRELOAD" in report("env", "-u", "LD_PRELOAD", "true")[1]


def test_it_names_a_missing_folder_for_its_records(whitecap_run):
    result = whitecap_run("--report", "true", TMPDIR="/no/such/folder")
    assert result.returncode == 1 and "TMPDIR" in result.stderr


def test_a_program_that_does_not_start_has_no_report(report):
    assert report("no-such-program") == (1, "whitecap: cannot run no-such-program: No such file or directory\n")


def test_a_signal_to_the_launcher_reaches_the_program():
    script = "import signal; signal.signal(15, lambda *_: exit(7)); print(flush=True); __import__('time').sleep(60)"
    command = [os.environ["WHITECAP_COMMAND"], "run", "--report", sys.executable, "-c", script]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
        process.stdout.readline()
        process.terminate()
        assert process.wait() == 7
