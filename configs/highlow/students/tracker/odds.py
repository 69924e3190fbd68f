def extremeness(card):
    """From 0 in the middle of the deck to 1 at either end."""
    return abs(card.card_value - 25.5) / 25.5
