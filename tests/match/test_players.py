"""Players that are broken, or merely unusual, each in one way, in real processes."""

import json
import tracemalloc

import pytest

from cutcard.core.seeds import player_seed
from cutcard.match.play import replay
from helpers import BURN, betting, player, script

QUICK = {"move": "100ms", "start": "5s"}
HELLO = "input(); say(name='bot')\n"


@pytest.mark.parametrize(
    ("broken", "kind", "words"),
    [
        (betting("{}['x']"), "exception", "raised KeyError: 'x'"),
        (betting("raise KeyboardInterrupt"), "exception", "KeyboardInterrupt"),
        (betting("self.make_bet(view)"), "exception", "RecursionError"),
        (betting("input()"), "exception", "EOFError"),
        (betting("view.hand"), "exception", "it has chips, min_bet, max_bet"),
        (player("def notify_bet(self, bet, seat): 1 / 0"), "exception", "notify_bet raised Zero"),
        (player("def notify_card(self, card): pass"), "exception", "notify_card raised TypeError"),
        (
            betting("return 0"),
            "invalid_move",
            "answered 0; the answer must be a whole number from 1 to 1000",
        ),
        (betting("return True"), "invalid_move", "answered true"),
        (betting("return"), "invalid_move", "without `return`"),
        (betting("return float('nan')"), "invalid_move", "answered NaN"),
        (betting("return {1}"), "invalid_move", "<set {1}>"),
        (betting("return 10**5000"), "invalid_move", "JSON cannot hold"),
        (player("def hit_me(self, view): return 1"), "invalid_move", "must be true or false"),
        (betting("while True: pass"), "timeout", "100 ms of CPU time"),
        (betting("time.sleep(600)"), "timeout", "asleep"),
        (betting("burn(0.105)", before=BURN), "timeout", "CPU time"),
        (betting("sys.exit(3)"), "exit", "SystemExit"),
        (betting("print('bye'); os._exit(3)"), "exit", "status 3"),
        (betting("import ctypes; ctypes.string_at(0)"), "exit", "SIGSEGV"),
        (betting("os.kill(os.getpid(), 19)"), "timeout", "asleep"),
        (player(before="import nowhere"), "load", "No module named 'nowhere'"),
        (player("def oops(:"), "load", "def oops(:"),
        (player("def __init__(self, chips): pass"), "load", "__init__ raised TypeError"),
        (player("def initialize(self): [][0]"), "load", "initialize raised IndexError"),
        (player(before="sys.exit()"), "load", "SystemExit"),
        ("x = 1", "load", "define one subclass of BlackjackPlayer"),
        (player(game="highlow"), "load", "define one subclass of BlackjackPlayer"),
        (
            player() + "class Other(BlackjackPlayer): pass",
            "load",
            "Mine in mine.py, Other in mine.py",
        ),
        ({"notes.txt": "soon"}, "load", "only notes.txt"),
        (script(HELLO + "input(); print('{oops')"), "protocol", "sent {oops"),
        (script(HELLO + "input(); os.write(1, b'\"\\xff\"\\n')"), "protocol", "UTF-8"),
        (script(HELLO + "input(); say(id=7, answer=1)"), "protocol", "with id 1"),
        (
            script(HELLO + "input(); say(id=1, answer=1); say(id=1, answer=1); time.sleep(9)"),
            "protocol",
            "exactly one reply",
        ),
        (script(HELLO + "input(); say(id=1, error={'type': 'Boom'})"), "exception", "raised Boom"),
        (script(HELLO + "os.close(1); time.sleep(600)"), "exit", "closed its stdout"),
        (script("say(name=5)"), "protocol", "must be text"),
        (({"bot": "no program"}, {"command": ["./bot"]}), "load", "could not run ./bot"),
    ],
    ids=lambda value: value[-40:] if isinstance(value, str) else "",
)
def test_a_broken_player_is_expelled_alone_and_told_why(arena, broken, kind, words):
    before, seat, after = arena.play("builtin:basic", broken, "builtin:dealer", limits=QUICK)
    assert seat.fault.kind == kind
    assert words in seat.fault.detail
    assert seat.score == -1000
    assert before.fault is after.fault is None
    assert replay(arena.result, arena.league.terms, arena.league.game).faults == {2: seat.fault}


