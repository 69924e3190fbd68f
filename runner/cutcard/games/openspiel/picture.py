"""One of OpenSpiel's games for a replay: on its own board, or else as OpenSpiel prints it."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from cutcard.core import Frame, Grid, Round, Tell, Text
from cutcard.core.text import amount, walkover

from .boards import Board

CHANCE = 0  # as a seat


def picture(round: Round, names: Mapping[int, str], board: Board | None) -> Iterator[Frame]:
    grid: Grid | None = None
    changes: dict[int, float] = {}
    ending = ""
    for index, step in enumerate(round.steps):
        match step:
            case Tell("board", {"actions": actions, "text": text}):
                seat = actions[0][0] if len(actions) == 1 else None
                if board:
                    # Chance adds a tile in 2048, but sets out every piece in Chess960.
                    is_marked = (seat == CHANCE) != bool(board.pieces)
                    grid = board.grid(text, grid if is_marked else None)
                shown = grid or Text(f"{text.rstrip()}\n")
                yield Frame(_moves(actions, names), {0: [shown]}, seat or None, index)
            case Tell("walkover", {"expelled": expelled}):
                ending = walkover(expelled, names)
            case Tell("notify_result", {"change": change}, int(seat)):
                changes[seat] = change
    if changes:
        gains = {seat: f"gets {amount(change, sign=True)}" for seat, change in changes.items()}
        tags = {seat: [Text(words)] for seat, words in gains.items()}
        plainly = "; ".join(f"{names[seat]} {words}" for seat, words in gains.items()) + "."
        is_a_duel = board and len(changes) == 2
        yield Frame(ending or (_verdict(changes, names) if is_a_duel else plainly), tags)


def _moves(actions: Sequence[tuple[int, str]], names: Mapping[int, str]) -> str:
    said = [f"{names[n]} plays {action}" if n else f"Chance: {action}" for n, action in actions]
    return "; ".join(said or ["The opening position"]) + "."


def _verdict(changes: Mapping[int, float], names: Mapping[int, str]) -> str:
    if changes[1] == changes[2]:
        return "It is a draw."
    return f"{names[max(changes, key=changes.__getitem__)]} wins."
