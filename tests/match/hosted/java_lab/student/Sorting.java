import java.util.*;

/** The player does not use it. */
public class Sorting {
    public int calls;

    static void sort(int[] numbers) { Arrays.sort(numbers); }

    static double half(double number) { return number / 2; }

    static String half(String text) { return text.substring(text.length() / 2); }

    Map<Character, Set<List<Integer>>> invert(Map<Integer, Character> given) {
        calls++;
        Map<Character, Set<List<Integer>>> inverse = new HashMap<>();
        given.forEach((key, value) -> inverse.computeIfAbsent(value, x -> new HashSet<>()).add(Arrays.asList(key + 1)));
        return inverse;
    }
}