def test_a_reason_has_the_round_the_question_and_only_the_students_own_frames(arena):
    files = {
        "mine.py": player(
            """
            def notify_new_round(self, number): self.round = number
            def make_bet(self, view): return helper.bet(self.round)
            """,
            before="import helper",
        ),
        "helper.py": "import json\ndef bet(round):\n    return json.loads('1' if round < 3 else '')",
    }
    fault = arena.solo(files).fault
    assert fault.round == 3
    assert fault.detail.startswith('make_bet, given {"chips": ')
    assert 'File "mine.py"' in fault.detail and 'File "helper.py", line 3' in fault.detail
    assert fault.detail.count("File ") == 2 and "/" not in fault.detail


def test_an_exception_in_the_very_last_event_still_counts(arena):
    source = player(
        """
        def notify_new_round(self, number): self.round = number
        def notify_result(self, change, seat): assert self.round < 5
        """
    )
    seat = arena.solo(source)
    assert (seat.fault.round, seat.score) == (5, -1000)
    assert replay(arena.result, arena.league.terms, arena.league.game).faults == {1: seat.fault}


def test_megabytes_on_stderr_are_capped_and_the_move_counts(arena):
    seat = arena.solo(betting("sys.stderr.write('x' * 3_000_000 + 'end')"), rounds=2)
    assert seat.fault is None
    assert len(seat.log) < 66_000 and "the log is capped" in seat.log and seat.log.endswith("end")


def test_printing_by_any_route_goes_to_the_log_and_stdin_is_empty(arena):
    code = """
        print('{"id": 1, "answer": 99}')
        os.write(1, b"raw\\n")
        sys.__stdout__.write("dunder\\n")
        import ctypes; ctypes.CDLL(None).dprintf(1, b"from C\\n")
        assert sys.stdin.read() == ""
    """
    seat = arena.solo(betting(code, before="print('on import')"), rounds=1)
    assert seat.fault is None
    assert seat.log == 'on import\n{"id": 1, "answer": 99}\nraw\ndunder\nfrom C\n'


def test_a_stream_with_no_newline_leaves_the_runners_memory_flat(arena):
    flood = script(HELLO + "for _ in range(2000): os.write(1, b'x' * 65536)")
    arena.solo("builtin:drone")  # so that imports and caches are not counted
    tracemalloc.start()
    seat = arena.solo(flood)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert seat.fault.kind == "protocol" and "without ending the line" in seat.fault.detail
    assert peak < 3_000_000


def test_a_player_that_never_reads_times_out_without_blocking_the_runner(arena):
    # It writes its replies ahead, so the runner's own writes fill the pipe.
    deaf = script(
        "say()\nfor n in range(1, 1500): say(id=n, answer=n % 2 == 0 and 3)\ntime.sleep(600)"
    )
    seat, *others = arena.play(deaf, game="highlow", rounds=700, limits=QUICK)
    assert seat.fault.kind == "timeout" and 1 < seat.fault.round < 700
    assert not any(other.fault for other in others)


def test_a_late_reply_is_never_taken_for_the_next_one(arena):
    rounds = []
    late = betting("time.sleep(1.5); return 7")
    seat = arena.solo(late, limits=QUICK, watch=rounds.append)
    assert (seat.fault.kind, seat.fault.round) == ("timeout", 1)
    assert next(s.answer for s in rounds[1].steps if hasattr(s, "answer")) == 1


def test_a_slow_import_is_not_held_to_the_move_limit(arena):
    slow = player(before=BURN + "burn(0.3); time.sleep(0.3)")
    assert arena.solo(slow, limits={"move": "50ms"}).fault is None
    fault = arena.solo(slow, limits={"start": "100ms"}).fault
    assert (fault.kind, fault.round) == ("timeout", 0)


