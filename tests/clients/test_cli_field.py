"""whitecap field: its files and its printed spectrum, against NumPy."""

import io
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread


def power_of(field, box):
    """|k| and the estimate of P, for every mode but the mean."""
    axes = [2 * np.pi * np.fft.fftfreq(n, side / n) for n, side in zip(field.shape, box, strict=True)]
    k = np.sqrt(sum(axis**2 for axis in np.meshgrid(*axes, indexing="ij")))
    return k.flat[1:], (np.prod(box) * np.abs(np.fft.fftn(field.astype(float)) / field.size) ** 2).flat[1:]


@pytest.mark.parametrize(
    ("shape", "text", "box"), [("9999", "3", [3]), ("80x120", "3", [2, 3]), ("20x25x30", "1x2x.5", [1, 2, 0.5])]
)
def test_the_field_has_the_power_law_and_the_printed_spectrum(program, shape, text, box):
    table = program("field", "f.npy", "--shape", shape, "--box", text, "--slope", -1.5, "--amplitude", 7)
    field = np.load("f.npy")
    assert field.dtype == np.float32 and "x".join(map(str, field.shape)) == shape
    k, power = power_of(field, box)
    assert np.mean(power / (7 * k**-1.5)) == pytest.approx(1, abs=4 * np.sqrt(2 / field.size))

    shell_k, modes, asked, measured = np.loadtxt(io.StringIO(table)).T
    assert modes.sum() == field.size - 1
    shells = np.split(np.argsort(k), np.cumsum(modes[:-1]).astype(int))
    for printed, values in [(shell_k, k), (asked, 7 * k**-1.5), (measured, power)]:
        np.testing.assert_allclose(printed, [values[shell].mean() for shell in shells], rtol=2e-4)


def test_a_seed_keeps_its_large_scales_across_resolutions_and_precisions(program):
    def large_scales(n, *options):
        program("field", "f.npy", "--shape", f"{n}x{n}", *options)
        return np.fft.rfft2(np.load("f.npy"))[:8, :8] / n**2

    coarse = large_scales(16, "--seed", 5)
    np.testing.assert_allclose(large_scales(50, "--seed", 5, "--precision", "f64"), coarse, atol=1e-7)
    assert np.abs(large_scales(16, "--seed", 6) - coarse).max() > 1e-2


