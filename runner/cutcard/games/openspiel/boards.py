"""The boards of OpenSpiel's best-known games, read from the text of a state."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from cutcard.core import Grid
from cutcard.core.picture import changed_cells

Rows = Sequence[Sequence[str]]
Labels = Callable[[int], Sequence[str]]  # from the number of columns, or of rows

_FEN = str.maketrans(
    dict(zip("KQRBNPkqrbnp", "♔♕♖♗♘♙♚♛♜♝♞♟", strict=True)) | {str(n): "." * n for n in range(1, 9)}
)
_PAWNS = str.maketrans("bw", "♟♙")
# With `string_rep: explicit`, a stone's letter also says which edges it is joined to.
_HEX_STONES = str.maketrans("xyzopqXYZOPQ", "XXXOOOXXXOOO", " ")
_TILE_WIDTH = 5


def _from_0(size: int) -> list[str]:
    return [str(n) for n in range(size)]


def _from_1(size: int) -> list[str]:
    return [str(n + 1) for n in range(size)]


def _down_to_1(size: int) -> list[str]:
    return _from_1(size)[::-1]


def _letters(size: int) -> list[str]:
    return [chr(ord("a") + n) for n in range(size)]


def _letters_but_i(size: int) -> list[str]:
    return [each for each in _letters(size + 1) if each != "i"][:size]


def _none(size: int) -> list[str]:
    return []


def _plain(text: str) -> Rows:
    return text.upper().split()


def _othello(text: str) -> Rows:
    rows = re.findall(r"(?m)^\d ([-xo ]+) \d$", text)
    return [row.upper().replace(" ", "").replace("-", ".") for row in rows]


def _hex(text: str) -> Rows:
    return text.translate(_HEX_STONES).split()


def _breakthrough(text: str) -> Rows:
    return [line[1:].translate(_PAWNS) for line in text.rstrip().split("\n")[:-1]]


def _go(text: str) -> Rows:
    return [row.replace("+", ".") for row in re.findall(r"(?m)^ ?\d+ ([+XO]+)$", text)]


def _chess(text: str) -> Rows:
    return text.split()[0].translate(_FEN).split("/")


def _2048(text: str) -> Rows:
    return [
        [line[n : n + _TILE_WIDTH].lstrip(" 0") for n in range(0, len(line), _TILE_WIDTH)]
        for line in text.splitlines()
    ]


@dataclass(frozen=True)
class Board:
    """Its labels are those that the names of the game's actions use."""

    read: Callable[[str], Rows]
    style: str
    columns: Labels
    rows: Labels
    pieces: Sequence[str] = ("X", "O")  # by seat
    slides: bool = False  # whether a move takes a piece from one cell to another

    def grid(self, text: str, before: Grid | None) -> Grid:
        """The last move is marked: where a piece was put, or where it slid from and to."""
        rows = self.read(text)
        marked = changed_cells(before.rows, rows) if before else []
        if before and not self.slides:  # leave out what was flipped or captured
            marked = [(y, x) for y, x in marked if before.rows[y][x] in ("", ".")]
        labels = (self.columns(len(rows[0])), self.rows(len(rows)))
        return Grid(rows, marked, self.style, labels)


BOARDS = {
    "tic_tac_toe": Board(_plain, "tiles", _from_0, _from_0),
    "connect_four": Board(_plain, "discs", _from_0, _none),
    "othello": Board(_othello, "felt", _letters, _from_1),
    "hex": Board(_hex, "hexes", _letters, _from_1),
    "go": Board(_go, "lines", _letters_but_i, _down_to_1),
    "breakthrough": Board(_breakthrough, "squares", _letters, _down_to_1, ("♟", "♙"), slides=True),
    # OpenSpiel's player 0 is Black, though White moves first.
    "chess": Board(_chess, "squares", _letters, _down_to_1, ("♚", "♔"), slides=True),
    "2048": Board(_2048, "tiles", _from_1, _from_1, ()),
}
