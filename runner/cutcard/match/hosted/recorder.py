"""Turn the messages of a hosted game's engine into the entries of its record, for the replay."""

import base64
import dataclasses
import zlib
from collections import Counter, defaultdict, deque
from collections.abc import Iterator
from functools import partial
from typing import Any

import orjson

from cutcard.core import Table
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.paths import inner_path
from cutcard.core.referee import read_moves
from cutcard.core.text import CutcardError, GameError, duration, worded
from cutcard.match.engine import Call, Engine, python_engine
from cutcard.match.live import LiveMatch

from .game import programs_of
from .inquiry import Answer, Inquiry, plainest

_MOST_KEPT, _MOST_PACKED = 2**24, 2**18  # bytes of a seat's calls, for an appeal
_MOST_ANSWERED = 2**26  # bytes of a seat's answers, for running the engine again
_MANY_CALLS, _A_MOMENT = 2000, 0.0005


class PlayAgain(CutcardError):
    """The match must start again. Its arguments are the `answers` and `plain` to do so with."""


def start_of(match: LiveMatch) -> dict[str, Any]:
    """What its engine is told first."""
    game, spec = match.game, match.spec
    return {
        "plugin": f"{spec.terms.game_plugins[0].name}.py",
        "game": game.name,
        "handout": inner_path(game.handout) if game.handout else "no handout",
        "entry": inner_path(game.entry) if game.entry and not programs_of(game) else "",
        "setup": dataclasses.asdict(spec.terms.setup),
        "deal": spec.deal,
    }


