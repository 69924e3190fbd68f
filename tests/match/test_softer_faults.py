"""Leagues in which a timeout or an exception costs a move, and not the match."""

import time

import pytest

from cutcard import ConfigError, load_league
from cutcard.match.play import replay
from cutcard.sandbox.linux.client import LinuxProcess
from engines import STARTER, agent, host, hosted
from helpers import BURN, cutcard, picker, script, tiny_game, tiny_league, write

# Three questions. The answers are the digits of the score, and the safe move is 9.
DIGITS = tiny_game(
    """
    for _ in range(3):
        table.begin_round()
        yield Tell("notify_round", {"number": table.round}, EVERYONE)
        yield Tell("notify_again", {"number": table.round}, EVERYONE)
        for seat in table.seats:
            digit = yield Ask(seat, "pick", {"round": table.round}, WholeNumber(0, 9), 9)
            table.pay(seat, digit * 10 ** (3 - table.round))
    """,
    base="def notify_round(self, number): pass\ndef notify_again(self, number): pass\ndef prepare(self): pass",
)
SOFT = {"on_timeout": "substitute", "on_exception": "substitute", "limits": {"move": "100ms"}}


def play(arena, player, **settings):
    write(arena.folder, {"tiny.py": DIGITS})
    seat = arena.solo(player, game="tiny", plugins=["tiny.py"], rounds=3, **SOFT | settings)
    league = arena.league
    assert replay(arena.result, league.terms, league.game).scores == {1: seat.score}
    return seat


def outcome(seat):
    return seat.score, seat.substitutions.count if seat.substitutions else 0, seat.fault


def in_round_2(code, before=""):
    lines = "".join(f"\n    {line}" for line in code.splitlines())
    return picker(
        f"if view.round == 2:{lines}\nreturn view.round", f"import os, time\n{BURN}\n{before}"
    )


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("1 / 0", (193, 1)),
        ("self.propose(5); 1 / 0", (193, 1)),
        ("while True: pass", (193, 1)),
        ("burn(0.15); return 7", (193, 1)),  # the late 7 is not taken for round 3
        ("self.propose(4); self.propose(5); self.propose(77)\nwhile True: pass", (153, 0)),
        ("while True: self.propose(5)", (153, 0)),
        ("self.propose(5); burn(0.2); self.propose(6); burn(1)", (153, 0)),
        ("self.propose(5); return 6", (163, 0)),
        ("self.propose(5)\nfor _ in range(3):\n    try: burn(9)\n    except: pass\nreturn 7", (153, 0)),
        pytest.param("self.propose(5); time.sleep(60)", (153, 0), marks=pytest.mark.slow),
    ],
)  # fmt: skip
def test_what_is_played(arena, code, expected):
    assert outcome(play(arena, in_round_2(code))) == (*expected, None)


def test_a_proposal_counts_if_it_was_in_time_however_late_it_is_read(arena, monkeypatch):
    send = LinuxProcess.send

    def send_and_stall(process, data):
        began, rest = process.cpu(), send(process, data)
        while b'"view":{"round":2}' in bytes(data) and process.cpu() < began + 0.3:
            time.sleep(0.1)
        return rest

    monkeypatch.setattr(LinuxProcess, "send", send_and_stall)
    code = "burn(0.05); self.propose(5); burn(0.1); self.propose(6); burn(9)"
    assert outcome(play(arena, in_round_2(code))) == (153, 0, None)


def test_by_default_a_proposal_changes_nothing(arena):
    seat = play(arena, in_round_2("self.propose(5)\nwhile True: pass"), on_timeout=None)
    assert seat.fault.kind == "timeout" and "must stop well before" in seat.fault.detail


@pytest.mark.parametrize("code", ["os._exit(0)", "raise SystemExit", "bytearray(2**32)"])
def test_other_faults_still_expel(arena, code):
    assert play(arena, in_round_2(code)).fault.kind in ("exit", "resource")


def test_the_matchs_limit_still_expels(arena):
    limits = {"move": "100ms", "match": "150ms"}
    seat = play(arena, picker("while True: self.propose(1)"), limits=limits)
    assert seat.fault.round == 2 and "total of 150 ms" in seat.fault.detail


def test_a_failed_notification_loses_no_later_event(arena):
    player = picker("return len(heard)", "heard = []")
    player += "    def notify_round(self, number): assert number != 2\n"
    player += "    def notify_again(self, number): heard.append(number)\n"
    assert outcome(play(arena, player)) == (193, 1, None)


def test_substitutions_of_every_cause_count_towards_the_most(arena):
    player = picker("return [lambda: 77, lambda: 1 / 0, lambda: 77][view.round - 1]()")
    within = play(arena, player, on_invalid_move="substitute", max_substitutions=3)
    assert outcome(within) == (999, 3, None)
    assert [round for round, _ in within.substitutions.each] == [1, 2, 3]
    assert [each.kind for each in within.substitutions.examples] == ["invalid_move", "exception"]
    past = play(arena, player, on_invalid_move="substitute", max_substitutions=2)
    assert past.fault.round == 3 and "allows 2 substitutions" in past.fault.detail


def test_a_question_may_have_a_limit_of_its_own(arena):
    player = in_round_2("burn(0.2); return int(0.2 < self.time_left() < 0.3)")
    assert outcome(
        play(arena, player, limits={"move": "100ms", "questions": {"pick": "500ms"}})
    ) == (113, 0, None)
    assert outcome(
        play(arena, player, limits={"move": "100ms", "questions": {"prepare": "5s"}})
    ) == (193, 1, None)


def test_the_clock_is_right_after_a_cut_off(arena):
    code = "self.propose(1)\nwhile view.round == 1 or self.time_left() > 0.01: pass\nreturn 2"
    assert outcome(play(arena, picker(code))) == (122, 0, None)


