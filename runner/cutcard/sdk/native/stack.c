/* Let the stack of a student's own program grow to the memory limit.
 *
 * The limit is raised here, and not before the program starts, because the C library gives each
 * thread a stack of the size that it finds at the start. Those count towards the kernel's limit on
 * data, so a few threads would use it up. Node asks again for each thread, so it is left alone,
 * along with all other installed programs.
 */

#define _GNU_SOURCE
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

__attribute__((constructor)) static void widen_stack(void) {
    const char *wanted = getenv("CUTCARD_STACK"), *folder = getenv("HOME");
    char program[PATH_MAX] = "";
    struct rlimit limit;
    if (!wanted || !folder || readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        return;
    }
    if (!strncmp(program, folder, strlen(folder)) && !getrlimit(RLIMIT_STACK, &limit)) {
        rlim_t size = strtoull(wanted, NULL, 10);
        limit.rlim_cur = size < limit.rlim_max ? size : limit.rlim_max;
        setrlimit(RLIMIT_STACK, &limit);
    }
}
