"""Lay a submission over the handout. What is left is the student's own files, each in its place.

The player takes the entry's place, with what lies beside it. Whatever else its code names is put
where that name leads. The rest is left out, so that editing it plays no match again.
"""

import re
from posixpath import basename, dirname, join, splitext

from cutcard.core.paths import is_within
from cutcard.sandbox.folder import REACHES_UP

from .choice import Candidate
from .entry import Entry
from .handout import Handout
from .intake import notebooks
from .intake.files import Files, Submission, folders_of, moved, without_clashes
from .intake.tidy import PAPERWORK
from .mentions import BUILD_FILE, is_used, used_by, words_in, words_of
from .the_one import the_one

_COMPILED = (".java", ".c", ".cc", ".cpp")  # a second copy of these would break a build


def lay_over(submission: Submission, handout: Handout, entry: Entry) -> None:
    found = the_one(submission, handout, entry)
    if re.search(r"\bc?make\b", handout.commands_of(found.pattern)) and "/" not in found.entry:
        # A student's own Makefile knows the files by the paths that they have from there.
        homes = {dirname(name) for name in submission.files if BUILD_FILE.search(name)}
        for home in sorted(homes & {"", *folders_of(found.path)} - {dirname(found.path)})[:1]:
            found = found._replace(entry=found.path.removeprefix(home).removeprefix("/"))
    _Overlay(submission, handout, found).arrange(entry.ids)
    if notebooks.notebooks_in([found.entry]):  # the starter itself is a notebook
        notebooks.convert_notebooks(submission, [found.entry])
        if code := submission.files.pop(notebooks.converted_name(found.entry), None):
            submission.file = f"{splitext(found.entry)[0]}.py"
            submission.files[submission.file] = code


class _Overlay:
    def __init__(self, submission: Submission, handout: Handout, found: Candidate) -> None:
        self._submission, self._handout, self._found = submission, handout, found
        self._handed_in = submission.files

    def arrange(self, ids: list[str]) -> None:
        submission, found, files = self._submission, self._found, self._handed_in
        # As much moves with the player as is laid out like the handout: at least its own folder.
        path, entry, depth = found.path.split("/"), found.entry.split("/"), 1
        while depth < min(len(path), len(entry)) and path[-depth - 1] == entry[-depth - 1]:
            depth += 1
        around, to = "/".join(path[:-depth]), "/".join(entry[:-depth])
        others = {n: x for n, x in files.items() if found.path and not is_within(n, found.path)}
        beside = moved(others, around, to)
        submission.files = {n: x for n, x in beside.items() if not is_within(n, found.entry)}
        submission.files |= found.files(files)
        submission.entry, submission.file = found.pattern, found.entry
        outside = {n: x for n, x in others.items() if around and not is_within(n, around)}
        self._bring_in(self._handout.without_copies(outside), "/".join(path[: -len(entry)]), to)
        words = words_in(submission.files)
        if path[-1] != entry[-1]:
            file, wording = found.path or "the whole submission", "took {file} as {entry}"
            submission.repaired("took_as_entry", wording, file=file, entry=found.entry)
            if self._builds_on_the_starter():
                self._keep_as(found.path, join(to, path[-1]))
                submission.files |= {} if submission.file == found.entry else self._starter(beside)
            # The upload itself may have been the player's folder.
            for name in (x for x in ([path[-1]] if found.path else ids) if is_used(x, words)):
                self._keep_as(found.path, join(to, name))
        # A team's folder lies beside the starter's. Any other was run from the folder above it.
        parent = dirname(to) if basename(dirname(to)) in words else ""
        for name in (basename(around), *(ids if parent else ())):
            if name and words_of(name) <= words and f"{around}/{name}.py" not in files:
                self._keep_as(around, join(parent, name))

    def _bring_in(self, outside: Files, top: str, to: str) -> None:
        """All that lies outside the player's folder, if any of it may be needed."""
        submission = self._submission
        left = {n: x for n, x in outside.items() if not PAPERWORK.fullmatch(basename(n))}
        words = (words_in(submission.files) - {"py"}) | {"jar"} if left else set()
        if not any(words_of(name) & words or is_used(name, words) for name in left):
            for name in sorted(outside):
                note = submission.repaired if name.endswith(".py") else submission.tidied
                note("left_out", "left out {file}", file=name)
            return
        # It may have been run from where the handout's top would be, or from any folder above.
        for folder in (top, *folders_of(top), ""):
            files = moved(left, folder, "")
            left = {n: x for n, x in left.items() if not is_within(n, folder)}
            # A module at the top would hide one of its name beside the player.
            hiding = {x for x in files if x.endswith(".py") and join(to, x) in submission.files}
            self._add({n: x for n, x in files.items() if n not in hiding} | {REACHES_UP: b""})

    def _builds_on_the_starter(self) -> bool:
        """If so, that must stay what it was, and only the player's own name is left for it."""
        (_, path, entry, _), handout = self._found, self._handout
        may_stay = entry in handout.starter.keys() - handout.of_the_engine and not handout.commands
        return may_stay and entry in used_by({path: self._handed_in[path]}, self._submission.files)

    def _starter(self, beside: Files) -> Files:
        return moved(self._handout.starter | beside, self._found.entry, self._found.entry)

    def _keep_as(self, source: str, target: str) -> None:
        """A Python player runs from there, so that it is the module that its helpers import."""
        submission, path = self._submission, self._found.path
        files = moved(self._handout.without_copies(self._handed_in), source, target)
        if added := self._add({n: x for n, x in files.items() if not n.endswith(_COMPILED)}):
            submission.repaired("own_name", "kept {file} under its own name too", file=target)
        if path.endswith(".py") and not self._handout.commands:
            submission.file = min(
                added.keys() & moved({path: b""}, source, target), default=submission.file
            )

    def _add(self, more: Files) -> Files:
        """Those that take nothing's place, as a file or as a module."""
        there = self._handout.files | self._submission.files
        more = without_clashes(more, there)
        more = {n: x for n, x in more.items() if n.replace("/__init__.py", ".py") not in there}
        self._submission.files |= more
        return more
