"""A pytest plugin that masks secrets in tracebacks, captured output and warnings."""

import warnings
from collections.abc import Generator
from typing import Any

import pytest

from .redaction import redact, spellings


def _redacted(part: Any) -> Any:
    """A part of a report without its secrets. pytest's own objects are changed in place."""
    if isinstance(part, str):
        return redact(part)
    if type(part) in (list, tuple):
        return type(part)(map(_redacted, part))
    if type(part).__module__.startswith("_pytest.") and hasattr(part, "__dict__"):
        vars(part).update({name: _redacted(value) for name, value in vars(part).items()})
    return part


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_runtest_makereport() -> Generator[None, Any, None]:
    report = (yield).get_result()
    if spellings():
        report.longrepr, report.sections = _redacted(report.longrepr), _redacted(report.sections)


@pytest.hookimpl(tryfirst=True)
def pytest_warning_recorded(warning_message: warnings.WarningMessage) -> None:
    if (clean := redact(str(warning_message.message))) != str(warning_message.message):
        warning_message.message = clean
