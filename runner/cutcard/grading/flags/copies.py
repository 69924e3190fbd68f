"""Flags for submissions whose code is another's."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from cutcard.core.text import Note, one_line
from cutcard.programs.intake.text import MOST_LEXED
from cutcard.store.records import EntrantRecord
from cutcard.wording import wordings

from .fingerprints import Runs, alike, mostly_in
from .sources import Code, Sources

# How many tokens of its own a submission needs before it can be flagged. Strangers may well
# write the same dozen tokens, or the same few lines under other names.
_FEWEST_IF_IDENTICAL = 18
_FEWEST_IF_RENAMED = 36
_FEWEST_USERS, _SHARE_OF_USERS = 3, 0.2  # a helper that so many use is from a lecture or a library
_MOST_NAMED = 10
_LIKENESSES = ("identical", "renamed", "near")  # the closest first


class Side(NamedTuple):
    """One of two submissions that are alike."""

    id: str
    files: dict[str, list[tuple[str, bool]]]  # in parts, each with whether the other has it too


class Copies:
    """Equal submissions are grouped first, so that no two of them are ever compared."""

    def __init__(
        self, marked: Collection[str], entrants: Iterable[EntrantRecord], sources: Sources
    ) -> None:
        read = (x for x in entrants if x.readable and not x.builtin)
        codes = {x.id: sources.of_entrant(x) for x in read if x.id in marked or not x.ranked}
        students = [id_ for id_ in marked if id_ in codes]
        users = Counter(shape for id_ in students for shape in _helpers(codes[id_]))
        enough = max(_FEWEST_USERS, _SHARE_OF_USERS * len(students))
        self._common = {shape for shape, number in users.items() if number >= enough}
        self._codes = codes | sources.from_elsewhere

        self._by_content: dict[str, list[str]] = defaultdict(list)
        self._by_shape: dict[str, dict[str, list[str]]] = defaultdict(dict)
        examples = {}
        for id_, code in self._codes.items():
            own_tokens = sum(each.own_tokens for each in code.prints.values())
            if own_tokens >= _FEWEST_IF_IDENTICAL or not code.prints:  # a language that we lack
                self._by_content[code.content].append(id_)
            if own_tokens >= _FEWEST_IF_RENAMED:
                self._by_shape[_shape(code)][code.content] = self._by_content[code.content]
                examples[_shape(code)] = self._runs(id_)
        self._near = {shape: sorted(others) for shape, others in alike(examples).items()}
        self.notes = [flag.about(id_).to_decide() for id_ in students if (flag := self._flag(id_))]

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """Each flagged submission, with the one that it is most like. No pair comes twice."""
        pairs = ((each.subject, _likest(each.facts)) for each in self.notes)
        return list({frozenset(pair): pair for pair in reversed([*pairs])}.values())[::-1]

    def side_by_side(self, one: str, other: str) -> tuple[Side, Side]:
        return self._side(one, other), self._side(other, one)

    def _flag(self, id_: str) -> Note | None:
        """For a submission that is like one from outside its team, or like the staff's."""
        code = self._codes[id_]
        like = {
            "identical": self._by_content[code.content],
            "renamed": self._shaped([_shape(code)], but=code.content),
            "near": self._shaped(self._near.get(_shape(code), ())),
        }
        found = {how: ids for how in like if (ids := self._strangers(like[how], id_))}
        if not found:
            return None
        files = [*map(one_line, self._files_like(id_, _likest(found)))]
        wording = ", and ".join(wordings()["likenesses"][how] for how in found)
        wording += " (in {files:5})" if files else ""
        return Note.of("copied", wording, files=files, **found)

    def _shaped(self, shapes: Iterable[str], but: str | None = None) -> Iterator[str]:
        for shape in shapes:
            for content, ids in self._by_shape[shape].items():
                if content != but:
                    yield from ids

    def _strangers(self, ids: Iterable[str], to: str) -> list[str]:
        """The first few of `ids` from outside its team. A whole class may hand in one file."""
        team = self._codes[to].team
        strangers = (x for x in ids if x != to and not (team and self._codes[x].team == team))
        return list(itertools.islice(strangers, _MOST_NAMED + 1))

    def _runs(self, id_: str) -> Runs:
        code = self._codes[id_]
        given = {name for name in code.helpers if code.prints[name].shape in self._common}
        return {name: each.runs for name, each in code.prints.items() if name not in given}

    def _files_like(self, id_: str, other: str) -> list[str]:
        return list(mostly_in(self._runs(id_), self._runs(other)) or self._codes[id_].prints)

    def _side(self, id_: str, other: str) -> Side:
        code, theirs = self._codes[id_], set().union(*self._runs(other).values())
        sources, files, room = code.read(), {}, MOST_LEXED
        for name in self._files_like(id_, other):
            is_shared = (2 * len(theirs & {*x}) > len({*x}) for x in code.prints[name].lines)
            text = sources[name][: max(room, 0)].lstrip(b"\r\n").splitlines(keepends=True)
            lines = zip(text, itertools.chain(is_shared, itertools.repeat(False)), strict=False)
            files[name] = [
                (b"".join(line for line, _ in part).decode(errors="replace"), is_marked)
                for is_marked, part in itertools.groupby(lines, lambda each: each[1])
            ]
            room -= len(sources[name])
        return Side(id_, files)


def _likest(found: Mapping[str, Sequence[str]]) -> str:
    return next(found[how][0] for how in _LIKENESSES if how in found)


def _shape(code: Code) -> str:
    return " ".join(sorted(each.shape for each in code.prints.values() if each.lines))


def _helpers(code: Code) -> set[str]:
    return {code.prints[name].shape for name in code.helpers}
