"""Notice failures in threads and children, which leave the exit code at 0."""

from __future__ import annotations

import os
from _signal import SIGPIPE, SIGTERM  # type: ignore[import-not-found]
from typing import Any

from .patching import Function, after_import, replace, replace_method
from .runtime import note

_signalled: set[int] = set()


def install() -> None:
    after_import("threading", lambda threading: replace(threading, "excepthook", _thread_hook))
    after_import(
        "multiprocessing.process",
        lambda process: replace_method(process.BaseProcess, "_bootstrap", _bootstrapping),
    )
    replace(os, "waitpid", _waiting)


def on_uncaught(_hook: object, kind: type, *_: object) -> None:
    note("", "crash", f"uncaught {kind.__name__}")


def on_signal(pid: int, _signal: int) -> None:
    _signalled.add(abs(pid))


def _thread_hook(hook: Function) -> Function:
    def report(failure: Any) -> Any:
        if failure.exc_type is not SystemExit:
            note("", "crash", f"{failure.exc_type.__name__} in a thread")
        return hook(failure)

    return report


def _bootstrapping(bootstrap: Function) -> Function:
    def run(process: Any, *args: Any, **kwargs: Any) -> Any:
        if status := bootstrap(process, *args, **kwargs):
            note("", "crash", f"exit code {status} from a child process")
        return status

    return run


def _waiting(waitpid: Function) -> Function:
    def wait(*args: Any) -> Any:
        pid, status = waitpid(*args)
        killed = pid and os.WIFSIGNALED(status) and pid not in _signalled
        if killed and os.WTERMSIG(status) not in (SIGPIPE, SIGTERM):
            note("", "crash", f"signal {os.WTERMSIG(status)} ended a child process")
        return pid, status

    return wait
