"""Run one command in a process group of its own, within limits, and leave nothing behind."""

from __future__ import annotations

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import IO, Literal, NamedTuple

_POLL_SECONDS = 0.05
_GRACE_SECONDS = 3  # for children that are still finishing when the command ends
_DISK_CHECK_SECONDS = 0.5

Overrun = Literal["hang", "flood", "stray-process"]


class Launch(NamedTuple):
    command: Sequence[str]
    folder: str
    env: Mapping[str, str]
    stdin: str
    stdout: str
    stderr: str
    timeout: float
    most_bytes: float


class Ending(NamedTuple):
    code: int  # negative for a signal
    overrun: Overrun | None
    seconds: float


def execute(launch: Launch, guard: Callable[[int], None], growth: Callable[[], int]) -> Ending:
    """`guard` hears of the group while it lives. `growth` counts the bytes added to files."""
    with ExitStack() as stack:
        logs = [stack.enter_context(open(path, "wb", 0)) for path in (launch.stdout, launch.stderr)]
        started = _now()
        process = subprocess.Popen(
            launch.command,
            cwd=launch.folder,
            env=launch.env,
            stdin=stack.enter_context(open(launch.stdin, "rb")),
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
        with process:
            try:
                guard(process.pid)
                overrun = _follow(process, logs, launch, growth)
                seconds = _now() - started
            finally:
                end_group(process.pid, process.wait)
                guard(0)
        return Ending(process.returncode, overrun, seconds)


def end_group(group: int, reap: Callable[[], object] = bool) -> None:
    """Return once nothing in the group can write to a file any more."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)
        reap()
        for _ in range(20):  # a container may have nothing that reaps the dead
            os.killpg(group, 0)
            time.sleep(0.005)


def _now() -> float:
    return time.monotonic()  # rngcheck: ignore[RNG005] limits and durations are real time


def _follow(
    process: subprocess.Popen[bytes],
    logs: Sequence[IO[bytes]],
    launch: Launch,
    growth: Callable[[], int],
) -> Overrun | None:
    """Copy both pipes to the logs until every process has closed them."""
    deadline, next_check = _now() + launch.timeout, _now() + _DISK_CHECK_SECONDS
    printed = 0
    overrun: Overrun = "hang"
    with selectors.DefaultSelector() as pipes:
        for pipe, log in zip((process.stdout, process.stderr), logs, strict=True):
            assert pipe
            pipes.register(pipe, selectors.EVENT_READ, log)
        while process.poll() is None or pipes.get_map():
            if process.returncode is not None and overrun == "hang":
                deadline, overrun = _now() + _GRACE_SECONDS, "stray-process"
            if _now() > deadline:
                return overrun
            for key, _ in pipes.select(_POLL_SECONDS if pipes.get_map() else 0.001):
                if chunk := os.read(key.fd, 1 << 16):
                    printed += key.data.write(chunk)
                else:
                    pipes.unregister(key.fileobj)
            if printed > launch.most_bytes:
                return "flood"
            if (checked := _now()) > next_check:
                if printed + growth() > launch.most_bytes:
                    return "flood"
                next_check = _now() + max(_DISK_CHECK_SECONDS, 10 * (_now() - checked))
    return None
