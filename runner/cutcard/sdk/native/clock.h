/* What clocks.c and waits.c share. */

#define _GNU_SOURCE
#undef _FORTIFY_SOURCE
#define gettimeofday declared_otherwise_before_glibc_2_31
#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/time.h>
#include <time.h>
#undef gettimeofday

typedef int64_t nanoseconds;

#define MICROSECOND INT64_C(1000)
#define MILLISECOND (1000 * MICROSECOND)
#define SECOND (1000 * MILLISECOND)

/* The C library's own function of that name. */
#define REAL(name) \
    ({ \
        static void *found; \
        (__typeof__(&name))(found ? found : (found = find_real(#name))); \
    })

/* A file that all the processes of one seat map. sandbox/own_clock.py writes it. */
struct dial {
    volatile double told;       /* the match's time in seconds, when the referee last looked */
    double epoch;               /* what turns that time into a date */
    volatile double is_in_use;  /* so that the referee knows who has no such clock */
    double for_python;
    _Atomic nanoseconds latest; /* the most that any of the processes has read */
};

#pragma GCC visibility push(hidden)
void *find_real(const char *name);
struct dial *dial(void); /* NULL outside a match, where everything is left as it is */
nanoseconds own_time(void);
nanoseconds real_time(clockid_t clock);
nanoseconds raise_to(_Atomic nanoseconds *value, nanoseconds least);
bool is_date(clockid_t clock);
bool is_stopwatch(clockid_t clock);
#pragma GCC visibility pop

static inline nanoseconds told(void) {
    return dial()->told * SECOND;
}

static inline nanoseconds epoch(void) {
    return dial()->epoch * SECOND;
}

/* Some programs wait "for ever" by naming the largest time, which must not overflow. */
static inline nanoseconds from_timespec(struct timespec time) {
    const time_t most = 4000000000;
    return (time.tv_sec > most ? most : time.tv_sec < 0 ? -1 : time.tv_sec) * SECOND + time.tv_nsec;
}

static inline struct timespec to_timespec(nanoseconds time) {
    return (struct timespec){time / SECOND, time % SECOND};
}

static inline struct timeval to_timeval(nanoseconds time) {
    return (struct timeval){time / SECOND, time % SECOND / MICROSECOND};
}
