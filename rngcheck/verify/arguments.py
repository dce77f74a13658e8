"""The flags of `--verify`. Every plain run imports this, so it imports nothing else."""

from __future__ import annotations

import argparse

# The flags that mean nothing without --verify.
DEPENDENT_FLAGS = (
    "runs",
    "run_root",
    "timeout",
    "max_runs",
    "shadow",
    "workflow",
    "pin_secrets",
    "restore",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    # Numbers stay text here: they are checked with the settings that they override.
    add = parser.add_argument_group(
        "verifying (rngcheck --verify [PATH...] -- COMMAND)"
    ).add_argument
    add(
        "--verify",
        action="store_true",
        help="run a command, a script or the configured workflows several times, "
        "and find the lines that make the output vary",
    )
    add("--runs", metavar="N", help="plain runs to compare (default: RNGCHECK_SOAK_RUNS, else 3)")
    add("--run-root", metavar="DIR", help="a new or empty folder for logs, outputs and reports")
    add("--timeout", metavar="SECONDS", help="the longest that one run may take (default: 600)")
    add("--max-runs", metavar="N", help="most runs to spend on finding causes (default: 100)")
    add("--shadow", metavar="COMMAND", help="a second command whose output must match the first's")
    add("--workflow", metavar="NAME", action="append", help="run only this configured workflow")
    add(
        "--pin-secrets",
        action="store_true",
        help="make `secrets` and SystemRandom predictable while causes are searched for",
    )
    add(
        "--restore",
        action="store_true",
        help="put back the files of a --verify that was killed in this folder, and run nothing",
    )
