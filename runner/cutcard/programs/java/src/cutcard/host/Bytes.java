package cutcard.host;

import java.util.Arrays;

/** A message to write or to read. The JDK's streams are slow until the JVM has warmed up. */
final class Bytes {
    private byte[] data;
    private int at;

    Bytes(byte[] data) {
        this.data = data;
    }

    /** Seven bits to a byte, with the top bit set in all but the last. */
    Bytes put(long number) {
        if (at + 10 > data.length) {
            data = Arrays.copyOf(data, 2 * at + 256);
        }
        for (; (number & ~0x7fL) != 0; number >>>= 7) {
            data[at++] = (byte) (number | 0x80);
        }
        data[at++] = (byte) number;
        return this;
    }

    long nextLong() {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            number |= (data[at] & 0x7fL) << shift;
            if (data[at++] >= 0) {
                return number;
            }
        }
    }

    int next() {
        return data[at] >= 0 ? data[at++] : (int) nextLong();
    }

    byte[] written() {
        return Arrays.copyOf(data, at);
    }
}
