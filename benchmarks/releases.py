"""Pinned wheels, downloaded once and unzipped. They are read, never installed or imported."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from packaging.utils import canonicalize_name, parse_wheel_filename

RELEASES = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "rngcheck-releases"


def release(pin: str) -> Path:
    """Return the folder that holds a release, given as `name==version` or a wheel's file name."""
    if pin.endswith(".whl"):
        folder = RELEASES / pin.removesuffix(".whl")
        if not folder.exists():
            name, version, _, tags = parse_wheel_filename(pin)
            tag = min(tags, key=str)
            target = () if tag.abi == "none" else (tag.interpreter[2:], [tag.platform])
            _download(f"{name}=={version}", *target, folder=folder)
        return folder
    name, _, version = pin.partition("==")
    if not version:
        sys.exit(f"{pin}: expected name==version")
    for folder in sorted(RELEASES.glob(f"*-{version}-*")):
        if canonicalize_name(folder.name.partition("-")[0]) == canonicalize_name(name):
            return folder
    return _download(pin)


def python_files(folder: Path) -> list[str]:
    return sorted(p.relative_to(folder).as_posix() for p in folder.rglob("*.py") if p.is_file())


def count_lines(folder: Path, files: list[str]) -> int:
    return sum(len((folder / file).read_bytes().splitlines()) for file in files)


# One fixed target, so that every machine reads the same source.
_PLATFORMS = ["manylinux2014_x86_64", "manylinux_2_28_x86_64"]


def _download(
    requirement: str,
    python: str = "312",
    platforms: list[str] = _PLATFORMS,
    folder: Path | None = None,
) -> Path:
    RELEASES.mkdir(parents=True, exist_ok=True)
    command = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary=:all:"]
    command += ["--ignore-requires-python", "--python-version", python]
    command += [f"--platform={platform}" for platform in platforms]
    with tempfile.TemporaryDirectory(dir=RELEASES) as scratch:
        done = subprocess.run([*command, "-d", scratch, requirement], capture_output=True)
        if done.returncode:
            sys.exit(f"cannot download {requirement}:\n{done.stderr.decode().strip()}")
        (wheel,) = Path(scratch).glob("*.whl")
        # The rename keeps an interrupted download from passing for a whole one.
        shutil.unpack_archive(wheel, Path(scratch, "tree"), "zip")
        return Path(scratch, "tree").rename(folder or RELEASES / wheel.stem)
