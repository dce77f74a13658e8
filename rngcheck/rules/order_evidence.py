"""Which uses of an order RNG006 can show to matter. The rest are left to `--strict`."""

from __future__ import annotations

from rngcheck.analysis import uses
from rngcheck.analysis.element_hints import hashing_of
from rngcheck.analysis.events import OrderLeak
from rngcheck.analysis.exposure import is_internal, is_never_called
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.syntax import called_name, last_name
from rngcheck.analysis.vocabulary import Hashing

# The less is known of a set's elements, the more a use must matter to be worth a false alarm.
_SEEN: set[uses.UseKind] = {"draw", "turn", "output", "error"}
_HANDED_ON: set[uses.UseKind] = {"returned", "stored"}
_COUNTED: dict[Hashing, set[uses.UseKind]] = {
    "varying": _SEEN | _HANDED_ON | {"print"},
    "either": _SEEN,
    "": {"draw"},
    "fixed": set(),
}
_COUNTED_FOR_TEXT = _COUNTED["varying"] | {"numbering", "pick", "choice"}


def is_shown(seen: Observations, leak: OrderLeak) -> bool:
    if leak.suspected or seen.is_only_searched(leak):
        return False
    return not seen.is_in_package or (_can_vary(seen, leak) and not _stays_inside(seen, leak))


def _stays_inside(seen: Observations, leak: OrderLeak) -> bool:
    """What a package's internals return, store or assert mostly goes no further."""
    if leak.use == uses.COMPARED or (leak.calls and leak.attribute.startswith("_")):
        return True
    scope, node, kind = leak.site.scope, leak.site.node, leak.use.kind
    if kind == "error":
        return called_name(node) == "AssertionError"
    if kind == "print":
        return bool(leak.calls and leak.is_guarded)  # a callee's `if verbose:`
    is_private = (called_name(node) or last_name(node)).startswith("_") and not leak.attribute
    if is_private and kind == "stored" and scope.is_function:
        return True
    return kind in _HANDED_ON and (
        is_internal(seen.resolver, scope) or is_never_called(seen.resolver, scope)
    )


def _can_vary(seen: Observations, leak: OrderLeak) -> bool:
    """A set of numbers iterates alike on every run, and a package has many."""
    order, kind = leak.order, leak.use.kind
    is_from_afar = order.origin.scope.module is not seen.module
    if order.is_leftover or (order.nested and is_from_afar):
        return False
    if order.source != "a set":
        return kind != "pick"  # the folder mostly holds one match
    if order.elements in ("text", "shown", "given"):
        return kind in _COUNTED_FOR_TEXT
    if order.elements == "number" or (kind == "error" and leak.site.scope.is_private):
        return False
    hashing = hashing_of(seen.program, order)
    if order.elements == "object" and hashing != "fixed":
        hashing = "varying"
    return kind in _COUNTED[hashing] and bool(hashing or not order.nested)
