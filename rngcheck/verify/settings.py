"""`[tool.rngcheck.verify]`, checked and typed."""

from __future__ import annotations

import os
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple, get_args

from rngcheck.errors import UsageError

LABEL = "tool.rngcheck.verify"

# The faults that a workflow may declare to be part of the path that it tests.
Expectable = Literal["hang", "no-frames", "crash", "step-error", "stray-process"]


class Volatile(NamedTuple):
    """Output that may vary. With only `file`, all of that file may."""

    reason: str
    event: str = ""
    pointer: str = ""
    pattern: str = ""
    file: str = ""

    @property
    def label(self) -> str:
        pairs = zip(self._fields[1:], self[1:], strict=True)
        return ", ".join(f"{name} {value}" for name, value in pairs if value)


class Workflow(NamedTuple):
    name: str
    folder: str
    command: tuple[str, ...] = ()
    shadow: tuple[str, ...] = ()
    expect_exit: tuple[int, ...] = (0,)
    expect: tuple[str, ...] = ()
    outputs: tuple[str, ...] = ()  # absolute globs
    stdin: str = os.devnull
    env: Mapping[str, str] = {}


class Settings(NamedTuple):
    defaults: Workflow  # what a command on the command line, and each workflow, starts from
    workflows: tuple[Workflow, ...] = ()
    volatile: tuple[Volatile, ...] = ()
    ignore: tuple[str, ...] = ()  # absolute globs
    runs: int = 3
    timeout: float = 600
    max_runs: int = 100
    max_output_mb: float = 100
    max_backup_mb: float = 2000
    pin_secrets: bool = False


_SHARED_KEYS = ("expect-exit", "expect", "outputs", "stdin", "env")
_WORKFLOW_KEYS = ("command", "shadow", *_SHARED_KEYS)
_KEYS = (*_SHARED_KEYS, *(name.replace("_", "-") for name in Settings._fields[1:]))


def parse_settings(table: Mapping[str, Any], root: str) -> Settings:
    """Check the table. Its paths are relative to `root`."""
    root = os.path.realpath(root)
    _check_keys(LABEL, table, _KEYS)
    shared = {key: value for key, value in table.items() if key in _SHARED_KEYS}
    defaults = _workflow(LABEL, shared, Workflow("main", root))
    fields = {
        key.replace("-", "_"): _setting(f"{LABEL}.{key}", key, value, defaults)
        for key, value in table.items()
        if key not in shared
    }
    return Settings(defaults, **fields)


def whole_number(label: str, value: object, least: int) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", str(value)) or int(str(value)) < least:
        raise UsageError(f"{label}: expected a whole number of at least {least}, not {value!r}")
    return int(str(value))


def positive_number(label: str, value: object) -> float:
    if not re.fullmatch(r"[0-9]{0,9}\.?[0-9]{1,9}", str(value)) or not float(str(value)):
        raise UsageError(f"{label}: expected a number above 0, not {value!r}")
    return float(str(value))


def command_words(label: str, value: object) -> tuple[str, ...]:
    try:
        words = tuple(shlex.split(value)) if isinstance(value, str) else _texts(label, value)
    except ValueError as error:
        raise UsageError(f"{label}: {error}") from error
    if not words:
        raise UsageError(f"{label}: the command is empty")
    return words


def check_name(label: str, what: str, given: str, valid: Iterable[str]) -> None:
    if given not in valid:
        from difflib import get_close_matches

        nearest = get_close_matches(given, list(valid), n=1, cutoff=0)
        hint = f"the nearest is {nearest[0]!r}" if nearest else "there are none"
        raise UsageError(f"{label}: unknown {what} {given!r}; {hint}")


def _setting(label: str, key: str, value: Any, defaults: Workflow) -> Any:
    match key:
        case "workflows":
            tables = _typed(label, value, dict).items()
            return tuple(_named_workflow(label, name, table, defaults) for name, table in tables)
        case "volatile":
            return tuple(_volatile(label, entry) for entry in _typed(label, value, list))
        case "ignore":
            return _globs(label, value, defaults.folder)
        case "runs":
            return whole_number(label, value, 2)
        case "max-runs":
            return whole_number(label, value, 0)
        case "pin-secrets":
            return _typed(label, value, bool)
    return positive_number(label, value)


def _named_workflow(label: str, name: str, table: Any, defaults: Workflow) -> Workflow:
    if not re.fullmatch(r"\w[\w-]{0,99}", name):  # it becomes part of a folder's name
        raise UsageError(f"{label}: {name!r} may hold only letters, digits, '_' and '-'")
    workflow = _workflow(f"{label}.{name}", table, defaults._replace(name=name))
    if not workflow.command:
        raise UsageError(f"{label}.{name}: `command` is missing")
    return workflow


def _workflow(label: str, table: Any, base: Workflow) -> Workflow:
    _check_keys(label, table, _WORKFLOW_KEYS)
    fields = {
        key.replace("-", "_"): _workflow_field(f"{label}.{key}", key, value, base.folder)
        for key, value in table.items()
    }
    return base._replace(**fields)


def _workflow_field(label: str, key: str, value: Any, root: str) -> Any:
    match key:
        case "command" | "shadow":
            return command_words(label, value)
        case "expect-exit":
            codes = value if isinstance(value, list) and value else [value]
            return tuple(whole_number(label, code, 0) for code in codes)
        case "expect":
            for fault in _texts(label, value):
                check_name(label, "fault", fault, get_args(Expectable))
            return tuple(value)
        case "outputs":
            return _globs(label, value, root)
        case "stdin":
            return os.path.join(root, _typed(label, value, str))
    return {name: _typed(label, text, str) for name, text in _typed(label, value, dict).items()}


def _volatile(label: str, table: Any) -> Volatile:
    _check_keys(label, table, Volatile._fields)
    fields = {key: _typed(f"{label}.{key}", value, str) for key, value in table.items()}
    entry = Volatile(**{"reason": "", **fields})
    if not entry.reason.strip():
        raise UsageError(f"{label}: each entry needs a `reason`")
    if not entry.label or bool(entry.event) + bool(entry.pointer) + bool(entry.pattern) > 1:
        raise UsageError(f"{label}: give one of `event`, `pointer` and `pattern`, or only `file`")
    if entry.pointer[:1] not in ("", "/"):
        raise UsageError(f"{label}.pointer: {entry.pointer!r} must start with '/'")
    try:
        re.compile(entry.pattern)
    except re.error as error:
        raise UsageError(f"{label}.pattern: {entry.pattern!r}: {error}") from error
    return entry


def _globs(label: str, value: object, root: str) -> tuple[str, ...]:
    from glob import escape

    return tuple(os.path.normpath(os.path.join(escape(root), p)) for p in _texts(label, value))


def _check_keys(label: str, table: object, valid: Iterable[str]) -> None:
    for key in _typed(label, table, dict):
        check_name(label, "key", key, valid)


def _texts(label: str, value: object) -> tuple[str, ...]:
    return tuple(_typed(label, item, str) for item in _typed(label, value, list))


def _typed(label: str, value: object, expected: type) -> Any:
    if not isinstance(value, expected):
        name = {dict: "a table", list: "a list", str: "text", bool: "true or false"}[expected]
        raise UsageError(f"{label}: expected {name}, not {value!r}")
    return value
