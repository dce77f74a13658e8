"""Check the catalog against the installed libraries. Unlike the linter, this imports them."""

from __future__ import annotations

import argparse
import contextlib
import importlib.util
import inspect
import pkgutil
import re
import sys
import warnings
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from rngcheck.catalog import Catalog, bundled, bundled_names
from rngcheck.catalog.schema import Api, Library

_SEED_ARGUMENTS = {"seed", "rng", "random", "random_state", "generator"}
_OPAQUE = object()  # exists, but only an instance would show what it is

# The catalog describes the newest Python, and an older one cannot confirm these.
_ADDED_IN = {
    "pathlib.Path.walk": (3, 12),
    "random.Random.binomialvariate": (3, 12),
    "random.binomialvariate": (3, 12),
    "uuid.uuid6": (3, 14),
    "uuid.uuid7": (3, 14),
    "uuid.uuid8": (3, 14),
}


def mismatches(library: Library) -> Iterator[str]:
    """Say where a library's entries disagree with what is installed."""
    tables = (library.aliases, library.bases, library.types)
    paths = {*library.apis, *(path for table in tables for pair in table.items() for path in pair)}
    found = {}
    # An alias may be a path of an older release, so only its target has to exist.
    for path in sorted(paths - library.aliases.keys()):
        try:
            found[path] = _locate(path)
        except LookupError:
            yield f"{path}: not found"
    for path, base in library.bases.items():
        child, parent = found.get(path), found.get(base)
        if isinstance(child, type) and isinstance(parent, type) and not issubclass(child, parent):
            yield f"{path}: does not inherit from {base}"
    for path, api in library.apis.items():
        if path in found:
            yield from (f"{path}: {fault}" for fault in _argument_faults(api, found[path]))


def unlisted(package: str, catalog: Catalog) -> list[str]:
    """Return the public callables that take a seed and have no entry under any of their paths."""
    paths: dict[int, list[str]] = {}
    for path, value in list(_public_members(importlib.import_module(package), package, depth=3)):
        if _SEED_ARGUMENTS & _parameters(value).keys():
            paths.setdefault(id(value), []).append(path)
    return sorted(
        min(names, key=len)
        for names in paths.values()
        if not any(catalog.api(catalog.resolve(name)) for name in names)
    )


def _locate(path: str) -> object:
    """Return what a path names, or raise LookupError."""
    if not _is_installed(path.partition(".")[0]):
        return _OPAQUE  # a type from another library
    if sys.version_info < _ADDED_IN.get(path, ()):
        return _OPAQUE
    path = path.removesuffix(".*")
    try:
        return pkgutil.resolve_name(path)
    except ImportError:
        return _OPAQUE
    except AttributeError:
        owner_path, _, name = path.rpartition(".")
    if _needs_missing_extra(path):
        return _OPAQUE
    owner = _locate(owner_path)
    if owner is _OPAQUE or isinstance(owner, property):
        return _OPAQUE
    if isinstance(owner, type):
        if _declares(owner, name):
            return _OPAQUE
        if hasattr(owner, "__getattr__"):
            with contextlib.suppress(AttributeError, TypeError):
                return getattr(owner(), name)
    raise LookupError(path)


def _is_installed(package: str) -> bool:
    return importlib.util.find_spec(package) is not None


def _needs_missing_extra(path: str) -> bool:
    """Whether the path is a real module that cannot load without an optional dependency."""
    try:
        importlib.import_module(path)
    except ImportError as error:
        return not f"{path}.".startswith(f"{error.name}.")
    return False


def _declares(owner: type, name: str) -> bool:
    """Whether the class annotates or assigns an instance attribute of this name."""
    for ancestor in owner.__mro__:
        with contextlib.suppress(OSError, TypeError):
            if re.search(rf"\bself\.{name}\b|^    {name}:", inspect.getsource(ancestor), re.M):
                return True
    return False


def _parameters(value: Any) -> dict[str, inspect.Parameter]:
    try:
        parameters = inspect.signature(value).parameters
    except (TypeError, ValueError):
        return {}
    return {name: parameters[name] for name in parameters if name != "self"}


def _argument_faults(api: Api, value: object) -> Iterator[str]:
    if value is _OPAQUE:
        return
    parameters = _parameters(value)
    positional = [name for name, p in parameters.items() if p.kind <= p.POSITIONAL_OR_KEYWORD]
    is_open = not parameters or any(p.kind is p.VAR_KEYWORD for p in parameters.values())
    places = {name: api.positions.get(name) for name in (*api.when, *api.unless)}
    if api.argument:
        places[api.argument] = api.position
    for name, place in places.items():
        if name in parameters:
            actual = positional.index(name) if name in positional else None
            if place != actual:
                yield f"`{name}` is {_describe(actual)}, not {_describe(place)}"
        elif place is not None and place < len(positional):
            yield f"position {place} is `{positional[place]}`, not `{name}`"
        elif not is_open or (place is None and name not in (inspect.getdoc(value) or name)):
            # Compiled code and `**kwargs` hide their keywords, which leaves only the docstring.
            yield f"takes no `{name}`"


def _describe(place: int | None) -> str:
    return "keyword-only" if place is None else f"at position {place}"


def _public_members(owner: object, path: str, depth: int) -> Iterator[tuple[str, object]]:
    package = path.partition(".")[0]
    names = vars(owner) if isinstance(owner, type) else getattr(owner, "__all__", dir(owner))
    for name in [name for name in names if not name.startswith("_")]:
        try:
            value = getattr(owner, name)
        except (AttributeError, ImportError):
            continue
        is_module = isinstance(value, ModuleType)
        home = str(getattr(value, "__name__" if is_module else "__module__", ""))
        if home.partition(".")[0] != package:
            continue
        if not is_module:
            yield f"{path}.{name}", value
        if depth > 1 and (is_module or isinstance(value, type)):
            yield from _public_members(value, f"{path}.{name}", depth - 1)


def main(argv: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m rngcheck.catalog.check", description=__doc__)
    parser.add_argument("libraries", nargs="*", metavar="LIBRARY", help="default: all of them")
    names = parser.parse_args(argv).libraries or bundled_names()
    if unknown := [name for name in names if name not in bundled_names()]:
        parser.error(f"no catalog for {unknown[0]}; choose from {', '.join(bundled_names())}")
    failed = False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # deprecated names warn when they are touched
        for name in names:
            failed |= _report(name)
    return int(failed)


def _report(name: str) -> bool:
    if name != "stdlib" and not _is_installed(name):
        print(f"{name}: not installed")
        return False
    library = bundled(name)
    faults = list(mismatches(library))
    if name == "stdlib":
        version, gaps = sys.version.split()[0], []
    else:
        module = importlib.import_module(name)
        version = getattr(module, "__version__", None) or getattr(module, "VERSION", "")
        gaps = unlisted(name, Catalog())
    print(f"{name} {version}: {len(library.apis)} entries, {len(faults)} wrong")
    for fault in faults:
        print(f"  wrong: {fault}")
    for path in gaps:
        print(f"  takes a seed, has no entry: {path}")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
