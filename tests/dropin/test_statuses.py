"""Each kind of wrong call gets its vendor's status. On a GPU, cuFFT itself is held to the same tables."""

import os
import sys

import pytest
from foreign import C2C, C2R, C_32F, C_64F, R2C, R_32F, longs
from layouts import planning_call, verbs_of

VALID = {"rank": 2, "n": [4, 8], "type": C2C, "batch": 2, "execution": C_32F} | {
    letter + name: value
    for letter in "io"
    for name, value in {"embed": [4, 8], "stride": 1, "dist": 32, "type": C_32F}.items()
}


@pytest.fixture(params=["cufft", "hipfft", "real_cufft"])
def api(request, dropin, alone):
    return dropin.get(request.param) or request.getfixturevalue(request.param)


def status_in(api, cufft, hipfft):
    return cufft if api.prefix == "cufft" else hipfft


@pytest.mark.parametrize(
    ("form", "change", "cufft", "hipfft"),
    [
        ("2d", {"type": 0}, 3, 14),
        ("2d", {"n": [-1, 8]}, 8, 8),
        ("1d", {"n": [8], "batch": -1}, 8, 8),
        ("Many", {"rank": -1}, 4, 4),
        ("Many", {"iembed": None}, 4, 4),
        ("Many64", {"oembed": None}, 4, 4),
        ("Many", {"istride": -1}, 4, 4),
        ("Many", {"idist": 0}, 4, 0),
        ("Many", {"oembed": [4, -8]}, 8, 8),
        ("Many", {"iembed": [4, 7]}, 0, 0),
        ("Xt", {"itype": 3}, 3, 14),
        ("Xt", {"otype": C_64F}, 3, 4),
        ("Xt", {"itype": R_32F, "otype": R_32F}, 3, 4),
    ],
)
def test_planning(api, form, change, cufft, hipfft):
    plan = api.made_by("Create")
    for verb in verbs_of(form):
        handle = longs(0) if verb == "Plan" else plan
        assert planning_call(api, verb, form, handle, VALID | change, longs(0)) == status_in(api, cufft, hipfft)


@pytest.mark.parametrize(
    ("verb", "form", "change", "status"),
    [
        ("GetSize", "Many64", {"type": 0}, 3),
        ("MakePlan", "Many", {"rank": 0}, 4),
        ("GetSize", "Many", {"rank": 0}, 1),
        ("MakePlan", "Many", {"idist": 0}, 1),
        ("MakePlan", "Xt", {"otype": 99}, 1),
    ],
)
def test_a_stale_handle_hides_only_the_faults_that_it_hides_in_cufft(dropin, verb, form, change, status):
    assert planning_call(dropin["cufft"], verb, form, 0, VALID | change, longs(0)) == status


def test_handles(api, device):
    unmade, destroyed = api.made_by("Create"), api.made_by("Plan1d", 8, C2C, 1)
    assert api.Destroy(destroyed) == 0
    assert api.Destroy(status_in(api, -1, 0)) == 0
    assert api.Destroy(destroyed) == 1
    for plan in (unmade, destroyed):
        assert api.ExecC2C(plan, device.input, device.output, -1) == 1
    assert api.MakePlan1d(unmade, -1, C2C, 1, longs(0)) == 8
    assert api.MakePlan1d(unmade, 8, C2C, 1, longs(0)) == 0
    assert api.MakePlan1d(unmade, 8, C2C, 1, longs(0)) == status_in(api, 1, 0)


@pytest.mark.parametrize(
    ("kind", "direction", "shift", "cufft", "hipfft"),
    [(C2C, 0, 0, 4, 6), (R2C, 1, 0, 4, 0), (C2R, -1, 0, 4, 0), (R2C, -1, 4, 4, 0)],
)
def test_execution(api, device, kind, direction, shift, cufft, hipfft):
    plan = api.made_by("Plan1d", 8, kind, 1)
    assert api.XtExec(plan, device.input + shift, device.output, direction) == status_in(api, cufft, hipfft)


def test_a_missing_work_area(api, device):
    plan, size = api.made_by("Create"), longs(0)
    assert api.SetAutoAllocation(plan, 0) == 0
    assert api.MakePlan1d(plan, 40009, C2C, 1, size) == 0 and size[0] > 0
    assert api.ExecC2C(plan, device.input, device.input, -1) == status_in(api, 13, 0)


@pytest.mark.parametrize("change", [{"n": [4, 0]}, {"odist": 1}, {"iembed": [4, 0]}, {"istride": 1 << 62}])
def test_senseless_layouts_that_cufft_lets_through_are_refused_without_it(dropin, change, alone):
    api = dropin["cufft"]
    assert planning_call(api, "MakePlan", "Many64", api.made_by("Create"), VALID | change, longs(0)) in (4, 8)


VERSIONS = """
import ctypes, sys
for path in sys.argv[1:]:
    api, name = ctypes.CDLL(path), path.rpartition("lib")[2].split(".")[0]
    value = ctypes.c_int()
    print(api[name + "GetVersion"](ctypes.byref(value)) or value.value)
    for part in range(3) if name != "hiprand" else []:
        print(api[name + "GetProperty"](part, ctypes.byref(value)) or value.value)
"""


def test_versions_without_the_vendors_libraries(whitecap_run, alone):
    names = ["libcufft.so.12", "libcufft.so.11", "libcurand.so.10", "libhipfft.so.0", "libhiprand.so.1"]
    printed = " ".join(whitecap_run(sys.executable, "-c", VERSIONS, *names).stdout.split())
    assert printed == "12000 12 0 0 11401 11 4 1 10400 10 4 0 10031 1 0 31 300200"


def test_a_program_sees_the_version_of_the_library_that_stands_behind(whitecap_run):
    older = os.environ["CUFFT11"]
    result = whitecap_run(sys.executable, "-c", VERSIONS, "libcufft.so.12", older, WHITECAP_CUFFT_LIBRARY=older)
    numbers = result.stdout.split()
    assert numbers[:4] == numbers[4:] and numbers[1] == "11"
