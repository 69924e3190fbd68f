"""How one player fared. Feedback, `explain` and the site all show this, each in its own words."""

import re
from collections.abc import Iterator
from functools import cached_property

from cutcard.core import Mistake
from cutcard.core.faults import Fault, Reason
from cutcard.core.text import duration, moves_in, size
from cutcard.course.grouping import gathered
from cutcard.league.scoring.summary import Incident, Tally
from cutcard.match.result import Usage
from cutcard.match.spec import Limits
from cutcard.store.store import Store

MISTAKES_SHOWN = 8


class PlayerView:
    """Everything here comes from the player's own seats, so none of it is a classmate's."""

    def __init__(self, store: Store, tally: Tally) -> None:
        self._store, self.tally, self.id = store, tally, tally.entrant.id
        self.moves_replaced = moves_in(tally.substitutions.values())

    @cached_property
    def expulsions(self) -> list[list[Incident]]:
        """By cause, the commonest first. The same exception from another line is another bug."""
        groups = gathered(((x.fault.cause, _raised_at(x.fault)), x) for x in self.tally.faults)
        return sorted(groups.values(), key=lambda group: -len(group))

    def substitutions(self) -> Iterator[tuple[str, dict[str, list[int]], int]]:
        """Each match that had any, its rounds for each cause, and how many more there were."""
        for match, substitutions in self.tally.substitutions.items():
            rounds = gathered((cause, round) for round, cause in substitutions.each)
            yield match, rounds, substitutions.count - len(substitutions.each)

    @cached_property
    def mistakes(self) -> tuple[Mistake, ...]:
        """The costliest first."""
        return self._store.mistakes(self.id)

    @cached_property
    def log(self) -> tuple[str, str] | None:
        """A match, and what it printed there. One is enough to debug with, and shows one deal."""
        return self._store.first_log(self.id)


def _raised_at(fault: Fault) -> str:
    """The innermost frame alone, since a search reaches one bug at many depths."""
    trace = fault.facts.get("quote", "") if fault.reason == Reason.RAISED else ""
    python, java = (re.findall(f"^  {word} .*", trace, re.MULTILINE) for word in ("File", "at"))
    return str(python[-1] if python else java[0] if java else "")


def measures(usage: Usage, limits: Limits) -> list[tuple[str, str, str, float]]:
    """How near a player came to each limit: its name, what was used, the limit, and the share."""
    return [
        (what, show(used), show(limit), used / limit)
        for what, used, limit, show in [
            ("Start-up", usage.start, limits.start, duration),
            ("Slowest move", usage.slowest_move, limits.move, duration),
            ("Whole match", usage.total, limits.match, duration),
            ("Memory", usage.memory, limits.memory, size),
        ]
    ]
