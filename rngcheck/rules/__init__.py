"""One module per code. Its docstring is its manual page; its `check` turns events into findings."""

from __future__ import annotations

from importlib import import_module
from types import ModuleType

NAMES = {
    "RNG001": "global-random",
    "RNG002": "unseeded-numpy",
    "RNG003": "per-agent-generator",
    "RNG004": "draw-in-step",
    "RNG005": "wall-clock",
    "RNG006": "unordered-output",
    "RNG007": "dropped-seed",
    "RNG008": "process-entropy",
}


def load(code: str) -> ModuleType:
    return import_module(f"{__name__}.{NAMES[code].replace('-', '_')}")


def manual(code: str) -> str:
    """Return the rule's page as Markdown. Its first line is a one-sentence summary."""
    return (load(code).__doc__ or "").strip()
