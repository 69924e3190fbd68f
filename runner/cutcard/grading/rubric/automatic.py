"""The tests that are marked from the matches and the standings."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal

from cutcard.core.text import ConfigError, Note, count, moves_in, suggest, worded
from cutcard.league.scoring.built_in import WinsAgainst
from cutcard.league.scoring.scoring import Estimate, Scoring
from cutcard.league.scoring.standings import Standing, final_standings
from cutcard.league.settings.keys import Share, Text, key, read_number, read_share
from cutcard.league.settings.league_file import Count, CriterionKeys, PlayerKeys
from cutcard.plugins import plain_name
from cutcard.store.folder import results_at
from cutcard.store.store import Store

from .criterion import Evidence, Interval, Mark, Options, RubricTest, Scale, StepKeys, Steps
from .readings import Counted, luck_in, t_for

End = str | float  # a player's id, or a score
_Shares = tuple[float, float] | Steps  # those that get no points and full points, or else steps
_PERCENT_DIGITS = 3  # of a share that is shown as 66.7%


def _read_rank(text: str) -> float | None:
    return int(text) or None if text.isdecimal() and len(text) < 10 else None


SHARES = Scale(read_share, "a percentage, such as 70%")
SCORES = Scale(read_number, "a score, such as 1024")
RANKS = Scale(_read_rank, "a rank, such as 10", sign=-1, needs="rank {}")


def _in_proportion(zero: float, full: float) -> Callable[[float], float]:
    return lambda value: min(max(0, (value - zero) / (full - zero)), 1)  # 0 first, or it keeps -0.0


class Loads(RubricTest):
    name = "loads"
    uses_scores = False

    def mark(self, settings: None, evidence: Evidence) -> Mark:
        tally = evidence.tally
        if failures := sum(each.fault.at_start for each in tally.faults):
            return Mark(0, f"it did not start in {failures} of {count(tally.matches, 'match')}")
        return Mark(1, "it started in every match")


class NoFaults(RubricTest):
    name = "no_faults"
    uses_scores = False

    def mark(self, settings: None, evidence: Evidence) -> Mark:
        tally = evidence.tally
        if tally.faults:
            return Mark(0, f"expelled from {len(tally.faults)} of {count(tally.matches, 'match')}")
        if tally.substituted:
            return Mark(0, f"{moves_in(tally.substitutions.values())} had to be replaced")
        return Mark(1, f"no fault in {count(tally.matches, 'match')}")

    def interval(self, settings: None, evidence: Evidence) -> Interval | None:
        """Fresh deals might not bring out a rare fault. A clean record is taken as it is."""
        tally = evidence.tally
        rate = min((len(tally.faults) + tally.substituted) / max(tally.matches, 1), 1)
        if not rate:
            return None
        return Interval((0, (1 - rate) ** tally.matches > 0.025), float)


class _ByRole(RubricTest):
    class Keys(CriterionKeys):
        role: Text | None = key("The role, or the number of the seat, whose matches alone count")

    def counted(self, options: Options) -> Counted:
        text, game = options.keys.role, options.game
        if text is None or game is None:
            return Counted()
        if text in [str(seat) for seat in range(1, game.max_seats + 1)]:
            return Counted((int(text),), f"in seat {text}")
        seats = [n for n, role in enumerate(game.roles, 1) if plain_name(role) == plain_name(text)]
        if seats:
            return Counted(tuple(seats), f"as {game.roles[seats[0] - 1]}")
        numbers = f"give a seat's number, from 1 to {game.max_seats}"
        advice = suggest(text, set(game.roles)) if game.roles else numbers
        options.complain("role", f"{game.name} has no role {text}; {advice}")
        return Counted()


class Beats(_ByRole):
    name = "beats"

    class Keys(_ByRole.Keys):
        player: PlayerKeys | None = key("The player whose score is to be beaten")

    def read(self, options: Options) -> str | None:
        return options.player("player")

    def mark(self, settings: str, evidence: Evidence) -> Mark:
        lead, show = evidence.estimate.minus(evidence.references[settings]), evidence.scoring.show
        low, high = lead.mean - (lead.margin or 0), lead.mean + (lead.margin or 0)
        passed = low > 1e-9
        otherwise = "clearly below" if high < -1e-9 else "not clearly above"
        verdict = "clearly above" if passed else otherwise
        # The two need never have met: each had its own matches.
        reason = (
            f"{verdict} {_short(settings)}{evidence.counted.words}: "
            f"it scored {show(abs(lead.mean))} {evidence.unit} "
            f"{'less' if lead.mean < 0 else 'more'} than {_short(settings)} did in its place "
            f"(the 95% interval of the difference is {show(low, True)} to {show(high, True)})"
        )
        return Mark(passed, reason)

    def interval(self, settings: str, evidence: Evidence) -> Interval:
        lead = evidence.estimate.minus(evidence.references[settings])
        margin = lead.margin or 0
        # Fresh deals could cut the lead by one margin, and it needs another to be clear.
        ends = lead.mean - 2 * margin, lead.mean + margin
        return Interval(ends, lambda end: end > 1e-9, [1e-9])


class Score(_ByRole):
    name = "score"

    class Keys(_ByRole.Keys):
        zero_at: PlayerKeys | None = key("The score that gets no points, or a player who sets it")
        full_at: PlayerKeys | None = key("The score that gets full points, or a player who sets it")
        steps: StepKeys = key("The points for reaching each score, such as {512: 10}", {})
        summary: Literal["mean", "median"] = key("How its matches' scores are summed up", "mean")
        best: Count | None = key("Take the mean of only so many of its best matches")

    def read(self, options: Options) -> tuple[End | None, End | None] | Steps:
        if steps := Steps.read(options, SCORES):
            return steps
        zero, full = options.number_or_player("zero_at"), options.number_or_player("full_at")
        falling = isinstance(zero, float) and isinstance(full, float) and full < zero
        if zero is not None and (zero == full or falling):
            options.complain("full_at", "must be above zero_at")
        return zero, full

    def counted(self, options: Options) -> Counted:
        keys = options.keys
        if keys.best and keys.summary == "median":
            options.complain("best", "takes a mean, so it cannot go with `summary: median`")
        return replace(super().counted(options), median=keys.summary == "median", best=keys.best)

    def mark(self, settings: tuple[End, End] | Steps, evidence: Evidence) -> Mark:
        mine, show = evidence.estimate, evidence.scoring.show
        scored = f"it scored {show(mine.mean)} {evidence.unit}{evidence.counted.words}"
        if isinstance(settings, Steps):
            return _by_steps(settings, evidence, scored, evidence.scoring.digits)
        zero, full = _ends_of(settings, evidence)
        zero_is, full_is = (
            f"{show(score.mean)}, as {_short(end)} scored" if isinstance(end, str) else show(end)
            for score, end in zip((zero, full), settings, strict=True)
        )
        has_further = evidence.adds_deals and mine.deals > evidence.deals
        # On deals that are this student's own, it says nothing against the others' marks.
        if full.mean <= zero.mean and (evidence.tally.entrant.series or has_further):
            return Mark(0, scored, flag=Note.of("ends_out_of_order").to_decide())
        if full.mean <= zero.mean:
            raise ConfigError(worded("ends_crossed", full=full_is, zero=zero_is))
        reason = f"{scored}, where no points is {zero_is}, and full points is {full_is}"
        return Mark(_in_proportion(zero.mean, full.mean)(mine.mean), reason)

    def interval(self, settings: tuple[End, End] | Steps, evidence: Evidence) -> Interval:
        mine = evidence.reading
        if isinstance(settings, Steps):
            return settings.interval(mine.ends, evidence.scoring.digits)
        zero, full = _ends_of(settings, evidence)
        if full.mean <= zero.mean:  # so all is in doubt, until more deals put them in order
            return Interval((0, 1), float)
        # The players who set the ends had the same deals, so shared luck cancels out.
        share_at = _in_proportion(zero.mean, full.mean)
        share = share_at(mine.mean)
        net = mine.minus(zero.times(1 - share)).minus(full.times(share))
        own, left = luck_in(mine), luck_in(net)
        low, high = (abs(end - mine.mean) for end in mine.ends)
        if own > 1e-9:
            low, high = low * left / own, high * left / own
        else:
            theirs = t_for(mine.deals) * left
            low, high = math.hypot(low, theirs), math.hypot(high, theirs)
        ends = mine.mean - low, mine.mean + high
        return Interval(ends, share_at, [zero.mean, full.mean], net.errors)


def _ends_of(settings: tuple[End, End], evidence: Evidence) -> list[Estimate]:
    deals, references = evidence.estimate.deals, evidence.references
    return [references[x] if isinstance(x, str) else Estimate(x, {}, deals) for x in settings]


class WinRate(_ByRole):
    name = "win_rate"

    class Keys(_ByRole.Keys):
        against: PlayerKeys | None = key("One of the `opponents`, written just as it is there")
        zero_at: Share = key("The share of wins that gets no points. By default, 0%", 0.0)
        full_at: Share = key("The share of wins that gets full points. By default, 100%", 1.0)
        steps: StepKeys = key("The points for reaching each share, such as {70%: 15}", {})

    def read(self, options: Options) -> tuple[str | None, _Shares]:
        keys = options.keys
        if keys.full_at <= keys.zero_at:
            options.complain("full_at", "must be above zero_at")
        scale = Steps.read(options, SHARES) or (keys.zero_at, keys.full_at)
        return options.player("against", is_opponent=True), scale

    def scoring(self, settings: tuple[str, object]) -> Scoring:
        return WinsAgainst().with_keys({"opponent": settings[0]})

    def mark(self, settings: tuple[str, _Shares], evidence: Evidence) -> Mark:
        opponent, scale = settings
        rate = evidence.estimate
        won = worded("won", rate=rate.mean, rival=_short(opponent), where=evidence.counted.words)
        if isinstance(scale, Steps):
            return _by_steps(scale, evidence, won, _PERCENT_DIGITS)
        zero, full = scale
        reason = f"{won}, where no points is {100 * zero:g}% and full points is {100 * full:g}%"
        return Mark(_in_proportion(zero, full)(rate.mean), reason)

    def interval(self, settings: tuple[str, _Shares], evidence: Evidence) -> Interval:
        rate, scale = evidence.reading, settings[1]
        if isinstance(scale, Steps):
            return scale.interval(rate.ends, _PERCENT_DIGITS)
        thresholds = [end for end in scale if 0 < end < 1]
        return Interval(rate.ends, _in_proportion(*scale), thresholds, rate.errors)


def _by_steps(steps: Steps, evidence: Evidence, scored: str, digits: int) -> Mark:
    """Mark by steps. A player that never started reaches none, however low the first is."""
    reached = 0 if evidence.never_started else steps.reached(evidence.estimate.mean, digits)
    return steps.mark(reached, scored)


def _short(reference: str) -> str:
    return reference.rpartition(":")[2]


@dataclass(frozen=True)
class _Settings:
    scale: tuple[int, int] | Steps  # the ranks that get no points and full points
    source: Path | None
    rows: Mapping[str, Standing] | None = None  # of that other league, by id in lower case
    contents: Mapping[str, str | None] = field(default_factory=dict)  # of what played there


class Rank(RubricTest):
    name = "rank"
    automatic = False  # it needs the whole class
    uses_scores = False

    class Keys(CriterionKeys):
        full_at: Count | None = key("The rank that gets full points")
        zero_at: Count | None = key("The rank that gets no points")
        steps: StepKeys = key("The points for reaching each rank, such as {3: 10}", {})
        source: Text | None = key("A finished league to take the ranks from", alias="from")

    def read(self, options: Options) -> _Settings:
        source = options.path("from") if options.keys.source else None
        if steps := Steps.read(options, RANKS):
            return _Settings(steps, source)
        for name, meaning in ("full_at", "full points"), ("zero_at", "no points"):
            if not options.has(name):
                options.complain(name, f"is missing; give the rank that gets {meaning}")
        full, zero = options.keys.full_at, options.keys.zero_at
        if full and zero and zero <= full:
            options.complain("zero_at", "must be a later rank than full_at")
        return _Settings((zero, full), source)

    def prepare(self, settings: _Settings, ids: Collection[str]) -> _Settings:
        if settings.source is None:
            return settings
        try:
            rows = final_standings(results_at(settings.source)).standings
        except ConfigError as error:
            raise ConfigError(f"a `rank` criterion's `from`: {error}") from None
        by_id = {row.id.casefold(): row for row in rows}
        if by_id.keys().isdisjoint(each.casefold() for each in ids):
            raise ConfigError(f"a `rank` criterion's `from`: nobody here is in {settings.source}")
        with Store(results_at(settings.source)) as store:
            contents = {id_: entrant.content for id_, entrant in store.entrants().items()}
        return replace(settings, rows=by_id, contents=contents)

    def mark(self, settings: _Settings, evidence: Evidence) -> Mark:
        if settings.rows is None:
            row = evidence.standings().get(evidence.id)
        else:
            names = [each.casefold() for each in (evidence.id, *evidence.names)]
            row = next(filter(None, map(settings.rows.get, names)), None)
        if row is None:
            unranked = Note.of("rank_missing").to_decide()
            return Mark(0, "it did not take part", flag=unranked)
        content, flag = evidence.tally.entrant.content, None
        if settings.contents.get(row.id, content) != content:
            flag = Note.of("rank_of_other_files")
        # Those who go out first share a rank, which an empty file would get too.
        failures = sum(fault.at_start for fault in row.faults)
        never_here = settings.rows is None and evidence.tally.never_started
        mark = _by_rank(row.rank, settings.scale)
        if row.left_out or never_here or failures == row.matches > 0:
            mark = Mark(0, "it did not start in any match")
        # A bye, or a rival that crashed sooner, can lift a player that never made a move.
        elif mark.share and row.expelled == row.matches > 0:
            flag = flag or Note.of("rank_though_expelled")
        elif mark.share and failures:
            flag = flag or Note.of("rank_though_not_started")
        return replace(mark, flag=flag)

    def interval(self, settings: _Settings, evidence: Evidence) -> Interval | None:
        """The rank could be that of anyone it is tied with. A rank from another league is fixed."""
        rows = evidence.standings() if settings.rows is None else {}
        if (row := rows.get(evidence.id)) is None:
            return None
        ahead = sum(rows[each].rank < row.rank for each in row.tied_with)
        ends = row.rank - ahead, row.rank + len(row.tied_with) - ahead
        if isinstance(scale := settings.scale, Steps):
            return replace(scale.interval(ends, 0), thresholds=())
        return Interval(ends, _in_proportion(*scale), (), evidence.estimate.errors)


def _by_rank(rank: int, scale: tuple[int, int] | Steps) -> Mark:
    if isinstance(scale, Steps):
        return scale.mark(scale.reached(rank, 0), f"its rank was {rank}")
    zero, full = scale
    reason = f"its rank was {rank}, where no points is {zero} and full points is {full}"
    return Mark(_in_proportion(zero, full)(rank), reason)
