"""Choose the matches that a report shows, and replay them."""

from __future__ import annotations

import contextlib
import hashlib
import json
import os
import sys
from collections import Counter
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import Any, NamedTuple

from cutcard.core import Game, Round
from cutcard.core.context import Context
from cutcard.core.errors import RunnerError
from cutcard.core.game import public_rules
from cutcard.league.confined import stored_game
from cutcard.league.workers.spread import spread
from cutcard.match.replay import replay
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.programs.cache import Cache
from cutcard.programs.importing import plugin_file
from cutcard.sandbox.readable import root_of

from .frames import Frames
from .identities import Identity
from .results import Results

_MOST_REPLAYS = 200
MOST_SEAT_ROUNDS = 120_000  # about 70 MB of Blackjack
CACHE = "cache"


def choose(results: Results, most: int | None) -> dict[str, bool]:
    """The matches to replay, and whether each is included. The others are just for the charts."""
    setup = results.summary.league.terms.setup
    affordable = max(min(_MOST_REPLAYS, MOST_SEAT_ROUNDS // (setup.rounds * setup.seats)), 1)
    most = affordable if most is None else most
    wanted, enough = _by_interest(results, _decisive(results, most // 2))
    replayed = wanted[: max(most, min(enough, affordable))]
    return {match: number < most for number, match in enumerate(replayed)}


def _decisive(results: Results, most_of_final: int) -> list[str]:
    """A knock-out's final, and then one match of each table, from the last stage back."""
    ties = [tie for _, slots in reversed(results.stages) for slot in slots for tie in slot]
    final = results.matches_of(ties[0])[:most_of_final] if ties and ties[0].through else []
    return [*final, *(match for tie in ties for match in results.matches_of(tie)[:1])]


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


class Task(NamedTuple):
    """A match to replay. With the league's terms and the code, this decides what comes of it."""

    terms: Terms
    result: MatchResult
    who: dict[str, Identity]
    anonymous: bool
    is_included: bool  # if not, it is replayed just for the charts

    @property
    def file(self) -> str:
        return f"replays/{self.result.id}.js"


class Replayed(NamedTuple):
    script: str  # empty unless the match is included
    scores: list[list[float]]  # for each seat, after each round
    picture_errors: list[str]


class Replayer:
    def __init__(self, terms: Terms) -> None:
        self.terms, self._game = terms, stored_game(terms)
        self.rules = self._game.call(public_rules, terms.setup)

    def __reduce__(self) -> tuple[type[Replayer], tuple[Terms]]:
        """Another process loads the game for itself, since a plugin's does not pickle."""
        return Replayer, (self.terms,)

    def __call__(self, task: Task) -> tuple[Replayed, dict[str, str]]:
        replayed, libraries = self._game.call(_replayed, task)
        if self.terms.game_plugins and task.is_included:
            try:
                json.loads(replayed.script)
            except (ValueError, RecursionError):
                raise RunnerError(
                    "the plugin in these results gave a replay that is not data"
                ) from None
        # A page that is opened from disk may load a script, but may not fetch JSON.
        data = replayed.script.encode("ascii", "replace").decode()
        return replayed._replace(script=f"showReplay({data});\n" * task.is_included), libraries


def _replayed(game: Game, task: Task) -> tuple[Replayed, dict[str, str]]:
    """It also gives the libraries that may have had a part, which only the game's process knows."""
    scores: list[list[float]] = [[] for _ in task.result.seats]
    frames = Frames(task.result, task.terms, game, task.who, task.anonymous)

    def watch(round: Round) -> None:
        for seat, own in enumerate(scores, 1):
            own.append(float(round.scores[seat]))
        if task.is_included:
            frames.add(round)

    replay(task.result, task.terms, game, watch)
    data = frames.json() if task.is_included else ""
    # A local plugin's own modules are among the terms, and lie in a copy that does not last.
    own = [os.path.dirname(plugin.path) for plugin in [plugin_file(type(game))] if plugin]
    libraries = {name: file for name, file in _libraries().items() if not root_of(file, own)}
    return Replayed(data, scores, [*frames.picture_errors]), libraries


class KeptReplays:
    """What the last report found. Its site has the large scripts, so only their hashes are kept.

    The cache notices a change to cutcard. An installed game and what it imports can change too.
    """

    def __init__(self, results: Path, site: Path) -> None:
        self._cache, self._site = Cache(results / CACHE), site
        self._entries: dict[str, Any] = {}
        self._libraries: dict[str, str] = {}

    def replay(
        self, replayer: Replayer, tasks: Iterable[Task], context: Context
    ) -> Generator[tuple[Task, Replayed], None, None]:
        """Those that are kept come first. Close the iterator to end its processes."""
        earlier, missing = self._load(), {}
        for task in tasks:
            key = _hash(ascii([replayer.terms, task]).encode())
            if key in earlier and (found := self._with_script(task, *earlier[key])):
                self._entries[key] = earlier[key]
                yield task, found
            else:
                missing[key] = task
        with contextlib.closing(spread(replayer, [*missing.values()], context)) as made:
            for (key, task), (replayed, libraries) in zip(missing.items(), made, strict=True):
                self._entries[key] = replayed._replace(script=_hash(replayed.script.encode()))
                self._libraries |= libraries
                yield task, replayed

    def _with_script(self, task: Task, digest: str, *rest: Any) -> Replayed | None:
        with contextlib.suppress(OSError):
            script = (self._site / task.file).read_bytes() if task.is_included else b""
            if _hash(script) == digest:
                return Replayed(script.decode(), *rest)
        return None

    def _load(self) -> dict[str, Any]:
        libraries, stamps, entries = json.loads(self._cache.get("replays") or b"[{}, [], {}]")
        loaded = _libraries()  # a game that is now found elsewhere has changed too
        if stamps != _stamps(loaded.get(name, file) for name, file in libraries.items()):
            return {}
        self._libraries = libraries
        return dict(entries)

    def save(self) -> None:
        kept = [self._libraries, _stamps(self._libraries.values()), self._entries]
        self._cache.put("replays", json.dumps(kept).encode())


def _libraries() -> dict[str, str]:
    """Each loaded module's file. A lazy one would load itself if it were asked for that."""
    return {
        name: file
        for name, module in [*sys.modules.items()]
        if name.partition(".")[0] not in ("cutcard", "__main__")
        if isinstance(file := getattr(module, "__dict__", {}).get("__file__"), str)
    }


def _stamps(files: Iterable[str]) -> list[str]:
    """A file goes by its size and time, as it does for Python's own bytecode."""
    found = ((file, os.stat(file)) for file in files if os.path.exists(file))
    return [f"{file} {facts.st_size} {facts.st_mtime_ns}" for file, facts in found]


def _hash(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
