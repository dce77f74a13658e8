"""Calls that leave a seed out on purpose, because it arrives another way."""

from __future__ import annotations

from functools import lru_cache

import libcst as cst

from rngcheck.analysis.syntax import Site, Tree, called_name, descendants, last_name, path_of
from rngcheck.analysis.vocabulary import is_seed_or_generator


def is_seeded_later(site: Site) -> bool:
    """Say whether what a call makes is then handed to some code together with a seed."""
    return site.node in _handed_on_with_a_seed(site.tree)


def is_retry(site: Site) -> bool:
    """Say whether a call is for versions of its callee that refuse the seed."""
    return site.node in _retries(site.tree)


def _passes_a_seed(call: cst.Call) -> bool:
    words = [last_name(part) for arg in call.args for part in (arg.keyword, arg.value)]
    return any(map(is_seed_or_generator, words))


@lru_cache(maxsize=16)
def _handed_on_with_a_seed(tree: Tree) -> set[cst.CSTNode]:
    nodes = list(descendants(tree.root))
    handed: list[cst.CSTNode] = []
    for node in nodes:
        if type(node) is cst.Call and _passes_a_seed(node):
            handed += (node.func, getattr(node.func, "value", node.func))
            handed += [arg.value for arg in node.args]
        elif type(node) is cst.AssignTarget and is_seed_or_generator(last_name(node.target)):
            handed += [node.target.value] if type(node.target) is cst.Attribute else []
    paths = set(map(path_of, handed)) - {None}
    # Backwards through the scope, so that `a = Thing(); b = a` is followed from `b`.
    for node in nodes:
        if type(node) is cst.Assign or type(node) is cst.AnnAssign:
            targets = (
                [t.target for t in node.targets] if type(node) is cst.Assign else [node.target]
            )
            if node.value and paths.intersection(map(path_of, targets)):
                handed.append(node.value)
                paths |= {path_of(node.value)} - {None}
    for node in handed:
        if type(node) is cst.IfExp:
            handed += (node.body, node.orelse)
        elif type(node) is cst.BooleanOperation:
            handed += (node.left, node.right)
    return {node for node in handed if type(node) is cst.Call}


@lru_cache(maxsize=16)
def _retries(tree: Tree) -> set[cst.CSTNode]:
    found: set[cst.CSTNode] = set()
    for node in descendants(tree.root):
        for handler in node.handlers if type(node) is cst.Try else ():
            if last_name(handler.type) == "TypeError":
                tried = [c for c in descendants(node.body) if type(c) is cst.Call]
                names = {called_name(call) for call in tried if _passes_a_seed(call)}
                found |= {call for call in descendants(handler) if called_name(call) in names}
    return found
