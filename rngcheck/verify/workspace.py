"""Hold the working folder for one `--verify`, and hand it back whatever happens."""

from __future__ import annotations

import fcntl
import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

from rngcheck.errors import UsageError
from rngcheck.verify.process import end_group
from rngcheck.verify.snapshot import Changes, Snapshot
from rngcheck.verify.tree import Scope, our_own_logs

_ENDING_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
# It sleeps until rngcheck's end of the pipe closes, and acts only if nothing was said first.
_WATCHDOG = """\
import sys
lines = sys.stdin.read().splitlines()
if lines[-1:] != ["done"]:
    sys.path.insert(0, sys.argv[1])
    from rngcheck.verify.workspace import clean_up_after_kill
    clean_up_after_kill(sys.argv[2], int(lines[-1]) if lines else 0)
"""


class Workspace:
    def __init__(self, snapshot: Snapshot, watchdog: IO[str], temporary: str) -> None:
        self.snapshot = snapshot
        self.temporary = temporary  # each run's TMPDIR
        self.left_in_place: dict[str, str] = {}  # a file, and where its earlier version is
        self._watchdog = watchdog
        self._unclaimed: list[dict[str, str]] = []

    def begin_run(self, keep_in: str, records: str) -> None:
        with open(_run_file(self.snapshot.store), "w", encoding="utf-8") as file:
            json.dump([keep_in, records, self.temporary], file)

    def guard(self, group: int | str) -> None:
        """Tell the watchdog which process group to end if rngcheck dies; 0 for none."""
        with suppress(OSError):
            print(group, file=self._watchdog, flush=True)

    def end_run(self, keep_in: str, records: str) -> Changes:
        with _signals_deferred():
            changes = self.snapshot.restore(keep_in, records)
            os.remove(_run_file(self.snapshot.store))
            shutil.rmtree(self.temporary, ignore_errors=True)
            os.makedirs(self.temporary, 0o700, exist_ok=True)
        return changes

    def note_unclaimed(self, written: dict[str, str]) -> None:
        """Record the files that changed during a run, and that its Python code did not open."""
        self._unclaimed.append(written)

    def give_back_strangers(self, keep_in: str) -> None:
        """A change that some runs lack, and no run claims, is an editor's or another program's."""
        counts = Counter(path for written in self._unclaimed for path in written)
        habitual = {path for path in counts if counts[path] == len(self._unclaimed)}
        if not any(habitual.issuperset(written) for written in self._unclaimed):
            return
        latest = {path: kept for written in self._unclaimed for path, kept in written.items()}
        for path in sorted(latest.keys() - habitual):
            self.left_in_place[path] = ""
            if os.path.exists(path):
                self.left_in_place[path] = shutil.copy2(path, self.snapshot.spot(keep_in, path))
            os.makedirs(os.path.dirname(path), exist_ok=True)
            shutil.copy2(latest[path], path)


@contextmanager
def protected(scope: Scope, run_root: str, most_mb: float) -> Iterator[Workspace]:
    store = _store(scope.folder)
    _make_state_folder(os.path.dirname(store))
    with (
        _locked(scope.folder) as lock,
        _handling_signals(signal.default_int_handler),
        ExitStack() as stack,
    ):
        if Snapshot.left_in(store):
            raise UsageError(
                "an earlier --verify was killed in this folder; "
                "`rngcheck --verify --restore` puts its files back"
            )
        temporary = stack.enter_context(
            tempfile.TemporaryDirectory(prefix="rngcheck-", ignore_cleanup_errors=True)
        )
        ours = (os.path.dirname(store), run_root, temporary)
        scope = scope._replace(skip={*map(os.path.realpath, ours), *our_own_logs()})
        watchdog = stack.enter_context(_start_watchdog(store, lock))
        assert watchdog.stdin
        workspace = Workspace(Snapshot.take(store, scope, most_mb), watchdog.stdin, temporary)
        try:
            yield workspace
        finally:
            with _signals_deferred():
                # If a restore is unfinished, the copies stay and the watchdog tries again.
                if not os.path.exists(_run_file(store)):
                    workspace.guard("done")
                    workspace.give_back_strangers(os.path.join(run_root, "earlier"))
                    workspace.snapshot.discard()


def restore_after_kill(folder: str, keep_in: str) -> Changes | None:
    """New files stay, since by now they may be the user's."""
    store = _store(folder)
    with _locked(folder), _signals_deferred():
        return _recover(store, keep_in)


def clean_up_after_kill(store: str, group: int) -> None:
    if group:
        end_group(group)
    _recover(store)


def _recover(store: str, late_keep_in: str = "") -> Changes | None:
    if not (snapshot := Snapshot.left_in(store)):
        shutil.rmtree(store, ignore_errors=True)  # the copying was cut short, and nothing ran
        return None
    try:
        with open(_run_file(store), encoding="utf-8") as file:
            keep_in, records, temporary = json.load(file)
    except (FileNotFoundError, json.JSONDecodeError):  # no run was under way
        changes = Changes({}, {}, [])
    else:
        changes = snapshot.restore(late_keep_in or keep_in, records, leave_new=bool(late_keep_in))
        shutil.rmtree(temporary, ignore_errors=True)
    snapshot.discard()
    return changes


def _store(folder: str) -> str:
    """Not under the temporary folder, which a restart may empty."""
    state = os.environ.get("XDG_STATE_HOME") or os.path.expanduser("~/.local/state")
    return os.path.join(state, "rngcheck", hashlib.sha256(os.fsencode(folder)).hexdigest()[:16])


def _run_file(store: str) -> str:
    return os.path.join(store, "run.json")


def _make_state_folder(path: str) -> None:
    try:
        os.makedirs(path, 0o700, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"cannot keep copies of your files in {path}: {error.strerror}; "
            "set XDG_STATE_HOME to a folder that can be written"
        ) from error


@contextmanager
def _locked(folder: str) -> Iterator[int]:
    lock = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UsageError("another --verify is running in this folder") from None
        except OSError:  # NFS cannot lock a folder; the saved copies then keep a second one out
            pass
        yield lock
    finally:
        os.close(lock)


def _start_watchdog(store: str, lock: int) -> subprocess.Popen[str]:
    importable = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return subprocess.Popen(
        [sys.executable, "-c", _WATCHDOG, importable, store],
        cwd=os.path.dirname(store),
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        pass_fds=[lock],
        start_new_session=True,
        text=True,
    )


@contextmanager
def _handling_signals(handler: Any) -> Iterator[None]:
    # An ignored signal stays ignored, as `nohup` intends.
    numbers = [number for number in _ENDING_SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in previous.items():
            signal.signal(number, earlier)


@contextmanager
def _signals_deferred() -> Iterator[None]:
    received = []
    with _handling_signals(lambda number, _: received.append(number)):
        yield
    if received:
        raise KeyboardInterrupt
