"""Failures that users see as one line, never as a traceback."""


class UsageError(Exception):
    """A wrong flag or setting. Nothing can be checked."""


class SourceError(Exception):
    """One file cannot be checked. The message is the cause, without the file's name."""
