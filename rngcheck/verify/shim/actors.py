"""Name each process, thread and pooled task the same way in every run.

Pinned streams are keyed by these names. A pool hands out its tasks in any order, so inside a
worker the name is the task's.
"""

from __future__ import annotations

import os
import sys
from _thread import _local, get_ident
from collections.abc import Callable
from itertools import count
from types import FrameType
from typing import Any

from .patching import Function, after_import, replace, replace_method
from .protocol import PLAN_VARIABLE
from .runtime import RECORDS, note, scramble

_LABEL_VARIABLE = "RNGCHECK_PROCESS"
_SERIAL = "_rngcheck_serial"

# The loop of each kind of pool worker, and how to read its current task from its variables.
_WORKER_LOOPS: dict[tuple[str, str], Callable[[Any], object]] = {
    ("multiprocessing.pool", "worker"): lambda names: (names["job"], names["i"]),
    ("concurrent.futures.process", "_process_worker"): lambda names: names["call_item"].work_id,
    ("concurrent.futures.thread", "_worker"): lambda names: getattr(names["work_item"], _SERIAL),
}


class _Thread(_local):
    name = ""
    worker: tuple[FrameType, Callable[[Any], object]] | None = None


class _Process:
    def __init__(self, label: str) -> None:
        self.label = label
        self.main_thread = get_ident()
        self.children = count()
        self.next_child = ""
        self.thread = _Thread()


_process = _Process("")


def process_label() -> str:
    return _process.label


def actor() -> str:
    thread = _process.thread
    if get_ident() == _process.main_thread and "." not in _process.label:
        return _process.label
    if not thread.name:
        threading = sys.modules.get("threading")
        thread.name = f"{_process.label}/{threading.current_thread().name if threading else ''}"
    thread.worker = thread.worker or _worker_loop()
    if thread.worker:
        frame, task = thread.worker
        try:
            return f"{_process.label.rpartition('.')[0]}/task {task(frame.f_locals)}"
        except (KeyError, AttributeError):  # between tasks
            pass
    return thread.name


def install() -> None:
    _begin(_claim(os.environ.get(_LABEL_VARIABLE, "main")))
    os.register_at_fork(before=_name_child, after_in_child=lambda: _begin(_process.next_child))
    after_import("_posixsubprocess", lambda module: replace(module, "fork_exec", _launching))
    # From Python 3.13, `subprocess` would often go round `fork_exec`.
    after_import("subprocess", lambda module: setattr(module, "_USE_POSIX_SPAWN", False))
    after_import("concurrent.futures.thread", _number_work_items)


def _worker_loop() -> tuple[FrameType, Callable[[Any], object]] | None:
    frame: FrameType | None = sys._getframe()
    while frame:
        if task := _WORKER_LOOPS.get((frame.f_globals.get("__name__", ""), frame.f_code.co_name)):
            return frame, task
        frame = frame.f_back
    return None


def _claim(inherited: str) -> str:
    """Processes that a shell starts inherit one label, and share it out in order of arrival."""
    label, numbers = inherited, count(1)
    while True:
        try:
            os.mkdir(f"{RECORDS}/{scramble(label):x}.process")
            return label
        except FileExistsError:
            label = f"{inherited}+{next(numbers)}"


def _begin(label: str) -> None:
    global _process
    _process = _Process(label)


def _name_child() -> None:
    _process.next_child = f"{_process.label}.{next(_process.children)}"


def _launching(fork_exec: Function) -> Function:
    def launch(arguments: Any, *rest: Any) -> Any:
        _name_child()
        os.putenv(_LABEL_VARIABLE, _process.next_child)
        program = os.path.basename(os.fsdecode(arguments[0])) if arguments else ""
        if program.startswith("python") and _drops_shim(arguments[1:], environment=rest[4]):
            note("", "unwatched-python")
        return fork_exec(arguments, *rest)

    return launch


def _drops_shim(arguments: Any, environment: list[bytes] | None) -> bool:
    for word in map(os.fsdecode, arguments):
        if not word.startswith("-") or word[:2] in ("-c", "-m"):
            break
        if word[1:2] not in "-WX" and set(word) & set("IES"):
            return True
    inherited = [b"%s=%s" % pair for pair in os.environb.items()]
    text = os.fsdecode(b"\n".join(inherited if environment is None else environment))
    return PLAN_VARIABLE not in text or os.path.dirname(__file__) not in text


def _number_work_items(module: Any) -> None:
    serials = count()

    def numbered(initialise: Function) -> Function:
        def initialise_numbered(item: Any, *args: Any, **kwargs: Any) -> None:
            initialise(item, *args, **kwargs)
            setattr(item, _SERIAL, f"{_process.label} {next(serials)}")

        return initialise_numbered

    replace_method(module._WorkItem, "__init__", numbered)
