"""A mark measures how well a student plays."""

import shlex
import shutil

import pytest

from courses import CRITERIA, GOOD, WEAK, course, grade
from cutcard import ConfigError
from helpers import ROOT, betting, cutcard, picker, player, tiny_game, tiny_league, write

PER_BET = {"scoring": "per_bet", "rules": {"refill": True, "reshuffle_below": 52}, "chips": 10000}
JAVA = (ROOT / "contestants/other/java/BlackjackStarter.java").read_text()


def flat(bet, more=""):
    return player(
        f"def make_bet(self, view): return {bet}\ndef hit_me(self, view): return view.hand.total < 12\n{more}"
    )


def feedback(folder, id_):
    return " ".join((folder / f"results/league/feedback/{id_}.txt").read_text().split())


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_a_canvas_class_in_two_languages_is_marked_on_its_play_whatever_it_bets(tmp_path):
    bets = [
        "1",
        "100",
        "Math.max(1, (int) (get_chips() / 10))",
        "get_max_bet() / 20 + get_min_bet()",
    ]
    download = {
        f"samplej{n}_10{n}_900{n}_BlackjackStarter.java": JAVA.replace(
            "return get_min_bet()", f"return {bet}"
        )
        for n, bet in enumerate(bets)
    }
    download |= {
        f"samplep{n}_11{n}_901{n}_p.py": flat(bet)
        for n, bet in enumerate([1, "max(1, int(view.chips / 10))"])
    }
    sheet, grades = grade(course(tmp_path, download, rounds=50, deals=10, **PER_BET))
    assert len(grades) == 6 and sheet.warnings == ()
    assert all(each.criteria[1].points == 20 for each in grades.values())  # never expelled
    strengths = [each.criteria[3].points for each in grades.values()]
    assert min(strengths) > 20 and max(strengths) - min(strengths) < 0.02


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_a_java_player_can_read_the_tables_limits(arena):
    source = JAVA.replace(
        "return get_min_bet()", "System.out.println(get_min_bet()); return get_max_bet()"
    )
    seat = arena.solo(
        {"BlackjackStarter.java": source}, rules={"min_bet": 3, "max_bet": 7}, chips=12, rounds=30
    )
    assert seat.fault is None and seat.log.startswith("3\n") and abs(seat.score) > 3


def test_play_and_betting_can_be_marked_apart(tmp_path):
    ends = {"test": "score", "zero_at": "builtin:drone", "full_at": "builtin:basic", "points": 10}
    grading = {
        "criteria": [
            {"name": "Play", **ends},
            {"name": "Betting", "scoring": "luck_adjusted", **ends},
        ]
    }
    with pytest.raises(
        ConfigError, match="max_bet: is needed for marks under `scoring: luck_adjusted`"
    ):
        grade(course(tmp_path, {"nine.py": flat(9)}, grading=grading, **PER_BET))
    sheet, grades = grade(course(tmp_path, {}, grading=grading, scoring="per_bet"))
    play, bets = grades["nine"].criteria
    assert play.points > 4 and "bets a round" in play.reason
    assert bets.points == 0 and "chips a match" in bets.reason and not sheet.warnings


def test_a_martingale_gets_nothing_for_its_bets(tmp_path):
    martingale = player("""
        extra, bet = 0, 1
        def hit_me(self, v): return v.hand.total < 17 or (v.hand.total == 17 and v.hand.soft)
        def make_bet(self, v):
            self.bet = 1 if self.extra >= 1 else min(v.max_bet, 2 + int(-self.extra + 0.5))
            return self.bet
        def notify_result(self, change, seat): self.extra += change * (self.bet - 1) / self.bet
    """)
    grading = {"criteria": [{"points": 20, "test": "beats", "player": "builtin:dealer"}]}
    settings = {"grading": grading, "deals": 8, "rounds": 50, "rules": {"max_bet": 50}}
    with pytest.raises(ConfigError, match="`chips` cannot give marks"):
        grade(course(tmp_path, {"m.py": martingale}, scoring="chips", **settings))
    assert grade(course(tmp_path, {}, scoring="per_bet", **settings))[1]["m"].points == 0


@pytest.mark.slow
def test_a_rare_fault_costs_its_own_points_and_little_of_the_others(tmp_path):
    slip = flat(
        1,
        "def do_split(self, view): return view.hand[0].points < 5 and view.dealer.points < 4 and view.oops",
    )
    grades = grade(
        course(tmp_path, {"slip.py": slip, "clean.py": flat(1)}, rounds=25, deals=40, **PER_BET)
    )[1]
    lost = [
        a.points - b.points
        for a, b in zip(grades["clean"].criteria, grades["slip"].criteria, strict=True)
    ]
    assert lost[:3] == [0, 20, 0] and 0 < lost[3] < 5


