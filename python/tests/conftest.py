"""A simulated device, and generated tests run against it in a pytest of their own."""

import itertools
import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import adbutils
import pytest

import aeting

SHOP = Path(__file__).parents[2] / "examples" / "shop"
COMMAND = Path(sysconfig.get_path("scripts")) / "aeting"


class Phone:
    def __init__(self, port, folder):
        self.folder = folder
        self.adb = adbutils.AdbClient("127.0.0.1", port).device()
        self.environment = {
            "ANDROID_ADB_SERVER_HOST": "127.0.0.1",
            "ANDROID_ADB_SERVER_PORT": str(port),
            "ANDROID_SERIAL": self.adb.serial,
            "AETING_TIMEOUT": "0.3",
            "AETING_MONKEY_EVENTS": "1",
        }

    def pytest(self, *arguments, python=(), **environment):
        command = [sys.executable, *python, "-m", "pytest", "-q", "-rs", "-p", "no:cacheprovider", *arguments]
        variables = os.environ | self.environment | environment
        return subprocess.run(
            command, cwd=self.folder, env=variables, capture_output=True, encoding="utf-8", check=False
        )

    def test(self, pages, scenarios, outcome, **options):
        """Generates tests, runs them, and checks pytest's last line."""
        if not isinstance(scenarios, str):
            (self.folder / "given.json").write_text(json.dumps(scenarios))
            scenarios = "given.json"
        aeting.generate(self.folder / pages, self.folder / scenarios, self.folder / "out", **options)
        ran = self.pytest("out")
        assert ran.stdout.splitlines()[-1].startswith(outcome), ran.stdout + ran.stderr
        return ran.stdout

    def log(self):
        return self.adb.shell("logcat -d")

    def steps(self):
        return [
            line.partition("aeting:step ")[2] for line in self.log().splitlines() if "aeting:step" in line
        ]


@pytest.fixture
def shop(tmp_path):
    """A copy of the example, which a test may change."""
    return Path(shutil.copytree(SHOP, tmp_path / "shop"))


@pytest.fixture
def start(shop):
    """Starts a simulated device with the example's app, as a function may first change it."""
    servers = []

    def start(change=lambda app: None, device="ok"):
        app = json.loads((shop / "app.json").read_text())
        change(app)
        (shop / "app.json").write_text(json.dumps(app))
        command = [COMMAND, "simulate", "--app", shop / "app.json", "--port", "0", "--devices", device]
        servers.append(
            subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
        )
        return Phone(int(servers[-1].stdout.readline().rpartition("=")[2]), shop)

    yield start
    for server in servers:
        server.terminate()
        server.communicate()


@pytest.fixture
def endless_form(tmp_path):
    """Page objects with a form of 41 switches, whose actions each flip two neighbours.

    No route turns all of them on, as an even number are always on. A search has 2^40 states to find that out.
    """
    text = (
        "@page_object('done')\nclass Done:\n    window = 'app/app.Done'\n@page_object('form')\nclass Form:\n"
    )
    text += "    @entry_point\n    def open(self): ...\n"
    text += f"    @go_to('done', requires={[f'f{at}' for at in range(41)]})\n    def submit(self): ...\n"
    for at, values in itertools.product(range(40), range(4)):
        before, after = (
            [f"{'' if bits >> n & 1 else '!'}f{at + n}" for n in (0, 1)] for bits in (values, ~values)
        )
        text += f"    @action(requires={before}, sets={after})\n    def flip_{at}_{values}(self): ...\n"
    (tmp_path / "pages.py").write_text(text)
    return tmp_path / "pages.py"
