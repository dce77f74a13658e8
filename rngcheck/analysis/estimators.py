"""Objects in scikit-learn's style, which draw only when fitted and are often seeded before that.

`Bagging(estimator=Tree())` clones its tree and seeds it, so `Tree()` is only a template.
"""

from __future__ import annotations

from functools import lru_cache

import libcst as cst

from rngcheck.analysis import vocabulary
from rngcheck.analysis.late_seeds import calls_behind
from rngcheck.analysis.syntax import Site, Tree, called_name, descendants, path_of
from rngcheck.project.modules import Scope


def is_template(site: Site, seed_parameter: str) -> bool:
    """Say whether a call makes an estimator that is not seen to be fitted as it stands."""
    name = called_name(site.node).lstrip("_")
    is_class = name[:1].isupper() and not vocabulary.is_splitter(name)
    if not is_class or seed_parameter != "random_state":
        return False
    if site.scope.is_class or site.node in _never_fitted(site.tree):
        return True
    is_reseeded, is_fitted = _treatment(_widest(site.scope))
    return is_reseeded or not (is_fitted or site.node in _returned(site.tree))


def is_unfitted(made: Site, call: Site) -> bool:
    """Say whether a factory only makes an estimator, and its caller fits none."""
    name = called_name(made.node)
    words = (*made.scope.block.attributes, *call.scope.block.attributes)
    is_estimator = name[:1].isupper() and not vocabulary.mentions_randomness(name)
    is_estimator = is_estimator and "sklearn" in made.scope.module.packages
    return (
        is_estimator
        and not vocabulary.is_splitter(name)
        and not any(map(vocabulary.fits_an_estimator, words))
    )


@lru_cache(maxsize=16)
def _never_fitted(tree: Tree) -> set[cst.CSTNode]:
    """`Ensemble(Tree())` seeds the trees that it makes, and `tree.tree_ = ...` fills a shell."""
    nodes = list(descendants(tree.root))
    calls = [node for node in nodes if type(node) is cst.Call]
    found: list[cst.CSTNode] = [
        a.value for call in calls if vocabulary.is_ensemble(called_name(call)) for a in call.args
    ]
    found += [node.default for node in nodes if type(node) is cst.Param and node.default]
    targets = [node.target for node in nodes if type(node) is cst.AssignTarget]
    found += [t.value for t in targets if type(t) is cst.Attribute and t.attr.value.endswith("_")]
    return calls_behind(found, nodes)


def _widest(scope: Scope) -> Scope:
    """What a method makes, the other methods of its class can get at."""
    is_method = scope.has_receiver and "classmethod" not in scope.block.decorators
    return scope.owner if scope.owner and is_method else scope


@lru_cache(maxsize=16)
def _treatment(scope: Scope) -> tuple[bool, bool]:
    """Say whether the code that gets what a scope makes reseeds estimators, and fits any."""
    everywhere = scope.module.scopes
    inside = [s for s in everywhere if scope in (s, s.owner, everywhere[0])]
    words = {word for s in inside for word in (*s.block.names, *s.block.own, *s.block.attributes)}
    # A factory's users in the same module may be what seeds it.
    users = [s for s in everywhere if scope.is_function and scope.name in s.block.names]
    wider = words.union(*(user.block.attributes for user in users))
    is_reseeded = any(map(vocabulary.reseeds_an_estimator, wider))
    return is_reseeded, any(map(vocabulary.fits_an_estimator, words))


@lru_cache(maxsize=16)
def _returned(tree: Tree) -> set[cst.CSTNode]:
    """A factory's caller fits what it gives, unless that is a table of settings."""
    nodes = list(descendants(tree.root))
    results = [node.value for node in nodes if type(node) is cst.Return and node.value]
    holders = set(map(path_of, results)) - {None}
    for node in nodes:
        if type(node) is cst.Assign and any(path_of(t.target) in holders for t in node.targets):
            results.append(node.value)
    tables = [r for r in results if isinstance(r, cst.Dict | cst.List) or called_name(r) == "dict"]
    return {node for result in set(results) - set(tables) for node in descendants(result)}
