"""`grading.reviewed` settles the flags that the teacher has seen, and no others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from cutcard.core.text import listing
from cutcard.grading.mark import Grade
from cutcard.grading.people import Person
from cutcard.league.scoring.summary import Summary
from cutcard.store.store import Store


class Reviews:
    def __init__(self, store: Store, summary: Summary) -> None:
        self._store, self._summary = store, summary
        self._unseen: dict[str, list[str]] = {}
        self._outdated: list[str] = []

    def settle(self, person: Person, grade: Grade) -> Grade:
        """Hide the flags that were reviewed. Close calls stay, since they ask for no decision."""
        content = self._summary.tallies[person.entry.id].entrant.content if person.entry else None
        flags = [each for each in grade.flags if each not in grade.close_calls]
        row = self._store.history.shown_flags(person.id)
        shown = row.get()
        if shown is None or (not person.reviewed and shown != (content, flags)):
            row.set((content, flags))
        if not person.reviewed:
            return grade
        if shown is None:  # the list may have come along from another assignment
            shown, self._unseen[person.id] = (content, flags), flags
        settled = shown[1] if shown[0] == content else []
        if any(each not in settled for each in grade.urgent):
            self._outdated.append(person.id)
        return replace(
            grade,
            flags=tuple(each for each in grade.flags if each not in settled),
            urgent=tuple(each for each in grade.urgent if each not in settled),
        )

    def warnings(self) -> Iterator[str]:
        for id_, flags in self._unseen.items():
            if flags:
                said = "; ".join(flags)
                yield f"`reviewed` hides flags that you have not been shown for {id_}: {said}"
        if self._outdated:
            yield (
                f"the work or the flags of {listing(self._outdated)} have changed since you "
                "reviewed them. To settle these too, grade once without them, then list them again"
            )
