"""The wheel's two commands, which are compiled into the extension."""

import os
import signal
import sys

from . import _native


def _run(command: str) -> int:
    # Python would hold Ctrl-C back until the command had finished.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run_command(command, sys.argv)


def aeting() -> int:
    # `aeting run` starts the `python3` on the PATH. With no environment active, that should be the one that
    # the wheel was installed in along with pytest.
    scripts = os.path.dirname(sys.executable)
    is_active = "VIRTUAL_ENV" in os.environ or "CONDA_PREFIX" in os.environ
    if not is_active and sys.prefix != sys.base_prefix and "pytest" in os.listdir(scripts):
        os.environ["PATH"] = os.pathsep.join([scripts, *os.get_exec_path()])
    return _run("aeting")


def aeting_check() -> int:
    return _run("aeting-check")
