"""Replace a file's contents so that no failure leaves it half written."""

from __future__ import annotations

import errno
import os
import stat
from contextlib import suppress


def replace_contents(path: str, data: bytes) -> None:
    """Write through symlinks, and keep the file's mode and owner."""
    target = os.path.realpath(path)
    before = os.stat(target) if os.path.exists(target) else None
    if before and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    temporary = os.path.join(os.path.dirname(target), f".rngcheck-{os.urandom(6).hex()}.tmp")
    try:
        with open(temporary, "xb") as file:
            if before:
                if hasattr(os, "chown"):
                    with suppress(PermissionError):
                        os.chown(temporary, before.st_uid, before.st_gid)
                os.chmod(temporary, stat.S_IMODE(before.st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, target)
    finally:
        with suppress(FileNotFoundError):
            os.unlink(temporary)
