"""The names of files and modules inside a folder, as text."""

import posixpath
from collections.abc import Iterable
from fnmatch import fnmatchcase


def is_within(name: str, place: str) -> bool:
    return f"{name}/".startswith(f"{place}/")


def is_pattern(path: str) -> bool:
    return any(letter in path for letter in "*?[")


def matches(name: str, pattern: str) -> bool:
    """As in a shell, where `*` stops at a slash and `**` stands for any number of folders."""
    (top, _, inner), (first, _, rest) = name.partition("/"), pattern.partition("/")
    if first == "**":
        return matches(name, rest or "*") or (bool(inner) and matches(inner, pattern))
    return fnmatchcase(top, first) and (matches(inner, rest) if inner and rest else inner == rest)


def inner_path(text: object) -> str | None:
    """A path as a teacher typed it, if it stays inside the folder that it starts from."""
    path = posixpath.normpath(str(text).replace("\\", "/"))
    leaves = path.split("/")[0] in ("", ".", "..") or ":" in path
    return None if leaves else path


def module_names(files: Iterable[str]) -> set[str]:
    """What `import` would find among these files."""
    tops = (name.partition("/")[0].removesuffix(".py") for name in files if name.endswith(".py"))
    return {name for name in tops if name.isidentifier() and not name.startswith("__")}
