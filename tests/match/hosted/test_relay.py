"""Engines that start their players, or listen for them."""

import pytest

from cutcard.core.text import GameError
from relayed import SHAPES, bot, play

slow = pytest.mark.slow
every_shape = pytest.mark.parametrize("shape", SHAPES)


def outcome(seats):
    return [seat.fault.reason if seat.fault else seat.score for seat in seats]


@every_shape
def test_two_honest_players_play_several_rounds(arena, shape):
    assert outcome(play(arena, shape, bot(), bot(), rounds=2)) == [12, 12]


@every_shape
def test_a_crash_counts_though_the_engine_would_swallow_it(arena, shape):
    rival, seat = play(arena, shape, bot(), bot("1 / (turn - 1)"))
    assert outcome([rival, seat]) == [1, "ended"]
    assert 'File "bot.py", line 11' in seat.fault.detail and "go 1" in seat.fault.detail


@slow
@pytest.mark.parametrize("shape", ["pipes", "listens"])
@pytest.mark.parametrize(
    ("move", "reason", "words"),
    [
        ("turn and think(9)", "cpu_time", "more than its 100 ms"),
        ("turn and sys.exit()", "ended", "ended with status 0"),
        ("if turn: os.close(1); link and link.shutdown(2); time.sleep(9)", "bad_reply", "hung up"),
        ("if turn: continue", "asleep", "flushed"),
        ("if turn: sink.write('2'); sink.flush(); continue", "asleep", "flushed"),
        ("for _ in range(turn * 100): print('x' * 50_000, file=sink)", "bad_reply", "flooded"),
    ],
)
def test_a_player_is_at_fault_alone(arena, shape, move, reason, words):
    rival, seat = play(arena, shape, bot(), bot(move))
    assert outcome([rival, seat]) == [1, reason] and words in seat.fault.detail


@slow
@pytest.mark.parametrize(
    ("shape", "before"),
    [
        ("listens", "time.sleep(9)"),
        ("listens", "sys.exit()"),
        ("starts", "print(1); time.sleep(9)"),
    ],
)
def test_a_player_that_never_connects_has_not_started(arena, shape, before):
    seat, rival = play(arena, shape, bot(before=before), bot())
    assert seat.fault.at_start and "never connected" in seat.fault.detail and not rival.fault


@pytest.mark.parametrize(
    "before", ["sys.argv[1] = '5801'", "first = socket.create_connection(('localhost', 5800))"]
)
def test_a_player_that_connects_twice_or_elsewhere_is_told_so(arena, before):
    seat, rival = play(arena, "listens", bot(before=before), bot())
    assert seat.fault.facts["cap"] == "connection" and not rival.fault


@slow
@pytest.mark.parametrize(
    "move",
    [
        "for _ in range(turn * 5): sink.write(' '); sink.flush(); think(0.04)",  # an early start
        "print(2, file=sink, flush=True); think(0.3); continue",  # thinking after the answer
    ],
)
def test_a_move_is_all_the_time_between_the_ends_of_two_answers(arena, move):
    assert outcome(play(arena, "pipes", bot(move), bot("time.sleep(0.3)"))) == ["cpu_time", 1]


@slow
def test_the_match_has_a_limit_too_and_waiting_for_a_rival_is_free(arena):
    limits = {"move": "300ms", "match": "300ms"}
    seats = play(arena, "listens", bot(), bot("time.sleep(0.2)"), limits=limits)
    assert outcome(seats) == [1, "match_time"] and seats[0].usage.total < 0.1


@slow
@pytest.mark.parametrize(
    ("ending", "after"),
    [
        ("each[0].wait()", ""),
        ("each[0].wait()", "1 / 0"),
        ("each[0].communicate()", "input()"),
        ("each[0].communicate()", "input(); think(9)"),
        ("each[0].kill()", "think(9)"),
        ("time.sleep(0.3)", ""),
    ],
)
def test_nothing_counts_once_the_engine_has_finished_with_a_player(arena, ending, after):
    changes = f"def end():\n    for each in seats: tell(each, 'bye'); {ending}"
    assert outcome(play(arena, "pipes", bot(after=after), bot(), changes=changes)) == [6, 6]


@slow
@pytest.mark.parametrize(
    ("shape", "move"),
    [
        ("pipes", "turn == 2 and think(0.5)"),
        ("listens", "turn == 2 and time.sleep(1)"),
        ("pipes", "turn == 1 and time.sleep(1)"),  # and the game goes on, one answer behind
    ],
)
def test_an_engine_that_times_a_player_out_is_never_scored(arena, shape, move):
    changes = """
        def read(seat, patient=read):
            global TIMEOUT
            TIMEOUT = 0.4 if all(scores) else None  # only once both have started
            return patient(seat)
    """
    with pytest.raises(GameError, match="stopped waiting for seat 2"):
        play(arena, shape, bot(), bot(move), changes=changes, limits={"move": "1s"})


