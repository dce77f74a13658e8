"""Run one workflow once, under a given variation, and collect what it did."""

from __future__ import annotations

import json
import os
import secrets
import shlex
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from rngcheck.catalog import Catalog
from rngcheck.errors import UsageError
from rngcheck.options import AnalysisOptions
from rngcheck.report.places import shown_path
from rngcheck.verify import shim
from rngcheck.verify.frames import EXIT_CODE, FILE_NAMES, STDOUT, Output
from rngcheck.verify.health import Fault, Observed, first_fault
from rngcheck.verify.process import Ending, Launch, execute
from rngcheck.verify.records import Records
from rngcheck.verify.settings import Settings, Workflow
from rngcheck.verify.shim.protocol import (
    HASHES,
    PLAN_VARIABLE,
    RECORDS_VARIABLE,
    Mode,
    Plan,
    clock_shift,
)
from rngcheck.verify.sites import Sites
from rngcheck.verify.snapshot import MEGABYTE, Changes
from rngcheck.verify.tree import is_within, matches
from rngcheck.verify.volatile import Allowlist
from rngcheck.verify.workflows import users_environment
from rngcheck.verify.workspace import Workspace

_BOOT_FOLDER = os.path.join(os.path.dirname(os.path.realpath(shim.__file__)), "boot")

Purpose = Literal["plain", "stress", "search"]


class Variation(NamedTuple):
    """The fields are those of the shim's plan."""

    mode: Mode = "real"
    stress: int = 0
    salts: Mapping[str, int] = {}
    wide: bool = False
    classes: tuple[str, ...] = ()
    unsteady: tuple[str, ...] = ()
    tapes: tuple[tuple[str, int], ...] = ()


@dataclass(eq=False)
class Run:
    workflow: str
    number: int
    purpose: Purpose
    variation: Variation
    folder: str  # holds the files that it wrote
    stdout_log: str
    stderr_log: str
    meta: str  # its plan, records and replay script
    started_ns: int
    ending: Ending = field(init=False)
    records: Records = field(init=False)
    changes: Changes = field(init=False)
    output: Output = field(init=False)
    fault: Fault | None = None

    @property
    def name(self) -> str:
        return os.path.basename(self.folder)

    @property
    def replay(self) -> str:
        return os.path.join(self.meta, "replay.sh")


class Bench(NamedTuple):
    """What all the runs of one `--verify` share."""

    settings: Settings
    options: AnalysisOptions
    sites: Sites
    workspace: Workspace
    allowlist: Allowlist
    root: str
    on_start: Callable[[Run], None]


