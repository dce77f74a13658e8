"""The ways in which an order can be used."""

from __future__ import annotations

from typing import Literal, NamedTuple

UseKind = Literal[
    "print",
    "output",
    "key",  # of a table, by `hash()`
    "error",
    "returned",
    "stored",
    "passed",  # to code that cannot be followed
    "draw",  # it goes into a draw or a seed
    "turn",  # it shifts draws or steps from one element to another
    "numbering",
    "pick",  # of one element
    "choice",  # among several
    "test",  # it steers the code, in a way that is not followed
    "arithmetic",
]


class Use(NamedTuple):
    kind: UseKind
    template: str
    subject: str = ""  # the callee or the place that the template names

    def of(self, subject: str) -> Use:
        return self._replace(subject=subject)

    @property
    def words(self) -> str:
        """Completes "its order ..."."""
        return self.template.format(self.subject)


PRINTED = Use("print", "is printed")
WRITTEN = Use("output", "is written by `{}`")
ARCHIVED = Use("output", "is written to an archive")
HASHED = Use("key", "is hashed")
RAISED = Use("error", "shows in an exception")
RETURNED = Use("returned", "is returned")
RETURNED_BY = Use("returned", "is returned by `{}`")
STORED = Use("stored", "is stored in `{}`")
PASSED = Use("passed", "is passed to `{}`")
FEEDS_A_DRAW = Use("draw", "feeds a draw")
MAKES_A_SEED = Use("draw", "makes a seed")
DRAW_ORDER = Use("turn", "decides which element gets which draw")
STEP_ORDER = Use("turn", "decides which agent steps first")
NUMBERED = Use("numbering", "decides which element gets which number")
PICKED = Use("pick", "decides which element is picked")
UNPACKED = Use("pick", "decides what is unpacked where")
MATCHED = Use("pick", "decides which match is returned")
OVERWRITTEN = Use("choice", "decides which write comes last")
TIED = Use("choice", "decides which of the tied is picked")
TAKEN = Use("choice", "decides which elements are taken")
ITERATED = Use("test", "decides what is iterated")
COLLECTED = Use("choice", "decides what a set holds")
FIRST_ERROR = Use("choice", "decides which error comes first")
BRANCHED = Use("test", "decides a branch")
COMPARED = Use("test", "decides a comparison")
SORTED_BY_KEY = Use("arithmetic", "breaks ties in a keyed sort")
SORTED_IN = Use("arithmetic", "breaks ties in `{}`")
SUMMED = Use("arithmetic", "changes how floats round in a sum")
REDUCED = Use("arithmetic", "is the order of a reduction")
