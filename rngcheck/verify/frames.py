"""Cut a run's output into frames, and compare them."""

from __future__ import annotations

import os
from array import array
from collections.abc import Iterable, Iterator, Mapping
from hashlib import blake2b
from itertools import zip_longest
from typing import NamedTuple

from rngcheck.verify.volatile import Allowlist

STDOUT = "<stdout>"
# These two are compared like output, but a run that has nothing else has produced nothing.
FILE_NAMES = "<files written>"
EXIT_CODE = "<exit code>"

_SNIFFED_BYTES = 8192
_CHUNK = 1 << 20

Position = tuple[str, int]  # a stream, and a frame's index in it


class Frame(NamedTuple):
    line: int  # 0 for a whole binary file
    text: str


class Difference(NamedTuple):
    position: Position
    baseline: int | None  # checksums; None where a run has no such frame
    observed: int | None


class Output:
    """Only checksums stay in memory. A frame's text is read again when it is needed."""

    def __init__(
        self,
        files: Mapping[str, str],
        events: Mapping[str, list[str]],
        allowlist: Allowlist,
        *,
        pytest: bool,
    ) -> None:
        """Each stream is either a path in `files`, or a list of lines in `events`."""
        self._events, self._pytest = events, pytest
        self._uncounted = Allowlist(allowlist.entries)
        self.paths: dict[str, str] = {}
        for name, path in files.items():
            # A pattern may hide a timestamp in a file's name, as it does in the text.
            masked = self._uncounted.mask(name, self._uncounted.for_stream(name)) or name
            self.paths[name if masked in self.paths else masked] = path
        self.checksums = {
            stream: array("Q", (checksum(frame.text) for frame in self._frames(stream, allowlist)))
            for stream in (*self.paths, *events)
        }
        self.frames = sum(len(self.checksums[stream]) for stream in self.paths)
        whole = blake2b(digest_size=16)
        for stream, sums in self.checksums.items():
            whole.update(f"{stream!a} {len(sums)}".encode() + sums.tobytes())
        self.digest = whole.hexdigest()

    def read(self, positions: Iterable[Position]) -> dict[Position, Frame]:
        wanted = set(positions)
        return {
            (stream, index): frame
            for stream in sorted(self.checksums.keys() & {stream for stream, _ in wanted})
            for index, frame in enumerate(self._frames(stream, self._uncounted))
            if (stream, index) in wanted
        }

    def index_of(self, position: Position) -> int:
        """Number frames through the whole run: stdout first, then each file by name."""
        streams = list(self.checksums)
        before = streams[: streams.index(position[0])] if position[0] in streams else streams
        return sum(len(self.checksums[stream]) for stream in before) + position[1]

    def differences(self, other: Output) -> Iterator[Difference]:
        for stream in {**self.checksums, **other.checksums}:
            ours, theirs = self.checksums.get(stream, ()), other.checksums.get(stream, ())
            if ours != theirs:
                for index, (baseline, observed) in enumerate(zip_longest(ours, theirs)):
                    if baseline != observed:
                        yield Difference((stream, index), baseline, observed)

    def _frames(self, stream: str, allowlist: Allowlist) -> Iterator[Frame]:
        path = self.paths.get(stream, "")
        if path and stream != STDOUT and _is_binary(path):
            yield Frame(0, _describe_binary(path))
            return
        entries = allowlist.for_stream(stream, pytest=self._pytest and stream == STDOUT)
        lines = _lines(path) if path else iter(self._events[stream])
        if stream.endswith(".json") and any(entry.pointer for entry in entries):
            document = allowlist.mask_json("".join(lines), entries, indent=2)
            lines = iter((document or "").splitlines(keepends=True))
        for number, line in enumerate(lines, 1):
            if (text := allowlist.mask(line, entries) if entries else line) is not None:
                yield Frame(number, text)


def checksum(text: str) -> int:
    data = text.encode("utf-8", "surrogatepass")
    return int.from_bytes(blake2b(data, digest_size=8).digest(), "big")


def _lines(path: str) -> Iterator[str]:
    with open(path, encoding="utf-8", errors="surrogateescape", newline="\n") as file:
        yield from file


def _is_binary(path: str) -> bool:
    with open(path, "rb") as file:
        return b"\0" in file.read(_SNIFFED_BYTES)


def _describe_binary(path: str) -> str:
    whole = blake2b(digest_size=16)
    with open(path, "rb") as file:
        while chunk := file.read(_CHUNK):
            whole.update(chunk)
    return f"(binary, {os.path.getsize(path)} bytes, checksum {whole.hexdigest()})"
