"""Objects in scikit-learn's style, which draw only when fitted and are often seeded before that.

`Bagging(estimator=Tree())` clones its tree and seeds it, so `Tree()` is only a template.
"""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis import vocabulary
from rngcheck.analysis.syntax import Site, called_name, descendants, path_of
from rngcheck.project.modules import Scope


def is_template(site: Site, seed_parameter: str) -> bool:
    """Say whether a call makes an estimator that is not seen to be fitted as it stands."""
    name = called_name(site.node).lstrip("_")
    is_class = name[:1].isupper() and not vocabulary.is_splitter(name)
    if not is_class or seed_parameter != "random_state":
        return False
    if _is_given_to_an_ensemble(site):
        return True
    code = _code_around(site.scope)
    words = {word for s in code for word in (*s.block.names, *s.block.own, *s.block.attributes)}
    # A factory's users in the same module may be what seeds it.
    users = [s.block for s in site.scope.module.scopes if site.scope.name in s.block.names]
    if any(map(vocabulary.reseeds_an_estimator, words.union(*(b.attributes for b in users)))):
        return True
    return not any(map(vocabulary.fits_an_estimator, words)) and not _is_returned(site)


def _is_given_to_an_ensemble(site: Site) -> bool:
    """`Ensemble(Tree())` seeds the trees that it makes."""
    calls = [node for node in descendants(site.tree.root) if type(node) is cst.Call]
    outer = [call for call in calls if any(arg.value is site.node for arg in call.args)]
    return any(vocabulary.is_ensemble(called_name(call)) for call in outer)


def _code_around(scope: Scope) -> list[Scope]:
    """Return the scopes that can get at what one scope makes."""
    if scope.parent is None:
        return scope.module.scopes
    if scope.owner is None or not scope.has_receiver or "classmethod" in scope.block.decorators:
        return [scope]
    return [method for same in scope.owner.children.values() for method in same]


def _is_returned(site: Site) -> bool:
    """A factory's caller fits what it gives, unless that is a table of settings."""
    holders = set()
    nodes = list(descendants(site.tree.root))
    for node in nodes:
        if isinstance(node, cst.Assign) and _wraps(node.value, site.node):
            holders |= {path_of(target.target) for target in node.targets} - {None}
    results = [node.value for node in nodes if isinstance(node, cst.Return) and node.value]
    return any(path_of(result) in holders or _wraps(result, site.node) for result in results)


def _wraps(whole: cst.CSTNode, part: cst.CSTNode) -> bool:
    if isinstance(whole, cst.Dict | cst.List) or called_name(whole) == "dict":
        return False
    return any(node is part for node in descendants(whole))
