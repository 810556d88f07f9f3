"""Compares verdicts and times with ProB's on the scripts of the corpus, and prints each difference.

Usage: python benches/prob.py AETING_CHECK PROBCLI SCRIPTS [--seconds N]

Maven Central's de.hhu.stups:de.prob2.kernel:3.2.11 holds probcli, and cspmf for its lib folder. Both tools get the same
processor time for a whole script, and a script that appears twice is run once.
"""

import argparse
import json
import os
import re
import resource
import shutil
import statistics
import subprocess
import tempfile
from collections import Counter
from pathlib import Path


def run(command: list[str | Path], seconds: int) -> tuple[str, float]:
    """What a command prints, and the processor time that it takes."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    limited: list[str | Path] = ["prlimit", f"--cpu={seconds}", f"--as={8 << 30}", *command]
    ran = subprocess.run(limited, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return ran.stdout.decode(errors="replace"), sum(after[:2]) - sum(before[:2])


def words(assertion: str) -> tuple[str, ...]:
    """What tells an assertion from the others of its script, however it is printed. ProB checks them in another order."""
    assertion = assertion.replace("CSP:", "").replace("livelock", "divergence").replace("[FD]", "")
    return tuple(re.findall(r"[\w']+|\|~\||\|+|\[\]|[\\;]", assertion))


def prob_verdicts(output: str) -> list[tuple[str, bool]]:
    """Each assertion that ProB decided, with its verdict."""
    checks = re.split(r"^CHECKING ", output, flags=re.MULTILINE)[1:]
    ends = ((check, re.search(r"^(OK|\*\*\* FALSE \*\*\*)$", check, flags=re.MULTILINE)) for check in checks)
    return [(check.splitlines()[0], end[1] == "OK") for check, end in ends if end]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("checker", "probcli", "scripts"):
        parser.add_argument(name, type=lambda path: Path(path).resolve())
    parser.add_argument("--seconds", type=int, default=3)
    options = parser.parse_args()
    # ProB looks for its libraries below the current folder.
    os.chdir(options.probcli.parent)
    counts: Counter[str] = Counter()
    ratios, own_ratios = [], []
    with tempfile.TemporaryDirectory() as scratch:
        # ProB writes a file beside each script.
        folder = shutil.copytree(options.scripts, Path(scratch) / "scripts", copy_function=shutil.copyfile)
        scripts = {path.read_bytes(): path for path in sorted(folder.rglob("*.csp*")) if path.is_file()}
        for script in scripts.values():
            listed = re.findall(
                r": \[(\d+)\] (.*)", run([options.checker, "--list", script], options.seconds)[0]
            )
            if not listed:
                continue
            indices = {words(text): int(index) for index, text in listed}
            output, theirs = run([options.probcli, script, "-assertions"], options.seconds)
            verdicts = prob_verdicts(output)
            counts.update({"scripts with assertions": 1, "that ProB loads": int("CHECKING" in output)})
            is_whole = len(verdicts) == len(listed)
            command: list[str | Path] = [options.checker, "-j1", "--brief", "--format", "json", script]
            report, ours = run(command, options.seconds) if is_whole else ("", 0.0)
            for text, holds in verdicts:
                if (index := indices.get(words(text))) is None:
                    counts["verdicts whose assertion was not recognised"] += 1
                    continue
                own = report or run([*command, "--index", str(index)], options.seconds)[0]
                result = (
                    json.loads(own)["results"][index if report else 0] if own else {"errors": ["out of time"]}
                )
                agrees = result.get("result") == int(holds) and not result.get("errors")
                counts["the same verdict" if agrees else "another result"] += 1
                if not agrees:
                    ended = result.get("errors") or bool(result["result"])
                    print(
                        script.relative_to(folder),
                        index,
                        text,
                        f"ProB: {holds}, ours: {ended}",
                        sep="\t",
                        flush=True,
                    )
            if is_whole and report:
                ratios.append(theirs / ours)
                own_time = sum(map(int, re.findall(r"Checking Time: (\d+) ms", output))) / 1000
                own_ratios += [own_time / ours] if own_time >= 0.1 else []
    print(*(f"{name}: {count}" for name, count in counts.items()), sep="\n")
    print(
        f"{len(ratios)} scripts that both finish: {statistics.geometric_mean(ratios):.0f}x as fast, as whole commands"
    )
    mean = statistics.geometric_mean(own_ratios or [1])
    print(
        f"{len(own_ratios)} whose checks take ProB 0.1 s or more: our whole command is {mean:.0f}x as fast as those checks"
    )


if __name__ == "__main__":
    main()
