/* A player's own clock, which stands still while the player waits for a core.
 *
 * This library is preloaded into every player that is a command, and takes the place of the C
 * library's clocks. The time is what the referee charges, which is CPU time and sleep. The referee
 * tells it every few milliseconds, and in between a process adds the CPU time that it has used.
 *
 * Nothing here takes a lock, since a clock may be read in a signal's handler or just after a fork.
 * Nor is any of it a guard: a player that tampers with its clock misleads only itself.
 */

#include "clock.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <unistd.h>

#pragma weak dlvsym /* which musl lacks */

/* Reading the CPU time takes a system call, so a search that asks at every node is spared most. */
#define BETWEEN_CALLS (500 * MICROSECOND)

void *find_real(const char *name) {
    /* Before glibc 2.36, dlsym gives the oldest of the versions of pthread_cond_timedwait. */
    bool has_two = dlvsym && !strcmp(name, "pthread_cond_timedwait");
    void *newer = has_two ? dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2") : NULL;
    return newer ? newer : dlsym(RTLD_NEXT, name);
}

/* Another library may read a clock as it is loaded, before our constructor has run. */
struct dial *dial(void) {
    static struct dial *_Atomic mapped;
    const char *path;
    if (!mapped && (path = getenv("CUTCARD_CLOCK"))) {
        int error = errno, file = open(path, O_RDWR | O_CLOEXEC);
        struct dial *found = mmap(NULL, sizeof *found, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
        if (found != MAP_FAILED) {
            found->is_in_use = true;
        }
        mapped = found;
        close(file);
        errno = error;
    }
    return mapped == MAP_FAILED ? NULL : mapped;
}

__attribute__((constructor)) static void announce(void) {
    dial();
}

nanoseconds raise_to(_Atomic nanoseconds *value, nanoseconds least) {
    nanoseconds now = *value;
    while (now < least && !atomic_compare_exchange_weak(value, &now, least)) {
    }
    return now < least ? least : now;
}

nanoseconds real_time(clockid_t clock) {
    struct timespec time;
    REAL(clock_gettime)(clock, &time);
    return from_timespec(time);
}

nanoseconds own_time(void) {
    static _Atomic nanoseconds beyond_cpu, beyond_real, next_call, last_cpu;
    struct dial *shared = dial();
    /* Between calls it runs at half speed, so that a short wait cannot put it ahead for good. */
    nanoseconds real = real_time(CLOCK_MONOTONIC);
    if (real < next_call) {
        return raise_to(&shared->latest, beyond_real + real / 2);
    }
    /* In this order, a thread that is interrupted here can only be behind. */
    nanoseconds known = raise_to(&shared->latest, told());
    nanoseconds cpu = real_time(CLOCK_PROCESS_CPUTIME_ID);
    nanoseconds own = cpu + raise_to(&beyond_cpu, known - cpu);
    real = real_time(CLOCK_MONOTONIC);
    beyond_real = own - real / 2;
    /* The calls grow rarer only while it has most of the core, and so has half speed to spare. */
    nanoseconds gap = 2 * (cpu - atomic_exchange(&last_cpu, cpu));
    next_call = real + (gap < BETWEEN_CALLS ? gap : BETWEEN_CALLS);
    return raise_to(&shared->latest, own);
}

bool is_date(clockid_t clock) {
    return clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
}

bool is_stopwatch(clockid_t clock) {
    return clock == CLOCK_MONOTONIC || clock == CLOCK_MONOTONIC_COARSE ||
           clock == CLOCK_MONOTONIC_RAW || clock == CLOCK_BOOTTIME;
}

static nanoseconds date(void) {
    return dial() ? own_time() + epoch() : real_time(CLOCK_REALTIME);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    if (!dial() || !(is_date(clock) || is_stopwatch(clock))) {
        return REAL(clock_gettime)(clock, time);
    }
    *time = to_timespec(is_date(clock) ? date() : own_time());
    return 0;
}

int gettimeofday(struct timeval *time, void *zone) {
    int result = zone ? REAL(gettimeofday)(time, zone) : 0;
    if (time) {
        *time = to_timeval(date());
    }
    return result;
}

time_t time(time_t *copy) {
    time_t seconds = date() / SECOND;
    return copy ? *copy = seconds : seconds;
}

int timespec_get(struct timespec *time, int base) {
    return base == TIME_UTC ? (*time = to_timespec(date()), base) : REAL(timespec_get)(time, base);
}

int ftime(struct timeb *time) {
    nanoseconds now = date();
    *time = (struct timeb){.time = now / SECOND, .millitm = now % SECOND / MILLISECOND};
    return 0;
}

clock_t times(struct tms *used) {
    clock_t ticks = REAL(times)(used);
    return dial() ? own_time() / (SECOND / sysconf(_SC_CLK_TCK)) : ticks;
}

/* Before Java 17, the JVM looks for clock_gettime in librt by hand, so it is handed us instead.
 * The last line must stay a tail call, since dlopen searches its caller's own paths. */
__attribute__((noinline)) static const char *in_place_of(const char *library, void *caller) {
    Dl_info theirs, ours;
    bool is_jvm = library && !strcmp(library, "librt.so.1") && dladdr(caller, &theirs) &&
                  strstr(theirs.dli_fname, "libjvm");
    return is_jvm && dladdr(announce, &ours) ? ours.dli_fname : library;
}

void *dlopen(const char *library, int flags) {
    return REAL(dlopen)(in_place_of(library, __builtin_return_address(0)), flags);
}

/* A script may end by executing a static program, which will never load us. */
static int set_in_use(bool is_in_use, int result) {
    if (dial()) {
        dial()->is_in_use = is_in_use;
    }
    return result;
}

#define EXECUTING(name, parameters, arguments) \
    int name parameters { \
        set_in_use(false, 0); \
        return set_in_use(true, REAL(name) arguments); \
    }

EXECUTING(execv, (const char *path, char *const words[]), (path, words))
EXECUTING(execvp, (const char *path, char *const words[]), (path, words))
EXECUTING(execve, (const char *path, char *const words[], char *const env[]), (path, words, env))

/* Or a program that was built with -fsanitize=address would refuse to start after us. */
const char *__asan_default_options(void) {
    return "verify_asan_link_order=0";
}
