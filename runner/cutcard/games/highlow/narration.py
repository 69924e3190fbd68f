"""A round of HighLow for a spectator, who sees every card."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from cutcard.core import Round, Table, Tell
from cutcard.core.text import amount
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
        yield (
            f"{names[seat]:{name_width}}  {story:38} {verdicts.get(seat, ''):7}"
            f" {amount(changes[seat], sign=True):>4}  ({amount(table.chips + round.scores[seat])})"
        )
