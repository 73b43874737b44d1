"""The benchmark of whole tasks, at tiny sizes on the CPU."""

import csv
import importlib
import subprocess
import sys

import numpy as np
import pytest
from support import ROOT
from whitecap import _native

FOLDER = ROOT / "clients/bench/tasks"


def run(program, *arguments):
    return subprocess.run([sys.executable, FOLDER / program, *arguments], check=True, timeout=300)


def test_tasks_agree_with_numpy_and_reach_the_manual(tmp_path):
    table, page = tmp_path / "tasks.tsv", tmp_path / "page.md"
    run("measure_tasks.py", "--device", "cpu", "--tiny", "--workers", "1", "--tsv", table)
    rows = list(csv.DictReader(table.read_text().splitlines(), delimiter="\t"))
    assert len(rows) == 15 and all(float(row["difference"]) < 1e-5 for row in rows)

    page.write_text("Before\n\n| Task | Old |\n|---|---|\n| stale | 1 |\n\nAfter\n")
    run(
        "plot_tasks.py",
        table,
        "--page",
        page,
        "--plot",
        tmp_path / "tasks.png",
        "--transforms",
        ROOT / "docs/performance.tsv",
    )
    text = page.read_text(encoding="utf-8")
    assert text.startswith("Before\n\n| Task |") and text.endswith("|\n\nAfter\n") and "stale" not in text
    mean = np.exp(np.mean([np.log(float(row["speed-up"])) for row in rows]))
    assert float(text.partition("| All 15 cases |")[2].split("|")[0]) == pytest.approx(mean, abs=0.01)
    assert (tmp_path / "tasks.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("wrong", [[1.0, 2.01], [1.0, np.nan], [1.0]])
def test_a_wrong_result_is_noticed(monkeypatch, wrong):
    monkeypatch.syspath_prepend(FOLDER)
    right = np.array([1.0, 2.0])
    assert not importlib.import_module("measure_tasks").difference([right, np.array(wrong)], [right, right]) < 1e-4


def test_every_case_is_saved_and_has_a_plan_for_a_gpu(tmp_path):
    run("measure_tasks.py", "--pipelines", tmp_path)
    plans = [_native.Pipeline.load(path.read_text()).explain([], "sm_90") for path in tmp_path.iterdir()]
    assert len(plans) == 54 and all("bytes of workspace" in plan for plan in plans)
