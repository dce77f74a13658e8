"""Writing to a terminal or a pipe, so that users' text stays text."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable

Piece = tuple[str, str]  # text, and its style in rich's notation


def visible(text: str) -> str:
    """Spell out control characters, so that they cannot steer a terminal or start a line."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def wants_styles() -> bool:
    return not os.environ.get("NO_COLOR") and (
        sys.stdout.isatty() or bool(os.environ.get("FORCE_COLOR"))
    )


def print_styled(pieces: Iterable[Piece]) -> None:
    if not wants_styles():  # importing rich would be a large part of a warm run
        sys.stdout.write("".join(text for text, _ in pieces))
        return
    from rich.segment import Segment, Segments
    from rich.style import Style

    segments = [Segment(text, Style.parse(style) if style else None) for text, style in pieces]
    print_rich(Segments(segments))


def print_rich(renderable: object) -> None:
    from rich.console import Console

    console = Console()
    with console.capture() as captured:  # on a closed pipe, rich itself would exit with 1
        console.print(renderable, end="", crop=False)
    sys.stdout.write(captured.get())


def note(message: str) -> None:
    print(f"rngcheck: {visible(message)}", file=sys.stderr)
