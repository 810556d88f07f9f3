"""Generated tests, run through a real Appium server and its UiAutomator2 driver on a simulated device."""

import json
import os
import shutil
import socket
import subprocess
import threading
from pathlib import Path

import pytest

APP = "com.example.shop"
HOME = Path(__file__).parents[2] / "target" / "tools" / "appium"

# With this implicit wait, a search of the runtime's that heeded it would hold the test up for ten minutes.
CONFTEST = """
import json, os
import pytest
from appium import webdriver
from appium.options.common import AppiumOptions

@pytest.fixture(scope="session")
def appium_driver():
    options = AppiumOptions().load_capabilities(json.loads(os.environ["CAPABILITIES"]))
    driver = webdriver.Remote(os.environ["APPIUM"], options=options)
    driver.implicitly_wait(600)
    yield driver
    assert driver.execute("getTimeouts")["value"]["implicit"] == 600_000
    driver.quit()
"""

PAGE = """
class HomePage:
    FEATURED = ("id", "com.example.shop:id/featured")
    def __init__(self, driver):
        self.driver = driver
"""


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


@pytest.fixture(params=[["--allow-insecure", "uiautomator2:adb_shell"], []], ids=["shell", "no shell"])
def phone(request, start, tmp_path):
    """A simulated device behind an Appium server, which may forbid its shell as it does by default."""
    if not (HOME / "node_modules").exists() or not shutil.which("adb"):
        assert os.environ.get("CI") != "true"
        pytest.skip("needs adb and Appium, which .ci/setup.d installs")
    phone, port = start(), free_port()
    (tmp_path / "platform-tools").mkdir()
    (tmp_path / "platform-tools" / "adb").symlink_to(shutil.which("adb"))
    capabilities = {
        "platformName": "Android",
        "appium:automationName": "UiAutomator2",
        "appium:adbPort": int(phone.environment["ANDROID_ADB_SERVER_PORT"]),
        "appium:systemPort": free_port(),
        "appium:suppressKillServer": True,
        "appium:skipDeviceInitialization": True,
        "appium:skipServerInstallation": True,
    }
    phone.environment |= {"APPIUM": f"http://127.0.0.1:{port}", "CAPABILITIES": json.dumps(capabilities)}
    log = tmp_path / "appium.log"
    command = [HOME / "node_modules/.bin/appium", "--address", "127.0.0.1", "--port", str(port), "--log", log]
    variables = os.environ | phone.environment | {"APPIUM_HOME": str(HOME), "ANDROID_HOME": str(tmp_path)}
    with subprocess.Popen(
        [*command, "--log-level", "info:debug", *request.param],
        env=variables,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            assert any("listener started" in line for line in server.stdout), log.read_text()
            # The log is read on, so that the pipe never fills.
            threading.Thread(target=server.stdout.read, daemon=True).start()
            yield phone
        finally:
            server.terminate()


def test_an_appium_suite_runs_in_its_own_package_with_its_own_fixture(phone):
    tests = phone.folder / "out"
    (tests / "pages").mkdir(parents=True)
    (tests / "__init__.py").touch()
    (tests / "conftest.py").write_text(CONFTEST)
    (tests / "pages" / "home.py").write_text(PAGE)
    (tests / "pages" / "aeting.toml").write_text(f"pages.HomePage.window = '{APP}/.HomeActivity'")
    boot = {"action": "systemEvent", "intent": {"action": "android.intent.action.BOOT_COMPLETED"}}
    scenarios = [*json.loads((phone.folder / "scenarios/home.json").read_text()), {"steps": [boot]}]
    assert "needs root" in phone.test("out/pages", scenarios, "2 passed, 1 skipped")
    assert "search()V" in phone.log() and "preview()V" in phone.log()
