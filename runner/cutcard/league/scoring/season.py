"""Which matches of earlier runs count under `season: cumulative`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from cutcard.sandbox import guards
from cutcard.store.names import changes
from cutcard.store.records import EntrantRecord, LeagueRecord
from cutcard.store.store import Earlier, SeatRow, Store


@dataclass(frozen=True)
class Season:
    nights: int  # the runs whose matches count, with this one
    earlier_matches: int
    unlike_runs: int  # that do not count, because of `changes`
    changes: tuple[str, ...]


def conditions(league: LeagueRecord, entrants: Mapping[str, EntrantRecord]) -> dict[str, str]:
    """What must be the same for two runs to add up, apart from their terms."""
    opponents = [f"{id_} {entrants[id_].version}" for id_ in league.opponents or ()]
    # These two differ only in how many of the possible tables they play.
    schedule = "round_robin" if league.schedule == "balanced" else league.schedule
    return {
        "`schedule`": schedule,
        "`rotation`": league.rotation,
        "`opponents`": ", ".join(opponents),
    }


class EarlierRuns:
    def __init__(self, store: Store) -> None:
        self._store, self._league, entrants = store, store.league(), store.entrants()
        self._conditions = conditions(self._league, entrants)
        # A run of format 1 or 2 did not record enough to tell.
        self._nights = {n: night for n, night in enumerate(store.season(), 1) if night.terms}
        now = (store.terms_digest(), self._conditions)
        self.unlike = [n for n, x in self._nights.items() if (x.terms, x.conditions) != now]

        # Going back to older files is a change too, or a student could try many and keep the
        # luckiest. Staying away is none.
        self._changed = {id_: 0 for id_, each in entrants.items() if not each.failed_trials}
        for id_ in self._changed:
            version = entrants[id_].version
            other = (n for n, x in self._nights.items() if x.versions.get(id_, version) != version)
            self._changed[id_] = max(other, default=0)

    def changes(self) -> tuple[str, ...]:
        """What sets the unlike runs apart from this one."""
        nights, names = [self._nights[n] for n in self.unlike], []
        for digest in dict.fromkeys(night.terms for night in nights):
            names += changes(self._store.terms(digest), self._league.terms)
        for name, now in self._conditions.items():
            names += [name for night in nights if night.conditions.get(name) != now]
        return tuple(dict.fromkeys(names))

    def matches(self) -> Iterator[Earlier]:
        """Those between submissions that are still entered, and have not changed since."""
        alike = self._nights.keys() - self.unlike
        required = self._league.sandbox == "required"
        for each in self._store.earlier_matches():
            night = each.night
            unchanged = all(self._changed.get(seat.player, night) < night for seat in each.seats)
            if unchanged and night in alike and not (required and guards.missing(each.guards)):
                yield each


def counted_matches(store: Store) -> Iterator[list[SeatRow]]:
    """All on which the standings rest, oldest first."""
    if store.league().is_cumulative:
        yield from (each.seats for each in EarlierRuns(store).matches())
    yield from store.matches()
