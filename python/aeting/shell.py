"""What tests do through the device's shell: intents, keys, Monkey, and the log of their steps."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from .backends import Backend
from .errors import AppCrashed, Lost, Unavailable, is_verdict
from .redaction import redact

__tracebackhide__ = is_verdict

_REFUSAL = re.compile(r".*(Permission Denial|SecurityException|Requires permission).*")
_FAILURE = re.compile(r"^Error: .*", re.MULTILINE)
_CRASH = re.compile(r"^// (?:CRASH|NOT RESPONDING): (\S+).*(?:\n//(?! CRASH| NOT RESP).*)*", re.MULTILINE)
_SLEEP = {"KEYCODE_SLEEP", "KEYCODE_POWER"}
_INTENT_OPTIONS = {"component": "-n", "package": "-p", "action": "-a", "data": "-d", "type": "-t"}
_KEYS = {"DELETE": "DEL", "RECENT": "APP_SWITCH", "CENTER": "DPAD_CENTER"} | {
    arrow: f"DPAD_{arrow}" for arrow in ("LEFT", "RIGHT", "UP", "DOWN")
}


def monkey_events() -> int:
    """The number of events in one run of Monkey. With 0, tests leave out their second mission."""
    return int(os.environ.get("AETING_MONKEY_EVENTS", "500"))


def is_monkey_safe() -> bool:
    """Whether `aeting run` installed a disarmed build, or the user allows destructive calls."""
    return "1" in (os.environ.get("AETING_DISARMED"), os.environ.get("AETING_ALLOW_DESTRUCTIVE"))


def is_of_app(process: str, report: str, packages: Iterable[str]) -> bool:
    """Whether a crash is one of these apps'. A process may have any name, so the stack counts too."""
    return any(process.partition(":")[0] == it or f"at {it}." in report for it in packages)


class Shell:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._within_step = False

    @contextmanager
    def step(self, words: str) -> Iterator[None]:
        """Notes a step in the device's log. Its parts are left out, and with them any password."""
        outer, self._within_step = self._within_step, True
        try:
            if not outer:
                with suppress(Unavailable):
                    line = " ".join(redact(words).splitlines())
                    self.quietly(["log", "-t", "AETing", f"aeting:step {line}"])
            yield
        finally:
            self._within_step = outer

    def quietly(self, words: Sequence[str]) -> str:
        """Runs a command that is no step of the test."""
        return self._backend.shell(shlex.join(words), 60)

    def run(self, command: str | Sequence[str], timeout: float = 60) -> str:
        """Runs a command line, or a list of words that each stay one word."""
        line = command if isinstance(command, str) else shlex.join(command)
        with self.step(f"adb shell {line}"):
            return self._backend.shell(line, timeout)

    def run_privileged(self, words: Sequence[str]) -> None:
        """Runs a command that a device without root may refuse."""
        if _SLEEP.intersection(words) and re.search(
            r"\bsecure=true", self.quietly(["dumpsys", "window", "policy"])
        ):
            raise Unavailable("turning the screen off would lock the device: remove its screen lock")
        output = self.run(words)
        if refusal := _REFUSAL.search(output):
            raise Unavailable(f"needs root: {refusal[0].strip()}")
        if failure := _FAILURE.search(output):
            raise Lost(f"{shlex.join(words)} failed: {failure[0].strip()}")

    def send(self, command: Sequence[str], intent: Mapping[str, Any]) -> None:
        """Sends an intent with `am`."""
        if unknown := set(intent) - {*_INTENT_OPTIONS, "categories", "extras"}:
            raise TypeError(f"an intent has no {', '.join(sorted(unknown))}")
        words = ["am", *command]
        for key, option in _INTENT_OPTIONS.items():
            words += [option, intent[key]] if key in intent else []
        for category in intent.get("categories", ()):
            words += ["-c", category]
        for key, value in intent.get("extras", {}).items():
            words += _extra(key, value)
        self.run_privileged(words)

    def launch(self, window: str, intent: Mapping[str, Any] | None = None) -> None:
        """Opens a window in a new process or, if it may not be started, its app."""
        # In a process that lives on, the old activity would be destroyed after the new one is created.
        start, named = ["start", "-W", "-S", "--activity-clear-task"], {"component": window}
        launcher = {
            "action": "android.intent.action.MAIN",
            "categories": ["android.intent.category.LAUNCHER"],
        }
        try:
            if "/" in window:
                # Since Android 13, an action that the activity's filters lack is refused.
                with suppress(Lost):
                    return self.send(start, {**named, **(intent or launcher)})
                return self.send(start, named)
        except Unavailable:
            pass
        except TimeoutError as error:
            raise AppCrashed(f"{window} did not open: {error}") from error
        with self.step(f"open {window.partition('/')[0]}"):
            return self._backend.restart(window.partition("/")[0])

    def crashes(self) -> set[str]:
        """The reports of crashes that the device's log still has."""
        with suppress(Unavailable):
            log = self._backend.shell("logcat -d -b crash -s AndroidRuntime:E", 60).replace("\r\n", "\n")
            return {report.strip() for report in re.split(r"(?m)^(?=.*FATAL EXCEPTION)", log)[1:]}
        return set()

    def press(self, key: str | int) -> None:
        name = str(key).upper().removeprefix("KEYCODE_")
        is_code = str(key).isdigit()
        if name in ("BACK", "4"):
            self._backend.close_keyboard()
        self.run(["input", "keyevent", name if is_code else f"KEYCODE_{_KEYS.get(name, name)}"])

    def monkey(self, package: str) -> None:
        """Runs Monkey in one app, with no system keys and no way into the quick settings."""
        events, seed = monkey_events(), int(os.environ.get("AETING_MONKEY_SEED", "1"))
        command = ["monkey", "-p", package, "-s", str(seed), "--throttle", "100"]
        command += ["--pct-syskeys", "0", "--pct-anyevent", "0", "--pct-appswitch", "2", str(events)]
        self.quietly(["cmd", "statusbar", "send-disable-flag", "statusbar-expansion", "home", "recents"])
        try:
            output = self.run(command, timeout=60 + events / 2).replace("\r\n", "\n")
        except KeyboardInterrupt:
            # Monkey outlives the connection that started it.
            if processes := re.findall(r"\b\d+\b", self.quietly(["pidof", "com.android.commands.monkey"])):
                self.quietly(["kill", *processes])
            raise
        finally:
            self.quietly(["cmd", "statusbar", "send-disable-flag", "none"])
        # Monkey reports the crashes of every app.
        for crash in _CRASH.finditer(output):
            if is_of_app(crash[1], crash[0], [package]):
                raise AppCrashed(f"under Monkey, with the seed {seed}:\n{crash[0]}")
        if "No activities found to run" in output:
            raise Unavailable(f"Monkey finds no launcher activity in {package}")


def _extra(key: str, value: object) -> list[str]:
    if isinstance(value, bool):
        return ["--ez", key, str(value).lower()]
    if isinstance(value, int):
        return ["--ei" if -(2**31) <= value < 2**31 else "--el", key, str(value)]
    return ["--es", key, str(value)]
