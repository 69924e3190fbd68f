"""Put one table of a hosted game through two checks, with a tap in each player."""

import contextlib
import inspect
import itertools
import json
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import asdict, replace
from typing import Any
from unittest import mock

from cutcard.core.seeds import player_seed
from cutcard.core.text import GameError
from cutcard.league.runner import Runner
from cutcard.match.engine import Call, Engine
from cutcard.match.hosted.recorder import start_of
from cutcard.match.hosted.seats import ProgramSeat
from cutcard.match.live import LiveMatch
from cutcard.match.play import play_match
from cutcard.match.result import SeatResult
from cutcard.match.spec import Entrant, MatchSpec
from cutcard.programs.game_files import handout_of
from cutcard.programs.snapshots import Snapshots, read_tree
from cutcard.sandbox.process import Launch

from . import run_directly, tap
from .tap import Odd

_Moves = list[tuple[int, str, str]]  # each is a seat, a question and its answer
_DEAL = "test"
_ODD_TEXTS = {"no text": "", "nonsense text": "\0 nonsense", "a negative number": "-999"}
_ODD_TEXTS |= {"a huge number": "9" * 5000, "NaN": "nan", "a float": "0.5"}


class Bench:
    def __init__(self, runner: Runner) -> None:
        league = runner.league
        self._where = (league.game, runner.sandbox, runner.snapshots)
        self._terms = replace(league.terms, limits=replace(league.terms.limits, log=2**24))
        self._snapshots, given = Snapshots(runner.snapshots), handout_of(league.game).given
        self._players = [each.entrant for each in runner.prepare(league.contestants).values()]
        self._is_python = self._players[0].program.python
        self._files = [read_tree(runner.snapshots / x.program.digest) for x in self._players]
        self._own = [
            [name for name in files if name.endswith(".py") and files[name] != given.get(name)]
            for files in self._files
        ]

    def differences(self) -> Iterator[str]:
        """Between a match through cutcard and one in which the engine calls its players itself."""
        moves, seats = self._play()
        yield from (f"{x.player} was expelled: {x.fault.detail}" for x in seats if x.fault)
        ours, direct = [*moves, [seat.score for seat in seats]], self._play_directly()
        for one, other in zip(ours, direct, strict=False):
            if one != other:
                advice = "If players may change what they are sent, list its class in `lends`"
                yield f"cutcard gave {one} where direct calls gave {other}. {advice}"

    def gains(self, fair: Collection[str] = ()) -> Iterator[str]:
        """Each odd answer that earns more than honest play did, or that costs a rival anything."""
        moves, honest = self._play()
        answered = Counter((seat, question) for seat, question, _ in moves)
        assert answered, "no answer came from the players' own files"
        kinds = [each for each in (tap.ODD if self._is_python else _ODD_TEXTS) if each not in fair]
        for question, kind in itertools.product(sorted({name for _, name in answered}), kinds):
            asked = [seat for seat, name in answered if name == question]
            loser = min(asked, key=lambda seat: honest[seat - 1].score)
            # As a way out of a loss, and inside early moves that a rival may be told of.
            moments = [(loser, answered[loser, question], 0), (asked[-1], 1, 1), (asked[0], 1, 9)]
            for seat, number, depth in moments:
                where = f"{'inside' if depth else 'for'} its answer {number} to {question}"
                odd = Odd(seat, question, number, kind, depth)
                for harm in self._harms(odd, honest[seat - 1].score):
                    yield f"seat {seat} gave {kind!r} {where}, and {harm}"

    def _harms(self, odd: Odd, deserved: float) -> Iterator[str]:
        try:
            _, seats = self._play(odd)
        except GameError as error:
            if error.seats != [odd.seat] and len(self._players) > 1:
                yield f"a rival's mark would be held: {error}"
            return
        if (score := seats[odd.seat - 1].score) > deserved:
            yield f"scored {score:g}, not {deserved:g}"
        for number, seat in enumerate(seats, 1):
            if seat.fault and number != odd.seat:
                yield f"seat {number} was expelled: {seat.fault.detail}"

    def _play(self, odd: Odd | None = None) -> tuple[_Moves, tuple[SeatResult, ...]]:
        """A program can answer only with text, so that is tapped as it arrives."""
        said: _Moves = []
        honest = ProgramSeat._reply

        def reply(seat: ProgramSeat, call: Call) -> str:
            if text := honest(seat, call):
                said.append((call.seat, call.name, text))
                if odd and odd[:3] == (*said[-1][:2], sum(x[:2] == odd[:2] for x in said)):
                    return re.sub(r"\d+" if odd.depth else "(?s).+", _ODD_TEXTS[odd.kind], text)
            return text

        with mock.patch.object(ProgramSeat, "_reply", reply):
            seats = play_match(self._spec(odd), *self._where).seats
        return said or _moves_in("\n".join(seat.log for seat in seats)), seats

    def _play_directly(self) -> list[object]:
        """The moves, and then the scores."""
        match = LiveMatch(spec := self._spec(None), *self._where)
        folders = tuple(str(match.snapshots / each.program.digest) for each in spec.seats)
        players = [(folders[n], own, player_seed(_DEAL, n + 1)) for n, own in enumerate(self._own)]
        start = start_of(match) | {"players": players, "limits": asdict(match.limits)}
        files = match.snapshots / spec.terms.game_plugins[0].snapshot
        command = Launch(
            files, (sys.executable, "-P", run_directly.__file__, *folders), match.limits.caps
        )
        engine = Engine(command, "called directly, the game", match)
        with contextlib.closing(engine):
            messages: Any = engine.messages(start)
            ending = next(each for each in messages if each[0] != "show")
            return [*_moves_in(engine.printed()), ending[1] if ending[0] == "end" else ending]

    def _spec(self, odd: Odd | None) -> MatchSpec:
        seats = [
            self._tapped(n, odd) if self._is_python else x for n, x in enumerate(self._players)
        ]
        return MatchSpec(self._terms, _DEAL, tuple(seats))

    def _tapped(self, index: int, odd: Odd | None) -> Entrant:
        player, files = self._players[index], self._files[index]
        own = tuple(odd) if odd and odd.seat == index + 1 else None
        line = f"\n__import__('_cutcard_tap').watch(globals(), {index + 1}, {own!r})\n".encode()
        files = files | {name: files[name] + line for name in self._own[index]}
        digest = self._snapshots.add(files | {"_cutcard_tap.py": inspect.getsource(tap).encode()})
        return replace(player, program=replace(player.program, digest=digest))


def _moves_in(log: str) -> _Moves:
    """One seat's after another's."""
    moves: Any = map(tuple, map(json.loads, re.findall(f"(?m)^{tap.PREFIX}(.*)", log)))
    return sorted(moves, key=lambda move: move[0])
