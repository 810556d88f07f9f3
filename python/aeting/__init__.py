"""Routes through an app's page objects, and the runtime of the tests that AETing generates."""

# Nothing is imported until it is used: the commands start from this package too, and the runtime also
# works without the extension. Even `typing` takes longer to import than a route takes to find.
TYPE_CHECKING = False

if TYPE_CHECKING:
    from ._native import Call, Router, Tour, changes, generate, generate_for_changes, lint, scenarios
    from .decorators import action, device_action, entry_point, go_to, page_object
    from .device import Device
    from .errors import AppCrashed, Lost, Unavailable, WidgetNotFound
    from .navigation import launch_app
    from .pages import Widget
    from .suite import Suite, connect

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
        "changes",
        "connect",
        "device_action",
        "entry_point",
        "generate",
        "generate_for_changes",
        "go_to",
        "launch_app",
        "lint",
        "page_object",
        "scenarios",
    ]

_HOMES = {
    "_native": ("Call", "Router", "Tour", "changes", "generate", "generate_for_changes", "lint", "scenarios"),
    "decorators": ("action", "device_action", "entry_point", "go_to", "page_object"),
    "device": ("Device",),
    "errors": ("AppCrashed", "Lost", "Unavailable", "WidgetNotFound"),
    "navigation": ("launch_app",),
    "pages": ("Widget",),
    "suite": ("Suite", "connect"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name == "csp":
            return __import__(name, globals(), level=1)
        if name == "__all__":
            # The copy beside generated tests has no extension, and `import *` must work there too.
            from importlib.util import find_spec

            homes = [home for home in _HOMES if find_spec(f"{__name__}.{home}")]
            return sorted(name for home in homes for name in _HOMES[home])
        for home, names in _HOMES.items():
            if name in names:
                value = globals()[name] = getattr(__import__(home, globals(), level=1), name)
                return value
        raise AttributeError(f"module 'aeting' has no attribute {name!r}")

    def __dir__() -> list[str]:
        return sorted({*globals(), *__getattr__("__all__")})
