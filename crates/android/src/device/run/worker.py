"""Runs pytest under `aeting run`, one test at a time as it is asked to.

Requests come on standard input and answers go to standard output, a JSON value a line. The first answer
lists the tests. What pytest and the tests print goes to standard error.
"""

from __future__ import annotations

import json
import os
import sys
from typing import Any, cast

try:
    import pytest
except ImportError:
    sys.exit(f"pytest is not installed: run `{sys.executable} -m pip install pytest uiautomator2`")


class Worker:
    """Takes the place of pytest's own loop over the tests."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), encoding="utf-8")
        self.answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.reports: list[pytest.TestReport] = []

    def answer(self, value: object) -> None:
        text = json.dumps(value, ensure_ascii=False)
        print(text.encode(errors="replace").decode(), file=self.answers, flush=True)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise session.Interrupted("the tests could not be collected")
        items = {item.nodeid: item for item in session.items}
        self.answer(list(items))
        for line in self.requests:
            request = json.loads(line)
            os.environ.update(request["environment"])
            self.reports.clear()
            # The next test is not known. Naming the session in its place keeps the session's fixtures alive.
            following = cast(Any, session)
            session.config.hook.pytest_runtest_protocol(item=items[request["test"]], nextitem=following)
            self.answer(self.verdict())
        return True

    def verdict(self) -> tuple[str, str]:
        for report in self.reports:
            if report.failed:
                crash = getattr(report.longrepr, "reprcrash", None)
                return "failed", f"{crash.message}\n\n{report.longreprtext}" if crash else report.longreprtext
        for report in self.reports:
            if report.skipped:
                reason = report.longrepr[2] if isinstance(report.longrepr, tuple) else "expected to fail"
                return "skipped", reason.removeprefix("Skipped: ")
        return "passed", ""


if __name__ == "__main__":
    sys.exit(pytest.main(["-q", "--tb=short", "-p", "no:cacheprovider", *sys.argv[1:]], plugins=[Worker()]))
