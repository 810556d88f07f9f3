"""Routes through an app's page objects, and the runtime of the tests that AETing generates."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .decorators import action, device_action, entry_point, go_to, page_object
from .device import Device
from .errors import AppCrashed, Lost, Unavailable, WidgetNotFound
from .navigation import launch_app
from .pages import Widget
from .suite import Suite, connect

if TYPE_CHECKING:
    from ._native import Call, Router, Tour, generate, lint

__all__ = [
    "AppCrashed",
    "Call",
    "Device",
    "Lost",
    "Router",
    "Suite",
    "Tour",
    "Unavailable",
    "Widget",
    "WidgetNotFound",
    "action",
    "connect",
    "device_action",
    "entry_point",
    "generate",
    "go_to",
    "launch_app",
    "lint",
    "page_object",
]

# Names that need the extension are imported on first use, as the runtime also works without it.
_ELSEWHERE = {
    "Call": "._native",
    "Router": "._native",
    "Tour": "._native",
    "generate": "._native",
    "lint": "._native",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _ELSEWHERE:
            raise AttributeError(f"module 'aeting' has no attribute {name!r}")
        value = globals()[name] = getattr(import_module(_ELSEWHERE[name], __name__), name)
        return value
