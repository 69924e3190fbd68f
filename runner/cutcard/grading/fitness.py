"""Whether a league can give fair marks, judged before any match."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from cutcard.core.text import ConfigError, count, worded
from cutcard.league.plan import count_own_matches, count_samples
from cutcard.league.runner import is_marked, refuse_changed_defaults
from cutcard.league.settings.nodes import Problems
from cutcard.store.folder import FILE_NAME
from cutcard.store.store import Store

from .marksheet import stored_sheet
from .rubric.criterion import Criterion
from .rubric.rubric import Assignment, Rubric

_SHORTEST_SAFE_SEED = 20
_SAMPLE_SEED = "a sample; leave it out for real marks"  # which the templates of a release had
_TWO_OR_MORE = r"[-+]?([2-9]|[1-9][\d_]+)([.,]\d+)*"


def check_fit_for_marks(
    league: Assignment, out: Path | None = None, new_deals: bool = False
) -> Rubric:
    """`out` is the results folder. Without one the seed is not judged, since no kit has it."""
    game, setup, seed = league.game, league.terms.setup, league.seed or ""
    if out:
        refuse_changed_defaults(league, out)
    # Marks that went out must survive an appeal, so what they rest on is not refused now.
    earlier = None if new_deals else out
    problems = list(game.check_for_grading(setup))
    criteria = league.rubric.criteria if league.rubric else ()
    counted = (each.scoring or league.scoring for each in criteria if each.test.uses_scores)
    for scoring in dict.fromkeys(counted):
        unfit = list(game.check_scoring(setup, scoring.name))
        if unfit and not (earlier and scoring.name in _scorings_given(earlier)):
            problems += unfit
    is_known = seed and (len(seed) < _SHORTEST_SAFE_SEED or seed == _SAMPLE_SEED)
    if earlier and is_known and not _has_stood(seed, earlier):
        problems.append(("seed", worded("seed_is_known")))
    if not (earlier and is_marked(earlier)):
        problems += _misleading_rules(league)
    if count_samples(league) < 2:
        problems.append(("deals", "must be at least 2 for an interval; 20 is a fair start"))
    if league.rubric:
        problems += league.schedule.check_for_grading(bool(league.rubric.references))
        problems += _too_high(league.rubric)
    else:
        problems.append(("grading", "is missing; it lists the criteria for the marks"))
    if problems or league.rubric is None:
        raise ConfigError("\n".join(f"{league.file}: {key}: {why}" for key, why in problems))
    found = Problems(str(league.file))
    for criterion in league.rubric.criteria:
        for key, message in (*_lacks_matches(criterion, league), *_in_chips(criterion, league)):
            found.add(criterion.node[key].line, f"grading.criteria.{key}", message)
    if found.found:
        raise found.error()
    return league.rubric


def _has_stood(seed: str, out: Path) -> bool:
    """Whether the folder's marks rest on this seed, or another has been drawn in its place."""
    if not (out / FILE_NAME).exists():
        return False
    with Store(out) as store:
        is_replaced = store.history.seed(seed).get() is not None
        return is_replaced or (is_marked(out) and store.league().seed == seed)


def _scorings_given(out: Path) -> set[str]:
    """Those on which the folder's marks rest. The first releases had only the league's."""
    if not (is_marked(out) and (sheet := stored_sheet(out))):
        return set()
    with Store(out) as store:
        then = store.league()
    return {each.scoring or then.scoring for grade in sheet.everyone for each in grade.criteria}


def _misleading_rules(league: Assignment) -> Iterator[tuple[str, str]]:
    """Those under which a student could be expelled for what the file seems to allow."""
    keys = {"idle_substitute": "on_invalid_move", "idle_max_substitutions": "max_substitutions"}
    keys["question_outlasts_match"] = "limits"
    if league.keys.limits.match is None:
        keys["few_full_moves"] = "limits.move"
    yield from ((keys[note.code], note.text) for note in league.notes if note.code in keys)


def _too_high(rubric: Rubric) -> Iterator[tuple[str, str]]:
    most = round(sum(criterion.points for criterion in rubric.criteria), 9)
    for id_, override in rubric.overrides.items():
        if (points := override.points or override.add or 0) > most:
            yield f"grading.overrides.{id_}", worded("override_too_high", points=points, most=most)


def _in_chips(criterion: Criterion, league: Assignment) -> Iterator[tuple[str, str]]:
    """Each key whose number was plainly meant for chips, where `per_bet` is only the default."""
    if league.keys.scoring or criterion.scoring or league.scoring.name != "per_bet":
        return
    for key in ("zero_at", "full_at", "steps") if criterion.test.name == "score" else ():
        given = criterion.written.get(key)
        for text in given if isinstance(given, dict) else [given]:
            if isinstance(text, str) and re.fullmatch(_TWO_OR_MORE, text):
                yield key, worded("meant_for_chips", number=text)


def _lacks_matches(criterion: Criterion, league: Assignment) -> Iterator[tuple[str, str]]:
    """Each key that asks for matches which some student will not play, and why."""
    counted, seats = criterion.counted, league.terms.setup.seats
    matches, taken = count_own_matches(league), [n for n in counted.seats if n <= seats]
    if counted.seats and not taken:
        yield "role", f"nobody plays {counted.role}, since the league has {count(seats, 'seat')}"
    elif taken and league.rotation == "none" and seats > 1:
        if 1 not in taken or not league.schedule.one_at_a_table:
            yield "role", f"under `rotation: none` not every student plays {counted.role}"
    elif taken and matches:
        matches = matches * len(taken) // seats
    if counted.best and matches and counted.best > matches:
        played = " ".join(filter(None, [count(matches, "match"), counted.role]))
        yield "best", f"is {counted.best}, but a student plays {played}; lower it, or add `deals`"


def others_can_be_marked(
    league: Assignment, rubric: Rubric, held: Collection[str], entrants: Collection[str]
) -> bool:
    """Whether anyone can be marked without the matches that the `held` entrants lack."""
    rests_on_all = any(each.ranks_here for each in rubric.criteria) or league.schedule.has_stages
    references = {each.id for each in rubric.references}
    return not rests_on_all and references.isdisjoint(held) and bool({*entrants} - {*held})
