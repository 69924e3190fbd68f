"""A round of HighLow for a spectator, who sees every card: as lines, and as frames."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from cutcard.core import Cards, Frame, Round, Stack, Table, Tell, Text
from cutcard.core.picture import Thing
from cutcard.core.text import amount, outcome, worded
from cutcard.games.decks import card_name
from cutcard.sdk._cards import CARDS


def narrate(table: Table, round: Round, names: Mapping[int, str]) -> Iterator[str]:
    stories: dict[int, str] = {}
    shown: dict[int, int] = {}
    changes: dict[int, int] = {}
    face_up = ""
    for step in round.steps:
        match step:
            case Tell("notify_shuffle"):
                yield "The deck is shuffled."
            case Tell("receive_card", {"card": card}, int(seat)):
                stories[seat] = f"is dealt {card}"
            case Tell("notify_dealer_card", {"card": face_up}):
                yield f"{face_up} lies face up."
            case Tell("notify_pass_by", {"seat": seat}):
                stories[seat] += ", keeps it"
            case Tell("notify_swap", {"card": card, "seat": seat}):
                stories[seat] += f", swaps it for {face_up}"
                face_up = card
            case Tell("notify_bid", {"bid": bid, "seat": seat}):
                stories[seat] += ", quits" if bid is None else f", bids {bid}"
            case Tell("notify_card", {"card": card, "seat": seat}):
                shown[seat] = CARDS[card].card_value
            case Tell("notify_result", {"change": change, "seat": seat}):
                changes[seat] = change

    verdicts = {}
    if shown:
        verdicts[min(shown, key=shown.__getitem__)] = "lowest"
        verdicts[max(shown, key=shown.__getitem__)] = "highest" if len(shown) > 1 else "alone"
    name_width = max(map(len, names.values()))
    for seat, story in stories.items():
        change, chips = amount(changes[seat], sign=True), amount(table.chips + round.scores[seat])
        name = names[seat].ljust(name_width)
        yield f"{name}  {story:38} {verdicts.get(seat, ''):7} {change:>4}  ({chips})"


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

    def ranking(self) -> list[int]:
        """The bidders, from the lowest card up."""
        return sorted(self.bids, key=lambda seat: CARDS[self.cards[seat]].card_value)

    def showdown(self, step: int, pot: float) -> Iterator[Frame]:
        if not (ranking := self.ranking()):
            yield Frame("Everyone quit, so nobody pays.", step=step)
            return
        low, high = ranking[0], ranking[-1]
        for under, over in dict.fromkeys([(*ranking[:2],), (*ranking[-2:],)] * (low != high)):
            if self.cards[under][0] == self.cards[over][0]:
                higher, lower = self._card(over).capitalize(), self._card(under)
                yield Frame(worded("suits_settle", higher=higher, lower=lower), step=step)
        self.beside[0].append(Stack(pot, "pot"))
        if low == high:
            self.beside[low].append(Text("the only bidder"))
            caption = f"{self._names[low]} alone bid, and takes the pot of {amount(pot)}."
        else:
            self.beside[low].append(Text("lowest"))
            self.beside[high].append(Text("highest"))
            winners = {"high": self._names[high], "low": self._names[low]}
            caption = worded("pot_shared", **winners, pot=amount(pot))
        yield Frame(caption, {n: self.things(n) for n in (0, low, high)}, step=step)

    def why(self, seat: int, pot: int) -> str:
        if not (ranking := self.ranking()):
            return "everyone quit"
        low, high = ranking[0], ranking[-1]
        if seat not in self.bids:
            return "that is the cost of quitting"
        if low == high:
            return "it takes the whole pot"
        if seat not in (low, high):
            between = f"{self._card(seat)} lies between {self._card(low)} and {self._card(high)}"
            return f"{between}, so its bid goes into the pot"
        own, both = self.bids[seat], self.bids[low] + self.bids[high]
        rounded = f", rounded {'down' if seat == low else 'up'}" if pot * own % both else ""
        share = f"{own:,}/{both:,} of the pot of {pot:,}{rounded}"
        return f"it bid {own:,} of the winners' {both:,}, so it gets {share}"

    def _card(self, seat: int) -> str:
        return card_name(self.cards[seat])


def picture(
    table: Table, round: Round, names: Mapping[int, str], is_our_payout: bool
) -> Iterator[Frame]:
    """A plugin may replace the payout, and then we cannot say how it came about."""
    scene = _Scene(names)
    results = [s.data for s in round.steps if isinstance(s, Tell) and s.name == "notify_result"]
    pot = sum(max(each["change"], 0) for each in results)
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
                caption = f"{card_name(card).capitalize()} lies face up."
                yield Frame(caption, {0: scene.things(0)}, step=index)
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
                if is_our_payout and step.data is results[0]:
                    yield from scene.showdown(index, pot)
                why = f": {scene.why(seat, pot)}" if is_our_payout else ""
                if seat not in table.expelled:
                    yield scene.frame(index, seat, outcome(change) + why, Text(outcome(change)))
