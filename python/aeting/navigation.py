"""Tracks the current page and flags, and finds a new route when a link leads to an unexpected page."""

import json
import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from . import locators
from .errors import AppCrashed, Lost, Unavailable, is_verdict
from .redaction import redact
from .routing import Call
from .screen import Screen, shows
from .shell import Shell

if TYPE_CHECKING:
    from .suite import Suite

__tracebackhide__ = is_verdict

_MAX_ROUTES = 8

# The navigator and the page of the hop that is being taken.
_HOP: ContextVar[tuple["Navigator", str]] = ContextVar("hop")


class _OffRoute(Exception):
    """The rest of the route does not start from the page that is showing."""


def launch_app(window: str | None = None, **intent: Any) -> None:
    """In an entry point: opens the page's own window, or else this window or package.

    The intent is the launcher's, unless keywords such as `action` and `data` give another.
    """
    if (hop := _HOP.get(None)) is None:
        raise RuntimeError("launch_app() works in a method that is called through the device")
    navigator, page = hop
    navigator.launch(page, window, intent)


def holds(conditions: Iterable[str], flags: set[str]) -> bool:
    return all((it.removeprefix("!") in flags) != it.startswith("!") for it in conditions)


def after(effects: Mapping[str, Any], flags: set[str]) -> set[str]:
    return flags.difference(effects.get("clears", ())).union(effects.get("sets", ()))


def _making_true(conditions: Sequence[str], truth: bool) -> dict[str, list[str]]:
    on = [it.removeprefix("!") for it in conditions if it.startswith("!") != truth]
    return {"sets": on, "clears": [it.removeprefix("!") for it in conditions if it.startswith("!") == truth]}


def _label(link: Call) -> str:
    return f"{'device' if link.get('device') else link['page']}.{link['method']}"


