"""Time rngcheck beside its peers, and compare the ratios with the project's limits."""

from __future__ import annotations

import argparse
import ast
import itertools
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import tools
from benchmarks.releases import count_lines, python_files, release
from benchmarks.scaling import SHAPES
from benchmarks.timing import Cost, Job, measure

PACKAGES = ["django==5.1.4", "sympy==1.13.3", "mesa==3.3.1"]
PARTS = ["cold", "warm", "edit", "plugin", "others", "scaling"]
# In a smaller tree ruff ends before Python has started.
LARGE_TREE_LINES = 100_000
MEMORY_LIMIT_MB = 300
GROWTH_LIMIT = 11
DEEPEST_FOR_PYFLAKES = 300


class Result(NamedTuple):
    subject: str
    measure: str
    ours: float
    against: str
    theirs: float
    limit: float | None

    @property
    def is_over(self) -> bool:
        return self.limit is not None and self.ours > self.limit * self.theirs

    def row(self) -> list[object]:
        limit = "" if self.limit is None else f"{self.limit:g} {'OVER' if self.is_over else 'met'}"
        figures = [f"{self.ours:.2f}", self.against, f"{self.theirs:.2f}"]
        return [self.subject, self.measure, *figures, f"{self.ours / self.theirs:.2f}", limit]


def write_project(folder: Path, files: dict[str, bytes]) -> Path:
    for name, content in {**files, "pyproject.toml": b""}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    return folder


def editor(path: Path) -> partial[None]:
    def edit(counter: itertools.count[int]) -> None:
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\nedited = {next(counter)}\n")

    return partial(edit, itertools.count())


def time_package(pin: str, scratch: Path, args: argparse.Namespace) -> list[Result]:
    source = release(pin)
    files = python_files(source)
    # Elsewhere, because a child's peak memory is never below that of the process that started it.
    with ProcessPoolExecutor(1) as pool:
        left_out = list(
            itertools.compress(files, pool.map(crashes_pyflakes, [source / f for f in files]))
        )
    files = [file for file in files if file not in left_out]
    folder = write_project(scratch, {file: (source / file).read_bytes() for file in files})
    lines = count_lines(folder, files)
    whole_tree = Job([*tools.RNGCHECK, "."], folder)
    results, costs = [], dict[str, Cost]()

    def peer(name: str, *flags: str) -> Job:
        return Job([tools.find_peer(name, args.peers), *flags, "."], folder)

    def compare(label: str, ours: Job, peers: dict[str, Job], limit: float | None) -> None:
        costs.update(measure({label: ours, **peers}, args.runs))
        seconds = costs[label].seconds
        results.extend(
            Result(pin, f"{label} (s)", seconds, name, costs[name].seconds, limit) for name in peers
        )

    uncached = Job([*tools.UNCACHED, "."], folder)
    if "cold" in args.only:
        compare("no cache", uncached, {"pyflakes": peer("pyflakes")}, 0.5)
        megabytes = costs["no cache"].megabytes
        results.append(Result(pin, "no cache (MB)", megabytes, "budget", MEMORY_LIMIT_MB, 1))
    if "others" in args.only:
        others = {name: peer(name, *tools.PEER_FLAGS[name]) for name in ("bandit", "semgrep")}
        compare("no cache", uncached, others, None)
    if {"warm", "edit"} & {*args.only}:
        measure({"fill the cache": whole_tree}, 1)
    if "warm" in args.only:
        ruff = {"ruff": peer("ruff", "check", "--no-cache", "--isolated")}
        compare("nothing changed", whole_tree, ruff, 1 if lines >= LARGE_TREE_LINES else None)
    if "edit" in args.only:
        by_size = sorted(files, key=lambda file: (folder / file).stat().st_size)
        libcst = {"import libcst": Job([sys.executable, "-c", "import libcst"], folder)}
        for percentile in (50, 95):
            file = by_size[len(by_size) * percentile // 100]
            hook = Job([*tools.RNGCHECK, "--force-exclude", file], folder, editor(folder / file))
            compare(f"edited file of {count_lines(folder, [file])} lines", hook, libcst, 2)
            measure({"fill the cache again": whole_tree}, 1)
    if "plugin" in args.only:
        forget = partial(shutil.rmtree, folder / ".rngcheck_cache", ignore_errors=True)
        with_plugin = Job([sys.executable, "-m", "flake8", "--isolated", "."], folder, forget)
        stock = peer("flake8", "--isolated")
        if has_plugin(stock) or not has_plugin(with_plugin):
            sys.exit("flake8 must have rngcheck in this environment, and lack it in --peers")
        compare("flake8 with the plugin", with_plugin, {"stock flake8": stock}, 1.2)
        again = with_plugin._replace(prepare=whole_tree.prepare)
        compare("flake8, nothing changed", again, {"stock flake8": stock}, 1.2)

    print(
        f"{pin}: {len(files)} files, {lines} lines", *(f"without {f}" for f in left_out), sep=", "
    )
    rows = [[name, f"{cost.seconds:.2f}", f"{cost.megabytes:.0f}"] for name, cost in costs.items()]
    tools.print_table([["run", "seconds", "peak MB"], *rows])
    return results


def crashes_pyflakes(path: Path) -> bool:
    """pyflakes overflows its stack on deep code, and then skips the rest of the tree."""
    nodes: list[ast.AST] = [ast.parse(path.read_bytes())]
    for _ in range(DEEPEST_FOR_PYFLAKES):
        nodes = [child for node in nodes for child in ast.iter_child_nodes(node)]
    return bool(nodes)


def has_plugin(flake8: Job) -> bool:
    return b"rngcheck" in subprocess.check_output([*flake8.command, "--version"])


def time_growth(scratch: Path, size: int, runs: int) -> list[Result]:
    results = []
    for shape, generate in SHAPES.items():
        jobs = {}
        for count in (size, 10 * size):
            files = {name: text.encode() for name, text in generate(count).items()}
            folder = write_project(scratch / f"{generate.__name__}_{count}", files)
            jobs[f"{count} {shape}"] = Job([*tools.UNCACHED, "."], folder)
        (before, small), (after, large) = measure(jobs, runs).items()
        for unit, ours, theirs in zip(("s", "MB"), large, small, strict=True):
            results.append(Result(after, f"no cache ({unit})", ours, before, theirs, GROWTH_LIMIT))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pins", nargs="*", default=PACKAGES, metavar="name==version")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--size", type=int, default=200, help="of the smaller scaling inputs")
    tools.add_peers_option(parser)
    args = parser.parse_args()

    results = []
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        warm_up = write_project(scratch / "warm_up", {"sim.py": b"print(list({'a', 'b'}))\n"})
        measure({"write rngcheck's bytecode": Job([*tools.UNCACHED, "."], warm_up)}, 1)
        if args.only != ["scaling"]:
            for index, pin in enumerate(args.pins):
                results += time_package(pin, scratch / str(index), args)
        if "scaling" in args.only:
            results += time_growth(scratch, args.size, args.runs)

    heading = ["input", "measure", "rngcheck", "against", "theirs", "ratio", "limit"]
    tools.print_table([heading, *(result.row() for result in results)])
    return int(any(result.is_over for result in results))


if __name__ == "__main__":
    raise SystemExit(main())
