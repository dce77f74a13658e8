"""Replace functions without the program noticing, in modules that it may import later."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import update_wrapper
from importlib.machinery import ModuleSpec
from typing import Any

from .runtime import project_path

Function = Callable[..., Any]

_hooks: dict[str, list[Callable[[Any], None]]] = {}


class _Builtin:
    """Like a C function, it pickles by name and takes no `self` as a class attribute."""

    __name__: str
    __wrapped__: Function

    def __reduce__(self) -> str:
        return self.__name__

    def __repr__(self) -> str:
        return repr(self.__wrapped__)

    def __getattr__(self, name: str) -> Any:
        return getattr(vars(self).get("__wrapped__"), name)


def replace(module: Any, name: str, wrap: Callable[[Function], Function]) -> None:
    """Set a module's function to `wrap(function)`, if this platform has it."""
    if original := getattr(module, name, None):
        members = {"__call__": staticmethod(wrap(original))}
        replacement = update_wrapper(
            type(type(original).__name__, (_Builtin,), members)(), original
        )
        vars(replacement).update(__module__=module.__name__, __name__=name)
        setattr(module, name, replacement)
        for abilities in ("supports_fd", "supports_dir_fd", "supports_follow_symlinks"):
            if original in getattr(module, abilities, ()):
                getattr(module, abilities).add(replacement)


def replace_method(owner: Any, name: str, wrap: Callable[[Function], Function]) -> None:
    original = getattr(owner, name)
    setattr(owner, name, update_wrapper(wrap(original), original))


def after_import(name: str, hook: Callable[[Any], None]) -> None:
    """Importing it here would be slow, and would hide a module of the user's with that name."""
    if name in sys.modules:
        hook(sys.modules[name])
        return
    if not _hooks:
        sys.meta_path.insert(0, _Finder())
    _hooks.setdefault(name, []).append(hook)


class _Finder:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if not _hooks.get(name):
            return None
        for finder in sys.meta_path:
            if finder is not self and (spec := finder.find_spec(name, path, target)):
                if spec.loader:
                    spec.loader = _Loader(spec.loader)  # type: ignore[assignment]
                return spec
        return None


class _Loader:
    def __init__(self, loader: Any) -> None:
        self._loader = loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: Any) -> None:
        module.__spec__.loader = module.__loader__ = self._loader
        self._loader.exec_module(module)
        if not project_path(getattr(module, "__file__", None) or "<built in>"):
            for hook in _hooks[module.__name__]:
                hook(module)
