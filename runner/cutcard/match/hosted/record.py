"""What a hosted match leaves behind, and how that is shown.

An engine may depend on the clock, so a replay never runs it again. Instead, its messages are stored
among the answers, less the orders of its calls. A round may also end with a "log" and "calls".
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cutcard.core import Ask, Cards, Frame, Grid, Move, OneOf, Round, Stack, Tell, Text
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.picture import as_text, changed_cells
from cutcard.core.referee import read_moves
from cutcard.core.steps import Expel, Step
from cutcard.core.text import printable, shorten, walkover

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
        case ["call", seat, name, *_]:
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


def _speech(step: Tell | Move, names: Mapping[int, str]) -> tuple[int, str, str] | None:
    """Its seat, who spoke, and what was said."""
    if isinstance(step, Move):
        return None if is_plumbing(step) else (step.ask.seat, names[step.ask.seat], call_line(step))
    if step.name != "said":
        return None
    seat, is_answer, text = step.data.values()
    return seat, names[seat] if is_answer else f"To {names[seat]}", printable(repr(text))


def lines(round: Round, names: Mapping[int, str]) -> Iterator[str]:
    shown = {frame.step: frame for frame in _shown(round, names)}
    for index, step in enumerate(round.steps):
        if speech := _speech(step, names):
            yield ": ".join(speech[1:])
        elif isinstance(step, Move):
            continue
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
    spoken = [(n, *speech) for n, x in steps if (speech := _speech(x, names))]
    for index, seat, speaker, line in spoken[:_MOST_CALLS]:
        yield Frame(f"{speaker}: {shorten(line, 400)}", {seat: [Text(line)]}, seat, index)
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


def engine_strays(moves: bytes, again: bytes) -> bool:
    """Whether the engine did anything else in a second play, before any player had."""
    later, read = defaultdict[object, str](str), Counter[object]()
    for speaker, text in _speeches(again):
        later[speaker] += text
    for speaker, text in _speeches(moves):
        if not later[speaker].startswith(text, read[speaker]):
            return speaker[0]
        read[speaker] += len(text)
    return False


def _speeches(moves: bytes) -> Iterator[tuple[tuple[bool, int], str]]:
    """Each with whether it is the engine's, and its stream, since streams may interleave."""
    for entry in read_moves(moves):
        match entry:
            case ["said", {"seat": seat, "is_answer": is_answer, "text": text}]:
                # A number with a point is most often the time that is left.
                yield (not is_answer, seat), re.sub(r"\d+\.\d+", "", text)
            case ["call" | "show" | "end", *_]:
                yield (True, 0), repr(entry)
            case ["log", _]:
                pass
            case _:
                yield (False, 0), repr(entry)
