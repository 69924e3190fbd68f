"""Flags for submissions whose code is another's."""

import itertools
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property

from cutcard.core import Game
from cutcard.core.notes import Note
from cutcard.programs.game_files import handout_of, starters
from cutcard.programs.intake.notebooks import cells_of, converted_name, notebooks_in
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


def copies(entrants: Mapping[str, EntrantRecord], game: Game, store: Store) -> list[Note]:
    """A flag for each submission that is like one from outside its own team."""
    printer = _Printer(game, store)
    prints = {id_: printer.print_of(each) for id_, each in entrants.items() if each.readable}
    index = _Index(entrants, prints)
    return [flag.about(id_).to_decide() for id_ in prints if (flag := index.flag(id_))]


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
        others = (
            x for x in ids if x != to.id and not (to.team and self._entrants[x].team == to.team)
        )
        return list(itertools.islice(others, _MOST_NAMED + 1))


class _Printer:
    def __init__(self, game: Game, store: Store) -> None:
        self._snapshots = store.folder / SNAPSHOTS
        self._cache = Snapshots(self._snapshots).cache
        self._files = starters(game) | handout_of(game).files
        for name in notebooks_in(self._files):
            code = "\n".join((cells_of(self._files[name]) or {}).values())
            self._files[converted_name(name)] = code.encode(errors="replace")
        self._digest = digest_of(self._files)

    @cached_property
    def _given(self) -> Given:
        return Given(self._files)

    def print_of(self, entrant: EntrantRecord) -> Print:
        """It is kept, so that an unchanged submission is not read again."""

        def make() -> bytes:
            files = read_tree(self._snapshots / str(entrant.source))
            unread = Print(str(entrant.content), _FEWEST_IF_IDENTICAL, [])
            return json.dumps(self._given.print_of(files) or unread).encode()

        return Print(*json.loads(self._cache.memo(["print", self._digest, entrant.source], make)))
