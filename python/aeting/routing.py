"""Asking the embedded checker for a route: in this process, or else through the `aeting` command."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

Call = dict[str, Any]
Solver = Callable[[str | None, str, dict[str, Iterable[str]]], list[Call] | None]


def embedded(router: Any) -> Solver:
    def solve(start: str | None, goal: str, options: dict[str, Iterable[str]]) -> list[Call] | None:
        route = router.route(start, goal, **{name: sorted(values) for name, values in options.items()})
        return None if route is None else [call.to_dict() for call in route]

    return solve


def solver_for(links: Path) -> Solver | None:
    """The solver for a Link Structure file, if the wheel or the command is installed."""
    try:
        return embedded(import_module("._native", __package__).Router(links))
    except ImportError:
        command = os.environ.get("AETING_COMMAND") or shutil.which("aeting")
    if not command:
        return None

    def solve(start: str | None, goal: str, options: dict[str, Iterable[str]]) -> list[Call] | None:
        words = [command, "route", str(links), "--format=json", f"--to={goal}"]
        words += [] if start is None else [f"--from={start}"]
        words += [f"--{name}={value}" for name, values in options.items() for value in sorted(values)]
        done = subprocess.run(words, capture_output=True, encoding="utf-8", check=False)
        if done.returncode not in (0, 1):
            raise RuntimeError(f"aeting route failed: {done.stderr.strip()}")
        calls: list[Call] | None = json.loads(done.stdout)["calls"]
        return calls

    return solve
