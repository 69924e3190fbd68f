package cutcard.host;

import cutcard.Card;
import cutcard.HighLowPlayer;
import java.util.Random;

/** Plays a HighLowPlayer. */
final class HighLowSeat implements Seat {
    private final HighLowPlayer player;

    HighLowSeat(Class<?> type, Json start) throws ReflectiveOperationException {
        player = (HighLowPlayer) Seat.make(type.getDeclaredConstructor());
        Json rules = start.get("rules");
        Seat.set(HighLowPlayer.class, player, "seat", start.get("seat").integer());
        Seat.set(HighLowPlayer.class, player, "rounds", start.get("rounds").integer());
        Seat.set(HighLowPlayer.class, player, "minBid", rules.get("min_bid").integer());
        Seat.set(HighLowPlayer.class, player, "maxBid", rules.get("max_bid").integer());
        Seat.set(HighLowPlayer.class, player, "quitCost", rules.get("quit_cost").integer());
        Seat.set(HighLowPlayer.class, player, "random", new Random(start.get("seed").integer()));
        player.initialize();
        player.position(start.get("seat").integer());
    }

    @Override
    public String name() {
        return String.valueOf(player.name());
    }

    @Override
    public void hear(String name, Json event) {
        Card card = event.get("card") == null ? null : new Card(event.get("card").text());
        int seat = event.get("seat") == null ? 0 : event.get("seat").integer();
        switch (name) {
            case "notify_shuffle":
                player.notifyShuffle();
                break;
            case "notify_new_round":
                player.notifyNewRound(event.get("number").integer());
                break;
            case "receive_card":
                player.receiveCard(card);
                break;
            case "notify_dealer_card":
                player.notifyDealerCard(card);
                break;
            case "notify_pass_by":
                player.notifyPassBy(seat);
                break;
            case "notify_swap":
                player.notifySwap(card, seat);
                break;
            case "notify_bid":
                Json bid = event.get("bid");
                player.notifyBid(bid.value == null ? null : Integer.valueOf(bid.integer()), seat);
                break;
            case "notify_card":
                player.notifyCard(card, seat);
                break;
            case "notify_result":
                player.notifyResult(event.get("change").integer(), seat);
                break;
            default:
                break;
        }
    }

    @Override
    public Object answer(String question, Json view) {
        if (question.equals("make_move")) {
            return player.makeMove();
        }
        return player.makeBid();
    }
}
