"""The manual's page of rules: `python -m rngcheck.report.rules_page > docs/rules.md`."""

from __future__ import annotations

from rngcheck.policy.codes import NAMES, manual

_OPENING = """\
# Rules

<!-- Made from the rules' own text by: python -m rngcheck.report.rules_page > docs/rules.md -->

`rngcheck --explain CODE` prints each of these sections. In the examples, a comment marks each line
that is reported. Names are resolved through aliases, imports and rebinding, never by spelling.
"""


def page() -> str:
    sections = [f"## {code} {name}\n\n{manual(code)}\n" for code, name in NAMES.items()]
    return "\n".join([_OPENING, *sections])


if __name__ == "__main__":
    print(page(), end="")
