"""What a hosted match leaves behind, and how that is shown.

An engine may depend on the clock, so a replay never runs it again. Instead, its messages are stored
among the answers, less the orders of its calls. A round may also end with a "log" and "calls".
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cutcard.core import Ask, Cards, Frame, Grid, Move, OneOf, Round, Stack, Tell, Text
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.picture import as_text, changed_cells
from cutcard.core.steps import Expel, Step
from cutcard.core.text import walkover

from .answers import preview

_THINGS = {kind.__name__: kind for kind in (Cards, Grid, Stack, Text)}
_MOST_CALLS = 2000  # that get a frame each, in a round


class _Anything(OneOf):
    """It is the engine that judges an answer."""

    def allows(self, answer: object) -> bool:
        return True

    def meaning(self, answer: object) -> object:
        return answer


ANYTHING = _Anything()


def step_of(entry: Sequence[Any]) -> Step:
    match entry:
        case ["call", seat, name]:
            return Ask(seat, name, {}, ANYTHING, None)
        case ["expel", seat, kind, reason, facts]:
            return Expel(seat, PlayerError(FaultKind(kind), Reason(reason), **facts))
    return Tell(entry[0], entry[1], to=())  # for a spectator alone


def is_plumbing(step: Tell | Move) -> bool:
    """An import, a look at an attribute or the like, that went well."""
    if not isinstance(step, Move) or step.ask.legal is not ANYTHING or step.forced:
        return False
    return step.ask.name.startswith(("__", "import "))


def call_line(move: Move) -> str:
    answer = "no answer" if move.answer is None else preview(move.answer)
    return f"{move.ask.name} -> {answer}"


def lines(round: Round, names: Mapping[int, str]) -> Iterator[str]:
    shown = {frame.step: frame for frame in _shown(round, names)}
    for index, step in enumerate(round.steps):
        if isinstance(step, Move):
            if not is_plumbing(step):
                yield f"{names[step.ask.seat]}: {call_line(step)}"
        elif step.name == "show":
            yield from filter(None, [step.data["caption"]])
            for thing in shown[index].show[0]:
                yield from (f"  {line}" for line in as_text(thing).splitlines())
        elif step.name == "log":
            yield "The engine printed:"
            yield from (f"  | {line}" for line in step.data["text"].splitlines())
        elif step.name == "walkover":
            yield walkover(step.data["expelled"], names, step.data["counts"])


def frames(round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    """The engine's log is left out, since a report is published."""
    yield from (shown := list(_shown(round, names)))
    steps = enumerate(() if shown else round.steps)  # for an engine that shows nothing
    calls = [(n, x) for n, x in steps if isinstance(x, Move) and not is_plumbing(x)]
    for index, move in calls[:_MOST_CALLS]:
        seat, line = move.ask.seat, call_line(move)
        yield Frame(f"{names[seat]}: {line}", {seat: [Text(line)]}, seat, index)
    for step in round.steps[-1:]:
        if isinstance(step, Tell) and step.name == "walkover":
            yield Frame(walkover(step.data["expelled"], names, step.data["counts"]))


def _shown(round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    """What `table.show` was given, with whose move led to it and what that changed."""
    movers: dict[int, str] = {}  # each one's last answer
    board: Grid | None = None
    plain_caption = "The opening position."
    for index, step in enumerate(round.steps):
        if isinstance(step, Move):
            # Making a player's object is no choice, and nor is telling it something.
            is_idle = step.answer in ("null", '""') or str(step.answer).startswith('["object"')
            if not is_plumbing(step) and not is_idle:
                movers[step.ask.seat] = str(step.answer)
        elif step.name == "show":
            seat = next(iter(movers)) if len(movers) == 1 else None
            things = [_THINGS[kind](**fields) for kind, fields in step.data["things"]]
            if isinstance(latest := things[0], Grid):
                if board and not latest.marked:
                    things[0] = replace(latest, marked=changed_cells(board.rows, latest.rows))
                board = latest
            caption = f"{names[seat]} plays {preview(movers[seat])}." if seat else plain_caption
            yield Frame(step.data["caption"] or caption, {0: things}, seat, index)
            movers, plain_caption = {}, "The game goes on."
