"""Runs generated tests on the device of docs/framework-device.md, and prints the tables of docs/apk-evaluation.md.

Usage: python benches/framework.py AETING APKS [--out DIR] [--jobs N] [--runs N] [--events N] [--experiment PAIR,...] [PAIR...]

APKS is a folder with the builds that PAIRS names. This Python needs the aeting package, pytest and uiautomator2.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

from framework_labels import OWN_CRASHES, SCREENS, UNREACHABLE

DEVICE = Path(__file__).resolve().parents[1] / "tests" / "framework" / "device"

PAIRS = {
    "age-1-2": ("age-1.apk", "age-2.apk"),
    "apidemos": ("android-apidemos-3.0.0.apk", "android-apidemos-3.3.1.apk"),
    "drp-1-2": ("drp-1.apk", "drp-2.apk"),
    "drp-2-3": ("drp-2.apk", "drp-3.apk"),
    "drp-3-4": ("drp-3.apk", "drp-4.apk"),
    "exp-1-2": ("exp-1.apk", "exp-2.apk"),
    "metro-1-2": ("metro-1.apk", "metro-2.apk"),
    "metro-2-3": ("metro-2.apk", "metro-3.apk"),
    "noteit-1-2": ("noteit-1.apk", "noteit-2.apk"),
}

# The pairs whose screens are made of views, and not with Compose.
WITH_VIEWS = [name for name in PAIRS if not name.startswith("age")]

HEADING = """\
| Pair | Tests that pass | The app's own crashes | Missed / failed / crashed / skipped | Claims that hold \
| Changed methods | Reachable ones aimed at | Reachable ones run | Screens found |
|---|---|---|---|---|---|---|---|---|"""
TARGETS = "| Target | 95% | | | 90% | | 90% | 70% | 85% |"


def matches(patterns: Iterable[str], text: str) -> bool:
    return any(re.search(pattern, text) for pattern in patterns)


@contextmanager
def device(aeting: Path) -> Iterator[str]:
    """Starts a device, and gives the port of its adb server."""
    command = [str(aeting), "simulate", "--port", "0", "--devices", "rooted", "--player", str(DEVICE)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield server.stdout.readline().strip().rpartition("=")[2]
        finally:
            server.terminate()


class Pair:
    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name, self.aeting, self.folder = name, options.aeting.resolve(), options.out / name
        old, new = (options.apks.resolve() / file for file in PAIRS[name])
        self.old, self.new = str(old), str(new)
        self.screens = SCREENS.get(new.name, {})
        self.mappings: list[str] = []
        for mapping in (build.with_suffix(".mapping.txt") for build in (old, new)):
            self.mappings += ["--mapping", str(mapping)] if mapping.exists() else []
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)

    def call(self, *words: str, port: str | None = None) -> str:
        """Runs `aeting`. A test that fails is a result, and any other failure raises an error."""
        command = [str(self.aeting), *words]
        environment = os.environ | ({"ANDROID_ADB_SERVER_PORT": port} if port else {})
        ran = subprocess.run(
            command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False
        )
        with (self.folder / "output.txt").open("a") as output:
            output.write(ran.stderr + ran.stdout)
        if ran.returncode not in (0, 1):
            raise RuntimeError(ran.stderr.strip())
        return ran.stdout

    def run(self, port: str, out: str, *options: str) -> None:
        build = ["--apk", "probed.apk", *self.mappings, "--reinstall", "--fresh"]
        self.call("run", "tests", *build, "--out", out, "--python", sys.executable, *options, port=port)

    def count(self, port: str) -> Counter[str]:
        """Runs each test once with no Monkey, and lists those that do not do what they claim."""
        self.call("generate", "--old", self.old, "--new", self.new, *self.mappings, "--out", "tests")
        self.call("instrument", self.old, self.new, *self.mappings, "--out", "probed.apk")
        self.run(port, "claims", "--strategy", "aeting-no-monkey")
        report = json.loads((self.folder / "claims" / "coverage.json").read_text())
        counts: Counter[str] = Counter()
        aimed: set[str] = set()
        for test in report["tests"]:
            aimed.update(test["claimed"], test["aimed"])
            counts.update(claimed=len(test["claimed"]), held=len(set(test["claimed"]) & set(test["covered"])))
            is_own = test["outcome"] == "crashed" and matches(OWN_CRASHES.get(self.name, ()), test["message"])
            counts.update(["own crash"] if is_own else ["tests", test["outcome"]])
            if test["outcome"] != "passed":
                why = test["message"].splitlines()[0]
                print(f"{self.name}: {test['name']} {test['outcome']}: {why}", file=sys.stderr)
        reachable = self.reachable(report)
        counts.update(changed=report["changed_methods"], reachable=len(reachable))
        counts.update(aimed=len(aimed & reachable), covered=len(report["covered"]))
        return counts + Counter(screens=len(self.screens), found=len(self.predicted_screens()))

    def reachable(self, report: dict) -> set[str]:
        """The changed methods of a run's report that a user can reach. One that ran is, whatever its label says."""
        others = {it for it in report["missed"] if not matches(UNREACHABLE.get(self.name, ()), it)}
        return others.union(report["covered"])

    def predicted_screens(self) -> set[str]:
        graph = json.loads(self.call("graph", self.new, *self.mappings, "--format", "json"))
        return {it for it in self.screens if any(re.search(it, node["id"]) for node in graph["nodes"])}

    def compare(self, port: str, runs: int, events: int) -> str:
        """The thesis's experiment. Each run of Monkey gets the time that a run of the tests took."""
        self.run(
            port, "experiment", "--strategy", "aeting,monkey", "--repeat", str(runs), "--events", str(events)
        )
        return f"{self.name}\n" + self.call("compare", "experiment/runs.csv", "--baseline", "monkey")


