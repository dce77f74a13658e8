"""The command line's flags."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import Any, NoReturn

from rngcheck import __version__
from rngcheck.errors import UsageError
from rngcheck.report import FORMATS
from rngcheck.verify.arguments import DEPENDENT_FLAGS
from rngcheck.verify.arguments import add_arguments as add_verify_arguments

_CONFLICTS = {
    "verify": ("fix", "diff", "write_baseline", "stdin_filename", "statistics"),
    "write_baseline": ("fix", "diff", "baseline", "statistics"),
    "no_baseline": ("baseline",),
    "diff": ("statistics",),
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message} (see --help)")


def parse_arguments(argv: Sequence[str]) -> tuple[argparse.Namespace, list[str]]:
    """Return the flags, and the command that follows `--` under `--verify`."""
    split = argv.index("--") if "--" in argv else len(argv)
    args = build_parser().parse_intermixed_args(argv[:split])
    rest = list(argv[split + 1 :])
    for flag, others in _CONFLICTS.items():
        for other in others:
            if getattr(args, flag) and getattr(args, other):
                raise UsageError(f"{_spelled(flag)} cannot be used with {_spelled(other)}")
    if args.statistics and args.output_format in ("sarif", "github"):
        raise UsageError(f"--statistics has no {args.output_format} format")
    if args.verify:
        return args, rest
    _refuse_verify_flags(args)
    for flag in DEPENDENT_FLAGS:
        if getattr(args, flag):
            raise UsageError(f"{_spelled(flag)} needs --verify")
    args.paths = [*args.paths, *rest]
    return args, []


def settings_from_flags(args: argparse.Namespace) -> dict[str, Any]:
    flags = {key: getattr(args, key) for key in ("select", "ignore", "exclude", "strict")}
    flags["baseline"] = "" if args.no_baseline or args.write_baseline else args.baseline
    return {key: value for key, value in flags.items() if value is not None}


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="rngcheck",
        usage="rngcheck [OPTIONS] [PATH ...]\n       rngcheck --verify [PATH ...] [-- COMMAND ...]",
        description="Find what makes a Python program's output differ between runs with one seed.",
        epilog="Exit code: 0 clean, 1 findings, 2 bad usage or a file that could not be checked.",
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="files or folders (default: .), or - for stdin")
    add("--version", action="version", version=f"rngcheck {__version__}")
    add("--explain", metavar="CODE", help="print a rule's manual page; ALL prints every one")
    listed: dict[str, Any] = {"action": "extend", "type": _comma_separated}

    add = parser.add_argument_group("rules").add_argument
    add("--select", metavar="CODES", help="report only these codes or prefixes", **listed)
    add("--ignore", metavar="CODES", help="do not report these", **listed)
    add("--strict", action="store_true", default=None, help="add what is suspected but not shown")

    add = parser.add_argument_group("files and settings").add_argument
    add("--exclude", metavar="GLOBS", help="skip these, in place of the setting", **listed)
    add("--force-exclude", action="store_true", help="apply exclusions to named paths too")
    add("--stdin-filename", metavar="PATH", help="read stdin, and treat it as this file")
    add(
        "--config",
        action="append",
        default=[],
        metavar="FILE",
        help="a TOML file, or one 'KEY = VALUE'",
    )
    add("--isolated", action="store_true", help="ignore every settings file")
    add("--no-cache", action="store_true", help="neither read nor write the cache")
    add("--jobs", type=_positive, metavar="N", help="most processes to use (default: one a core)")

    add = parser.add_argument_group("output").add_argument
    add("--output-format", choices=FORMATS, default="full", help="default: full")
    add("--statistics", action="store_true", help="count the findings of each code")
    add("--exit-zero", action="store_true", help="exit 0 even if there are findings")

    add = parser.add_argument_group("fixes and baseline").add_argument
    add("--fix", action="store_true", help="apply the safe fixes")
    add("--diff", action="store_true", help="print the fixes as a patch, and write nothing")
    add("--unsafe-fixes", action="store_true", help="add fixes that may raise or change results")
    add("--baseline", metavar="FILE", help="hide the findings that this file records")
    add("--no-baseline", action="store_true", help="ignore the baseline in the settings")
    add("--write-baseline", metavar="FILE", help="record the current findings in this file")

    add_verify_arguments(parser)
    return parser


def _refuse_verify_flags(args: argparse.Namespace) -> None:
    """Otherwise `--runs 20` alone would pass without running anything."""
    parser = argparse.ArgumentParser(add_help=False)
    add_verify_arguments(parser)
    for name, default in vars(parser.parse_args([])).items():
        if getattr(args, name) != default:
            raise UsageError(f"{_spelled(name)} needs --verify")


def _spelled(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _comma_separated(text: str) -> list[str]:
    items = [item.strip() for item in text.split(",") if item.strip()]
    if not items:  # an unset shell variable must not switch every rule off
        raise argparse.ArgumentTypeError("expected at least one value")
    return items


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number of at least 1, not {text!r}")
    return int(text)
