import foop.Card;
import foop.Hand;
import foop.Player;
import java.util.ArrayList;

/** A Blackjack player that bets the minimum and hits below 12. */
public class MyPlayer extends Player {
    public MyPlayer(int chips) {
        super(chips);
    }

    /** A whole number from get_min_bet() to get_max_bet(). */
    @Override
    public int make_bet(ArrayList<Hand> last_table, int total_player, int my_position) {
        return get_min_bet();
    }

    @Override
    public boolean buy_insurance(Card my_open, Card dealer_open, ArrayList<Hand> current_table) {
        return false;
    }

    @Override
    public boolean do_surrender(Card my_open, Card dealer_open, ArrayList<Hand> current_table) {
        return false;
    }

    @Override
    public boolean do_split(
            ArrayList<Card> my_open, Card dealer_open, ArrayList<Hand> current_table) {
        return false;
    }

    @Override
    public boolean do_double(Hand my_open, Card dealer_open, ArrayList<Hand> current_table) {
        return false;
    }

    @Override
    public boolean hit_me(Hand my_open, Card dealer_open, ArrayList<Hand> current_table) {
        return total(my_open) < 12;
    }

    /** With one ace as 11, if that does not bust the hand. */
    private static int total(Hand hand) {
        int total = 0;
        boolean hasAce = false;
        for (Card card : hand.getCards()) {
            total += Math.min(card.getValue(), 10);
            hasAce |= card.getValue() == 1;
        }
        return hasAce && total <= 11 ? total + 10 : total;
    }

    @Override
    public String toString() {
        return "a player with " + get_chips() + " chips";
    }
}
