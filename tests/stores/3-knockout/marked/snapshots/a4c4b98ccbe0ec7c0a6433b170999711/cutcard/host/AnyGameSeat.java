package cutcard.host;

import cutcard.Player;
import java.util.Map;
import java.util.Random;

/** Plays a cutcard.Player, which gets each message's own values. */
final class AnyGameSeat implements Seat {
    private final Player player;

    AnyGameSeat(Class<?> type, Json start) throws ReflectiveOperationException {
        player = (Player) Seat.make(type.getDeclaredConstructor());
        for (String name : new String[] {"seat", "seats", "rounds", "rules"}) {
            Seat.set(Player.class, player, name, start.get(name).value);
        }
        Seat.set(Player.class, player, "random", new Random(start.get("seed").integer()));
        player.initialize();
    }

    @Override
    public String name() {
        return String.valueOf(player.name());
    }

    @Override
    public void hear(String name, Json event) {
        Map<String, Object> data = event.fields();
        data.remove("event");
        player.event(name, data);
    }

    @Override
    public Object answer(String question, Json view) {
        return player.answer(question, view.fields());
    }
}
