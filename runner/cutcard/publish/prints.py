"""What the players of a live match print, each piece with the move at which it was printed."""

from collections import defaultdict, deque
from typing import NamedTuple

from cutcard.core import Ask, Move, Round
from cutcard.core.text import count, printable, shorten

_LINES_AT_ONCE, _LONGEST_LINE = 20, 500


class Printed(NamedTuple):
    seat: int
    lines: list[str]


class Prints:
    def __init__(self) -> None:
        self._at_moves: dict[int, deque[str]] = defaultdict(deque)  # by seat
        self._at_the_end: dict[int, str] = {}

    def overhear(self, seat: int, question: Ask | None, answer: object, text: str) -> None:
        """It hears of every question, so a seat's texts are in step with its moves."""
        if question:
            self._at_moves[seat].append(text)
        else:
            self._at_the_end[seat] = text

    def take(self, round: Round) -> dict[int, Printed]:
        """By the place of their moves among the steps. Any last words come after all the steps."""
        texts = {len(round.steps) + seat: (seat, text) for seat, text in self._at_the_end.items()}
        for index, step in enumerate(round.steps):
            if isinstance(step, Move) and (waiting := self._at_moves[step.ask.seat]):
                texts[index] = step.ask.seat, waiting.popleft()
        return {n: Printed(seat, _lines(text)) for n, (seat, text) in sorted(texts.items()) if text}


def _lines(text: str) -> list[str]:
    lines = [shorten(line, _LONGEST_LINE) for line in printable(text).splitlines()]
    if (earlier := len(lines) - _LINES_AT_ONCE) > 0:
        lines[:earlier] = [f"({count(earlier, 'line')} before these)"]
    return lines
