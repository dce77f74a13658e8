"""A linter for randomness discipline: same seed, byte-identical output."""

__version__ = "0.1.0"
