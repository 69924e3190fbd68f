"""Stacked decks that put a player in the rare spots where bugs hide."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from cutcard.core import Setup, Sparring, Trial
from cutcard.core.trials import every_seat

# For one seat: its face-up card, the dealer's, its other card, the dealer's, then the draws.
_RARE = {
    "a pair of eights to split": "8C 6D 8D TH 3C 8H 2D 9S",
    "a pair of aces to split": "AC 5D AD TH KC AH 4D 6S",
    "a king and a ten, which may be split": "KC 6D TD 9H AC 5H",
    "insurance, and the dealer has Blackjack": "9C AS 7D KH",
    "insurance, and the dealer has soft 17": "5C AS 6D 6H 2C",
    "Blackjack for both": "AC AS KD QH",
    "Blackjack, and the offer to surrender": "AC TS KD 7H",
    "16 against a ten": "TC KS 6D 9H 5C",
    "11 to double": "6C 5S 5D TH AC",
    "a soft hand that turns hard": "AC 9S 2D 8H AD 3C 9D 2H",
    "a hand of many cards": "2C TS 2D 7H 2H 2S AC AD AH AS 3C 3D",
}
_LAST_CHIPS = {"one bet left, with a pair and insurance that it cannot afford": "8C AS 8D 9H"}
_HALF_CHIP = {
    "one bet left, and Blackjack": "AC 9S KD 7H",
    "the odd chips that Blackjack paid": "5C TS 6D TH",
}


def trials(setup: Setup) -> Iterator[Trial]:
    least = setup.rules["min_bet"]
    yield from every_seat(setup, Sparring(always={"make_bet": least}))
    for name, chips, decks in [
        ("stacked decks", setup.chips, _RARE),
        ("the last chip", least, _LAST_CHIPS),
        ("half a chip", least, _HALF_CHIP),
    ]:
        rules = setup.rules | {"reshuffle_below": 52, "stacked_decks": list(decks.values())}
        alone = replace(setup, seats=1, rounds=len(decks), chips=chips, rules=rules)
        yield Trial(name, alone, 1, Sparring(), tuple(decks))
