"""Why a player was expelled, or scored as it did. All of it may be shown to that student."""

from __future__ import annotations

import contextlib
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cutcard.core import Game, Move, Round, Tell
from cutcard.core.errors import ConfigError, FaultKind
from cutcard.core.text import chips, count, suggest
from cutcard.intake.roster import Matcher
from cutcard.match.replay import Enough, replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.plugins import game_of
from cutcard.report.coaching import MISTAKES_SHOWN, coaching
from cutcard.report.faults import RULES, by_cause, expulsions, where
from cutcard.report.transcript import describe_seen, steps_seen
from cutcard.running.run import SNAPSHOTS
from cutcard.scoring.standings import MatchFault, Summary, Tally, summarise
from cutcard.store.store import Store

from . import outputs
from .appeal import appeal_text
from .feedback import mark_lines
from .grade import GRADED, stored_grades

_STEPS_SHOWN = 60


def explain(folder: Path, asked_for: str) -> list[str]:
    with Store(folder) as store:
        summary, grades = summarise(store), stored_grades(folder) or {}
        ids = [*summary.tallies, *(id_ for id_ in grades if id_ not in summary.tallies)]
        found = Matcher(ids).candidates(asked_for)
        if len(found) != 1:
            raise ConfigError(
                f"there is no one player {asked_for}; {suggest(asked_for, found or ids)}"
            )
        id_, league = found[0], summary.league
        lines = [f"{id_} in {league.name}"]
        if id_ in grades:
            out_of = max(sum(mark.max for mark in each.criteria) for each in grades.values())
            lines += ["", *mark_lines(grades[id_], out_of)]
            if store.note(GRADED) != store.plan_digest():
                lines += ["  That mark is from before the league last changed."]
        if tally := summary.tallies.get(id_):
            lines += _score_lines(tally, summary)
            for first, *more in by_cause(tally.faults):
                lines += ["", f"{expulsions(first, 1 + len(more))}."]
                lines += _case(store, summary, tally, first, expelled=True)
            if substituted := tally.first_substitution:
                lines += [
                    "",
                    f"Made {count(tally.substituted, 'invalid move')}, {where(substituted)}.",
                ]
                lines += _case(store, summary, tally, substituted, expelled=False)
            lines += coaching(store.mistakes(id_, MISTAKES_SHOWN), league.cost_unit)
        return lines


def _score_lines(tally: Tally, summary: Summary) -> Iterator[str]:
    estimate = tally.samples.estimate()
    yield ""
    yield (
        f"It played {count(tally.matches, 'match')} on {count(estimate.deals, 'deal')}, "
        f"for {chips(tally.total, sign=True)} chips in all."
    )
    if summary.league.scoring == "luck_adjusted" and tally.matches:
        raw = tally.total / tally.matches
        luck = raw - estimate.mean
        yield f"That is {raw:+z.2f} a match, of which {luck:+z.2f} was the luck of the cards."
    margin = f", give or take {estimate.margin:.2f}" if estimate.margin is not None else ""
    yield f"Its score is {estimate.mean:+z.2f} a match{margin}."
    yield from (f"To read it, cutcard {repair}." for repair in tally.entrant.repairs)


def _case(
    store: Store, summary: Summary, tally: Tally, fault: MatchFault, expelled: bool
) -> Iterator[str]:
    entrant = tally.entrant
    terms, result = store.match(fault.match)
    seat = [each.player for each in result.seats].index(entrant.id) + 1
    game = game_of(terms)
    seen = _seen_until(fault.round, seat, result, terms, game)
    steps = seen[-1][1]
    if not expelled:  # the match went on, but the case ends at the first bad move
        first = next(n for n, step in enumerate(steps) if isinstance(step, Move) and step.forced)
        del steps[first + 1 :]
        terms = replace(terms, substitute=False)

    if steps:
        yield f"  In that round, in seat {seat}, it had been:"
        yield from (f"    {describe_seen(step)}" for step in steps[-_STEPS_SHOWN:])
    yield "  What went wrong:"
    yield textwrap.indent(fault.detail, "    ")
    yield f"  The rule: {RULES[FaultKind(fault.kind)]}"
    if expelled:
        forfeit = chips(result.seats[seat - 1].score, sign=True)
        yield f"  For that match it scored {forfeit}, the worst that was still possible."
    if entrant.source:
        name = f"{outputs.file_stems([entrant.id])[entrant.id]}-{fault.match[:8]}"
        path = store.folder / "appeals" / f"{name}{'' if expelled else '-move'}.json"
        target = summary.league.file if terms.plugins else terms.game
        command = ["cutcard", "check", target, str(store.folder / SNAPSHOTS / entrant.source)]
        yield from _reproduction(
            command, path, appeal_text(game, terms, result, seat, entrant, seen)
        )


def _seen_until(
    last_round: int, seat: int, result: MatchResult, terms: Terms, game: Game
) -> list[tuple[int, list[Tell | Move]]]:
    seen = []

    def watch(round: Round) -> None:
        seen.append((round.number, steps_seen(round, seat)))
        if round.number == last_round:
            raise Enough

    with contextlib.suppress(Enough):
        replay(result, terms, game, watch)
    return seen


def _reproduction(command: list[str], path: Path, appeal: str) -> Iterator[str]:
    try:
        path.parent.mkdir(exist_ok=True)
        path.write_text(appeal)
    except OSError as error:
        yield f"  No file to reproduce it could be written: {error}"
    else:
        yield "  To reproduce it (the file holds only what the player saw, and no seed):"
        yield "    " + shlex.join([*command, "--appeal", str(path)])