@slow
@pytest.mark.parametrize(
    ("shape", "changes", "words"),
    [
        ("pipes", "def end(): time.sleep(20)", "was not reading from any player"),
        ("listens", "def end(): 1 / 0", "ZeroDivisionError"),
        ("listens", "PORTS = (5800, 5999)", "did not listen at the port that seat 2"),
        ("listens", "print(0, 0); sys.exit()", "did not listen at the port that seat 1"),
        (
            "pipes",
            "def end(): select.select([each[1] for each in seats], [], []); time.sleep(9)",
            "not reading",
        ),
    ],
)
def test_an_engine_that_hangs_or_fails_is_never_scored(arena, shape, changes, words):
    with pytest.raises(GameError, match=words):
        play(arena, shape, bot(), bot(), changes=changes)


def test_a_player_cannot_print_the_result_through_the_engines_own_stdout(arena):
    seats = play(arena, "starts", bot(before="print(99, 0)"), bot())
    assert outcome(seats) == [6, 6] and seats[0].log == "99 0\n"


READS_EVERYONE = """
    def tell(seat, text):
        if text != "wait" or TELLS_ALL: seat[2].write(text.encode() + b"\\n")
    def read(seat):
        while True:
            for ready in select.select([each[1] for each in seats], [], [])[0]:
                if (said := ready.readline()).strip(): return int(said)
"""


@slow
def test_an_engine_that_reads_from_everyone_blames_only_when_it_is_sure(arena):
    silent, framer = bot("if turn == 2: continue"), bot("if turn == 2: print(file=sink); continue")
    seats = play(arena, "pipes", bot(), silent, changes=READS_EVERYONE + "    TELLS_ALL = False")
    assert outcome(seats) == [1, "asleep"]
    with pytest.raises(GameError, match="whose turn it was is unknown") as failure:
        play(arena, "pipes", framer, bot(), changes=READS_EVERYONE + "    TELLS_ALL = True")
    assert failure.value.seats == [1, 2]


def test_an_answer_that_breaks_the_engine_holds_only_its_author(arena):
    senseless = bot("if turn: print('north', flush=True); continue")
    with pytest.raises(GameError, match="ValueError") as failure:
        play(
            arena,
            "pipes",
            bot(),
            senseless,
            changes="def read(seat): return int(seat[1].readline())",
        )
    assert failure.value.seats == [2]


@slow
@pytest.mark.parametrize(
    ("work", "expected"), [("print(len(sys.stdin.read()))", [6, 9]), ("1 / 0", [1, "ended"])]
)
def test_an_engine_may_start_a_player_for_each_move(arena, work, expected):
    changes = """
        scores = [0, 0]
        for turn in range(6):
            said = subprocess.run(commands[turn % 2], shell=True, input=b"abc", stdout=PIPE).stdout
            scores[turn % 2] += int(said or 0)
        print(*scores); sys.exit()
    """
    assert (
        outcome(play(arena, "pipes", "print(2)", f"import sys\n{work}", changes=changes))
        == expected
    )


C = r"""#include <netdb.h>
#include <stdio.h>
#include <unistd.h>
int main(int count, char **words) {
    struct addrinfo *to, wanted = {.ai_socktype = SOCK_STREAM};
    if (count > 1 && !getaddrinfo("localhost", words[1], &wanted, &to)) {
        int line = socket(to->ai_family, SOCK_STREAM, 0);
        if (connect(line, to->ai_addr, to->ai_addrlen)) return 1;
        dup2(line, 0), dup2(line, 1);
    }
    for (char said[20]; fgets(said, 20, stdin) && *said != 'b';) if (*said == 'g') write(1, "3\n", 2);
}"""
JAVA = """import java.io.*;
public class Bot { public static void main(String[] a) throws IOException {
    java.net.Socket line = a.length > 0 ? new java.net.Socket("localhost", Integer.parseInt(a[0])) : null;
    BufferedReader in = new BufferedReader(new InputStreamReader(line == null ? System.in : line.getInputStream()));
    PrintStream out = line == null ? System.out : new PrintStream(line.getOutputStream());
    for (String said; !(said = in.readLine()).equals("bye"); ) if (said.startsWith("go")) out.println(4);
}}"""


@slow
@pytest.mark.needs("cc", "javac")
def test_players_in_c_and_java(arena):
    for shape in ("pipes", "listens"):
        seats = play(arena, shape, {"bot.c": C}, {"Bot.java": JAVA}, limits={"start": "10s"})
        assert outcome(seats) == [9, 12]


GIVES_UP = """
    server = socket.create_server(("127.0.0.1", 5800))
    time.sleep(0.4); print(0, 0); sys.exit()
"""


@slow
def test_an_engine_that_stops_waiting_for_a_connection_is_never_scored(arena):
    with pytest.raises(GameError, match="stopped waiting for seat 1"):
        play(arena, "listens", bot(before="time.sleep(1)"), bot(), changes=GIVES_UP)


def test_a_last_word_that_the_engine_never_reads_is_no_sign_of_a_timeout(arena):
    slow_to_start = bot(before="think(0.2)", after="print('bye', file=sink, flush=True)")
    assert outcome(play(arena, "pipes", bot(), slow_to_start)) == [6, 6]
