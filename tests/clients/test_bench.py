"""whitecap-bench's suites, figures and report, on small cases. No test here judges a speed."""

import csv
import os
import subprocess
import sys
from collections import Counter
from math import prod
from pathlib import Path
from statistics import geometric_mean

import pytest

SOURCE = Path(__file__).parents[2] / "clients" / "bench"
CASES = "one c2c f32 60 100\none r2c f64 9x10 3\ntwo c2r f32 8x6x10 2\ntwo c2r f64 35 4\n"


def rows(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


def keys(cases):
    return {(case["kind"], case["precision"], case["shape"]) for case in cases}


def report(*arguments):
    return subprocess.run([sys.executable, SOURCE / "report.py", *arguments], capture_output=True, text=True)


def test_the_suite_is_the_files(program):
    listed = rows(program("--list", "--mebibytes", 0))
    recorded = rows((SOURCE / "suite.tsv").read_text())
    assert len(listed) == 111
    assert all(case.items() <= record.items() for case, record in zip(listed, recorded, strict=True))


def test_the_filter_selects_by_name(program):
    listed = rows(program("--list", "--filter", "^prime .* f64"))
    assert [case["shape"] for case in listed] == ["127", "1009", "10007"]


def test_a_random_suite_is_new_seeded_and_shaped_like_the_standard_one(program):
    def draw(seed):
        return rows(program("--list", "--mebibytes", 0, "--random", 60, "--seed", seed))

    standard, drawn = rows((SOURCE / "suite.tsv").read_text()), draw(1)
    assert drawn == draw(1) != draw(2)
    assert len(keys(drawn) - keys(standard)) == 60
    counts = Counter(case["group"] for case in drawn)
    for group, count in Counter(case["group"] for case in standard).items():
        assert counts[group] == pytest.approx(count * 60 / 111, abs=2)
    for case in drawn:
        element = int(case["precision"][1:]) // (4 if case["kind"] == "c2c" else 8)
        size = prod(map(int, case["shape"].split("x"))) * int(case["batch"]) * element
        assert size <= 2**24 if case["group"] == "single" else 2**28 < size <= 2**30


def test_each_regime_is_drawn_anew_and_can_be_read_back(program):
    def draw(seed):
        return program("--list", "--mebibytes", 0, "--regimes", 5, "--seed", seed)

    assert draw(1) == draw(1) != draw(2)
    cases = rows(draw(1))
    assert set(Counter(case["group"] for case in cases).values()) == {5}
    for case in cases:
        element = int(case["precision"][-2:]) // (4 if case["kind"] == "c2c" else 8)
        size = prod(map(int, case["shape"].split("x"))) * int(case["batch"]) * element
        least, most = {"small": (1, 2**20), "mid": (2**21, 2**25), "huge": (2**29, 2**33)}.get(
            case["group"], (2**24, 2**30)
        )
        assert least < size < most
    Path("cases").write_text(draw(1))
    assert program("--list", "--mebibytes", 0, "--suite", "cases") == draw(1)


def test_layouts_are_checked_by_the_vendor_and_other_kinds_by_a_baseline(program):
    Path("cases").write_text("a r2c f32 6x9 5 in-place\na c2c f64 12 7 interleaved\nb dct2 f32 20 3\nb r2c bf16 64 3\n")
    library = Path(os.environ["WHITECAP_COMMAND"]).parents[1] / "library" / "libwhitecap.so"
    program("--suite", "cases", "--baseline", library, "--tsv", "out.tsv")
    results = rows(Path("out.tsv").read_text())
    assert all(0 < float(row["difference"]) < 1e-6 and float(row["speedup"]) > 0 for row in results[:2])
    assert float(results[2]["difference"]) == 0
    assert all(float(row["gain"]) > 0 for row in results)


def test_figures_agree_from_the_run_to_the_report(program):
    Path("cases").write_text(CASES)
    text = program("--suite", "cases", "--tsv", "out.tsv")
    results = rows(Path("out.tsv").read_text())
    assert [bool(row["preserving_copies"]) for row in results] == [False, False, True, True]
    for row in results:
        ours = float(row["whitecap_us"])
        assert 0 < float(row["difference"]) < (1e-6 if "f32" in row["case"] else 1e-14)
        assert float(row["copies"]) == pytest.approx(ours / float(row["floor_us"]), rel=1e-4)
        assert float(row["speedup"]) == pytest.approx(float(row["vendor_us"]) / ours, rel=1e-4)

    speedup = pytest.approx(geometric_mean(float(row["speedup"]) for row in results), abs=0.006)
    assert float(text.split("all (4)")[1].split()[2]) == speedup
    assert float(report("out.tsv", "--plot", "plot.png").stdout.splitlines()[-1].split("|")[-3]) == speedup
    assert Path("plot.png").read_bytes().startswith(b"\x89PNG")


def test_a_failed_case_fails_the_run_and_the_report_but_not_other_cases(program):
    Path("cases").write_text(f"one c2c f32 {'x'.join(['1'] * 64)} 2\n{CASES}")
    result = program.run("--suite", "cases", "--tsv", "out.tsv")
    assert result.returncode == 1 and b"4 cases measured, 1 failed" in result.stdout
    assert "failed" in report("out.tsv").stderr


def test_a_report_leaves_out_what_the_vendor_lacks():
    result = report(SOURCE / "../../docs/regimes.tsv")
    assert "| awkward | 10 |" in result.stdout and "cosine" not in result.stdout
    assert result.stderr.count("is left out") == 10


def test_a_large_batch_is_recorded_whole(program):
    Path("cases").write_text("one c2c f32 1 1234567\n")
    program("--suite", "cases", "--samples", 1, "--no-vendor", "--tsv", "out.tsv")
    assert rows(Path("out.tsv").read_text())[0]["batch"] == "1234567"


def test_an_option_of_another_mode_is_refused(program):
    for words in (["--threads", 1], ["rng", "--kibibytes", 1], ["cpu", "--baseline", __file__]):
        result = program.run(*words)
        assert result.returncode == 1 and f"{words[-2]} is only for".encode() in result.stderr


def test_a_wrong_result_fails_its_case(program, wrong_direction):
    Path("cases").write_text(CASES)
    result = program.run("--suite", "cases", env=wrong_direction)
    assert result.returncode == 1
    assert b"differs from the vendor's" in result.stdout and b"3 cases measured, 1 failed" in result.stdout


def test_the_cpu_is_timed_at_each_size_beside_measured_plans(program):
    Path("cases").write_text("one c2c f32 8 1000\nsingle c2r f64 4x6 1\n")
    program("cpu", "--suite", "cases", "--kibibytes", 1, 2, "--threads", 1, "--fftw-wisdom", "w", "--tsv", "out.tsv")
    results = rows(Path("out.tsv").read_text())
    assert [row["group"] for row in results] == ["one/1K", "single/1K", "one/2K"]
    assert all(float(row["difference"]) < 1e-6 and float(row["speedup"]) > 0 for row in results)
    assert "fftwf_wisdom" in Path("w.f32").read_text()


def test_first_results_are_timed_beside_the_vendors(program):
    Path("cases").write_text(CASES)
    program("planning", "--suite", "cases", "--tsv", "out.tsv")
    results = rows(Path("out.tsv").read_text())
    assert len(results) == 4
    assert all(float(row[figure]) > 0 for row in results for figure in ["first_ms", "vendor_ms", "speedup"])


def test_preparing_is_timed_three_ways(program):
    Path("cases").write_text(CASES)
    program("preparing", "--suite", "cases", "--tsv", "out.tsv")
    results = rows(Path("out.tsv").read_text())
    assert len(results) == 4
    assert all(float(row[figure]) > 0 for row in results for figure in ["cold_ms", "disk_ms", "repeat_ms", "vendor_ms"])


def test_fused_plans_agree_with_their_compositions(program):
    program("fusion", "--mebibytes", 1, "--samples", 1, "--filter", "256|causal 1024|field", "--tsv", "out.tsv")
    results = rows(Path("out.tsv").read_text())
    assert [row["group"] for row in results] == ["circular", "causal", "spectrogram", "field"]
    assert all(0 < float(row["difference"]) < 1e-6 for row in results)


def test_a_bad_request_is_named(program):
    Path("cases").write_text("one c2c f32 64\n")
    assert "'one c2c f32 64' is not a case" in program.error("--suite", "cases")
    Path("cases").write_text("one c2c f32 64 1,200\n")
    assert "is not a case" in program.error("--suite", "cases")
    Path("out.tsv").write_text("precious")
    assert "no case" in program.error("--filter", "nothing", "--tsv", "out.tsv")
    assert Path("out.tsv").read_text() == "precious"
    Path("cases").write_text(CASES)
    assert "cannot write absent/out.tsv" in program.error("--suite", "cases", "--tsv", "absent/out.tsv")


def test_a_script_mode_gets_its_arguments_and_this_builds_package(program, tmp_path):
    if not (Path(program.path).parents[1] / "python").exists():
        pytest.skip("this build has no Python package")
    suite = tmp_path / "two words.tsv"
    suite.write_text("group\tkind\tprecision\tshape\tbatch\none\tr2c\tf32\t6x10\t3\n")
    row = rows(program("scipy", 4, "--suite", suite, env=os.environ | {"PYTHON": sys.executable}))[0]
    assert (row["KiB"], row["case"]) == ("4", "one r2c f32 6x10")
    assert float(row["scipy_us"]) > 0 and float(row["whitecap_us"]) > 0
