"""Whether a league can give fair marks, judged before any match."""

from collections.abc import Collection, Iterator

from cutcard.core.errors import ConfigError
from cutcard.core.notes import Note
from cutcard.core.text import count
from cutcard.league.league import SAMPLE_SEED
from cutcard.league.plan import count_own_matches, count_samples
from cutcard.league.scoring.scoring import Scoring
from cutcard.league.settings.nodes import Problems

from .assignment import Assignment
from .rubric.criterion import Criterion
from .rubric.rubric import Rubric

_SHORTEST_SAFE_SEED = 20


def scorings_that_count(league: Assignment) -> list[Scoring]:
    criteria = league.rubric.criteria if league.rubric else ()
    used = [each.scoring or league.scoring for each in criteria if each.test.uses_scores]
    return list(dict.fromkeys(used))


def measures_needed(league: Assignment) -> list[Scoring]:
    criteria = league.rubric.criteria if league.rubric else ()
    return list(dict.fromkeys(each.measure(league.scoring) for each in criteria))


def check_fit_for_marks(league: Assignment) -> Rubric:
    game, setup = league.game, league.terms.setup
    problems = list(game.check_for_grading(setup))
    for scoring in scorings_that_count(league):
        problems += game.check_scoring(setup, scoring.name)
    if count_samples(league) < 2:
        problems.append(("deals", "must be at least 2 for an interval; 20 is a fair start"))
    if league.rubric:
        problems += league.schedule.check_for_grading(bool(league.rubric.references))
    else:
        problems.append(("grading", "is missing; it lists the criteria for the marks"))
    if problems or league.rubric is None:
        raise ConfigError(
            "\n".join(f"{league.file}: {key}: {message}" for key, message in problems)
        )
    found = Problems(str(league.file))
    for criterion in league.rubric.criteria:
        for key, message in _lacks_matches(criterion, league):
            found.add(criterion.lines[key], f"grading.criteria.{key}", message)
    if found.found:
        raise found.error()
    return league.rubric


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


def doubts_on_fairness(league: Assignment, rubric: Rubric, new_deals: bool) -> Iterator[Note]:
    for scoring in scorings_that_count(league):
        for text in league.game.cautions(league.terms.setup, scoring.name):
            yield Note.of("game_caution", "{text}", text=text)
    if league.terms.setup.seats > 1:  # or no schedule brings classmates together
        yield from league.schedule.cautions()
    if league.seed == SAMPLE_SEED and not new_deals:
        wording = (
            "the seed is the sample's, which anyone can look up; leave `seed` out for real marks"
        )
        yield Note.of("sample_seed", wording)
    elif league.seed and len(league.seed) < _SHORTEST_SAFE_SEED and not new_deals:
        wording = "the seed is short enough to guess, and gives away every deal; leave `seed` out"
        yield Note.of("short_seed", wording)
    for id_, override in rubric.overrides.items():
        if override.points and override.points > rubric.points:
            wording = "the override gives {id} {points:g} out of only {most:g}"
            yield Note.of(
                "override_too_high", wording, id=id_, points=override.points, most=rubric.points
            )


def others_can_be_marked(
    league: Assignment, held: Collection[str], entrants: Collection[str]
) -> bool:
    """Whether anyone can be marked without the matches that the `held` entrants lack."""
    rubric = league.rubric
    assert rubric
    ranks_here = any(c.test.name == "rank" and "from" not in c.written for c in rubric.criteria)
    rests_on_all = ranks_here or league.schedule.has_stages
    references = {each.id for each in rubric.references}
    return not rests_on_all and references.isdisjoint(held) and bool({*entrants} - {*held})
