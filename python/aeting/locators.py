"""A widget's attributes, in any common spelling, as the keywords of Android's UiSelector."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

Selector = dict[str, Any]

_TABLE = Path(__file__).with_name("spellings.txt").read_text(encoding="utf-8").splitlines()
_ROWS = [line.split() for line in _TABLE if not line.startswith("#")]
_SPELLINGS = {spelling.lower(): row[0] for row in _ROWS for spelling in row}


def _keyword(key: object) -> str | None:
    return _SPELLINGS.get(re.sub(r"^android:|[-_ ]", "", str(key)).lower())


def literally(text: str) -> str:
    """A regular expression for just this text."""
    return re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", text)


def attributes_of(value: object) -> Mapping[str, Any] | None:
    """The attributes in a dictionary or a `(By.ID, "name")` pair, if it locates a widget."""
    if isinstance(value, tuple | list) and len(value) == 2 and all(isinstance(it, str) for it in value):
        value = {"text" if value[0] == "name" else value[0]: value[1]}
    return value if isinstance(value, dict) and any(map(_keyword, value)) else None


def _id(reference: str) -> str:
    return re.sub(r"^@\+?(id/)?", "", reference)


def _path_to_part(whole: str, class_name: str | None, instance: int) -> str:
    """The XPath of a widget's child or, with a class, its descendant. `whole` is an id or a class."""
    if not re.fullmatch(r"[\w.:/]+", whole + (class_name or "")):
        raise ValueError(f"{whole!r} or {class_name!r} is no id or class")
    if ":" in whole:
        parent = f"*[@resource-id='{whole}']"
    else:
        parent = whole if "." in whole else f"*[substring-after(@resource-id, ':id/')='{whole}']"
    return f"//{parent}/{f'descendant::{class_name}' if class_name else '*'}[{int(instance) + 1}]"


def selector(attributes: Mapping[str, Any]) -> Selector:
    """The selector for some attributes. An id with no package matches in any."""
    found = {keyword: value for key, value in attributes.items() if (keyword := _keyword(key))}
    if "within" in found:
        return {
            "xpath": _path_to_part(_id(found["within"]), found.get("className"), found.get("instance", 0))
        }
    if "resourceId" in found:
        name = _id(found.pop("resourceId"))
        if ":" in name:
            found["resourceId"] = name
        else:
            found["resourceIdMatches"] = f"(.*:id/)?{literally(name)}"
    if not found:
        raise ValueError(f"{dict(attributes)!r} has no attribute that locates a widget")
    return found


def in_any_case(exact: Selector) -> Selector | None:
    """The selector with its text in any case, as buttons often show theirs in capitals."""
    if "text" not in exact:
        return None
    rest = {key: value for key, value in exact.items() if key != "text"}
    return rest | {"textMatches": f"(?iu){literally(exact['text'])}"}


def without(whole: Selector, *prefixes: str) -> Selector:
    """The selector less the keywords that begin in these ways."""
    return {key: value for key, value in whole.items() if not key.startswith(prefixes)}
