"""Page objects as tests see them: their links become hops, and their locators become widgets."""

import os
import re
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from functools import reduce
from typing import TYPE_CHECKING, Any

from . import locators
from .errors import WidgetNotFound, is_verdict
from .routing import Call

if TYPE_CHECKING:
    from .device import Device

__tracebackhide__ = is_verdict

_GESTURES = ("click", "long_click", "menu_click", "swipe")
_OVERFLOW = {"description": "More options"}
_DRAWER_ICON = {"descriptionMatches": "(?i)open (the )?(navigation )?drawer"}


class Widget:
    """A widget, by its `id`, `text`, `description`, `class_name`, `xpath` or any UiSelector keyword.

    With `within`, the id or class of a list or a bar, it is that widget's part at `instance`.
    `requires`, `sets` and `clears` say what using it needs of the flags, and does to them.
    """

    def __init__(self, **attributes: Any) -> None:
        self.attributes = attributes
        self._selector = locators.selector(attributes)
        self._bound: Device | None = None
        self._effects: Mapping[str, Any] = {}
        self._pair: Sequence[str] = ()

    # A page object's own code may go on spreading its locators, as `d(**self.ok)` and `find(*self.OK)` do.
    def keys(self) -> Iterable[str]:
        return [key for key in self.attributes if key not in ("requires", "sets", "clears")]

    def __getitem__(self, key: str | int) -> Any:
        return self.attributes[key] if isinstance(key, str) else self._pair[key]

    def __repr__(self) -> str:
        named = [f"{key}={it!r}" for key, it in self.attributes.items() if isinstance(it, str)]
        return f"Widget({', '.join(named)})"

    def on(self, device: "Device", effects: Mapping[str, Any] | None = None) -> "Widget":
        """This widget on a device."""
        widget = Widget(**self.attributes)
        widget._bound, widget._effects, widget._pair = device, effects or {}, self._pair
        return widget

    @property
    def _device(self) -> "Device":
        if self._bound is None:
            raise RuntimeError(f"{self!r} is on no device: reach its page object through connect()")
        return self._bound

    def _element(self, selector: locators.Selector | None = None) -> Any:
        screen = self._device._screen
        if (element := screen.find(selector or self._selector)) is None:
            raise WidgetNotFound(f"{self!r} is not in {screen.window()}")
        return element

    def _use(self, words: str, act: Callable[[], object]) -> None:
        with self._device._shell.step(f"{words} {self!r}"):
            act()
        self._device._navigator.change(self._effects)

    @property
    def exists(self) -> bool:
        """Whether it is showing now."""
        return self._device._screen.look_for(self._selector) is not None

    def scroll_into_view(self) -> bool:
        """Whether it is showing, after scrolling for it if need be."""
        return self.exists or self._device._screen.scroll_to(self._selector) is not None

    def is_ready(self) -> bool:
        """Whether it is showing and enabled, once its screen has had time to come in and has been scrolled."""
        screen = self._device._screen
        enabled = self._selector if "xpath" in self._selector else self._selector | {"enabled": True}
        return screen.first_showing([enabled]) is not None or screen.scroll_to(enabled) is not None

    @property
    def text(self) -> str:
        return self._device._screen.backend.text(self._element())

    def click(self) -> None:
        self._use("click", lambda: self._element().click())

    def long_click(self) -> None:
        self._use("long-click", lambda: self._device._screen.backend.long_click(self._element()))

    def swipe(self, direction: str = "up") -> None:
        backend = self._device._screen.backend
        self._use(f"swipe {direction} on", lambda: backend.swipe(self._element(), direction))

    def open_drawer(self, edge: str = "start") -> None:
        """Opens this layout's drawer at the `start` or `end` edge, by its icon or else with a swipe."""

        def act() -> None:
            self._element()
            if edge == "start" and (icon := self._device._screen.look_for(_DRAWER_ICON)) is not None:
                icon.click()
                return
            # The last size is the one in force, if it has been overridden.
            sizes = re.findall(r"(\d+)x(\d+)", self._device.shell("wm size"))
            width, height = map(int, sizes[-1])
            start = 1 if edge == "start" else width - 2
            # Android leaves the lowest part of the edge to the drawer, and takes the rest for Back.
            y = height * 7 // 8
            self._device.shell(f"input swipe {start} {y} {width // 2} {y} 200")

        self._use("open the drawer of", act)

    def set_text(self, text: str) -> None:
        backend = self._device._screen.backend
        self._use(f"type {text!r} into", lambda: backend.set_text(self._element(), text))

    send_keys = set_text

    def menu_click(self) -> None:
        """Clicks an item of the options menu, which is opened if the item is not in the app bar."""

        def act() -> None:
            screen = self._device._screen
            # In the open menu an item has its title, but not its id.
            by_title = locators.without(self._selector, "resourceId") or self._selector
            # In the app bar it has its id, and an icon has the title as its description.
            has_id = by_title != self._selector
            in_bar = [locators.without(self._selector, "instance") if has_id else self._selector]
            if not has_id and "text" in by_title:
                in_bar.append(locators.without(by_title, "text") | {"description": by_title["text"]})
            if (element := screen.first_showing(in_bar, _OVERFLOW)) is None:
                # The menu key does not reach a toolbar that is not the activity's app bar.
                if (overflow := screen.look_for(_OVERFLOW)) is not None:
                    overflow.click()
                else:
                    self._device.press("menu")
                element = self._element(by_title)
                if has_id and (by_id := screen.look_for(in_bar[0])) is not None:
                    element = by_id
            element.click()

        self._use("choose from the menu", act)


