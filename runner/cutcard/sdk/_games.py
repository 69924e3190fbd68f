"""The base classes of the built-in games' players, and the views that they get."""

import importlib
import os
import re
from functools import cached_property
from typing import Any

from ._cards import CARDS, Card, Hand
from ._imports import standard_modules
from ._player import Message, Player, View, Viewer

_EVENTS_KEPT = 500  # several rounds' worth, so that trimming is rare
GAME_FILE = "cutcard-game-file"  # stands for the teacher's file in a game's name


class BlackjackView(View):
    """A Blackjack question's view. ``make_bet`` has no ``hand``, ``dealer`` or ``bet``."""

    chips: float  # not yet staked
    min_bet: int
    max_bet: int  # the largest legal bet now
    hand: Hand
    dealer: Card
    bet: int

    # Most players never look at the table, so it is built only on demand.
    _past: tuple[list[Message], int, list[int]]  # events, how many had come, and the other seats

    @property
    def table(self) -> dict[int, list[Hand]]:
        """Each other seat's visible hands in this round."""
        events, heard, others = self._past
        hands: dict[int, list[list[Card]]] = {}
        for event in _this_round(events[:heard]):
            if event["event"] == "notify_card":
                hands.setdefault(event["seat"], [[]])[event["hand"]].append(CARDS[event["card"]])
            elif event["event"] == "notify_action" and event["action"] == "split":
                hands[event["seat"]] = [[card] for card in hands[event["seat"]][0]]
        return {seat: [Hand(cards) for cards in hands.get(seat, [])] for seat in others}


def _this_round(events: list[Message]) -> list[Message]:
    for index in reversed(range(len(events))):
        if events[index]["event"] == "notify_new_round":
            return events[index:]
    return events


class _BlackjackViewer(Viewer):
    needs = frozenset({"notify_new_round", "notify_card", "notify_action"})

    def __init__(self, seat: int, seats: int) -> None:
        self._events: list[Message] = []
        self._others = [other for other in range(1, seats + 1) if other != seat]

    def follow(self, events: list[Message]) -> None:
        if len(self._events) > _EVENTS_KEPT:
            self._events = _this_round(self._events)  # a new list: old views keep the old one
        self._events += events

    def view(self, fields: Message) -> View:
        if "hand" in fields:
            fields["hand"] = Hand(map(CARDS.__getitem__, fields["hand"]))
            fields["dealer"] = CARDS[fields["dealer"]]
        fields["_past"] = self._events, len(self._events), self._others
        return BlackjackView(fields)


class BlackjackPlayer(Player):
    """A complete player that bets the minimum and stands. Override what you need."""

    _viewer = _BlackjackViewer

    def make_bet(self, view: BlackjackView) -> int:
        """A whole number from ``view.min_bet`` to ``view.max_bet``."""
        return view.min_bet

    def buy_insurance(self, view: BlackjackView) -> bool:
        """Pay half the bet to win 2 to 1 if the dealer has Blackjack?"""
        return False

    def do_surrender(self, view: BlackjackView) -> bool:
        """Give up the hand for half the bet?"""
        return False

    def do_split(self, view: BlackjackView) -> bool:
        """Play the pair as two hands, with a bet on each?"""
        return False

    def do_double(self, view: BlackjackView) -> bool:
        """Double the stake and take exactly one more card?"""
        return False

    def hit_me(self, view: BlackjackView) -> bool:
        """Take another card?"""
        return False

    def notify_shuffle(self) -> None:
        """The deck was shuffled: before a round, or during one if it ran out."""

    def notify_new_round(self, number: int) -> None:
        """A round begins. The first is number 1."""

    def notify_bet(self, bet: int, seat: int) -> None:
        """A seat placed its bet."""

    def notify_card(self, card: Card, seat: int, hand: int) -> None:
        """A card became public. The dealer is seat 0; ``hand`` is 1 for a second split hand."""

    def notify_action(self, action: str, seat: int) -> None:
        """A seat chose insure, surrender, split, double, hit or stand."""

    def notify_result(self, change: float, seat: int) -> None:
        """A seat won or lost chips."""


class HighLowPlayer(Player):
    """A complete player that passes and bids the minimum. Override what you need."""

    def make_move(self) -> bool:
        """True swaps your card with the face-up card; False passes."""
        return False

    def make_bid(self) -> int | None:
        """A whole number from ``rules["min_bid"]`` to ``rules["max_bid"]``, or None to quit."""
        return int(self.rules["min_bid"])

    def notify_shuffle(self) -> None:
        """The next round starts a fresh deck."""

    def notify_new_round(self, number: int) -> None:
        """A round begins. The first is number 1."""

    def receive_card(self, card: Card) -> None:
        """You were dealt this card. It is not called again after a swap."""

    def notify_dealer_card(self, card: Card) -> None:
        """This card lies face up at the start of the round."""

    def notify_pass_by(self, seat: int) -> None:
        """A seat kept its card."""

    def notify_swap(self, card: Card, seat: int) -> None:
        """A seat took the face-up card and gave up ``card``, which now lies face up."""

    def notify_bid(self, bid: int | None, seat: int) -> None:
        """A seat bid, or quit if ``bid`` is None."""

    def notify_card(self, card: Card, seat: int) -> None:
        """A seat that did not quit showed its card."""

    def notify_result(self, change: int, seat: int) -> None:
        """A seat won or lost chips."""


def register_python_games() -> None:
    """OpenSpiel knows its games that are written in Python only once they are imported."""
    importlib.import_module("open_spiel.python.games")


def _load_game(name: str, file: str | None) -> Any:
    pyspiel = importlib.import_module("pyspiel")
    if not set(re.findall(r"(\w+)\(", name)).issubset(pyspiel.registered_names()):
        register_python_games()
    if file is None:
        return pyspiel.load_game(name)
    with standard_modules():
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
        self._round: Message = {}  # the event that began it
        self._game: Any = None
        self._state: Any = None
        self._unapplied: list[list[int]] = []

    def follow(self, events: list[Message]) -> None:
        for event in events:
            if event["event"] == "notify_new_round":
                self._round, self._state, self._unapplied = event, None, []
            elif event["event"] == "notify_actions":
                self._unapplied.append(event["actions"])

    def state(self) -> Any:
        if self._round.get("game") is None:
            raise AttributeError("state")  # and View says which fields there are
        self._game = self._game or _load_game(self._round["game"], self._round.get("file"))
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

    @cached_property
    def state(self) -> Any:
        """A `pyspiel.State` of the player's own, in a game of perfect information."""
        return self._seat.state()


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
