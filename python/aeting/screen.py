"""Waiting for windows and widgets, and closing the pop-ups that cover them."""

import os
import re
import time
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from . import locators
from .backends import Backend
from .errors import AppCrashed, Unavailable
from .locators import Selector

Found = TypeVar("Found")

_PROMPTING = ("permissioncontroller", "packageinstaller")
_ALLOW = {"resourceIdMatches": ".*:id/permission_allow(_foreground_only|_all)?_button"}
_CRASHED = {"resourceIdMatches": "android:id/aerr_(close|restart)"}
_STOPPED = re.compile(r"Application (?:Error|Not Responding): ([\w.]+)")
# These buttons dismiss a pop-up without accepting anything. A suite's `popups` can add others, such as OK.
_DECLINE = {"textMatches": "(?i)not now|no,? thanks|(maybe |remind me )?later|dismiss|got it"}
_MAX_PROMPTS = 10
_POLL = 0.1


def _timeout() -> float:
    return float(os.environ.get("AETING_TIMEOUT", "10"))


def _transition() -> float:
    """The seconds that a fragment or a dialog may take to come in. Until then the old screen is showing."""
    return min(1.0, _timeout() / 2)


def shows(window: str, wanted: Iterable[str]) -> bool:
    """Whether a window is one of these, each `package/class` or the end of that."""
    ends = [separator + it.lstrip(".") for it in wanted if "/" not in it for separator in "./"]
    return window in wanted or window.endswith(tuple(ends))


class Screen:
    def __init__(self, backend: Backend, popups: Sequence[Mapping[str, Any]], apps: Container[str]) -> None:
        self.backend, self._apps = backend, apps
        self._popups = [*map(locators.selector, popups), _DECLINE]

    def window(self) -> str | None:
        """The window that is showing, once any permissions that are being asked for are granted."""
        window = self.backend.window()
        for _ in range(_MAX_PROMPTS):
            is_prompt = window and window.partition("/")[0].endswith(_PROMPTING)
            if not (is_prompt and self._click(_ALLOW)):
                break
            window = self.backend.window()
        return window

    def dismiss(self) -> bool:
        """Closes one pop-up, if there is any."""
        self.check_alive()
        return any(self._click(button) for button in [_ALLOW, *self._popups])

    def check_alive(self) -> None:
        """Closes Android's report of a crash, and fails unless its window names another app."""
        if not self.backend.find(_CRASHED):
            return
        stopped = None
        with suppress(Unavailable):
            stopped = _STOPPED.search(self.backend.shell("dumpsys window | grep mCurrentFocus", 60))
        self._click(_CRASHED)
        if stopped is None or stopped[1] in self._apps:
            raise AppCrashed("Android says that the app has stopped or is not responding")

    def _click(self, selector: Selector) -> bool:
        found = self.backend.find(selector)
        if found:
            found[0].click()
        return bool(found)

    def _wait(self, probe: Callable[[], Found | None]) -> Found | None:
        """Polls until the time is up. A pop-up is closed only then, as its buttons may be the page's."""
        for _ in range(_MAX_PROMPTS):
            deadline = time.monotonic() + _timeout()
            while (found := probe()) is None and time.monotonic() < deadline:
                time.sleep(_POLL)
            if found is not None or not self.dismiss():
                return found
        return None

    def wait_for(self, windows: Sequence[str]) -> bool:
        """Waits for one of some windows. It succeeds at once if there are none or the driver cannot tell."""

        def probe() -> bool | None:
            window = self.window()
            return window is None or not windows or shows(window, windows) or None

        return bool(self._wait(probe))

    def wait_for_any(self, widgets: Sequence[Mapping[str, Any]]) -> bool:
        """Waits until one of some widgets is showing, which tells a screen from others in its window."""
        selectors = [locators.selector(it) for it in widgets]
        return bool(self._wait(lambda: any(map(self.backend.find, selectors)) or None))

    def first_showing(self, selectors: Sequence[Selector], otherwise: Selector | None = None) -> Any | None:
        """The element of the first selector that has one, once that or `otherwise` has had time to come in."""
        deadline = time.monotonic() + _transition()
        while True:
            is_last_try = time.monotonic() >= deadline or (otherwise and self.look_for(otherwise) is not None)
            found = next((it for it in map(self.look_for, selectors) if it is not None), None)
            if found is not None or is_last_try:
                return found
            time.sleep(_POLL)

    def scroll_to(self, selector: Selector) -> Any | None:
        """The element that a selector means, after scrolling for it."""
        self.backend.scroll_to(locators.in_any_case(selector) or selector)
        return self.look_for(selector)

    def look_for(self, exact: Selector) -> Any | None:
        """The element that a selector means, if it is showing now."""
        for selector in filter(None, [exact, locators.in_any_case(exact)]):
            if found := self.backend.find(selector):
                return found[0]
        # An app may replace the text that its layout gives, and then an id that is unique will do.
        by_id = locators.without(exact, "text", "description")
        if by_id != exact and any(key.startswith("resourceId") for key in by_id):
            found = self.backend.find(by_id)
            return found[0] if len(found) == 1 else None
        return None

    def find(self, selector: Selector) -> Any | None:
        """Waits for an element, and scrolls to it if it is slow to appear."""
        patience = _transition()
        next_scroll = time.monotonic() + patience

        def probe() -> Any | None:
            nonlocal next_scroll
            if (found := self.look_for(selector)) is None:
                self.window()
                if time.monotonic() >= next_scroll:
                    found = self.scroll_to(selector)
                    next_scroll = time.monotonic() + patience
            return found

        return self._wait(probe)
