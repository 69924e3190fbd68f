"""Find the paths in a student's source that work only on Windows.

Each becomes a second name for its file in the player's folder, so that it works in any language and
any library. A Python player's paths that are put together as it runs are left to `sdk/_saved.py`.
"""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from cutcard.match.spec import Program
from cutcard.sandbox.folder import SECOND_NAMES

from .intake.files import MOST_FILES, Files, Submission
from .intake.tokens import has_lexer
from .snapshots import Snapshots

# Text between quotes, or between the fields of a format.
_TEXT = re.compile(r"""(?<=["'}])[^"'{}\n]{2,200}(?=["'{])""")
_JOINT = re.compile(r"""["']\)? ?[,/] ?r?["']""")  # as in join("a", "b") or Path("a") / "b"
_START = re.compile(r"(\.{0,2}[\\/])*")
_CODE = (".py", ".java", ".class", ".c", ".cc", ".cpp")  # which would be compiled twice


def mended(program: Program, submission: Submission, snapshots: Snapshots) -> Program:
    found = itertools.islice(_slips(submission.files, submission.files), MOST_FILES)
    slips = {typed: file for typed, file, _ in found}
    for typed, file in slips.items():
        submission.repaired("windows_path", "took {path} to mean {file}", path=typed, file=file)
    if slips and (files := snapshots.get(program.digest)):
        return replace(program, digest=snapshots.add(with_second_names(files, submission.files)))
    return program


def with_second_names(files: Files, sources: Files) -> Files:
    names = {name: file for _, file, name in itertools.islice(_slips(sources, files), MOST_FILES)}
    return files | {SECOND_NAMES: json.dumps(names).encode()} if names else files


def _slips(sources: Files, files: Iterable[str]) -> Iterator[tuple[str, str, str]]:
    """What was typed, a file that it leads to on Windows, and the path that it would open here."""
    places = defaultdict(list)  # by the end of a file's path or of a folder's, in small letters
    for file in sorted(name for name in files if not name.endswith(_CODE)):
        starts = [0, *(slash.end() for slash in re.finditer("/", file))]
        for start, end in itertools.combinations([*starts, len(file)], 2):
            places[file[start:end].lower()].append((file, start, end))
    for typed in _texts(sources) if places else ():
        path = _START.sub("", typed, count=1)
        lead, found = typed.removesuffix(path), places.get(path.lower().replace("\\", "/"), [])
        is_right = "\\" not in lead and any(file[start:end] == path for file, start, end in found)
        is_word = not re.search(r"[.\\/]", typed)
        for file, start, end in () if is_right or is_word else found:
            # A backslash at the start follows the name of a folder.
            before = file[:start][:-1] if lead == "\\" else file[:start]
            yield typed, file, before + (lead if "\\" in lead else "") + path + file[end:]


def _texts(sources: Files) -> list[str]:
    texts: set[str] = set()
    for name, data in sources.items():
        if has_lexer(name) or name.endswith(".hpp"):
            source = data.decode(errors="replace").replace("\\\\", "\\")
            texts.update(_TEXT.findall(source), _TEXT.findall(_JOINT.sub("/", source)))
    return sorted(texts)
