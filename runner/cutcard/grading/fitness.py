"""Whether a league can give fair marks, judged before any match."""

from __future__ import annotations

from collections.abc import Iterator

from cutcard.core.errors import ConfigError
from cutcard.league.league import League
from cutcard.rubric.rubric import Rubric
from cutcard.running.plan import count_tables
from cutcard.scoring import Scoring

_SHORTEST_SAFE_SEED = 20


def scorings_that_count(league: League) -> list[Scoring]:
    criteria = league.rubric.criteria if league.rubric else ()
    used = [each.scoring or league.scoring for each in criteria if each.test.uses_scores]
    return list(dict.fromkeys(used))


def check_fit_for_marks(league: League) -> Rubric:
    game, setup = league.game, league.terms.setup
    problems = list(game.check_for_grading(setup))
    for scoring in scorings_that_count(league):
        problems += game.check_scoring(setup, scoring.name)
    players, tables_each = len(league.contestants), 1
    if players and not league.schedule.same_deals:
        tables_each = count_tables(league) * min(setup.seats, players) // players
    if league.deals * tables_each < 2:
        problems.append(("deals", "must be at least 2 for an interval; 20 is a fair start"))
    if league.schedule.is_contest and league.rubric:
        elsewhere = "mark in a gauntlet, with a `rank` criterion that is `from` this league"
        if league.schedule.keys.top:
            problems.append(("top", f"leaves students without matches; {elsewhere}"))
        if league.rubric.references:
            problems.append(
                ("grading", f"the players that it names cannot join a contest; {elsewhere}")
            )
    if league.rubric is None:
        problems.append(("grading", "is missing; it lists the criteria for the marks"))
    if problems or league.rubric is None:
        raise ConfigError(
            "\n".join(f"{league.file}: {key}: {message}" for key, message in problems)
        )
    return league.rubric


def fairness_warnings(league: League, rubric: Rubric, new_deals: bool) -> Iterator[str]:
    game = league.game
    for scoring in scorings_that_count(league):
        yield from game.cautions(league.terms.setup, scoring.name)
        if scoring.in_points and not scoring.needs_luck and game.missed_round is not None:
            yield (
                f"marks under `scoring: {scoring.name}` can be gamed: a player that raises its "
                "bets until it is ahead nearly always wins a little. `scoring: per_bet` marks the "
                "play, and `luck_adjusted` the betting too"
            )
    if not league.schedule.same_deals:
        yield (
            f"under `schedule: {league.schedule.name}` classmates affect each other's marks, "
            "and a regrade can move them; use `schedule: gauntlet`"
        )
    if league.seed and len(league.seed) < _SHORTEST_SAFE_SEED and not new_deals:
        yield "the seed is short enough to guess, and gives away every card; leave `seed` out"
    for id_, override in rubric.overrides.items():
        if override.points and override.points > rubric.points:
            yield f"the override of {id_}, {override.points:g}, is above the full {rubric.points:g}"
    entries, policy = [each for each in league.contestants if each.ranked], rubric.late
    for entry in entries:
        policy.late_by(entry)  # which refuses times that cannot be compared
    undecided = [each for each in entries if each.late is None]
    if policy.share and not policy.due and any(each.submitted for each in undecided):
        yield "the download gives times, but without `due` nobody is late"
    if policy.share and all(each.late is None and not each.submitted for each in entries):
        yield (
            "the submissions do not say when they came; give Moodle's grading worksheet, in "
            "English, or mark late ones with `late: true` or `days_late`"
        )
