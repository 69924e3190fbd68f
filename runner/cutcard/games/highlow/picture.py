"""A round of HighLow for the web replay, which shows every card, and why a seat won."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping

from cutcard.core import Cards, Frame, Round, Stack, Tell, Text
from cutcard.core.picture import Thing
from cutcard.core.text import amount, outcome
from cutcard.sdk._cards import CARDS

from ..decks import card_name


class _Scene:
    def __init__(self, names: Mapping[int, str]) -> None:
        self._names = names
        self.cards: dict[int, str] = {}  # 0 has the one that lies face up
        self.beside: dict[int, list[Thing]] = defaultdict(list)
        self.bids: dict[int, int] = {}

    def things(self, seat: int) -> list[Thing]:
        return [Cards((self.cards[seat],), "" if seat else "face up"), *self.beside[seat]]

    def frame(self, step: int, seat: int, words: str, *more: Thing) -> Frame:
        self.beside[seat] += more
        show = {each: self.things(each) for each in (seat, 0) if each in self.cards}
        return Frame(f"{self._names[seat]} {words}.", show, seat, step)

    def showdown(self, step: int, pot: float) -> Frame:
        if not self.bids:
            return Frame("Everyone quit, so nobody pays.", step=step)
        low, *_, high = sorted(
            [*self.bids, *self.bids], key=lambda n: CARDS[self.cards[n]].card_value
        )
        self.beside[0].append(Stack(pot, "pot"))
        if low == high:
            self.beside[low].append(Text("the only bidder"))
            caption = f"{self._names[low]} alone bid, and takes the pot of {amount(pot)}."
        else:
            self.beside[low].append(Text("lowest"))
            self.beside[high].append(Text("highest"))
            caption = (
                f"Of the bidders, {self._names[high]} is highest and {self._names[low]} is lowest. "
                f"They share the pot of {amount(pot)}, which the others pay."
            )
        return Frame(caption, {n: self.things(n) for n in (0, low, high)}, step=step)


def picture(round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    scene, is_settled = _Scene(names), False
    results = [s.data for s in round.steps if isinstance(s, Tell) and s.name == "notify_result"]
    for index, step in enumerate(round.steps):
        match step:
            case Tell("notify_shuffle"):
                yield Frame("The deck is shuffled.", step=index)
            case Tell("receive_card", {"card": card}, int(seat)):
                starts = [] if scene.cards else [Text("starts")]
                scene.cards[seat] = card
                words = f"{'starts, and ' if starts else ''}is dealt {card_name(card)}"
                yield scene.frame(index, seat, words, *starts)
            case Tell("notify_dealer_card", {"card": card}):
                scene.cards[0] = card
                yield Frame(
                    f"{card_name(card).capitalize()} lies face up.",
                    {0: scene.things(0)},
                    step=index,
                )
            case Tell("notify_pass_by", {"seat": seat}):
                yield scene.frame(index, seat, "keeps its card")
            case Tell("notify_swap", {"card": card, "seat": seat}):
                scene.cards[seat], scene.cards[0] = scene.cards[0], card
                words = f"swaps {card_name(card)} for {card_name(scene.cards[seat])}"
                yield scene.frame(index, seat, words, Text("swapped"))
            case Tell("notify_bid", {"bid": None, "seat": seat}):
                yield scene.frame(index, seat, "quits", Text("quit"))
            case Tell("notify_bid", {"bid": bid, "seat": seat}):
                scene.bids[seat] = bid
                yield scene.frame(index, seat, f"bids {amount(bid)}", Stack(bid, "bid"))
            case Tell("notify_result", {"change": change, "seat": seat}):
                if not is_settled:
                    is_settled = True
                    yield scene.showdown(index, sum(max(each["change"], 0) for each in results))
                yield scene.frame(index, seat, outcome(change), Text(outcome(change)))
