"""An append-only JSON Lines file in which each line's hash covers its text and the hash before it."""

import contextlib
import hashlib
import json
import os
import sys
from collections.abc import Callable, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, Self, TypedDict, TypeVar

from calibration.errors import InputError
from calibration.files import create_file

LARGEST_JOURNAL_BYTES = 500_000_000
_HASH_KEY = b',"hash":"'


class StoredFile(TypedDict):
    name: str
    sha256: str


class Line(TypedDict, total=False):
    """What a record gains as it is appended."""

    n: int
    hash: str
    files: dict[str, StoredFile]  # by role


class Act(Line, total=False):
    """Something that a person did."""

    who: str
    utc: str


Kind = TypeVar("Kind", bound=Line)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def utc_now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def shared_keys(parsed: dict[str, object]) -> dict[str, object]:
    """Each record that is parsed alone has its own key strings, which would be a third of its size."""
    return {sys.intern(key): value for key, value in parsed.items()}


def parse_json(data: bytes) -> Any:
    """A byte of a name or note that was no text becomes a question mark, so that any output can hold it."""
    parsed = json.loads(data)
    return (
        json.loads(json.dumps(parsed, ensure_ascii=False).encode(errors="replace"))
        if b"\\ud" in data
        else parsed
    )


def sealed(record: Mapping[str, object], previous_hash: str = "") -> bytes:
    """The record as one line that ends with its hash."""
    text = json.dumps(record, separators=(",", ":"), allow_nan=False).encode()[:-1]
    return text + _HASH_KEY + sha256(previous_hash.encode() + text).encode() + b'"}\n'


def unsealed(line: bytes) -> Any:
    """The record of a file that is one sealed line, or None if it does not match its hash."""
    text, _, ending = line.removesuffix(b"\n").rpartition(_HASH_KEY)
    return parse_json(line) if ending == sha256(text).encode() + b'"}' else None


def journal_bytes(path: Path) -> bytes:
    """Up to the last line end. What follows that is a line that a crash tore."""
    if path.stat().st_size > LARGEST_JOURNAL_BYTES:
        raise InputError(f"{path} is over {LARGEST_JOURNAL_BYTES // 10**6} MB, which no journal should be.")
    data = path.read_bytes()
    return data[: data.rfind(b"\n") + 1]


def inspect_journal(path: Path) -> tuple[list[Any], list[str]]:
    """The sound records, and a line on each one that is altered, missing or out of order."""
    sound, faults = [], []
    previous, expected = b"", 1
    for line in journal_bytes(path).split(b"\n")[:-1]:
        text, _, ending = line.rpartition(_HASH_KEY)
        if ending == hashlib.sha256(previous + text).hexdigest().encode() + b'"}':
            sound.append(line)
        else:
            claimed = line.removeprefix(b'{"n":').partition(b",")[0]
            if claimed.isdigit() and len(claimed) < 10 and int(claimed) != expected:
                faults.append(f"record {expected} is missing or out of order ({int(claimed)} stands there)")
                expected = int(claimed)
            else:
                faults.append(f"record {expected} was altered")
        previous, expected = ending[:64], expected + 1
    return parse_json(b"[%b]" % b",".join(sound)), faults


def read_journal(path: Path) -> list[Any]:
    records, faults = inspect_journal(path)
    if faults:
        raise InputError(f"{path} is damaged: {faults[0]}. Restore it from a backup.")
    return records


class Journal(Generic[Kind]):
    """A journal open for appending, with all its `records`. Where others may write, hold `locked(path)`."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        if create:
            with contextlib.suppress(FileExistsError):
                create_file(path).close()
        self.records: list[Kind] = read_journal(path)
        self._size, self._stored = len(journal_bytes(path)), len(self.records)
        self._lines: dict[int, bytes] = {}  # not yet written, by place in `records`
        self._file = path.open("r+b", buffering=0)

    def append(self, record: Kind) -> Kind:
        """Returns the record as it is stored, once it is on the disk."""
        self.add(record)
        return self.flush()[-1]

    def add(self, record: Kind) -> None:
        """To `records` at once, and to the file at the next `flush`."""
        previous_hash = self.records[-1]["hash"] if self.records else ""
        line = sealed({"n": len(self.records) + 1, **record}, previous_hash)
        self._lines[len(self.records)] = line
        self.records.append(json.loads(line, object_hook=shared_keys))

    def flush(self, first: Callable[[], object] = lambda: None) -> list[Kind]:
        """Returns the records that it wrote. If it fails, or `first` does, they are taken back."""
        added = self.records[self._stored :]
        try:
            first()
            if lines := b"".join(map(self._lines.pop, range(self._stored, len(self.records)))):
                self._write(lines)
                self._size, self._stored = self._size + len(lines), len(self.records)
        finally:
            del self.records[self._stored :]
        return added

    def _write(self, lines: bytes) -> None:
        if self._file.seek(0, os.SEEK_END) != self._size:
            self._file.truncate(self._size)  # a torn line, from a crash or a full disk
            self._file.seek(self._size)
        written = 0
        while written < len(lines):
            written += self._file.write(lines[written:])
        os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
