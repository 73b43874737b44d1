"""Turns the TSV file of measure_tasks.py into a Markdown table and a plot."""

import argparse
import csv
import re
import sys
from collections.abc import Iterable
from pathlib import Path
from statistics import geometric_mean
from typing import Any

from cases import TASKS
from matplotlib.axes import Axes
from matplotlib.figure import Figure

Row = dict[str, str]
TIMES = "\N{MULTIPLICATION SIGN}"
TABLE = re.compile(r"^\| Task \|.*\n(?:\|.*\n)+", re.M)
GROUPS = {
    "pow2": "Powers of two",
    "smooth": "Other smooth lengths",
    "prime": "Large prime factors",
    "real": "Real data",
    "2d": "Two dimensions",
    "3d": "Three dimensions",
    "single": "One small transform",
}


def read_rows(path: Path, columns: set[str], writer: str) -> list[Row]:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if not rows or not columns <= rows[0].keys():
        raise ValueError(f"{path} is not a table from {writer}")
    return rows


def read_tasks(path: Path) -> dict[str, list[Row]]:
    """The rows of each task, under its title."""
    rows = read_rows(path, {"device", "task", "size", "fused", "unfused", "speed-up"}, "measure_tasks.py")
    tasks: dict[str, list[Row]] = {}
    for row in rows:
        if row["task"] not in TASKS or not (row["speed-up"] and row["unfused"]):
            raise ValueError(f"{row['task']}-{row['size']} is unknown, or failed")
        tasks.setdefault(TASKS[row["task"]].title, []).append(row)
    return tasks


def speedups(rows: list[Row], column: str = "fused") -> list[float]:
    """The faster peer's time over a column's."""
    return [float(row["speed-up"]) * float(row["fused"]) / float(row[column]) for row in rows]


def task_table(tasks: dict[str, list[Row]]) -> str:
    lines = ["| Task | Fused | Least | Most | Unfused |", "|---|--:|--:|--:|--:|"]
    everything = [row for rows in tasks.values() for row in rows]
    for title, rows in [*tasks.items(), (f"All {len(everything)} cases", everything)]:
        fused = speedups(rows)
        figures = geometric_mean(fused), min(fused), max(fused), geometric_mean(speedups(rows, "unfused"))
        lines.append(f"| {title} | {' | '.join(f'{figure:.2f}' for figure in figures)} |")
    for row in everything:
        if row["by hand"] and row["size"] == "256":
            ratios = (f"{float(row['by hand']) / float(row[column]):.2f}" for column in ("fused", "unfused"))
            lines.append(f"| Navier-Stokes at 256³, against CuPy by hand | {' | | | '.join(ratios)} |")
    return "\n".join(lines) + "\n"


def read_transforms(path: Path) -> list[Row]:
    rows = read_rows(path, {"device", "vendor", "group", "speedup"}, "whitecap-bench")
    if not all(row["speedup"] for row in rows):
        raise ValueError(f"{path} has a case with no time of the vendor's")
    return rows


def draw_bars(axes: Axes, groups: dict[str, list[float]], title: str, peer: str) -> None:
    """A bar for each group's geometric mean, and a dot for each of its cases."""
    means = [geometric_mean(figures) for figures in groups.values()]
    axes.barh(range(len(groups)), means, 0.7, color="#7db4de", label="geometric mean")
    draw_cases(axes, groups.values(), marker="o", markersize=3, color="#0b4a7a", label="each case")
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel=f"speed, with {peer} at 1", ylim=(len(groups) - 0.4, -0.6), axisbelow=True)
    axes.set_title(title, loc="left")
    axes.set_yticks(
        range(len(groups)), [f"{name}: {mean:.1f}{TIMES}" for name, mean in zip(groups, means, strict=True)]
    )
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.92")
    axes.spines[["top", "right", "left"]].set_visible(False)


def draw_cases(axes: Axes, groups: Iterable[list[float]], **style: Any) -> None:
    points = [(figure, place) for place, figures in enumerate(groups) for figure in figures]
    axes.plot(*zip(*points, strict=True), linestyle="", **style)


def task_plot(tasks: dict[str, list[Row]], transforms: list[Row]) -> Figure:
    """The tasks, and below them any lone transforms by group."""
    groups: dict[str, list[float]] = {}
    for row in transforms:
        groups.setdefault(GROUPS.get(row["group"], row["group"]), []).append(float(row["speedup"]))
    heights = [len(part) for part in (tasks, groups) if part]
    figure = Figure(figsize=(9, 0.5 + sum(0.8 + 0.21 * height for height in heights)), layout="constrained")
    panels = figure.subplots(len(heights), squeeze=False, height_ratios=heights)[:, 0]

    first = next(iter(tasks.values()))[0]
    peer = "NumPy with scipy.fft" if first["scipy.fft"] else "the faster of jax.jit and torch.compile"
    fused = {title: speedups(rows) for title, rows in tasks.items()}
    draw_bars(panels[0], fused, f"Whole tasks with whitecap.fuse, {first['device']}", peer)
    unfused = [speedups(rows, "unfused") for rows in tasks.values()]
    draw_cases(panels[0], unfused, marker="|", markersize=5, color="#d9731a", label="the same, not fused")
    if groups:
        draw_bars(panels[1], groups, f"Lone transforms, {transforms[0]['device']}", transforms[0]["vendor"])
    for panel in panels:
        panel.set_xlim(0, max(each.get_xlim()[1] for each in panels))
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the TSV file")
    parser.add_argument("--plot", type=Path, help="the plot's file: .png, .svg or .pdf")
    parser.add_argument("--transforms", type=Path, help="whitecap-bench's TSV file, for a second panel of the plot")
    parser.add_argument("--page", type=Path, help="a Markdown file whose table of tasks is replaced")
    options = parser.parse_args()
    try:
        tasks = read_tasks(options.results)
        transforms = read_transforms(options.transforms) if options.transforms else []
        table = task_table(tasks)
        if options.page:
            text, count = TABLE.subn(table, options.page.read_text(encoding="utf-8"))
            if count != 1:
                raise ValueError(f"{options.page} has {count} tables whose first column is Task")
            options.page.write_text(text, encoding="utf-8")
    except (OSError, ValueError) as error:
        sys.exit(f"cannot report on {options.results}: {error}")
    print(table, end="")
    if options.plot:
        task_plot(tasks, transforms).savefig(options.plot, dpi=110)


if __name__ == "__main__":
    main()
