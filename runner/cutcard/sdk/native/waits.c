/* Sleeps, timeouts and alarms, which last until the player's own clock says that they are over.
 *
 * The kernel knows only the real clock. So each waits for as long as is left, looks at the
 * player's clock, and waits again if that stood still meanwhile.
 */

#include "clock.h"

#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

#define TICK (5 * MILLISECOND) /* between the referee's looks */
/* The referee learns of a sleep only afterwards, so a wait may put the clock this far ahead. */
#define LEAD (2 * TICK)

static bool is_within_reach(nanoseconds end) {
    return end <= told() + LEAD;
}

/* How long to wait by the real clock. A nap must be long enough for the referee to see it. */
static nanoseconds wait_for(nanoseconds end) {
    nanoseconds left = end - own_time();
    return left <= 0 ? 0 : left < TICK && !is_within_reach(end) ? TICK : left;
}

/* For a wait that has lasted as long as `wait_for` said. */
static bool has_come(nanoseconds end) {
    if (is_within_reach(end)) {
        raise_to(&dial()->latest, end);
    }
    return own_time() >= end;
}

/* Sleeps. */

static int sleep_until(nanoseconds end, struct timespec *left) {
    int error;
    do {
        struct timespec wait = to_timespec(wait_for(end));
        error = REAL(clock_nanosleep)(CLOCK_MONOTONIC, 0, &wait, NULL);
    } while (!error && !has_come(end));
    if (error && left) {
        *left = to_timespec(wait_for(end));
    }
    return error;
}

int clock_nanosleep(clockid_t id, int flags, const struct timespec *time, struct timespec *left) {
    bool is_valid = time && time->tv_sec >= 0 && time->tv_nsec >= 0 && time->tv_nsec < SECOND;
    if (!dial() || !is_valid || !(is_date(id) || is_stopwatch(id))) {
        return REAL(clock_nanosleep)(id, flags, time, left);
    }
    if (flags & TIMER_ABSTIME) {
        return sleep_until(from_timespec(*time) - (is_date(id) ? epoch() : 0), NULL);
    }
    return sleep_until(own_time() + from_timespec(*time), left);
}

int nanosleep(const struct timespec *time, struct timespec *left) {
    int error = clock_nanosleep(CLOCK_MONOTONIC, 0, time, left);
    return error ? (errno = error, -1) : 0;
}

int thrd_sleep(const struct timespec *time, struct timespec *left) {
    return nanosleep(time, left);
}

int usleep(useconds_t microseconds) {
    struct timespec time = to_timespec(microseconds * MICROSECOND);
    return nanosleep(&time, NULL);
}

unsigned sleep(unsigned seconds) {
    struct timespec time = {seconds, 0};
    return nanosleep(&time, &time) ? time.tv_sec : 0;
}

/* Timeouts in milliseconds, as in an event loop. */

#define POLLING(name, parameters, arguments) \
    int name parameters { \
        if (timeout <= 0 || !dial()) { \
            return REAL(name) arguments; \
        } \
        nanoseconds end = own_time() + timeout * MILLISECOND; \
        int ready; \
        do { \
            timeout = (wait_for(end) + MILLISECOND - 1) / MILLISECOND; \
            ready = REAL(name) arguments; \
        } while (!ready && !has_come(end)); \
        return ready; \
    }

POLLING(poll, (struct pollfd *files, nfds_t count, int timeout), (files, count, timeout))
POLLING(epoll_wait, (int file, struct epoll_event *events, int count, int timeout),
        (file, events, count, timeout))
POLLING(epoll_pwait,
        (int file, struct epoll_event *events, int count, int timeout, const sigset_t *mask),
        (file, events, count, timeout, mask))

/* Deadlines. Not every call says which clock it means, but a date is decades later. */

struct deadline {
    clockid_t clock;
    nanoseconds end;
    struct timespec real;
};

static struct deadline read_deadline(const struct timespec *given) {
    nanoseconds time = from_timespec(*given);
    return time > epoch() / 2 ? (struct deadline){.clock = CLOCK_REALTIME, .end = time - epoch()}
                              : (struct deadline){.clock = CLOCK_MONOTONIC, .end = time};
}

static const struct timespec *for_the_kernel(struct deadline *deadline) {
    deadline->real = to_timespec(real_time(deadline->clock) + wait_for(deadline->end));
    return &deadline->real;
}

/* The body of a function that has a parameter `until`, and gives what `call` gives. */
#define WAIT(call, has_timed_out) \
    if (!until || !dial()) { \
        return call; \
    } \
    struct deadline deadline = read_deadline(until); \
    long result; \
    do { \
        until = for_the_kernel(&deadline); \
        result = call; \
    } while ((has_timed_out) && !has_come(deadline.end)); \
    return result

#define TIMED(name, Thing, has_timed_out) \
    int name(Thing *thing, const struct timespec *until) { \
        WAIT(REAL(name)(thing, until), has_timed_out); \
    }
#define CLOCKED(name, Thing, has_timed_out) \
    int name(Thing *thing, clockid_t clock, const struct timespec *until) { \
        WAIT(REAL(name)(thing, clock, until), has_timed_out); \
    }

