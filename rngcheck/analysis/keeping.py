"""Keep answers about other modules between runs, so that an edited file need not pay for them.

They are kept as plain data. One that points into a tree has no such form, and is worked out again.
"""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import Any, TypeVar, cast

from rngcheck.analysis import values
from rngcheck.analysis.events import Context, Summary
from rngcheck.analysis.syntax import CALLER
from rngcheck.project.modules import Module, Modules, Scope
from rngcheck.project.symbols import External, Variable

_SCALARS = {str, int, bool, type(None)}
_RECORDS: tuple[Any, ...] = (
    *(values.Value, values.Pending, values.Instance, values.Object, values.Alias),
    *(values.Order, values.Reading, Variable, External, Context, Summary),
)
_NUMBERS = {kind: number for number, kind in enumerate(_RECORDS)}


_Method = TypeVar("_Method", bound=Callable[..., Any])


class _NotPlainError(Exception):
    pass


def kept(method: _Method) -> _Method:
    """Keep the answers of a `remembered` method whose first argument is in some module."""

    @wraps(method)
    def answer(program: Any, *key: Any) -> Any:
        modules, reliance = program.resolver.modules, program.reliance
        path = _scope_of(key[0]).module.path
        modules.files.rest_on(path)
        earlier = modules.files.answers(path)
        if not earlier and not modules.files.will_save:
            return method(program, *key)
        question = (method.__name__, _flattened(key))
        if question in earlier:
            data, files = earlier[question]
            reliance.files |= files
            return _restored(data, modules)
        found = method(program, *key)
        with suppress(_NotPlainError):
            entry = (_flattened(found), reliance.shared())
            modules.files.learned.new_answers.setdefault(path, {})[question] = entry
        return found

    return cast(_Method, answer)


def _scope_of(subject: Scope | Variable | values.Pending) -> Scope:
    definition = subject.definition if isinstance(subject, values.Pending) else subject
    return definition.owner if isinstance(definition, Variable) else definition


def _flattened(value: Any) -> Any:
    """Return a scalar as it is, and anything else as a tuple that begins with its kind."""
    kind = type(value)
    if kind is Scope:
        return ("scope", value.module.path, value.index)
    if kind is tuple or kind in _NUMBERS:
        parts = [part if type(part) in _SCALARS else part and _flattened(part) for part in value]
        return (_NUMBERS.get(kind, "tuple"), *parts)
    if kind in _SCALARS:
        return value
    if kind is Module:
        return ("module", value.path)
    if kind is dict:
        return ("dict", *map(_flattened, value.items()))
    if kind is values.Marker:
        return ("marker", value.name)
    if value is CALLER:
        return ("caller",)
    raise _NotPlainError


def _restored(data: Any, modules: Modules) -> Any:
    if type(data) is not tuple or not data:
        return data
    kind, *parts = data
    if kind == "scope":
        return modules.at(parts[0]).scopes[parts[1]]
    if kind == "module":
        return modules.at(parts[0])
    if kind == "marker":
        return values.Marker[parts[0]]
    if kind == "caller":
        return CALLER
    parts = [_restored(part, modules) for part in parts]
    if kind == "dict":
        return dict(parts)
    return tuple(parts) if kind == "tuple" else _RECORDS[kind](*parts)
