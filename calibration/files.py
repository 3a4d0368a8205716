"""Files that are whole or absent, and no more widely readable than their folder is meant to be."""

import contextlib
import errno
import os
import secrets
import stat
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

_LONG_ON_WINDOWS = 248  # letters in a folder's path; a file's may have 12 more


@contextlib.contextmanager
def _naming_length(path: Path) -> Iterator[None]:
    """Windows says of a path that is too long only that it was not found."""
    try:
        yield
    except FileNotFoundError:
        if sys.platform == "win32" and len(str(path.absolute())) >= _LONG_ON_WINDOWS:
            raise OSError(errno.ENAMETOOLONG, "The path is too long for Windows", str(path)) from None
        raise


def _shared(folder: Path) -> bool:
    """A folder that its group may write to is a clinic's, unless that is likely to be by chance."""
    mode = folder.stat().st_mode
    like_tmp = mode & stat.S_ISVTX and mode & stat.S_IWOTH
    if like_tmp or not mode & stat.S_IWGRP:
        return False
    # A umask of 002 opens every folder in a home to the group.
    return bool(mode & stat.S_ISGID) or not folder.resolve().is_relative_to(Path.home().resolve())


def make_folder(folder: Path) -> Path:
    """Make a folder and its parents: private, or open to the group of a shared parent."""
    if folder.is_dir():
        return folder
    make_folder(folder.parent)
    if sys.platform == "win32":
        # The parent's access list is inherited, which a mode of 0o700 would replace.
        with _naming_length(folder):
            folder.mkdir(exist_ok=True)
    else:
        folder.mkdir(0o700, exist_ok=True)
        if _shared(folder.parent):
            with contextlib.suppress(OSError):  # network shares and memory sticks may have no modes
                os.chown(folder, -1, folder.parent.stat().st_gid)
                folder.chmod(0o2770)
    return folder


def file_mode(folder: Path) -> int:
    """The access that a file in this folder gets."""
    return 0o660 if sys.platform != "win32" and _shared(folder) else 0o600


def create_file(path: Path) -> BinaryIO:
    """A new file, open for writing, with the access of its folder."""
    with _naming_length(path):
        file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
    if sys.platform != "win32" and _shared(path.parent):
        with contextlib.suppress(OSError):
            os.fchown(file.fileno(), -1, path.parent.stat().st_gid)
            os.fchmod(file.fileno(), file_mode(path.parent))
    return file


def write_atomically(path: Path, data: bytes) -> None:
    """Write through a temporary file, so that a crash leaves the old file or the new one."""
    part = path.with_name(f".{secrets.token_hex(4)}.part")
    try:
        with create_file(part) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        move(part, path)
    finally:
        part.unlink(missing_ok=True)


def move(old: Path, new: Path) -> None:
    """Rename, and see that the new name is on the disk."""
    if sys.platform == "win32":
        for _ in range(40):  # a virus scanner or a reader holds a new file for a moment
            with contextlib.suppress(PermissionError), _naming_length(new):
                old.replace(new)
                return
            time.sleep(0.05)
        old.replace(new)
    else:
        old.replace(new)
        flush_folder(new.parent)


def flush_folder(folder: Path) -> None:
    """See that its names are on the disk. Windows and some network file systems cannot be asked to."""
    with contextlib.suppress(OSError):
        opened = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(opened)
        finally:
            os.close(opened)