TIMED(sem_timedwait, sem_t, result && errno == ETIMEDOUT)
CLOCKED(sem_clockwait, sem_t, result && errno == ETIMEDOUT)
TIMED(mtx_timedlock, mtx_t, result == thrd_timedout)
TIMED(pthread_mutex_timedlock, pthread_mutex_t, result == ETIMEDOUT)
CLOCKED(pthread_mutex_clocklock, pthread_mutex_t, result == ETIMEDOUT)
TIMED(pthread_rwlock_timedrdlock, pthread_rwlock_t, result == ETIMEDOUT)
CLOCKED(pthread_rwlock_clockrdlock, pthread_rwlock_t, result == ETIMEDOUT)
TIMED(pthread_rwlock_timedwrlock, pthread_rwlock_t, result == ETIMEDOUT)
CLOCKED(pthread_rwlock_clockwrlock, pthread_rwlock_t, result == ETIMEDOUT)

int pthread_timedjoin_np(pthread_t thread, void **value, const struct timespec *until) {
    WAIT(REAL(pthread_timedjoin_np)(thread, value, until), result == ETIMEDOUT);
}

static long futex(long word, long action, long value, const struct timespec *until, long mask) {
    WAIT(REAL(syscall)(SYS_futex, word, action, value, until, NULL, mask),
         result < 0 && errno == ETIMEDOUT);
}

/* C++'s futures and Rust's locks call the kernel by number. */
long syscall(long number, ...) {
    long given[6];
    va_list list;
    va_start(list, number);
    for (int index = 0; index < 6; index++) {
        given[index] = va_arg(list, long);
    }
    va_end(list);
    if (number == SYS_clock_gettime) {
        return clock_gettime(given[0], (struct timespec *)given[1]);
    }
    if (number == SYS_futex && (int)(given[1] & FUTEX_CMD_MASK) == FUTEX_WAIT_BITSET) {
        return futex(given[0], given[1], given[2], (struct timespec *)given[3], given[5]);
    }
    return REAL(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

/* Waiting again for a condition could miss its signal, so this wakes for no reason, as it may.
 * A short wait does time out, or Python's threads would never ask for their turn. */
#define AWAIT_CONDITION(call, timed_out) \
    if (!dial()) { \
        return call; \
    } \
    struct deadline deadline = read_deadline(until); \
    until = for_the_kernel(&deadline); \
    int result = call; \
    bool is_early = result == timed_out && !has_come(deadline.end); \
    return is_early && deadline.end - own_time() > 2 * LEAD ? 0 : result

int pthread_cond_timedwait(pthread_cond_t *condition, pthread_mutex_t *lock,
                           const struct timespec *until) {
    AWAIT_CONDITION(REAL(pthread_cond_timedwait)(condition, lock, until), ETIMEDOUT);
}

int pthread_cond_clockwait(pthread_cond_t *condition, pthread_mutex_t *lock, clockid_t clock,
                           const struct timespec *until) {
    AWAIT_CONDITION(REAL(pthread_cond_clockwait)(condition, lock, clock, until), ETIMEDOUT);
}

int cnd_timedwait(cnd_t *condition, mtx_t *lock, const struct timespec *until) {
    AWAIT_CONDITION(REAL(cnd_timedwait)(condition, lock, until), thrd_timedout);
}

/* Alarms that ring once. While one is set, our handler stands in front of the player's. */

static struct sigaction theirs;
static nanoseconds alarm_end;

static void ring(int number, siginfo_t *info, void *context) {
    if (!has_come(alarm_end)) {
        struct itimerval again = {.it_value = to_timeval(wait_for(alarm_end) + MICROSECOND)};
        REAL(setitimer)(ITIMER_REAL, &again, NULL);
        return;
    }
    sigaction(SIGALRM, &theirs, NULL);
    theirs.sa_flags & SA_SIGINFO ? theirs.sa_sigaction(number, info, context)
                                 : theirs.sa_handler(number);
}

static void stand_in_front(const struct itimerval *timer) {
    struct sigaction now;
    sigaction(SIGALRM, NULL, &now);
    if (now.sa_sigaction != ring) {
        theirs = now;
    }
    now = theirs;
    bool is_handled = now.sa_handler != SIG_DFL && now.sa_handler != SIG_IGN;
    if (is_handled && timerisset(&timer->it_value) && !timerisset(&timer->it_interval)) {
        struct timespec length = {timer->it_value.tv_sec, timer->it_value.tv_usec * MICROSECOND};
        alarm_end = own_time() + from_timespec(length);
        now.sa_sigaction = ring;
        now.sa_flags = (now.sa_flags | SA_SIGINFO) & ~SA_RESETHAND;
    }
    sigaction(SIGALRM, &now, NULL);
}

int setitimer(__itimer_which_t which, const struct itimerval *timer, struct itimerval *before) {
    if (which != ITIMER_REAL || !timer || !dial()) {
        return REAL(setitimer)(which, timer, before);
    }
    /* The old alarm is stopped first, so that it cannot ring while the handlers change. */
    REAL(setitimer)(which, &(struct itimerval){0}, before);
    stand_in_front(timer);
    return REAL(setitimer)(which, timer, NULL);
}

unsigned alarm(unsigned seconds) {
    struct itimerval timer = {.it_value.tv_sec = seconds}, before;
    setitimer(ITIMER_REAL, &timer, &before);
    return before.it_value.tv_sec + (before.it_value.tv_usec > 0);
}
