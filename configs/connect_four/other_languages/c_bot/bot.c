/* Plays the first column that has room. It asks for no events, so its lines stay short. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long number_after(const char *line, const char *key) {
    const char *found = strstr(line, key);
    return found ? atol(found + strlen(key)) : -1;
}

int main(void) {
    static char line[65536];
    while (fgets(line, sizeof line, stdin)) {
        long id = number_after(line, "\"id\":");
        if (strstr(line, "\"type\":\"start\""))
            puts("{\"name\":\"Leftmost\",\"events\":[]}");
        else
            printf("{\"id\":%ld,\"answer\":%ld}\n", id, number_after(line, "\"legal\":["));
        fflush(stdout);
    }
}
