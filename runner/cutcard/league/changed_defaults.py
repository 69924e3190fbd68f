"""Keep a new default from moving marks that were given under the old one."""

from collections.abc import Iterator
from pathlib import Path

from cutcard.core.errors import ConfigError
from cutcard.store.database import FILE_NAME
from cutcard.store.folder import MARKS
from cutcard.store.store import Store

from .league import League
from .scoring.summary import summarise


def is_marked(folder: Path) -> bool:
    return (folder / MARKS).exists() and (folder / FILE_NAME).exists()


def refuse_changed_defaults(league: League, folder: Path) -> None:
    if league.practice or not is_marked(folder):
        return
    with Store(folder) as store:
        advice = "  {} keeps the marks as they are; {} marks everyone anew"
        lines = [advice.format(old, new) for old, new in _choices(league, store)]
    if lines:
        cause = f"the marks in {folder} rest on a default that has changed. Add the line you mean:"
        raise ConfigError("\n".join([f"{league.file}: {cause}", *lines]))


def _choices(league: League, store: Store) -> Iterator[tuple[str, str]]:
    """For each key that is left out, and has another value in the store, its two lines."""
    keys, then, scoring = league.keys, store.league(), league.scoring.name
    was_round_robin = not keys.schedule and then.schedule == "round_robin" != league.schedule.name
    if was_round_robin:
        yield "`schedule: round_robin`", f"`schedule: {league.schedule.name}`"
    if not keys.scoring and then.scoring == league.game.default_scoring != scoring:
        yield f"`scoring: {then.scoring}`", f"`scoring: {scoring}`"

    rules = league.terms.setup.rules
    is_refilled = rules.get("refill") and not keys.node["rules"]["refill"].is_given
    if is_refilled and then.scoring == scoring and not then.terms.setup.rules.get("refill"):
        yield "`refill: false`, under `rules`,", "`refill: true`"

    would_leave_out = was_round_robin or keys.non_starters == "leave_out"
    if would_leave_out and then.terms.setup.seats > 1 and not keys.node["non_starters"].is_given:
        played = (x for x in summarise(store).tallies.values() if not x.left_out)
        if any(each.entrant.ranked and each.never_started for each in played):
            yield "`non_starters: play`", "`non_starters: leave_out`"
