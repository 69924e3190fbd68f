package cutcard.host;

import cutcard.Card;
import cutcard.HighLowPlayer;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Random;

/** Plays a HighLowPlayer. */
final class HighLowSeat implements Seat {
    private final HighLowPlayer player;

    HighLowSeat(Class<?> type, Json start) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        player = (HighLowPlayer) constructor.newInstance();
        Json rules = start.get("rules");
        set("seat", start.get("seat").integer());
        set("rounds", start.get("rounds").integer());
        set("minBid", rules.get("min_bid").integer());
        set("maxBid", rules.get("max_bid").integer());
        set("quitCost", rules.get("quit_cost").integer());
        set("random", new Random(start.get("seed").integer()));
        player.initialize();
        player.position(start.get("seat").integer());
    }

    private void set(String name, Object value) throws ReflectiveOperationException {
        Field field = HighLowPlayer.class.getDeclaredField(name);
        field.setAccessible(true);
        field.set(player, value);
    }

    @Override
    public String name() {
        return String.valueOf(player.name());
    }

    @Override
    public String events() {
        return "null";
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
                player.notifyBid(bid.isNull() ? null : Integer.valueOf(bid.integer()), seat);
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