def _as_widget(value: object) -> Widget | None:
    if isinstance(value, Widget):
        return value
    if (attributes := locators.attributes_of(value)) is None:
        return None
    widget = Widget(**attributes)
    widget._pair = value if isinstance(value, tuple | list) else ()
    return widget


def equip(instance: Any, device: "Device", parts: Container[str] = ()) -> None:
    """Gives an object and its `parts` their `device`, and makes dictionaries of attributes into widgets."""
    members = {name: value for owner in type(instance).__mro__[::-1] for name, value in vars(owner).items()}
    for name, value in (members | vars(instance)).items():
        if not name.startswith("__") and (widget := _as_widget(value)):
            setattr(instance, name, widget.on(device))
        elif name in parts and hasattr(value, "__dict__") and not hasattr(value, "__get__"):
            equip(value, device)
    if getattr(instance, "device", None) is None:
        instance.device = device


def _variable(argument: object) -> str | None:
    return argument["env"] if isinstance(argument, dict) and list(argument) == ["env"] else None


def variables_of(link: Call) -> list[str]:
    """The environment variables that a link's arguments name."""
    return [
        name for it in (*link.get("args", ()), *link.get("kwargs", {}).values()) if (name := _variable(it))
    ]


def arguments_of(link: Call) -> tuple[list[Any], dict[str, Any]]:
    """What a link's method is called with. `{"env": "NAME"}` is an environment variable."""

    def value(it: Any) -> Any:
        return os.environ[name] if (name := _variable(it)) else it

    keywords = {name: value(it) for name, it in link.get("kwargs", {}).items()}
    return [value(it) for it in link.get("args", ())], keywords


class Page:
    """A page object on a device, or one of its members."""

    def __init__(self, device: "Device", name: str, instance: Any, path: tuple[str, ...] = ()) -> None:
        self._device, self._name, self._instance, self._path = device, name, instance, path

    def _value(self, path: tuple[str, ...]) -> Any:
        return reduce(getattr, path, self._instance)

    def _effects(self, member: str) -> Mapping[str, Any]:
        effects: Mapping[str, Any] = self._device._suite.pages[self._name]["effects"].get(member, {})
        return effects

    def __getattr__(self, name: str) -> Any:
        path = (*self._path, name)
        member = Page(self._device, self._name, self._instance, path)
        if len(path) == 1 and name in _GESTURES:
            return member
        value = self._value(path)
        if widget := _as_widget(value):
            return widget.on(self._device, self._effects(path[0]))
        is_part = len(path) == 1 and name in self._device._suite.parts_of(self._name)
        return member if is_part or callable(value) or hasattr(value, "click") else value

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        device, method = self._device, ".".join(self._path)
        if method in _GESTURES and not args and locators.attributes_of(kwargs):
            return getattr(device.widget(**kwargs), method)()
        if links := device._suite.links_of(self._name, method):
            # One method may lead to several pages, by its arguments.
            same = [link for link in links if len(links) > 1 and arguments_of(link) == (list(args), kwargs)]
            return device._navigator.hop(same or links, lambda: self._value(self._path)(*args, **kwargs))
        with device._shell.step(f"{self._name}.{method}()"):
            result = self._value(self._path)(*args, **kwargs)
        if len(self._path) == 1 or self._path[-1] in (*_GESTURES, "tap", "send_keys"):
            device._navigator.change(self._effects(self._path[0]))
        return result


class Namespace:
    """The pages whose names begin alike, such as `device.sample.app`."""

    def __init__(self, device: "Device", prefix: str) -> None:
        self._device, self._prefix = device, prefix

    def __getattr__(self, part: str) -> Any:
        name, pages = self._prefix + part, self._device._suite.pages
        if name in pages:
            return self._device.page(name)
        if any(page.startswith(f"{name}.") for page in pages):
            return Namespace(self._device, f"{name}.")
        raise AttributeError(f"there is no page `{name}`")
