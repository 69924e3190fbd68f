package cutcard;

/** A card in HighLow. */
public final class Card {
    private static final String RANKS = "A23456789TJQK";
    private static final String SUITS = "CDHS";

    private final String text;

    /** From text such as "5D". */
    public Card(String text) {
        this.text = text;
        if (text.length() != 2 || cardNumber() == 0 || suitNumber() == 0) {
            throw new IllegalArgumentException(text + " is not a card");
        }
    }

    /** From 1 for an ace to 13 for a king. */
    public int cardNumber() {
        return RANKS.indexOf(text.charAt(0)) + 1;
    }

    /** Clubs 1, diamonds 2, hearts 3, spades 4. */
    public int suitNumber() {
        return SUITS.indexOf(text.charAt(1)) + 1;
    }

    /** From 0 for the two of clubs to 51 for the ace of spades. */
    public int cardValue() {
        return (cardNumber() + 11) % 13 * 4 + suitNumber() - 1;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Card && text.equals(((Card) other).text);
    }

    @Override
    public int hashCode() {
        return cardValue();
    }

    @Override
    public String toString() {
        return text;
    }
}