class Runner:
    def __init__(self, bench: Bench, workflow: Workflow) -> None:
        self.bench, self.workflow = bench, workflow
        self.runs: list[Run] = []
        self._nonce = secrets.token_hex(16)
        self._hash_seeds = int(self._nonce, 16) % 2**31  # so each soak tries new ones

    def run(self, purpose: Purpose, variation: Variation, timeout: float | None = None) -> Run:
        settings, workspace = self.bench.settings, self.bench.workspace
        run = self._new_run(purpose, variation)
        self.bench.on_start(run)
        launch = self._prepare(run, timeout or settings.timeout)
        workspace.begin_run(run.folder, run.meta)
        try:
            run.ending = execute(launch, workspace.guard, workspace.snapshot.growth)
            declared = {pattern: matches(pattern) for pattern in self.workflow.outputs}
            found = {
                pattern: list(map(os.path.realpath, declared[pattern])) for pattern in declared
            }
        except OSError as error:
            raise UsageError(f"cannot run {launch.command[0]}: {error.strerror}") from error
        finally:
            run.changes = workspace.end_run(run.folder, run.meta)
        self._collect(run, launch, found)
        self.runs.append(run)
        return run

    def searches_left(self) -> int:
        return self.bench.settings.max_runs - sum(run.purpose == "search" for run in self.runs)

    def _new_run(self, purpose: Purpose, variation: Variation) -> Run:
        number, root = len(self.runs) + 1, self.bench.root
        name = f"{self.workflow.name}_run_{number}"
        logs = [os.path.join(root, "logs", f"{name}.{pipe}.log") for pipe in ("stdout", "stderr")]
        folder, meta = os.path.join(root, name), os.path.join(root, "meta", name)
        for path in (folder, meta, os.path.dirname(logs[0])):
            os.makedirs(path, exist_ok=True)
        # rngcheck: ignore[RNG005] where a replayed clock starts if this run never read it
        started = time.time_ns() + clock_shift(variation.stress)
        return Run(
            self.workflow.name, number, purpose, variation, folder, logs[0], logs[1], meta, started
        )

    def _prepare(self, run: Run, timeout: float) -> Launch:
        pinned = run.variation.mode == "pinned"
        offset = run.variation.salts.get(HASHES, 0) if pinned else run.number
        hash_seed = str(1 + self._hash_seeds + offset)
        plan = os.path.join(run.meta, "plan.json")
        with open(plan, "w", encoding="utf-8") as file:
            json.dump(self._plan(run.variation, hash_seed), file)
        env = {**users_environment(), **self.workflow.env}
        added = {
            "PYTHONHASHSEED": hash_seed,
            **self.workflow.env,
            PLAN_VARIABLE: plan,
            "PYTHONPATH": os.pathsep.join(filter(None, (_BOOT_FOLDER, env.get("PYTHONPATH")))),
            # pytest caches the modules whose asserts it rewrites, and would cache probes with them.
            "PYTEST_ADDOPTS": f"{env.get('PYTEST_ADDOPTS', '')} --assert=plain".strip(),
        }
        self._write_replay(run, added)
        env |= {**added, RECORDS_VARIABLE: run.meta, "TMPDIR": self.bench.workspace.temporary}
        flow, most_bytes = self.workflow, self.bench.settings.max_output_mb * MEGABYTE
        logs = (run.stdout_log, run.stderr_log)
        return Launch(flow.command, flow.folder, env, flow.stdin, *logs, timeout, most_bytes)

    def _plan(self, variation: Variation, hash_seed: str) -> Plan:
        bench = self.bench
        catalog = Catalog(bench.options.libraries)
        apis: dict[str, list[str]] = {}
        defaults_to_now = {}
        for package in ("time", "numpy", "torch"):
            for path, api in catalog.entries(package).apis.items():
                if api.role == "clock" and path.startswith("time.") and api.position is not None:
                    defaults_to_now[path.removeprefix("time.")] = api.position
                elif api.role in ("clock", "stopwatch", "identity", "seed"):
                    apis.setdefault(f"{api.role} {api.state}".strip(), []).append(path)
        return Plan(
            mode=variation.mode,
            nonce=self._nonce,
            hash_seed=hash_seed,
            stress=variation.stress,
            salts=dict(variation.salts),
            files=bench.sites.files,
            project=[os.path.realpath(path) for path in (self.workflow.folder, bench.options.root)],
            watched=bench.workspace.snapshot.roots(),
            step_methods=list(bench.options.step_methods),
            apis=apis,
            defaults_to_now=defaults_to_now,
            wide=variation.wide,
            classes=list(variation.classes),
            unsteady=list(variation.unsteady),
            tapes=list(variation.tapes),
            pin_secrets=bench.settings.pin_secrets,
        )

    def _write_replay(self, run: Run, added: Mapping[str, str]) -> None:
        flow = self.workflow
        assignments = shlex.join(f"{name}={value}" for name, value in added.items())
        stdin = "" if flow.stdin == os.devnull else f" < {shlex.quote(flow.stdin)}"
        script = (
            f"#!/bin/sh\n# Repeats {run.name}. The files that it writes are not put back.\n"
            f"cd {shlex.quote(flow.folder)} || exit\n"
            "records=$(mktemp -d) || exit\ntrap 'rm -r \"$records\"' EXIT\n"
            f'env {RECORDS_VARIABLE}="$records" {assignments} {shlex.join(flow.command)}{stdin}\n'
        )
        with open(run.replay, "wb") as file:
            file.write(os.fsencode(script))

    def _collect(self, run: Run, launch: Launch, declared: Mapping[str, list[str]]) -> None:
        bench, written = self.bench, run.changes.written
        run.records = Records.read(run.meta)
        if run.records.has("", "started"):
            claimed = set(run.records.details("", "wrote"))
            bench.workspace.note_unclaimed({p: written[p] for p in written if p not in claimed})
        size = sum(map(os.path.getsize, (launch.stdout, *written.values())))
        if size > launch.most_bytes:
            run.ending = run.ending._replace(overrun="flood")
        run.output = self._output(run)
        missing = [
            shown_path(pattern)
            for pattern, paths in declared.items()
            if not any(is_within(file, path) for path in paths for file in written)
        ]
        most_mb = bench.settings.max_output_mb
        seen = Observed(
            run.ending, run.records, run.output.frames, missing, launch.timeout, most_mb
        )
        run.fault = first_fault(self.workflow, seen)

    def _output(self, run: Run) -> Output:
        # Only the soak's runs count towards what the allowlist hid.
        shared = self.bench.allowlist
        allowlist = Allowlist(shared.entries) if run.purpose == "search" else shared
        if run.ending.overrun == "flood":
            return Output({}, {}, allowlist, pytest=False)
        name_of, changes = self.bench.workspace.snapshot.name_of, run.changes
        files = {name_of(path): changes.written[path] for path in sorted(changes.written)}
        files = {name: path for name, path in files.items() if not allowlist.hides_whole(name)}
        others = {name_of(path): changes.other[path] for path in sorted(changes.other)}
        names = [*files, *(f"{n} ({others[n]})" for n in others if not allowlist.hides_whole(n))]
        events = {FILE_NAMES: names, EXIT_CODE: [str(run.ending.code)]}
        pytest = run.records.has("", "pytest") or any("pytest" in w for w in self.workflow.command)
        return Output({STDOUT: run.stdout_log, **files}, events, allowlist, pytest=pytest)
