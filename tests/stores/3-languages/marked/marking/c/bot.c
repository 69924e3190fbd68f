/* A Blackjack player in C: it bets the minimum, and hits below 17 hard.
 *
 * It subscribes to no events, so each line is short and has each key once. A player that
 * follows events should use a JSON library. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* What follows `"key":` in the line, or "" if the key is not there. */
static const char *after(const char *line, const char *key) {
    char quoted[32];
    snprintf(quoted, sizeof quoted, "\"%s\":", key);
    const char *found = strstr(line, quoted);
    return found ? found + strlen(quoted) : "";
}

/* The total of a list such as ["AS","5D"], with aces as 1. */
static int hard_total(const char *list) {
    int total = 0;
    for (; *list && *list != ']'; list++) {
        if (strchr("A23456789TJQK", *list) && list[-1] == '"') {
            total += *list == 'A' ? 1 : *list <= '9' ? *list - '0' : 10;
        }
    }
    return total;
}

int main(void) {
    static char line[4096];
    if (!fgets(line, sizeof line, stdin)) return 0;
    puts("{\"name\": \"C bot\", \"events\": []}");
    fflush(stdout);

    while (fgets(line, sizeof line, stdin)) {
        printf("{\"id\": %d, \"answer\": ", atoi(after(line, "id")));
        if (strstr(line, "\"make_bet\"")) {
            printf("%d}\n", atoi(after(line, "min_bet")));
        } else {
            int hit = strstr(line, "\"hit_me\"") && hard_total(after(line, "hand")) < 17;
            puts(hit ? "true}" : "false}");
        }
        fflush(stdout); /* or the reply would sit in a buffer until the player timed out */
    }
    return 0;
}
