"""From what was handed in to the files of one player. No code of the student's is run.

In a handout, the player takes the entry's place, with what lies beside it. Whatever else its code
names is put where that name leads. The rest is left out, so that editing it plays no match again.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from glob import escape
from posixpath import basename, commonprefix, dirname, join, splitext

from cutcard.core import Game
from cutcard.core.paths import is_pattern, is_within
from cutcard.core.text import one_line, size
from cutcard.sandbox.folder import REACHES_UP
from cutcard.sandbox.imports import imported_by

from .builder import Runtime
from .choice import ByClass, ByName, Candidate, Why, choose_file, fit, is_source, outline, the_one
from .entry import Entry, Recipe
from .game_files import Handout, by_name, handout_of, starters, within
from .intake import archives, notebooks
from .intake.archives import PAPERWORK, remove_wrappers, unpack
from .intake.files import MOST_SOURCE_BYTES, Files, Guess, Submission, Unreadable, folders_of, moved
from .intake.text import same_code, same_text
from .mentions import BUILD_FILE, SOURCE, is_used, used_by, words_in, words_of
from .snapshots import digest_of

_METHOD = re.compile(rb"(?m)^[ \t]{1,40}def (?=\w)")


class SubmissionReader:
    def __init__(
        self, game: Game, runtimes: Iterable[Runtime], for_others: Recipe, password: str | None
    ) -> None:
        self._game, self._runtimes = game, list(runtimes)
        self._for_others, self._password = for_others, password
        self._handout, self._starters = handout_of(game), starters(game)
        self._suffixes = tuple(suffix for runtime in self._runtimes for suffix in runtime.suffixes)

    def read(self, entry: Entry, into: Submission) -> Entry:
        """Unpack and repair it. Gives the entry, with the league's `command` if it needs that."""
        try:
            unpack(entry.items(), into, self._password, partial(self._is_enough, entry))
        except (PermissionError, FileNotFoundError) as error:
            raise Unreadable(f"it cannot be read: {error.strerror}") from None
        if not entry.command and self._is_for_entry(into.files):
            into.files = {n: x for n, x in into.files.items() if not self._is_starter(n, x)}
            lay_over(into, self._handout, entry)
            self._convert_scripts(into)
            if "." in entry.player:  # a path, which must show in the record if no file was renamed
                entry = replace(entry, player=into.file if is_pattern(into.entry) else "")
            is_known = any(name.endswith(self._suffixes) for name in into.files)
            return entry if is_known else replace(entry, **self._for_others._asdict())
        if not entry.command:
            self._keep_own_work(entry, into)
            self._convert_scripts(into)
            if self._is_for_others(into.files):
                entry = replace(entry, **self._for_others._asdict())
        remove_wrappers(into, entry.command + entry.build)
        give_way(into, self._handout, into.files)
        return entry

    def _is_enough(self, entry: Entry, files: Files) -> bool:
        """Whether there is a player, so that no further archive need be opened."""
        if self._has_entry(files):
            return True
        if entry.command:
            is_named = not files.keys().isdisjoint(entry.command)
            return is_named or not all(archives.SUFFIX.search(name) for name in files)
        search = ByClass(entry, self._starters, self._players_in)
        found = search.candidates(self._without_the_kit(files), ())
        return bool(too_large(files)) or any(each.why != Why.STARTER for each in found)

    def _has_entry(self, files: Files) -> bool:
        return any(each.why == Why.WORK for each in ByName(self._handout, "").named(files))

    def _is_for_entry(self, files: Files) -> bool:
        """Work in another language needs no entry, where the game takes any language."""
        if not self._handout.entries or self._has_entry(files):
            return bool(self._handout.entries)
        own, names = self._without_the_kit(files), [*self._handout.starter, *self._handout.entries]
        others = [r for r in self._runtimes if not any(x.endswith(r.suffixes) for x in names)]
        return not (any(r.players_in(own, self._game) for r in others) or self._is_for_others(own))

    def _keep_own_work(self, entry: Entry, submission: Submission) -> None:
        """Or failing that a starter, which is then all there is to mark."""
        files, search = submission.files, ByClass(entry, self._starters, self._players_in)
        if (len(files) == 1 and not search.notebooks(files)) or too_large(files):
            return  # one file is usual, and looking for players is slow
        own = Submission(self._without_the_kit(files), list(submission.repairs))
        for name in sorted(files.keys() - own.files.keys()):
            own.tidied("from_the_kit", file=name)
        best = choose_file(own, search, entry.player)
        why, blank = best[0].why if best else None, search.blank_starters(own.files)
        work = {name: data for name, data in own.files.items() if name not in blank}
        is_work = why == Why.WORK or (why == Why.OWN_ID and best[0].path not in files)  # a notebook
        if is_work or (why in (None, Why.STARTER) and self._is_for_others(work)):
            own.files = work
            for name in blank:
                own.repaired("blank_starter", file=name)
        elif why in (None, Why.STARTER):
            self._fall_back_on_starter(submission, own if why else None, work, search)
            return
        submission.become(own)

    def _fall_back_on_starter(
        self, submission: Submission, commented: Submission | None, work: Files, search: ByClass
    ) -> None:
        files, others = submission.files, sorted(filter(is_source, work))
        untouched = [n for n in files if n.endswith(".py") and self._is_starter(n, files[n])]
        if commented:
            submission.become(commented)
        elif untouched:
            # A changed starter that has lost its class must show its own error.
            is_broken = any(basename(name) in self._starters for name in others)
            submission.files = work
            search.convert(submission, search.notebooks(work))
            submission.files |= {} if is_broken else {min(untouched): files[min(untouched)]}
        if others and self._players_in(submission.files):
            submission.repaired(Guess.STARTER, files=others[:6])

    def _convert_scripts(self, submission: Submission) -> None:
        """Those that were saved from notebooks, if they will be loaded."""
        scripts = {name: data for name, data in submission.files.items() if name.endswith(".py")}
        saved = [name for name in scripts if notebooks.is_saved_from_a_notebook(scripts[name])]
        if saved and not too_large(scripts):
            wanted = {name for data in scripts.values() for name in imported_by(data)}
            wanted |= {*self._players_in(scripts).values(), *within(saved, escape(submission.file))}
            loaded = [name for name in saved if {name, *name[:-3].split("/")} & wanted]
            notebooks.convert_scripts(submission, loaded)

    def _without_the_kit(self, files: Files) -> Files:
        gone = {name for name, data in files.items() if self._is_starter(name, data)}
        kept = self._handout.without_copies({n: x for n, x in files.items() if n not in gone})
        # A starter's class files go with it.
        sources = {*map(basename, gone)} - {*map(basename, kept)}
        classes = [name for name in kept if name.endswith(".class")]
        gone = {x for x in classes if re.split(r"[$.]", basename(x))[0] + ".java" in sources}
        return {name: data for name, data in kept.items() if name not in gone}

    def _is_starter(self, name: str, data: bytes) -> bool:
        if not name.endswith((".py", ".java")) or len(data) > 2**16:
            return False
        return data.split() in [each.split() for each in self._starters.values()]

    def _players_in(self, files: Files) -> dict[str, str]:
        found = (runtime.players_in(files, self._game) for runtime in self._runtimes)
        return {} if too_large(files) else {n: x for each in found for n, x in each.items()}

    def _is_for_others(self, files: Files) -> bool:
        """Python or Java with no player is better told so than given to another compiler."""
        if not self._for_others.command or too_large(files) or self._players_in(files):
            return False
        words = {word.removeprefix("./") for words in self._for_others for word in words}
        others = (name for name in files if not name.endswith(".java"))
        if any(map(SOURCE.search, others)) or not words.isdisjoint(map(basename, files)):
            return True
        is_kit = any(basename(name) == "practice.yaml" for name in files)
        is_known = any(name.endswith(self._suffixes) for name in files)
        return bool(files) and not is_kit and not is_known


