"""Flags for submissions whose code is another's."""

import inspect
import itertools
import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path

from cutcard.core import Game
from cutcard.core.game import classes_of
from cutcard.core.text import Note
from cutcard.match.spec import Program
from cutcard.programs.game_files import (
    file_of,
    handout_of,
    is_public,
    parts_of,
    staff_files,
    starters,
)
from cutcard.programs.intake.files import Files
from cutcard.programs.intake.notebooks import cells_of, converted_name, notebooks_in
from cutcard.programs.reading import content_of
from cutcard.programs.snapshots import Snapshots, digest_of, read_tree
from cutcard.store.folder import SNAPSHOTS
from cutcard.store.records import EntrantRecord
from cutcard.store.store import Store

from .fingerprints import Given, Print, alike

# How many tokens of its own a submission needs before it can be flagged. Strangers may well
# write the same dozen tokens, or the same few lines under other names.
_FEWEST_IF_IDENTICAL = 18
_FEWEST_IF_RENAMED = 36
_MOST_NAMED = 10
_LIKENESSES = {
    "identical": "its files are identical to those of {identical:10}",
    "renamed": "its code is that of {renamed:10}, but for names, comments and layout",
    "near": "most of its code is that of {near:10}",
}


def copies(
    entrants: Mapping[str, EntrantRecord],
    game: Game,
    store: Store,
    everyone: Iterable[EntrantRecord] = (),
) -> list[Note]:
    """A flag for each submission that is like one from outside its team, or like the staff's."""
    print_of = _printer(game, store)
    read = {id_: each for id_, each in entrants.items() if each.readable and not each.builtin}
    known = read | {x.id: x for x in everyone if x.source and not x.ranked and not x.builtin}
    prints = {id_: print_of(each) for id_, each in known.items()}
    for id_, files in _built_in_sources(game):
        known[id_] = EntrantRecord(id_, False, Program(), content=content_of(files))
        prints[id_] = print_of(known[id_], files)
    index = _Index(known, prints)
    return [flag.about(id_).to_decide() for id_ in read if (flag := index.flag(id_))]


def _built_in_sources(game: Game) -> Iterator[tuple[str, Files]]:
    """The kit's wheel holds those of cutcard's own games."""
    for name, path in staff_files(game).items():
        found = filter(Path.exists, parts_of(path))
        parts = (read_tree(x) if x.is_dir() else {x.name: x.read_bytes()} for x in found)
        yield f"builtin:{name}", {file: data for each in parts for file, data in each.items()}
    for name, player in classes_of(game).items():
        own = [each for each in player.__mro__[:-1] if not is_public(each, game)]
        yield f"builtin:{name}", {"player.py": "".join(map(inspect.getsource, own[::-1])).encode()}
        if own:
            module = file_of(player)
            yield f"the built-in players in {module.name}", {"all.py": module.read_bytes()}


class _Index:
    """Equal submissions are grouped first, so that no two of them are ever compared."""

    def __init__(self, entrants: Mapping[str, EntrantRecord], prints: Mapping[str, Print]) -> None:
        self._entrants, self._prints = entrants, prints
        self._by_content: dict[str | None, list[str]] = defaultdict(list)
        self._by_shape: dict[str, dict[str | None, list[str]]] = defaultdict(dict)
        examples = {}
        for id_, each in prints.items():
            content = entrants[id_].content
            if each.own_tokens >= _FEWEST_IF_IDENTICAL:
                self._by_content[content].append(id_)
            if each.own_tokens >= _FEWEST_IF_RENAMED:
                self._by_shape[each.shape][content] = self._by_content[content]
                examples[each.shape] = each
        self._near = {shape: sorted(others) for shape, others in alike(examples).items()}

    def flag(self, id_: str) -> Note | None:
        mine, (shape, own_tokens, _) = self._entrants[id_], self._prints[id_]
        like: dict[str, Iterable[str]] = {"identical": self._by_content[mine.content]}
        if own_tokens >= _FEWEST_IF_RENAMED:
            like["renamed"] = self._shaped([shape], but=mine.content)
            like["near"] = self._shaped(self._near.get(shape, ()))
        facts = {how: ids for how in like if (ids := self._strangers(like[how], mine))}
        wording = ", and ".join(_LIKENESSES[how] for how in facts)
        return Note.of("copied", wording, **facts) if facts else None

    def _shaped(self, shapes: Iterable[str], but: str | None = None) -> Iterator[str]:
        for shape in shapes:
            for content, ids in self._by_shape[shape].items():
                if content != but:
                    yield from ids

    def _strangers(self, ids: Iterable[str], to: EntrantRecord) -> list[str]:
        """The first few of `ids` from outside its team. A whole class may hand in one file."""
        others = (x for x in ids if x != to.id)
        strangers = (x for x in others if not (to.team and self._entrants[x].team == to.team))
        return list(itertools.islice(strangers, _MOST_NAMED + 1))


def _printer(game: Game, store: Store) -> Callable[..., Print]:
    """Its prints are kept, so that an unchanged submission is not read again."""
    snapshots, handed_out = store.folder / SNAPSHOTS, starters(game) | handout_of(game).files
    for name in notebooks_in(handed_out):
        code = "\n".join((cells_of(handed_out[name]) or {}).values())
        handed_out[converted_name(name)] = code.encode(errors="replace")
    kept, digest = Snapshots(snapshots).cache, digest_of(handed_out)
    given = cache(lambda: Given(handed_out))

    def print_of(entrant: EntrantRecord, files: Files | None = None) -> Print:
        def make() -> bytes:
            read = read_tree(snapshots / str(entrant.source)) if files is None else files
            unread = Print(str(entrant.content), _FEWEST_IF_IDENTICAL, [])
            return json.dumps(given().print_of(read) or unread).encode()

        key = ["print", digest, entrant.source or entrant.content]
        return Print(*json.loads(kept.memo(key, make)))

    return print_of
