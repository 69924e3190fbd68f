"""Blackjack for tests that need a million rounds.

The game and the player are the real ones. The referee and the wire, which would take most of
the time, are left out. So each test also compares some of its rounds with refereed ones.
"""

import functools
from types import SimpleNamespace

from cutcard.core import Ask
from cutcard.games.blackjack import Blackjack
from cutcard.sdk import Card, Hand


@functools.cache
def _answer(policy, question, dealer, *hand):
    cards = [Card(f"{rank}S") for rank in (dealer, *hand)]
    return getattr(policy(), question)(SimpleNamespace(dealer=cards[0], hand=Hand(cards[1:])))


def rounds_at(table, policy):
    """Plays a table of one seat, and gives each round's result and the dealer's cards.

    The player hears only its results, and its play must follow from the ranks in front of it.
    """
    player, advance, reply, dealt = policy(), Blackjack().play(table).send, None, []
    while True:
        try:
            step, reply = advance(reply), None
        except StopIteration:
            return
        if step.name == "notify_card":
            if step.data["seat"] == 0:
                dealt.append(step.data["card"])
        elif step.name == "notify_result":
            player.notify_result(**step.data)
            yield step.data["change"], dealt
            dealt = []
        elif step.name == "make_bet":
            reply = player.make_bet(SimpleNamespace(**step.view))
        elif isinstance(step, Ask):
            ranks = [card[0] for card in step.view["hand"]]
            reply = _answer(policy, step.name, step.view["dealer"][0], *ranks)
