// Compiling this loads nearly all of the compiler that a student's code will.
import java.util.*;
class Sample extends ArrayList<String> {
    @Override public String toString() {
        for (String each : this) switch (each.length()) { case 1: return "a" + each; }
        try { sort((a, b) -> Math.min(a.length(), 2)); } catch (RuntimeException error) {}
        return isEmpty() ? null : get(0);
    }
}
