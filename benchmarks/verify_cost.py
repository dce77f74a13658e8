"""Count the runs that `--verify` needs, and time its probes on Mesa's examples."""

from __future__ import annotations

import argparse
import json
import os
import resource
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from benchmarks import tools

SITES, CULPRITS, SOAK_RUNS = 50, 3, 3
MOST_RUNS, MOST_SLOWDOWN = 25, 1.15

SOURCES = [
    "random.random()",
    "random.randrange(10**9)",
    "random.Random().random()",
    "time.time()",
    "uuid.uuid4()",
    'list({{"a{0}", "b{0}", "c{0}", "d{0}"}})',
]

VIRUS = """\
from virus_on_network.model import VirusOnNetwork
model = VirusOnNetwork(num_nodes=100, initial_outbreak_size=10, seed=42)
for _ in range(20):
    model.step()
print(model.datacollector.get_model_vars_dataframe().to_csv())
"""
WOLF_SHEEP = """\
from mesa.experimental.devs import ABMSimulator
from wolf_sheep.model import WolfSheep
simulator = ABMSimulator()
model = WolfSheep(seed=42, simulator=simulator)
simulator.run_for(30)
print(model.datacollector.get_model_vars_dataframe().to_csv())
"""
HELPERS = """
import random
import time
def prey_in(cell):
    return {agent for agent in cell.agents if isinstance(agent, Sheep)}
def neighbours_of(cell):
    return set(cell.agents)
def stamp():
    return time.time()  # harmless
"""
# Each is added before the first line that holds the text. The marks say what is expected.
PLANTS = [
    ("self.energy -= 1", "self.energy -= random.random()  # culprit"),
    ("self.energy -= 1", "self.mood = random.choice('ab')  # harmless"),
    ("self.energy -= 1", "self.seen_at = stamp()"),
    ("self.energy -= 1", "self.met = [a.unique_id for a in neighbours_of(self.cell)]  # harmless"),
    ("if sheep:", "sheep = list(prey_in(self.cell))  # culprit"),
    ("self.energy /= 2", "self.energy += time.time() % 1  # culprit"),
]


class Row(NamedTuple):
    measure: str
    value: object
    limit: object
    ok: bool


def verify(folder: Path, python: str = sys.executable) -> tuple[dict[str, Any], Path]:
    root = Path(tempfile.mkdtemp(dir=folder.parent))
    flags = ["--verify", f"--runs={SOAK_RUNS}", f"--run-root={root}"]
    tools.lint([*tools.UNCACHED, *flags, "--", python, "main.py"], folder)
    return json.loads((root / "determinism_report.json").read_text("utf-8")), root


def lines_with(report: dict[str, Any], verdict: str) -> set[int]:
    return {entry["line"] for entry in report["verdicts"] if entry["verdict"] == verdict}


def write_program(folder: Path, seed: int, culprits: int) -> set[int]:
    """Write a function for each site, and print what a few return. Return those few's lines."""
    rng = Random(seed)
    lines = ["import random, time, uuid"]
    lines += [f"def site{n}(): return {rng.choice(SOURCES).format(n)}" for n in range(SITES)]
    printed = rng.sample(range(SITES), culprits)
    lines += [f"print(site{n}())" if n in printed else f"site{n}()" for n in range(SITES)]
    folder.mkdir()
    (folder / "main.py").write_text("\n".join([*lines, "print('done')\n"]), "utf-8")
    return {n + 2 for n in printed}


def count_runs(scratch: Path, programs: int) -> list[Row]:
    totals, right = [], 0
    for seed in range(programs):
        culprits = write_program(scratch / f"program{seed}", seed, CULPRITS)
        report, _ = verify(scratch / f"program{seed}")
        totals.append(report["total_runs"])
        cleared = len(lines_with(report, "no-effect")) == SITES - CULPRITS
        right += cleared and lines_with(report, "confirmed") == culprits
    write_program(scratch / "repeatable", 0, 0)
    report, _ = verify(scratch / "repeatable")
    median, steady = statistics.median(totals), report["total_runs"]
    measure = f"median runs, {SITES} findings and {CULPRITS} culprits"
    return [
        Row(
            measure, f"{median:g} ({min(totals)} to {max(totals)})", MOST_RUNS, median <= MOST_RUNS
        ),
        Row("programs with every verdict right", right, programs, right == programs),
        Row(
            "runs, repeatable",
            steady,
            SOAK_RUNS + 2,
            steady <= SOAK_RUNS + 2 and not report["exit_code"],
        ),
    ]


