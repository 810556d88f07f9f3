"""The marks on page objects. AETing reads them from the source, so at run time they do nothing."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, overload

Marked = TypeVar("Marked", bound=Callable[..., Any])
Mark = Callable[[Marked], Marked]
Flags = str | Sequence[str]


def _unchanged(marked: Marked) -> Marked:
    return marked


def page_object(name: str, version: object = None, **metadata: object) -> Mark[Marked]:
    """Marks a class as the page object of this name, for the devices that its metadata fits."""
    return _unchanged


def go_to(
    *pages: str | type,
    requires: Flags = (),
    sets: Flags = (),
    clears: Flags = (),
    args: Sequence[object] = (),
    kwargs: Mapping[str, object] | None = None,
) -> Mark[Marked]:
    """Marks a method that leads to a page. Routes call it with `args` and `kwargs`."""
    return _unchanged


def action(
    *,
    requires: Flags = (),
    sets: Flags = (),
    clears: Flags = (),
    args: Sequence[object] = (),
    kwargs: Mapping[str, object] | None = None,
) -> Mark[Marked]:
    """Marks a method that changes flags and stays on its page."""
    return _unchanged


def device_action(*, requires: Flags = (), sets: Flags = (), clears: Flags = ()) -> Mark[Marked]:
    """Marks a function that changes flags from any page. It is called with the `Device`."""
    return _unchanged


@overload
def entry_point(method: Marked, /) -> Marked: ...
@overload
def entry_point(*, requires: Flags = (), sets: Flags = (), clears: Flags = ()) -> Mark[Marked]: ...
def entry_point(method: Any = None, /, **flags: Flags) -> Any:
    """Marks the method that opens the app on its page."""
    return method or _unchanged
