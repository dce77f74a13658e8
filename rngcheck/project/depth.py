"""Refuse code so deep that LibCST's native parser would overflow its stack and end the process."""

from __future__ import annotations

import io
import tokenize
from contextlib import suppress

from rngcheck.errors import SourceError

# Less text than this cannot hold a chain that Python accepts and LibCST cannot survive.
ALWAYS_SHALLOW = 150_000
_LONGEST_CHAIN = 40_000
_MOST_BRACKETS = 200


def check_depth(text: str) -> None:
    chains = [0]  # for each open bracket, the tokens that lead to here with no comma between
    # The parser has better words for what the tokenizer rejects.
    with suppress(tokenize.TokenError, SyntaxError):
        for token in tokenize.generate_tokens(io.StringIO(text).readline):
            symbol = token.string if token.type == tokenize.OP else None
            if token.type == tokenize.NEWLINE or symbol in (",", ";"):
                chains[-1] = chains[-2] if len(chains) > 1 else 0
            elif symbol in (")", "]", "}") and len(chains) > 1:
                chains.pop()
            elif token.type not in (tokenize.NL, tokenize.COMMENT):
                chains[-1] += 1
                if symbol in ("(", "[", "{"):
                    chains.append(chains[-1])
            if chains[-1] > _LONGEST_CHAIN or len(chains) > _MOST_BRACKETS + 1:
                raise SourceError(f"nested too deeply to check at line {token.start[0]}")