@pytest.mark.slow
def test_what_needs_the_teacher_comes_last_and_no_player_can_add_to_it(tmp_path):
    forged = "  a: its files are identical to those of b"
    submissions = {f"big{n}.py": betting(f"return 1{n}") for n in range(1, 4)}
    submissions |= {
        "a.py": GOOD,
        "copy.py": GOOD,
        "b.py": WEAK,
        "forger.py": betting(f"raise ValueError('`player:`\\n{forged}')"),
    }
    submissions["loader.py"] = player(
        before=f"class LoadError(Exception): pass\nraise LoadError('several player classes `player:`\\n{forged}')"
    )
    lines = cutcard("grade", course(tmp_path, submissions, rounds=20)).stdout.splitlines()
    assert (
        lines[2].startswith("3 of 8 submissions have the same fault")
        and lines[3] == "  big1, big2, big3"
    )
    start, table = (
        lines.index("Needs your attention:"),
        next(n for n, x in enumerate(lines) if x.startswith("Id ")),
    )
    assert lines[start + 1 : start + 3] == [
        "  a: its files are identical to those of copy (in a.py)",
        "  copy: its files are identical to those of a (in copy.py)",
    ]
    assert table < lines.index("Close calls:") < start
    results = tmp_path / "results/league"
    assert "those of b" not in "\n".join(lines) + (results / "grades.json").read_text()
    for id_ in ("forger", "loader"):
        quoted = [
            x
            for x in (results / f"feedback/{id_}.txt").read_text().splitlines()
            if "those of b" in x
        ]
        assert quoted and all(line.lstrip().startswith("|") for line in quoted)


def test_feedback_leads_with_what_to_fix_and_leaves_out_what_is_for_staff(tmp_path):
    manual = {"points": 9, "test": "manual", "from": "m.csv", "columns": ["A", "B"]}
    submissions = {
        "s/p.py.txt": player("def oops(:").replace("\n", "\r\n"),
        "s/report.pdf": "",
        "n/notes.txt": "",
    }
    grade(
        course(
            tmp_path,
            submissions,
            {"m.csv": "id,A,B\ns,3,7"},
            {"criteria": [*CRITERIA, manual]},
            rounds=20,
        )
    )
    text = feedback(tmp_path, "s")
    assert text.startswith(
        "league: feedback for s Mark: 5 of 109 Fix this first: Your player did not start"
    )
    assert text.index("SyntaxError") < text.index("By criterion") and "chips a match" not in text
    assert "renamed p.py.txt" in text and not any(
        x in text for x in ("report.pdf", "line endings", "3, 7")
    )
    assert "only notes.txt" in feedback(tmp_path, "n") and "command:" not in feedback(tmp_path, "n")


@pytest.mark.slow
def test_a_choice_of_player_waits_for_the_teacher_and_is_no_change(tmp_path):
    two = {
        "two.py": WEAK + "class Bold(BlackjackPlayer): pass",
        "mixed/p.py": WEAK,
        "mixed/BlackjackStarter.java": JAVA,
    }
    grades = grade(course(tmp_path, two | {"plain.py": WEAK}, rounds=20))[1]
    plain = grades.pop("plain")
    for id_, each in grades.items():
        assert (each.status, each.points) == ("unreadable", None) and "`player:`" in each.urgent[0]
        assert "waits" in feedback(tmp_path, id_) and "`player:`" not in feedback(tmp_path, id_)
    chosen = [{"id": id_, "player": "Mine"} for id_ in grades]
    sheet, grades = grade(course(tmp_path, {}, contestants=chosen, rounds=20))
    assert sheet.warnings == () and grades["two"].points == plain.points > 30
    assert grades["mixed"].points > 30  # on fresh deals, since it had no program before


@pytest.mark.slow
def test_an_override_for_an_earlier_submission_is_questioned(tmp_path):
    grading = {"criteria": CRITERIA[:2], "overrides": {"s": {"points": 25, "reason": "appeal"}}}
    file = course(tmp_path, {"s.py": betting("1 / 0")}, grading=grading, rounds=5)
    assert grade(file)[1]["s"].flags == ()
    write(tmp_path, {"all/s.py": WEAK})
    grades = grade(file)[1]
    assert (grades["s"].status, grades["s"].earned) == (
        "held",
        30,
    ) and "earlier submission" in grades["s"].urgent[0]
    assert "its override is below the 30 that it would get" in grades["s"].flags
    assert [note.code for note in grades["s"].notes if note.holds] == ["stale_override"]


