"""What a generated program is made of: a source, some steps and an ending.

In a part's code `$x` is the value it gets and `$y` the one it gives. Every other `$name` is the
part's own. Definitions come before a line of `---`, and go at the top of the module.
"""

from typing import NamedTuple

# The shapes of a value. All but the last yield distinct strings when iterated.
SET, LIST, ITERATOR, DICT, SCALAR = "set", "list", "iterator", "dict", "scalar"
COLLECTION = (SET, LIST, ITERATOR, DICT)
REUSABLE = (SET, LIST, DICT)
ANY = (*COLLECTION, SCALAR)

# What a part does about the order.
KEEPS = "keeps"
PUBLISHES = "publishes"  # returned in public or stored on an object: output, unless it is a set
SHOWS = "shows"
SORTS = "sorts"
FORGETS = "forgets"  # reduces, or fills a set


class Part(NamedTuple):
    code: str
    takes: tuple = ANY
    gives: str | None = None  # None is the shape that it took
    effect: str = KEEPS
    rule: str | None = None  # for a source, the code to report if it makes the output vary


def parts(*codes, **fields):
    return [Part(code, **fields) for code in codes]


def values(*expressions, **fields):
    return parts(*(f"$y = {expression}" for expression in expressions), **fields)
