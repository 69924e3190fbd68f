"""All that depends on a game's kind: how its players are prepared, seated and recorded.

No other module asks whether a game is hosted. A new kind is a subclass of `Kind`, and a line in
`kind_of`. If its players speak in a new way, it is also a line in `new_seat`.
"""

import contextlib
import inspect
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from cutcard.core import Game, Move, Play, Table, Tell
from cutcard.core.faults import Fault, Reason
from cutcard.core.game import base_classes
from cutcard.core.text import GameError
from cutcard.sdk import Player

from .hosted.game import HostedGame, listed, play_rounds, programs_of
from .hosted.program import Program
from .hosted.recorder import Recorder, recorded_calls
from .hosted.seats import ProgramSeat, PythonSeat
from .live import LiveMatch
from .seat import ProcessSeat

Seen = Sequence[tuple[int, Sequence[Tell | Move]]]  # each round's number and steps
_COME_BACK_PLAIN = (list, dict, set, frozenset, str, bytes, int, float)


def kind_of(game: Game) -> "Kind":
    return Hosted(game) if isinstance(game, HostedGame) else Kind(game)


def new_seat(number: int, match: LiveMatch) -> ProcessSeat:
    """It goes by how the program was prepared, since an appeal seats it without its game."""
    program = match.spec.seats[number - 1].program
    if program.hosted:
        return (PythonSeat if program.python else ProgramSeat)(number, match)
    return ProcessSeat(number, match)


class Kind:
    """The plain kind: a generator, whose players speak cutcard's own protocol."""

    has_base_class = True  # which its players extend
    # If so, the referee can answer at random, play a safe move, and ask a person.
    knows_legal_answers = True
    narrates_boards = False  # whether `narrate` gives the boards that `picture` does
    ends_at_an_expulsion = False  # and so needs `worst`, and has `walkover`

    def __init__(self, game: Game) -> None:
        self.game = game
        self.programs: list[Program] = programs_of(game)  # one of which each player must be

    def flaws(self) -> Iterator[str]:
        """What is wrong with the game, beyond what is checked for every kind."""
        if isinstance(self.game.entry, list | tuple):
            yield "only a hosted game's `entry` may be a list"

    def questions(self, files: Mapping[str, bytes]) -> set[str]:
        """Every name that could be one of its questions, given its plugin's and handout's files."""
        methods = (inspect.getmembers(x, inspect.isfunction) for x in base_classes(self.game))
        return {name for each in methods for name, _ in each if name[0] != "_"} - {*dir(Player)}

    def why_no_luck(self) -> str | None:
        return None if self.game.measures_luck else f"{self.game.name} does not measure luck"

    @contextlib.contextmanager
    def live(self, table: Table, match: LiveMatch) -> Iterator[Play]:
        """A match's steps. Whatever a replay needs besides the answers goes into `match.moves`."""
        yield self.game.play(table)

    def replayed(self, table: Table, moves: Iterator[Any]) -> Play:
        """The same steps again. The seats take their answers from the same `moves`."""
        return self.game.play(table)

    def leading_to(self, fault: Fault, seat: int, moves: bytes, seen: Seen) -> Seen:
        """What to send a player so that its fault recurs. `seen` is what a replay shows of that."""
        return seen


class Hosted(Kind):
    """A course's own engine calls the players, and judges their answers."""

    game: HostedGame
    has_base_class = False
    knows_legal_answers = False
    narrates_boards = ends_at_an_expulsion = True

    def flaws(self) -> Iterator[str]:
        game = self.game
        if isinstance(game.entry, list | tuple) and not 0 < len(self.programs) == len(game.entry):
            yield "`entry` must be a path, or a list of cutcard.hosting.Program"
        if any(not each.command for each in self.programs):
            yield "each Program needs a command"
        if any(isinstance(each, type) for each in game.builtins.values()):
            yield "the `builtins` of a hosted game must be the paths of files or folders"
        for name, base in [("returns", object), ("illegal", BaseException)]:
            classes = listed(getattr(game, name))
            if not all(isinstance(each, type) and issubclass(each, base) for each in classes):
                yield f"`{name}` must be a list of {'classes' if base is object else 'exceptions'}"
        for each in listed(game.returns):
            is_enum = hasattr(each, "__members__")
            if isinstance(each, type) and issubclass(each, _COME_BACK_PLAIN) and not is_enum:
                yield f"`returns` cannot have {each.__name__}, which extends a built-in type"
        if game.walkover not in (None, True, False):
            yield "`walkover` must be True or False"
        if not all(isinstance(each, int | float) for each in (game.worst, game.best)):
            yield "`worst` and `best` must be numbers"
        elif game.worst > game.best and game.max_seats > 1:
            yield "`worst` must not be above `best`"

    def questions(self, files: Mapping[str, bytes]) -> set[str]:
        if self.programs:
            return {"run", "read_line"}
        # An engine declares nothing, but whatever it calls must be named in its source.
        sources = b"\n".join(data for name, data in files.items() if name.endswith(".py"))
        names = r"(?:def |class |[.:\"'])([A-Za-z_]\w*)"
        return set(re.findall(names, sources.decode(errors="replace")))

    def why_no_luck(self) -> str:
        return f"{self.game.name} is hosted, so cutcard cannot see what its engine leaves to luck"

    @contextlib.contextmanager
    def live(self, table: Table, match: LiveMatch) -> Iterator[Play]:
        recorder = Recorder(match)
        try:
            with contextlib.closing(recorder.engine):
                yield play_rounds(self.game, table, recorder.entries(table))
        except GameError as error:
            recorder.look_into(error)
            raise

    def replayed(self, table: Table, moves: Iterator[Any]) -> Play:
        return play_rounds(self.game, table, moves)

    def leading_to(self, fault: Fault, seat: int, moves: bytes, seen: Seen) -> Seen:
        """No call shows a fault that the engine found, when it refused a move."""
        calls = [Move(call, None, False) for call in recorded_calls(moves, seat)]
        return [(fault.round, calls)] if calls and fault.reason != Reason.REFUSED else []
