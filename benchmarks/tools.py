"""How to run rngcheck and its peers, and how to read what they report."""

from __future__ import annotations

import argparse
import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

_SETTINGS = Path(__file__).parent / "peers"
_FINDING = re.compile(r"^(?:\./)?(.+?):(\d+):\d+: ?([\w.:-]+) ?(.*)$", re.MULTILINE)

RNGCHECK = [sys.executable, "-m", "rngcheck", "--output-format=concise"]
UNCACHED = [*RNGCHECK, "--isolated", "--no-cache"]

# Each peer, set up to look for nondeterminism and to print `path:line:column: code`.
PEER_FLAGS = {
    "ruff": [
        "check",
        "--no-cache",
        "--output-format=concise",
        f"--config={_SETTINGS / 'ruff-rules.toml'}",
    ],
    "bandit": [
        "--quiet",
        "--recursive",
        "--tests=B311",
        "--format=custom",
        "--msg-template={relpath}:{line}:{col}: {test_id} {msg}",
    ],
    "semgrep": [
        "scan",
        "--quiet",
        "--vim",
        "--metrics=off",
        "--disable-version-check",
        "--no-git-ignore",
        f"--config={_SETTINGS / 'semgrep-rules.yml'}",
    ],
}


class Report(NamedTuple):
    path: str
    line: int
    code: str
    message: str


def add_peers_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--peers", metavar="BIN", help="the peers' bin folder (default: PATH)")


def find_peer(name: str, folder: str | None) -> str:
    found = shutil.which(name, path=folder)
    if not found:
        sys.exit(f"{name} is not in {folder or 'PATH'}: see benchmarks/peers/requirements.txt")
    return os.path.abspath(found)


def parse_reports(output: str) -> list[Report]:
    return [Report(path, int(line), *rest) for path, line, *rest in _FINDING.findall(output)]


def run(command: Sequence[str], folder: Path, timeout: float) -> subprocess.CompletedProcess[str]:
    """Like `subprocess.run`, but a timeout or Ctrl-C also ends the tool's worker processes."""
    with subprocess.Popen(
        command,
        cwd=folder,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            stdout, stderr = process.communicate(timeout=timeout)
        except BaseException:
            os.killpg(process.pid, signal.SIGKILL)
            raise
    return subprocess.CompletedProcess(command, process.returncode, stdout, stderr)


def require_success(command: Sequence[str], status: int, stderr: str) -> None:
    """Stop unless a linter ran to its end: a crash must not pass for speed or for silence."""
    if status not in (0, 1) or crashed(stderr):
        sys.exit(f"{' '.join(command[:6])} failed with exit code {status}:\n{stderr[-2000:]}")


def crashed(stderr: str) -> bool:
    return "Traceback (most recent call last)" in stderr or "No module named" in stderr


def lint(command: Sequence[str], folder: Path) -> list[Report]:
    done = run(command, folder, timeout=1800)
    require_success(command, done.returncode, done.stderr)
    return parse_reports(done.stdout)


def print_table(rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table whose first row is the heading, ready for the docs."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    for row in cells:
        print("|", " | ".join(map(str.ljust, row, widths)), "|")
    print(flush=True)
