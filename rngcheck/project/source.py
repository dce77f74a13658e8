"""Turn a file into the Python text that is analysed."""

from __future__ import annotations

from importlib.util import decode_source
from typing import NamedTuple

from rngcheck.errors import SourceError


class Source(NamedTuple):
    text: str  # every line ends in "\n", whatever the file used


def read_source(path: str) -> Source:
    try:
        with open(path, "rb") as file:
            return Source(decode_source(file.read()))
    except OSError as error:
        raise SourceError(error.strerror or str(error)) from error
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise SourceError(f"cannot decode: {error}") from error
