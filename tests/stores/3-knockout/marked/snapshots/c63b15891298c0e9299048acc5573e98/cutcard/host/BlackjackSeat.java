package cutcard.host;

import foop.Card;
import foop.Hand;
import foop.Player;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;

/** Plays a foop.Player, and builds from events the tables that its methods take. */
final class BlackjackSeat implements Seat {
    private static final int DEALER = 0;

    private final Player player;
    private final Field chips = Player.class.getDeclaredField("chips");
    private final int seat;
    private final int seats;
    private final List<List<ArrayList<Card>>> table = new ArrayList<>(); // by seat, then by hand
    private ArrayList<Hand> lastTable = new ArrayList<>();

    BlackjackSeat(Class<?> type, Json start) throws ReflectiveOperationException {
        seat = start.get("seat").integer();
        seats = start.get("seats").integer();
        for (int each = 0; each <= seats; each++) {
            table.add(new ArrayList<ArrayList<Card>>());
        }
        player = construct(type, start.get("chips").integer());
        Field seated = Player.class.getDeclaredField("seated");
        seated.setAccessible(true);
        seated.setBoolean(player, true);
        chips.setAccessible(true);
    }

    private static Player construct(Class<?> type, int chips) throws ReflectiveOperationException {
        for (Class<?>[] parameters : new Class<?>[][] {{int.class}, {double.class}, {}}) {
            for (Constructor<?> constructor : type.getDeclaredConstructors()) {
                if (java.util.Arrays.equals(constructor.getParameterTypes(), parameters)) {
                    constructor.setAccessible(true); // neither it nor its class need be public
                    Object[] values = parameters.length == 0 ? new Object[0] : new Object[] {chips};
                    return (Player) constructor.newInstance(values);
                }
            }
        }
        throw new NoSuchMethodException(
                "the player needs a constructor " + type.getSimpleName() + "(int chips)");
    }

    @Override
    public String name() {
        return player.getClass().getSimpleName(); // toString usually reports the chips
    }

    @Override
    public String events() {
        return "[\"notify_new_round\",\"notify_card\",\"notify_action\"]";
    }

    @Override
    public void hear(String name, Json event) {
        if (name.equals("notify_new_round")) {
            lastTable = handsExcept(DEALER);
            for (ArrayList<Card> cards : table.get(DEALER)) {
                lastTable.add(new Hand(cards));
            }
            for (List<ArrayList<Card>> hands : table) {
                hands.clear();
            }
            return;
        }
        List<ArrayList<Card>> hands = table.get(event.get("seat").integer());
        if (name.equals("notify_card")) {
            if (hands.isEmpty()) {
                hands.add(new ArrayList<Card>());
            }
            hands.get(event.get("hand").integer()).add(card(event.get("card")));
        } else if (event.get("action").text().equals("split")) {
            hands.add(new ArrayList<Card>());
            hands.get(1).add(hands.get(0).remove(1));
        }
    }

    @Override
    public Object answer(String question, Json view) throws ReflectiveOperationException {
        chips.setDouble(player, view.get("chips").number());
        if (question.equals("make_bet")) {
            return player.make_bet(lastTable, seats, seat - 1);
        }
        ArrayList<Card> mine = new ArrayList<>();
        for (Json text : view.get("hand").list()) {
            mine.add(card(text));
        }
        Card dealer = card(view.get("dealer"));
        ArrayList<Hand> others = handsExcept(seat);
        switch (question) {
            case "buy_insurance":
                return player.buy_insurance(mine.get(0), dealer, others);
            case "do_surrender":
                return player.do_surrender(mine.get(0), dealer, others);
            case "do_split":
                return player.do_split(mine, dealer, others);
            case "do_double":
                return player.do_double(new Hand(mine), dealer, others);
            default:
                return player.hit_me(new Hand(mine), dealer, others);
        }
    }

    /** The seats' visible hands, in order. The dealer's are never among them. */
    private ArrayList<Hand> handsExcept(int left) {
        ArrayList<Hand> hands = new ArrayList<>();
        for (int each = 1; each <= seats; each++) {
            if (each != left) {
                for (ArrayList<Card> cards : table.get(each)) {
                    hands.add(new Hand(cards));
                }
            }
        }
        return hands;
    }

    private static Card card(Json json) {
        int value = "A23456789TJQK".indexOf(json.text().charAt(0)) + 1;
        int suit = "SHDC".indexOf(json.text().charAt(1)) + 1;
        return new Card((byte) suit, (byte) value);
    }
}