def copy_example(python: str, example: str, main: str, folder: Path) -> Path:
    """Copy one of the installed Mesa's examples, so that it is the project's own code."""
    locate = "import importlib.util as u; print(u.find_spec('mesa').submodule_search_locations[0])"
    mesa = Path(subprocess.check_output([python, "-c", locate], text=True).strip())
    group, name = example.split(".")
    shutil.copytree(mesa / "examples" / group / name, folder / name)
    (folder / name / "app.py").unlink()
    for path in sorted((folder / name).glob("*.py")):
        path.write_text(path.read_text("utf-8").replace(f"mesa.examples.{group}.", ""), "utf-8")
    (folder / "main.py").write_text(main, "utf-8")
    return folder / name


def marked(path: Path, text: str) -> set[int]:
    return {n for n, line in enumerate(path.read_text("utf-8").splitlines(), 1) if text in line}


def check_virus(scratch: Path, python: str) -> list[Row]:
    model = copy_example(python, "basic.virus_on_network", VIRUS, scratch / "virus") / "model.py"
    report, _ = verify(scratch / "virus", python)
    found = lines_with(report, "confirmed") == marked(model, "erdos_renyi_graph")
    model.write_text(
        model.read_text("utf-8").replace("p=prob", "p=prob, seed=self.random"), "utf-8"
    )
    fixed, _ = verify(scratch / "virus", python)
    return [
        Row("virus_on_network: runs to confirm the graph", report["total_runs"], "", found),
        Row("virus_on_network, fixed", fixed["verdict"], "PASS", fixed["verdict"] == "PASS"),
    ]


def cpu_seconds(command: list[str], folder: Path) -> float:
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, cwd=folder, env=env, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def check_wolves(scratch: Path, python: str, timings: int) -> list[Row]:
    folder = scratch / "wolves"
    agents = copy_example(python, "advanced.wolf_sheep", WOLF_SHEEP, folder) / "agents.py"
    text = agents.read_text("utf-8") + HELPERS
    for anchor, line in PLANTS:
        text = text.replace(anchor, f"{line}\n        {anchor}", 1)
    agents.write_text(text, "utf-8")
    report, root = verify(folder, python)
    verdicts = (lines_with(report, "confirmed"), lines_with(report, "no-effect"))
    right = verdicts[0] == marked(agents, "# culprit") and verdicts[1] >= marked(
        agents, "# harmless"
    )
    commands = {"plain": [python, "main.py"]}
    for name, run in (("watched", "main_run_1"), ("pinned", f"main_run_{SOAK_RUNS + 2}")):
        commands[name] = ["sh", str(root / "meta" / run / "replay.sh")]
    # Taking turns spreads the machine's drift, and the first turn only writes the bytecode.
    turns = [{n: cpu_seconds(commands[n], folder) for n in commands} for _ in range(timings + 1)][
        1:
    ]
    plain = statistics.median(turn["plain"] for turn in turns)
    rows = [Row("wolf_sheep: runs to confirm 3 of 6 plants", report["total_runs"], "", right)]
    for name in ("watched", "pinned"):
        ratio = statistics.median(turn[name] / turn["plain"] for turn in turns)
        against = f"{name} run / plain run of {plain:.2f} CPU s"
        rows.append(Row(against, f"{ratio:.2f}", MOST_SLOWDOWN, ratio <= MOST_SLOWDOWN))
    return rows


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--programs", type=int, default=15, help="generated ones to count runs on")
    parser.add_argument("--mesa", metavar="PYTHON", help="an interpreter that has Mesa 3.3.1")
    parser.add_argument("--timings", type=int, default=15, help="turns of each timed Mesa run")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        rows = count_runs(Path(name), args.programs) if args.programs else []
        if args.mesa:
            rows += check_virus(Path(name), args.mesa)
            rows += check_wolves(Path(name), args.mesa, args.timings)
    cells = [(*row[:3], "ok" if row.ok else "FAILED") for row in rows]
    tools.print_table([("measure", "value", "limit", "result"), *cells])
    return int(not all(row.ok for row in rows))


if __name__ == "__main__":
    raise SystemExit(main())
