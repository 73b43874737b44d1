"""Seeded random calls, valid and invalid, get the same statuses and results from the drop-in as from cuFFT."""

import random

import numpy as np
import pytest
from foreign import C2C, C2R, R2C, longs
from layouts import PRECISIONS, Layout, planning_call, verbs_of

EXEC = {0x29: "C2C", 0x2A: "R2C", 0x2C: "C2R", 0x69: "Z2Z", 0x6A: "D2Z", 0x6C: "Z2D"}
FAULTS = [
    {"type": 0x2B},
    {"batch": 0},
    {"batch": -1},
    {"rank": 0},
    {"rank": -1},
    {"rank": 4},
    {"iembed": None},
    {"oembed": None},
    {"istride": 0},
    {"ostride": -2},
    {"idist": 0},
    {"odist": -1},
    {"itype": 3},
    {"otype": 99},
    {"execution": 10},
    {"itype": 0, "otype": 0},
]


def spoiled(pick, named):
    """Up to two faults, some of which the call's form will not see."""
    for fault in pick.sample([*FAULTS, {"n": [pick.choice([0, -1]), *named["n"][1:]]}], pick.choice([1, 1, 2])):
        named = named | fault
    return named


def random_planning(api, pick, layout, planned):
    """One planning call that is likely to be refused, for its arguments or its handle."""
    fresh = api.made_by("Create")
    form = pick.choice(layout.forms())
    verb = pick.choice(verbs_of(form))
    named = spoiled(pick, layout.arguments(pick))
    made = longs(0)
    handle = made if verb == "Plan" else pick.choice([fresh, fresh, fresh, planned, 0, -1, 1 << 30])
    work_size = longs(0) if pick.random() < 0.9 else None
    status = planning_call(api, verb, form, handle, named, work_size)
    whose = {fresh: "fresh", planned: "planned"}.get(handle, "stale") if verb != "Plan" else None
    return (verb, form, whose, named, work_size is None), (status, api.Destroy(fresh), api.Destroy(made[0]))


def random_misuse(api, pick, layout, plan, device):
    """One call on a plan that does no transform."""
    fresh = api.made_by("Create")
    wrong_way = {R2C: [1], C2R: [-1], C2C: []}[layout.kind]
    handle = pick.choice([plan, plan, fresh, 0, 1 << 30])
    right_way = 1 if layout.kind == C2R else -1
    name, *arguments = pick.choice(
        [
            ("XtExec", device.input, device.output, pick.choice([0, 2, *wrong_way])),
            ("ExecC2C", device.input, device.output, pick.choice([0, -2, *wrong_way])),
            ("XtExec", device.input + 2, device.output, right_way),
            ("XtExec", device.input, device.output + 1, right_way),
            ("GetSize", pick.choice([None, longs(0)])),
            ("SetStream", None),
            ("SetAutoAllocation", pick.randrange(2)),
            ("XtSetWorkAreaPolicy", pick.choice([1, 2]), longs(0)),
        ]
    )
    return (name, handle == plan, handle == fresh, arguments[1:] and arguments[-1]), (
        getattr(api, name)(handle, *arguments),
        api.Destroy(fresh),
    )


def session(api, device, layout, seed, misuses):
    """Plans, executes and destroys as a program might, with wrong calls in between. Returns their statuses."""
    pick = random.Random(seed)
    form = pick.choice(layout.forms())
    verb = pick.choice([verb for verb in verbs_of(form) if "Plan" in verb])
    named, size = layout.arguments(pick), longs(0)
    own_area = pick.random() < 0.5
    if verb == "Plan":
        assert planning_call(api, verb, form, size, named, None) == 0
        plan = int(size[0])
    else:
        plan = api.made_by("Create")
        assert api.SetAutoAllocation(plan, int(not own_area)) == 0
        assert planning_call(api, verb, form, plan, named, size) == 0
    assert api.GetSize(plan, size) == 0 and size[0] <= 16 << 20
    if own_area:
        assert api.SetWorkArea(plan, device.work) == 0

    record = []
    for _ in range(misuses):
        record += [random_planning(api, pick, layout, plan), random_misuse(api, pick, layout, plan, device)]

    stream = pick.choice([None, device.stream])
    assert api.SetStream(plan, stream) == 0
    direction = {R2C: -1, C2R: 1, C2C: pick.choice([-1, 1])}[layout.kind]
    buffer = layout.random_input(pick.getrandbits(32))
    device.upload(device.input, buffer)
    output = device.input if layout.in_place else device.output
    name = "XtExec" if layout.narrow or pick.random() < 0.3 else "Exec" + EXEC[named["type"]]
    assert getattr(api, name)(plan, device.input, output, direction) == 0
    actual = layout.output.read(device.download(output, buffer, stream), layout.batch)
    wanted = layout.transformed(buffer, direction)
    assert np.linalg.norm(actual - wanted) <= PRECISIONS[layout.precision][2] * np.linalg.norm(wanted), (
        api.path,
        layout,
    )
    assert api.Destroy(plan) == 0
    return [*record, ("a plan that was destroyed", api.SetStream(plan, None))]


@pytest.mark.parametrize("name", ["cufft", "hipfft"])
def test_random_layouts_give_numpys_results(dropin, device, name, alone):
    if device.name != "cpu":
        pytest.skip("compiles many kernels in one process")
    for seed in range(60):
        session(dropin[name], device, Layout(seed), f"{name} {seed}", misuses=int(name == "cufft"))


@pytest.mark.parametrize("seed", range(240))
def test_cufft_agrees(dropin, real_cufft, gpu, seed, monkeypatch):
    layout = Layout(seed)
    for run, behind in enumerate(["none", ""]):
        monkeypatch.setenv("WHITECAP_CUFFT_LIBRARY", behind)
        ours, theirs = (session(api, gpu, layout, f"{seed} {run}", misuses=4) for api in (dropin["cufft"], real_cufft))
        differences = [(*mine, other[1]) for mine, other in zip(ours, theirs, strict=True) if mine != other]
        assert not differences, str(differences)


@pytest.mark.parametrize("name", ["cufft", "hipfft"])
def test_real_layouts_with_strides_run_in_place(dropin, device, name, alone):
    layouts = [
        each for each in map(Layout, range(150)) if each.kind != C2C and each.input.stride * each.output.stride > 1
    ]
    assert {(layout.kind, len(layout.n)) for layout in layouts} >= {(R2C, 1), (C2R, 1), (R2C, 2), (C2R, 2)}
    for layout in layouts:
        layout.in_place = True
        session(dropin[name], device, layout, name, misuses=0)
