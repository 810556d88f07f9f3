from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, TypeAlias, TypedDict, final

from typing_extensions import Unpack

_Path: TypeAlias = str | PathLike[str]

class _Bounds(TypedDict, total=False):
    given: Sequence[str]
    avoid: Sequence[str]
    without: Sequence[str]

class _Conditions(_Bounds, total=False):
    requires: Sequence[str]
    via: Sequence[str]

@final
class Call:
    """One call of a route."""

    @property
    def page(self) -> str | None: ...
    @property
    def method(self) -> str: ...
    @property
    def target(self) -> str | None: ...
    def to_dict(self) -> dict[str, Any]:
        """The call as `aeting route --format json` gives it."""

@final
class Tour:
    """Routes that between them take every link that can be taken."""

    @property
    def legs(self) -> list[list[Call]]: ...
    @property
    def uncovered(self) -> list[Call]: ...

@final
class Router:
    """Page objects or a Link Structure, compiled once. Threads can share it, and queries release the GIL."""

    def __new__(cls, pages: _Path | Mapping[str, Any], device: _Path | None = None) -> Router: ...
    @property
    def pages(self) -> list[str]: ...
    def links(self) -> dict[str, Any]:
        """The Link Structure."""

    def route(self, start: str | None, goal: str, **conditions: Unpack[_Conditions]) -> list[Call] | None:
        """The shortest route, from an entry point if there is no start. An unknown name is a ValueError."""

    def alternatives(
        self, start: str | None, goal: str, count: int, **conditions: Unpack[_Conditions]
    ) -> list[list[Call]]: ...
    def tour(self, start: str | None = None, **bounds: Unpack[_Bounds]) -> Tour: ...
    def gap(self, start: str | None, goal: str, **conditions: Unpack[_Conditions]) -> dict[str, Any]:
        """Why there is no route."""

    def model(self, start: str | None, goal: str, **conditions: Unpack[_Conditions]) -> str:
        """The CSPm whose counterexample is the route."""

def lint(pages: _Path, *, device: _Path | None = None, given: Sequence[str] = ()) -> list[dict[str, Any]]: ...
def generate(
    pages: _Path,
    scenarios: _Path,
    out: _Path,
    *,
    device: _Path | None = None,
    given: Sequence[str] = (),
    replay: bool = False,
    only_mapped: bool = False,
) -> dict[str, Any]:
    """Writes tests as `aeting generate` does, and gives its summary."""

def describe(pages: _Path, device: _Path | None) -> tuple[str, Router]: ...
def run_command(command: str, arguments: Sequence[str]) -> int: ...
