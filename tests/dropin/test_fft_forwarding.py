"""A plan that Whitecap cannot serve goes to the vendor's library, which hears all that the program said of it.

A stand-in prints what it hears. test_programs.py has the same with cuFFT itself, on a GPU.
"""

import os
import sys

import pytest
from foreign import C2C, R2C, ints, longs

STAND_IN = os.environ["STAND_IN"]


@pytest.fixture(params=["cufft", "cufft11"])
def api(request, dropin, monkeypatch):
    monkeypatch.setenv("WHITECAP_CUFFT_LIBRARY", STAND_IN)
    return dropin[request.param]


@pytest.fixture
def heard(capfd):
    return lambda: capfd.readouterr().out.splitlines()


def test_a_callback_on_a_plan_that_is_made_takes_the_plan_along(api, device, heard):
    plan, n, embeds = api.made_by("Create"), ints(4, 6), ints(4, 9, 4, 5)
    assert api.SetAutoAllocation(plan, 0) == 0
    assert api.MakePlanMany(plan, 2, n, embeds[:2], 2, 80, embeds[2:], 3, 70, R2C, 5, longs(0)) == 0
    n[:], embeds[:] = 0, 0
    assert (api.SetStream(plan, 0x50), api.SetWorkArea(plan, device.work), heard()) == (0, 0, [])

    assert api.XtSetCallback(plan, 0x60, 2, 0x70) == 0
    # The program's work area has Whitecap's size, so the vendor's plan must not be given it.
    assert api.SetWorkArea(plan, device.work) == 0
    assert api.ExecR2C(plan, device.input + 16, device.input) == 0
    assert heard() == [
        "XtMakePlanMany 700 n 4 6 in 9 2 80 out 5 3 70 types 0 4 4 batch 5",
        "SetStream 700 0x50",
        "XtSetCallback 700 0x60 2 0x70",
        "ExecR2C 700 16",
    ]
    assert (api.Destroy(plan), api.Destroy(plan)) == (0, 1)


def test_a_plan_that_goes_over_before_it_is_made_has_the_vendors_work_area(api, heard):
    plan, size = api.made_by("Create"), longs(0)
    assert api.SetAutoAllocation(plan, 0) == 0
    assert api.XtSetGPUs(plan, 2, ints(0, 3)) == 0
    assert api.MakePlan1d(plan, 8, C2C, 1, size) == 0 and size[0] == 4096
    assert api.SetWorkArea(plan, 0x100) == 0
    assert heard() == ["SetAutoAllocation 700 0", "XtSetGPUs 700 3", "MakePlan1d 700 8 0x29 1", "SetWorkArea 700 0x100"]


def test_a_call_that_the_vendor_refuses_has_its_status_and_leaves_the_plan_with_whitecap(api, device, heard):
    plan = api.made_by("Create")
    assert api.XtSetGPUs(plan, 3, ints(0, 1, 2)) == 11
    assert api.MakePlan1d(plan, -1, R2C, 1, longs(0)) == 14
    assert api.MakePlan1d(plan, 8, R2C, 1, longs(0)) == 0
    assert api.ExecR2C(plan, device.input, device.output) == 0
    assert heard() == []


@pytest.mark.parametrize("shift", [8, 100], ids=["overlapping", "aligned as a real"])
def test_an_execution_that_whitecap_refuses_is_the_vendors(api, device, heard, shift):
    plan = api.made_by("Plan1d", 8, R2C, 1)
    assert api.ExecR2C(plan, device.input + shift, device.input) == 0
    assert heard()[1:] == [f"ExecR2C 700 {shift}"]


def test_the_vendors_calls_to_itself_stay_with_it(whitecap_run):
    script = "import ctypes; exit(ctypes.CDLL('libcufft.so.12').cufftPlan1d(ctypes.byref(ctypes.c_int()), 0, 0x29, 1))"
    result = whitecap_run(sys.executable, "-c", script, WHITECAP_CUFFT_LIBRARY=STAND_IN)
    assert (result.returncode, result.stdout) == (0, "MakePlan1d 700 0 0x29 1\n")


def test_a_library_with_cufft_linked_into_it_gets_its_own_copy(whitecap_run):
    script = "import ctypes, sys; exit(ctypes.CDLL(sys.argv[1]).plan_with_a_callback())"
    result = whitecap_run(sys.executable, "-c", script, STAND_IN)
    assert result.returncode == 0, result.stderr
    assert result.stdout.splitlines() == [
        "XtMakePlanMany 700 n 8 types 4 4 4 batch 1",
        "XtSetCallback 700 (nil) 6 (nil)",
    ]


def test_cuda_12s_callbacks_are_found_through_the_newest_library(dropin, whitecap_run):
    script = """import ctypes
plan = ctypes.c_int()
ctypes.CDLL('libcufft.so.11').cufftCreate(ctypes.byref(plan))
exit(ctypes.CDLL('libcufft.so.12')['__cufftXtSetJITCallback_12_7'](plan))"""
    result = whitecap_run(sys.executable, "-c", script, WHITECAP_CUFFT_LIBRARY="none")
    assert result.returncode == 16 and "does not support callbacks" in result.stderr
