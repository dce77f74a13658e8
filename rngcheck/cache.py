"""Keep a project's ledger between runs. It is disposable: anything unreadable is a miss."""

from __future__ import annotations

import marshal
import os
import sys
import zlib
from contextlib import suppress
from typing import Any

from rngcheck.findings import Edit, FileResult, Finding, Fix, Span, Step
from rngcheck.options import AnalysisOptions
from rngcheck.project.ledger import Ledger

FOLDER = ".rngcheck_cache"
_PACKAGE = os.path.dirname(__file__)
_CODE_FOLDERS = ("", "analysis", "catalog", "project", "rules")


def load(options: AnalysisOptions) -> Ledger:
    """Return what is cached and still true."""
    ledger = Ledger()
    with suppress(OSError, ValueError, EOFError, TypeError):
        with open(_path(options), "rb") as file:
            checksum, payload = file.read(4), file.read()
        if checksum == _checksum(payload):
            key, tables = marshal.loads(payload)
            if key == _key(options):
                vars(ledger).update(tables)
    ledger.forget_changes()
    return ledger


def save(options: AnalysisOptions, ledger: Ledger) -> None:
    ledger.pack_answers()
    payload = marshal.dumps((_key(options), vars(ledger)))
    path = _path(options)
    scratch = f"{path}.{os.getpid()}"
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(os.path.join(os.path.dirname(path), ".gitignore"), "w") as ignore:
            ignore.write("*\n")
        with open(scratch, "wb") as file:
            file.write(_checksum(payload) + payload)
        os.replace(scratch, path)
    except OSError:
        with suppress(OSError):
            os.remove(scratch)


def _path(options: AnalysisOptions) -> str:
    name = zlib.crc32(ascii((options, sys.version)).encode())
    return os.path.join(options.root, FOLDER, f"{name:08x}")


def _checksum(payload: bytes) -> bytes:
    return zlib.crc32(payload).to_bytes(4, "big")


def _key(options: AnalysisOptions) -> tuple[Any, ...]:
    """Identify the settings, the interpreter and rngcheck's own code."""
    code = 0
    for folder in (os.path.join(_PACKAGE, name) for name in _CODE_FOLDERS):
        for name in sorted(os.listdir(folder)):
            if name.endswith((".py", ".toml")):
                with open(os.path.join(folder, name), "rb") as file:
                    code = zlib.crc32(file.read(), code)
    return (tuple(options), sys.version, code)


def packed(findings: tuple[Finding, ...]) -> bytes:
    return marshal.dumps(_plain(findings)) if findings else b""


def _plain(value: Any) -> Any:
    return tuple(map(_plain, value)) if isinstance(value, tuple) else value


def recall(ledger: Ledger, path: str) -> FileResult:
    data = ledger.findings[path][0]
    return FileResult(path, tuple(map(_finding, marshal.loads(data))) if data else ())


def _finding(fields: tuple[Any, ...]) -> Finding:
    finding = Finding(*fields)
    trace = tuple(Step(path, Span(*span), label) for path, span, label in finding.trace)
    fix = finding.fix and Fix(*finding.fix)
    if fix is not None:
        fix = fix._replace(edits=tuple(Edit(Span(*span), text) for span, text in fix.edits))
    return finding._replace(span=Span(*finding.span), trace=trace, fix=fix)