class Recorder:
    def __init__(self, match: LiveMatch) -> None:
        self._match = match
        self._calls_python = not programs_of(match.game)
        self._calls: defaultdict[int, list[tuple[str, Any]]] = defaultdict(list)  # by seat
        self._answers: list[Answer] = []
        self._room = dict.fromkeys(range(1, len(match.spec.seats) + 1), _MOST_ANSWERED)
        self._earlier = deque(Answer(**x) for x in orjson.loads(match.spec.answers or "[]"))
        self._out_of_step: set[int] = set()  # the seats that would now have answered otherwise
        self._latest_faults: dict[int, FaultKind] = {}  # by seat
        command = python_engine("run_game", match.spec.terms.game_plugins[0].snapshot, match)
        new_engine = partial(Engine, command, f"the game {match.game.name}", match)
        self._inquiry = partial(Inquiry, match, self._calls, new_engine, start_of(match))
        self.engine = new_engine()

    def look_into(self, error: GameError) -> None:
        """Give a failure of the game its answers, and the seats that may have caused it."""
        spec = self._match.spec
        error.answers = spec.answers if self._earlier else orjson.dumps(self._answers).decode()
        error.seats = [seat for seat, room in self._room.items() if room < 0] or error.seats
        if not error.seats and len({each.id for each in spec.seats if each.ranked}) > 1:
            found, untried = self._inquiry(self._answers).causes()
            error.seats = found or untried

    def entries(self, table: Table) -> Iterator[Call | list[Any]]:
        for message in self.engine.messages(start_of(self._match)):
            scores = None
            if isinstance(message, Call):
                yield self._recorded_call(message)
                self._take_reply(message)
            elif message[0] == "end":
                scores = message[1]
                self._keep(Call(0, "end", {}))
            elif message[0] == "show":
                yield self._recorded(message)
            else:
                judge: Any = self._refusal if message[0] == "refuse" else self._expulsion
                yield self._recorded(judge(*message[1:]))
            if scores or table.expelled:
                yield from map(self._recorded, [*self._last_entries(table), ["end", scores]])

    def _recorded(self, entry: list[Any]) -> list[Any]:
        self._match.moves.add(entry)
        return entry

    def _refusal(self, why: str, place: str, facts: dict[str, Any]) -> list[Any]:
        seats, is_sure = self._inquiry(self._answers).refused(place)
        if not is_sure:
            raise self.engine.failure(worded("whose_answer", why=why), seats)
        own = facts[str(seats[0])] | {"text": why}
        return self._expulsion(seats[0], FaultKind.INVALID_MOVE, Reason.REFUSED, own)

    def _expulsion(self, seat: int, kind: str, reason: str, facts: dict[str, str]) -> list[Any]:
        self._check_in_step(seat)
        if reason == Reason.NO_ANSWER:  # the engine does not know what kept the answer from it
            kind = self._latest_faults.get(seat, kind)
        return ["expel", seat, kind, reason, facts]

    def _recorded_call(self, call: Call) -> Call:
        if call.is_for_python != self._calls_python and "time_left" not in call.order:
            mistake = "not_python" if call.is_for_python else "not_a_program"
            raise self.engine.failure(worded(mistake, name=call.name))
        self._match.moves.add(("call", call.seat, call.name))
        self._keep(call)
        call.explain = self._explain
        if self.engine.received < _MOST_KEPT:
            self._calls[call.seat].append((call.name, call.order))
        return call

    def _keep(self, call: Call) -> None:
        """Note a question. If an earlier try has its answer, the player gets no second chance."""
        self._answers.append(Answer(call.seat, call.name, call.checksum))
        if self._earlier:
            if not self._earlier[0].fits(call):
                raise self._cannot_go_on("it did not ask the same questions")
            call.settled = self._earlier[0].reply
            if not call.seat:
                self._earlier.popleft()

    def _take_reply(self, call: Call) -> None:
        if call.given and (call.seat, call.name) in self._match.plain:
            call.given = plainest(call.given)
        if self._earlier:
            if call.given is not None and call.settled is None:
                raise self._cannot_go_on("they lack one that a player now gives", call.seat)
            if call.given != self._earlier.popleft().reply and "time_left" not in call.order:
                self._out_of_step.add(call.seat)
        self._room[call.seat] -= len(call.reply or "")
        if self._room[call.seat] >= 0:
            self._answers[-1].reply = call.reply

    def _check_in_step(self, seat: int) -> None:
        """A player that believes it made another move cannot be blamed for what it does next."""
        is_unsure = seat in self._out_of_step or (self._earlier and self._earlier[0].fault is None)
        # One that is being spared a rival's odd numbers had failed already.
        if is_unsure and (not self._match.plain or seat in dict(self._match.plain)):
            raise self._cannot_go_on("a player failed, and had not repeated them", seat)

    def _cannot_go_on(self, why: str, *seats: int) -> GameError:
        return self.engine.failure(worded("cannot_go_on", why=why), seats)

    def _explain(self, error: PlayerError) -> PlayerError:
        asked, limit = self._answers[-1], self._match.limits.match
        self._check_in_step(asked.seat)
        if error.kind == FaultKind.EXCEPTION and self._calls_python and not self._earlier:
            self._spare_from_odd_numbers()
        asked.fault = error.facts
        if error.reason == Reason.MATCH_TIME:
            # Not the items of an answer, since it is the player who can make those endless.
            calls = Counter(x.seat for x in self._answers if x.seat and not x.is_a_look)
            if calls[asked.seat] > max(limit / _A_MOMENT, _MANY_CALLS):
                seats = [seat for seat, own in calls.items() if 2 * own >= calls[asked.seat]]
                raise self.engine.failure(worded("quick_calls", limit=duration(limit)), seats)
        error = self.engine.explain(error)
        self._latest_faults[asked.seat] = error.kind
        is_reading = asked.is_a_look and not asked.name.startswith("__getattr__")
        if is_reading and error.reason == Reason.RAISED:
            text = f"reading it raised {error.facts['error']}"
            facts = error.facts | {"text": text, "starting": ""}
            return type(error)(FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, **facts)
        return error

    def _spare_from_odd_numbers(self) -> None:
        """An exception counts only if it recurs when a classmate's 1.0 is the 1 that it equals."""
        inquiry = self._inquiry(self._answers[:-1])
        for seat, entrant in enumerate(self._match.spec.seats, 1):
            is_rival = entrant.ranked and seat != self._answers[-1].seat
            if is_rival and (changes := inquiry.made_plain(seat)):
                odd = {(seat, self._answers[n].name) for n in changes}.union(self._match.plain)
                raise PlayAgain(orjson.dumps(inquiry.changed(changes)).decode(), odd)

    def _last_entries(self, table: Table) -> Iterator[list[Any]]:
        """The round's log, and all that an expelled seat was sent, so that it can be sent again."""
        if printed := self.engine.printed():
            yield ["log", {"text": printed}]
        for seat in sorted(table.expelled) if self.engine.received < _MOST_KEPT else ():
            packed = zlib.compress(orjson.dumps(self._calls[seat], lambda x: x.decode("latin1")), 1)
            if len(packed) < _MOST_PACKED:
                yield ["calls", {"seat": seat, "packed": base64.b64encode(packed).decode()}]


def recorded_calls(moves: bytes, seat: int) -> Iterator[Call]:
    """All that an expelled seat was sent, unless that was too large to keep."""
    for entry in read_moves(moves):
        match entry:
            case ["calls", {"seat": whose, "packed": packed}] if whose == seat:
                for name, order in orjson.loads(zlib.decompress(base64.b64decode(packed))):
                    yield Call(seat, name, order)
