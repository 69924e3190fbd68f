package cutcard.host;

import cutcard.Player;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.Random;

/** Plays a cutcard.Player, which gets each message's own values. */
final class AnyGameSeat implements Seat {
    private final Player player;

    AnyGameSeat(Class<?> type, Json start) throws ReflectiveOperationException {
        Constructor<?> constructor = type.getDeclaredConstructor();
        constructor.setAccessible(true);
        player = (Player) constructor.newInstance();
        for (String name : new String[] {"seat", "seats", "rounds", "rules"}) {
            set(name, start.get(name).plain());
        }
        set("random", new Random(start.get("seed").integer()));
        player.initialize();
    }

    private void set(String name, Object value) throws ReflectiveOperationException {
        Field field = Player.class.getDeclaredField(name);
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
        Map<String, Object> data = event.fields();
        data.remove("event");
        player.event(name, data);
    }

    @Override
    public Object answer(String question, Json view) {
        return player.answer(question, view.fields());
    }
}
