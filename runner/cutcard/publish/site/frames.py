"""Turn a match into the frames that the viewer draws."""

import contextlib
import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

import orjson

from cutcard.core import Cards, Frame, Game, Grid, Move, Round, Stack, Text
from cutcard.core.faults import Fault
from cutcard.core.picture import Thing
from cutcard.core.referee import new_table
from cutcard.core.text import amount, count, one_line, printable
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms
from cutcard.publish.prints import Printed
from cutcard.publish.rulings import substitution, with_rulings
from cutcard.wording import wordings

from .identities import Who

_LONGEST_TEXT = 20_000
_LONGEST_CAPTION = 500
_TEXTS_REMEMBERED = 4096
Data = dict[str, Any]
PrintedByRound = Mapping[int, Mapping[int, Printed]]


class Task(NamedTuple):
    """A match to replay. With the league's terms and the code, this decides what comes of it."""

    terms: Terms
    result: MatchResult
    who: Who
    anonymous: bool
    is_included: bool  # if not, it is replayed just for the charts
    printed: PrintedByRound  # no report has any

    @property
    def file(self) -> str:
        return f"replays/{self.result.id}.js"


class Frames:
    """Those of one match. Give `add` each of its rounds."""

    def __init__(self, game: Game, task: Task) -> None:
        self._game, self._task, self._result = game, task, task.result
        self.picture_errors: dict[str, None] = {}
        self._table = new_table(game, task.terms.setup, "")
        self._who = [task.who[seat.player] for seat in task.result.seats]
        uses = Counter(each.label for each in self._who)
        self._names = {
            seat: f"{each.label} (seat {seat})" if uses[each.label] > 1 else each.label
            for seat, each in enumerate(self._who, 1)
        }
        hide = self._hiding() if task.anonymous else str
        remembered = lru_cache(_TEXTS_REMEMBERED)  # since a match says the same things often
        self._text = text = remembered(lambda given: hide(printable(given))[:_LONGEST_TEXT])
        self._caption = remembered(lambda given: one_line(text(given), _LONGEST_CAPTION))
        self._rounds: list[str] = []  # as JSON, which the garbage collector need not look through
        self._last_round = 0

    def add(self, round: Round) -> None:
        self._table.expelled.update(round.expelled)
        try:
            frames = self._frames(round, self._game.picture)
        except Exception as error:
            self.picture_errors[repr(error)] = None
            frames = self._frames(round, lambda *given: Game.picture(self._game, *given))
        if frames or round.number:
            frames = frames or [{"caption": "Nothing happens in this round."}]
            scores = list(round.scores.values())
            self._rounds.append(_json({"number": round.number, "frames": frames, "scores": scores}))
            self._last_round = round.number

    def json(self) -> str:
        rounds = self._rounds or [_json({"number": 0, "frames": [{"caption": ""}], "scores": []})]
        played, planned = self._last_round, self._table.rounds
        early = f", after {played:,} of {count(planned, 'round')}" if played < planned else ""
        fields: Data = {"id": self._result.id, "chips": self._table.chips, "unit": self._game.unit}
        fields["seats"] = [self._seat(number) for number in self._names]
        fields["ending"] = f"The match is over{early}.{self._verdict()}"
        return f'{{"rounds":[{",".join(rounds)}],{_json(fields).removeprefix("{")}'

    def _verdict(self) -> str:
        """In a game that is played to win."""
        seats = enumerate(self._result.seats, 1)
        scores = {number: each.score for number, each in seats if each.counts and not each.fault}
        best = [self._names[n] for n in scores if scores[n] == max(scores.values())]
        if self._game.default_scoring != "wins" or not best:
            return ""
        if len(best) == len(self._names):
            return " It is a draw."
        return f" {' and '.join(best)} {'wins' if len(best) == 1 else 'win'}."

    def _seat(self, number: int) -> Data:
        return {
            "label": self._names[number],
            "page": self._who[number - 1].page,
            "score": self._result.seats[number - 1].score,
            "piece": dict(enumerate(map(str, self._game.seat_pieces), 1)).get(number),
            "role": dict(enumerate(self._game.roles, 1)).get(number),
        }

    def _frames(self, round: Round, picture: Callable[..., Any]) -> list[Data]:
        """The game's own, with the referee's doings and the players' prints in their places."""
        frames: list[Data] = []
        stood_in, prints = set[int](), list[tuple[int, str]]()
        printed = self._task.printed.get(round.number, {})
        for each in with_rulings(round, picture(self._table, round, self._names), printed):
            if isinstance(each, Printed):
                prints.append((each.seat, "\n".join(each.lines)))
                continue
            if isinstance(each, int):
                frames.append(self._expulsion(each, round.expelled[each]))
            elif isinstance(each, Move):
                stood_in.add(each.ask.seat)
                if not each.slip:
                    continue
                frames.append(self._substitution(each))
            else:
                frames.append(self._drawn(each))
                if each.seat in stood_in:
                    stood_in.remove(each.seat)
                    frames[-1]["safe"] = True
            if prints:
                frames[-1]["printed"], prints = prints, []
        return [*frames, {"caption": "The round is over.", "printed": prints}] if prints else frames

    def _expulsion(self, seat: int, fault: Fault) -> Data:
        score = amount(self._result.seats[seat - 1].score, sign=True).replace("-", "\u2212")
        return {
            "caption": f"{self._names[seat]} is expelled ({fault.kind.replace('_', ' ')}).",
            "seat": seat,
            "ruling": "expulsion",
            "note": f"It forfeits the match. Its score is {score}, the worst still possible.",
            "reason": wordings()["rules"][fault.kind] if self._task.anonymous else fault.detail,
        }

    def _substitution(self, move: Move) -> Data:
        """The record has the kind of every slip, and the details of the first of each cause."""
        seat, slip, reason = move.ask.seat, move.slip, ""
        assert slip
        if not self._task.anonymous and (kept := self._result.seats[seat - 1].substitutions):
            alike = (x.detail for x in kept.examples if (x.move, x.kind) == (slip.move, slip.kind))
            reason = next(alike, "")
        caption = self._text(substitution(self._game, move, self._names[seat]))
        return {"caption": caption, "seat": seat, "ruling": "substitution", "reason": reason}

    def _drawn(self, frame: Frame) -> Data:
        show = {int(place): [*map(self._thing, things)] for place, things in frame.show.items()}
        seat = int(frame.seat) if frame.seat else None
        return {"caption": self._caption(str(frame.caption)), "seat": seat, "show": show}

    def _thing(self, thing: Thing) -> list[Any]:
        text = self._text
        if isinstance(thing, Cards):  # `match` would take twice as long
            faces = [None if card is None else text(str(card)) for card in thing.cards]
            return ["cards", faces, text(str(thing.label))]
        if isinstance(thing, Stack):
            return ["stack", float(thing.amount), text(str(thing.label))]
        if isinstance(thing, Text):
            return ["text", text(str(thing.text))]
        if isinstance(thing, Grid):
            cells = [[int(row), int(column)] for row, column in thing.marked]
            edges = [*map(self._row, thing.labels or ("", ""))]
            return ["grid", [*map(self._row, thing.rows)], cells, thing.style, edges]
        raise TypeError(f"{thing!r} is not Cards, a Grid, a Stack or Text")

    def _row(self, cells: Iterable[object]) -> str | list[str]:
        """A string has a character for each cell, which is much smaller and quicker to make."""
        if isinstance(cells, str) and cells.isprintable():
            return cells
        texts = ["" if cell is None else str(cell) for cell in cells]
        joined = "".join(texts)
        if len(joined) == len(texts) and all(texts) and joined.isprintable():
            return joined
        return [*map(self._text, texts)]

    def _hiding(self) -> Callable[[str], str]:
        """A plugin's game may let players say things, such as who they are. Ours do not."""
        labels = {
            name.lower(): who.label
            for seat, who in zip(self._result.seats, self._who, strict=True)
            for name in (seat.player, seat.name, *who.hidden)
            if name and len(name) > 2 and not who.detail
        }
        if not labels or type(self._game).__module__.startswith("cutcard."):
            return str
        labels |= {name.lower(): name for name in self._names.values()}  # these stay whole
        names = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
        pattern = re.compile(rf"(?i)(?<![^\W_])(?:{names})(?![^\W_])")
        return lambda text: pattern.sub(lambda found: labels.get(found[0].lower(), "?"), text)


def _json(data: object) -> str:
    """In ASCII, so that no server's idea of the encoding matters. orjson cannot escape the rest."""
    with contextlib.suppress(orjson.JSONEncodeError):
        if (text := orjson.dumps(data, option=orjson.OPT_NON_STR_KEYS)).isascii():
            return text.decode()
    return json.dumps(data, separators=(",", ":"))
