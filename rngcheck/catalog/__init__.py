"""What rngcheck knows about libraries: one TOML file for each, loaded on first use."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Iterable
from functools import cache, cached_property

import tomli

from rngcheck.catalog.schema import Api, Library, parse_library

_FOLDER = os.path.dirname(__file__)


@cache
def bundled_names() -> tuple[str, ...]:
    return tuple(name[:-5] for name in sorted(os.listdir(_FOLDER)) if name.endswith(".toml"))


@cache
def bundled(name: str) -> Library:
    with open(os.path.join(_FOLDER, f"{name}.toml"), "rb") as file:
        return parse_library(name, tomli.load(file))


class Entries:
    """One library's entries, bundled and the user's, indexed for look-up by path."""

    def __init__(self, parts: list[Library]) -> None:
        self.apis = {name: api for part in parts for name, api in part.apis.items()}
        self.aliases = {name: to for part in parts for name, to in part.aliases.items()}
        self.bases = {name: to for part in parts for name, to in part.bases.items()}
        self.types = {name: to for part in parts for name, to in part.types.items()}
        self.flat = any(part.flat for part in parts)

    @cached_property
    def children(self) -> dict[str, set[str]]:
        """Each known path, with the names that are known directly below it."""
        below: dict[str, set[str]] = {}
        for path in (*self.apis, *self.aliases, *self.bases, *self.types, *self.types.values()):
            below.setdefault(path, set())
            while "." in path:
                path, _, name = path.rpartition(".")
                below.setdefault(path, set()).add(name)
        return below

    @cached_property
    def by_last_name(self) -> dict[str, str]:
        """The entries that a flat library also offers from other modules: no class members."""
        paths = (*self.apis, *self.bases, *self.types)
        return {p.rpartition(".")[2]: p for p in paths if not self.is_class(p.rpartition(".")[0])}

    def is_class(self, path: str) -> bool:
        return path in self.bases or path.rpartition(".")[2][:1].isupper() or path in self._typed

    @cached_property
    def _typed(self) -> set[str]:
        return {*self.types.values(), *self.bases.values()}


class Catalog:
    def __init__(self, user_libraries: str = "{}") -> None:
        tables = json.loads(user_libraries)
        self._user = {name: parse_library(f"libraries.{name}", tables[name]) for name in tables}
        self._entries: dict[str, Entries] = {}
        self._members: dict[tuple[str, str], str] = {}
        self._member_names: dict[str, frozenset[str]] = {}
        self._methods: dict[tuple[str, ...], dict[str, list[Api]]] = {}

    def entries(self, path: str) -> Entries:
        package = path.partition(".")[0]
        if package not in self._entries:
            is_standard = package in sys.stdlib_module_names or package == "typing_extensions"
            name = "stdlib" if is_standard else package
            if name not in self._entries:
                parts = [bundled(name)] if name in bundled_names() else []
                parts += [self._user[name]] if name in self._user else []
                self._entries[name] = Entries(parts)
            self._entries[package] = self._entries[name]
        return self._entries[package]

    def api(self, path: str) -> Api | None:
        return self.entries(path).apis.get(path)

    def knows(self, path: str) -> bool:
        return path in self.entries(path).children

    def may_lead_somewhere(self, path: str) -> bool:
        """Say whether the path is known, or may be a module on the way to something known."""
        entries = self.entries(path)
        return path in entries.children or (entries.flat and path.islower())

    def has_members(self, path: str) -> bool:
        entries = self.entries(path)
        return bool(entries.children.get(path)) or path in entries.bases or self._is_flat(path)

    def _is_flat(self, path: str) -> bool:
        entries = self.entries(path)
        return entries.flat and path not in entries.apis and not entries.is_class(path)

    def known_members(self, path: str, names: Iterable[str]) -> list[str]:
        if path not in self._member_names:
            below = [self.entries(owner).children.get(owner, ()) for owner in self.lineage(path)]
            flat = self.entries(path).by_last_name if self._is_flat(path) else ()
            self._member_names[path] = frozenset(flat).union(*below)
        known = self._member_names[path]
        wanted = names if "*" in known else filter(known.__contains__, names)
        return (
            list(filter(self.knows, (self.member(path, name) for name in wanted))) if known else []
        )

    def is_class(self, path: str) -> bool:
        entries = self.entries(path)
        return path in entries.children and entries.is_class(path)

    def is_library(self, package: str) -> bool:
        return package in bundled_names() or package in self._user

    def distinctive_methods(self, packages: tuple[str, ...]) -> dict[str, list[Api]]:
        """Return the methods that count on an unknown object in a module with these imports."""
        aliased = [self.resolve(package) for package in packages if self.is_library(package)]
        packages = tuple(sorted(set(aliased)))
        if packages not in self._methods:
            self._methods[packages] = {}
            for package in ("stdlib", *packages):
                entries = self.entries(package)
                for api in entries.apis.values():
                    if api.any_receiver or api.receivers or api.keywords:
                        name = api.name.rpartition(".")[2]
                        self._methods[packages].setdefault(name, []).append(api)
        return self._methods[packages]

    def type_of(self, path: str) -> str | None:
        return self.entries(path).types.get(path)

    def lineage(self, path: str) -> list[str]:
        """Return a class and the classes that it inherits from, nearest first."""
        found = [path]
        while (base := self.entries(found[-1]).bases.get(found[-1])) and base not in found:
            found.append(base)
        return found

    def member(self, path: str, name: str) -> str:
        """Return the path under which `path.name` is known, following aliases and bases."""
        if (path, name) not in self._members:
            self._members[path, name] = self._find_member(path, name)
        return self._members[path, name]

    def resolve(self, dotted: str) -> str:
        path, *names = dotted.split(".")
        path = self.entries(path).aliases.get(path, path)
        for name in names:
            path = self.member(path, name)
        return path

    def _find_member(self, path: str, name: str) -> str:
        for wanted in (name, "*") if name[:1] != "_" else (name,):
            for owner in self.lineage(path):
                entries, member = self.entries(owner), f"{owner}.{wanted}"
                if member in entries.children:
                    return entries.aliases.get(member, member)
        entries = self.entries(path)
        if entries.flat and not entries.is_class(path) and name in entries.by_last_name:
            return entries.by_last_name[name]
        return f"{path}.{name}"
