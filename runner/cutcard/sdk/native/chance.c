/* The deal's chance, for the programs that an engine starts. A player is left as it is.
 *
 * CUTCARD_CHANCE names a file that begins with a key. Each process that asks for chance adds a
 * byte to the file, and so takes a number of its own: two dice must not always agree.
 */

#include "clock.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

static uint64_t key[2];
static _Atomic uint64_t drawn;

/* SplitMix64's step. */
static uint64_t mixed(uint64_t base, uint64_t count) {
    uint64_t bits = base + count * UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94D049BB133111EB);
    return bits ^ bits >> 31;
}

static bool is_dealt(void) {
    static pid_t keyed; /* since the child of a fork needs a number too */
    const char *path = getenv("CUTCARD_CHANCE");
    if (path && keyed != getpid()) {
        int file = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
        if (read(file, key, sizeof key) == sizeof key && write(file, "", 1) == 1) {
            key[0] = mixed(key[0], lseek(file, 0, SEEK_CUR));
            keyed = getpid();
        }
        close(file);
    }
    return path && keyed == getpid();
}

static uint64_t draw(void) {
    return mixed(key[1] ^ mixed(key[0], ++drawn), 0);
}

ssize_t getrandom(void *buffer, size_t size, unsigned flags) {
    if (!is_dealt()) {
        return REAL(getrandom)(buffer, size, flags);
    }
    for (size_t place = 0; place < size; place++) {
        ((unsigned char *)buffer)[place] = draw();
    }
    return size;
}

int getentropy(void *buffer, size_t size) {
    return is_dealt() ? getrandom(buffer, size, 0) < 0 : REAL(getentropy)(buffer, size);
}

/* A seed that is the time of day was meant as chance. Any other was chosen, and stands. */
#define SEEDING(name, type) \
    void name(type seed) { \
        bool is_now = (unsigned)(time(NULL) - seed) < 5; \
        REAL(name)(is_now && is_dealt() ? (type)draw() : seed); \
    }

SEEDING(srand, unsigned)
SEEDING(srandom, unsigned)
SEEDING(srand48, long)
