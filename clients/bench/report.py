"""Turns the TSV file of `whitecap-bench --tsv` into a Markdown table, on standard output, and a plot of every case."""

import argparse
import csv
import sys
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

WHITECAP_COLOUR = "#0b6fb8"
VENDOR_COLOUR = "#d9731a"
SLOWER_COLOUR = "#c81e3c"


@dataclass(frozen=True)
class Case:
    group: str
    name: str
    copies: float
    vendor_copies: float
    vkfft_copies: float | None

    @property
    def speedup(self) -> float:
        return self.vendor_copies / self.copies


@dataclass(frozen=True)
class Results:
    device: str
    vendor: str
    groups: dict[str, list[Case]]

    @property
    def cases(self) -> list[Case]:
        return [case for cases in self.groups.values() for case in cases]


def read_results(path: Path) -> Results:
    with path.open(newline="", encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    if not rows or not {"device", "vendor", "group", "case", "copies", "vendor_copies"} <= rows[0].keys():
        raise ValueError("it is not a table of speeds from whitecap-bench --tsv")
    groups: dict[str, list[Case]] = {}
    for row in rows:
        if not row["copies"]:
            raise ValueError(f"{row['case']} failed")
        if not row["vendor_copies"]:
            print(f"{row['case']} is left out: it ran without the vendor's library", file=sys.stderr)
            continue
        vkfft = float(row["vkfft_copies"]) if row.get("vkfft_copies") else None
        case = Case(row["group"], row["case"], float(row["copies"]), float(row["vendor_copies"]), vkfft)
        groups.setdefault(case.group, []).append(case)
    if not groups:
        raise ValueError("every case ran without the vendor's library")
    return Results(rows[0]["device"], rows[0]["vendor"], groups)


def table(results: Results) -> str:
    """Geometric means for each group, and its least speed-up."""
    with_vkfft = all(case.vkfft_copies for case in results.cases)
    titles = ["group", "cases", "Whitecap", results.vendor, *["VkFFT (recorded)"] * with_vkfft, "speed-up", "least"]
    lines = [titles, ["---", *["---:"] * (len(titles) - 1)]]
    for group, cases in [*results.groups.items(), ("all", results.cases)]:
        columns = [[case.copies for case in cases], [case.vendor_copies for case in cases]]
        if with_vkfft:
            columns.append([case.vkfft_copies for case in cases if case.vkfft_copies])
        speedups = [case.speedup for case in cases]
        figures = [*map(geometric_mean, columns), geometric_mean(speedups), min(speedups)]
        lines.append([group, str(len(cases)), *(f"{figure:.2f}" for figure in figures)])
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def draw_groups(axes: Axes, groups: dict[str, list[Case]], results: Results, rows: int) -> None:
    """A heading for each group and a row for each case: a line from the vendor's time to Whitecap's."""
    labels: list[str] = []
    placed: dict[int, Case] = {}
    for group, cases in groups.items():
        labels.append(f"{group}: {geometric_mean(case.speedup for case in cases):.2f}\N{MULTIPLICATION SIGN}")
        placed.update(enumerate(cases, start=len(labels)))
        labels += [case.name for case in cases]
    ours = [case.copies for case in placed.values()]
    theirs = [case.vendor_copies for case in placed.values()]
    colours = [WHITECAP_COLOUR if case.speedup >= 1 else SLOWER_COLOUR for case in placed.values()]
    axes.hlines(list(placed), ours, theirs, colors=colours, alpha=0.35, linewidth=3)
    axes.plot(ours, list(placed), "o", color=WHITECAP_COLOUR, markersize=5, label="Whitecap", zorder=3)
    axes.plot(theirs, list(placed), "D", color=VENDOR_COLOUR, markersize=4.5, label=results.vendor)
    axes.axvline(1, color="black", linewidth=1, label="the floor")

    times = [time for case in results.cases for time in (case.copies, case.vendor_copies)]
    ticks = [1, 1.5, 2, 3, 5, 10, 20, 50, 100]
    axes.set_xscale("log")
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set(xlim=(0.9 * min(1, *times), 1.1 * max(times)), ylim=(rows, -1), xlabel="time, in copies")
    axes.set_yticks(range(len(labels)), labels, fontsize=8)
    for row, label in enumerate(axes.get_yticklabels()):
        label.set_fontweight("normal" if row in placed else "bold")
    axes.tick_params(axis="y", length=0)
    axes.grid(color="0.92")
    axes.spines[["top", "right", "left"]].set_visible(False)


def plot(results: Results) -> Figure:
    """Whole groups in up to three panels of about equal height."""
    total = len(results.cases) + len(results.groups)
    panels: dict[int, dict[str, list[Case]]] = {}
    row = 0
    for group, cases in results.groups.items():
        panels.setdefault(3 * (row + len(cases) // 2) // total, {})[group] = cases
        row += len(cases) + 1
    rows = max(sum(len(cases) + 1 for cases in groups.values()) for groups in panels.values())

    figure = Figure(figsize=(max(7, 4.4 * len(panels)), 1.6 + 0.155 * rows), layout="constrained")
    for index, groups in enumerate(panels.values(), start=1):
        draw_groups(figure.add_subplot(1, len(panels), index), groups, results, rows)
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.suptitle(f"{results.device}: time in copies of the data (less is better)")
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the TSV file")
    parser.add_argument("--plot", type=Path, help="the plot's file: .png, .svg or .pdf")
    arguments = parser.parse_args()
    try:
        results = read_results(arguments.results)
    except (OSError, ValueError) as error:
        sys.exit(f"cannot read {arguments.results}: {error}")
    print(table(results))
    if arguments.plot:
        plot(results).savefig(arguments.plot, dpi=110)


if __name__ == "__main__":
    main()
