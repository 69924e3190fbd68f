"""`grading.reviewed` settles the flags that the teacher has seen, and no others."""

from collections.abc import Iterator

from cutcard.core.notes import Note
from cutcard.grading.people import Person
from cutcard.league.scoring.summary import Summary
from cutcard.store.store import Store


class Reviews:
    def __init__(self, store: Store, summary: Summary) -> None:
        self._store, self._summary = store, summary
        self._unseen: dict[str, list[Note]] = {}
        self._outdated: list[str] = []

    def unsettled(self, person: Person, flags: list[Note]) -> list[Note]:
        content = self._summary.tallies[person.entry.id].entrant.content if person.entry else None
        row = self._store.history.shown_flags(person.id)
        shown = row.get()
        if shown is None or (not person.reviewed and shown != (content, flags)):
            row.set((content, flags))
        if not person.reviewed:
            return flags
        if shown is None:  # the list may have come along from another assignment
            shown, self._unseen[person.id] = (content, flags), flags
        seen = shown[1] if shown[0] == content else []
        if sentences := {each.text for each in seen if each.code == "sentence"}:  # from format 3
            row.set((content, seen := [flag for flag in flags if flag.text in sentences]))
        settled = [(each.code, each.facts) for each in seen]
        left = [flag for flag in flags if (flag.code, flag.facts) not in settled]
        if any(flag.urgent for flag in left):
            self._outdated.append(person.id)
        return left

    def notes(self) -> Iterator[Note]:
        for id_, flags in self._unseen.items():
            if flags:
                wording = "`reviewed` hides flags that you have not been shown for {id}: {flags}"
                yield Note.of("reviewed_unseen", wording, id=id_, flags="; ".join(map(str, flags)))
        if self._outdated:
            wording = (
                "the work or the flags of {ids} have changed since you reviewed them. "
                "To settle these too, grade once without them, then list them again"
            )
            yield Note.of("review_outdated", wording, ids=self._outdated)