def test_a_background_thread_is_charged_to_its_owner_alone(arena):
    spin = "import threading\nthreading.Thread(target=lambda: burn(30), daemon=True).start()"
    thinker = betting("burn(0.06)", before=BURN)
    burner, *rivals = arena.play(player(before=BURN + spin), *[thinker] * 5, limits=QUICK, rounds=2)
    assert burner.fault.kind == "timeout"
    assert not any(rival.fault for rival in rivals)


@pytest.mark.parametrize("dawdle", ["burn(0.05)", "time.sleep(0.2)"])
def test_dawdling_inside_the_move_limit_runs_into_the_match_total(arena, dawdle):
    seat = arena.solo(betting(dawdle, before=BURN), rounds=200, limits=QUICK | {"match": "0.5s"})
    assert seat.fault.kind == "timeout" and "total of 500 ms" in seat.fault.detail


@pytest.mark.parametrize(("game", "forfeit"), [("blackjack", -1000), ("highlow", -50)])
def test_when_all_fail_on_import_nobody_wins_by_seat(arena, game, forfeit):
    seats = arena.play(*[player(game=game, before="1 / 0")] * 4, game=game)
    assert [(seat.score, seat.fault.round) for seat in seats] == [(forfeit, 0)] * 4


def test_each_gets_its_own_utils_and_data(arena):
    def submission(word):
        source = player("name = utils.WORD + open('data.txt').read()", before="import utils")
        return {"mine.py": source, "utils.py": f"WORD = {word!r}", "data.txt": word}

    assert [seat.name for seat in arena.play(submission("a"), submission("b"))] == ["aa", "bb"]


@pytest.mark.parametrize(
    ("submission", "name"),
    [
        (player() + "class Helper: pass", "Mine"),
        (player() + "class Better(Mine): pass", "Better"),
        ((player() + "class Other(BlackjackPlayer): pass", {"player": "Other"}), "Other"),
        ((player() + "class BotS17(BlackjackPlayer): pass", {"id": "s17"}), "BotS17"),
        (player("def name(self): return 'From a method'"), "From a method"),
        ({"random.py": player("name = 'r' * random.randint(1, 1)", before="import random")}, "r"),
        ({"my player.v2.py": player()}, "Mine"),
        ({"mine.py": player(), "test_mine.py": "raise SystemExit"}, "Mine"),
        ({"a.py": player(), "b.py": "from a import Mine\nclass B(Mine): pass"}, "B"),
        (
            {"bot/__init__.py": "", "bot/x.py": "", "bot/m.py": player(before="from . import x")},
            "Mine",
        ),
        ({"src/m.py": player(before="import x"), "src/x.py": "", "README": ""}, "Mine"),
        ("import cutcard.sdk as s\nBase = s.BlackjackPlayer\nclass A(Base): pass", "A"),
        (
            {
                "u.py": "",
                "p/base.py": player(),
                "p/m.py": "from .base import Mine\nclass B(Mine): pass",
            },
            "B",
        ),
        ({"u.py": "", "bot/__init__.py": "", "bot/bot.py": player()}, "Mine"),
        ({"u.py": "", "code/player.py": player()}, "Mine"),
        (
            player(
                "position: int = 0",
                before="import dataclasses\n@dataclasses.dataclass(frozen=True)",
            ),
            "Mine",
        ),
        (player("seat = rounds = 0\ndef name(self): return f'{self.seat} {self.rounds}'"), "1 0"),
        (betting("assert 'chips' in view and 'hand' not in view"), "Mine"),
        (player() + "if __name__ == '__main__': sys.exit(1)", "Mine"),
        (player("def __init__(self): self.position = self.rounds = self.seat"), "Mine"),
    ],
    ids=lambda value: value if value in ("Mine", "Better", "Other") else "",
)
def test_the_right_class_is_found(arena, submission, name):
    seat = arena.solo(submission)
    assert (seat.fault, seat.name) == (None, name)


