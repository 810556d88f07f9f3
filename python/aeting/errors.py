"""How a test on a device can go wrong."""

from typing import Any


class Lost(AssertionError):
    """The device is not where it should be, and no route leads on."""


class WidgetNotFound(AssertionError):
    """A widget did not appear."""


class AppCrashed(AssertionError):
    """The app crashed or stopped responding."""


class Unavailable(Exception):
    """This device or driver cannot take a step, so the test is skipped."""


def is_verdict(raised: Any) -> bool:
    """Tells pytest to show a failure at the test's own line, unless the fault is the runtime's."""
    return raised is not None and isinstance(raised.value, Lost | WidgetNotFound | AppCrashed)
