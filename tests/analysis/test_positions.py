"""Positions leans on a private part of LibCST, so hold it to the public provider."""

import argparse
from pathlib import Path

import libcst as cst
from libcst.metadata import MetadataWrapper, PositionProvider

from rngcheck.analysis.positions import Positions


def test_every_expression_stands_where_libcst_says():
    text = Path(argparse.__file__).read_text("utf-8") + "é = f'{'🎲'!r} {(x)}', (\n\t1)\n"
    wrapper = MetadataWrapper(cst.parse_module(text))
    positions = Positions(wrapper.module)
    ranges = wrapper.resolve(PositionProvider)
    expressions = [node for node in ranges if isinstance(node, cst.BaseExpression)]
    assert len(expressions) > 5000
    for node in expressions:
        ends = (ranges[node].start, ranges[node].end)
        assert positions.of(node) == [(end.line - 1, end.column) for end in ends]
