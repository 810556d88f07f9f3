"""Compares the links that `aeting links` finds in public suites with the labels in links.toml.

Usage: python benches/links.py AETING CHECKOUTS, with Python 3.11 or later.

CHECKOUTS holds each suite in a folder named OWNER+REPOSITORY, at the commit that links.toml gives. Every link that
was missed, and every false one, is listed under the table.
"""

import json
import subprocess
import sys
from pathlib import Path

import tomllib


def found(aeting: str, pages: Path, bars: dict[str, list[str]]) -> set[str]:
    """The links between the pages of a folder, spelt as the labels are."""
    printed = subprocess.run([aeting, "links", "--all", pages], check=True, stdout=subprocess.PIPE).stdout
    links = set()
    for pair, methods in json.loads(printed).items():
        source, target = pair.split("-")
        for call in methods if isinstance(methods, list) else [methods]:
            method = call if isinstance(call, str) else call["method"]
            owner, _, own = method.partition("::")
            is_of_bar = source in bars.get(owner, []) and owner != target
            links.add(f"{owner}.{own} -> {target}" if is_of_bar else f"{source}.{method} -> {target}")
    return links


def main(aeting: str, checkouts: str) -> None:
    suites = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    faults = []
    print("| Suite | Style | Links used | Found | False |\n|---|---|---|---|---|")
    for name, suite in suites.items():
        used = set(suite["links"])
        links = found(aeting, Path(checkouts, name.replace("/", "+"), suite["pages"]), suite.get("bars", {}))
        title = f"{name} (held out)" if suite.get("held_out") else name
        print(f"| {title} | {suite['style']} | {len(used)} | {len(used & links)} | {len(links - used)} |")
        faults += [f"{name}: missed {link}" for link in sorted(used - links)]
        faults += [f"{name}: false {link}" for link in sorted(links - used)]
    print("", *faults, sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
