"""The device, as a test drives it."""

import inspect
import os
import re
import warnings
from collections.abc import Callable, Container, Sequence
from contextlib import AbstractContextManager, suppress
from functools import reduce
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from .backends import backend_for
from .errors import AppCrashed, Lost, Unavailable, is_verdict
from .navigation import Navigator
from .pages import Namespace, Page, Widget, arguments_of, equip
from .redaction import protect
from .routing import Call
from .screen import Screen, shows
from .shell import Shell, is_monkey_safe, is_of_app, monkey_events
from .undo import Undo, sigterm_interrupts

if TYPE_CHECKING:
    from .suite import Suite

__tracebackhide__ = is_verdict

# The method of an entry that has none of its own.
_LAUNCH = "launch_app"

# `aeting run` fetches the screenshot from here.
_SCREENSHOT = "/data/local/tmp/aeting.png"


class Device:
    """A device with a suite of page objects, which are its attributes: `device.sample.app.main`."""

    def __init__(self, suite: "Suite", driver: Any = None) -> None:
        backend = backend_for(driver)
        self.driver: Any = backend.driver if driver is None else driver
        windows = [window for page in suite.pages.values() for window in page["windows"]]
        self._apps = {window.partition("/")[0] for window in windows if "/" in window}
        self._suite, self._shell = suite, Shell(backend)
        self._screen = Screen(backend, suite.popups, self._apps)
        self._navigator = Navigator(suite, self._screen, self._shell, self._take)
        self._instances: dict[type, Any] = {}
        self._undo = Undo(suite, self._shell, self._navigator, self._take)
        if suite.actions and (identity := backend.identity()) not in suite.recovered:
            suite.recovered.add(identity)
            self._undo.recover()

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        return getattr(Namespace(self, ""), name)

    @property
    def flags(self) -> set[str]:
        """The flags that are taken to be on. They last from test to test."""
        return self._navigator.flags

    def page(self, name: str) -> Any:
        """The page object of this name."""
        page = self._suite.pages[name]
        cls = self._suite.load(page["class"])
        if page["decorated"]:
            return Page(self, name, self._instance(cls, self._suite.parts_of(name)))
        return Page(self, name, cls(self.driver) if page["takes_driver"] else cls())

    def _instance(self, cls: type, parts: Container[str] = ()) -> Any:
        if cls not in self._instances:
            parameters = inspect.signature(cls).parameters.values()
            wanted = [it.name for it in parameters if it.default is it.empty and it.kind < it.VAR_POSITIONAL]
            self._instances[cls] = cls(*(self if name == "device" else self.driver for name in wanted))
            equip(self._instances[cls], self, parts)
        return self._instances[cls]

    def on(self, instance: Any) -> Any:
        """A plain page object, with each of its links waiting for the page that it leads to."""
        return Page(self, self._suite.name_of(type(instance)), instance)

    def widget(self, **attributes: Any) -> Widget:
        """A widget that no page object maps."""
        return Widget(**attributes).on(self)

    def secret(self, variable: str) -> str:
        """The value of an environment variable, which is masked from now on in all that is printed."""
        protect([variable])
        return os.environ[variable]

    def heading_for(
        self, page: str, requires: Sequence[str] = (), given: Sequence[str] = ()
    ) -> AbstractContextManager[None]:
        """Checks, and if need be reroutes, the calls of a route that was found with the `given` flags on.

        If the flags are otherwise, or a hop lands elsewhere, a new route replaces the calls that are left.
        """
        return self._navigator.heading_for(page, requires, given)

    def go(self, page: str, requires: Sequence[str] = ()) -> Any:
        """Takes the shortest route to a page from where the last hop led, and gives its page object."""
        self._navigator.go(page, requires)
        return self.page(page)

    def _take(self, call: Call) -> None:
        args, kwargs = arguments_of(call)
        if call.get("device"):
            self.act(call["method"], *args, **kwargs)
        elif call.get("entry") and call["method"] == _LAUNCH:
            self.launch(call["page"])
        else:
            reduce(getattr, call["method"].split("."), self.page(call["page"]))(*args, **kwargs)

    def launch(self, page: str) -> Any:
        """Opens the app on a page that has no entry point of its own."""
        entry = {"page": page, "method": _LAUNCH, "target": page, "entry": True}
        self._navigator.hop(
            self._suite.links_of(page, _LAUNCH) or [entry], lambda: self._navigator.launch(page)
        )
        return self.page(page)

    def act(self, name: str, /, *args: Any, **kwargs: Any) -> None:
        """Takes the action on the device that has this name."""
        action = self._suite.actions[name]

        def call() -> None:
            if "class" in action:
                getattr(self._instance(self._suite.load(action["class"])), name)(*args, **kwargs)
            elif "function" in action:
                function = self._suite.load(action["function"])
                function(*([self] if inspect.signature(function).parameters else []), *args, **kwargs)
            for command in action.get("shell", ()):
                self.shell(command)

        links = self._suite.links_of(None, name)

        def noted_call() -> None:
            with self._undo.acting(links[0]):
                call()

        self._navigator.hop(links, noted_call)

    def open_window(self, window: str) -> None:
        """Starts the app on a window, and waits for it."""
        self._shell.launch(window)
        self.wait_for(window)

    def wait_for(self, window: str) -> None:
        window = window.replace("/.", f"/{window.partition('/')[0]}.", 1)
        # An activity that was started through an alias shows under that name, which its pages list too.
        listed = [page["windows"] for page in self._suite.pages.values() if shows(window, page["windows"])]
        if not self._screen.wait_for([window, *(it for windows in listed for it in windows)]):
            raise Lost(f"expected {window}, but {self._screen.window()} is showing")

    def shell(self, command: str | Sequence[str]) -> str:
        """Runs a command line, or a list of words that each stay one word, and gives its output."""
        return self._shell.run(command)

    def press(self, key: str | int) -> None:
        """Presses a key, such as `back`, `KEYCODE_VOLUME_UP` or 66."""
        self._shell.press(key)

    def start_activity(self, **intent: Any) -> None:
        self._shell.send(["start", "-W", "--activity-clear-top"], intent)

    def start_service(self, **intent: Any) -> None:
        self._shell.send(["startservice"], intent)

    def broadcast(self, **intent: Any) -> None:
        self._shell.send(["broadcast"], intent)

    def require_root(self) -> None:
        """Skips the test unless the shell is root's. Android drops some broadcasts of others in silence."""
        if self._shell.quietly(["id", "-u"]).strip() != "0":
            raise Unavailable("needs root")

    def trigger(self, *commands: Sequence[str]) -> None:
        """Runs the commands, each a list of words, that make the system raise an event."""
        for words in commands:
            self._shell.run_privileged(words)

    def monkey(self, package: str | None = None) -> None:
        """Lets Monkey explore one app, from the screen that is showing."""
        if package is None:
            raise Unavailable("nothing tells which app Monkey should explore")
        self._navigator.page = None
        self._shell.monkey(package)

    def skip(self, reason: str) -> None:
        """Gives up a mission that cannot be carried out."""
        raise Unavailable(reason)

    def run(
        self, last_step: Callable[[], None], monkey: Callable[[], None], destructive_calls: Sequence[str] = ()
    ) -> None:
        """Carries out both missions, the second even if the first fails, and reports the worse outcome.

        Monkey is left out if the app has `destructive_calls` that it could set off.
        """
        __tracebackhide__ = True
        missions = [lambda: self._watched(last_step)]
        if monkey_events() and destructive_calls and not is_monkey_safe():
            warnings.warn(
                f"Monkey is left out, as it could set off {', '.join(destructive_calls)}: use `aeting run`, "
                "which disarms such calls, or set AETING_ALLOW_DESTRUCTIVE=1",
                stacklevel=2,
            )
        elif monkey_events():
            missions.append(monkey)
        errors: list[Exception] = []

        def attempt(mission: Callable[[], None]) -> None:
            __tracebackhide__ = True
            try:
                mission()
            except Exception as error:  # noqa: BLE001
                errors.append(error)

        with sigterm_interrupts():
            try:
                for number, mission in enumerate(missions):
                    had_failed = bool(errors)
                    attempt(mission)
                    if number == 0 or (errors and not had_failed):
                        self._capture()
            finally:
                attempt(self._undo.restore)
        for failure in errors:
            if not isinstance(failure, Unavailable):
                raise failure
        if errors:
            import_module("pytest").skip(str(errors[0]))

    def _capture(self) -> None:
        """Keeps the screen for `aeting run`, which saves it if the test fails or misses what it claims."""
        if path := os.environ.get("AETING_HIERARCHY"):
            # Whatever goes wrong here must not take the place of the test's own result.
            with suppress(Exception):
                self._shell.quietly(["screencap", "-p", _SCREENSHOT])
                Path(path).write_text(self._screen.backend.hierarchy(), encoding="utf-8")

    def _watched(self, mission: Callable[[], None]) -> None:
        """Fails a mission during which the app crashes. Android often shows nothing of that."""
        earlier = self._shell.crashes()
        try:
            mission()
            self._screen.window()
            self._screen.check_alive()
        finally:
            for report in self._shell.crashes() - earlier:
                process = re.search(r"Process: ([\w.]+)", report)
                if process and is_of_app(process[1], report, self._apps):
                    raise AppCrashed(report)
