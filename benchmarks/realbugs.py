"""Score rngcheck and its peers on determinism bugs that maintainers fixed."""

from __future__ import annotations

import argparse
import json
import os
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks import tools
from benchmarks.releases import RELEASES, release

Bug = dict[str, Any]
CAUGHT, MISSED, STILL_FLAGGED = "caught", "missed", "flagged after the fix too"


class File(NamedTuple):
    wheel: str
    path: str


Reports = dict[File, list[tools.Report]]


def outcome(bug: Bug, reports: Reports) -> str:
    def is_flagged(side: dict[str, Any]) -> bool:
        return any(
            first <= report.line <= last
            for report in reports[File(side["wheel"], side["path"])]
            # A peer's codes say nothing of our kinds, so any of them counts.
            if report.code in bug["codes"] or not report.code.startswith("RNG")
            for first, last in side["lines"]
        )

    if not is_flagged(bug["buggy"]):
        return MISSED
    return STILL_FLAGGED if bug["fixed"] and is_flagged(bug["fixed"]) else CAUGHT


def run_rngcheck(files: list[File]) -> Reports:
    """Check each file from the top of its release, where its imports resolve."""

    def check(file: File) -> list[tools.Report]:
        return tools.lint([*tools.UNCACHED, file.path], release(file.wheel))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip(files, pool.map(check, files), strict=True))


def run_peer(name: str, folder: str | None, files: list[File]) -> Reports:
    """The peers see one file at a time whatever they are given, so one run does for all."""
    paths = {f"{release(file.wheel).name}/{file.path}": file for file in files}
    command = [tools.find_peer(name, folder), *tools.PEER_FLAGS[name], *paths]
    reports: Reports = {file: [] for file in files}
    for report in tools.lint(command, RELEASES):
        reports[paths[report.path]].append(report)
    return reports


def score_row(label: str, bugs: list[Bug], outcomes: Iterable[dict[str, str]]) -> list[object]:
    return [label, len(bugs), *(sum(by[bug["id"]] == CAUGHT for bug in bugs) for by in outcomes)]


def main() -> int:
    names = ["rngcheck", *tools.PEER_FLAGS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tools", nargs="+", choices=names, default=names)
    parser.add_argument("--bugs", type=Path, default=Path(__file__).with_suffix(".jsonl"))
    parser.add_argument("--at-least", type=int, default=0, help="bugs that rngcheck must catch")
    tools.add_peers_option(parser)
    args = parser.parse_args()

    bugs = [json.loads(line) for line in args.bugs.read_text("utf-8").splitlines()]
    sides = [bug[side] for bug in bugs for side in ("buggy", "fixed") if bug[side]]
    files = sorted({File(side["wheel"], side["path"]) for side in sides})
    for file in files:
        release(file.wheel)  # before any threads, which would race to download it

    outcomes = {}
    for name in args.tools:
        reports = run_rngcheck(files) if name == "rngcheck" else run_peer(name, args.peers, files)
        outcomes[name] = {bug["id"]: outcome(bug, reports) for bug in bugs}

    for key in ("kind", "needs"):
        values = sorted({bug[key] for bug in bugs})
        groups = {value: [bug for bug in bugs if bug[key] == value] for value in values}
        groups["all"] = bugs
        rows = [score_row(label, group, outcomes.values()) for label, group in groups.items()]
        tools.print_table([[key, "bugs", *outcomes], *rows])

    ours = outcomes.get("rngcheck", {})
    for bug_id, result in ours.items():
        if result != CAUGHT:
            print(f"rngcheck: {bug_id} {result}")
    return int(list(ours.values()).count(CAUGHT) < args.at_least)


if __name__ == "__main__":
    raise SystemExit(main())
