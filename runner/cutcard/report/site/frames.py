"""Turn a match into the frames that the viewer draws."""

from __future__ import annotations

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from cutcard.core import Cards, Frame, Game, Grid, Move, Round, Stack, Text
from cutcard.core.picture import Thing
from cutcard.core.referee import new_table
from cutcard.core.text import as_json, one_line, printable
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms

from ..faults import RULES
from .identities import Identity

_LONGEST_TEXT = 20_000
Data = dict[str, Any]


class Film:
    def __init__(
        self,
        result: MatchResult,
        terms: Terms,
        game: Game,
        who: Mapping[str, Identity],
        anonymous: bool,
        warn: Callable[[str], None],
    ) -> None:
        self._result, self._game, self._anonymous, self._warn = result, game, anonymous, warn
        self._table = new_table(game, terms.setup, "")
        self._who = [who[seat.player] for seat in result.seats]
        uses = Counter(each.label for each in self._who)
        self._names = {
            seat: f"{each.label} (seat {seat})" if uses[each.label] > 1 else each.label
            for seat, each in enumerate(self._who, 1)
        }
        self._hide = self._hiding() if anonymous else str
        self._gone: set[int] = set()
        self._rounds: list[Data] = []

    def add(self, round: Round) -> None:
        try:
            frames = list(self._frames(round, self._game.picture))
        except Exception as error:
            self._warn(f"{self._game.name}'s picture failed, so replays show text: {error!r}")
            frames = list(self._frames(round, lambda *given: Game.picture(self._game, *given)))
        if frames or round.number:
            frames = frames or [{"caption": "Nothing happens in this round."}]
            scores = list(round.scores.values())
            self._rounds.append({"number": round.number, "frames": frames, "scores": scores})

    def script(self) -> str:
        """A page that is opened from disk may load a script, but may not fetch JSON."""
        seats = zip(self._names.values(), self._who, self._result.seats, strict=True)
        data = {
            "id": self._result.id,
            "chips": self._table.chips,
            "unit": self._game.unit,
            "seats": [
                {"label": x, "page": who.page, "score": seat.score} for x, who, seat in seats
            ],
            "rounds": self._rounds or [{"number": 0, "frames": [{"caption": ""}], "scores": []}],
        }
        return f"showReplay({json.dumps(data, separators=(',', ':'))});\n"

    def _frames(self, round: Round, picture: Callable[..., Any]) -> Iterator[Data]:
        """The game's own, with the referee's doings in their places."""
        end, seen = len(round.steps), 0
        gone, stood_in = set(self._gone), set()
        for frame in [*picture(self._table, round, self._names), None]:
            reached = end + 1 if frame is None or frame.step is None else frame.step + 1
            for index in range(seen, min(reached, end + 1)):
                for seat in (seat for seat, at in round.cut_off.items() if at == index):
                    gone.add(seat)
                    yield self._expulsion(round, seat)
                step = round.steps[index] if index < end else None
                if isinstance(step, Move) and step.forced:
                    stood_in.add(step.ask.seat)
                    if step.ask.seat not in gone:
                        yield self._substitution(step)
            seen = max(seen, reached)
            if frame:
                yield self._drawn(frame) | ({"safe": True} if frame.seat in stood_in else {})
                stood_in.discard(frame.seat)
        self._gone = gone

    def _expulsion(self, round: Round, seat: int) -> Data:
        fault = round.expelled[seat]
        return {
            "caption": f"{self._names[seat]} is expelled ({fault.kind.replace('_', ' ')}).",
            "seat": seat,
            "expulsion": RULES[fault.kind] if self._anonymous else fault.detail,
        }

    def _substitution(self, move: Move) -> Data:
        seat, played = move.ask.seat, self._text(as_json(move.answer))
        words = f"gave an invalid answer to {move.ask.name}, so {played} was played for it."
        return {"caption": f"{self._names[seat]} {words}", "seat": seat, "safe": True}

    def _drawn(self, frame: Frame) -> Data:
        show = {int(seat): list(map(self._thing, things)) for seat, things in frame.show.items()}
        seat = int(frame.seat) if frame.seat else None
        return {"caption": one_line(self._text(frame.caption), 500), "seat": seat, "show": show}

    def _thing(self, thing: Thing) -> list[Any]:
        text = self._text
        match thing:
            case Cards(cards, label):
                return ["cards", [None if x is None else text(x) for x in cards], text(label)]
            case Grid(rows, marked):
                cells = [list(map(text, row)) for row in rows]
                return ["grid", cells, [[int(row), int(column)] for row, column in marked]]
            case Stack(amount, label):
                return ["stack", float(amount), text(label)]
            case Text(words):
                return ["text", text(words)]
        raise TypeError(f"{thing!r} is not Cards, a Grid, a Stack or Text")

    def _text(self, value: object) -> str:
        text = str(value)
        return self._hide(text if text.isprintable() else printable(text))[:_LONGEST_TEXT]

    def _hiding(self) -> Callable[[str], str]:
        """A plugin's game may let players say things, such as who they are. Ours do not."""
        labels = {
            name.lower(): who.label
            for seat, who in zip(self._result.seats, self._who, strict=True)
            for name in (seat.player, seat.name)
            if name and len(name) > 2 and not who.detail
        }
        if not labels or type(self._game).__module__.startswith("cutcard."):
            return str
        labels |= {name.lower(): name for name in self._names.values()}  # these stay whole
        names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        pattern = re.compile(rf"(?i)(?<![^\W_])(?:{names})(?![^\W_])")
        return lambda text: pattern.sub(lambda found: labels.get(found[0].lower(), "?"), text)
