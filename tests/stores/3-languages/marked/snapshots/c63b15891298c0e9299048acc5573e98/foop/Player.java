package foop;

import java.util.ArrayList;

/** A Blackjack player, with the signatures that the course's students write against. */
public abstract class Player {
    private double chips;

    // Once a player sits at a table the referee keeps its ledger, and `chips` only mirrors it.
    // A player that a student constructs for a simulation keeps its own.
    private boolean seated;

    public Player(int chips) {
        this.chips = chips;
    }

    /** The chips that this player has not staked. */
    protected final double get_chips() {
        return chips;
    }

    public final void increase_chips(double amount) throws NegativeException {
        if (amount < 0) {
            throw new NegativeException(amount);
        }
        if (!seated) {
            chips += amount;
        }
    }

    public final void decrease_chips(double amount) throws NegativeException, BrokeException {
        if (amount < 0) {
            throw new NegativeException(amount);
        }
        if (amount > chips) {
            throw new BrokeException(amount);
        }
        if (!seated) {
            chips -= amount;
        }
    }

    /**
     * @param last_table the last round's visible hands, the dealer's last; empty in round 1
     * @param my_position counts from 0
     */
    public abstract int make_bet(ArrayList<Hand> last_table, int total_player, int my_position);

    public abstract boolean buy_insurance(
            Card my_open, Card dealer_open, ArrayList<Hand> current_table);

    public abstract boolean do_surrender(
            Card my_open, Card dealer_open, ArrayList<Hand> current_table);

    public abstract boolean do_split(
            ArrayList<Card> my_open, Card dealer_open, ArrayList<Hand> current_table);

    public abstract boolean do_double(
            Hand my_open, Card dealer_open, ArrayList<Hand> current_table);

    public abstract boolean hit_me(Hand my_open, Card dealer_open, ArrayList<Hand> current_table);

    @Override
    public abstract String toString();

    public class NegativeException extends Exception {
        private static final long serialVersionUID = 1;

        public NegativeException(double amount) {
            super("the amount " + amount + " is negative");
        }
    }

    public class BrokeException extends Exception {
        private static final long serialVersionUID = 1;

        public BrokeException(double amount) {
            super("the amount " + amount + " is more than the player has");
        }
    }
}
