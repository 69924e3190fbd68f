"""A Connect Four position. The game and the players use this same module."""

COLUMNS, ROWS = 7, 6
EMPTY = "."

# Every line of four, as indexes into `Board.cells`.
LINES = [
    tuple((row + n * down) * COLUMNS + column + n * across for n in range(4))
    for down, across in [(0, 1), (1, 0), (1, 1), (1, -1)]
    for row in range(ROWS - 3 * down)
    for column in range(COLUMNS)
    if 0 <= column + 3 * across < COLUMNS
]
_LINES_THROUGH = [[line for line in LINES if cell in line] for cell in range(ROWS * COLUMNS)]


class Board:
    """It never changes: `play` gives a new one. X moves first."""

    def __init__(self, cells=EMPTY * ROWS * COLUMNS, winner=None):
        self.cells = cells  # row by row from the top, each X, O or EMPTY
        self.winner = winner

    @property
    def to_move(self):
        return "O" if self.cells.count(EMPTY) % 2 else "X"

    def legal(self):
        """The columns that have room, from 0 to 6. There are none once somebody has won."""
        return [] if self.winner else [n for n in range(COLUMNS) if self.cells[n] == EMPTY]

    def play(self, column):
        cell = self.cells[column::COLUMNS].rindex(EMPTY) * COLUMNS + column
        piece = self.to_move
        cells = self.cells[:cell] + piece + self.cells[cell + 1 :]
        lines = _LINES_THROUGH[cell]
        won = any(cells[a] == cells[b] == cells[c] == cells[d] for a, b, c, d in lines)
        return Board(cells, piece if won else None)

    def rows(self):
        return [self.cells[start : start + COLUMNS] for start in range(0, ROWS * COLUMNS, COLUMNS)]

    def drawing(self):
        return "\n".join(" ".join(row) for row in [*self.rows(), "0123456"])
