"""Finding an archive's recordings, and telling when one has changed."""

import hashlib
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

from natsort import natsorted, ns

from calibration.errors import InputError
from calibration.pictures import is_picture_name, list_pictures
from capture.sources import VIDEO_SUFFIXES, recordings_in
from station.exams.stored import is_exam

_SAMPLE_BYTES = 65_536
# Hidden files, and what Windows, Linux and network drives keep at the top of a disk.
_SYSTEMS_OWN = (
    ".",
    "$",
    "@eaDir",
    "#recycle",
    "#snapshot",
    "RECYCLER",
    "System Volume Information",
    "lost+found",
)


@dataclass(frozen=True)
class Recording:
    path: Path
    name: str  # its path from the archive's folder, with forward slashes
    size_bytes: int = 0
    subject: str = ""
    eye: str | None = None
    visit: str = ""
    date: str = ""  # ISO 8601
    fps: float | None = None
    remark: str = ""  # why something above is blank
    series: tuple[Path, ...] = field(default=(), compare=False)  # its pictures, if it shares a folder

    @property
    def stem(self) -> str:
        """The name without a video's suffix."""
        suffix = self.path.suffix
        return self.name.removesuffix(suffix) if suffix.lower() in VIDEO_SUFFIXES else self.name


def find_recordings(
    archive: Path, out: Path | None = None, passed_over: Callable[[Path], object] = lambda file: None
) -> list[Recording]:
    """Each video, and each series of pictures. Links are followed; exams and hidden files are not."""
    if not archive.is_dir():
        raise InputError(f"{archive} is not a folder. Give the one that holds the recordings.")
    archive = archive.resolve()
    found: dict[Path, Recording] = {}
    for recording in _walk(archive, {out.resolve()} - {archive} if out else set(), passed_over):
        place = Path(recording.name)
        name = place.name if place == archive else place.relative_to(archive).as_posix()
        # A name that is not in the system's encoding could be neither printed nor put in a table.
        recording = replace(recording, name=name.encode(errors="backslashreplace").decode())
        found.setdefault(Path(os.path.realpath(recording.path)), recording)
    if not found:
        raise InputError(f"{archive} holds no video and no folder of JPEG, PNG, BMP or TIFF frames.")
    return natsorted(found.values(), key=lambda recording: recording.name.split("/"), alg=ns.IGNORECASE)


def _walk(archive: Path, seen: set[Path], passed_over: Callable[[Path], object]) -> Iterator[Recording]:
    """Named in full. Linked folders come last, so that one that is reached twice keeps its own name."""
    folders, linked = [archive], list[Path]()
    while folders or linked:
        folder = (folders or linked).pop()
        if folder.resolve() in seen:
            continue
        seen.add(folder.resolve())
        try:
            if is_exam(folder):
                continue
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if not entry.name.startswith(_SYSTEMS_OWN)]
        except OSError:
            yield Recording(
                folder, str(folder)
            )  # it may hold recordings, so it gets a row that says why it was not read
            continue
        pictures, holds_others = [], False
        for entry in entries:
            if entry.is_dir():
                (linked if entry.is_symlink() else folders).append(Path(entry))
                holds_others = True
            elif is_picture_name(entry.name):
                pictures.append(Path(entry))
            elif Path(entry).suffix.lower() in VIDEO_SUFFIXES:
                yield Recording(Path(entry), entry.path, _size(Path(entry)))
                holds_others = True
            else:
                passed_over(Path(entry))
        for one in recordings_in(folder, pictures) if pictures else ():
            if len(one.files) > 1 or one.name or not holds_others:
                size = len(one.files) * _size(one.files[0])
                yield Recording(
                    one.path, str(folder / one.name), size, series=tuple(one.files) if one.name else ()
                )
            else:
                passed_over(one.files[0])  # a stray photograph


def _size(file: Path) -> int:
    return file.stat().st_size if file.is_file() else 0


def fingerprint(recording: Recording) -> str:
    """From the files' names and sizes and some of their content. Not their dates: copying resets those."""
    path = recording.path
    files = [
        file
        for file in recording.series or (list_pictures(path) if path.is_dir() else [path])
        if file.is_file()
    ]
    digest = hashlib.sha256(repr([(file.name, file.stat().st_size) for file in files]).encode())
    for file in files[:: len(files) // 8 + 1]:
        if os.access(file, os.R_OK):
            with file.open("rb") as content:
                for third in range(3):
                    content.seek(file.stat().st_size * third // 3)
                    digest.update(content.read(_SAMPLE_BYTES))
    return digest.hexdigest()
