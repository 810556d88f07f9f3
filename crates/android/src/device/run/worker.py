"""Runs pytest under `aeting run`, one test at a time as it is asked to.

Requests come on standard input and answers go to standard output, a JSON value a line. The first answer
lists the tests with their claims, and a last one tells of any error in the teardown of the session's fixtures. Each comes with
the secrets that the runtime knows of. What pytest and the tests print goes to standard error.

If the input ends during a test, as when `aeting run` is stopped or killed, the test is interrupted as by
Ctrl-C.
"""

from __future__ import annotations

import _thread
import json
import os
import queue
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from typing import Any, cast

try:
    import pytest
except ImportError:
    sys.exit(f"pytest is not installed: run `{sys.executable} -m pip install pytest uiautomator2`")

# The seconds that an interrupted test has to undo what it did to the device.
GRACE = 10


class Worker:
    """Takes the place of pytest's own loop over the tests."""

    def __init__(self) -> None:
        self.requests = os.fdopen(os.dup(0), "rb", buffering=0)
        self.answers = os.fdopen(os.dup(1), "w", encoding="utf-8")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self.reports: list[pytest.TestReport] = []
        self.waiting: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.is_idle = False
        # A process that is started in the background inherits an ignored SIGINT.
        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        for line in self.requests:
            self.is_idle = False
            self.waiting.put(line)
        self.waiting.put(None)
        if not self.is_idle:
            if sys.platform == "win32":
                _thread.interrupt_main()
            else:
                signal.pthread_kill(cast(int, threading.main_thread().ident), signal.SIGINT)
            time.sleep(GRACE)
            os._exit(2)

    def answer(self, value: object) -> None:
        redaction = sys.modules.get("aeting.redaction")
        text = json.dumps([value, redaction.spellings() if redaction else []], ensure_ascii=False)
        self.is_idle = True
        with suppress(BrokenPipeError):
            print(text.encode(errors="replace").decode(), file=self.answers, flush=True)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        self.reports.append(report)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise session.Interrupted("the tests could not be collected")
        items = {item.nodeid: item for item in session.items}
        self.answer({name: [listed(it, "covers"), listed(it, "may_cover")] for name, it in items.items()})
        for line in iter(self.waiting.get, None):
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


def listed(item: pytest.Item, name: str) -> list[str]:
    """The methods that a test's class lists under this name."""
    methods = getattr(getattr(item, "cls", None), name, ())
    return [it for it in methods if isinstance(it, str)] if isinstance(methods, (tuple, list)) else []


def main() -> int:
    worker = Worker()
    try:
        return pytest.main(["-q", "--tb=short", "-p", "no:cacheprovider", *sys.argv[1:]], plugins=[worker])
    except BaseException as error:
        # pytest tears down the session's fixtures after its last report, and lets their errors through.
        if not worker.is_idle:
            raise
        summary = traceback.format_exception_only(type(error), error)[0].strip()
        worker.answer(("failed", f"{summary}\n\n{traceback.format_exc()}"))
        return 1


if __name__ == "__main__":
    sys.exit(main())
