"""Times `aeting graph --kind calls` beside androguard's AnalyzeAPK, which also reads every class and call.

Usage: python benches/apks.py AETING APK..., with androguard installed in this Python.
"""

import os
import subprocess
import sys
from pathlib import Path

ANDROGUARD = """
import sys
from loguru import logger
logger.remove()
from androguard.misc import AnalyzeAPK
AnalyzeAPK(sys.argv[1])
"""


def measure(command: list[str]) -> tuple[float, float]:
    """The CPU seconds and the peak MiB of a command."""
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status != 0:
        sys.exit(f"{command[0]} failed on {command[-1]}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main(aeting: str, *apks: str) -> None:
    print("| APK | aeting | androguard | Speed | Memory |\n|---|---|---|---|---|")
    for apk in apks:
        seconds, size = measure([aeting, "graph", "--kind=calls", "--format=json", apk])
        peer_seconds, peer_size = measure([sys.executable, "-c", ANDROGUARD, apk])
        print(
            f"| {Path(apk).stem} | {seconds:.2f} s, {size:.0f} MiB | {peer_seconds:.1f} s, {peer_size:.0f} MiB"
            f" | {peer_seconds / seconds:.0f}x | {size / peer_size:.0%} |"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
