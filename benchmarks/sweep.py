"""Check the standard library and large packages. Fail on a crash, a hang or an unchecked file."""

from __future__ import annotations

import argparse
import subprocess
import sysconfig
import time
import warnings
from collections.abc import Sequence
from pathlib import Path

from benchmarks import tools
from benchmarks.releases import count_lines, python_files, release

STDLIB = "stdlib"
PACKAGES = [
    "ansible-core==2.18.1",
    "astropy==7.0.0",
    "django==5.1.4",
    "faker==33.1.0",
    "gymnasium==1.4.0",
    "ipython==8.31.0",
    "matplotlib==3.10.0",
    "mypy==1.14.0",
    "networkx==3.4.2",
    "numpy==2.2.1",
    "pandas==2.2.3",
    "pip==24.3.1",
    "pygments==2.18.0",
    "scikit-learn==1.6.0",
    "scipy==1.14.1",
    "sphinx==8.1.3",
    "sqlalchemy==2.0.36",
    "sympy==1.13.3",
    "transformers==4.47.1",
    "twisted==24.11.0",
]


def is_valid(path: Path) -> bool:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            compile(path.read_bytes(), path, "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def sweep(
    folder: Path, files: list[str], timeout: float, command: Sequence[str] = tools.UNCACHED
) -> tuple[int, list[str]]:
    """Return the number of findings, and each fault of rngcheck's own."""
    try:
        # Naming every file keeps default exclusions from hiding some.
        done = tools.run([*command, *files], folder, timeout)
    except subprocess.TimeoutExpired:
        return 0, [f"no end after {timeout:g} seconds"]
    known = set(files)
    refusals = {
        word: line
        for line in done.stderr.splitlines()
        for word in map(str.strip, line.split(":"))
        if word in known
    }
    unexplained = done.returncode == 2 and not refusals
    if done.returncode not in (0, 1, 2) or unexplained or tools.crashed(done.stderr):
        return 0, [f"crashed with exit code {done.returncode}: {done.stderr[-2000:]}"]
    faults = [line for file, line in refusals.items() if is_valid(folder / file)]
    return len(tools.parse_reports(done.stdout)), faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "pins", nargs="*", default=[STDLIB, *PACKAGES], help=f"name==version, or {STDLIB}"
    )
    parser.add_argument("--timeout", type=float, default=900, help="seconds for each package")
    args = parser.parse_args()

    rows, failed = [], False
    for pin in args.pins:
        folder = Path(sysconfig.get_path("stdlib")) if pin == STDLIB else release(pin)
        files = [file for file in python_files(folder) if not file.startswith("site-packages/")]
        start = time.perf_counter()  # rngcheck: ignore[RNG005] the time is the result
        findings, faults = sweep(folder, files, args.timeout)
        seconds = round(time.perf_counter() - start, 1)  # rngcheck: ignore[RNG005] likewise
        rows.append([pin, len(files), count_lines(folder, files), findings, len(faults), seconds])
        for line in faults or ["ok"]:
            print(f"{pin}: {line}", flush=True)
        failed |= bool(faults)

    totals = [round(sum(column), 1) for column in list(zip(*rows, strict=True))[1:]]
    heading = ["package", "files", "lines", "findings", "faults", "seconds"]
    tools.print_table([heading, *rows, ["all", *totals]])
    return int(failed)


if __name__ == "__main__":
    raise SystemExit(main())
