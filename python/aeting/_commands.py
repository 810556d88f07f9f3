"""The wheel's two commands, which are compiled into the extension."""

import signal
import sys

from . import _native


def _run(command: str) -> int:
    # Python would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(command, sys.argv)


def aeting() -> int:
    return _run("aeting")


def aeting_check() -> int:
    return _run("aeting-check")