def fraction(part: int, whole: int) -> str:
    return f"{part} of {whole} ({part / whole:.0%})" if whole else ""


def row(name: str, counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return fraction(counts[part], counts[whole])

    others = " / ".join(str(counts[outcome]) for outcome in ("missed", "failed", "crashed", "skipped"))
    tests = [share("passed", "tests"), str(counts["own crash"]), others, share("held", "claimed")]
    methods = [str(counts["changed"]), share("aimed", "reachable"), share("covered", "reachable")]
    return f"| {' | '.join([name, *tests, *methods, share('found', 'screens')])} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aeting", type=Path)
    parser.add_argument("apks", type=Path)
    parser.add_argument("pairs", nargs="*", default=WITH_VIEWS, help=", ".join(PAIRS))
    parser.add_argument("--out", type=Path, default=Path("target/framework-benchmark"))
    parser.add_argument("--jobs", type=int, default=2, help="the devices that work at once")
    parser.add_argument(
        "--experiment", default="drp-3-4,metro-1-2,exp-1-2", help="the pairs to compare with Monkey"
    )
    parser.add_argument("--runs", type=int, default=10, help="of each strategy; 0 leaves the experiment out")
    parser.add_argument("--events", type=int, default=100, help="of each release of Monkey")
    options = parser.parse_intermixed_args()
    compared = [name for name in options.experiment.split(",") if name in options.pairs and options.runs]

    def measure(name: str) -> tuple[Counter[str], str]:
        """A pair's counts, and what else is to be said of it. It gets a new device, whose memory grows with use."""
        pair = Pair(name, options)
        counts: Counter[str] = Counter()
        try:
            with device(pair.aeting) as port:
                counts = pair.count(port)
                print(row(name, counts), file=sys.stderr)
                return counts, pair.compare(port, options.runs, options.events) if name in compared else ""
        except RuntimeError as error:
            return counts, f"{name} was not finished: {error}"

    with ThreadPoolExecutor(options.jobs) as pool:
        # The experiments take longest, so they start first.
        names = list(dict.fromkeys([*compared, *options.pairs]))
        results = dict(zip(names, pool.map(measure, names), strict=True))
    rows = [row(name, results[name][0]) for name in options.pairs]
    total = sum((counts for counts, _ in results.values()), Counter[str]())
    print(HEADING, *rows, row("All", total), TARGETS, sep="\n")
    for remark in filter(None, (remark for _, remark in results.values())):
        print(f"\n{remark}")


if __name__ == "__main__":
    main()
