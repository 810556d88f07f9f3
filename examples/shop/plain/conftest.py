"""The team's own fixture, which generated tests use too."""

import pytest
import uiautomator2


@pytest.fixture(scope="session")
def driver() -> uiautomator2.Device:
    device = uiautomator2.connect()
    device.implicitly_wait(5)
    return device
