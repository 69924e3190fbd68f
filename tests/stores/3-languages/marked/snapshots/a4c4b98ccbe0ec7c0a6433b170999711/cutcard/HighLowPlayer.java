package cutcard;

import java.util.Random;

/** A complete HighLow player that passes and bids the minimum. Override what you need. */
public class HighLowPlayer {
    // These are set after the constructor has run, and before initialize().
    protected int seat;
    protected int rounds;
    protected int minBid;
    protected int maxBid;
    protected int quitCost;
    /** Seeded for this seat and deal, so that a match can be repeated. */
    protected Random random;

    public String name() {
        return getClass().getSimpleName();
    }

    public void initialize() {}

    public void position(int seat) {}

    /** Seconds of CPU time that this reply may still use. */
    public double timeLeft() {
        return cutcard.host.Clock.left();
    }

    /** Names the answer to play if time runs out, in a league with `on_timeout: substitute`. */
    public void propose(Object answer) {
        cutcard.host.Turn.propose(answer);
    }

    /** True swaps your card with the face-up card; false passes. */
    public boolean makeMove() {
        return false;
    }

    /** A number from minBid to maxBid, or null to quit. */
    public Integer makeBid() {
        return minBid;
    }

    public void notifyShuffle() {}

    public void notifyNewRound(int number) {}

    public void receiveCard(Card card) {}

    public void notifyDealerCard(Card card) {}

    public void notifyPassBy(int seat) {}

    /** A seat took the face-up card and gave up this one, which now lies face up. */
    public void notifySwap(Card card, int seat) {}

    /** The bid is null if the seat quit. */
    public void notifyBid(Integer bid, int seat) {}

    public void notifyCard(Card card, int seat) {}

    public void notifyResult(int change, int seat) {}
}
