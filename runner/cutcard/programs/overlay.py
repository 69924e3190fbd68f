"""Lay a submission over the handout. What is left is the student's own files, each in its place.

The player takes the entry's place, with what lies beside it. Whatever else its code names is put
where that name leads. The rest is left out, so that editing it plays no match again.
"""

import re
from collections.abc import Iterator
from posixpath import basename, commonprefix, dirname, join, splitext

from cutcard.core.paths import is_within
from cutcard.sandbox.folder import REACHES_UP

from .choice import Candidate, fit, outline, the_one
from .entry import Entry
from .handout import Handout
from .intake import notebooks
from .intake.files import Files, Guess, Submission, by_name, folders_of, moved, without_clashes
from .intake.tokens import same_code, same_text
from .intake.unpack import PAPERWORK
from .mentions import BUILD_FILE, SOURCE, is_used, used_by, words_in, words_of

_METHOD = re.compile(rb"(?m)^[ \t]{1,40}def (?=\w)")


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
        own = _add({n: x for n, x in own.items() if not SOURCE.search(n)}, submission, handout)
        if own:
            submission.repaired("own_name", "kept {file} under its own name too", file=target)
        if not commands and f"{basename(target).removesuffix('.py')}.py" in words:
            # It runs from there, so that it is the very module that its helpers import.
            [file] = moved({found.path: b""}, source, target)
            submission.file = file if file in own else submission.file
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


def give_way(submission: Submission, handout: Handout, handed_in: Files) -> None:
    """The handout's files win over submitted copies, unless they are `editable`."""
    given, placed, player = handout.given, submission.files, submission.file
    files = without_clashes(placed, given) | {x: placed[x] for x in [player] if x in placed}
    copies = _strays(submission, handout, handed_in) | placed
    lost = {name: copies[name] for name in copies.keys() - files.keys()}
    changed = {n: x for n, x in lost.items() if n not in given or not same_text(x, given[n])}
    for name in changed.keys() & (handout.editable or ()):
        # A stray moves to its place, or it might be compiled twice.
        files = {n: x for n, x in files.items() if x != changed[name] or not SOURCE.search(n)}
        files[name] = changed.pop(name)
    submission.files = files
    used = _in_use(changed, submission, handout) if changed else set()
    for name in sorted(changed):
        # Python may matter in ways that no pattern shows, which a fault would then betray.
        code = Guess.CHANGED_COPY if name in used or name.endswith(".py") else "unused_copy"
        code = Guess.USES_CHANGED_COPY if name in used and handout.editable is None else code
        submission.repaired(code, "used the handout's {file} in place of a changed copy", file=name)


def _strays(submission: Submission, handout: Handout, handed_in: Files) -> Files:
    """Copies of the handout's files, wherever they lie. Files may be uploaded one by one."""
    editable = handout.editable or set()
    originals = by_name(handout.given.keys() - (handout.starter.keys() - editable))
    places = {
        path: max(named, key=lambda each: (fit(path, each), -each.count("/")))
        for path in handed_in
        if (named := originals.get(basename(path))) and basename(path) != "__init__.py"
    }
    copies: dict[str, str] = {}
    for path in sorted(places, key=lambda x: (-fit(x, places[x]), x.count("/"), x)):
        place, data = places[path], handed_in[path]
        names = outline(handout.files[place]) if place.endswith(".py") else None
        if names and names.isdisjoint(outline(data)):
            continue  # the student's own module has that name by chance
        first = copies.setdefault(place, path)
        if place in editable and data not in (handed_in[first], handout.files[place]):
            submission.passed_over(first, path)
    return {place: handed_in[path] for place, path in copies.items()}


def _in_use(changed: Files, submission: Submission, handout: Handout) -> set[str]:
    """The changed copies that would have made a difference on the student's own machine."""
    given, own, player = handout.given, submission.files, submission.file
    everything = given | own | changed
    start = {player, *handout.called} if player in own else {*own, *handout.called}
    if any(map(SOURCE.search, start)):  # a build takes files that nothing names
        start |= {x for x in everything if SOURCE.search(x) or BUILD_FILE.search(x)}
    used = {*start, *used_by({x: everything[x] for x in start & everything.keys()}, everything)}
    # The engine's objects reach a player without any import.
    calls = set(
        re.findall(
            rb"\.(?!__)(\w+)", b"\n".join(own[x] for x in own.keys() & used if x.endswith(".py"))
        )
    )
    return {
        name
        for name in changed.keys() & given.keys()
        if name in used or not calls.isdisjoint(_changed_methods(changed[name], given[name]))
        if not PAPERWORK.fullmatch(basename(name))
        and not same_code(name, changed[name], given[name])
    }


def _changed_methods(copy: bytes, original: bytes) -> set[bytes]:
    now, before = ({b"".join(x.split()) for x in _METHOD.split(y)[1:]} for y in (copy, original))
    return {method.partition(b"(")[0] for method in now - before}
