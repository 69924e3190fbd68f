"""Why a player was expelled, or scored as it did. It shows nothing of a classmate's."""

from __future__ import annotations

import contextlib
import shlex
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from cutcard.core import Game, Move, Round, Tell
from cutcard.core.errors import ConfigError, RunnerError
from cutcard.core.substitutions import moves_in
from cutcard.core.text import amount, count, listing, suggest
from cutcard.course.roster import Matcher, named
from cutcard.files import write_whole
from cutcard.grading.history import stored_sheet
from cutcard.grading.mark import Grade
from cutcard.league.scoring.standings import MatchFault
from cutcard.league.scoring.summary import Incident, Summary, Tally, summarise
from cutcard.match.hosted.game import HostedGame
from cutcard.match.replay import Enough, replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.plugins import game_of
from cutcard.programs.local_plugins import plugin_file
from cutcard.programs.snapshots import read_tree
from cutcard.store.folder import SNAPSHOTS, file_stems
from cutcard.store.store import Store

from .appeal import appeal_text, calls_seen
from .coaching import MISTAKES_SHOWN, coaching
from .faults import by_cause, each_substitution, expulsions, rule_of, where
from .marks.feedback import criteria_lines, mark_lines
from .tables import section
from .transcript import describe_seen, steps_seen

_STEPS_SHOWN = 60


def explain(folder: Path, asked_for: str) -> list[str]:
    with Store(folder) as store:
        summary, sheet = summarise(store), stored_sheet(folder)
        grades = {grade.id: grade for grade in sheet.everyone} if sheet else {}
        id_, league = _identify(asked_for, summary, grades), summary.league
        lines = [f"{id_} in {league.name}"]
        if sheet and id_ in grades:
            lines += ["", *mark_lines(grades[id_], sheet.out_of, league)]
            lines += _margin_lines(grades[id_])
            if store.history.graded_plan().get() != store.plan_digest():
                lines += ["  That mark is from before the league last changed."]
            lines += [*criteria_lines(grades[id_]), *grades[id_].advice]
        entrant = grades[id_].entrant or id_ if id_ in grades else id_
        if tally := summary.tallies.get(entrant):
            lines += _score_lines(tally, summary)
            for group in by_cause(tally.faults):
                lines += ["", f"{expulsions(group)}."]
                lines += _case(store, summary, tally, group[0], expelled=True)
            for number, slip in enumerate(tally.slips):
                lines += ["", f"The safe move was played for it, {where(MatchFault.of(slip))}."]
                if number == 0:
                    lines += _case(store, summary, tally, slip, expelled=False)
                else:
                    lines.append(textwrap.indent(slip.fault.detail, "    "))
            moves = moves_in(tally.substitutions.values())
            lines += section(f"It was played in place of {moves}", each_substitution(tally))
            lines += coaching(store.mistakes(entrant, MISTAKES_SHOWN), league.cost_unit)
        for mark in grades[id_].criteria if id_ in grades else ():
            title = (
                f"Do not show the student what follows, which gives away the tests of {mark.name}"
            )
            lines += section(title, mark.detail.splitlines())
        return lines


def _identify(asked_for: str, summary: Summary, grades: Mapping[str, Grade]) -> str:
    """By id, or else by the student's name. A player can call itself anything, so that is last."""
    ids = list(dict.fromkeys([*summary.tallies, *grades]))
    students = {id_: tally.entrant.student or "" for id_, tally in summary.tallies.items()}
    students |= {id_: grade.name for id_, grade in grades.items() if grade.name}
    teams = {id_: tally.entrant.team or "" for id_, tally in summary.tallies.items()}
    players = {id_: tally.name or "" for id_, tally in summary.tallies.items()}
    found = Matcher(ids).candidates(asked_for) or named(asked_for, students)
    found = found or named(asked_for, teams) or named(asked_for, players)
    if len(found) > 1:
        choices = [f"{id_} ({students[id_]})" if students.get(id_) else id_ for id_ in found]
        raise ConfigError(f"{asked_for} could be {listing(choices)}; give the id")
    if not found:
        known = [*ids, *filter(None, students.values())]
        raise ConfigError(f"there is no player {asked_for}; {suggest(asked_for, known)}")
    return found[0]


