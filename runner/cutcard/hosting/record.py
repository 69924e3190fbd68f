"""What a hosted match leaves behind, and how that is shown.

An engine may depend on the clock, so a replay never runs it again. Instead, what it did is stored
among the answers, each as a list whose first item says what it is.
"""

from __future__ import annotations

from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import Any

from cutcard.core import Ask, Cards, Frame, Grid, Move, OneOf, Round, Stack, Table, Tell, Text
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.picture import Thing
from cutcard.core.steps import Expel, Step

from .values import preview

Steps = Generator[Step, Any, Sequence[float] | None]  # a round; it gives the scores, if it ends
_THINGS = {kind.__name__: kind for kind in (Cards, Grid, Stack, Text)}
_MOST_LINES = 2000  # of calls, in one frame


class _Anything(OneOf):
    """It is the engine that judges an answer."""

    def allows(self, answer: object) -> bool:
        return True

    def meaning(self, answer: object) -> object:
        return answer


ANYTHING = _Anything()


def step_of(noted: Sequence[Any]) -> Step:
    match noted:
        case ["call", seat, name]:
            return Ask(seat, name, {}, ANYTHING, None)
        case ["expel", seat, kind, reason, facts]:
            return Expel(seat, PlayerError(FaultKind(kind), Reason(reason), **facts))
    return Tell(noted[0], noted[1], to=())  # for a spectator alone


def replayed(notes: Iterator[Any], table: Table) -> Steps:
    for noted in notes:
        if noted[0] == "end":
            return noted[1]  # type: ignore[no-any-return]
        yield step_of(noted)
    return None


def is_plumbing(step: Tell | Move) -> bool:
    """An import, a look at an attribute or the like, that went well."""
    if not isinstance(step, Move) or step.ask.legal is not ANYTHING or step.forced:
        return False
    return step.ask.name.startswith(("__", "import "))


def call_line(move: Move) -> str:
    answer = "no answer" if move.answer is None else preview(move.answer)
    return f"{move.ask.name} -> {answer}"


def lines(round: Round, names: Mapping[int, str]) -> Iterator[str]:
    for step in round.steps:
        if isinstance(step, Move):
            yield from _call_lines(step, names)
        elif step.name == "show":
            yield from filter(None, [step.data["caption"]])
            for thing in _things(step):
                yield from (f"  {line}" for line in _as_text(thing).splitlines())
        elif step.name == "log":
            yield "The engine printed:"
            yield from (f"  | {line}" for line in step.data["text"].splitlines())


def frames(round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    """The engine's log is left out, since a report is published."""
    shown = [(n, x) for n, x in enumerate(round.steps) if isinstance(x, Tell) and x.name == "show"]
    for index, step in shown:
        yield Frame(step.data["caption"], {0: _things(step)}, step=index)
    moves = [step for step in round.steps if isinstance(step, Move)]
    if not shown and (calls := [line for move in moves for line in _call_lines(move, names)]):
        yield Frame(f"Round {round.number}", {0: [Text("\n".join([*calls[:_MOST_LINES], ""]))]})


def _call_lines(move: Move, names: Mapping[int, str]) -> list[str]:
    return [] if is_plumbing(move) else [f"{names[move.ask.seat]}: {call_line(move)}"]


def _things(step: Tell) -> list[Thing]:
    return [_THINGS[kind](**fields) for kind, fields in step.data["things"]]


def _as_text(thing: Thing) -> str:
    match thing:
        case Grid(rows):
            return "\n".join(" ".join(cell or "." for cell in row) for row in rows)
        case Cards(cards, label):
            return " ".join([label, *(card or "??" for card in cards)]).strip()
        case Stack(amount, label):
            return f"{label} {amount:g}".strip()
    return thing.text
