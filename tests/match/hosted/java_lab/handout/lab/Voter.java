package lab;

public interface Voter {
    double vote(long whole, double part, char letter, float[] more);

    default String usual() { return "usual"; }
}
