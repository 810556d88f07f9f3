"""How a test on a device can go wrong."""


class Lost(AssertionError):
    """The device is not where it should be, and no route leads on."""


class WidgetNotFound(AssertionError):
    """A widget did not appear."""


class AppCrashed(AssertionError):
    """The app crashed or stopped responding."""


class Unavailable(Exception):
    """This device or driver cannot take a step, so the test is skipped."""
