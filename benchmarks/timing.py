"""Median wall time and peak memory of commands that are run in turns."""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks import tools


class Job(NamedTuple):
    command: Sequence[str]
    folder: Path
    prepare: Callable[[], object] = lambda: None  # untimed, before each run


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # of the largest single process


def measure(jobs: Mapping[str, Job], runs: int) -> dict[str, Cost]:
    """Taking turns spreads the machine's drift over all the jobs."""
    rounds = [{name: _run_once(job) for name, job in jobs.items()} for _ in range(runs)]
    return {
        name: Cost(
            statistics.median(costs[name].seconds for costs in rounds),
            max(costs[name].megabytes for costs in rounds),
        )
        for name in jobs
    }


def _run_once(job: Job) -> Cost:
    # An installed tool has its bytecode cached; without that, this would time the compiler.
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    job.prepare()
    with tempfile.TemporaryFile("w+", errors="replace") as stderr:
        start = time.perf_counter()
        process = subprocess.Popen(
            job.command, cwd=job.folder, env=env, stdout=subprocess.DEVNULL, stderr=stderr
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        stderr.seek(0)
        tools.require_success(job.command, process.returncode, stderr.read())
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(seconds, usage.ru_maxrss * unit / 1e6)
