"""An exam's files, which its journal names by their hashes."""

import contextlib
import os
from pathlib import Path, PureWindowsPath
from typing import BinaryIO

from calibration.errors import InputError
from calibration.files import create_file, flush_folder, make_folder
from station.exams.journal import StoredFile, sha256

Files = dict[str, tuple[str, bytes]]  # role to a name inside the exam and its content


class NewFiles:
    """Files that are written and not yet flushed. No reader heeds one until a record names it."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.unflushed: dict[Path, BinaryIO] = {}

    def write(self, files: Files) -> dict[str, StoredFile]:
        for name, data in files.values():
            path = self._folder / name
            make_folder(path.parent)
            path.unlink(missing_ok=True)  # a killed writer's
            file = create_file(path)
            try:
                file.write(data)
                file.flush()
            except BaseException:
                with contextlib.suppress(OSError):
                    file.close()
                path.unlink(missing_ok=True)
                raise
            self.unflushed[path] = file
        return {role: {"name": name, "sha256": sha256(data)} for role, (name, data) in files.items()}

    def flush(self) -> None:
        files, self.unflushed = self.unflushed, {}
        with contextlib.ExitStack() as closing:
            for file in [closing.enter_context(file) for file in files.values()]:
                os.fsync(file.fileno())
        for folder in {path.parent for path in files}:
            flush_folder(folder)


def read_checked(folder: Path, name: str, expected_sha256: str) -> bytes:
    """A file that the journal names, which must be inside the exam and unchanged."""
    if PureWindowsPath(name).anchor or ".." in PureWindowsPath(name).parts:
        raise InputError(f"{folder} names a file outside itself: {name}.")
    try:
        data = (folder / name).read_bytes()
    except FileNotFoundError:
        raise InputError(f"{folder / name} is missing. Restore it from a backup.") from None
    if sha256(data) != expected_sha256:
        raise InputError(f"{folder / name} was changed. Restore it from a backup.")
    return data
