"""Where a scope stands in its package: who can get at its results, and who else may seed it."""

from __future__ import annotations

import sys
from functools import lru_cache

from rngcheck.analysis.syntax import Site, Tree, descendants, last_name
from rngcheck.analysis.vocabulary import is_seed_or_generator, measures_cost
from rngcheck.project.modules import Module, Scope
from rngcheck.project.symbols import External, Resolver


def is_internal(resolver: Resolver, scope: Scope) -> bool:
    """Say whether a scope is in a private class, or in a private module that keeps it to itself."""
    if scope.parent is None:
        return False  # a module's constants are there for other modules to use
    outermost = scope
    while outermost.parent is not None and outermost.parent.parent is not None:
        outermost = outermost.parent
    if outermost.is_class and outermost.is_private:
        return all(heir.is_private for heir in resolver.subclasses(outermost))
    names = resolver.modules.dotted_name(scope.module).split(".")
    public = next((i for i, name in enumerate(names) if name.startswith("_")), 0)
    if not public or names[public] == "__main__":
        return False
    levels = range(len(names) - public + scope.module.is_package, len(names) + 1)
    packages = [resolver.modules.imported(scope.module, level, "") for level in levels]
    return not any(p and outermost in resolver.member(p, outermost.name) for p in packages)


def is_never_called(resolver: Resolver, scope: Scope) -> bool:
    """Say whether a private method is neither named in its module nor an override."""
    if scope.owner is None or not scope.is_private or scope.block.decorators:
        return False
    return scope.name not in scope.module.scopes[0].members_named and not resolver.inherited(
        scope.owner, scope.name
    )


def is_trial_run(site: Site) -> bool:
    """Say whether code in a library's module only tries it out, and names no seed."""
    scope = site.scope
    block, scopes = scope.block, scope.module.scopes
    if scope is scopes[0]:
        is_driver = "__name__" in block.names and any(other.is_class for other in scopes)
    else:
        is_driver = scope.is_function and scope.is_private and not block.parameters
        is_driver = is_driver and not (block.returns or block.globals or scope.owner)
    return is_driver and not _names_a_seed(site.tree)


def is_benchmark(module: Module) -> bool:
    """Say whether a module measures time or memory, for which any random values will do."""
    body = module.scopes[0]
    return any(map(measures_cost, (*body.block.imports, *body.members_named)))


@lru_cache(maxsize=16)
def _names_a_seed(tree: Tree) -> bool:
    """Keywords count too, and an outline has none."""
    return any(is_seed_or_generator(last_name(node)) for node in descendants(tree.root))


def has_unknown_base(resolver: Resolver, scope: Scope) -> bool:
    """Say whether a method's class builds on a library that the catalog does not describe."""
    bases = resolver.lineage(scope.owner) if scope.owner else ()
    packages = {base.path.partition(".")[0] for base in bases if isinstance(base, External)}
    return not all(map(resolver.catalog.is_library, packages - sys.stdlib_module_names))
