from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta
from os import PathLike
from typing import Any, Literal, TypeAlias, TypedDict, final

from typing_extensions import Unpack

from .csp import Dotted

_Path: TypeAlias = str | PathLike[str]

class _Limits(TypedDict, total=False):
    timeout: float | None
    max_states: int | str | None
    max_memory: int | str | None
    scratch: _Path | None

class _Bounds(_Limits, total=False):
    given: Iterable[str]
    avoid: Iterable[str]
    without: Iterable[str]

class _Conditions(_Bounds, total=False):
    requires: Iterable[str]
    via: Iterable[str]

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

def lint(
    pages: _Path, *, device: _Path | None = None, given: Sequence[str] = (), **limits: Unpack[_Limits]
) -> list[dict[str, Any]]: ...
def generate(
    pages: _Path,
    scenarios: _Path,
    out: _Path,
    *,
    device: _Path | None = None,
    given: Sequence[str] = (),
    replay: bool = False,
    only_mapped: bool = False,
    allow_destructive: bool = False,
) -> dict[str, Any]:
    """Writes tests as `aeting generate --scenarios` does, and gives its summary."""

def changes(
    old: _Path, new: _Path, *, packages: Sequence[str] = (), mappings: Sequence[_Path] = ()
) -> dict[str, Any]:
    """What `aeting changes` finds between two builds."""

def scenarios(
    old: _Path,
    new: _Path,
    *,
    packages: Sequence[str] = (),
    mappings: Sequence[_Path] = (),
    device: _Path | None = None,
    routes: int = 3,
    allow_destructive: bool = False,
) -> dict[str, Any]:
    """The `scenarios` that reach the changes between two builds, and the `unreached` methods."""

def generate_for_changes(
    old: _Path,
    new: _Path,
    out: _Path,
    *,
    pages: _Path | None = None,
    packages: Sequence[str] = (),
    mappings: Sequence[_Path] = (),
    device: _Path | None = None,
    given: Sequence[str] = (),
    replay: bool = False,
    only_mapped: bool = False,
    allow_destructive: bool = False,
) -> dict[str, Any]:
    """Writes tests as `aeting generate --old --new` does, and gives its summary."""

def describe(pages: _Path, device: _Path | None) -> tuple[str, Router]: ...
def run_command(command: str, arguments: Sequence[str]) -> int: ...

_Define: TypeAlias = dict[str, int | bool | str]

class _Settings(_Limits, total=False):
    threads: int
    reduce: Literal["auto", "none", "stubborn", "compose", "antichain", "symbolic", "symmetry", "movers"]
    counterexamples: int

class ScriptError(ValueError):
    """A script or an expression is wrong."""

class Undecided(RuntimeError):
    """A limit was reached."""

@final
class Session:
    """A loaded CSPm script. Threads can share it, and take turns. Its work releases the GIL."""

    def __new__(
        cls, path: _Path, *, define: _Define | None = None, **settings: Unpack[_Settings]
    ) -> Session: ...
    @staticmethod
    def from_source(
        text: str, name: str = "<script>", *, define: _Define | None = None, **settings: Unpack[_Settings]
    ) -> Session: ...
    @property
    def assertions(self) -> list[str]: ...
    def evaluate(self, expression: str) -> str:
        """The value of an expression, as a script would write it."""

    def value(self, expression: str) -> Any:
        """The value of an expression: a built-in Python value, a `Dotted` or an `Opaque`."""

    def type_of(self, expression: str) -> str: ...
    def check(self, assertion: str | int, **settings: Unpack[_Settings]) -> Outcome:
        """Checks an assertion given as text, or the script's assertion of this index."""

    def process(self, process: str) -> State:
        """The initial state of a process."""

    def graph(self, process: str, **settings: Unpack[_Settings]) -> Graph: ...

@final
class State:
    """A state of a process. Equal states are equal, and hash alike."""

    @property
    def name(self) -> str | None: ...
    def transitions(self) -> list[tuple[Dotted, State]]: ...

@final
class Outcome:
    """The result of a check. Its `str` is the command's report."""

    @property
    def assertion(self) -> str: ...
    @property
    def verdict(self) -> Literal["passed", "failed", "undecided"]: ...
    @property
    def reason(self) -> str | None:
        """Which limit stopped an undecided check, and how far it got."""

    @property
    def counterexamples(self) -> list[Counterexample]: ...
    @property
    def warnings(self) -> list[str]:
        """Why a pass says less than it seems to."""

    @property
    def states(self) -> int: ...
    @property
    def transitions(self) -> int: ...
    @property
    def technique(self) -> str: ...
    @property
    def symmetric_sets(self) -> list[list[str]]:
        """Each set of values that the deciding search permuted, as the script writes them."""
    @property
    def time(self) -> timedelta: ...
    def __bool__(self) -> bool:
        """Whether the assertion holds. Raises `Undecided` if that is not known."""

@final
class Counterexample:
    @property
    def kind(
        self,
    ) -> Literal[
        "trace", "refusal", "revival", "deadlock", "divergence", "nondeterminism", "missing", "run"
    ]: ...
    @property
    def trace(self) -> list[Dotted]:
        """The visible events."""

    @property
    def revealed(self) -> list[Dotted]:
        """Every move, with hidden events named."""

    @property
    def event(self) -> Dotted | None:
        """The event at fault after the trace."""

    @property
    def offered(self) -> list[Dotted] | None:
        """What the process offers after the trace, where that is at fault."""

    @property
    def loop_start(self) -> int | None:
        """For a divergence, the index in `revealed` from which moves repeat."""

    @property
    def components(self) -> list[Component]:
        """The parts of the checked process, which is itself the first. Operators precede their operands."""

@final
class Component:
    """An operator or a leaf of the checked process, and its part in a counterexample."""

    @property
    def name(self) -> str | None:
        """As the script has it, such as `Phil(3)`."""

    @property
    def description(self) -> str:
        """Its name, or else the top of its structure."""

    @property
    def operands(self) -> list[int]:
        """Indices into the counterexample's `components`. A leaf has none."""

    @property
    def trace(self) -> list[Dotted]:
        """The events that it performed, before any hiding or renaming around it."""

    @property
    def state(self) -> str | None:
        """For a leaf, the name of its state after the trace, if that has one."""

    @property
    def offers(self) -> list[Dotted]:
        """What it offers after the trace."""

    @property
    def waits(self) -> dict[Dotted, list[int]]:
        """For a leaf, each offer that is blocked, with the indices of the components that block it."""

@final
class Graph:
    """Every state and transition of a process. State 0 is the initial one."""

    @property
    def states(self) -> list[str | None]: ...
    @property
    def transitions(self) -> list[tuple[int, Dotted, int]]: ...
    def to_dot(self) -> str: ...
    def to_svg(self) -> str: ...
    def to_aut(self) -> str: ...

@final
class Case:
    """One assertion as a test. Its `str` is the script's path and the assertion."""

    def run(self) -> None:
        """Raises `AssertionError` unless the assertion holds, or the baseline expects its verdict."""

def cases(
    *paths: _Path,
    pattern: str | None = None,
    baseline: _Path | None = None,
    define: _Define | None = None,
    **settings: Unpack[_Settings],
) -> list[Case]:
    """A test case for each assertion of these scripts, and of the scripts under these folders."""
