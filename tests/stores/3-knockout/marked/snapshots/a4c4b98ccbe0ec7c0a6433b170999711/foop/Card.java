package foop;

/** One of the 52 cards. */
public final class Card {
    public static final byte SPADE = 1;
    public static final byte HEART = 2;
    public static final byte DIAMOND = 3;
    public static final byte CLUB = 4;
    public static final byte VALUE_LOWER = 1;
    public static final byte VALUE_UPPER = 13;

    private final byte suit;
    private final byte value;

    public Card(byte suit, byte value) {
        if (suit < SPADE || suit > CLUB || value < VALUE_LOWER || value > VALUE_UPPER) {
            throw new IllegalArgumentException("no card has suit " + suit + " and value " + value);
        }
        this.suit = suit;
        this.value = value;
    }

    public byte getSuit() {
        return suit;
    }

    /** From 1 for an ace to 13 for a king. */
    public byte getValue() {
        return value;
    }

    @Override
    public String toString() {
        return new String(new char[] {"A23456789TJQK".charAt(value - 1), "SHDC".charAt(suit - 1)});
    }
}
