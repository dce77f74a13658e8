"""Calls that leave a seed out on purpose, because it arrives another way or is not needed."""

from __future__ import annotations

from functools import lru_cache

import libcst as cst

from rngcheck.analysis.program import Program
from rngcheck.analysis.syntax import Site, Tree, called_name, descendants, last_name, path_of, spine
from rngcheck.analysis.vocabulary import is_seed_or_generator


def is_seeded_later(site: Site) -> bool:
    """Say whether what a call makes is then handed to some code together with a seed."""
    return site.node in _handed_on_with_a_seed(site.tree)


def is_candidate(site: Site) -> bool:
    """Say whether an object is made in a list of options, of which few ever draw."""
    return site.node in _listed(site.tree)


def is_only_kept(program: Program, site: Site) -> bool:
    """Say whether an object goes into an attribute on which its class calls no method."""
    owner, name = site.scope.owner, _attributes(site.tree).get(site.node)
    if owner is None or name is None:
        return False
    users = [m for same in owner.children.values() for m in same if name in m.block.own]
    return not any(name in _receivers(program.tree(user)) for user in users)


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
    return calls_behind(handed, nodes)


def calls_behind(expressions: list[cst.CSTNode], nodes: list[cst.CSTNode]) -> set[cst.CSTNode]:
    """Return the calls, among a scope's nodes, whose results these expressions may stand for."""
    handed = list(expressions)
    paths = set(map(path_of, handed)) - {None}
    # Backwards through the scope, so that `a = Thing(); b = a` is followed from `b`.
    for node in nodes:
        value = getattr(node, "value", None)
        if value and paths.intersection(map(path_of, _targets(node))):
            handed.append(value)
            paths |= {path_of(value)} - {None}
    for node in handed:
        if type(node) is cst.IfExp:
            handed += (node.body, node.orelse)
        elif type(node) is cst.BooleanOperation:
            handed += (node.left, node.right)
    return {node for node in handed if type(node) is cst.Call}


def _targets(node: cst.CSTNode) -> list[cst.CSTNode]:
    if isinstance(node, cst.Assign):
        return [each.target for each in node.targets]
    return [node.target] if isinstance(node, cst.AnnAssign) else []


@lru_cache(maxsize=16)
def _attributes(tree: Tree) -> dict[cst.CSTNode, str]:
    pairs = [(n, target) for n in descendants(tree.root) for target in _targets(n)]
    return {getattr(n, "value", n): t.attr.value for n, t in pairs if isinstance(t, cst.Attribute)}


@lru_cache(maxsize=16)
def _receivers(tree: Tree) -> set[str]:
    """Return the names along everything that a scope calls."""
    return {n for node in descendants(tree.root) if type(node) is cst.Call for n in spine(node)}


@lru_cache(maxsize=16)
def _listed(tree: Tree) -> set[cst.CSTNode]:
    tables = [node for node in descendants(tree.root) if isinstance(node, cst.List | cst.Dict)]
    return {each.value for table in tables if len(table.elements) > 1 for each in table.elements}


@lru_cache(maxsize=16)
def _retries(tree: Tree) -> set[cst.CSTNode]:
    found: set[cst.CSTNode] = set()
    for node in (node for node in descendants(tree.root) if isinstance(node, cst.Try)):
        for handler in node.handlers:
            if last_name(handler.type) == "TypeError":
                tried = [c for c in descendants(node.body) if type(c) is cst.Call]
                names = {called_name(call) for call in tried if _passes_a_seed(call)}
                found |= {call for call in descendants(handler) if called_name(call) in names}
    return found
