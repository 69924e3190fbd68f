"""The base class of players of OpenSpiel's games. It imports OpenSpiel only on demand."""

import importlib
import os
import re
from typing import Any

from ._player import Message, Player, View, Viewer

GAME_FILE = "cutcard-game-file"  # stands for the teacher's file in a game's name


def register_python_games() -> None:
    """OpenSpiel knows its games that are written in Python only once they are imported."""
    importlib.import_module("open_spiel.python.games")


def _load_game(name: str, file: str | None) -> Any:
    pyspiel = importlib.import_module("pyspiel")
    if not set(re.findall(r"(\w+)\(", name)).issubset(pyspiel.registered_names()):
        register_python_games()
    if file is None:
        return pyspiel.load_game(name)
    import tempfile

    with tempfile.TemporaryDirectory() as folder:
        path = os.path.join(folder, GAME_FILE)
        with open(path, "w", encoding="utf-8") as copy:
            copy.write(file)
        return pyspiel.load_game(name.replace(GAME_FILE, path))


class _OpenSpielViewer(Viewer):
    """Rebuilds the state from the actions so far, which come only where they are all public."""

    needs = frozenset({"notify_new_round", "notify_actions"})

    def __init__(self, seat: int, seats: int) -> None:
        self._name: str | None = None
        self._file: str | None = None
        self._game: Any = None
        self._state: Any = None
        self._unapplied: list[list[int]] = []

    def follow(self, events: list[Message]) -> None:
        for event in events:
            if event["event"] == "notify_new_round":
                self._name, self._state, self._unapplied = event["game"], None, []
                self._file = event.get("file")
            elif event["event"] == "notify_actions":
                self._unapplied.append(event["actions"])

    def state(self) -> Any:
        if self._name is None:
            raise AttributeError("state")  # and View says which fields there are
        self._game = self._game or _load_game(self._name, self._file)
        self._state = self._state or self._game.new_initial_state()
        for actions in self._unapplied:
            if self._state.is_simultaneous_node():
                self._state.apply_actions(actions)
            else:
                self._state.apply_action(*actions)
        self._unapplied = []
        return self._state.clone()

    def view(self, fields: Message) -> View:
        fields["_seat"] = self
        return OpenSpielView(fields)


class OpenSpielView(View):
    legal_actions: list[int]
    information_state: str | None  # where the game has it as text
    observation: str | None

    _seat: _OpenSpielViewer

    @property
    def state(self) -> Any:
        """A `pyspiel.State` of the player's own, in a game of perfect information."""
        if "state" not in self.__dict__:
            self.__dict__["state"] = self._seat.state()
        return self.__dict__["state"]


class OpenSpielPlayer(Player):
    """A complete player that takes the first legal action. OpenSpiel's player is `seat - 1`."""

    _viewer = _OpenSpielViewer

    def step(self, view: OpenSpielView) -> int:
        """One of ``view.legal_actions``."""
        return view.legal_actions[0]

    def notify_new_round(self, number: int) -> None:
        """A game begins. The first is number 1."""

    def notify_actions(self, actions: list[int]) -> None:
        """In a game of perfect information, one seat's or chance's action, or every seat's."""

    def notify_result(self, change: float) -> None:
        """The game is over, and this is what it gave this seat."""
