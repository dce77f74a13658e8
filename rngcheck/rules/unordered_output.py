"""The order of a set, a directory listing or finishing tasks can be seen in the output.

A set of strings iterates in another order in each process, a set of objects by their addresses,
and a directory in whatever order the file system keeps. rngcheck follows such a value through
names, attributes, containers, calls and modules, and reports the place where `sorted()` belongs.
When a set is passed to a function that iterates it, that place is the caller's argument.

The order is seen when it is printed, written, serialised, hashed or formatted; when a sequence in
that order is returned, yielded or stored; when it picks an element (`pop`, `next`, the first match,
the last write, a key that ties); and when it feeds draws or steps agents.

```python
class Ledger:
    def __init__(self):
        self.accounts = set()

    def write(self, out):
        for name in self.accounts:  # RNG006
            out.write(name)
```

Sort it, or keep a dict, which remembers the order in which it was filled:

```python
class Ledger:
    def __init__(self):
        self.accounts = set()

    def write(self, out):
        for name in sorted(self.accounts):
            out.write(name)
```

Left alone: sorting before the order is seen, membership, counting, `any`, `all`, `min`, `max`,
filling another set or a dict that is only looked up, updating each element, a set known to hold
one element, and returning the set itself.

A set of ints iterates alike on every run, by an accident of CPython. In a script it is reported
like any set. In a package it is reported where it is printed, written or hashed, feeds draws or
steps agents. A pick from a package's set needs elements that are known to be text or objects.

`--strict` adds the rest, and what is suspected and cannot be shown: an order passed to unknown
code, a choice made under a condition two or more calls away, keyed sorts that may tie, and sums
that may be of floats.
"""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from rngcheck.analysis.events import ObjectElements, OrderLeak
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.sinks import PICKS, SHIFTS_DRAWS
from rngcheck.analysis.syntax import Site, called_name, descendants, last_name, path_of
from rngcheck.analysis.vocabulary import holds_indexes
from rngcheck.findings import Finding, Fix, Kind
from rngcheck.rules import fixes
from rngcheck.rules.wording import finding, step

_DRIVING = ("is printed", "is written", "is hashed", "feeds a draw", "makes a seed", *SHIFTS_DRAWS)


def check(seen: Observations) -> Iterator[Finding]:
    unsortable = {event.order.via for _, event in seen.of(ObjectElements)}
    for site, leak in _first_leaks(seen).items():
        order = leak.order
        is_pick = order.is_popped
        subject = f"`{site.code}`"
        if is_pick:
            message = f"{subject} takes an arbitrary element of {order.source}"
        elif order.nested:
            message = f"{subject} holds {order.source}, whose order {leak.how}"
        else:
            message = f"the order of {subject} comes from {order.source}, and it {leak.how}"
        if order.elements == "number":
            message += "; small ints keep their order only by an accident of CPython"
        trace = [] if order.origin is site else [step(order.origin, order.source)]
        trace.append(step(site, "its order is taken here"))
        trace += [] if leak.site is site else [step(leak.site, f"the order {leak.how}")]
        fix = None if site in unsortable or is_pick else _fix(seen, site, leak)
        remedy = _remedy(leak, is_pick, site in unsortable)
        kind: Kind = "pick" if is_pick else "order"
        yield finding(site, "RNG006", kind, message, remedy, tuple(trace) * (len(trace) > 1), fix)


def _first_leaks(seen: Observations) -> dict[Site, OrderLeak]:
    """Return one leak for each place to mend, a proven one if there is one."""
    leaks = [leak for _, leak in seen.of(OrderLeak)]
    escaped = {leak.order.via for leak in leaks if leak.escapes}
    found: dict[Site, OrderLeak] = {}
    for leak in sorted(leaks, key=_doubt):
        site = leak.order.via
        if site is None or site.scope.module is not seen.module:
            continue
        is_followed = seen.is_followed(leak.holder, site) or seen.is_for_importers(leak.holder)
        is_settled = is_followed and site not in escaped
        is_doubtful = leak.suspected or (seen.is_in_package and _may_be_of_ints(seen, leak))
        is_doubtful = is_doubtful or seen.is_only_searched(leak)
        if not is_settled and (seen.options.strict or not is_doubtful):
            found.setdefault(site, leak)
    return found


def _may_be_of_ints(seen: Observations, leak: OrderLeak) -> bool:
    """A set of ints iterates alike on every run, so it counts only where it drives the run."""
    order = leak.order
    if order.source != "a set" or order.elements in ("text", "shown", "given"):
        return False
    if leak.how in PICKS and order.elements != "object":
        return True  # most such sets hold ints, or one element by then
    places = [site.node for site in (order.via, order.origin) if site]
    names = [last_name(node) for place in places for node in descendants(place)]
    has_ints = order.elements == "number" or any(map(holds_indexes, names))
    if isinstance(display := order.origin.node, cst.Set):
        members = [path_of(element.value) or "" for element in display.elements]
        has_ints = has_ints or all(seen.is_int_constant(order.origin.scope, m) for m in members)
    return has_ints and not leak.how.startswith(_DRIVING)


def _doubt(leak: OrderLeak) -> tuple[bool, bool, bool, int]:
    is_indirect = leak.how.startswith(("decides a", "is passed"))
    return leak.suspected, leak.holder is not None, is_indirect, leak.calls


def _remedy(leak: OrderLeak, is_pick: bool, has_objects: bool) -> str:
    if is_pick:
        return "Take `min()` of it, or keep the elements in a list or a dict."
    if leak.order.elements == "walk":
        return "Call `.sort()` on the list of subfolders at the top of the loop."
    if has_objects or leak.order.elements == "object":
        return "Sort by a key that is unique and stable, or keep the elements in a list or a dict."
    return "Wrap it in `sorted()`, or keep the elements in a list or a dict."


def _fix(seen: Observations, site: Site, leak: OrderLeak) -> Fix | None:
    order = leak.order
    if order.nested or order.elements in ("object", "walk") or leak.suspected:
        return None
    is_safe = order.elements == "text"
    if order.from_list and order.origin is site and order.elements != "given":
        return fixes.keep_first_seen(seen, site, is_safe)
    is_listing = isinstance(site.node, cst.Call) and order.source != "a set"
    if order.origin is site and is_listing and called_name(leak.site.node) == "next":
        return None  # a sorted iterator is a list, which `next` does not take
    return fixes.sort(seen, site, is_safe)
