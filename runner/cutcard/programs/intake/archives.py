"""Unpack a submission into memory, and undo what editors and archivers did to it; or make a zip."""

import bz2
import contextlib
import gzip
import io
import itertools
import lzma
import re
import stat
import struct
import tarfile
import zipfile
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from posixpath import basename, dirname, join
from typing import IO, Any, cast

from cutcard.core.text import one_line

from . import files
from .files import Files, HoldsPlayer, Item, Submission, Unreadable, clean_path
from .text import decode

_MOST_REPORTS = 50
_LANGUAGES = "py|java|c|h|cc|cpp|js|mjs|sh"
_SOURCE = re.compile(rf"\.({_LANGUAGES})$")
_MISNAMED = re.compile(rf"(\.(?:{_LANGUAGES}|class|jar))(?:\.txt|\1)*$", re.IGNORECASE)
_CODING_LINE = re.compile(r"\A((?:.*\n)?[ \t]*#.*?coding[:=][ \t]*)([-\w.]+)")
PAPERWORK = re.compile(r"(readme|licen[cs]e)(\.txt)?|\.git\w+|[^/]*\.(md|html)", re.IGNORECASE)
SUFFIX = re.compile(r"\.(zip|jar|tar|tgz|tar\.(gz|bz2|xz)|gz|rar|7z)$", re.IGNORECASE)

_MOST_TAR_BYTES = 256 * 2**20  # a tar must be decompressed even where it is left out
_MOST_TAR_HEADER = 2**16
_DECOMPRESSORS = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
_AES = 99
_UNICODE_PATH = 0x7075


def unpack(
    items: Iterable[Item], into: Submission, password: str | None, holds_player: HoldsPlayer
) -> None:
    """Open archives until a player is found. Any that are left are that player's data."""
    spent = Counter[str]()  # towards each limit, over all of the submission's archives
    _add(items, "", into, spent)
    for depth in itertools.count():
        repair_files(into)
        packed = [name for name in into.files if SUFFIX.search(name)]
        if not packed or holds_player(into.files):
            for name in packed:
                into.repaired("unopened", file=name)
            break
        if depth == files.MOST_ARCHIVES_DEEP:
            raise Unreadable(f"its archives are nested more than {files.MOST_ARCHIVES_DEEP} deep")
        for name in packed:
            # Side by side, two archives could hold two versions of one file.
            folder = dirname(name) if len(packed) == 1 else SUFFIX.sub("", name)
            if depth:
                into.tidied("unpacked", file=name)
            _add(list_archive(name, into.files.pop(name), password), folder, into, spent)
    if not into.files:
        raise Unreadable("it has no program in it" if into.repairs else "it is empty")
    if sum(map(len, into.files.values())) > files.MOST_BYTES:
        raise files.too_large()
    if clashes := into.files.keys() & {x for name in into.files for x in files.folders_of(name)}:
        raise Unreadable(f"{one_line(min(clashes))} is both a file and a folder")


def _add(items: Iterable[Item], folder: str, into: Submission, spent: Counter[str]) -> None:
    room = files.MOST_LISTED - spent["listed"]
    listed = [(clean_path(item.name), item) for item in itertools.islice(items, room + 1)]
    spent["listed"] += len(listed)
    if len(listed) > room:
        raise files.too_many(files.MOST_LISTED)
    # Virtual environments and the results of practising go, but not a student's own database.
    results = {dirname(p) for p, _ in listed if basename(p) == "results.sqlite"}
    of_tools = {x for x in results if any(p.startswith(f"{x}/snapshots/") for p, _ in listed)}
    of_tools |= {dirname(p) for p, _ in listed if p.endswith("/pyvenv.cfg")}
    for inner, item in listed:
        path = clean_path(join(folder, inner))  # the folder comes from a name too
        if litter := files.litter_in(inner, of_tools):
            into.tidied("left_out", file=litter)
            continue
        if "\\" in item.name:
            into.tidied("backslashes")
        if item.is_link:
            raise Unreadable(f"{one_line(path)} is a link or a special file, not a plain file")
        if path.count("/") > files.MOST_FOLDERS_DEEP:
            raise Unreadable(f"its folders are nested more than {files.MOST_FOLDERS_DEEP} deep")
        spent["opened"] += 1
        if spent["opened"] > files.MOST_FILES:
            raise files.too_many(files.MOST_FILES)
        kind = "archives" if SUFFIX.search(path) else "files"
        limit = files.MOST_ARCHIVE_BYTES if kind == "archives" else files.MOST_BYTES
        data = item.read(limit - spent[kind] + 1)
        spent[kind] += len(data)
        if spent[kind] > limit:
            raise files.too_large(limit)
        if into.files.setdefault(path, data) != data:
            raise Unreadable(f"it has two different files called {one_line(path)}")


