"""Each kind of wrong call gets its vendor's status. On a GPU, cuFFT itself is held to the same tables."""

import pytest
from foreign import C2C, C2R, C_32F, C_64F, R2C, R_32F, longs
from layouts import planning_call, verbs_of

VALID = {"rank": 2, "n": [4, 8], "type": C2C, "batch": 2, "execution": C_32F} | {
    letter + name: value
    for letter in "io"
    for name, value in {"embed": [4, 8], "stride": 1, "dist": 32, "type": C_32F}.items()
}


@pytest.fixture(params=["cufft", "hipfft", "real_cufft"])
def api(request, dropin):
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
    assert api.MakePlan1d(plan, 1 << 18, C2C, 1, size) == 0 and size[0] > 0
    assert api.ExecC2C(plan, device.input, device.input, -1) == status_in(api, 13, 0)


@pytest.mark.parametrize("change", [{"n": [4, 0]}, {"odist": 1}, {"iembed": [4, 0]}, {"istride": 1 << 62}])
def test_senseless_layouts_that_cufft_lets_through_are_refused(dropin, change):
    api = dropin["cufft"]
    assert planning_call(api, "MakePlan", "Many64", api.made_by("Create"), VALID | change, longs(0)) in (4, 8)


def test_versions(dropin):
    def version(api):
        numbers = [longs(0) for _ in range(4)]
        assert api.GetVersion(numbers[0]) == 0
        for part in range(3) if api.prefix != "hiprand" else []:
            assert api.GetProperty(part, numbers[part + 1]) == 0
        return [number[0] for number in numbers]

    assert version(dropin["cufft"]) == [12000, 12, 0, 0]
    assert version(dropin["curand"]) == [10400, 10, 4, 0]
    assert version(dropin["hipfft"]) == [10031, 1, 0, 31]
    assert version(dropin["hiprand"])[0] == 300200
