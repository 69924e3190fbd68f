package cutcard.host;

/** A fault that is no exception of the student's. Its message says why. */
final class Refusal extends RuntimeException {
    final String about; // as the protocol has it

    Refusal(String about, String why) {
        super(why);
        this.about = about;
    }

    static Refusal ofAnswer(String why) {
        return new Refusal("answer", why);
    }

    static Refusal forLackOf(String what) {
        return new Refusal("no_player", what);
    }
}
