"""Look a roster's students up. Every answer is a list, so that no caller takes one of several."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence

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


def _in_any_order(name: str) -> str:
    return " ".join(sorted(words_of(name)))
