"""A round of Blackjack for a spectator: as lines, and as frames for the web replay."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from cutcard.core import Cards, Frame, Move, Round, Stack, Table, Tell, Text
from cutcard.core.picture import Thing
from cutcard.core.text import amount, count, outcome
from cutcard.games.decks import card_name

from .round import DEALER, Hand, is_blackjack, showdown

_ACTIONS = {
    "insure": "insures for half its bet, which pays 2 to 1 if the dealer has Blackjack",
    "surrender": "surrenders half its bet",
    "split": "splits its pair into two hands, with a bet on each",
    "double": "doubles its bet{}, for just one more card",
    "hit": "hits{}",
    "stand": "stands{}",
}
_ORDINALS = ("first", "second")
_TAGS = {"insure": "insured", "surrender": "surrendered", "split": "split", "double": "doubled"}


@dataclass
class Place:
    """A seat or the dealer, as a spectator knows it from a round's events so far."""

    bet: int = 0  # in whole chips
    hands: list[Hand] = field(default_factory=lambda: [Hand()])
    actions: list[str] = field(default_factory=list)
    doubled: set[int] = field(default_factory=set)  # indexes into the hands
    chips: float = 0  # before the round
    change: float = 0
    beside: Sequence[Thing] = ()  # all that lies beside its cards, which changes less often
    purse: float | None = None  # before its bet, where refills make that differ from its balance
    hand_results: Sequence[int] = ()  # after a split
    finished: int = 0  # how many of its hands it has stood or doubled on, or gone past

    def take(self, card: str, index: int) -> None:
        self.hands[index].add(card)
        if self.actions[-1:] == ["double"]:
            self.doubled.add(index)

    def act(self, action: str) -> None:
        self.actions.append(action)
        if action == "split":
            self.hands = [Hand([card]) for card in self.hands[0].cards]

    def tell(self) -> str:
        insured = "insures; " if "insure" in self.actions else ""
        if "surrender" in self.actions:
            return f"{insured}{self.hands[0].cards[0]}, surrenders"
        hands = [self._tell_hand(index, hand) for index, hand in enumerate(self.hands)]
        return insured + (f"splits: {' | '.join(hands)}" if len(hands) > 1 else hands[0])

    def _tell_hand(self, index: int, hand: Hand) -> str:
        dealt, drawn = " ".join(hand.cards[:2]), " ".join(hand.cards[2:])
        if is_blackjack(self.hands):
            return f"{dealt}, Blackjack!"
        if drawn:
            dealt += f", {'doubles' if index in self.doubled else 'draws'} {drawn}"
        if hand.total > 21:
            return f"{dealt}, busts with {hand.total}"
        total = f"soft {hand.total}" if hand.soft else hand.total
        return f"{dealt}, {'has' if drawn else 'stands on'} {total}"

    @property
    def is_face_down(self) -> bool:
        return len(self.hands) == 1 == len(self.hands[0].cards)

    def total(self, hand: Hand) -> str:
        if hand.total == 21:
            return "Blackjack" if is_blackjack(self.hands) else "21"
        if hand.total > 21:
            return f"bust with {hand.total}"
        return f"soft {hand.total}" if hand.soft else str(hand.total)

    def label(self, index: int) -> str:
        """Of one hand of a split."""
        result = f", {outcome(self.hand_results[index])}" if self.hand_results else ""
        return f"{_ORDINALS[index]} hand: {self.total(self.hands[index])}{result}"

    def stake(self, bet: int) -> str:
        self.bet = bet
        self._lay_out()
        return f"bets {amount(bet)}"

    def decide(self, action: str) -> str:
        """After a split, the events do not say which hand an action is for."""
        while self.hands[self.finished].total >= 21 and self.finished + 1 < len(self.hands):
            self.finished += 1
        which = f" on its {_ORDINALS[self.finished]} hand" if len(self.hands) > 1 else ""
        self.finished += action in ("stand", "double")
        self.act(action)
        if action in _TAGS:
            self._lay_out()
        return _ACTIONS[action].format(which)

    def settle(self, change: float, dealer: "Place") -> str:
        result = outcome(change)
        self.beside = [*self.beside, Text(result)]
        if len(self.hands) > 1:
            self.hand_results = [
                self.bet * (1 + (n in self.doubled)) * showdown(hand.total, dealer.hands[0].total)
                for n, hand in enumerate(self.hands)
            ]
        return f"{result}: {self.why(dealer)}"

    def things(self) -> list[Thing]:
        cards = self.hands[0].cards
        if len(self.hands) > 1:
            hands = [Cards(tuple(x.cards), self.label(n)) for n, x in enumerate(self.hands)]
            return [*hands, *self.beside]
        if len(cards) > 1:
            return [Cards(tuple(cards), self.total(self.hands[0])), *self.beside]
        return [Cards((cards[0], None)), *self.beside] if cards else [*self.beside]

    def _lay_out(self) -> None:
        bets = 1 + self.actions.count("split") + self.actions.count("double")
        purse = [] if self.purse is None else [Text(f"had {amount(self.purse)} to bet")]
        tags = [Text(_TAGS[each]) for each in dict.fromkeys(self.actions) if each in _TAGS]
        self.beside = [Stack(self.bet * bets, "bet"), *purse, *tags]

    def show(self, card: str, index: int) -> str:
        hand, turning = self.hands[index], self.is_face_down
        self.take(card, index)
        if len(hand.cards) == 1:
            return f"shows {card_name(card)}"
        which = f" to its {_ORDINALS[index]} hand" if len(self.hands) > 1 else ""
        return f"{'turns up' if turning else 'draws'} {card_name(card)}{which}: {self.total(hand)}"

    def why(self, dealer: "Place") -> str:
        ours, dealers = is_blackjack(self.hands), is_blackjack(dealer.hands)
        if dealers:
            reason = "both have Blackjack" if ours else "the dealer has Blackjack"
        elif "surrender" in self.actions:
            reason = "it surrendered"
        elif ours:
            reason = "Blackjack pays 3 to 2"
        elif self.hand_results:
            reason = "; ".join(
                f"its {nth} hand {outcome(change)} ({self._against(hand, dealer)})"
                for nth, hand, change in zip(_ORDINALS, self.hands, self.hand_results, strict=True)
            )
        else:
            reason = self._against(self.hands[0], dealer)
        if "insure" not in self.actions:
            return reason
        insurance = f"pays {self.bet:,}" if dealers else f"cost {amount(self.bet / 2)}"
        return f"{reason}; insurance {insurance}"

    def _against(self, hand: Hand, dealer: "Place") -> str:
        theirs = dealer.hands[0].total
        if hand.total > 21:
            return self.total(hand)
        return "the dealer is bust" if theirs > 21 else f"{self.total(hand)} against {theirs}"


