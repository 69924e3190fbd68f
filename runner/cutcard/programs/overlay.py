"""Lay a submission over the handout. What is left is the student's own files, each in its place.

The player takes the entry's place, with what lies beside it. Whatever else its code names is put
where that name leads. The rest is left out, so that editing it plays no match again.
"""

import re
from collections.abc import Iterator
from posixpath import basename, commonprefix, dirname, join, splitext

from cutcard.core.paths import is_within
from cutcard.sandbox.folder import REACHES_UP

from .changed_copies import give_way
from .choice import Candidate
from .entry import Entry
from .handout import Handout
from .intake import notebooks
from .intake.files import Files, Guess, Submission, folders_of, moved, without_clashes
from .intake.tidy import PAPERWORK
from .mentions import BUILD_FILE, SOURCE, is_used, words_in, words_of
from .the_one import the_one


def lay_over(submission: Submission, handout: Handout, entry: Entry) -> None:
    found = the_one(submission, handout, entry)
    files, commands = submission.files, handout.entries[found.pattern]
    if re.search(r"\bc?make\b", commands) and "/" not in found.entry:
        # A student's own Makefile knows the files by the paths that they have from there.
        homes = {dirname(name) for name in files if BUILD_FILE.search(name)}
        for home in sorted(homes & {"", *folders_of(found.path)} - {dirname(found.path)})[:1]:
            found = found._replace(entry=found.path.removeprefix(home).removeprefix("/"))
    # As much moves with the player as is laid out like the handout: at least what lies beside it.
    path, place = found.path.split("/"), found.entry.split("/")
    depth = 1 + len(commonprefix([path[-2::-1], place[-2::-1]]))
    around, to = "/".join(path[:-depth]), "/".join(place[:-depth])
    others = {n: x for n, x in files.items() if found.path and not is_within(n, found.path)}
    beside = {n: x for n, x in moved(others, around, to).items() if not is_within(n, found.entry)}
    submission.files = beside | found.files(files)
    submission.entry, submission.file = found.pattern, found.entry
    outside = {n: x for n, x in others.items() if around and not is_within(n, around)}
    _bring_in(handout.without_copies(outside), "/".join(path[: -len(place)]), submission, handout)
    words = words_in(submission.files)
    if path[-1] != place[-1]:
        # If its code imports the starter, it now gets itself instead.
        code = Guess.PICKED if place[-1] in words else "took_as_entry"
        file = found.path or "the whole submission"
        submission.repaired(code, "took {file} as {entry}", file=file, entry=found.entry)
    for source, target in _own_names(found, around, to, entry.ids, words):
        own = moved(handout.without_copies(files), source, target)
        if added := _add(
            {n: x for n, x in own.items() if not SOURCE.search(n)}, submission, handout
        ):
            submission.repaired("own_name", "kept {file} under its own name too", file=target)
        # It runs from there, so that it is the very module that its helpers import.
        for file in added.keys() & moved({found.path: b""}, source, target) if not commands else ():
            submission.file = file
    if notebooks.notebooks_in([found.entry]):  # the starter itself is a notebook
        notebooks.convert_notebooks(submission, [found.entry])
        if cells := submission.files.pop(notebooks.converted_name(found.entry), None):
            submission.file = f"{splitext(found.entry)[0]}.py"
            submission.files[submission.file] = cells
    give_way(submission, handout, files)


def _own_names(
    found: Candidate, around: str, to: str, ids: list[str], words: set[str]
) -> Iterator[tuple[str, str]]:
    """Each file or folder that was renamed, and the path by which the code still knows it."""
    # The upload itself may have been the folder.
    for name in [basename(found.path)] if found.path else ids:
        if name != basename(found.entry) and is_used(name, words):
            yield found.path, join(to, name)
    # A team's folder lies beside the starter's. Any other was run from the folder above it.
    parent = dirname(to) if basename(dirname(to)) in words else ""
    for name in (basename(around), *(ids if parent else ())):
        if is_used(name, words) and f"{name}.py" != basename(found.entry):
            yield around, join(parent, name)


def _bring_in(outside: Files, top: str, submission: Submission, handout: Handout) -> None:
    """All that lies outside the player's folder, if any of it may be needed."""
    left = {name: data for name, data in outside.items() if not PAPERWORK.fullmatch(basename(name))}
    words = (words_in(submission.files) - {"py"}) | {"jar"} if left else set()
    if not any(words_of(name) & words or is_used(name, words) for name in left):
        for name in sorted(outside):
            note = submission.repaired if name.endswith(".py") else submission.tidied
            note("left_out", "left out {file}", file=name)
        return
    # A module at the top would hide one of its name beside the player.
    beside = {basename(name) for name in submission.files if name.endswith(".py")}
    # It may have been run from where the handout's top would be, or from any folder above.
    for folder in (top, *folders_of(top), ""):
        files = {n: x for n, x in moved(left, folder, "").items() if n not in beside}
        _add(files | {REACHES_UP: b""}, submission, handout)
        left = {name: data for name, data in left.items() if not is_within(name, folder)}


def _add(more: Files, submission: Submission, handout: Handout) -> Files:
    """Those that take nothing's place, as a file or as a module."""
    there = handout.files | submission.files
    more = without_clashes(more, there)
    more = {n: x for n, x in more.items() if n.replace("/__init__.py", ".py") not in there}
    submission.files |= more
    return more
