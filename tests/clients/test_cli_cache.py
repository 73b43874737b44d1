"""whitecap cache, with the real hiprtc and no card."""

import pytest


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    folder = tmp_path / "kernel cache"
    monkeypatch.setenv("WHITECAP_CACHE_DIR", str(folder))
    return folder


def test_it_fills_for_a_named_target_once_and_clears_only_its_own_files(program, cache):
    if "hiprtc    unavailable" in program("info"):
        pytest.skip("needs hiprtc")
    assert program("cache").startswith(f"{cache}: 0 kernels")
    fill = ("cache", "fill", "c2c", "f32", "8", "12", "--target", "gfx90a,multiprocessors=110")
    assert ": 4 kernels" in program(*fill)  # Each shape has a second one for misaligned arrays.
    files = {path.stat().st_ino for path in cache.rglob("*.whitecap")}
    program(*fill)
    assert {path.stat().st_ino for path in cache.rglob("*.whitecap")} == files

    (cache / "notes.txt").write_text("mine")
    assert ": 0 kernels" in program("cache", "clear")
    assert (cache / "notes.txt").exists()


def test_a_target_without_a_compiler_is_named(program):
    assert "gfx942" in program.error("cache", "fill", "c2c", "f32", "8", "--target", "gfx94")
    assert "CPU compiles nothing" in program.error("cache", "fill-random", "--target", "cpu")
