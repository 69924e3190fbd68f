package lab;

public class Spot {
    private static Spot[] all = {new Spot(0), new Spot(1), new Spot(2)};

    private final int number;

    private Spot(int number) { this.number = number; }

    public static Spot at(int number) { return all[number]; }
}
