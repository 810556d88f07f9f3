"""Measures `aeting generate --serial` on the device of docs/framework-device.md, and prints the table of docs/explore.md.

Usage: python benches/explore.py AETING APKS [--out DIR] [--jobs N] [--seed N] [--events N] [PAIR...]

APKS is a folder with the builds that framework.py's PAIRS names. This Python needs the aeting package, pytest and
uiautomator2.

The exploration, its tests and each run of Monkey start on cleared data. Monkey counts a tap as two events and wastes many
on keys, so it is also run with a handicap in its favour: only taps and drags, and as many of those as exploration has events.
"""

import argparse
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import adbutils
from framework import PAIRS, Pair, device, fraction

APPS = ["age-1-2", "drp-1-2", "drp-3-4", "exp-1-2", "metro-1-2", "noteit-1-2"]

HEADING = """\
| Pair | Screens found | Seen on the device | Tests that pass | Reachable methods that they run | Run on opening \
| Exploration | Monkey | Monkey, gestures | Ratio | Ratio after opening |
|---|---|---|---|---|--:|--:|--:|--:|--:|--:|"""
TARGETS = "| Target | 85% | | | 70% | | | | | 2 | |"

# As under `aeting run`, Monkey has no system keys, and Back is pressed for it after each burst.
MONKEY = "--throttle 100 --pct-syskeys 0 --pct-anyevent 0 --pct-appswitch 2 --ignore-crashes"
BURST = 100

# Four gestures in five are taps, of two events. The others are drags, of six and a half on average.
GESTURES = "--pct-touch 78 --pct-motion 20"
EVENTS_PER_GESTURE = 3


def ratio(ours: int, theirs: int) -> str:
    return f"{ours / theirs:.1f}" if theirs > 0 else f"{ours} to 0"


class Explored(Pair):
    def __init__(self, name: str, options: argparse.Namespace, port: str) -> None:
        super().__init__(name, options)
        self.port, self.seed = port, options.seed
        self.call_on_builds(
            "generate", "--seed", str(self.seed), "--events", str(options.events), "--out", "tests"
        )
        journal = (self.folder / "tests" / "pages" / "aeting-seen.jsonl").read_text(encoding="utf-8")
        records = [json.loads(line) for line in journal.splitlines()]
        self.looks = [record["look"]["signature"] for record in records if "look" in record]
        self.ran = [set(record["event"].get("ran", ())) for record in records if "event" in record]

    def call_on_builds(self, *words: str) -> None:
        builds = ["--old", self.old, "--new", self.new, *self.mappings]
        self.call(
            *words, *builds, "--serial", "simulated-1", "--fresh", "--python", sys.executable, port=self.port
        )

    def screen_cells(self) -> list[str]:
        shown = [
            f"{look['window']} {'popup' if look['is_popup'] else 'page'} #{'#'.join(look['marks'])}#"
            for look in self.looks
        ]
        seen = {
            name for name, it in self.screens.items() if it and any(re.search(it, look) for look in shown)
        }
        return [fraction(len(it), len(self.screens)) for it in (seen | self.predicted_screens(), seen)]

    def test_cells(self) -> list[str]:
        self.call_on_builds("run", "tests", "--strategy", "aeting-no-monkey")
        report = json.loads((self.folder / "aeting-results" / "coverage.json").read_text())
        passed = sum(test["outcome"] == "passed" for test in report["tests"])
        return [
            fraction(passed, len(report["tests"])),
            fraction(len(report["covered"]), len(self.reachable(report))),
        ]

    def monkey(self, events: int, mix: str = "") -> int:
        """The changed methods that Monkey runs in the probed build that is installed."""
        phone = adbutils.AdbClient("127.0.0.1", int(self.port)).device()
        package = self.looks[0]["window"].partition("/")[0]
        phone.shell(f"pm clear {package}; logcat -c")
        for burst, done in enumerate(range(0, events, BURST)):
            count = min(BURST, events - done)
            phone.shell(
                f"monkey -p {package} -s {1000 * self.seed + burst} {MONKEY} {mix} {count}", timeout=900
            )
            phone.shell("input keyevent KEYCODE_BACK", timeout=900)
        lines = str(phone.shell("logcat -d -s AETing:I")).splitlines()
        return len({line.partition("aeting:hit ")[2] for line in lines if "aeting:hit " in line})

    def monkey_cells(self, events: int) -> list[str]:
        opening, explored = len(self.ran[0]), len(set[int]().union(*self.ran))
        monkey, gestures = self.monkey(events), self.monkey(EVENTS_PER_GESTURE * events, GESTURES)
        ratios = [ratio(explored, monkey), ratio(explored - opening, monkey - opening)]
        return [*map(str, (opening, explored, monkey, gestures)), *ratios]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aeting", type=Path)
    parser.add_argument("apks", type=Path)
    parser.add_argument("pairs", nargs="*", default=APPS, help=", ".join(PAIRS))
    parser.add_argument("--out", type=Path, default=Path("target/explore-benchmark"))
    parser.add_argument("--jobs", type=int, default=2, help="the devices that work at once")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--events", type=int, default=200)
    options = parser.parse_intermixed_args()
    for name in ("ADB_SERVER_SOCKET", "ANDROID_ADB_SERVER_ADDRESS", "ANDROID_ADB_SERVER_HOST"):
        os.environ.pop(name, None)
    # This device's time passes with each look at its screen, so long pauses between looks gain nothing.
    os.environ["AETING_TIMEOUT"] = "1"

    def measure(name: str) -> str:
        try:
            with device(options.aeting) as port:
                pair = Explored(name, options, port)
                cells = [*pair.screen_cells(), *pair.test_cells(), *pair.monkey_cells(options.events)]
        except RuntimeError as error:
            cells = [f"not run: {str(error).splitlines()[-1]}"]
        return f"| {' | '.join([name, *cells])} |"

    print(HEADING, flush=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        for row in pool.map(measure, options.pairs):
            print(row, flush=True)
    print(TARGETS)


if __name__ == "__main__":
    main()
