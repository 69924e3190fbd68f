"""Choose the matches that a report shows, and replay them."""

import contextlib
import hashlib
import json
from collections import Counter
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from cutcard.cache import Cache
from cutcard.core import Game, Round
from cutcard.core.game import public_rules
from cutcard.core.text import Context, RunnerError, worded
from cutcard.league.confined import installation, stored_game
from cutcard.league.workers.pool import spread
from cutcard.match.play import replay
from cutcard.match.spec import Terms
from cutcard.plugins import game_of
from cutcard.programs.game_files import is_ours

from .frames import Frames, Task
from .results import Results

_MOST_REPLAYS = 200
MOST_SEAT_ROUNDS = 120_000  # about 70 MB of Blackjack
CACHE = "cache"


def choose(results: Results, most: int | None) -> dict[str, bool]:
    """The matches to replay, and whether each is included. The others are just for the charts."""
    setup = results.summary.league.terms.setup
    affordable = max(min(_MOST_REPLAYS, MOST_SEAT_ROUNDS // (setup.rounds * setup.seats)), 1)
    most = affordable if most is None else most
    # A knock-out's final is decisive, and then one match of each table, from the last stage back.
    ties = [tie for slots in reversed(results.stages.values()) for slot in slots for tie in slot]
    decisive = results.matches_of(ties[0])[: most // 2] if ties and ties[0].through else []
    decisive += [match for tie in ties for match in results.matches_of(tie)[:1]]
    wanted, enough = _by_interest(results, decisive)
    replayed = wanted[: max(most, min(enough, affordable))]
    return {match: number < most for number, match in enumerate(replayed)}


def _by_interest(results: Results, decisive: Iterable[str]) -> tuple[list[str], int]:
    """The matches, most wanted first, and how many of them it takes to show everyone.

    First each player's first expulsion, then the `decisive` ones, then a match for everyone
    else, then a second and a third. The rest come from the last stage back.
    """
    matches, ranked, stage_of = results.matches, results.records, results.stage_of
    chosen: dict[str, None] = {}
    shown: Counter[str] = Counter()

    def take(match: str) -> None:
        chosen[match] = None
        shown.update({row.player for row in matches[match]})

    expelled: set[str] = set()
    for match, rows in matches.items():
        if fresh := {row.player for row in rows if row.fault and not row.fault.at_start} - expelled:
            expelled |= fresh
            take(match)
    for match in decisive:
        take(match)
    enough = 0
    for lap in range(1, 4):
        for match, rows in matches.items():
            counts = (shown[row.player] for row in rows if row.player in ranked)
            if match not in chosen and any(times < lap for times in counts):
                take(match)
        enough = enough or len(chosen)
    rest = (match for match in matches if match not in chosen)
    return [*chosen, *sorted(rest, key=lambda match: -stage_of.get(match, 0))], enough


class Replayed(NamedTuple):
    script: str  # empty unless the match is included
    scores: list[list[float]]  # for each seat, after each round
    picture_errors: list[str]


class Replayer:
    def __init__(self, terms: Terms) -> None:
        self.terms, self._game = terms, stored_game(terms)
        self.rules = self._game(public_rules, terms.setup)
        self.is_fixed = bool(terms.game_plugins) or is_ours(type(game_of(terms)))

    def __reduce__(self) -> tuple[type, tuple[Terms]]:
        """Another process loads the game for itself, since a plugin's does not pickle."""
        return Replayer, (self.terms,)

    def __call__(self, task: Task) -> Replayed:
        replayed: Replayed = self._game(replay_task, task)
        if self.terms.game_plugins and task.is_included:
            try:
                json.loads(replayed.script)
            except (ValueError, RecursionError):
                raise RunnerError(worded("replay_not_data")) from None
        # A page that is opened from disk may load a script, but may not fetch JSON.
        data = replayed.script.encode("ascii", "replace").decode()
        return replayed._replace(script=f"showReplay({data});\n" * task.is_included)


def replay_task(game: Game, task: Task) -> Replayed:
    scores: list[list[float]] = [[] for _ in task.result.seats]
    frames = Frames(game, task)

    def watch(round: Round) -> None:
        for seat, own in enumerate(scores, 1):
            own.append(float(round.scores[seat]))
        if task.is_included:
            frames.add(round)

    replay(task.result, task.terms, game, watch)
    return Replayed(frames.json() if task.is_included else "", scores, [*frames.picture_errors])


class KeptReplays:
    """What the last report found. Its site has the large scripts, so only their hashes are kept.

    Nothing is kept for another package's game, since its code can change without our noticing.
    """

    def __init__(self, results: Path, site: Path) -> None:
        self._cache, self._site = Cache(results / CACHE), site
        self._entries: dict[str, Any] = {}

    def replay(
        self, replayer: Replayer, tasks: Iterable[Task], context: Context
    ) -> Generator[tuple[Task, Replayed], None, None]:
        """Those that are kept come first. Close the iterator to end its processes."""
        kept = replayer.is_fixed and self._cache.get("replays", installation())
        earlier, missing = json.loads(kept or b"{}"), {}
        for task in tasks:
            key = _hash(ascii([replayer.terms, task]).encode())
            if key in earlier and (found := self._with_script(task, *earlier[key])):
                self._entries[key] = earlier[key]
                yield task, found
            else:
                missing[key] = task
        with contextlib.closing(spread(replayer, [*missing.values()], context)) as made:
            for (key, task), replayed in zip(missing.items(), made, strict=True):
                self._entries[key] = replayed._replace(script=_hash(replayed.script.encode()))
                yield task, replayed

    def _with_script(self, task: Task, digest: str, *rest: Any) -> Replayed | None:
        with contextlib.suppress(OSError):
            script = (self._site / task.file).read_bytes() if task.is_included else b""
            if _hash(script) == digest:
                return Replayed(script.decode(), *rest)
        return None

    def save(self) -> None:
        self._cache.put("replays", json.dumps(self._entries).encode(), installation())


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
