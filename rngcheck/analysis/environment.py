"""Values by path (`x`, `self.x`), in layers, so that a branch costs only what it changes."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from rngcheck.analysis.values import UNKNOWN, Value, join

# A key that starts with "?" is a fact, which holds after a branch only if it held in every arm.
Layer = dict[str, Value | None]
SEED_IS_ABSENT = "?absent"
OPTED_OUT = "?not-reproducible"
ONLY_MATCH = "?only-match"


class Environment:
    def __init__(self, outside: Callable[[str], Value | None]) -> None:
        """`outside` gives a path's value before this code assigned it."""
        self.layers: list[Layer] = [{}]
        self._outside = outside
        self._below: dict[str, dict[str, None]] = {}

    def get(self, path: str) -> Value | None:
        for layer in reversed(self.layers):
            if path in layer:
                found: Value | None = layer[path]
                return found
        return None

    def set(self, path: str, value: Value) -> None:
        self.layers[-1][path] = value
        if "." in path:
            self._below.setdefault(path.partition(".")[0], {})[path] = None

    def rebind(self, path: str, value: Value) -> None:
        """Set a path to another object, whose attributes are no longer known."""
        if "." not in path:
            for longer in self._below.pop(path, ()):
                self.layers[-1][longer] = None
        self.set(path, value)

    def assume(self, facts: Layer) -> None:
        for path, value in facts.items():
            self.set(path, value or UNKNOWN)

    def push(self) -> None:
        self.layers.append({})

    def pop(self) -> Layer:
        return self.layers.pop()

    def changes_since(self, depth: int) -> Layer:
        return {path: value for layer in self.layers[depth:] for path, value in layer.items()}

    def merge(self, arms: Sequence[Layer]) -> None:
        """Go on after branches, any one of which may have run."""
        top = self.layers[-1]
        if len(arms) == 1:
            top.update(arms[0])
            return
        seen: dict[str, list[Value | None]] = {}
        for arm in arms:
            for path, value in arm.items():
                seen.setdefault(path, []).append(value)
        for path, values in seen.items():
            if len(values) < len(arms):
                values.append(self.get(path))
            if path[0] == "?":
                top[path] = None if None in values else UNKNOWN
                continue
            known = [value for value in values if value is not None]
            if known and len(known) < len(values) and (before := self._outside(path)) is not None:
                known.append(before)
            joined = known[0] if known else None
            for value in known[1:]:
                joined = joined and join(joined, value)
            top[path] = joined
