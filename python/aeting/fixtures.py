"""The pytest plugin for tests that people write with page objects."""

from collections.abc import Iterator

import pytest

from .device import Device
from .suite import Suite
from .undo import sigterm_interrupts

pytest_plugins = ["aeting.reports"]


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addini("aeting_pages", "the folder of the page objects for `aeting_device`", default="pages")
    parser.addini("aeting_profile", "the device profile that chooses among them")


@pytest.fixture(scope="session")
def aeting_suite(pytestconfig: pytest.Config) -> Suite:
    """The page objects that the `aeting_pages` setting names."""
    root, profile = pytestconfig.rootpath, pytestconfig.getini("aeting_profile")
    return Suite.of(root / pytestconfig.getini("aeting_pages"), root / profile if profile else None)


@pytest.fixture
def aeting_device(aeting_suite: Suite, pytestconfig: pytest.Config) -> Iterator[Device]:
    """The device that `ANDROID_SERIAL` names, with those page objects. Its flags last from test to test."""
    device = aeting_suite.connect()
    pytestconfig.add_cleanup(device._undo.restore)
    with sigterm_interrupts():
        yield device
