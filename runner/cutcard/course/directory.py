"""Look up a roster's students. Each answer is a list, so that callers notice an ambiguous one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

from .roster import Student, loose, words_of


class Directory:
    def __init__(self, students: Sequence[Student]) -> None:
        self.students = students
        self.by_key = {each.key: each for each in students}
        self._ids = self._index(lambda each: map(loose, (each.id, each.key, *each.other_ids)))
        self._names = self._index(lambda each: [_in_any_order(each.name)])
        self._words = self._index(lambda each: words_of(each.name))
        self._cells = self._index(lambda each: map(loose, each.rows[0].texts))

    def _index(self, keys: Callable[[Student], Iterable[str]]) -> dict[str, list[Student]]:
        index: dict[str, list[Student]] = {}
        for student in self.students:
            for key in set(keys(student)) - {""}:
                index.setdefault(key, []).append(student)
        return index

    def with_id(self, text: str) -> list[Student]:
        """By any of the roster's columns of ids, such as a login or an email."""
        return self._ids.get(loose(text), [])

    def named(self, text: str) -> list[Student]:
        return self._names.get(_in_any_order(text), [])

    def bearing(self, name: str) -> list[Student]:
        """The students who match a name that a download gives."""
        words = words_of(name)
        near = [each for word in set(words) for each in self._words.get(word, ())]
        near += self._joined.get("".join(words), [])
        return [each for each in near if is_same_person(name, each.name)]

    @cached_property
    def _joined(self) -> dict[str, list[Student]]:
        return self._index(lambda each: _turns(words_of(each.name)))

    def find(self, text: str) -> list[Student]:
        """By an id, a name, or failing those anything in the student's row."""
        return self.with_id(text) or self.named(text) or self._cells.get(loose(text), [])

    def like(self, name: str) -> list[Student]:
        """Those whose names have the most words in common with it."""
        shared: dict[str, int] = {}
        for word in dict.fromkeys(words_of(name)):
            for student in self._words.get(word, ()):
                shared[student.key] = shared.get(student.key, 0) + 1
        most = max(shared.values(), default=0)
        return [self.by_key[key] for key, number in shared.items() if number == most]


def described(students: Iterable[Student]) -> list[str]:
    return [f"{each.key} ({each.name})" if each.name else each.key for each in students]


def is_same_person(in_download: str, in_roster: str) -> bool:
    """Moodle may put a group or a username in front. Canvas joins the words, surname first."""
    ours, theirs = words_of(in_download), words_of(in_roster)
    return bool(ours and theirs) and (set(theirs) <= set(ours) or "".join(ours) in _turns(theirs))


def misnamed(in_sheet: Mapping[str, str], known: Mapping[str, str]) -> list[str]:
    """The ids to which a sheet gives another student's name. Both have names by id."""
    own = {id_: _in_any_order(name) for id_, name in known.items() if name}
    names = set(own.values())
    typed = {id_: _in_any_order(name) for id_, name in in_sheet.items() if id_ in own}
    return [id_ for id_, name in typed.items() if name in names and name != own[id_]]


def _turns(words: list[str]) -> list[str]:
    return ["".join(words[n:] + words[:n]) for n in range(len(words))]


def _in_any_order(name: str) -> str:
    return " ".join(sorted(words_of(name)))
