"""One of OpenSpiel's games for a replay: on its own board, or else as OpenSpiel prints it."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

from cutcard.core import Frame, Grid, Round, Stack, Tell, Text
from cutcard.core.picture import Rows, Thing, changed_cells
from cutcard.core.text import amount, walkover

_FEN = str.maketrans(
    dict(zip("KQRBNPkqrbnp", "♔♕♖♗♘♙♚♛♜♝♞♟", strict=True)) | {str(n): "." * n for n in range(1, 9)}
)
CHANCE = 0  # as a seat


@cache
def _labels(way: str, size: int) -> list[str]:
    letters = [chr(ord("a") + n) for n in range(size + 1)]
    ways: dict[str, Sequence[object]] = {
        "from 0": range(size),
        "from 1": range(1, size + 1),
        "down to 1": range(size, 0, -1),
        "letters": letters,
        "letters but i": [each for each in letters if each != "i"],
        "none": [],
    }
    return [str(each) for each in ways[way][:size]]


def _reader(row: str, cells: Mapping[int, Any]) -> Callable[[str], Rows]:
    """For a board with a letter in each cell: the pattern of its rows, and how to spell them."""
    return lambda text: [each.translate(cells) for each in re.findall(row, text)]


_plain = _reader(r"\S+", str.maketrans("xo", "XO"))
_othello = _reader(r"(?m)^\d ([-xo ]+) \d$", str.maketrans("xo-", "XO.", " "))
# With `string_rep: explicit`, a stone's letter also says which edges it is joined to.
_hex = _reader(r"\S.*", str.maketrans("xyzopqXYZOPQ", "XXXOOOXXXOOO", " "))
_breakthrough = _reader(r"(?m)^\S(.+)$", str.maketrans("bw", "♟♙"))
_go = _reader(r"(?m)^ ?\d+ ([+XO]+)$", str.maketrans("+", "."))
_chess = _reader(r"(\w+)(?:/| [wb] )", _FEN)


def _2048(text: str) -> Rows:
    rows = (re.findall(".{1,5}", line) for line in text.splitlines())  # a tile is five wide
    return [[tile.lstrip(" 0") for tile in row] for row in rows]


@dataclass(frozen=True)
class Board:
    """Its labels are those that the names of the game's actions use."""

    read: Callable[[str], Rows]
    style: str
    columns: str  # one of the ways of `_labels`
    rows: str
    pieces: Sequence[str] = ("X", "O")  # by seat
    slides: bool = False  # whether a move takes a piece from one cell to another
    counts: bool = False  # whether the seat with more pieces wins

    def count(self, grid: Grid) -> list[Stack]:
        pieces = self.pieces if self.counts else ()
        return [Stack(sum(row.count(each) for row in grid.rows), "discs") for each in pieces]

    def grid(self, text: str, before: Grid | None) -> Grid:
        """The last move is marked: where a piece was put, or where it slid from and to."""
        rows = self.read(text)
        marked = changed_cells(before.rows, rows) if before else []
        if before and not self.slides:  # leave out what was flipped or captured
            marked = [(y, x) for y, x in marked if before.rows[y][x] in ("", ".")]
        labels = (_labels(self.columns, len(rows[0])), _labels(self.rows, len(rows)))
        return Grid(rows, marked, self.style, labels)


BOARDS = {
    "tic_tac_toe": Board(_plain, "tiles", "from 0", "from 0"),
    "connect_four": Board(_plain, "discs", "from 0", "none"),
    "othello": Board(_othello, "felt", "letters", "from 1", counts=True),
    "hex": Board(_hex, "hexes", "letters", "from 1"),
    "go": Board(_go, "lines", "letters but i", "down to 1"),
    "breakthrough": Board(
        _breakthrough, "squares", "letters", "down to 1", ("♟", "♙"), slides=True
    ),
    # OpenSpiel's player 0 is Black, though White moves first.
    "chess": Board(_chess, "squares", "letters", "down to 1", ("♚", "♔"), slides=True),
    "2048": Board(_2048, "tiles", "from 1", "from 1", ()),
}


def picture(
    round: Round, names: Mapping[int, str], board: Board | None, expelled: Collection[int]
) -> Iterator[Frame]:
    grid: Grid | None = None
    show: dict[int, list[Thing]] = {}
    changes: dict[int, float] = {}
    ending = ""
    # What is played for seats that have all been expelled counts for nothing.
    end = max(round.cut_off.values(), default=0) if len(expelled) == len(names) else None
    for index, step in enumerate(round.steps[:end]):
        match step:
            case Tell("board", {"actions": actions, "text": text, "won": won}):
                seat = actions[0][0] if len(actions) == 1 else None
                if board:
                    # Chance adds a tile in 2048, but sets out every piece in Chess960.
                    is_marked = (seat == CHANCE) != bool(board.pieces)
                    grid = board.grid(text, grid if is_marked else None)
                tally = board.count(grid) if board and grid else []
                tally = tally or [Stack(each, "score") for each in won]
                show = {0: [grid or Text(f"{text.rstrip()}\n")]}
                show |= {n: [] if n in expelled else [x] for n, x in enumerate(tally, 1)}
                said = [f"{names[n]} plays {x}" if n else f"Chance: {x}" for n, x in actions]
                caption = "; ".join(said) or "The opening position"
                yield Frame(f"{caption}.", show, seat or None, index)
            case Tell("walkover", {"expelled": gone}):
                ending = walkover(gone, names)
            case Tell("notify_result", {"change": change}, int(seat)) if seat not in expelled:
                changes[seat] = change
    if changes:
        gains = {seat: f"gets {amount(change, sign=True)}" for seat, change in changes.items()}
        tags: dict[int, list[Thing]] = {n: [*show.get(n, ()), Text(x)] for n, x in gains.items()}
        verdict = "; ".join(f"{names[seat]} {words}" for seat, words in gains.items()) + "."
        if board and len(changes) == 2:
            leader = names[max(changes, key=changes.__getitem__)]
            verdict = "It is a draw." if changes[1] == changes[2] else f"{leader} wins."
        yield Frame(ending or verdict, tags)
