"""The file around the records: a signature, then checked blocks that are only ever appended.

A keyframe starts a deflate stream, which its deltas continue. Each tick is flushed, so a crash loses none.
"""

import os
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, Final, NamedTuple

from sorts.errors import UserError
from sorts.lab.replays.records import VERSION

SIGNATURE: Final = b"\x89SORTS replay\r\n\x1a"
HEADER, KEYFRAME, DELTA, SAMPLE, ENDING = b"HKDSE"

MAX_BYTES: Final = 2**29  # unpacked
MAX_RUN_BYTES: Final = 2**24  # unpacked: the header, or a keyframe with its deltas
MAX_BLOCKS: Final = 1_000_000

_START: Final = len(SIGNATURE) + 2
# Kind, stored size, unpacked size, the CRC of the contents, and half the CRC of all that.
_HEAD: Final = struct.Struct("<BIIIH")


class DamagedError(UserError):
    def __init__(self, path: Path, what: str) -> None:
        super().__init__(f"{path}: the replay is damaged: {what}")


class Block(NamedTuple):
    kind: int
    start: int  # of its contents
    stored: int
    size: int


class Budget:
    """The limits, which hold alike for writing and reading."""

    def __init__(self) -> None:
        self.run = self._total = self._blocks = 0

    def spend(self, kind: int, size: int) -> str | None:
        """The limit that this block passes, if any."""
        self.run = size if kind in (HEADER, KEYFRAME) else self.run + size
        self._total += size
        self._blocks += 1
        if self.run > MAX_RUN_BYTES:
            return f"{MAX_RUN_BYTES // 2**20} MB, unpacked, from one keyframe to the next"
        if self._total > MAX_BYTES:
            return f"{MAX_BYTES // 2**20} MB, unpacked"
        return f"{MAX_BLOCKS:,} records" if self._blocks > MAX_BLOCKS else None


class Writer:
    """Whatever is at `path` stays until the first `flush`."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.budget = Budget()
        self._target = Path(os.path.realpath(path))
        self._draft = self._target.with_name(f".{self._target.name[:50]}.{os.getpid()}")
        self._pending = bytearray(SIGNATURE + VERSION.to_bytes(2, "little"))
        self._stream = zlib.compressobj(wbits=-15)
        self._file: BinaryIO | None = None
        try:
            if self._target.exists() and not _replaceable(self._target):
                raise UserError(f"{path}: this is not a replay, so it is left alone. Choose another name.")
            self._draft.touch()
            self._draft.unlink()
        except OSError as error:
            raise UserError(f"{path}: the replay cannot be written: {error.strerror}") from None

    def add(self, kind: int, data: bytes) -> None:
        if limit := self.budget.spend(kind, len(data)):
            raise OverflowError(f"it is over the limit of {limit}")
        stored = data
        if kind in (HEADER, KEYFRAME):
            self._stream = zlib.compressobj(wbits=-15)
        if kind in (HEADER, KEYFRAME, DELTA):
            stored = self._stream.compress(data) + self._stream.flush(zlib.Z_SYNC_FLUSH)
        self._pending += _head(kind, len(stored), len(data), zlib.crc32(stored)) + stored

    def flush(self) -> None:
        data, self._pending = self._pending, bytearray()
        if self._file is not None:
            self._file.write(data)
            self._file.flush()
            return
        try:
            self._draft.write_bytes(data)
            self._draft.replace(self._target)
        finally:
            self._draft.unlink(missing_ok=True)
        self._file = self._target.open("ab")

    def close(self) -> None:
        if self._file is not None:
            self._file.close()


class Reader:
    """It can follow a file that is still being written."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.data = bytearray()
        self._budget = Budget()
        self._offset = _START

    def new_blocks(self) -> Iterator[Block]:
        """The whole blocks that have been added since the last call."""
        self._read()
        data = self.data
        while (start := self._offset + _HEAD.size) <= len(data):
            kind, stored, size, checksum, _ = _HEAD.unpack_from(data, self._offset)
            if data[self._offset : start] != _head(kind, stored, size, checksum):
                raise DamagedError(self.path, f"the record at byte {self._offset:,} fails its check")
            if start + stored > len(data):
                return
            if zlib.crc32(data[start : start + stored]) != checksum:
                raise DamagedError(self.path, f"the record at byte {self._offset:,} fails its check")
            if limit := self._budget.spend(kind, size if kind in (HEADER, KEYFRAME, DELTA) else stored):
                raise UserError(f"{self.path}: the replay is over the limit of {limit}")
            self._offset = start + stored
            yield Block(kind, start, stored, size)

    def stored(self, block: Block) -> bytearray:
        return self.data[block.start : block.start + block.stored]

    def unpack(self, run: list[Block]) -> Iterator[bytes]:
        """The contents of blocks that share one stream. None grows past the size that it declares."""
        stream = zlib.decompressobj(wbits=-15)
        for block in run:
            try:
                data = stream.decompress(self.stored(block), block.size + 1)
            except zlib.error:
                data = None
            if data is None or len(data) != block.size:
                raise DamagedError(self.path, f"the record at byte {block.start:,} does not unpack")
            yield data

    def _read(self) -> None:
        try:
            with self.path.open("rb") as file:
                if self.data:
                    file.seek(len(self.data))
                else:
                    self.data += file.read(_START)
                    self._check_signature()
                while chunk := file.read(2**20):
                    self.data += chunk
                    if len(self.data) > MAX_BYTES:
                        raise UserError(f"{self.path}: the file is over the limit of {MAX_BYTES // 2**20} MB")
        except OSError as error:
            raise UserError(f"{self.path}: {error.strerror}") from None

    def _check_signature(self) -> None:
        if len(self.data) < _START or not self.data.startswith(SIGNATURE):
            raise UserError(f"{self.path}: this is not a replay. `sorts play GAME --replay FILE` writes one.")
        if (version := int.from_bytes(self.data[-2:], "little")) != VERSION:
            raise UserError(
                f"{self.path}: the replay is of version {version}, and this release reads version {VERSION}."
            )


def _head(kind: int, stored: int, size: int, checksum: int) -> bytes:
    check = zlib.crc32(_HEAD.pack(kind, stored, size, checksum, 0)) & 0xFFFF
    return _HEAD.pack(kind, stored, size, checksum, check)


def _replaceable(path: Path) -> bool:
    """A slip of the tab key must not cost a rule file."""
    if not path.is_file():
        return False
    with path.open("r+b") as file:
        return SIGNATURE.startswith(file.read(len(SIGNATURE)))
