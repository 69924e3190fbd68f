"""What a replay draws, as data. All its text is shown as text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from .text import count, suggest, worded

STYLES = ("discs", "squares", "tiles", "hexes", "felt", "lines")
_EMPTY = (None, "", " ", ".")
_CHESS_LETTERS = str.maketrans("♔♕♖♗♘♙♚♛♜♝♞♟", "KQRBNPkqrbnp")  # which any console can print
Rows = Sequence[Sequence[str]]  # each cell is a short text; "", " " and "." are empty


@dataclass(frozen=True)
class Cards:
    cards: Sequence[str | None]  # such as "5D"; None is face down, and other text is its own face
    label: str = ""


@dataclass(frozen=True)
class Grid:
    rows: Rows
    marked: Sequence[tuple[int, int]] = ()  # rows and columns, from 0
    style: str = "discs"
    labels: tuple[Sequence[str], Sequence[str]] | None = None  # of columns, then of rows

    def __post_init__(self) -> None:
        # A copy, since the game may go on to change its board.
        rows = [row if isinstance(row, str) else list(row) for row in self.rows]
        object.__setattr__(self, "rows", rows)
        width = len(rows[0]) if rows else 0
        for number, row in enumerate(rows):
            if len(row) != width:
                raise ValueError(worded("grid_ragged", row=number, cells=len(row), first=width))
        if self.style not in STYLES:
            advice = suggest(str(self.style), STYLES)
            raise ValueError(f"a Grid has no style {self.style!r}; {advice}")
        if self.labels is None:
            return
        try:  # Either list may be empty, for a board that numbers only its columns or its rows.
            across, down = ([*map(str, () if each is None else each)] for each in self.labels)
        except (TypeError, ValueError):
            raise ValueError(worded("grid_labels")) from None
        for given, needed, what in [(across, width, "column"), (down, len(rows), "row")]:
            if given and len(given) != needed:
                mismatch = f"{count(needed, what)}, but {count(len(given), 'label')} for them"
                raise ValueError(f"a Grid has {mismatch}")
        object.__setattr__(self, "labels", (across, down))


@dataclass(frozen=True)
class Stack:
    amount: float
    label: str = ""


@dataclass(frozen=True)
class Text:
    text: str  # one line is a tag, and more are a block in a fixed width


Thing = Cards | Grid | Stack | Text


@dataclass(unsafe_hash=True)  # not frozen, because that triples the cost of making one
class Frame:
    """One moment of a round, which starts with an empty table."""

    caption: str
    show: Mapping[int, Sequence[Thing]] = field(default_factory=dict)  # by seat; 0 is the middle
    seat: int | None = None  # whose moment it is
    step: int | None = None  # the last of the round's steps that it shows; by default, all of them


def changed_cells(before: Rows, after: Rows) -> list[tuple[int, int]]:
    return [
        (y, x)
        for y, (old, new) in enumerate(zip(before, after, strict=False))
        if old != new
        for x, (was, now) in enumerate(zip(old, new, strict=False))
        if was != now
    ]


def as_text(thing: Thing) -> str:
    """For a terminal."""
    match thing:
        case Grid():
            return "\n".join(_grid_lines(thing))
        case Cards(cards, label):
            return " ".join([*(card or "??" for card in cards), label]).strip()
        case Stack(amount, label):
            return f"{label} {amount:g}".strip()
    return thing.text


def _grid_lines(grid: Grid) -> list[str]:
    """A marked cell is in brackets."""
    across, down = grid.labels or ((), ())
    rows = [["." if cell in _EMPTY else str(cell) for cell in row] for row in grid.rows]
    width = max((len(cell) for row in [*rows, across] for cell in row), default=0)
    if grid.style == "hexes":
        width += width % 2  # so that each row can start half a cell further in
    margin = max(map(len, down), default=0)
    marked = {(y, x) for y, x in grid.marked}
    lines = []
    for y, row in enumerate([*rows, across] if across else rows):
        cells = [
            f"[{cell:>{width}}]" if (y, x) in marked else f" {cell:>{width}} "
            for x, cell in enumerate(row)
        ]
        label = down[y] if y < len(down) else ""
        slant = " " * (y * (width + 2) // 2) if grid.style == "hexes" else ""
        lines.append(f"{slant}{label:>{margin}}{''.join(cells)}".rstrip().translate(_CHESS_LETTERS))
    return lines
