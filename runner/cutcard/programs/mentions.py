"""Which files a piece of code may use. Patterns find its words, so that no code is parsed or run.

They err towards a use, since that costs at most a needless copy or a look from the teacher.

A path that works only on Windows becomes a second name for its file, so that it works in any
language or library. Those that a Python player builds as it runs are for `sdk/_libraries.py`.
"""

import itertools
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from posixpath import basename, dirname

from cutcard.match.spec import Program
from cutcard.sandbox.folder import SECOND_NAMES

from .intake.files import MOST_FILES, Files, Submission
from .intake.text import has_lexer
from .snapshots import Snapshots

SOURCE = re.compile(r"\.(c|cc|cpp|js|mjs|rs|go|sh|hs|ml|rb|pl|cs|kt|scala|rkt|lisp|jl|java)$")
BUILD_FILE = re.compile(r"(^|/)((GNU)?[Mm]akefile|CMakeLists\.txt)$")
_HAS_PATHS = re.compile(rf"{SOURCE.pattern}|{BUILD_FILE.pattern}|\.(h|hpp|ipynb|json|ya?ml|toml)$")
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*+(?:from|import)\b([^\n(#]{0,500}(?:\([^)]{0,2000})?)")
_QUOTED = re.compile(r""""[^"\n]{0,300}"|'[^'\n]{0,300}'""")
_MAY_BE_A_PATH = re.compile(r"^\S*$|/|\\\\|\.\w")  # unlike a sentence
_MOST_READ = 2**20  # of one file
# Text between quotes, or between the fields of a format.
_TEXT = re.compile(r"""(?<=["'}])[^"'{}\n]{2,200}(?=["'{])""")
_JOINT = re.compile(r"""["']\)? ?[,/] ?r?["']""")  # as in join("a", "b") or Path("a") / "b"
_START = re.compile(r"(\.{0,2}[\\/])*")
_CODE = (".py", ".java", ".class", ".c", ".cc", ".cpp")  # which would be compiled twice


def words_in(files: Files) -> set[str]:
    """Those that could be part of a path. What Python imports is there as `name.py` too."""
    words = set()
    for name, data in files.items():
        text = data[:_MOST_READ].decode(errors="replace")
        if name.endswith(".py"):
            imported = words_of(" ".join(_IMPORT.findall(text)))
            words |= imported | {f"{each}.py" for each in imported}
            words |= words_of(" ".join(filter(_MAY_BE_A_PATH.search, _QUOTED.findall(text))))
        elif _HAS_PATHS.search(name):
            words |= words_of(text)
    return words


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def is_used(path: str, words: set[str]) -> bool:
    if path.endswith(".py"):
        return basename(path.replace("/__init__.py", ".py")) in words
    # Code may put a name together, as f"level{n}.txt" does.
    stem = basename(path).partition(".")[0]
    return any(x and words_of(x) <= words for x in (stem, stem.rstrip("0123456789"), dirname(path)))


def used_by(code: Files, among: Files) -> Iterator[str]:
    """The files that the code uses, itself or through others of them."""
    left = {name: data for name, data in among.items() if name not in code}
    while words := words_in(code):
        code = {name: left.pop(name) for name in list(left) if is_used(name, words)}
        yield from code


def mended(program: Program, submission: Submission, snapshots: Snapshots) -> Program:
    found = itertools.islice(_slips(submission.files, submission.files), MOST_FILES)
    slips = {typed: file for typed, file, _ in found}
    for typed, file in slips.items():
        submission.repaired("windows_path", path=typed, file=file)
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
    texts: set[str] = set()
    for name, data in sources.items() if places else ():
        if has_lexer(name) or name.endswith(".hpp"):
            source = data.decode(errors="replace").replace("\\\\", "\\")
            texts.update(_TEXT.findall(source), _TEXT.findall(_JOINT.sub("/", source)))
    for typed in sorted(texts):
        path = _START.sub("", typed, count=1)
        lead, found = typed.removesuffix(path), places.get(path.lower().replace("\\", "/"), [])
        is_right = "\\" not in lead and any(file[start:end] == path for file, start, end in found)
        is_word = not re.search(r"[.\\/]", typed)
        for file, start, end in () if is_right or is_word else found:
            # A backslash at the start follows the name of a folder.
            before = file[:start][:-1] if lead == "\\" else file[:start]
            yield typed, file, before + (lead if "\\" in lead else "") + path + file[end:]
