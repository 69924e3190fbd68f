"""Zips and tars in memory: list one in bounded time and space, or make a zip."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from functools import partial
from typing import IO, Any

from cutcard.core.text import one_line

from .files import MOST_LISTED, Files, Item, Unreadable, too_large, too_many
from .text import decode

SUFFIX = re.compile(r"\.(zip|jar|tar|tgz|tar\.(gz|bz2|xz)|gz|rar|7z)$", re.IGNORECASE)

_MOST_TAR_BYTES = 256 * 2**20  # a tar must be decompressed even where it is left out
_MOST_TAR_HEADER = 2**16
_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_AES = 99
_UNICODE_PATH = 0x7075


@contextlib.contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable:
        raise
    except Exception as error:  # zipfile and tarfile raise many kinds on damaged input
        raise Unreadable(f"{one_line(name)} is damaged: {one_line(str(error))}") from None


def list_archive(name: str, data: bytes, password: str | None) -> list[Item]:
    """The format is told from the content, since a renamed archive is common."""
    for magic, kind in [(b"Rar!", "RAR"), (b"7z\xbc\xaf", "7-Zip")]:
        if data.startswith(magic):
            raise Unreadable(f"{name} is a {kind} archive; only zip and tar can be read")
    is_tar = data.startswith(tuple(_DECOMPRESSORS)) or data[257:262] == b"ustar"
    if data.startswith(b"PK") or (name.lower().endswith(".zip") and not is_tar):
        if data.count(b"PK\x01\x02") > MOST_LISTED:  # before zipfile builds an object for each
            raise too_many(MOST_LISTED)
        return list_zip(name, io.BytesIO(data), password)
    with _reading(name):
        return _list_tar(data)


def list_zip(name: str, file: IO[bytes] | str, password: str | None) -> list[Item]:
    with _reading(name):
        archive = zipfile.ZipFile(file)
    members = archive.infolist()
    # One guess for all the names: together they say more than any one alone.
    unflagged = [m.orig_filename.encode("cp437") for m in members if not m.flag_bits & 0x800]
    encoding = decode(b"\n".join(unflagged), western="cp437")[1]
    items = []
    for member in members:
        path = member.orig_filename
        if not member.flag_bits & 0x800:
            path = path.encode("cp437").decode(encoding, errors="replace")
            path = _unicode_path(member) or path
        if not path.endswith(("/", "\\")):
            read = partial(_read_member, name, archive, member, password)
            items.append(Item(path, read, is_link=stat.S_ISLNK(member.external_attr >> 16)))
    return items


def _unicode_path(member: zipfile.ZipInfo) -> str | None:
    """The name in Info-ZIP's extra field, unless the file was renamed after that was written."""
    extra, checksum = member.extra, zlib.crc32(member.orig_filename.encode("cp437"))
    while len(extra) >= 4:
        kind, length = struct.unpack_from("<HH", extra)
        field, extra = extra[4 : 4 + length], extra[4 + length :]
        if kind == _UNICODE_PATH and field[:5] == struct.pack("<BI", 1, checksum):
            return field[5:].decode(errors="replace")
    return None


def _read_member(
    name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo, password: str | None, most: int
) -> bytes:
    if member.compress_type == _AES:
        raise Unreadable(f"{name} is encrypted with AES; only the classic zip cipher can be read")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # zipfile cannot bound what the other methods decompress at one go.
        raise Unreadable(f"{name} uses an unusual compression method; only Deflate can be read")
    if not 0 <= member.file_size < most:
        raise too_large()
    encrypted = member.flag_bits & 1
    if encrypted and password is None:
        advice = ": give `zip_password` in the league file"
        raise Unreadable(f"{name} needs a password", advice=advice)
    try:
        with _reading(name), archive.open(member, pwd=(password or "").encode() or None) as file:
            return file.read(member.file_size + 1)
    except Unreadable:
        if not encrypted:
            raise
        # The cipher's own check lets one wrong password in 256 through, to fail as damage.
        raise Unreadable(f"{name} does not open with the league's `zip_password`") from None


class _Bounded:
    """A decompressed tar that refuses to go far, or to give an oversized header."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream = stream
        self.tell = stream.tell

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _MOST_TAR_HEADER:
            raise ValueError("a header is too long")
        self.seek(self.tell())
        return self._stream.read(size)

    def seek(self, position: int) -> int:
        if position > _MOST_TAR_BYTES:
            raise too_large(_MOST_TAR_BYTES)
        return self._stream.seek(position)


def _list_tar(data: bytes) -> list[Item]:
    stream: IO[bytes] = io.BytesIO(data)
    decompressor: Any
    for magic, decompressor in _DECOMPRESSORS.items():
        if data.startswith(magic):
            stream = decompressor(stream)

    def read(member: tarfile.TarInfo, most: int) -> bytes:
        if not 0 <= member.size < most:
            raise too_large()
        with _reading(member.name):
            stream.seek(member.offset_data)
            return stream.read(member.size)

    items: list[Item] = []
    bounded: Any = _Bounded(stream)
    with tarfile.TarFile(fileobj=bounded) as archive:
        for number, member in enumerate(archive):
            if number == MOST_LISTED:
                raise too_many(MOST_LISTED)
            member.pax_headers = {}  # the archive keeps every member, and these can be large
            if len(member.name) + len(member.linkname) > 1000:
                raise ValueError("a name is too long")
            if not member.isdir():
                plain = member.isfile() and not member.issparse()
                name = decode(os.fsencode(member.name))[0]
                items.append(Item(name, partial(read, member), is_link=not plain))
    return items


def zip_of(files: Files, programs: Collection[str] = ()) -> bytes:
    """The same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name in sorted(files):
            member = zipfile.ZipInfo(name)
            member.create_system = 3  # Unix, so that the mode counts
            member.external_attr = (0o100755 if name in programs else 0o100644) << 16
            archive.writestr(member, files[name], zipfile.ZIP_DEFLATED)
    return packed.getvalue()