def content_of(files: Files) -> str:
    return digest_of({digest_of({"": data}): b"" for data in files.values()})


def too_large(files: Files) -> Unreadable | None:
    for name, data in files.items():
        if name.endswith((".py", ".java")) and len(data) > MOST_SOURCE_BYTES:
            limit = size(MOST_SOURCE_BYTES)
            return Unreadable(f"{one_line(name)} is past the limit of {limit} for a source file")
    return None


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
            submission.repaired("own_name", file=target)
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
            note("left_out", file=name)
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
    places = {}
    for path in handed_in:
        if (named := originals.get(basename(path))) and basename(path) != "__init__.py":
            places[path] = max(named, key=lambda each: (fit(path, each), -each.count("/")))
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
    python = b"\n".join(own[name] for name in own.keys() & used if name.endswith(".py"))
    calls = set(re.findall(rb"\.(?!__)(\w+)", python))
    copies = [x for x in changed.keys() & given.keys() if not PAPERWORK.fullmatch(basename(x))]
    reached = [x for x in copies if x in used or calls & _changed_methods(changed[x], given[x])]
    return {name for name in reached if not same_code(name, changed[name], given[name])}


def _changed_methods(copy: bytes, original: bytes) -> set[bytes]:
    now, before = ({b"".join(x.split()) for x in _METHOD.split(y)[1:]} for y in (copy, original))
    return {method.partition(b"(")[0] for method in now - before}


def without_clashes(files: Files, others: Files) -> Files:
    """Those that can be written beside the others."""
    taken = others.keys() | {folder for name in others for folder in folders_of(name)}
    free = [name for name in files if name not in taken]
    return {name: files[name] for name in free if others.keys().isdisjoint(folders_of(name))}
