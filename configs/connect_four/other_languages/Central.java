import cutcard.Player;
import java.util.List;
import java.util.Map;

/** Plays as near the middle as it can. */
public class Central extends Player {
    @Override
    public Object answer(String question, Map<String, Object> view) {
        int best = 99;
        for (Object each : (List<?>) view.get("legal")) {
            int column = ((Number) each).intValue();
            if (Math.abs(column - 3) < Math.abs(best - 3)) {
                best = column;
            }
        }
        return best;
    }
}
