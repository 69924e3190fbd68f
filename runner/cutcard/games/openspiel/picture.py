"""One of OpenSpiel's games for a replay: on its own board, or else as OpenSpiel prints it."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cutcard.core import Frame, Grid, Round, Tell, Text
from cutcard.core.picture import changed_cells
from cutcard.core.text import amount, walkover

Rows = Sequence[Sequence[str]]
Labels = Callable[[int], Sequence[str]]  # from the number of columns, or of rows

_FEN = str.maketrans(
    dict(zip("KQRBNPkqrbnp", "♔♕♖♗♘♙♚♛♜♝♞♟", strict=True)) | {str(n): "." * n for n in range(1, 9)}
)
_PAWNS = str.maketrans("bw", "♟♙")
# With `string_rep: explicit`, a stone's letter also says which edges it is joined to.
_HEX_STONES = str.maketrans("xyzopqXYZOPQ", "XXXOOOXXXOOO", " ")
_TILE_WIDTH = 5
CHANCE = 0  # as a seat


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
