package cutcard.host;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.io.UncheckedIOException;
import java.security.ProtectionDomain;
import java.util.Collections;
import java.util.List;
import java.util.Vector;

/**
 * The system class loader of an engine or a player. It seeds the generators of the classes that it
 * loads, and makes the classes that stand for the seats.
 */
public final class Loader extends URLClassLoader {
    /** In the order of their loading. */
    static final List<Class<?>> LOADED = new Vector<>();

    public Loader(ClassLoader usual) throws IOException {
        super(new URL[0], usual.getParent());
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
            appendToClassPathForInstrumentation(entry);
        }
        if (System.getProperty(Referee.MARK) != null) {
            Referee.connect();
        }
    }

    /** The JVM looks for a method of this name if it is given a -javaagent. */
    private void appendToClassPathForInstrumentation(String entry) throws IOException {
        addURL(new File(entry).getCanonicalFile().toURI().toURL());
    }

    static Class<?> find(String name) throws ClassNotFoundException {
        return Class.forName(name, false, getSystemClassLoader());
    }

    /** For a name that a player has given, which must not lead to a seat's class. */
    static Class<?> findWritten(String name) throws ClassNotFoundException {
        if (SeatClass.isOne(name)) {
            throw new ClassNotFoundException(name);
        }
        return find(name);
    }

    static int copiesOf(String file) {
        try {
            return Collections.list(((Loader) getSystemClassLoader()).findResources(file)).size();
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    static boolean isInTheJdk(Class<?> type) {
        ClassLoader loader = type.getClassLoader();
        return loader == null || loader == getSystemClassLoader().getParent();
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        String path = name.replace('.', '/') + ".class";
        URL url = findResource(path);
        try {
            if (url == null) {
                byte[] made = new SeatClassFile(SeatClass.named(name)).write();
                return defineClass(name, made, 0, made.length);
            }
            byte[] seeded = Rewriter.applied(read(url));
            CodeSource source = new CodeSource(rootOf(url, path), (CodeSigner[]) null);
            ProtectionDomain domain = new ProtectionDomain(source, null, this, null);
            Class<?> type = defineClass(name, seeded, 0, seeded.length, domain);
            LOADED.add(type);
            return type;
        } catch (IOException | URISyntaxException error) {
            throw new ClassNotFoundException(name, error);
        }
    }

    private static byte[] read(URL url) throws IOException, URISyntaxException {
        // Opening a file by its URL would load a dozen more of the JDK's classes.
        boolean isFile = url.getProtocol().equals("file");
        try (InputStream in =
                isFile ? new FileInputStream(new File(url.toURI())) : url.openStream()) {
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            byte[] chunk = new byte[1 << 13];
            for (int count; (count = in.read(chunk)) >= 0; ) {
                bytes.write(chunk, 0, count);
            }
            return bytes.toByteArray();
        }
    }

    /** The jar or the folder on the class path. */
    private static URL rootOf(URL url, String path) throws IOException {
        String text = url.toString();
        if (text.startsWith("jar:")) {
            return new URL(text.substring("jar:".length(), text.indexOf("!/")));
        }
        for (int depth = path.split("/").length; depth > 0; depth--) {
            text = text.substring(0, text.lastIndexOf('/'));
        }
        return new URL(text + "/");
    }
}
