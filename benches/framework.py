"""Runs generated tests on the device of docs/framework-device.md, and prints the tables of docs/apk-evaluation.md.

Usage: python benches/framework.py AETING APKS [--out DIR] [--runs N] [--events N] [PAIR...]

APKS is a folder with the builds that PAIRS names. This Python needs the aeting package, pytest and uiautomator2.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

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


class Pair:
    def __init__(self, name: str, options: argparse.Namespace) -> None:
        self.name, self.aeting, self.folder = name, options.aeting.resolve(), options.out / name
        old, new = (options.apks.resolve() / file for file in PAIRS[name])
        self.old, self.new = str(old), str(new)
        self.mappings: list[str] = []
        for mapping in (build.with_suffix(".mapping.txt") for build in (old, new)):
            self.mappings += ["--mapping", str(mapping)] if mapping.exists() else []
        shutil.rmtree(self.folder, ignore_errors=True)
        self.folder.mkdir(parents=True)

    def call(self, *words: str) -> str:
        """Runs `aeting`. A test that fails is a result, and any other failure raises an error."""
        command = [str(self.aeting), *words]
        ran = subprocess.run(command, cwd=self.folder, capture_output=True, text=True, check=False)
        with (self.folder / "output.txt").open("a") as output:
            output.write(ran.stderr + ran.stdout)
        if ran.returncode not in (0, 1):
            raise RuntimeError(ran.stderr.strip())
        return ran.stdout

    def run(self, out: str, *options: str) -> None:
        run = ["run", "tests", "--apk", "probed.apk", "--out", out, "--python", sys.executable, *options]
        self.call("simulate", "--player", str(DEVICE), "--", str(self.aeting), *run)

    def count(self) -> Counter[str]:
        """Runs each test once with no Monkey, and lists those that do not do what they claim."""
        self.call("generate", "--old", self.old, "--new", self.new, *self.mappings, "--out", "tests")
        self.call("instrument", self.old, self.new, *self.mappings, "--out", "probed.apk")
        self.run("claims", "--strategy", "aeting-no-monkey")
        report = json.loads((self.folder / "claims" / "coverage.json").read_text())
        counts = Counter(changed=report["changed_methods"], covered=len(report["covered"]))
        for test in report["tests"]:
            counts.update(["tests", test["outcome"]])
            counts.update(claimed=len(test["claimed"]), ran=len(set(test["claimed"]) & set(test["covered"])))
            if test["outcome"] != "passed":
                print(f"{self.name}: {test['name']} {test['outcome']}: {test['message']}", file=sys.stderr)
        return counts

    def compare(self, runs: int, events: int) -> str:
        """The thesis's experiment. Each run of Monkey gets the time that a run of the tests took."""
        strategies = ["--strategy", "aeting,monkey", "--repeat", str(runs), "--events", str(events)]
        self.run("experiment", *strategies, "--fresh")
        return self.call("compare", "experiment/runs.csv", "--baseline", "monkey")


def row(name: str, counts: Counter[str]) -> str:
    def share(part: str, whole: str) -> str:
        return f"{counts[part]} of {counts[whole]} ({counts[part] / max(counts[whole], 1):.0%})"

    others = " / ".join(str(counts[outcome]) for outcome in ("missed", "failed", "crashed", "skipped"))
    cells = [name, share("passed", "tests"), others, share("ran", "claimed"), share("covered", "changed")]
    return f"| {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aeting", type=Path)
    parser.add_argument("apks", type=Path)
    parser.add_argument("pairs", nargs="*", default=list(PAIRS), help=", ".join(PAIRS))
    parser.add_argument("--out", type=Path, default=Path("target/framework-benchmark"))
    parser.add_argument("--runs", type=int, default=10, help="of each strategy; 0 leaves the experiment out")
    parser.add_argument("--events", type=int, default=100, help="of each release of Monkey")
    options = parser.parse_intermixed_args()

    print(
        "| Pair | Tests that pass | Missed / failed / crashed / skipped | Claims that hold | Changed methods run |"
    )
    print("|---|---|---|---|---|", flush=True)
    total: Counter[str] = Counter()
    measured = []
    for pair in (Pair(name, options) for name in options.pairs):
        try:
            counts = pair.count()
        except RuntimeError as error:
            print(f"| {pair.name} | not run: {str(error).splitlines()[-1]} | | | |", flush=True)
            continue
        total += counts
        measured.append(pair)
        print(row(pair.name, counts), flush=True)
    print(row("All", total), "\nThe targets are 95% of tests and 90% of claims.\n", sep="\n", flush=True)
    for pair in measured if options.runs else ():
        print(pair.name, pair.compare(options.runs, options.events), sep="\n", flush=True)


if __name__ == "__main__":
    main()
