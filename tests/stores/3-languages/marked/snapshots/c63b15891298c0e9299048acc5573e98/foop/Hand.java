package foop;

import java.util.ArrayList;

/** Some cards. Nothing that a caller does to a list can change a hand. */
public final class Hand {
    private final ArrayList<Card> cards;

    public Hand(ArrayList<Card> cards) {
        this.cards = new ArrayList<>(cards);
    }

    public ArrayList<Card> getCards() {
        return new ArrayList<>(cards);
    }
}
