"""The few things that the runtime asks of a driver, for uiautomator2 and for Appium."""

import json
import re
from collections.abc import Hashable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from .errors import Unavailable
from .locators import Selector

# Android has no activity for the notification shade, so it goes by this name.
SHADE = "com.android.systemui/NotificationShade"

# The seconds of a long click. The drivers hold for 0.5, which is too short for views that time the press themselves.
_HOLD = 1

_FOCUS = re.compile(r"mCurrentFocus=Window\{\S+ \S+ (.*)\}")
_FOCUSED_APP = re.compile(r"mFocusedApp=.*ActivityRecord\{\S+ \S+ ([^\s/]+)/([^\s}]+)")


class Backend:
    """A driver that the runtime does not know. Page objects can use it, but nothing can be checked."""

    def __init__(self, driver: Any) -> None:
        self.driver = driver

    def identity(self) -> Hashable:
        """A key for the device and session, which changes when the app's state is reset."""
        return self.driver if isinstance(self.driver, Hashable) else id(self.driver)

    def window(self) -> str | None:
        """The window that is showing, as `package/class`. It is empty while no window has the focus."""
        try:
            dump = self.shell("dumpsys window displays | grep -E 'mCurrentFocus|mFocusedApp'", 60)
        except Unavailable:
            dump = ""
        if "mCurrentFocus" not in dump:
            # Before Android 10 the focus is listed elsewhere, and the drivers look there.
            return self._driver_window()
        focus, app = _FOCUS.search(dump), _FOCUSED_APP.search(dump)
        if focus and focus[1] in ("NotificationShade", "StatusBar"):
            return SHADE
        return _window(app[1], app[2]) if focus and app else ""

    def _driver_window(self) -> str | None:
        return None

    def hierarchy(self) -> str:
        """The views that are showing, as XML."""
        raise self._unknown()

    def close_keyboard(self) -> None:
        """Closes the keyboard if it is open. It hides widgets, and would take the next press of Back."""
        with suppress(Unavailable):
            if "mInputShown=true" in self.shell("dumpsys input_method | grep mInputShown", 60):
                self.shell("input keyevent KEYCODE_BACK", 60)

    def find(self, selector: Selector) -> list[Any]:
        """The elements that are showing now."""
        return []

    def scroll_to(self, selector: Selector) -> None:
        raise self._unknown()

    def long_click(self, element: Any) -> None:
        element.long_click()

    def set_text(self, element: Any, text: str) -> None:
        element.set_text(text)
        self.close_keyboard()

    def text(self, element: Any) -> str:
        return str(element.get_text())

    def swipe(self, element: Any, direction: str) -> None:
        element.swipe(direction)

    def shell(self, command: str, timeout: float) -> str:
        raise self._unknown()

    def restart(self, package: str) -> None:
        """Starts an app as its launcher icon does."""

    def _unknown(self) -> Unavailable:
        return Unavailable(f"{type(self.driver).__name__} is no uiautomator2 or Appium driver")


class Uiautomator2(Backend):
    def identity(self) -> Hashable:
        return str(self.driver.serial)

    def hierarchy(self) -> str:
        return str(self.driver.dump_hierarchy())

    def _driver_window(self) -> str | None:
        try:
            current = self.driver.app_current()
        except (import_module("adbutils").AdbError, import_module("uiautomator2").DeviceError):
            # Between two activities nothing has the focus. A lost device fails the next call.
            return ""
        return _window(current["package"], current["activity"])

    def find(self, selector: Selector) -> list[Any]:
        if "xpath" in selector:
            found = self.driver.xpath(selector["xpath"])
            return [found] if found.exists else []
        found = self.driver(**selector)
        return [found] * found.count if found.exists else []

    def scroll_to(self, selector: Selector) -> None:
        scrollable = self.driver(scrollable=True)
        if "xpath" not in selector and scrollable.exists:
            scrollable.scroll.to(**selector)

    def long_click(self, element: Any) -> None:
        self.driver.long_click(*element.center(), _HOLD)

    def shell(self, command: str, timeout: float) -> str:
        with _adb_timeout(timeout):
            return str(self.driver.shell(command, timeout=timeout).output)

    def restart(self, package: str) -> None:
        self.driver.app_start(package, stop=True)


