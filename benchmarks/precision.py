"""Draw a random sample of findings to be labelled, and score a labelled sample."""

from __future__ import annotations

import argparse
import json
import math
import random
import sys
from pathlib import Path
from typing import Any

from benchmarks import tools
from benchmarks.releases import count_lines, python_files, release
from rngcheck.project.modules import is_for_tests

Row = dict[str, Any]


def is_test(path: str) -> bool:
    return any(map(is_for_tests, path.split("/")))


def draw(pins: list[str], codes: list[str], size: int, seed: int, with_tests: bool) -> list[Row]:
    """Return a row that describes the draw, then a row for each finding in the sample."""
    findings, lines = [], 0
    for pin in sorted(pins):
        folder = release(pin)
        files = [file for file in python_files(folder) if with_tests or not is_test(file)]
        lines += count_lines(folder, files)
        reports = tools.lint([*tools.UNCACHED, f"--select={','.join(codes)}", *files], folder)
        findings += [{"package": pin, **report._asdict(), "right": None} for report in reports]
    chosen = random.Random(seed).sample(range(len(findings)), min(size, len(findings)))
    about = {"packages": sorted(pins), "codes": codes, "seed": seed, "tests": with_tests}
    about |= {"findings": len(findings), "lines": lines}
    return [about, *(findings[index] for index in sorted(chosen))]


def wilson_interval(right: int, total: int) -> tuple[float, float]:
    """The 95% interval of a share, which stays sound for small samples and shares near 1."""
    z = 1.96
    centre = right + z * z / 2
    spread = z * math.sqrt(right * (total - right) / total + z * z / 4)
    return (centre - spread) / (total + z * z), (centre + spread) / (total + z * z)


def score(path: Path) -> tuple[float, list[object]]:
    """Return a labelled sample's precision, and its row of the table."""
    about, *sample = map(json.loads, path.read_text("utf-8").splitlines())
    if not sample:
        sys.exit(f"{path}: no findings to score")
    for number, row in enumerate(sample, 2):
        if not isinstance(row.get("right"), bool):
            sys.exit(f'{path}:{number}: "right" must be true or false')
    right = sum(row["right"] for row in sample)
    low, high = wilson_interval(right, len(sample))
    return right / len(sample), [
        ", ".join(about["codes"]),
        f"{right} of {len(sample)}",
        f"{right / len(sample):.0%}",
        f"{low:.0%} to {high:.0%}",
        about["findings"],
        about["lines"],
        f"{1000 * about['findings'] / about['lines']:.2f}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    drawing = actions.add_parser("draw", help="print a sample as JSON lines")
    drawing.add_argument("pins", nargs="+", metavar="name==version")
    drawing.add_argument("--codes", required=True, help="such as RNG007,RNG008")
    drawing.add_argument("--size", type=int, default=100)
    drawing.add_argument("--seed", type=int, default=0)
    drawing.add_argument("--with-tests", action="store_true", help="check the packages' tests too")
    scoring = actions.add_parser("score", help='score samples in which each "right" is filled in')
    scoring.add_argument("samples", nargs="+", type=Path)
    scoring.add_argument("--at-least", type=float, default=0, help="precision needed, from 0 to 1")
    args = parser.parse_args()

    if args.action == "draw":
        for row in draw(args.pins, args.codes.split(","), args.size, args.seed, args.with_tests):
            print(json.dumps(row))
        return 0
    shares, rows = zip(*map(score, args.samples), strict=True)
    heading = ["codes", "right", "precision", "95% interval", "findings", "lines", "per 1,000"]
    tools.print_table([heading, *rows])
    return int(min(shares) < args.at_least)


if __name__ == "__main__":
    raise SystemExit(main())
