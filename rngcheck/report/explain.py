"""`--explain`: a rule's manual page."""

from __future__ import annotations

from rngcheck.policy import codes
from rngcheck.report.terminal import print_rich, wants_styles


def print_manual(selector: str) -> None:
    chosen = codes.expand("--explain", selector if "-" in selector else selector.upper())
    text = "\n\n".join(f"# {code} {codes.NAMES[code]}\n\n{codes.manual(code)}" for code in chosen)
    if wants_styles():
        from rich.markdown import Markdown

        print_rich(Markdown(text))
    else:
        print(text)
