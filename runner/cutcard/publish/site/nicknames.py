"""Which of the names that players give themselves may stand in public."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

from cutcard.course.names import words_of
from cutcard.league.scoring.summary import Summary


def safe_nicknames(summary: Summary, taken: Iterable[str]) -> dict[str, str]:
    """Those that hold nobody's id or name, and that cannot be taken for another player's."""
    anyones: list[list[str]] = []  # each gives somebody away if all its words are there
    own: dict[str | None, list[list[str]]] = defaultdict(list)

    def note(entrant: str | None, id_: str, name: str | None) -> None:
        anyones.extend([["".join(words_of(id_))], words_of(name or "")])
        anyones.extend([digits] for digits in re.findall(r"\d{4,}", id_))
        own[entrant] += [[word] for word in words_of(name or "") if len(word) > 1]

    for student in summary.league.roster:
        note(student.entrant, student.id, student.name)
    for id_ in {id_ for night in summary.earlier for id_ in night.ranks} - {*summary.tallies}:
        note(None, id_, None)  # who has left, but is still on the season's page
    names = {}
    for id_, tally in summary.tallies.items():
        entrant = tally.entrant
        if entrant.ranked and id_ != entrant.builtin:
            for each in (id_, *entrant.other_ids):
                note(id_, each, entrant.student)
            names[id_] = tally.name or ""

    uses = Counter("".join(words_of(name)) for name in (*names.values(), *taken))
    return {
        id_: name
        for id_, name in names.items()
        if (words := words_of(name)) and uses["".join(words)] == 1
        if not any(_holds(words, secret) for secret in (*anyones, *own[id_]) if any(secret))
    }


def _holds(words: list[str], secret: list[str]) -> bool:
    """Two Latin letters are found inside almost anything, so they count only as a whole word."""
    joined = "".join(words)
    if len(secret) > 1 and ("".join(secret) in joined or "".join(reversed(secret)) in joined):
        return True
    return all(x in (words if len(x) < 3 and x.isascii() else joined) for x in secret)
