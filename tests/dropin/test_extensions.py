"""The calls that only one of the FFT libraries has."""

import ctypes

import numpy as np
from foreign import C2C, ints, longs


def test_hipfft_scales_its_output(dropin, device):
    api = dropin["hipfft"]
    plan, x = api.made_by("Create"), np.ones(8, np.complex64)
    assert api.ExtPlanScaleFactor(plan, ctypes.c_double(np.inf)) == 4
    assert api.ExtPlanScaleFactor(plan, ctypes.c_double(0.25)) == 0
    assert api.MakePlan1d(plan, 8, C2C, 1, None) == 0
    device.upload(device.input, x)
    assert api.ExecC2C(plan, device.input, device.output, -1) == 0
    assert device.download(device.output, x).tolist() == [2] + [0] * 7


def test_a_work_area_whose_size_the_program_never_asked_for_is_left_alone(dropin, device):
    """The program sized it for cuFFT, so it may be too small."""
    api, x, marks = dropin["cufft"], np.ones(1 << 18, np.complex64), np.full(1 << 18, 7, np.complex64)
    plan = api.made_by("Plan1d", x.size, C2C, 1)
    assert api.SetWorkArea(plan, device.work) == 0
    device.upload(device.work, marks)
    device.upload(device.input, x)
    assert api.ExecC2C(plan, device.input, device.input, -1) == 0
    assert device.download(device.input, x)[:2].tolist() == [x.size, 0]
    assert np.array_equal(device.download(device.work, marks), marks)


def test_an_execution_in_place_stays_inside_the_work_size(dropin, device):
    """These rows move, which takes workspace in place but none out of place."""
    api, n, size = dropin["cufft"], ints(64), longs(0)
    x, marks = (np.arange(64 * 300).reshape(300, 64) % 5).astype(np.complex64), np.full(1 << 16, 7, np.complex64)
    plan = api.made_by("Create")
    assert api.SetAutoAllocation(plan, 0) == 0
    assert api.MakePlanMany(plan, 1, n, n, 1, 64, n, 300, 1, C2C, 300, size) == 0
    assert api.SetWorkArea(plan, device.work) == 0
    device.upload(device.work, marks)
    device.upload(device.input, x)
    assert api.ExecC2C(plan, device.input, device.input, -1) == 0
    np.testing.assert_allclose(device.download(device.input, x).reshape(64, 300).T, np.fft.fft(x), atol=1e-4)
    assert np.array_equal(device.download(device.work, marks)[size[0] // 8 :], marks[size[0] // 8 :])


def test_a_work_size_covers_the_form_in_place_only_for_much_data(dropin):
    """This length needs no workspace out of place, and a copy of a row or more in place."""
    api, sizes = dropin["cufft"], [longs(0), longs(0)]
    for batch, size in zip((1, 16), sizes, strict=True):
        assert api.Estimate1d(1 << 18, C2C, batch, size) == 0
    assert sizes[0][0] == 0 and sizes[1][0] >= 8 << 18


def test_the_minimal_policy_needs_no_work_area(dropin, device):
    api = dropin["cufft"]
    plan, size, x = api.made_by("Create"), longs(0), np.ones((64, 64, 64), np.complex64)
    assert api.SetAutoAllocation(plan, 0) == 0
    assert api.MakePlan3d(plan, *x.shape, C2C, size) == 0
    assert api.XtSetWorkAreaPolicy(plan, 0, longs(0)) == 0
    assert api.GetSize(plan, size) == 0 and size[0] == 0
    device.upload(device.input, x)
    assert api.ExecC2C(plan, device.input, device.input, -1) == 0
    assert device.download(device.input, x)[0, 0, :2].tolist() == [x.size, 0]


def test_a_plan_that_cannot_do_without_a_work_area_keeps_it(dropin, device, capfd, alone):
    api = dropin["cufft"]
    plan = api.made_by("Create")
    assert api.SetAutoAllocation(plan, 0) == 0
    assert api.MakePlan1d(plan, 1 << 18, C2C, 1, longs(0)) == 0
    assert api.XtSetWorkAreaPolicy(plan, 0, longs(0)) == 16
    assert "without a work area" in capfd.readouterr().err
    assert api.XtSetWorkArea(plan, longs(device.work)) == 0
    assert api.ExecC2C(plan, device.input, device.input, -1) == 0
