"""Settings: `[tool.rngcheck]` from the nearest pyproject.toml, with the command's flags on top."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import Any, NamedTuple

from rngcheck.errors import SourceError, UsageError
from rngcheck.options import AnalysisOptions
from rngcheck.policy import codes
from rngcheck.project.patterns import Patterns
from rngcheck.project.source import read_bytes

Table = Mapping[str, Any]

KEYS: Mapping[str, type] = {
    "select": list,
    "ignore": list,
    "per-file-ignores": dict,
    "exclude": list,
    "baseline": str,
    "strict": bool,
    "seeded-globals": bool,
    "src": list,
    "step-methods": list,
    "agent-bases": list,
    "shared-generators": list,
    "libraries": dict,
    "verify": dict,
}
_TYPE_NAMES = {list: "a list of strings", dict: "a table", str: "a string", bool: "true or false"}


class _FileIgnore(NamedTuple):
    files: Patterns
    negated: bool  # "!glob" means every other file, as in ruff
    codes: frozenset[str]

    def covers(self, path: str) -> bool:
        return self.files.covers(path) != self.negated


class Settings(NamedTuple):
    options: AnalysisOptions
    codes: frozenset[str]
    per_file_ignores: tuple[_FileIgnore, ...]
    exclude: Patterns | None
    baseline: str | None  # absolute
    verify: Table

    def codes_for(self, path: str) -> frozenset[str]:
        ignored = (entry.codes for entry in self.per_file_ignores if entry.covers(path))
        return self.codes.difference(*ignored)


class _Layer(NamedTuple):
    """Settings from one place."""

    label: str  # what stands before a key in an error
    folder: str  # what its paths are relative to
    table: Table


class Config:
    """Finds the settings for each folder. `flags` uses the keys of `[tool.rngcheck]`."""

    def __init__(
        self, flags: Table, config_arguments: tuple[str, ...] = (), *, isolated: bool = False
    ) -> None:
        self._here = os.getcwd()
        self._file_layer = _Layer("", self._here, {}) if isolated else None
        self._overrides = []
        for argument in config_arguments:
            if "=" in argument and not os.path.exists(argument):
                table = _parse_toml("--config", argument.encode(errors="surrogateescape"))
                self._overrides.append(_Layer("--config: ", self._here, table))
            elif self._file_layer:
                raise UsageError(f"--config {argument}: give one file, and not with --isolated")
            else:
                self._file_layer = _named_layer(argument, self._here)
        self._overrides.append(_Layer("--", self._here, flags))
        self._roots: dict[str, str | None] = {}
        self._settings: dict[str | None, Settings] = {}

    def for_folder(self, folder: str) -> Settings:
        root = self._root(folder)
        if root not in self._settings:
            layer = self._file_layer or self._nearest_layer(root)
            self._settings[root] = _build(root or self._here, [layer, *self._overrides])
        return self._settings[root]

    def for_file(self, path: str) -> Settings:
        return self.for_folder(os.path.dirname(path))

    def excludes(self, path: str) -> bool:
        """Tell whether a walk from the working directory skips a path. A folder ends in "/"."""
        while True:
            folder = os.path.dirname(path.rstrip(os.sep)) or os.sep
            exclude = self.for_folder(folder).exclude
            if exclude and exclude.covers(path):
                return True
            if folder == self._here or not folder.startswith(os.path.join(self._here, "")):
                return False
            path = os.path.join(folder, "")

    def _root(self, folder: str) -> str | None:
        """Return the nearest folder that holds a pyproject.toml."""
        if folder not in self._roots:
            parent = os.path.dirname(folder)
            if os.access(f"{folder}{os.sep}pyproject.toml", os.F_OK):
                self._roots[folder] = folder
            else:
                self._roots[folder] = None if parent == folder else self._root(parent)
        return self._roots[folder]

    def _nearest_layer(self, root: str | None) -> _Layer:
        """As in ruff, a pyproject.toml with no table of ours defers to the one above it."""
        if root is None:
            return _Layer("", self._here, {})
        path = os.path.relpath(os.path.join(root, "pyproject.toml"))
        layer = _tool_layer(path, root, _read_toml(path))
        parent = os.path.dirname(root)
        return layer or self._nearest_layer(None if parent == root else self._root(parent))


def _named_layer(path: str, folder: str) -> _Layer:
    document = _read_toml(path)
    bare = {} if os.path.basename(path) == "pyproject.toml" else document
    return _tool_layer(path, folder, document) or _Layer(f"{path}: ", folder, bare)


def _tool_layer(path: str, folder: str, document: Table) -> _Layer | None:
    tools = document.get("tool")
    if not isinstance(tools, dict) or "rngcheck" not in tools:
        return None
    _check_type(f"{path}: tool.rngcheck", tools["rngcheck"], dict)
    return _Layer(f"{path}: tool.rngcheck.", folder, tools["rngcheck"])


def _read_toml(path: str) -> Table:
    try:
        return _parse_toml(path, read_bytes(path))
    except SourceError as error:
        raise UsageError(f"{path}: {error}") from error


def _parse_toml(label: str, data: bytes) -> Table:
    import tomli

    try:
        return tomli.loads(data.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise UsageError(f"{label}: invalid TOML: {error}") from error


def _check_type(label: str, value: Any, expected: type) -> None:
    if not isinstance(value, expected) or (
        isinstance(value, list) and not all(isinstance(item, str) for item in value)
    ):
        raise UsageError(f"{label}: expected {_TYPE_NAMES[expected]}, not {value!r}")


def _build(root: str, layers: list[_Layer]) -> Settings:
    """Merge the layers. A later one replaces a key, but for `ignore`, which adds up."""
    options: dict[str, Any] = {}
    fields: dict[str, Any] = {"per_file_ignores": (), "exclude": None, "baseline": None}
    verify: Table = {}
    chosen = set(codes.NAMES)
    for label, folder, table in layers:
        for key, value in table.items():
            if key not in KEYS:
                raise codes.unknown(label.rstrip(".: "), "key", key, list(KEYS))
            _check_type(label + key, value, KEYS[key])
            if key == "exclude":
                fields[key] = Patterns.from_setting(label + key, folder, value) if value else None
            elif key == "per-file-ignores":
                fields["per_file_ignores"] = _per_file_ignores(label + key, folder, value)
            elif key == "baseline":
                fields[key] = os.path.normpath(os.path.join(folder, value)) if value else None
            elif key == "src":
                options[key] = _source_folders(label + key, folder, value)
            elif key == "libraries":
                options[key] = _libraries(label + key, value)
            elif key == "verify":
                verify = _checked_verify(label, root, value)
            elif key not in ("select", "ignore"):
                options[key.replace("-", "_")] = tuple(value) if KEYS[key] is list else value
        start = () if "select" in table else chosen
        chosen = codes.choose(label, start, table.get("select", []), table.get("ignore", []))
    return Settings(AnalysisOptions(root, **options), frozenset(chosen), verify=verify, **fields)


def _per_file_ignores(label: str, folder: str, table: Table) -> tuple[_FileIgnore, ...]:
    entries = []
    for glob, selectors in table.items():
        _check_type(f"{label}.{glob!r}", selectors, list)
        ignored = frozenset(code for one in selectors for code in codes.expand(label, one))
        files = Patterns.from_setting(label, folder, [glob.removeprefix("!")])
        entries.append(_FileIgnore(files, glob.startswith("!"), ignored))
    return tuple(entries)


def _source_folders(label: str, folder: str, names: list[str]) -> tuple[str, ...]:
    for name in names:
        if not os.path.isdir(os.path.join(folder, name)):
            raise UsageError(f"{label}: {name!r} is not a folder")
    return tuple(os.path.normpath(os.path.join(folder, name)) for name in names)


def _libraries(label: str, tables: Table) -> str:
    import json

    from rngcheck.catalog.schema import parse_library

    for name, table in tables.items():
        parse_library(f"{label}.{name}", table)
    return json.dumps(tables, sort_keys=True, default=str)


def _checked_verify(label: str, root: str, table: Table) -> Table:
    from rngcheck.verify.settings import parse_settings

    try:
        parse_settings(table, root)
    except UsageError as error:
        raise UsageError(f"{label.partition(': ')[0]}: {error}") from error
    return table
