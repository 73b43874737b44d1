"""The command reads .npy files as NumPy and others write them, and never harms an existing file."""

import gzip
import io
import os
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest

SAMPLE = np.arange(-10, 14).reshape(2, 3, 4) ** 3


def saved(array, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, array, version=version)
    return file.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text.encode() + data


def zipped(array):
    file = io.BytesIO()
    np.savez(file, array)
    return file.getvalue()


def assert_reads(program, content, array):
    Path("in.npy").write_bytes(content)
    program("fft", "in.npy", "out.npy")
    result = np.load("out.npy")
    assert result.dtype == np.fft.fftn(array).dtype
    expected = np.fft.fftn(array.astype(complex))
    np.testing.assert_allclose(result, expected, rtol=0, atol=8 * np.finfo(result.dtype).eps * abs(expected).max())


@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("code", ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8", "c8", "c16"])
def test_every_numeric_type_is_read(program, byte_order, code):
    array = {"c": SAMPLE + 1j * SAMPLE[::-1], "f": SAMPLE / 7}.get(code[0], SAMPLE).astype(byte_order + code)
    assert_reads(program, saved(array), array)


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("order", "CF")
def test_every_version_and_order_is_read(program, version, order):
    array = np.array(SAMPLE, dtype=float, order=order)
    assert_reads(program, saved(array, version), array)


@pytest.mark.parametrize(
    "header",
    [
        "{u'descr': u'<i8', u'fortran_order': False, u'shape': (2L, 3L, 4L), }\n",
        '{"shape":(2,3,4,),"fortran_order":False,"descr":"<i8"}',
    ],
)
def test_other_writers_headers_are_read(program, header):
    assert_reads(program, with_header(header, SAMPLE.astype("<i8").tobytes()), SAMPLE)


BAD_FILES = {
    "is empty": b"",
    "not a .npy file": b"1.0,2.0\n3.0,4.0\n",
    "zip archive": zipped(SAMPLE),
    "gzip": gzip.compress(saved(SAMPLE)),
    "version 4.0": saved(SAMPLE).replace(b"NUMPY\x01", b"NUMPY\x04"),
    "191 of the 192 bytes of its data": saved(SAMPLE)[:-1],
    "several arrays": saved(SAMPLE) * 2,
    "Python objects": saved(np.array([None])),
    "text, not numbers": saved(np.array(["a"])),
    "dates": saved(np.array(["2020"], "datetime64[D]")),
    "records": saved(np.zeros(2, [("x", "f4")])),
    "long doubles": with_header("{'descr': '<f16', 'fortran_order': False, 'shape': (1,)}", bytes(16)),
    "expected a length": with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (-1,)}"),
    "expected all of": with_header("{'descr': '<f8'}"),
    "0 of the 8000000000000 bytes": with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (1000000000000,)}"),
    "limit": with_header("{'descr': '<f8', 'fortran_order': False, 'shape': (0, 4294967296, 4294967296)}"),
}


@pytest.mark.parametrize("cause", BAD_FILES)
def test_a_bad_file_is_named_with_its_cause_and_the_output_kept(program, cause):
    Path("in.npy").write_bytes(BAD_FILES[cause])
    Path("out.npy").write_text("precious")
    message = program.error("fft", "in.npy", "out.npy")
    assert "in.npy" in message and cause in message
    assert Path("out.npy").read_text() == "precious"
    assert sorted(os.listdir()) == ["in.npy", "out.npy"]


@pytest.mark.parametrize("length", [1, 5, 6, 7, 8, 9, 10, 60, 127, 128])
def test_a_file_cut_anywhere_is_called_truncated(program, length):
    Path("in.npy").write_bytes(saved(SAMPLE)[:length])
    assert "truncated" in program.error("fft", "in.npy", "out.npy")


def test_paths_that_cannot_serve_are_named(program):
    np.save("in.npy", SAMPLE)
    assert "absent.npy: No such file" in program.error("fft", "absent.npy", "out.npy")
    assert "Is a directory" in program.error("fft", ".", "out.npy")
    assert "Is a directory" in program.error("fft", "in.npy", ".")
    assert "absent/out.npy: No such file" in program.error("fft", "in.npy", "absent/out.npy")


def test_a_failed_write_keeps_the_old_output(program):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    np.save("in.npy", SAMPLE)
    Path("out.npy").write_text("precious")
    assert "cannot write out.npy" in program.error("fft", "in.npy", "out.npy", preexec_fn=limit_file_size)
    assert Path("out.npy").read_text() == "precious"
    assert sorted(os.listdir()) == ["in.npy", "out.npy"]


def test_an_interrupted_run_leaves_nothing_behind(program):
    with subprocess.Popen([program.path, "fft", "-", "out.npy"], stdin=subprocess.PIPE) as process:
        while not os.listdir() and process.poll() is None:
            time.sleep(0.01)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    assert not os.listdir()


def test_replacing_a_file_keeps_its_link_and_permissions(program):
    np.save("data.npy", SAMPLE)
    os.chmod("data.npy", 0o640)
    os.symlink("data.npy", "link.npy")
    program("fft", "link.npy", "link.npy")
    assert Path("link.npy").is_symlink() and os.stat("data.npy").st_mode & 0o777 == 0o640
    np.testing.assert_allclose(np.load("data.npy"), np.fft.fftn(SAMPLE), atol=1e-10)


def test_a_dangling_link_is_written_through(program):
    np.save("in.npy", SAMPLE)
    os.mkdir("folder")
    os.symlink("folder/second.npy", "first.npy")
    os.symlink("data.npy", "folder/second.npy")
    program("fft", "in.npy", "first.npy")
    assert Path("first.npy").is_symlink() and Path("folder/second.npy").is_symlink()
    np.testing.assert_allclose(np.load("folder/data.npy"), np.fft.fftn(SAMPLE), atol=1e-10)


@pytest.mark.parametrize(("target", "cause"), [("link.npy", "symbolic links"), ("absent/data.npy", "No such file")])
def test_a_link_that_cannot_be_written_through_is_kept(program, target, cause):
    os.symlink(target, "link.npy")
    assert cause in program.error("rand", "bits", "link.npy", "--shape", 4)
    assert os.readlink("link.npy") == target and os.listdir() == ["link.npy"]


def test_a_dash_is_a_pipe(program):
    result = program.run("fft", "-", "-", input=saved(SAMPLE))
    np.testing.assert_allclose(np.load(io.BytesIO(result.stdout)), np.fft.fftn(SAMPLE), atol=1e-10)
