"""Runs the program under test, which WHITECAP_COMMAND names, in an empty folder."""

import os
import subprocess

import pytest


class Program:
    def __init__(self):
        self.path = os.environ["WHITECAP_COMMAND"]

    def run(self, *arguments, **options):
        return subprocess.run([self.path, *map(str, arguments)], capture_output=True, timeout=300, **options)

    def __call__(self, *arguments, **options):
        """The output of a run that must succeed."""
        result = self.run(*arguments, **options)
        assert result.returncode == 0, (result.stdout + result.stderr).decode(errors="replace")
        return result.stdout.decode()

    def error(self, *arguments, **options):
        """The message of a run that must fail, and not by a signal."""
        result = self.run(*arguments, **options)
        assert result.returncode > 0
        return result.stderr.decode(errors="replace")


@pytest.fixture
def program(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Program()


@pytest.fixture
def wrong_direction():
    """An environment in which the library's C2C transforms are wrong."""
    return os.environ | {"LD_PRELOAD": os.environ["WRONG_DIRECTION"], "ASAN_OPTIONS": "verify_asan_link_order=0"}