class Navigator:
    def __init__(self, suite: "Suite", screen: Screen, shell: Shell, take: Callable[[Call], object]) -> None:
        self._suite, self._screen, self._shell, self._take = suite, screen, shell, take
        self.flags = suite.flags_on(screen.backend.identity())
        self.page: str | None = None
        self._is_heading = self._is_off_route = False
        self._strays: Counter[str] = Counter()
        self._broken: set[str] = set()
        self._doubted: list[str] = []
        self._last_stray = ""

    def change(self, effects: Mapping[str, Any]) -> None:
        self._believe(after(effects, self.flags))

    def _believe(self, flags: set[str]) -> None:
        """Replaces the flags in place, as later tests on the device share them."""
        self.flags.clear()
        self.flags.update(flags)

    def launch(self, page: str, window: str | None = None, intent: Mapping[str, Any] | None = None) -> None:
        windows = [window] if window else [it for it in self._suite.pages[page]["windows"] if "/" in it]
        if windows:
            self._shell.launch(windows[0], intent)
        elif self._suite.pages[page]["decorated"]:
            raise Lost(f"{page} has no window to launch")

    def hop(self, links: Sequence[Call], call: Callable[[], Any]) -> Any:
        """Makes the call that some links share, and waits to arrive where one of them leads."""
        link = links[0]
        is_planned = self._is_heading and _HOP.get(None) is None
        is_elsewhere = not (link.get("entry") or link.get("device") or link["page"] == self.page)
        if is_planned and (self._is_off_route or is_elsewhere):
            raise _OffRoute
        token = _HOP.set((self, link["page"]))
        try:
            with self._shell.step(f"{_label(link)}()"):
                result = self._past_popups(call)
        except Exception as error:
            # Each driver and suite has its own errors for a widget that is not there.
            is_missing = re.search("NotFound|NoSuchElement|TimeoutException", type(error).__name__)
            if (
                not is_planned
                or not is_missing
                or link.get("device")
                or isinstance(error, ImportError | OSError)
            ):
                raise
            self._stray(link, error)
            raise _OffRoute from error
        finally:
            _HOP.reset(token)
        if link.get("device"):
            self.change(link)
        elif not self._arrive(links):
            raise _OffRoute if is_planned else Lost(self._last_stray)
        return result

    def _past_popups(self, call: Callable[[], Any]) -> Any:
        try:
            return call()
        except (AppCrashed, Unavailable):
            raise
        except Exception:
            if not self._screen.dismiss():
                raise
        return call()

    def _arrive(self, links: Sequence[Call]) -> bool:
        links = [link for link in links if holds(link.get("requires", ()), self.flags)] or links
        windows = [self._suite.pages[link["target"]]["windows"] for link in links]
        if not self._screen.wait_for([it for own in windows for it in own] if all(windows) else []):
            self._stray(links[0])
            return False
        window = self._screen.window() if len(links) > 1 else None
        there = [link for link, own in zip(links, windows, strict=True) if window and shows(window, own)]
        # A fragment or a dialog shows in its activity's window, so only its widgets tell that it has come.
        marks = [self._suite.pages[link["target"]].get("marks", ()) for link in there or links]
        if all(marks) and not self._screen.wait_for_any([mark for own in marks for mark in own]):
            self._stray(links[0])
            return False
        self.page = self._likeliest([link["target"] for link in there or links])
        self.change(next(link for link in links if link["target"] == self.page))
        return True

    def _likeliest(self, pages: Sequence[str]) -> str | None:
        """Of the pages that may be showing, the one with the largest share of its widgets in view."""

        def in_view(page: str) -> float:
            landmarks = [locators.selector(it) for it in self._suite.pages[page]["landmarks"]]
            return sum(self._screen.look_for(it) is not None for it in landmarks) / max(1, len(landmarks))

        return max(pages, key=in_view) if len(pages) > 1 else next(iter(pages), None)

    def _stray(self, link: Call, error: Exception | None = None) -> None:
        """Handles a link that led elsewhere: either the flags were wrong, or the link is broken."""
        window, label, requires = self._screen.window() or "", _label(link), link.get("requires", [])
        pages = self._suite.pages
        showing = [name for name in pages if shows(window, pages[name]["windows"])]
        stayed = error and not link.get("entry") and (link["page"] in showing or not showing)
        self.page = link["page"] if stayed else self._likeliest(showing)
        self._last_stray = f"{label}() led to {self.page or window}, not to {link['target']}"
        self._last_stray += redact(f" ({error!r})") if error else ""
        self._strays[label] += 1
        is_doubt = bool(requires) and self._strays[label] == 1
        if is_doubt:
            self._doubted += requires
            self.change(_making_true(requires, False))
        elif not link.get("entry") or self._strays[label] > 1:
            self._broken.add(label)
        if not (requires or error) and self.page != link["page"]:
            self.change(link)
        seen = {"version": 1, "page": link["page"], "method": link["method"], "expected": link["target"]}
        with suppress(OSError), self._suite.seen.open("a", encoding="utf-8") as file:
            file.write(json.dumps(seen | {"window": window, "landed": self.page, "doubt": is_doubt}) + "\n")
        warnings.warn(self._last_stray, stacklevel=1)

    @contextmanager
    def heading_for(self, goal: str, requires: Sequence[str], given: Sequence[str]) -> Iterator[None]:
        self.page = None
        self._is_heading, self._is_off_route = True, self.flags != set(given)
        if self._is_off_route and self._suite.solver is None:
            self._is_off_route = False
            self._believe(set(given))
        try:
            with suppress(_OffRoute):
                yield
        finally:
            self._is_heading = self._is_off_route = False
        self.go(goal, requires)

    def go(self, goal: str, requires: Sequence[str]) -> None:
        for _ in range(_MAX_ROUTES):
            if self.page == goal and holds(requires, self.flags):
                return
            route = self._route(goal, requires)
            self._is_heading = True
            try:
                with suppress(_OffRoute):
                    for call in route:
                        self._take(call)
            finally:
                self._is_heading = False
        raise Lost(f"{_MAX_ROUTES} routes did not reach {goal}: {self._last_stray}")

    def _route(self, goal: str, requires: Sequence[str]) -> list[Call]:
        """A route from here or from an entry point: with the flags as they seem, or as they may be."""
        why = f"{self._last_stray}, and " if self._last_stray else ""
        if (solver := self._suite.solver) is None:
            raise Lost(f"{why}finding a new route needs the aeting wheel, or the command on the PATH")
        starts = ([self.page] if self.page else []) + ([None] if self._suite.has_entry else [])

        def solve(flags: set[str], without: set[str]) -> list[Call] | None:
            options: dict[str, Iterable[str]] = {"given": flags, "requires": requires, "without": without}
            routes = (solver(start, goal, options) for start in starts)
            return next((route for route in routes if route is not None), None)

        if (route := solve(self.flags, self._broken)) is not None:
            return route
        # The detour may have failed because it was not needed, as when the app was already logged in.
        hoped = after(_making_true(self._doubted, True), self.flags)
        for call in solve(hoped, set()) or ():
            hoped = after(self._suite.link_of(call), hoped)
        if (route := solve(hoped, self._broken)) is None:
            raise Lost(f"{why}no route leads to {goal}")
        self._believe(hoped)
        return route
