"""Why a player was expelled, or scored as it did. It shows nothing of a classmate's."""

import contextlib
import functools
import shlex
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import fmean
from typing import Any

from cutcard.core import Game, Move, Round
from cutcard.core.faults import Fault
from cutcard.core.seeds import player_seed
from cutcard.core.text import ConfigError, RunnerError, listing, printable, suggest
from cutcard.course.names import index_of_ids, named
from cutcard.files import write_whole
from cutcard.grading.mark import Grade
from cutcard.grading.marksheet import stored_sheet
from cutcard.league.confined import stored_game
from cutcard.league.scoring.summary import Incident, Summary, Tally, summarise
from cutcard.match.kinds import kind_of
from cutcard.match.play import Enough, replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.programs.intake.files import Files
from cutcard.programs.snapshots import intact
from cutcard.store.folder import SNAPSHOTS, file_stems
from cutcard.store.records import EntrantRecord
from cutcard.store.series import note_deals_shown
from cutcard.store.store import Store

from .appeal import appeal_text
from .player import PlayerView
from .templating import render
from .transcript import describe_seen, steps_seen

_STEPS_SHOWN = 60
_Games = dict[str, Callable[..., Any]]  # by their terms, since each is slow to start


@dataclass
class Case:
    """One fault, what led up to it, and how to show it again."""

    match: str
    terms: Terms
    fault: Fault
    seat: int
    expelled: bool
    steps: Sequence[str] = ()
    counts_as: float | None = None  # the score of a match from which it was expelled
    appeal: Path | None = None  # the file that reproduces it, if one can
    write_error: str = ""


def explain(folder: Path, asked_for: str) -> list[str]:
    with Store(folder) as store:
        summary, sheet = summarise(store), stored_sheet(folder)
        grades = {grade.id: grade for grade in sheet.everyone} if sheet else {}
        id_ = _identify(asked_for, summary, grades)
        grade = grades.get(id_)
        tally = summary.tallies.get((grade and grade.entrant) or id_)
        note_deals_shown(store)
        is_stale = grade and store.history.graded_plan().get() != store.plan_digest()
        values = {"summary": summary, "sheet": sheet, "grade": grade, "is_stale": is_stale}
        play = _play_of(store, summary, tally) if tally else {"player": None}
        return render("explain.txt", id=id_, quote=shlex.quote, **values, **play).splitlines()


def _play_of(store: Store, summary: Summary, tally: Tally) -> dict[str, object]:
    player, slip = PlayerView(store, tally), next(iter(tally.slips), None)
    case = functools.partial(_case, store, summary, tally, {})
    return {
        "player": player,
        "folder": str(store.folder),
        "mean_bet": fmean(tally.bets or [0]),
        "expulsions": [case(group[0], expelled=True) for group in player.expulsions],
        "first_slip": slip and case(slip, expelled=False),
    }


def _identify(asked_for: str, summary: Summary, grades: Mapping[str, Grade]) -> str:
    """By id, or else by the student's name. A player can call itself anything, so that is last."""
    ids = list(dict.fromkeys([*summary.tallies, *grades]))
    students = {id_: tally.entrant.student or "" for id_, tally in summary.tallies.items()}
    students |= {id_: grade.name for id_, grade in grades.items() if grade.name}
    teams = {id_: tally.entrant.team or "" for id_, tally in summary.tallies.items()}
    players = {id_: tally.name or "" for id_, tally in summary.tallies.items()}
    found = index_of_ids(ids).find(asked_for) or named(asked_for, students)
    found = found or named(asked_for, teams) or named(asked_for, players)
    if len(found) > 1:
        choices = [f"{id_} ({students[id_]})" if students.get(id_) else id_ for id_ in found]
        raise ConfigError(f"{asked_for} could be {listing(choices)}; give the id")
    if not found:
        known = [*ids, *filter(None, students.values())]
        raise ConfigError(f"there is no player {asked_for}; {suggest(asked_for, known)}")
    return found[0]


def _case(
    store: Store, summary: Summary, tally: Tally, games: _Games, incident: Incident, expelled: bool
) -> Case:
    match, fault = incident
    entrant, source = tally.entrant, tally.entrant.source
    terms, result = store.match(match)
    own = [n for n, each in enumerate(result.seats, 1) if each.player == entrant.id]
    seat = next((n for n in own if result.seats[n - 1].fault == fault), own[0])
    files = intact(store.folder / SNAPSHOTS / source, source) or {} if source else {}
    if terms.digest not in games:
        games[terms.digest] = stored_game(terms)
    case = Case(match, terms, fault, seat, expelled)
    case.steps, appeal = games[terms.digest](_lead_up, terms, result, case, entrant, files)
    if expelled and not tally.left_out:
        rows = [row for row in store.seats() if row.match == match]
        case.counts_as = list(summary.scoring.values(rows))[seat - 1]
    if appeal:
        stem = f"{file_stems([entrant.id])[entrant.id]}-{file_stems([match])[match][:8]}"
        case.appeal = store.folder / "appeals" / f"{stem}{'' if expelled else '-move'}.json"
        try:
            write_whole(case.appeal, printable(appeal).encode())
        except RunnerError as error:
            case.write_error = str(error)
    return case


def _lead_up(
    game: Game, terms: Terms, result: MatchResult, case: Case, entrant: EntrantRecord, files: Files
) -> tuple[list[str], str]:
    """The last steps before the fault, and the text of an appeal, if one can reproduce it."""
    fault, seat, seen = case.fault, case.seat, []

    def watch(round: Round) -> None:
        seen.append((round.number, steps_seen(round, seat)))
        if round.number == fault.round:
            raise Enough

    with contextlib.suppress(Enough):
        replay(result, terms, game, watch)
    steps = seen[-1][1]
    if not case.expelled:  # the match went on, but the case ends at the first bad move
        forced = (n for n, step in enumerate(steps) if isinstance(step, Move) and step.forced)
        del steps[next(forced, len(steps)) + 1 :]
        terms = replace(terms, substitute=False, on_timeout="expel", on_exception="expel")
    sent = kind_of(game).leading_to(fault, seat, result.moves, seen) if entrant.source else []
    seed = player_seed(result.deal, seat)
    appeal = appeal_text(game, terms, seat, seed, entrant, files, sent) if sent else ""
    return [describe_seen(step) for step in steps[-_STEPS_SHOWN:]], appeal
