import cutcard.Player;
import java.util.List;
import java.util.Map;

/** A player for any game. The game's page has its questions, their views and its events. */
public class MyPlayer extends Player {
    /** Answer with a Boolean, a number, a String, a List or null, as the question needs. */
    @Override
    public Object answer(String question, Map<String, Object> view) {
        for (String field : new String[] {"legal_actions", "legal"}) {
            if (view.get(field) instanceof List) {
                return ((List<?>) view.get(field)).get(0);
            }
        }
        throw new UnsupportedOperationException("answer " + question + " here, given " + view);
    }

    @Override
    public void event(String name, Map<String, Object> data) {}
}
