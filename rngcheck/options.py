"""The settings that change what the analysis finds. They are part of every cache key."""

from __future__ import annotations

from typing import NamedTuple


class AnalysisOptions(NamedTuple):
    root: str  # the folder of pyproject.toml, else the working directory; it holds the cache
    src: tuple[str, ...] = ()  # more folders to resolve imports from, absolute
    strict: bool = False
    seeded_globals: bool = False
    step_methods: tuple[str, ...] = ("step",)
    agent_bases: tuple[str, ...] = ()  # class names, bare or dotted, beside the catalog's
    shared_generators: tuple[str, ...] = ()  # expressions such as "self.sim.dice" or "sim.RNG"
    libraries: str = "{}"  # [tool.rngcheck.libraries] as JSON with sorted keys, to be hashable
