"""The process: streams, signals and exit codes."""

from __future__ import annotations

import io
import os
import signal
import sys
from collections.abc import Sequence
from contextlib import suppress

from rngcheck.errors import SourceError, UsageError
from rngcheck.report.terminal import note

_INTERRUPTED = 130
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    try:
        try:
            from rngcheck.command import run  # here, so that an early Ctrl-C is quiet too

            return run(sys.argv[1:] if argv is None else argv)
        finally:
            sys.stdout.flush()
    except (UsageError, SourceError) as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return _PIPE_CLOSED
    except OSError as error:
        _discard_output()
        return _fail(f"{error.filename or 'cannot finish'}: {error.strerror or error}")
    except Exception:
        # Python would exit with 1, which means "findings".
        import traceback

        traceback.print_exc()
        return _fail("the above is a bug in rngcheck; nothing was checked")


def _interrupt(*_: object) -> None:
    import threading

    # The process pool's thread fails, with a traceback, when its workers are ended under it.
    threading.excepthook = lambda _: None
    raise KeyboardInterrupt


def _fail(message: str) -> int:
    with suppress(OSError):
        note(f"error: {message}")
    return 2


def _discard_output() -> None:
    """Keep Python from failing again, noisily, when it flushes at exit."""
    with suppress(io.UnsupportedOperation):
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
