"""Unique names for temporary files, which differ between runs on purpose and are then removed."""

from __future__ import annotations

from functools import lru_cache

import libcst as cst

from rngcheck.analysis.syntax import Site, called_name, descendants
from rngcheck.analysis.vocabulary import speaks_of_scratch

_WORDS = (cst.Name, cst.SimpleString, cst.FormattedStringText)
_BUILDERS = {"join", "joinpath", "format", "Path", "with_name", "with_suffix"}


def names_scratch(site: Site) -> bool:
    """Say whether a value is built into a scratch name, or is assigned or passed as one."""
    return site.node in _in_scratch_names(site.tree.root)


@lru_cache(maxsize=16)
def _in_scratch_names(root: cst.CSTNode) -> set[cst.CSTNode]:
    found: set[cst.CSTNode] = set()
    judged: set[cst.CSTNode] = set()  # inside a longer name, which has all their words
    for node in descendants(root):
        label = _label(node)
        if label is None or node in found or (label is node and node in judged):
            continue
        parts = list(descendants(label))
        words = [getattr(part, "value", "") for part in parts if type(part) in _WORDS]
        if any(map(speaks_of_scratch, words)):
            found.update(descendants(node))
        elif label is node:
            judged.update(parts)
    return found


def _label(node: cst.CSTNode) -> cst.CSTNode | None:
    """Return the code that says what a node's value is for."""
    if type(node) is cst.Assign:
        return node.targets[0].target
    if type(node) is cst.AnnAssign:
        return node.target
    if type(node) is cst.Arg:
        return node.keyword
    is_built = type(node) in (cst.FormattedString, cst.BinaryOperation)
    return node if is_built or called_name(node) in _BUILDERS else None