def _margin_lines(grade: Grade) -> Iterator[str]:
    if grade.too_few_deals:
        yield f"  There were too few deals to estimate its margin, which is up to {grade.margin:g}."
    elif grade.margin is not None:
        yield f"  Its margin is {grade.margin:g}: that is how far fresh deals could well move it."
    if grade.margin:
        parts = [f"{mark.name} {mark.margin:g}" for mark in grade.criteria if mark.margin]
        yield f"  The points in doubt, for each criterion alone: {', '.join(parts)}."


def _score_lines(tally: Tally, summary: Summary) -> Iterator[str]:
    estimate, scoring, unit = summary.scores[tally.entrant.id], summary.scoring, summary.league.unit
    yield ""
    if tally.left_out:
        yield f"It was left out, since it started in none of its {tally.matches} trial matches."
        return
    if summary.league.is_cumulative:
        yield "This is about the last run. The standings count earlier ones too."
    yield (
        f"It played {count(tally.matches, 'match')} on {count(estimate.deals, 'deal')}, "
        f"for {amount(tally.total, sign=True)} {unit} in all."
    )
    if tally.bets:
        yield f"It bet {amount(fmean(tally.bets))} a round on average."
    margin = "" if estimate.margin is None else f", give or take {scoring.show(estimate.margin)}"
    yield f"Its score is {scoring.show(estimate.mean, sign=True)}{margin}."
    yield f"That is {scoring.meaning(unit)}."
    if summary.contest and (rank := summary.contest.ranks.get(tally.entrant.id)):
        yield f"Its rank is {rank}, which goes by {summary.contest.ranked_by}."
    yield from (f"To read it, cutcard {repair}." for repair in tally.entrant.repairs)


def _case(
    store: Store, summary: Summary, tally: Tally, incident: Incident, expelled: bool
) -> Iterator[str]:
    match, fault = incident
    entrant = tally.entrant
    terms, result = store.match(match)
    own = [n for n, each in enumerate(result.seats, 1) if each.player == entrant.id]
    seat = next((n for n in own if result.seats[n - 1].fault == fault), own[0])
    game = game_of(terms)
    seen = _seen_until(fault.round, seat, result, terms, game)
    steps = seen[-1][1]
    if not expelled:  # the match went on, but the case ends at the first bad move
        forced = (n for n, step in enumerate(steps) if isinstance(step, Move) and step.forced)
        del steps[next(forced, len(steps)) + 1 :]
        terms = replace(terms, substitute=False, on_timeout="expel", on_exception="expel")

    if steps:
        yield f"  In that round, in seat {seat}, it had been:"
        yield from (f"    {describe_seen(step)}" for step in steps[-_STEPS_SHOWN:])
    yield "  What went wrong:"
    yield textwrap.indent(fault.detail, "    ")
    yield f"  The rule: {rule_of(fault)}"
    if expelled and not tally.left_out:
        rows = [row for row in store.seats() if row.match == match]
        score = summary.scoring.show(list(summary.scoring.values(rows))[seat - 1], sign=True)
        yield f"  That match counts as {score} {summary.scoring.unit(summary.league.unit)}."
    if entrant.source:
        stem = f"{file_stems([entrant.id])[entrant.id]}-{match[:8]}"
        path = store.folder / "appeals" / f"{stem}{'' if expelled else '-move'}.json"
        files = read_tree(store.folder / SNAPSHOTS / entrant.source)
        if isinstance(game, HostedGame):
            seen = calls_seen(fault, seat, result, terms, game)
        if not seen:
            yield "  Only the whole match shows it, so there is no file to reproduce it. To see it:"
            yield "    " + shlex.join(["cutcard", "replay", str(store.folder), match])
            return
        appeal = appeal_text(game, terms, result, seat, entrant, files, seen)
        is_local = plugin_file(type(game)) is not None
        targets = (summary.league.file, "practice.yaml") if is_local else (terms.game, terms.game)
        yield from _reproduction(path, appeal, *targets)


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


def _reproduction(path: Path, appeal: str, ours: str, theirs: str) -> Iterator[str]:
    try:
        write_whole(path, appeal.encode())
    except RunnerError as error:
        yield f"  No file to reproduce it could be written: {error}"
    else:
        yield "  To reproduce it:"
        yield "    " + shlex.join(["cutcard", "check", ours, "--appeal", str(path)])
        yield "  That file holds only the student's own work and what it saw, so the student may"
        yield "  have it. With the file in the kit's folder, the command there is:"
        yield "    " + shlex.join(["cutcard", "check", theirs, "--appeal", path.name])
