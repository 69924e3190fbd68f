import cutcard.Card;
import cutcard.HighLowPlayer;

/** A HighLow player that swaps a middling card, and bids the minimum. */
public class MyPlayer extends HighLowPlayer {
    private Card mine;

    @Override
    public void receiveCard(Card card) {
        mine = card;
    }

    @Override
    public boolean makeMove() {
        return mine.cardValue() >= 20 && mine.cardValue() < 32;
    }

    /** A number from minBid to maxBid, or null to quit. */
    @Override
    public Integer makeBid() {
        return minBid;
    }
}