@pytest.mark.parametrize(
    "saved",
    [
        b'\xef\xbb\xbf"k","P(k)"\r\n\r\n"+2.0E+01",1 # low\r\n# high\r\n40,\t2.5',
        b"# Old line ends\r20 1\r40 2.5\r",
        b"sep=;\nk;P\n20,0;1\n40;2,5\n",
        b"Linear spectrum\n\nk,P,\nh/Mpc,(Mpc/h)^3,\n20,1,\n40,2.5,\n,,\n",
        b"P(k),k\n1,20\n2.5,40\n",
        b"# P k\n1 20\n2.5 40\n",
        b"# columns: P [(Mpc/h)^3]  k [h/Mpc]\n1 20\n2.5 40\n",
        b"#    1:P (Mpc/h)^3    2:k (h/Mpc)\n1 20\n2.5 40\n",
        b"P (Mpc^3),k (1/Mpc)\n1,20\n2.5,40\n",
        b"power,wavenumber\n1,20\n2.5,40\n",
        b"Power spectrum\tWave number\n1\t20\n2,5\t40\n",
        b"Planck 2018\n20 1\n40 2.5\n",
        b"Planck kSZ\n20 1\n40 2.5\n",
        b"Power spectrum\n# P(k) vs k\n20 1\n40 2.5\n",
        b"Planck 2018\nPlanck18 at z = 0.5\nk P\n2.0D+01 1\n40 2.5\n",
        b"20 1 6 17950\n40 2.5 18 900\n",
        b"20,1,6,first bin\n40,2.5,,\n",
        b"# modes k P_err P\n6 20 0.1 1\n18 40 0.2 2.5\n",
        b"k\tnote\tP\terr\n20\t\t1\t3\n40\t\t2.5\t3\n",
        b"k\tmodes\tP\terr\n20\t\t1\t3\n40\t18\t2.5\t\n",
        b"k\t\tP\n20\t\t1\n40\t\t2.5\n",
        b"20\t\t1\n40\t\t2.5\n",
        b"20\t1\t\t3\n40\t2.5\t\t3\n",
        b"# P k err\n1\t\t20\t\t3\n2.5\t\t40\t\t3\n",
        b"k\t\tP\n20\t7\t1\n40\t8\t2.5\n",
        b"\t20 1\n\t40 2.5\n",
        b"#\tk\tP\n\t20\t1\n\t40\t2.5\n",
        b"20\t\t1\n40.00000\t2.5\n",
        b",k,P\n0,20,1\n1,40,2.5\n",
        b",,\n,P,k\n,1,20\n,2.5,40\n",
        b'"20","1"\n"40","2,5"\n',
        "\uff12\uff10\u3000\uff11\n40 2.5\n".encode(),
        "20\u00a010e\u22121\n40\uff0c2\uff0e5\n".encode(),
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_reads_like_a_clean_one(program, saved):
    Path("clean").write_text("20 1\n40 2.5\n")
    Path("saved").write_bytes(saved)
    for name in ["clean", "saved"]:
        program("field", f"{name}.npy", "--shape", "32x32", "--power", name)
    assert Path("clean.npy").read_bytes() == Path("saved.npy").read_bytes()
    k, power = power_of(np.load("clean.npy"), [1, 1])
    assert np.array_equal(power > 1e-9, (k >= 20) & (k <= 40))


@pytest.mark.parametrize("wide", ["k P x\n1 7 20\n2.5 8 40\n", "1\t\t20\t50\n2.5\t\t40\t60\n"])
def test_columns_overrule_the_heading_and_count_empty_cells(program, wide):
    Path("clean").write_text("20 1\n40 2.5\n")
    Path("wide").write_text(wide)
    program("field", "clean.npy", "--shape", "32x32", "--power", "clean")
    program("field", "--columns", "3,1", "wide.npy", "--shape", "32x32", "--power", "wide")
    assert Path("clean.npy").read_bytes() == Path("wide.npy").read_bytes()


@pytest.mark.parametrize("heading", [",freq,psd", ",0,1"])
def test_a_table_from_pandas_is_read_with_the_columns_that_its_refusal_names(program, heading):
    Path("clean").write_text("20 1\n40 2.5\n")
    Path("frame").write_text(heading + "\n0,20,1\n1,40,2.5\n")
    assert "--columns 2,3 if not" in program.error("field", "frame.npy", "--shape", "32x32", "--power", "frame")
    program("field", "clean.npy", "--shape", "32x32", "--power", "clean")
    program("field", "frame.npy", "--shape", "32x32", "--power", "frame", "--columns", "2,3")
    assert Path("clean.npy").read_bytes() == Path("frame.npy").read_bytes()


@pytest.mark.parametrize("command", [["field"], ["rand", "normal"]])
def test_an_array_is_not_written_under_the_name_of_a_text_file(program, command):
    Path("out.csv").write_text("precious")
    assert "would not be text" in program.error(*command, "out.csv", "--shape", 8)
    assert Path("out.csv").read_text() == "precious"


def test_a_table_of_zeros_gives_zeros(program):
    Path("table").write_text("1 0\n100 0\n")
    program("field", "f.npy", "--shape", "8x8", "--power", "table")
    assert not np.load("f.npy").any()


def test_standard_output_holds_only_the_array(program):
    result = program.run("field", "-", "--shape", 64)
    program("field", "f.npy", "--shape", 64)
    assert result.stdout == Path("f.npy").read_bytes() and b"measured" in result.stderr


def test_the_picture_shows_the_first_plane_beside_a_plot(program):
    for name in ["f.PNG", "f.npy"]:
        program("field", name, "--shape", "2x32x64")
    picture = imread("f.PNG")
    assert picture.shape == (512, 1024, 3)
    assert np.corrcoef(picture[:256:8, :512:8].sum(axis=2).flat, np.load("f.npy")[0].flat)[0, 1] > 0.95
    assert (picture[:, 512:, 0] - picture[:, 512:, 2] > 0.5).sum() > 200  # The orange dots.


@pytest.mark.parametrize("box", [1e-200, 1e200])
def test_the_spectrum_is_measured_in_a_box_of_any_size(program, box):
    def spectrum(side):
        text = program("field", "f.npy", "--shape", 8, "--box", side, "--slope", 0, "--precision", "f64")
        return np.loadtxt(text.splitlines()) * [side, 1, 1, 1]

    np.testing.assert_allclose(spectrum(box), spectrum(1), rtol=1e-4)


@pytest.mark.parametrize("options", ["--shape 1", "--shape 9000", "--shape 5000x1", "--shape 8x8 --amplitude 0"])
def test_any_field_has_a_picture(program, options):
    program("field", "f.png", *options.split())
    assert imread("f.png").shape[0] >= 512


@pytest.mark.parametrize(
    ("options", "table", "cause"),
    [
        ("--shape 2x2x2x2", b"", "1 to 3 axes"),
        ("--box 1x2x3", b"", "--box '1x2x3'"),
        ("--box 1x", b"", "--box '1x'"),
        ("--amplitude -1", b"", "not negative"),
        ("--amplitude 1e74 --slope 0", b"", "f32"),
        ("--power absent", b"", "cannot read absent"),
        ("--power table --slope 1", b"", "excludes"),
        ("--power table", b"", "at least 2 rows"),
        ("--power table", b"10,2\n20,25,000\n", "table, line 2: '20,25,000' has 3 values, but line 1 has 2"),
        ("--power table", b"10.5\t25,000\n20\t3\n", "table, line 1: '25,000' may have a decimal mark or a thousands"),
        ("--power table", b"10,5;25.000\n20;3\n", "table, line 1: '25.000' may have a decimal mark or a thousands"),
        ("--power table", b"10,,6,4\n20,,7,5\n", "line 1: column 2 is empty, so P may be missing or in column 3"),
        ("--power table", b"10\t\t6\t4\n20\t\t7\t5\n", "line 1: column 2 is empty"),
        ("--power table", b"k\tP\terr\n10\t\t6\n20\t\t7\n", "table, line 2: '' is not a number"),
        ("--power table", b"1O 2\n20 3\n30 4\n", "table, line 1: '1O 2' is not a row of numbers"),
        ("--power table", b"k,P\nn/a,2\n20,3\n30,4\n", "table, line 2: 'n/a,2' is not a row of numbers"),
        ("--power table", b"10\n20\n", "table, line 1: '10' has no column 2"),
        ("--power table", b"amplitude k\n1 20\n2 40\n", "line 1: 'amplitude k' does not tell which columns"),
        ("--power table", b"P,q\n1,20\n2,40\n", "--columns"),
        ("--power table", b"# k modes asked measured\n10 4 1 1\n20 8 1 1\n", "--columns"),
        ("--power table", b"0 20 1\n1 40 2\n", "the first column may be k or the row's number"),
        ("--power table", b"log10(k) log10(P)\n1 2\n2 1\n", "not their logarithms"),
        ("--power table --columns 1,3", b"10 2\n20 1\n", "has no column 3"),
        ("--power table --columns 2,2", b"10 2\n20 1\n", "one column for both"),
        ("--shape 8 --power table", b"0.01 9\n0.7 2\n", "from 0.01 to 0.7, and the grid's from 6.28319 to 25.1327"),
        ("--shape 8 --power table", b"100 9\n200 2\n", "from 100 to 200, and the grid's from 6.28319 to 25.1327"),
        ("--shape 8 --power table", b"7 9\n8 2\n", "gives no power to any mode"),
        ("--shape 8 --power table", b"0.1 9\n0.2 0\n99 0\n", "gives no power to any mode"),
        ("--power table", b"k,P\r\n#N/A,2\r\n3,4\r\n5,6", "table, line 2: '#N/A' is not a number"),
        ("--power table", b"1 2\n3 nan\n", "table, line 2: 'nan' is not a number"),
        ("--power table", b"2 1\n1 1\n", "table, line 2: k must ascend"),
        ("--power table", "1 2\n3 4\n".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_request_is_named_and_loses_nothing(program, options, table, cause):
    Path("table").write_bytes(table)
    Path("f.npy").write_text("precious")
    assert cause in program.error("field", "f.npy", *options.split())
    assert Path("f.npy").read_text() == "precious"
