"""Turn a file into the Python text that is analysed."""

from __future__ import annotations

from functools import partial
from importlib.util import decode_source
from itertools import islice
from typing import BinaryIO, NamedTuple

from rngcheck.errors import SourceError

NOTEBOOK_SUFFIX = ".ipynb"
_MB = 1_000_000
_CHUNK = 100_000
_LARGEST_FILE_MB = 20
_LARGEST_NOTEBOOK_MB = 500  # nearly all of it is outputs, which are not analysed


class CellLine(NamedTuple):
    """Where a line of a notebook's Python text came from."""

    cell: int  # from 1, counting cells of every type
    line: int  # from 1, in the cell
    shift: int  # characters dropped from the line's start, such as "%time "
    text: str  # as the user wrote it


class Source(NamedTuple):
    text: str  # every line ends in "\n", whatever the file used
    cell_lines: tuple[CellLine, ...] = ()  # for a notebook, one for each line of `text`


def read_source(path: str) -> Source:
    return parse_source(path, read_bytes(path))


def read_bytes(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return read_limited(path, file)
    except OSError as error:
        raise SourceError(error.strerror or str(error)) from error


def read_limited(path: str, file: BinaryIO) -> bytes:
    limit = _LARGEST_NOTEBOOK_MB if path.endswith(NOTEBOOK_SUFFIX) else _LARGEST_FILE_MB
    data = b"".join(islice(iter(partial(file.read, _CHUNK), b""), limit * _MB // _CHUNK + 1))
    if len(data) > limit * _MB:
        raise SourceError(f"over the limit of {limit} MB for one file; exclude it")
    return data


def parse_source(path: str, data: bytes) -> Source:
    try:
        if path.endswith(NOTEBOOK_SUFFIX):
            from rngcheck.project.notebook import notebook_source

            return notebook_source(data.decode("utf-8-sig"))
        return Source(decode_source(data))
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise SourceError(f"cannot decode: {error}") from error


class Sources:
    """Reads each file once for a run. Bytes that were put here stand in for the file's own."""

    def __init__(self) -> None:
        self._data: dict[str, bytes] = {}
        self._sources: dict[str, Source] = {}
        self._lines: dict[str, list[str]] = {}

    def put(self, path: str, data: bytes) -> None:
        self._data[path] = data
        self._sources.pop(path, None)
        self._lines.pop(path, None)

    def put_text(self, path: str, text: str) -> None:
        """Stand in with text that is already decoded, whatever its coding line says."""
        self.put(path, text.encode(errors="backslashreplace"))
        self._sources[path] = Source(text.replace("\r\n", "\n").replace("\r", "\n"))

    def data(self, path: str) -> bytes:
        if path not in self._data:
            self._data[path] = read_bytes(path)
        return self._data[path]

    def source(self, path: str) -> Source:
        if path not in self._sources:
            self._sources[path] = parse_source(path, self.data(path))
        return self._sources[path]

    def lines(self, path: str) -> list[str]:
        if path not in self._lines:
            # Not `splitlines`, which also splits at form feeds.
            self._lines[path] = self.source(path).text.split("\n")
        return self._lines[path]
