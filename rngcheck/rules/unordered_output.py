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
like any set. In a package, these are left to `--strict`:

- a set that is known, named or used as one of numbers;
- a set with no sign that it holds text or objects, unless it feeds a draw. An annotation such as
  `set[str]` is a sign, and so is a name such as `column_names`;
- a set that is only returned, stored or printed, if its name fits numbers too, as `labels` does;
- a set that is not known for sure to hold text, if it is only picked from, numbered or named in
  a private function's error;
- one element picked from a listing or left by a loop, an `AssertionError`, and what a callee prints
  under a condition;
- a set somewhere inside a value from another module;
- an order that goes into `hash()` or a library's function;
- what is returned or stored by a private class, or by a private module that does not export it.

`--strict` also adds what is suspected and cannot be shown: an order passed to unknown
code, a choice made under a condition two or more calls away, keyed sorts that may tie, and sums
that may be of floats.
"""

from __future__ import annotations

from collections.abc import Iterator

import libcst as cst

from rngcheck.analysis.events import ObjectElements, OrderLeak
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.syntax import Site, called_name
from rngcheck.findings import Finding, Fix, Kind
from rngcheck.rules import fixes
from rngcheck.rules.order_evidence import is_shown
from rngcheck.rules.wording import finding, step


def check(seen: Observations) -> Iterator[Finding]:
    unsortable = {event.order.via for _, event in seen.of(ObjectElements)}
    for site, leak in _first_leaks(seen).items():
        order = leak.order
        is_pick = order.is_popped
        subject = f"`{site.code}`"
        if is_pick:
            message = f"{subject} takes an arbitrary element of {order.source}"
        elif order.nested:
            message = f"{subject} holds {order.source}, whose order {leak.use.words}"
        else:
            message = f"the order of {subject} comes from {order.source}, and it {leak.use.words}"
        if order.elements == "number":
            message += "; small ints keep their order only by an accident of CPython"
        trace = [] if order.origin is site else [step(order.origin, order.source)]
        trace.append(step(site, "its order is taken here"))
        trace += [] if leak.site is site else [step(leak.site, f"the order {leak.use.words}")]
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
        if site not in found and not is_settled and (seen.options.strict or is_shown(seen, leak)):
            found[site] = leak
    return found


def _doubt(leak: OrderLeak) -> tuple[bool, bool, bool, int]:
    is_indirect = leak.use.kind in ("test", "passed")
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
