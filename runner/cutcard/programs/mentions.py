"""Which files a piece of code may use. Patterns find its words, so that no code is parsed or run.

They err towards a use, since that costs at most a needless copy or a look from the teacher.
"""

import re
from collections.abc import Iterator
from posixpath import basename, dirname

from .intake.files import Files

SOURCE = re.compile(r"\.(c|cc|cpp|js|mjs|rs|go|sh|hs|ml|rb|pl|cs|kt|scala|rkt|lisp|jl|java)$")
BUILD_FILE = re.compile(r"(^|/)((GNU)?[Mm]akefile|CMakeLists\.txt)$")
_NAMES_FILES = re.compile(
    rf"{SOURCE.pattern}|{BUILD_FILE.pattern}|\.(h|hpp|ipynb|json|ya?ml|toml)$"
)
_IMPORT = re.compile(r"(?m)(?:^|[;:])[ \t]*+(?:from|import)\b([^\n(#]{0,500}(?:\([^)]{0,2000})?)")
_QUOTED = re.compile(r""""[^"\n]{0,300}"|'[^'\n]{0,300}'""")
_MAY_BE_A_PATH = re.compile(r"^\S*$|/|\\\\|\.\w")  # unlike a sentence
_MOST_READ = 2**20  # of one file


def words_in(files: Files) -> set[str]:
    """Those that could be part of a path. What Python imports is there as `name.py` too."""
    words = set()
    for name, data in files.items():
        text = data[:_MOST_READ].decode(errors="replace")
        if name.endswith(".py"):
            imported = words_of(" ".join(_IMPORT.findall(text)))
            words |= imported | {f"{each}.py" for each in imported}
            words |= words_of(" ".join(filter(_MAY_BE_A_PATH.search, _QUOTED.findall(text))))
        elif _NAMES_FILES.search(name):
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
