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


def prob_verdicts(output: str) -> list[tuple[str, bool | None]]:
    """Each assertion that ProB began, with its verdict if it gave one."""
    checks = re.split(r"^CHECKING ", output, flags=re.MULTILINE)[1:]
    ends = (re.search(r"^(OK|\*\*\* FALSE \*\*\*)$", check, flags=re.MULTILINE) for check in checks)
    return [
        (check.splitlines()[0], end[1] == "OK" if end else None)
        for check, end in zip(checks, ends, strict=True)
    ]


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
            listed, _ = run([options.checker, "--list", script], options.seconds)
            if not listed.strip():
                continue
            output, theirs = run([options.probcli, script, "-assertions"], options.seconds)
            verdicts = prob_verdicts(output)
            counts.update({"scripts with assertions": 1, "that ProB loads": int(bool(verdicts))})
            decided = [
                (index, text, holds) for index, (text, holds) in enumerate(verdicts) if holds is not None
            ]
            is_whole = "% Finished checking" in output and len(decided) == len(verdicts) > 0
            command: list[str | Path] = [options.checker, "-j1", "--brief", "--format", "json", script]
            report, ours = run(command, options.seconds) if is_whole else ("", 0.0)
            for index, text, holds in decided:
                own = report or run([*command, "--index", str(index)], options.seconds)[0]
                results = json.loads(own)["results"] if own else []
                result = next(iter(results[index if report else 0 :]), {})
                agrees = result.get("result") == int(holds) and not result.get("errors")
                counts.update(["verdicts of ProB's", "the same" if agrees else "not the same"])
                if not agrees:
                    ended = result.get("errors") or result.get("result")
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
    mean = statistics.geometric_mean(own_ratios)
    print(
        f"{len(own_ratios)} whose checks take ProB 0.1 s or more: our whole command is {mean:.0f}x as fast as those checks"
    )


if __name__ == "__main__":
    main()
