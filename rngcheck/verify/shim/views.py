"""A set that is walked in a chosen order, and an iterator that stands in for a listing."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

Arrange = Callable[[Iterable[Any]], Iterable[Any]]

_CHANGING = (
    *("add", "discard", "remove", "clear", "update", "difference_update", "intersection_update"),
    *("symmetric_difference_update", "__ior__", "__iand__", "__isub__", "__ixor__"),
)
_DERIVING = (
    *("copy", "union", "difference", "intersection", "symmetric_difference"),
    *("__or__", "__and__", "__sub__", "__xor__", "__ror__", "__rand__", "__rsub__", "__rxor__"),
)


class SetView:
    """Mixed into a copy of a set. Changes go to both, so a callee may keep it or empty it."""

    original: Any
    arrange: Arrange
    flagged: bool

    def __iter__(self) -> Iterator[Any]:
        return iter(self.arrange(self.original))

    def __len__(self) -> int:
        return len(self.original)

    def __contains__(self, item: object) -> bool:
        return item in self.original

    def __repr__(self) -> str:
        listed = f"{{{repr(list(self))[1:-1]}}}"
        if not self.original:
            return repr(self.original)
        return listed if type(self.original) is set else f"frozenset({listed})"

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self.original), (list(self),)


def view_of(original: Any, arrange: Arrange, flagged: bool) -> Any:
    base: Any = type(original)
    view = _view_class(base)(original)
    vars(view).update(original=original, arrange=arrange, flagged=flagged)
    return view


@cache
def _view_class(base: Any) -> Any:
    def changing(name: str) -> Callable[..., Any]:
        def change(view: Any, *args: Any) -> Any:
            result = getattr(view.original, name)(*args)
            if name in ("add", "discard"):
                getattr(set, name)(view, *args)
            else:
                set.__init__(view, view.original)
            return view if result is view.original else result

        return change

    def deriving(name: str) -> Callable[..., Any]:
        def derive(view: Any, *args: Any) -> Any:
            result = getattr(view.original, name)(*args)
            return view_of(result, view.arrange, view.flagged) if type(result) is base else result

        return derive

    def pop(view: Any) -> Any:
        item = next(iter(view)) if view.original else view.original.pop()
        view.discard(item)
        return item

    members = {name: deriving(name) for name in _DERIVING}
    if base is set:
        members |= {"pop": pop, **{name: changing(name) for name in _CHANGING}}
    return type(base.__name__, (SetView, base), {**members, "__module__": "builtins"})


class Listing:
    """Reads its source when first asked for an item. Like `os.scandir`'s, it can be closed."""

    def __init__(self, source: Iterable[Any], arrange: Arrange) -> None:
        self._source, self._arrange = source, arrange
        self._items: Iterator[Any] | None = None

    def __iter__(self) -> Listing:
        return self

    def __next__(self) -> Any:
        self._items = self._items or iter(self._arrange(self._source))
        return next(self._items)

    def __enter__(self) -> Listing:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        getattr(self._source, "close", bool)()
