"""Undoing actions on the device, such as turning Wi-Fi off, however the test ends.

Before an action, the flags that it changes are noted in one of the device's own settings. If the process is
killed, the next run finds the note, whichever folder or computer it starts from.
"""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from .errors import Unavailable, is_verdict
from .navigation import Navigator, after, holds
from .routing import Call
from .shell import Shell

if TYPE_CHECKING:
    from .suite import Suite

__tracebackhide__ = is_verdict

# `aeting run` looks for this setting too.
_NOTE = ("global", "aeting_changed_flags")


class Undo:
    def __init__(
        self, suite: "Suite", shell: Shell, navigator: Navigator, take: Callable[[Call], None]
    ) -> None:
        self._given, self._shell, self._navigator, self._take = suite.given, shell, navigator, take
        self._actions = [suite.links_of(None, name)[0] for name in suite.actions]
        self._flags = {flag for it in self._actions for flag in (*it.get("sets", ()), *it.get("clears", ()))}
        self._has_acted = False

    def _changed(self, flags: set[str]) -> set[str]:
        return (flags ^ self._given) & self._flags

    def _note(self, changed: set[str]) -> None:
        value = ",".join(quote(flag, safe="") for flag in sorted(changed))
        with suppress(Unavailable):
            self._shell.quietly(
                ["settings", "put", *_NOTE, value] if changed else ["settings", "delete", *_NOTE]
            )

    @contextmanager
    def acting(self, action: Call) -> Iterator[None]:
        """Surrounds an action on the device."""
        flags, self._has_acted = self._navigator.flags, True
        added = self._changed(after(action, flags)) - self._changed(flags)
        try:
            if added:
                self._note(self._changed(flags) | added)
            yield
        finally:
            # Even an action that is cut short may have taken effect.
            flags ^= added - self._changed(flags)
        self._note(self._changed(after(action, flags)))

    def restore(self) -> None:
        """Takes each action that brings the flags closer to how they were at the start."""
        flags = self._navigator.flags
        for action in self._actions if self._has_acted else ():
            is_closer = after(action, flags) ^ self._given < flags ^ self._given
            if is_closer and holds(action.get("requires", ()), flags):
                self._take(action)

    def recover(self) -> None:
        """Undoes what a run that was killed has left."""
        with suppress(Unavailable):
            note = self._shell.quietly(["settings", "get", *_NOTE]) if self._actions else ""
            if changed := set(map(unquote, note.strip().split(","))) & self._flags:
                self._navigator.change({"sets": changed - self._given, "clears": changed & self._given})
                self._has_acted = True
                self.restore()


@contextmanager
def sigterm_interrupts() -> Iterator[None]:
    """Makes SIGTERM act as Ctrl-C does, so that `finally` clauses run. A handler of the user's is kept."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGTERM) != signal.SIG_DFL:
        yield
        return
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