def refill(name: str, chips: int) -> str:
    given = f"is given {count(chips, 'chip')} more, which count against its score"
    return f"{name} cannot pay the least bet, so it {given}."


def narrate(table: Table, round: Round, names: Mapping[int, str]) -> Iterator[str]:
    stories: dict[int, Place] = {}
    dealer = Place()
    for step in round.steps:
        match step:
            case Tell("notify_shuffle"):
                yield "The deck runs out and is refilled." if stories else "The deck is shuffled."
            case Tell("refill", {"seat": seat, "chips": chips}):
                yield refill(names[seat], chips)
            case Move(ask, bet) if ask.name == "make_bet":
                stories[ask.seat] = Place(bet, chips=ask.view["chips"])
            case Tell("notify_card", {"card": card, "seat": seat, "hand": index}):
                (dealer if seat == DEALER else stories[seat]).take(card, index)
            case Tell("notify_action", {"action": action, "seat": seat}):
                stories[seat].act(action)
            case Tell("notify_result", {"change": change, "seat": seat}):
                stories[seat].change = change
    if not stories:
        return

    yield f"The dealer shows {dealer.hands[0].cards[0]}."
    name_width = max(map(len, names.values()))
    bet_width = max(len(amount(story.bet)) for story in stories.values())
    story_width = max(36, *(len(story.tell()) for story in stories.values()))
    for seat, story in stories.items():
        yield (
            f"{names[seat]:{name_width}}  bets {amount(story.bet):>{bet_width}}"
            f"  {story.tell():{story_width}} {amount(story.change, sign=True):>6}"
            f"  ({amount(story.chips + story.change)})"
        )
    yield f"The dealer turns up {dealer.tell()}{'' if is_blackjack(dealer.hands) else '.'}"


def picture(table: Table, round: Round, names: Mapping[int, str]) -> Iterator[Frame]:
    places: dict[int, Place] = defaultdict(Place)
    for index, step in enumerate(round.steps):
        if isinstance(step, Move):
            if table.rules.refill and step.ask.name == "make_bet":
                places[step.ask.seat].purse = step.ask.view["chips"]
            continue
        data = step.data
        seat = data.get("seat", DEALER)
        match step.name:  # patterns for the whole step would take much of a report's time
            case "notify_card":
                words = places[seat].show(data["card"], data["hand"])
            case "notify_action":
                words = places[seat].decide(data["action"])
                if data["action"] not in _TAGS:  # so the table stays as it is
                    yield Frame(f"{names[seat]} {words}.", {}, seat, index)
                    continue
            case "notify_bet":
                words = places[seat].stake(data["bet"])
            case "notify_result" if seat not in table.expelled:
                words = places[seat].settle(data["change"], places[DEALER])
            case "notify_shuffle":
                words = "has run out, and is refilled" if places else "is shuffled"
                yield Frame(f"The deck {words}.", step=index)
                continue
            case "refill":
                words = refill(names[seat], data["chips"])
                yield Frame(words, {seat: [Text("refilled")]}, seat, index)
                continue
            case _:
                continue
        if seat == DEALER:
            show = {0: [Text("Dealer"), *places[seat].things()]}
            if places[seat].is_face_down:  # all the bets are in
                for each, won in round.scores.items():
                    if table.chips + won < table.rules.min_bet and each not in places:
                        show[each] = [Text("out of chips")]
            yield Frame(f"The dealer {words}.", show, step=index)
        else:
            yield Frame(f"{names[seat]} {words}.", {seat: places[seat].things()}, seat, index)
