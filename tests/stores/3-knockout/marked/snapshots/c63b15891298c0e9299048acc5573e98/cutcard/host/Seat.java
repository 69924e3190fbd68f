package cutcard.host;

/** Turns one game's messages into calls on a student's class. */
interface Seat {
    String name();

    /** The events to receive, as a JSON array, or "null" for all. */
    String events();

    void hear(String name, Json event);

    /** A Boolean, an Integer or null. */
    Object answer(String question, Json view) throws ReflectiveOperationException;
}
