"""The shape of a catalog file, which is also that of `[tool.rngcheck.libraries.NAME]`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, get_args

from rngcheck.errors import UsageError

Role = Literal[
    "global-draw",  # draws from the global `state` and takes no seed
    "global-generator",  # a module or object that stands for the global `state`
    "seed",  # seeds `state` with `argument`; with no `argument`, whatever it is given
    "generator",  # makes a generator, seeded by `argument`
    "draw",  # a generator's method that draws
    "spawn",  # derives independent streams
    "shared-generator",  # an attribute that holds the world's one generator
    "library-draw",  # draws from `state`, or from fresh entropy, unless given `argument`
    "clock",  # reads the wall clock, unless given `argument`
    "stopwatch",  # measures elapsed time
    "stamp",  # writes the time into its output, unless given `argument`
    "entropy",  # differs in each process
    "identity",  # differs in each process, and is commonly a harmless key
    "secret",  # entropy that must stay unpredictable
    "set",  # returns a set; as an annotation, is one
    "sets",  # returns or yields sets
    "listing",  # returns items in an order that the file system or a scheduler picks
    "walk",  # like os.walk
    "keeps-order",  # returns its arguments' items in their order
    "ignores-order",  # returns the same for any order of its arguments' items
    "pure",  # computes a value from its arguments, and does nothing else
    "fills",  # a method that adds to its object, which keeps things in the order they came
    "view",  # an attribute or method that lists what "fills" added, in that order
    "output",  # prints, writes, serialises or hashes its arguments, to `argument` or to its object
    "log",  # diagnostics, which are not output
    "agent-base",
    "world-base",  # a class that owns the seed and the shared generator
]

Literals = Mapping[str, list[object]]
_NONE: Mapping[str, Any] = {}


class Api(NamedTuple):
    """One callable, attribute or class. An `[[api]]` table gives one for each of its `names`."""

    name: str
    role: Role
    argument: str = ""  # the keyword that carries the seed or the time
    position: int | None = None  # its place among positional arguments, `self` not counted
    state: str = ""  # "random", "numpy", "torch", or a name of the library's own
    when: Literals = _NONE  # applies only if each of these arguments is given one of these literals
    unless: Literals = (
        _NONE  # does not apply if one is given one of these, or anything not a literal
    )
    positions: Mapping[str, int] = _NONE  # places of the arguments in `when` and `unless`
    any_receiver: bool = False  # a method so distinctive that it counts on an unknown object
    receivers: tuple[str, ...] = ()  # or only on one whose expression has a name like these
    keywords: tuple[str, ...] = ()  # or only when given one of these keywords
    drawn_by: tuple[str, ...] = ()  # it only keeps a generator, for methods of these names
    anywhere: bool = False  # a seed that holds for its whole module, wherever it is called
    customary: bool = False  # a seed that programs set once, on behalf of all their modules
    if_held: bool = False  # a library draw that counts only where the caller holds a seed
    accepts: tuple[str, ...] = ()  # of `argument`: "int", "random", "numpy", "numpy-legacy"

    def __hash__(self) -> int:
        return hash(self.name)


class Library(NamedTuple):
    """What is known of one top-level package. Every name is a full dotted path."""

    apis: Mapping[str, Api] = _NONE
    aliases: Mapping[str, str] = _NONE  # another path -> the path used here
    bases: Mapping[str, str] = _NONE  # a class -> the class whose members it inherits
    types: Mapping[str, str] = _NONE  # a call or attribute -> the class of its value
    flat: bool = False  # `package.any.module.name` means the entry that ends in `.name`


_LIBRARY_KEYS = {"api": list, "aliases": dict, "bases": dict, "types": dict, "flat": bool}
_API_KEYS = {
    "role": str,
    "in": str,
    "names": list,
    "argument": str,
    "position": int,
    "state": str,
    "when": dict,
    "unless": dict,
    "positions": dict,
    "any-receiver": bool,
    "receivers": list,
    "keywords": list,
    "drawn-by": list,
    "anywhere": bool,
    "customary": bool,
    "if-held": bool,
    "accepts": list,
}


def parse_library(label: str, table: Mapping[str, Any]) -> Library:
    """Check a library's table and build it. `label` names it in errors."""
    _check_keys(label, table, _LIBRARY_KEYS)
    for key in ("aliases", "bases", "types"):
        _check_items(f"{label}.{key}", table.get(key, {}).values(), str)
    apis = {api.name: api for entry in table.get("api", []) for api in _parse_apis(label, entry)}
    return Library(apis, **{key: value for key, value in table.items() if key != "api"})


def _parse_apis(label: str, entry: Mapping[str, Any]) -> list[Api]:
    label = f"{label}.api"
    _check_keys(label, entry, _API_KEYS)
    if "role" not in entry or "names" not in entry:
        raise UsageError(f"{label}: each entry needs `role` and `names`")
    if entry["role"] not in get_args(Role):
        raise _unknown(label, "role", entry["role"], get_args(Role))
    _check_items(f"{label}.names", entry["names"], str)
    _check_items(f"{label}.positions", entry.get("positions", {}).values(), int)
    for key in ("when", "unless"):
        _check_items(f"{label}.{key}", entry.get(key, {}).values(), list)
    fields = {key.replace("-", "_"): entry[key] for key in entry if key not in ("in", "names")}
    for key in ("accepts", "receivers", "keywords", "drawn_by"):
        fields[key] = tuple(fields.get(key, ()))
        _check_items(f"{label}.{key}", fields[key], str)
    prefix = f"{entry['in']}." if "in" in entry else ""
    return [Api(prefix + name, **fields) for name in entry["names"]]


def _check_keys(label: str, table: object, types: Mapping[str, type]) -> None:
    if not isinstance(table, dict):
        raise UsageError(f"{label}: expected a table")
    for key, value in table.items():
        if key not in types:
            raise _unknown(label, "key", key, types)
        _check_items(f"{label}.{key}", [value], types[key])


def _check_items(label: str, values: Any, expected: type) -> None:
    for value in values:
        if not isinstance(value, expected):
            raise UsageError(f"{label}: expected {expected.__name__}, not {value!r}")


def _unknown(label: str, what: str, given: str, valid: Any) -> UsageError:
    from difflib import get_close_matches

    nearest = get_close_matches(given, list(valid), n=1, cutoff=0)[0]
    return UsageError(f"{label}: unknown {what} {given!r}; the nearest is {nearest!r}")
