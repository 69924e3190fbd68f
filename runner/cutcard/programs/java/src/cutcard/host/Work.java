package cutcard.host;

import java.io.File;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.*;

/** A student's classes, under the names by which an engine or a teacher's test asks for them. */
final class Work {
    static final String SUBCLASS = "? extends ";
    private static final String OWN_CLASSES = ".cutcard/classes/", SOURCES = ".cutcard/src/";
    private static final Map<Class<?>, Boolean> IS_OWN = new Hashtable<>();

    private final String[] candidates; // with the likeliest first

    Work(String[] candidates) {
        this.candidates = candidates;
    }

    /** Whether it is the student's, and not the handout's or the JDK's. */
    static boolean isOwn(Class<?> type) {
        if (!IS_OWN.containsKey(type)) {
            String file = type.getName().replace('.', '/') + ".class";
            boolean isAmongTheirs = !Referee.isConnected() && new File(OWN_CLASSES, file).isFile();
            IS_OWN.put(type, isAmongTheirs && Loader.copiesOf(file) == 1); // or else it is edited
        }
        return IS_OWN.get(type);
    }

    /** A name such as `game.Board`, or `? extends game.Agent` for the student's subclass. */
    Class<?> load(String name) throws ReflectiveOperationException {
        Class<?> type;
        try {
            type = find(name.replace(SUBCLASS, ""));
        } catch (ClassNotFoundException error) {
            throw Refusal.forLackOf("it has no class called " + error.getMessage());
        }
        type = name.startsWith(SUBCLASS) ? subclassOf(type) : type;
        return Class.forName(type.getName(), true, type.getClassLoader());
    }

    Class<?> subclassOf(Class<?> base) throws ReflectiveOperationException {
        List<Class<?>> found = new ArrayList<>();
        for (String name : candidates) {
            Class<?> type;
            try {
                type = find(name);
            } catch (Refusal | ClassNotFoundException | LinkageError broken) {
                continue; // a file that the player does not use
            }
            if (base.isAssignableFrom(type) && !Modifier.isAbstract(type.getModifiers())) {
                if (name.equals(candidates[0])) {
                    return type;
                }
                found.add(type);
            }
        }
        for (Class<?> type : new ArrayList<>(found)) {
            found.remove(type.getSuperclass()); // which is that one's helper
        }
        if (found.size() > 1) {
            String names = found.toString().replace("class ", "");
            throw new Refusal("several_players", "several player classes: " + names);
        }
        if (found.isEmpty()) {
            String lack = (base.isInterface() ? "implements " : "extends ") + base.getName();
            throw Refusal.forLackOf(
                    "no class " + lack + "; define one that does and is not abstract");
        }
        return found.get(0);
    }

    /** A class that the player does not use is compiled when it is first wanted. */
    private static Class<?> find(String name) throws ReflectiveOperationException {
        String path = name.replace('.', '/'), source = SOURCES + path + ".java";
        if (new File(source).isFile() && !new File(OWN_CLASSES, path + ".class").isFile()) {
            // The compiler takes its class path from this JVM's.
            String line = "-proc:none -nowarn -encoding UTF-8 -sourcepath %s -d %s %s";
            String[] words = String.format(line, SOURCES, OWN_CLASSES, source).split(" ");
            Class<?> javac = Loader.find("com.sun.tools.javac.Main");
            Method compile = javac.getMethod("compile", String[].class, PrintWriter.class);
            StringWriter said = new StringWriter();
            if (!compile.invoke(null, words, new PrintWriter(said)).equals(0)) {
                throw Refusal.forLackOf(said.toString().replace(SOURCES, ""));
            }
        }
        return Loader.find(name);
    }
}