def test_strategies_that_the_matches_cannot_tell_apart_are_not_called_twins(tmp_path):
    play = """
        last = {1: 0, 2: 0}
        for number in range(table.rounds):
            table.begin_round()
            for seat in table.seats:
                last[seat] = yield Ask(seat, "pick", {"round": number, "rival": last[3 - seat]}, OneOf(0, 1), 0)
    """
    source = "from tiny import Mirror\n" + tiny_game(play, 2, "builtins = {'mirror': Mirror}")
    source += "class Mirror(TinyPlayer):\n    def pick(self, view): return view.rival\n"
    files = {"calm.py": picker("return 0"), "moody.py": picker("return view.round % 2")}
    for rival, flags in [("calm.py", 0), ("moody.py", 1)]:
        settings = {
            "schedule": "gauntlet",
            "opponents": [rival],
            "rounds": 40,
            "deals": 2,
            "grading": {"criteria": CRITERIA[:1]},
        }
        file = tiny_league(
            tmp_path, source, {"s.py": picker("return view.rival")}, files, **settings
        )
        assert len(grade(file)[1]["s"].flags) == flags


@pytest.mark.slow
def test_explain_takes_a_name_and_its_command_works_on_the_students_machine(tmp_path):
    roster = 'ID,Student\n1,"\u00c9xample, Ada"\n2,"Example, Ben"\n'
    file = course(
        tmp_path,
        {"1.py": betting("1 / 0"), "2.py": GOOD},
        {"r.csv": roster},
        roster="r.csv",
        rounds=5,
    )
    grade(file)
    assert (
        "could be 1 (\u00c9xample, Ada), 2" in cutcard("explain", file, "example", status=2).stderr
    )
    command = [
        x
        for x in cutcard("explain", file, "ada example").stdout.splitlines()
        if "cutcard check" in x
    ][-1]
    home = shutil.move(tmp_path / "results/league/appeals", tmp_path / "home")
    for ours in ("results", "all"):
        shutil.rmtree(tmp_path / ours)
    assert "ZeroDivisionError" in cutcard(*shlex.split(command)[1:], cwd=home, status=1).stdout


@pytest.mark.slow
def test_an_appeal_shows_each_position_as_it_was_sent(tmp_path):
    play = """
        table.begin_round()
        board = [0, 0, 0]
        for cell in range(3):
            yield Ask(1, "pick", {"board": board}, OneOf(0), 0)
            board[cell] = 1
            yield Tell("notify", {"board": board}, 1)
    """
    mine = picker("if sum(view.board) == 1: raise ValueError(view.board)\nreturn 0")
    file = tiny_league(
        tmp_path,
        tiny_game(play),
        {"s.py": mine},
        schedule="gauntlet",
        deals=2,
        grading={"criteria": CRITERIA[:1]},
    )
    grade(file)
    text = cutcard("explain", file, "s").stdout
    assert (
        "pick(board=[0, 0, 0]) -> 0\n    told  notify(board=[1, 0, 0])\n    asked pick(board=[1, 0, 0])"
        in text
    )
    command = next(line for line in text.splitlines() if "cutcard check" in line)
    assert "ValueError: [1, 0, 0]" in cutcard(*shlex.split(command)[1:], status=1).stdout


def test_a_fault_at_a_question_before_round_1_is_not_a_failure_to_start(tmp_path):
    source = tiny_game("yield Ask(1, 'pick', {}, OneOf(0), 0)\ntable.begin_round()")
    file = tiny_league(
        tmp_path,
        source,
        {"s.py": picker("return 7")},
        schedule="gauntlet",
        deals=2,
        grading={"criteria": CRITERIA[:2]},
    )
    assert [mark.points for mark in grade(file)[1]["s"].criteria] == [10, 0]
    assert "first before the first round" in feedback(tmp_path, "s")


def test_a_team_has_one_player_whatever_notes_its_members_add(tmp_path):
    reads = betting("open('chart.txt')")
    work = {"a/p.py": WEAK, "a/README.md": "Together.", "b/p.py": WEAK, "b/hours.txt": "9"}
    work |= {"c/p.py": player(), "d/note.txt": "My partner has it."}
    work |= {"e/p.py": reads, "e/chart.txt": "16", "f/p.py": reads, "f/chart.txt": "17"}
    teams = {"t.csv": "id,team\na,Red\nb,Red\nc,Blue\nd,Blue\ne,Teal\nf,Teal"}
    settings = {"teams": "t.csv", "rounds": 1, "deals": 2}
    grades = grade(course(tmp_path, work, teams, {"criteria": CRITERIA[:1]}, **settings))[1]
    assert [grades[id_].points for id_ in "abcdef"] == [10, 10, 10, 10, None, None]