class Appium(Backend):
    _BY_SELECTOR = "-android uiautomator"

    def __init__(self, driver: Any) -> None:
        super().__init__(driver)
        capabilities = getattr(driver, "capabilities", {})
        self._capabilities = {key.removeprefix("appium:"): value for key, value in capabilities.items()}
        self._adb: Any = None

    def identity(self) -> Hashable:
        # Unless told otherwise, Appium clears the app's data for each session.
        keeps_data = str(self._capabilities.get("noReset")).lower() == "true"
        return self._capabilities.get("deviceUDID") if keeps_data else self.driver.session_id

    def hierarchy(self) -> str:
        return str(self.driver.page_source)

    def _driver_window(self) -> str | None:
        return _window(self.driver.current_package or "", self.driver.current_activity or "")

    def find(self, selector: Selector) -> list[Any]:
        how = ("xpath", selector["xpath"]) if "xpath" in selector else (self._BY_SELECTOR, _java(selector))
        with self._no_implicit_wait():
            return list(self.driver.find_elements(*how))

    @contextmanager
    def _no_implicit_wait(self) -> Iterator[None]:
        """Suspends the suite's implicit wait, which would hold up every search that finds nothing."""
        # The client's `timeouts` property fails on Appium's answer, which lacks the limits of a browser.
        if seconds := self.driver.execute("getTimeouts")["value"]["implicit"] / 1000:
            self.driver.implicitly_wait(0)
        try:
            yield
        finally:
            if seconds:
                self.driver.implicitly_wait(seconds)

    def scroll_to(self, selector: Selector) -> None:
        if "xpath" not in selector and self.find({"scrollable": True}):
            scrolled = f"new UiScrollable({_java({'scrollable': True})}).scrollIntoView({_java(selector)})"
            self.find({"uiautomator": scrolled})

    def long_click(self, element: Any) -> None:
        self.driver.execute_script(
            "mobile: longClickGesture", {"elementId": element.id, "duration": 1000 * _HOLD}
        )

    def set_text(self, element: Any, text: str) -> None:
        element.clear()
        element.send_keys(text)
        self.close_keyboard()

    def text(self, element: Any) -> str:
        return str(element.text)

    def swipe(self, element: Any, direction: str) -> None:
        gesture = {"elementId": element.id, "direction": direction, "percent": 0.75}
        self.driver.execute_script("mobile: swipeGesture", gesture)

    def shell(self, command: str, timeout: float) -> str:
        """Runs a command through the Appium server or, as most servers forbid that, through adb."""
        if self._adb is None:
            try:
                # Appium drops standard error, and raises an error if the exit status is not 0.
                arguments = {"command": f"exec 2>&1\n{command}\ntrue", "timeout": int(1000 * timeout)}
                return str(self.driver.execute_script("mobile: shell", arguments))
            except Exception as error:
                if "adb_shell" not in str(error):
                    raise
            self._adb = self._local_device()
        if not self._adb:
            raise Unavailable("no shell: allow Appium's `adb_shell` feature, or install adbutils")
        with _adb_timeout(timeout):
            return str(self._adb.shell(command, timeout=timeout))

    def _local_device(self) -> Any:
        try:
            adbutils = import_module("adbutils")
        except ImportError:
            return False
        serial = self._capabilities.get("deviceUDID")
        try:
            return serial and next((it for it in adbutils.adb.device_list() if it.serial == serial), False)
        except (OSError, adbutils.AdbError):
            return False

    def restart(self, package: str) -> None:
        self.driver.terminate_app(package)
        self.driver.activate_app(package)


def backend_for(driver: Any) -> Backend:
    """The backend for a driver or a wrapper of one. With none, it connects to `ANDROID_SERIAL`."""
    if driver is None:
        try:
            uiautomator2 = import_module("uiautomator2")
        except ImportError as error:
            raise ImportError("to run tests on a device: pip install uiautomator2") from error
        return Uiautomator2(uiautomator2.connect())
    for inner in (driver, getattr(driver, "driver", None), getattr(driver, "d", None)):
        if hasattr(type(inner), "app_current"):
            return Uiautomator2(inner)
        if hasattr(type(inner), "current_activity"):
            return Appium(inner)
    return Backend(driver)


@contextmanager
def _adb_timeout(seconds: float) -> Iterator[None]:
    try:
        yield
    except import_module("adbutils").AdbTimeout as error:
        raise TimeoutError(f"the device did not answer within {seconds:g} s") from error


def _window(package: str, activity: str) -> str:
    return f"{package}/{package if activity.startswith('.') else ''}{activity}"


def _java(selector: Selector) -> str:
    """A selector as Appium reads it. Its parser knows only the escape of a quote."""
    if "uiautomator" in selector:
        return str(selector["uiautomator"])

    def value(it: object) -> str:
        return '"' + re.sub('"', r'\\"', it) + '"' if isinstance(it, str) else json.dumps(it)

    return "new UiSelector()" + "".join(f".{key}({value(it)})" for key, it in selector.items())