def reports_in(items: Iterable[Item], password: str | None) -> Files:
    """By their bare names. What cannot be read within the limits is passed over."""
    reports: Files = {}
    waiting = [(0, item) for item in itertools.islice(items, files.MOST_LISTED)]
    room = files.MOST_ARCHIVE_BYTES
    for depth, item in itertools.islice(waiting, files.MOST_LISTED):  # which grows as we go
        if room <= 0 or len(reports) == _MOST_REPORTS:
            break
        with contextlib.suppress(Unreadable, OSError):
            path = clean_path(item.name)
            name = basename(path)
            is_report = files.is_document(name) or (PAPERWORK.fullmatch(name) and name[0] != ".")
            is_archive = SUFFIX.search(name) and not name.endswith(".jar")
            if item.is_link or any(map(files.is_litter, path.split("/"))):
                continue
            if is_report or (is_archive and depth < files.MOST_ARCHIVES_DEEP):
                data = item.read(room)
                room -= len(data)
                if is_report:
                    reports[name if name not in reports else f"{len(reports)}-{name}"] = data
                else:
                    waiting += [(depth + 1, each) for each in list_archive(name, data, password)]
    return reports


def repair_files(submission: Submission) -> None:
    own = submission.files
    for name in list(own):
        proper = _MISNAMED.sub(lambda found: found[1].lower(), name)
        if proper not in own:
            submission.repaired("renamed", file=name, to=proper)
            own[proper] = own.pop(name)
            name = proper
        if _SOURCE.search(name) and len(own[name]) <= files.MOST_SOURCE_BYTES:
            own[name] = _as_utf8(name, own[name], submission)


def _as_utf8(name: str, data: bytes, submission: Submission) -> bytes:
    text, encoding = decode(data)
    declared = _CODING_LINE.match(text.removeprefix("\ufeff")) if name.endswith(".py") else None
    if declared and not encoding.lower().startswith("utf"):
        with contextlib.suppress(LookupError, ValueError):  # if it is wrong, the guess stands
            text, encoding = data.decode(declared[2]), declared[2]
    if encoding != "utf-8":
        submission.repaired("encoding", file=name, encoding=encoding)
    elif text.startswith("\ufeff"):
        submission.tidied("byte_order_mark", file=name)
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        submission.tidied("line_endings", file=name)
        text = re.sub(r"\r+\n?", "\n", text)
    if declared:
        text = _CODING_LINE.sub(r"\1utf-8", text)
    return text.encode(errors="replace")


def remove_wrappers(submission: Submission, commands: Sequence[str]) -> None:
    """Move the files up out of folders that hold everything, unless something names the folder."""
    while True:
        files = submission.files
        tops = {name.partition("/")[0] for name in files if not PAPERWORK.fullmatch(name)}
        wrapper = min(tops, default="")
        if len(tops) != 1 or wrapper in files or _is_named(wrapper, files, commands):
            return
        submission.tidied("wrapper", folder=wrapper)
        submission.files = {name.partition("/")[2]: files[name] for name in files if "/" in name}
        for name in sorted(name for name in files if "/" not in name):
            submission.tidied("left_out", file=name)


def _is_named(folder: str, files: Files, commands: Sequence[str]) -> bool:
    if any(word.removeprefix("./").startswith(f"{folder}/") for word in commands):
        return True
    if f"{folder}/{folder}.py" in files:
        return False
    package = re.compile(rb"(?:from|import) %b\b|from \.+\w* import" % re.escape(folder.encode()))
    direct = [name for name in files if name.endswith(".py") and name.count("/") == 1]
    return any(package.search(files[name]) for name in direct)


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
        # This is checked before zipfile builds an object for each.
        if data.count(b"PK\x01\x02") > files.MOST_LISTED:
            raise files.too_many(files.MOST_LISTED)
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
            path = _unicode_path(member) or path.encode("cp437").decode(encoding, errors="replace")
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
        raise files.too_large()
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
            raise files.too_large(_MOST_TAR_BYTES)
        return self._stream.seek(position)


def _list_tar(data: bytes) -> list[Item]:
    opener: Any = next((x for magic, x in _DECOMPRESSORS.items() if data.startswith(magic)), None)
    stream: IO[bytes] = opener(io.BytesIO(data)) if opener else io.BytesIO(data)

    def read(member: tarfile.TarInfo, most: int) -> bytes:
        if not 0 <= member.size < most:
            raise files.too_large()
        with _reading(member.name):
            stream.seek(member.offset_data)
            return stream.read(member.size)

    items: list[Item] = []
    with tarfile.TarFile(fileobj=cast(Any, _Bounded(stream))) as archive:
        for number, member in enumerate(archive):
            if number == files.MOST_LISTED:
                raise files.too_many(files.MOST_LISTED)
            member.pax_headers = {}  # the archive keeps every member, and these can be large
            if len(member.name) + len(member.linkname) > 1000:
                raise ValueError("a name is too long")
            if not member.isdir():
                is_link = not member.isfile() or member.issparse()
                items.append(Item(files.disk_name(member.name), partial(read, member), is_link))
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
