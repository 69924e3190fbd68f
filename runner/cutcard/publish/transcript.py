"""A match as text: whole, or as one seat saw it."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from cutcard.core import Frame, Game, Grid, Move, Round, Tell
from cutcard.core.faults import Fault
from cutcard.core.picture import as_text
from cutcard.core.referee import new_table
from cutcard.core.text import amount, count, describe_step, moves_in, printable
from cutcard.match.hosted.game import HostedGame
from cutcard.match.hosted.record import ANYTHING, call_line, is_plumbing
from cutcard.match.kinds import kind_of
from cutcard.match.result import MatchResult
from cutcard.match.spec import Terms

from .prints import Printed
from .rulings import substitution, when, with_rulings
from .tables import layout


def labels(ids: Sequence[str]) -> dict[int, str]:
    """A short name for each seat. Copies of one opponent get their seat's number."""
    short = [id_.rpartition(":")[2] for id_ in ids]
    return {
        seat: f"{name} #{seat}" if short.count(name) > 1 else name
        for seat, name in enumerate(short, 1)
    }


class Transcript:
    def __init__(self, game: Game, terms: Terms, ids: Sequence[str], boards: bool = False) -> None:
        self._game = game
        self._boards = boards and not kind_of(game).narrates_boards
        self._table = new_table(game, terms.setup, deal="")
        self._names = labels(ids)

    def opening(self) -> Iterator[str]:
        table = self._table
        purse = f", {amount(table.chips)} {self._game.unit} each" if table.chips else ""
        yield f"{self._game.name}: {count(table.rounds, 'round')}{purse}"
        pieces = dict(enumerate(self._game.seat_pieces if self._boards else (), 1))
        for seat, name in self._names.items():
            piece = f", as {as_text(Grid([[pieces[seat]]])).strip()}" if seat in pieces else ""
            yield f"  seat {seat}: {name}{piece}"

    def round(self, round: Round, printed: Mapping[int, Printed]) -> Iterator[str]:
        if round.steps or printed:
            yield from ("", f"Round {round.number}" if round.number else "Before play")
            tell = self._move_by_move if self._boards else self._narrated
            yield from (f"  {printable(line)}" for line in tell(round, printed))
        yield from self.expulsions(round)

    def _narrated(self, round: Round, printed: Mapping[int, Printed]) -> Iterator[str]:
        """A print follows its move, unless the game tells the round as one story."""
        steps, told = round.steps, 0
        is_stepwise = type(self._game).narrate in (Game.narrate, HostedGame.narrate)
        for index, each in [*printed.items(), (len(steps), None)]:
            if part := steps[told : index + 1 if is_stepwise else None]:
                yield from self._game.narrate(self._table, replace(round, steps=part), self._names)
                told += len(part)
            if each:
                is_told = index >= len(steps) or is_stepwise
                yield from self._quoted(each, "printed" if is_told else describe_step(steps[index]))
        for step in steps:
            if isinstance(step, Move) and step.slip:
                yield substitution(self._game, step, self._names[step.ask.seat])

    def _quoted(self, printed: Printed, doing: str) -> list[str]:
        return [f"  {self._names[printed.seat]}: {doing}", *(f"    | {x}" for x in printed.lines)]

    def _move_by_move(self, round: Round, printed: Mapping[int, Printed]) -> Iterator[str]:
        """Each frame's caption, and the middle of the table whenever that changes."""
        last: list[str] = []
        self._table.expelled.update(round.expelled)
        frames = self._game.picture(self._table, round, self._names)
        for each in with_rulings(round, frames, printed):
            if isinstance(each, Frame):
                yield each.caption
                middle = [line for x in each.show.get(0, ()) for line in as_text(x).splitlines()]
                if middle and middle != last:
                    yield from (f"  {line}" for line in middle)
                    last = middle
            elif isinstance(each, Printed):
                yield from self._quoted(each, "printed")
            elif isinstance(each, Move) and each.slip:
                yield substitution(self._game, each, self._names[each.ask.seat])

    def expulsions(self, round: Round, in_full: bool = True) -> Iterator[str]:
        for seat, fault in round.expelled.items():
            yield f"  {self._names[seat]} is expelled {_moment(fault)}:"
            yield textwrap.indent(fault.detail if in_full else fault.cause, "      ")

    def closing(self, result: MatchResult) -> Iterator[str]:
        titles = ["Seat", "Player", "Name", self._game.unit.capitalize(), "Score", ""]
        rows = []
        for number, seat in sorted(enumerate(result.seats, 1), key=lambda each: -each[1].score):
            remark = ""
            if seat.fault:
                remark = f"expelled {_moment(seat.fault)}"
            elif not seat.counts:
                remark = "does not count"
            elif seat.substitutions:
                remark = f"{moves_in([seat.substitutions])} substituted"
            balance, score = amount(self._table.chips + seat.score), amount(seat.score, sign=True)
            rows.append([str(number), self._names[number], seat.name or "", balance, score, remark])
        yield layout(titles, rows, "table", numeric=(0, 3, 4))


def steps_seen(round: Round, seat: int) -> list[Tell | Move]:
    """What a seat was told and asked in a round, up to the question that expelled it."""
    steps = round.steps[: round.cut_off[seat] + 1] if seat in round.cut_off else round.steps
    steps = [step for step in steps if not is_plumbing(step)]
    return [s for s in steps if (s.reaches(seat) if isinstance(s, Tell) else s.ask.seat == seat)]


def describe_seen(step: Tell | Move) -> str:
    if isinstance(step, Move) and step.ask.legal is ANYTHING:
        return f"asked {call_line(step)}"
    return f"{'told ' if isinstance(step, Tell) else 'asked'} {describe_step(step)}"


def as_seen(round: Round, seat: int) -> Iterator[str]:
    """A round in the protocol's own words, with nothing that the seat was not entitled to."""
    steps = steps_seen(round, seat)
    if steps:
        yield f"Round {round.number}"
    for step in steps:
        yield f"  {describe_seen(step)}"
    if fault := round.expelled.get(seat):
        yield f"  expelled ({fault.kind}):"
        yield textwrap.indent(fault.detail, "      ")


def _moment(fault: Fault) -> str:
    return f"{when(fault)} ({fault.kind})"
