"""Gather the code that is searched for copies: the class's, the staff's and earlier years'."""

import contextlib
import inspect
import json
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from cutcard.core import Game
from cutcard.core.game import classes_of
from cutcard.core.text import ConfigError
from cutcard.course.platforms.downloads import split_download
from cutcard.league.league import League
from cutcard.league.settings.entries import no_such_path
from cutcard.programs import game_files
from cutcard.programs.intake.files import Files, Submission, Unreadable
from cutcard.programs.intake.notebooks import cells_of, converted_name, notebooks_in
from cutcard.programs.intake.text import MOST_LEXED, has_lexer
from cutcard.programs.mentions import used_by, words_of
from cutcard.programs.reading import content_of
from cutcard.programs.snapshots import Snapshots, digest_of, read_tree
from cutcard.store.records import EntrantRecord

from .fingerprints import Given, Print

_LOADS_ANYTHING = re.compile(rb"\b(importlib|__import__|exec|runpy|forName)\b")


class Code(NamedTuple):
    """The source files that one player uses."""

    prints: dict[str, Print]
    helpers: list[str]  # those of them in which it does not start
    content: str  # equal for the same files, whatever their names
    read: Callable[[], Files]
    team: str | None = None


class Sources:
    """Prints are kept, so that an unchanged submission is not read again."""

    def __init__(self, game: Game, snapshots: Path, earlier: Iterable[tuple[str, Files]]) -> None:
        self._snapshots = Snapshots(snapshots)
        self._handed_out = files = game_files.starters(game) | game_files.handout_of(game).files
        for name in notebooks_in(files):
            code = "\n".join((cells_of(files[name]) or {}).values())
            files[converted_name(name)] = code.encode(errors="replace")
        self._digest = digest_of(files)
        # The staff's and earlier years'. Nothing says where they start, so all their files count.
        others = chain(_built_in(game), earlier)
        self.from_elsewhere = {id_: self._code(digest_of(x), x.copy, []) for id_, x in others}

    def of_entrant(self, entrant: EntrantRecord) -> Code:
        read = partial(read_tree, self._snapshots.folder / str(entrant.source))
        # A file that is named like one of the handout's may be used by the engine.
        starts = [*entrant.program.arguments, *(Path(name).stem for name in self._handed_out)]
        return self._code(str(entrant.source), read, starts)._replace(team=entrant.team)

    @cached_property
    def _given(self) -> Given:
        return Given(self._handed_out)

    def _code(self, digest: str, read: Callable[[], Files], starts: list[str]) -> Code:
        def make() -> bytes:
            files, room, prints = read(), MOST_LEXED, {}
            first, helpers = _playing(files, words_of(" ".join(starts)))
            for name in (*first, *helpers):
                prints[name] = self._given.print_of(name, files[name], max(room, 0))
                room -= len(files[name])
            content = content_of({name: files[name] for name in prints} or files)
            return json.dumps([prints, helpers, content]).encode()

        kept = self._snapshots.cache.memo(["prints", self._digest, digest, starts], make)
        prints, helpers, content = json.loads(kept)
        return Code({name: Print(*each) for name, each in prints.items()}, helpers, content, read)


def _built_in(game: Game) -> Iterator[tuple[str, Files]]:
    """The kit's wheel holds those of cutcard's own games."""
    for name, path in game_files.staff_files(game).items():
        found = filter(Path.exists, game_files.parts_of(path))
        parts = (read_tree(x) if x.is_dir() else {x.name: x.read_bytes()} for x in found)
        yield f"builtin:{name}", {file: data for each in parts for file, data in each.items()}
    for name, player in classes_of(game).items():
        own = [each for each in player.__mro__[:-1] if not game_files.is_public(each, game)]
        source = "".join(map(inspect.getsource, own[::-1]))
        yield f"builtin:{name}", {"player.py": source.encode()}
        if own:
            module = game_files.file_of(player)
            yield f"the built-in players in {module.name}", {module.name: module.read_bytes()}


def _playing(files: Files, starts: set[str]) -> list[list[str]]:
    """The sources that `starts` name, or else all; and those that they use. Small ones lead."""
    code = {name: data for name, data in files.items() if has_lexer(name)}
    first = {name: code[name] for name in code if words_of(Path(name).stem) <= starts} or code
    used = set(used_by(first, code))
    if any(_LOADS_ANYTHING.search(code[name]) for name in (*first, *used)):
        used = code.keys() - first.keys()
    return [sorted(names, key=lambda name: (len(code[name]), name)) for names in (first, used)]


def earlier_work(league: League) -> Iterable[tuple[str, Files]]:
    """What `grading.earlier` lists. It is unpacked as this year's is, and never run."""
    for path in league.earlier:
        try:
            if not path.exists():
                raise no_such_path(path.name, path)
            download, _ = split_download(path, league.zip_password)
        except (ConfigError, Unreadable, OSError) as error:
            raise ConfigError(f"{league.file}: grading.earlier: {error}") from None
        for work in download:
            submission = Submission()
            with contextlib.suppress(Unreadable, OSError):  # what was unpacked is still searched
                league.reader.read(work.entry, submission)
            yield f"{work.id} in {path.name}", submission.files
