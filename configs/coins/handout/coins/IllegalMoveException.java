package coins;

public class IllegalMoveException extends RuntimeException {
    public IllegalMoveException(String why) {
        super(why);
    }
}
