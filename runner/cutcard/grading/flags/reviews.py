"""`grading.reviewed` settles the flags that the teacher has seen, and no others."""

from collections.abc import Iterator

from cutcard.core.notes import Note
from cutcard.grading.people import Person
from cutcard.league.scoring.summary import Summary
from cutcard.store.store import Store


class Reviews:
    def __init__(self, store: Store, summary: Summary) -> None:
        self._store, self._summary = store, summary
        self._outdated: list[str] = []

    def unsettled(self, person: Person, flags: list[Note]) -> list[Note]:
        content = self._summary.tallies[person.entry.id].entrant.content if person.entry else None
        row = self._store.history.shown_flags(person.id)
        shown = row.get()
        if not person.reviewed:
            if shown != (content, flags):
                row.set((content, flags))
            return flags
        # Without a row, the list may have come along from another assignment.
        seen = shown[1] if shown and shown[0] == content else []
        if sentences := tuple(each.text for each in seen if each.code == "sentence"):  # format 3's
            seen = [flag for flag in flags if any(x.startswith(flag.text) for x in sentences)]
            row.set((content, seen))
        settled = [(each.code, each.facts) for each in seen]
        left = [flag for flag in flags if (flag.code, flag.facts) not in settled]
        if any(flag.urgent for flag in left):
            self._outdated.append(person.id)
        return left

    def notes(self) -> Iterator[Note]:
        if self._outdated:
            wording = (
                "`reviewed` lists {ids}, but they have work or notes that are new since then. "
                "To settle those too, grade once without these ids, and then list them again"
            )
            yield Note.of("review_outdated", wording, ids=self._outdated)
