"""Compares exploration with Monkey on the device of docs/framework-device.md, in the same number of events.

Usage: python benches/explore.py AETING APKS [--out DIR] [--runs N] [--events N] [--tests] [PAIR...]

APKS is a folder with the builds that framework.py's PAIRS names. This Python needs uiautomator2, and for --tests the
aeting package and pytest.

Each run of either starts on cleared data. Monkey counts a tap as two events and wastes many on keys, so it is also run
with a handicap in its favour: only taps and drags, and as many of those as exploration has events.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

import adbutils
from framework import DEVICE, Pair

# The screens of each app's later build, counted from its source (model-labelled).
SCREENS = {"age-1-2": 7, "exp-1-2": 5, "metro-1-2": 2, "drp-1-2": 14, "noteit-1-2": 6}

# As under `aeting run`, Monkey has no system keys, and Back is pressed for it after each burst.
MONKEY = "--throttle 100 --pct-syskeys 0 --pct-anyevent 0 --pct-appswitch 2 --ignore-crashes"
BURST = 100

# Four gestures in five are taps, of two events. The others are drags, of six and a half on average.
GESTURES = "--pct-touch 78 --pct-motion 20"
EVENTS_PER_GESTURE = 3


class Comparison(Pair):
    def explore(self, seed: int, events: int) -> dict:
        builds = ["--old", self.old, "--new", self.new, *self.mappings]
        options = ["--seed", str(seed), "--events", str(events), "--python", sys.executable, "--fresh"]
        return json.loads(self.call("explore", *builds, *options, "--out", f"pages-{seed}", "-f", "json"))

    def monkey(self, device: adbutils.AdbDevice, package: str, seed: int, events: int, mix: str = "") -> int:
        """The changed methods that Monkey runs in the probed build that exploration installed."""
        device.shell(f"pm clear {package}; logcat -c")
        for burst, done in enumerate(range(0, events, BURST)):
            count = min(BURST, events - done)
            device.shell(f"monkey -p {package} -s {1000 * seed + burst} {MONKEY} {mix} {count}", timeout=900)
            device.shell("input keyevent KEYCODE_BACK", timeout=900)
        lines = str(device.shell("logcat -d -s AETing:I")).splitlines()
        return len({line.partition("aeting:hit ")[2] for line in lines if "aeting:hit " in line})

    def tests(self) -> str:
        """Generates tests from the first exploration, and runs them on cleared data with no Monkey."""
        builds = ["--old", self.old, "--new", self.new, *self.mappings]
        self.call("generate", *builds, "--pages", "pages-1", "--out", "tests")
        options = ["--strategy", "aeting-no-monkey", "--fresh", "--python", sys.executable]
        self.call("run", "tests", *builds, *options)
        report = json.loads((self.folder / "aeting-results" / "coverage.json").read_text())
        passed = sum(test["outcome"] == "passed" for test in report["tests"])
        return f"{passed} of {len(report['tests'])}, running {len(report['covered'])}"


def measure(name: str, options: argparse.Namespace, device: adbutils.AdbDevice) -> list[str]:
    pair, rows = Comparison(name, options), []
    for seed in range(1, options.runs + 1):
        found = pair.explore(seed, options.events)
        package = found["screens"][0]["window"].partition("/")[0]
        monkey = pair.monkey(device, package, seed, options.events)
        gestures = pair.monkey(device, package, seed, EVENTS_PER_GESTURE * options.events, GESTURES)
        rows.append(
            (len(found["screens"]), found["covered_on_opening"], len(found["covered"]), monkey, gestures)
        )
    screens, opening, explored, monkey, gestures = map(statistics.mean, zip(*rows, strict=True))

    def ratio(ours: float, theirs: float) -> str:
        return f"{ours / theirs:.2f}" if theirs > 0 else f"{ours:g} to 0"

    return [
        name,
        f"{screens:g} ({SCREENS.get(name, '?')})",
        *(f"{count:g}" for count in (found["changed_methods"], opening, explored, monkey, gestures)),
        f"{ratio(explored, monkey)} / {ratio(explored, gestures)}",
        f"{ratio(explored - opening, monkey - opening)} / {ratio(explored - opening, gestures - opening)}",
        pair.tests() if options.tests else "not run",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aeting", type=Path)
    parser.add_argument("apks", type=Path)
    parser.add_argument("pairs", nargs="*", default=list(SCREENS), help=", ".join(SCREENS))
    parser.add_argument("--out", type=Path, default=Path("target/explore-benchmark"))
    parser.add_argument("--runs", type=int, default=1, help="with the seeds 1 to N; the table has the means")
    parser.add_argument("--events", type=int, default=150)
    parser.add_argument("--tests", action="store_true", help="also run the tests that exploration gives")
    options = parser.parse_intermixed_args()

    command = [options.aeting, "simulate", "--port", "0", "--player", DEVICE]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as simulator:
        try:
            assert simulator.stdout
            port = simulator.stdout.readline().rpartition("=")[2].strip()
            for name in (
                "ADB_SERVER_SOCKET",
                "ANDROID_ADB_SERVER_ADDRESS",
                "ANDROID_ADB_SERVER_HOST",
                "ANDROID_SERIAL",
            ):
                os.environ.pop(name, None)
            # This device's time passes with each look at its screen, so long pauses between looks gain nothing.
            os.environ.update(ANDROID_ADB_SERVER_PORT=port, AETING_TIMEOUT="1")
            device = adbutils.AdbClient("127.0.0.1", int(port)).device()
            heads = [
                "Pair",
                "Screens told apart (in the source)",
                "Changed methods",
                "Run on opening",
                "Exploration",
            ]
            heads += ["Monkey", "Monkey, gestures", "Ratios", "Ratios after opening", "Tests that pass"]
            print(f"| {' | '.join(heads)} |\n{'|---' * len(heads)}|", flush=True)
            for name in options.pairs:
                try:
                    cells = measure(name, options, device)
                except RuntimeError as error:
                    cells = [name, f"not run: {str(error).splitlines()[-1]}"]
                print(f"| {' | '.join(cells)} |", flush=True)
            print(f"\nEach has {options.events} events. The target for the first ratio is 2.")
        finally:
            simulator.terminate()


if __name__ == "__main__":
    main()
