"""whitecap tune and whitecap wisdom."""

import os
import re

import pytest

PROBLEM = ("c2c", "f32", "60", "--batch", "3")


@pytest.fixture(autouse=True)
def wisdom(tmp_path, monkeypatch):
    path = tmp_path / "my wisdom.txt"
    monkeypatch.setenv("WHITECAP_WISDOM", str(path))
    monkeypatch.setenv("WHITECAP_TARGET", "sm_75")  # The CPU's own plans have nothing to tune.
    return path


def log_of_plan(program):
    result = program.run("plan", *PROBLEM, env=os.environ | {"WHITECAP_LOG": "1"})
    assert result.returncode == 0
    return result.stderr.decode()


def test_it_shows_progress_and_plans_follow_what_it_kept(program, wisdom):
    result = program.run("tune", *PROBLEM)
    assert result.returncode == 0
    assert re.search(r"^\[(\d+)/\1\] final", result.stderr.decode(), re.MULTILINE)
    assert result.stdout.decode().startswith(program("plan", *PROBLEM))
    assert result.stdout.decode().endswith(f"Kept in {wisdom}\n")
    assert "problem  c2c f32 60:1:1 batch 3:60:60\n" in wisdom.read_text()

    key = wisdom.read_text().partition("request")[0] + "request out of place\n"
    usual = program("plan", *PROBLEM, env=os.environ | {"WHITECAP_WISDOM": "none"})
    wisdom.write_text(f"{key}pass {usual.splitlines()[1]}\nend\n".replace("wisdom 2", "wisdom 1"))
    assert "batch 3 used" in log_of_plan(program)

    wisdom.write_text(f"{key}pass stages of another release\nend\n")
    assert "batch 3 skipped" in log_of_plan(program)
    program("tune", "r2c", "f64", "8", "--in-place", "--workspace-limit", "0")
    assert "another release" in wisdom.read_text()
    assert "request  in place, workspace limit 0\n" in wisdom.read_text()


def test_a_foreign_file_is_logged_by_plans_refused_by_the_rest_and_left_alone(program, wisdom):
    wisdom.write_text("my thesis\n")
    assert f"wisdom ignored: cannot read the wisdom file {wisdom}" in log_of_plan(program)
    for command in [("tune", *PROBLEM), ("wisdom", "export"), ("wisdom", "import", wisdom)]:
        assert "does not begin with" in program.error(*command)
    assert wisdom.read_text() == "my thesis\n"


def test_wisdom_travels_through_windows(program, wisdom, tmp_path):
    program("tune", "c2c", "f32", "4")
    program("wisdom", "export", "sent.txt")
    sent = (tmp_path / "sent.txt").read_text()
    assert sent == wisdom.read_text()
    (tmp_path / "received.txt").write_text(sent, encoding="utf-8-sig", newline="\r\n")
    wisdom.unlink()
    program("wisdom", "import", "received.txt")
    assert program("wisdom", "export") == sent


def test_a_senseless_problem_leaves_no_file(program, wisdom):
    assert "not a shape" in program.error("tune", "c2c", "f32", "0")
    assert "empty batch" in program.error("tune", "c2c", "f32", "8", "--batch", "0")
    assert not wisdom.exists()


def test_the_cpu_has_nothing_to_tune(program, monkeypatch):
    monkeypatch.delenv("WHITECAP_TARGET")
    assert program("tune", *PROBLEM, "--device", "cpu").endswith("nothing to tune.\n")