def test_hooks_come_in_order_and_events_are_positional(arena):
    source = player(
        """
        def __init__(self): print("init", self.seat, self.rules["min_bid"])
        def initialize(self): print("initialize")
        def position(self, where): print("position", where)
        def receive_card(self, c): print(c, c.card_value)
        def notify_bid(self, how_much, who): print(how_much, who)
        """,
        game="highlow",
    )
    rules = {"stacked_decks": ["2C 5D"]}
    seat = arena.play("builtin:drone", source, game="highlow", rounds=1, rules=rules)[1]
    assert seat.log.splitlines() == [
        "init 2 3",
        "initialize",
        "position 2",
        "5D 13",
        "3 1",
        "3 2",
        "3 3",
        "3 4",
    ]


def test_numpy_values_count_and_every_source_of_chance_repeats(arena):
    source = player(
        """
        def make_bet(self, view):
            print(random.random(), numpy.random.rand(), list({"a", "b", "c", "d", "e", "f"}))
            return numpy.int64(2)
        def hit_me(self, view): return numpy.array([view.hand.total])[0] < 12
        """,
        before="import numpy, random",
    )
    first, second = arena.play(source, source)
    assert first.fault is None and first.log != second.log
    assert arena.play(source, source)[0].log == first.log


def test_a_file_left_behind_is_gone_by_the_next_match(arena):
    litterer = player(
        "name = str(sorted(os.listdir()))\ndef initialize(self): open('note', 'w'); open(__file__, 'w')"
    )
    assert arena.solo(litterer).name == arena.solo(litterer).name == "['mine.py']"


def test_nothing_that_a_player_gets_gives_a_shuffle_away(arena, monkeypatch):
    spy = script(
        """
        print(input(), file=sys.stderr); say()
        print(sys.argv, os.environ, os.listdir(), file=sys.stderr)
        for line in sys.stdin:
            print(line, file=sys.stderr)
            message = json.loads(line)
            say(id=message["id"], answer=message.get("ask") == "make_bet" and 1)
        """
    )
    seat = arena.solo(spy, seed="hush-hush", rounds=1, rules={"stacked_decks": ["TC TD TH TS 4C"]})
    assert json.loads(seat.log.splitlines()[0]) == {
        "type": "start",
        "protocol": 1,
        "game": "blackjack",
        "seat": 1,
        "seats": 1,
        "rounds": 1,
        "chips": 1000,
        "limits": {"move": 1.0, "match": 30.0},
        "rules": {
            "min_bet": 1,
            "max_bet": None,
            "reshuffle_below": 26,
            "see_own_hole_card": False,
            "split_aces": "play_on",
            "refill": False,
            "credit": False,
        },
        "seed": player_seed(arena.result.deal, 1),
    }
    for secret in ("hush-hush", arena.result.deal, arena.result.id, '"4C"', str(arena.folder)):
        assert secret not in seat.log


def test_a_forked_player_finds_no_seed_in_its_memory(arena):
    code = "import gc; print([o for x in gc.get_objects() for o in gc.get_referents(x) if isinstance(o, str) and 'hush' + '-' in o and len(o) > 5])"
    assert (
        arena.solo(betting("import gc; gc.unfreeze()\n" + code), seed="hush-hush", rounds=1).log
        == "[]\n"
    )


def test_a_seat_that_is_never_asked_hears_everything_in_bounded_messages(arena):
    broke = player(
        """
        rounds_seen = 0
        def make_bet(self, view): return view.max_bet
        def notify_new_round(self, number):
            self.rounds_seen += 1
            assert number == self.rounds_seen
            if number == 400: print("heard all")
        """
    )
    rules = {"stacked_decks": ["5C TC TD 6C TS 9H"]}
    seat, _ = arena.play(broke, "builtin:basic", rounds=400, rules=rules)
    assert (seat.fault, seat.score, seat.log) == (None, -1000, "heard all\n")


def test_substitution_plays_the_safe_move_and_counts_it(arena):
    seat = arena.solo(betting("return 0"), on_invalid_move="substitute")
    assert (seat.fault, seat.substitutions.count, seat.substitutions.first.round) == (None, 5, 1)
    outcome = replay(arena.result, arena.league.terms, arena.league.game)
    assert outcome.substitutions[1].count == 5
    assert seat.score == arena.solo("builtin:drone").score
    assert arena.solo(betting("1 / 0"), on_invalid_move="substitute").fault.kind == "exception"
