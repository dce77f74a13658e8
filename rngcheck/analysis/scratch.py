"""Unique names for temporary files, which differ between runs on purpose and are then removed."""

from __future__ import annotations

import libcst as cst

from rngcheck.analysis.syntax import Site, called_name, code_of, descendants
from rngcheck.analysis.vocabulary import speaks_of_scratch

_BUILDERS = {"join", "joinpath", "format", "Path", "with_name", "with_suffix"}


def names_scratch(site: Site) -> bool:
    """Say whether a value is built into a scratch name, or is assigned or passed as one."""
    for node in descendants(site.tree.root):
        if isinstance(node, cst.Assign):
            label: cst.CSTNode | None = node.targets[0].target
        elif isinstance(node, cst.AnnAssign | cst.Arg):
            label = node.target if isinstance(node, cst.AnnAssign) else node.keyword
        else:
            is_built = isinstance(node, cst.FormattedString | cst.BinaryOperation)
            label = node if is_built or called_name(node) in _BUILDERS else None
        if label and site.node in descendants(node) and speaks_of_scratch(code_of(label)):
            return True
    return False
