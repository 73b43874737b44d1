"""Turns the TSV file of measure_tasks.py into a Markdown table and a plot."""

import argparse
import csv
import re
import sys
from pathlib import Path
from statistics import geometric_mean

from cases import TASKS
from matplotlib.figure import Figure

Row = dict[str, str]
TIMES = "\N{MULTIPLICATION SIGN}"
TABLE = re.compile(r"^\| Task \|.*\n(?:\|.*\n)+", re.M)


def read_tasks(path: Path) -> dict[str, list[Row]]:
    """The rows of each task, under its title."""
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if not rows or not {"device", "task", "size", "fused", "unfused", "speed-up"} <= rows[0].keys():
        raise ValueError("it is not a table from measure_tasks.py")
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


def task_plot(tasks: dict[str, list[Row]]) -> Figure:
    """A bar for each task's geometric mean, and a dot for each of its sizes."""
    figure = Figure(figsize=(9, 1.5 + 0.28 * len(tasks)), layout="constrained")
    axes = figure.add_subplot()
    means = [geometric_mean(speedups(rows)) for rows in tasks.values()]
    axes.barh(list(tasks), means, 0.7, color="#7db4de", label="fused: the mean")
    for column, marker, colour, label in ("fused", "o", "#0b4a7a", "fused: each size"), ("unfused", "|", "#d9731a", ""):
        points = [(speedup, place) for place, rows in enumerate(tasks.values()) for speedup in speedups(rows, column)]
        axes.plot(*zip(*points, strict=True), marker, color=colour, markersize=5, label=label or column)
    axes.axvline(1, color="black", linewidth=1)
    first = next(iter(tasks.values()))[0]
    peer = "NumPy with scipy.fft" if first["scipy.fft"] else "the faster of jax.jit and torch.compile"
    axes.set(xlabel=f"speed, with {peer} at 1", xlim=(0, None), ylim=(len(tasks) - 0.4, -0.6), axisbelow=True)
    axes.set_yticks(
        range(len(tasks)), [f"{title}: {mean:.1f}{TIMES}" for title, mean in zip(tasks, means, strict=True)]
    )
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.92")
    axes.spines[["top", "right", "left"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(f"{first['device']}: whole tasks with whitecap.fuse (more is better)")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the TSV file")
    parser.add_argument("--plot", type=Path, help="the plot's file: .png, .svg or .pdf")
    parser.add_argument("--page", type=Path, help="a Markdown file whose table of tasks is replaced")
    options = parser.parse_args()
    try:
        tasks = read_tasks(options.results)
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
        task_plot(tasks).savefig(options.plot, dpi=110)


if __name__ == "__main__":
    main()
