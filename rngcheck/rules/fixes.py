"""Edits that mend a finding. Each one inserts or replaces at LibCST nodes, and touches no more."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis.events import GlobalDraw, HeldSeed
from rngcheck.analysis.observations import Observations
from rngcheck.analysis.seeds import FAMILIES
from rngcheck.analysis.syntax import Site
from rngcheck.findings import Edit, Fix, Span
from rngcheck.project.symbols import External


def _before(span: Span, text: str) -> Edit:
    return Edit(Span(span.line, span.column, span.line, span.column), text)


def _after(span: Span, text: str, back: int = 0) -> Edit:
    column = span.end_column - back
    return Edit(Span(span.end_line, column, span.end_line, column), text)


def _is_builtin(seen: Observations, site: Site, name: str) -> bool:
    meaning = seen.resolver.lookup(site.scope, name)
    return meaning == (External(f"builtins.{name}"),) and name not in site.scope.binds


def sort(seen: Observations, site: Site, safe: bool) -> Fix | None:
    if not _is_builtin(seen, site, "sorted"):
        return None
    return Fix("Sort it", (_before(site.span, "sorted("), _after(site.span, ")")), safe)


def keep_first_seen(seen: Observations, site: Site, safe: bool) -> Fix | None:
    if not isinstance(site.node, cst.Call) or not _is_builtin(seen, site, "dict"):
        return None
    edit = Edit(site.tree.span(site.node.func), "dict.fromkeys")
    return Fix("Drop duplicates and keep the order", (edit,), safe)


def use_held_generator(seen: Observations, draw: GlobalDraw) -> Fix | None:
    """Send a global draw to a generator at hand that has the same method."""
    node, method = draw.site.node, draw.api.name.rpartition(".")[2]
    if not isinstance(node, cst.Call) or draw.api.role != "global-draw":
        return None
    for held in draw.held:
        kinds = [kind for kind, family in FAMILIES.items() if family == held.family]
        same = held.family.startswith(draw.api.state) and kinds
        if same and seen.catalog.api(f"{kinds[0]}.{method}"):
            edit = Edit(draw.site.tree.span(node.func), f"{held.expression}.{method}")
            safe = held.is_safe and not seen.seeds_somewhere(draw.api.state)
            return Fix(f"Draw from `{held.expression}`", (edit,), safe)
    return None


def pass_seed(site: Site, keyword: str, held: HeldSeed | None, safe: bool = True) -> Fix | None:
    call = site.node
    if held is None or not keyword or not isinstance(call, cst.Call):
        return None
    if any(arg.keyword and arg.keyword.value == keyword for arg in call.args):
        return None
    text = f"{keyword}={held.expression}"
    if not call.args:
        edit = _after(site.span, text, back=1)
    elif isinstance(last := call.args[-1].value, cst.GeneratorExp) and not last.lpar:
        return None
    else:
        edit = _after(site.tree.span(call.args[-1]), f", {text}")
    return Fix(f"Pass `{text}`", (edit,), safe and held.is_safe)
