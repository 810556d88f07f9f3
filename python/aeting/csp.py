"""The CSPm checker: load a script, evaluate expressions, check assertions and walk processes.

To run the assertions of a folder of scripts under pytest:

    @pytest.mark.parametrize("case", csp.cases("models"), ids=str)
    def test_assertion(case):
        case.run()
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, final

from ._native import (
    Case,
    Component,
    Counterexample,
    Graph,
    Outcome,
    ScriptError,
    Session,
    State,
    Undecided,
    cases,
)

__all__ = [
    "Case",
    "Component",
    "Counterexample",
    "Dotted",
    "Graph",
    "Opaque",
    "Outcome",
    "ScriptError",
    "Session",
    "State",
    "Undecided",
    "cases",
]


@final
class Dotted(str):
    """An event, a value of a datatype, or other values joined by dots, such as `send.1.true`.

    It is the string of its CSPm text, and compares and hashes as that string does.
    """

    __match_args__ = ("head", "fields")

    _head: str | None
    _values: tuple[Any, ...]

    def __new__(cls, text: str, head: str | None, fields: tuple[Any, ...]) -> Dotted:
        value = super().__new__(cls, text)
        value._head, value._values = head, fields
        return value

    def __reduce__(self) -> tuple[Any, ...]:
        return Dotted, (str(self), self._head, self._values)

    @property
    def head(self) -> str | None:
        """The channel or constructor. A value such as `1.2` has none."""
        return self._head

    @property
    def fields(self) -> tuple[Any, ...]:
        """The values after the head, each in its hashable form."""
        return self._values


@dataclass(frozen=True)
class Opaque:
    """A process, a function, a set that is too large to list, or a part that is nested too deeply."""

    text: str