# The rival thinks for 0.3 s, during which the first seat could think too.
PONDER = """
    first, rival = [seat.call('agent:Agent') for seat in seats]
    answers = []
    for turn in range(3):
        try: answers.append(first.move(turn))
        except NoAnswer: answers.append(-1)
        rival.think()
    return [answers[-1], answers.count(-1)]
"""
RIVAL = agent("pass", more="def think(self): time.sleep(0.3)")


def ponder(arena, player):
    return [seat.score for seat in host(arena, hosted(PONDER), player, RIVAL, **SOFT)]


def test_a_player_that_is_cut_off_cannot_think_in_its_rivals_turn(arena):
    code = "propose(0)\nwhile given[0] < 2: pass\nreturn time.process_time()"
    used, missed = ponder(arena, agent(code, "from cutcard.sdk import propose"))
    assert missed == 0 and used < 0.4


def test_thinking_in_a_thread_costs_as_many_moves_as_it_took(arena):
    thinker = agent(
        "if given[0] == 0: threading.Thread(target=think).start()\nreturn os.getpid()",
        f"import threading\n{BURN}\ndef think(): time.sleep(0.01); burn(0.35)",
    )
    run = """
        first = seats[0].call('agent:Agent')
        process = psutil.Process(first.move(0))
        while process.num_threads() > 2: time.sleep(0.01)
        for missed in range(9):
            try: return [first.move(1) and missed]
            except NoAnswer: pass
    """
    assert host(arena, hosted(run, 1, before="import psutil"), thinker, **SOFT)[0].score == 2


def test_a_module_may_be_imported_just_after_a_cut_off(arena):
    run = "return [seats[0].call('agent:Agent').move() + seats[0].call('math:sqrt', 4)]"
    player = agent("propose(5)\nwhile True: pass", "from cutcard.sdk import propose")
    [seat] = host(arena, hosted(run, 1), player, **SOFT)
    assert outcome(seat) == (7, 0, None)


def test_an_engine_that_lets_no_answer_out_expels(arena):
    run = "return [seats[0].call('agent:Agent').move(), 0]"
    first, _ = host(arena, hosted(run), agent("1 / 0"), STARTER, **SOFT)
    assert "move gave no answer" in first.fault.detail
    assert "ZeroDivisionError" in first.substitutions.first.detail


@pytest.mark.parametrize(
    "ask", ["seats[0].run(stdin=str(n))", "seats[0].send(n) or seats[0].read_line()"]
)
def test_a_programs_late_line_is_never_the_next_answer(arena, ask):
    run = f"""
        total = 0
        for n in (1, 2, 3):
            try: total = 10 * total + int({ask})
            except NoAnswer: total = 10 * total + 9
        return [total]
    """
    bot = f"import sys, time\n{BURN}\nfor n in sys.stdin:\n    burn(0.5 * (int(n) == 2)); print(int(n))"
    plugin = hosted(run, 1, entry="[Program('bot.py', 'python -S bot.py')]")
    [seat] = host(arena, plugin, {"bot.py": bot}, **SOFT | {"limits": {"move": "200ms"}})
    assert outcome(seat) == (193, 1, None)


def test_the_protocol_has_proposals_and_drops_late_replies(arena):
    bot = script(f"""
        exec({BURN!r})
        assert json.loads(input())["on_timeout"] == "substitute"
        say()
        for message in map(json.loads, sys.stdin):
            round = message["view"]["round"]
            if round == 2:
                say(id=message["id"], propose=5)
                burn(0.13)
            say(id=message["id"], answer=round)
    """)
    assert outcome(play(arena, bot)) == (153, 0, None)


@pytest.mark.needs("javac")
@pytest.mark.slow
def test_java_proposes_and_survives(arena):
    source = """import java.util.Map;
    public class Mine extends cutcard.Player {
        volatile long work;
        public Object answer(String question, Map<String, Object> view) {
            int round = (Integer) view.get("round");
            if (round == 1) throw new IllegalStateException();
            propose(5);
            while (round == 2) work++;
            return timeLeft() > 0.1 ? 3 : 0;
        }
    }"""
    assert outcome(play(arena, {"Mine.java": source}, limits={"move": "400ms"})) == (953, 1, None)


@pytest.mark.slow
def test_feedback_and_the_report_show_each_substitution(tmp_path):
    player = picker("return [lambda: 1, lambda: 1 / 0, lambda: [][0]][view.round - 1]()")
    grading = {"criteria": [{"points": 1, "test": "no_faults"}]}
    file = tiny_league(
        tmp_path, DIGITS, {"a.py": player}, rounds=3, deals=2, grading=grading, **SOFT
    )
    cutcard("grade", file, "--jobs", 1)
    feedback = (tmp_path / "results/league/feedback/a.txt").read_text()
    assert "Mark: 0 of 1" in feedback and "4 moves" in feedback
    assert feedback.count("round 2 (exception: pick raised ZeroDivisionError)") == 2
    assert feedback.count("round 3 (exception: pick raised IndexError)") == 2
    assert "ZeroDivisionError" in cutcard("explain", file, "a").stdout
    cutcard("report", file, "--names", "--to", tmp_path / "site")
    assert "pick raised IndexError" in next(tmp_path.glob("site/players/*.html")).read_text()
    assert (
        next((tmp_path / "site/replays").glob("*.js")).read_text().count("was played for it") == 2
    )


def test_an_unknown_question_is_refused_with_its_line(tmp_path):
    file = tiny_league(tmp_path, DIGITS, {"a.py": ""}, limits={"questions": {"prepair": "5s"}})
    with pytest.raises(ConfigError, match=r"league.yaml:\d+: limits.questions.prepair: .*prepare"):
        load_league(file)
