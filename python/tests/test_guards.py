"""What keeps generated tests from leaking a secret, or leaving the device changed."""

import json
import os
import signal
import subprocess
import sys
import time
from types import SimpleNamespace

import adbutils
import pytest
from conftest import COMMAND

import aeting
from aeting import redaction
from aeting.backends import Uiautomator2
from aeting.shell import Shell

APP = "com.example.shop"
SECRET = "hunter2 'quoted' \\ é"

LEAKY_PAGES = f"""
import logging, os, warnings
from aeting import *

@page_object("home")
class Home:
    window = "{APP}/.HomeActivity"

    @entry_point
    def open(self):
        launch_app()

    @go_to("settings", args=[{{"env": "SHOP_PASSWORD"}}])
    def log_in(self, password):
        padded = "x" * 110 + password + "y" * 200
        print(password)
        logging.warning("typing %r", password)
        warnings.warn(password)
        self.device.shell(["log", "-t", "AndroidRuntime", "-p", "e", password])
        assert password == "other", {{"typed": password}}

@page_object("settings")
class Settings:
    window = "{APP}/.SettingsActivity"
"""


def generate(phone, pages, activity):
    widget = {"attributes": {"android:text": "About"}}
    steps = [{"source": f"{APP}/.{activity}Activity", "action": "onClick", "widget": widget}]
    (phone.folder / "one.json").write_text(json.dumps({"steps": steps}))
    aeting.generate(phone.folder / pages, phone.folder / "one.json", phone.folder / "out")


def test_a_secret_is_in_no_output(start):
    phone = start()
    (phone.folder / "leaky").mkdir()
    (phone.folder / "leaky" / "screens.py").write_text(LEAKY_PAGES)
    generate(phone, "leaky", "Settings")
    options = ["--showlocals", "--full-trace", "--junitxml=junit.xml", "--log-cli-level=DEBUG"]
    said = ""
    for autoload in ({}, {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}):
        ran = phone.pytest("out", *options, SHOP_PASSWORD=SECRET, **autoload)
        assert "1 failed" in ran.stdout and "assert" in ran.stdout and "[secret]" in ran.stdout
        said += ran.stdout + ran.stderr + (phone.folder / "junit.xml").read_text()

    changes = {"package": APP, "added": ["La;->b()V"], "changed": []}
    (phone.folder / "changes.json").write_text(json.dumps(changes))
    command = [COMMAND, "run", "out", "--changes", "changes.json", "--python", sys.executable, "--", "-l"]
    variables = os.environ | phone.environment | {"SHOP_PASSWORD": SECRET}
    ran = subprocess.run(
        command, cwd=phone.folder, env=variables, capture_output=True, text=True, check=False
    )
    assert ran.returncode == 1 and "[secret]" in ran.stderr, ran.stderr
    results = [path.read_text("utf-8", "replace") for path in (phone.folder / "aeting-results").rglob("*.*")]
    for text in (said, ran.stdout, ran.stderr, *results):
        assert "hunt" not in text


@pytest.mark.parametrize("text", ["s3cr3t-v", "'s3cr...t-v'", "s3cr3t-v and s3cr3t-v"])
def test_a_secret_is_masked_even_where_pytest_has_cut_it(monkeypatch, text):
    monkeypatch.setenv("A_SECRET", "s3cr3t-v")
    redaction.protect(["A_SECRET"])
    assert redaction.redact(text).replace("[secret]", "") in ("", "'...'", " and ")


@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_an_action_on_the_device_is_undone_however_the_test_ends(start, ending):
    phone = start()
    generate(phone, "decorated", "Settings")
    (phone.folder / "out" / "test_stuck.py").write_text("""
import signal, time
from _aeting import connect

def test_it():
    signal.signal(signal.SIGINT, signal.default_int_handler)
    device = connect()
    device.run(lambda: (device.act("wifi_off"), time.sleep(600)), lambda: None)
""")

    def setting(key):
        return phone.adb.shell(f"settings get global {key}")

    command = [sys.executable, "-m", "pytest", "-q", "out/test_stuck.py"]
    with subprocess.Popen(command, cwd=phone.folder, env=os.environ | phone.environment) as stuck:
        while setting("wifi_on") == "1":
            assert stuck.poll() is None
            time.sleep(0.05)
        stuck.send_signal(getattr(signal, ending))
    if ending == "SIGKILL":
        assert setting("wifi_on") == "0"
        assert "1 passed" in phone.pytest("out", "-k", "not stuck").stdout
    assert (setting("wifi_on"), setting("aeting_changed_flags")) == ("1", "null")


def test_an_app_that_never_opens_is_a_failure_of_the_app():
    class Driver:
        def shell(self, command, timeout):
            if command.startswith("am start"):
                raise adbutils.AdbTimeout("adb recv timeout")
            return SimpleNamespace(output="")

    with pytest.raises(aeting.AppCrashed, match=r"HomeActivity did not open: .* within 60 s"):
        Shell(Uiautomator2(Driver())).launch(f"{APP}/.HomeActivity")


def test_import_star_works_with_no_extension(start):
    phone = start()
    generate(phone, "decorated", "Settings")
    code = "from aeting import *; print(go_to.__name__, 'Router' in dir())"
    runtime = phone.folder / "out" / "_aeting" / "runtime"
    assert subprocess.check_output([sys.executable, "-ESc", code], cwd=runtime, text=True) == "go_to False\n"
