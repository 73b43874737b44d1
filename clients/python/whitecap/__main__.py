"""`python -m whitecap run PROGRAM` runs a program with Whitecap in place of cuFFT, cuRAND, hipFFT and hipRAND."""

import os
import signal
import sys
from pathlib import Path

from . import _native

USAGE = """\
Usage: python -m whitecap run [--report] PROGRAM [ARGS...]
       python -m whitecap info

The other commands, such as check and tune, belong to the `whitecap` program, which CMake builds."""


def main(words: list[str]) -> int:
    if words[:1] == ["run"]:
        # Python ignores these signals, and the program would inherit that.
        for number in (signal.SIGPIPE, signal.SIGXFSZ):
            signal.signal(number, signal.SIG_DFL)
        launcher = str(Path(_native.__file__).with_name("dropin") / "whitecap-run")
        os.execv(launcher, [launcher, *words[1:]])
    if words == ["info"]:
        print(_native.info(), end="")
        return 0
    asked = words in (["-h"], ["--help"])
    print(USAGE, file=sys.stdout if asked else sys.stderr)
    return 0 if asked else 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
