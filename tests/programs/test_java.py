"""Java players with the habits of real students, each against a Python twin."""

import os
import subprocess

import pytest

from cutcard import load_league, run_league
from cutcard.programs.java.runtime import SOURCES
from cutcard.programs.snapshots import read_tree
from helpers import ROOT, by_id, cutcard, league_file, player, write, zipped

pytestmark = pytest.mark.needs("javac", "java")

# Every argument of every method bears on some answer, so the twin agrees only if all are right.
JAVA = """\
import foop.*;
import java.util.ArrayList;

public class PlayerB1 extends Player {
    public PlayerB1(int chips) { super(chips); /*CONSTRUCT*/ }
    static int sum(Hand hand) {
        int sum = 0;
        for (Card card : hand.getCards()) sum += Math.min(card.getValue(), 10);
        return sum;
    }
    static int sum(ArrayList<Hand> hands) {
        int sum = 0;
        for (Hand hand : hands) sum = (3 * sum + sum(hand)) % 101;
        return sum;
    }
    public int make_bet(ArrayList<Hand> last, int players, int position) {
        /*BET*/
        return 1 + (sum(last) + players + 2 * position + (int) get_chips()) % 9;
    }
    public boolean buy_insurance(Card mine, Card dealer, ArrayList<Hand> table) { return mine.getSuit() <= Card.HEART; }
    public boolean do_surrender(Card mine, Card dealer, ArrayList<Hand> table) { return mine.getValue() == 6 && dealer.getSuit() == Card.CLUB; }
    public boolean do_split(ArrayList<Card> mine, Card dealer, ArrayList<Hand> table) { return mine.get(1).getValue() != 13; }
    public boolean do_double(Hand mine, Card dealer, ArrayList<Hand> table) { return sum(mine) == 11; }
    public boolean hit_me(Hand mine, Card dealer, ArrayList<Hand> table) { return sum(mine) < 12 + sum(table) % 6; }
    public String toString() { return "has " + get_chips(); }
}
"""
TWIN = player(
    """
    last = hands = {}
    def notify_new_round(self, number): self.last, self.hands = self.hands, {}
    def notify_card(self, card, seat, hand): self.hands.setdefault(seat or 9, [[]])[hand].append(card)
    def notify_action(self, action, seat):
        if action == "split": self.hands[seat] = [[card] for card in self.hands[seat][0]]
    def make_bet(self, view): return 1 + (mix(self.last) + self.seats + 2 * (self.seat - 1) + int(view.chips)) % 9
    def buy_insurance(self, view): return str(view.hand[0])[1] in "SH"
    def do_surrender(self, view): return view.hand[0].card_number == 6 and view.dealer.suit_number == 1
    def do_split(self, view): return view.hand[1].card_number != 13
    def do_double(self, view): return hard(view.hand) == 11
    def hit_me(self, view): return hard(view.hand) < 12 + mix(view.table) % 6
    """,
    before="""
    def hard(hand): return sum(card.points for card in hand)
    def mix(table):
        total = 0
        for seat in sorted(table):
            for hand in table[seat]: total = (3 * total + hard(hand)) % 101
        return total
    """,
)


def java(bet="", construct="", *changes):
    source = JAVA.replace("/*BET*/", bet).replace("/*CONSTRUCT*/", construct)
    for old, new in changes:
        source = source.replace(old, new)
    return source


def compiled(folder, files):
    write(folder, files)
    command = ["javac", "--release", "8", "-nowarn", "-d", "out", "-sourcepath", SOURCES, *files]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return read_tree(folder / "out")


def habits(folder):
    in_package = java("", "", ("import foop.*;", "package foop;"))
    helped = java("new Helper().help(); new Object() { void f() { Math.abs(1L << 40); } }.f();")
    helper = "class Helper { void help() { Runnable r = () -> {}; r.run(); } }"
    classes = compiled(folder / "a", {"PlayerB1.java": helped, "Helper.java": helper})
    packaged = compiled(folder / "b", {"PlayerB1.java": in_package})
    course = {name: data for name, data in classes.items() if name.startswith("foop/")}
    return {
        "plain": {"PlayerB1.java": JAVA},
        "package": {"src/PlayerB1.java": in_package},
        "commented": {"PlayerB1.java": java("", "", ("import foop.*;", "//package foop;"))},
        "private": {
            "Mine.java": java(
                "", "", ("public class", "class"), ("public PlayerB1", "private PlayerB1")
            )
        },
        "chatty": {
            "PlayerB1.java": java(
                'System.out.println("{}"); Math.random();', 'System.out.print("hi");'
            )
        },
        "stdin": {
            "PlayerB1.java": java("if (new java.util.Scanner(System.in).hasNext()) return 0;")
        },
        "java8": {
            "PlayerB1.java": java(
                "int _ = 1; new Object() { void f() { yield(); } void yield() {} };"
            )
        },
        "selfpaid": {
            "PlayerB1.java": java(
                "try { increase_chips(1e6); decrease_chips(7); } catch (NegativeException | BrokeException e) { return 0; }"
            )
        },
        "bom": {"PlayerB1-1.JAVA.txt": JAVA.replace("\n", "\r\n").encode("utf-8-sig")},
        "big5": {"PlayerB1.java": java('String s = "\u8a31\u529f"; // \u84cb').encode("big5")},
        "b1": {  # with its own broken casino, the course's classes and a classmate's player
            "PlayerB1.java": helped + "// not the POOCasino",
            "Tools.java": helper,
            "POOCasino.java": "public class POOCasino { int x = ; ",
            "PlayerB12.java": java("return 0;", "", ("PlayerB1", "PlayerB12")).replace(
                "return 1 +", "// "
            ),
            "PlayerB1.class": packaged["foop/PlayerB1.class"],
            **course,
        },
        "classes": classes,
        "flatclasses": {"PlayerB1.class": packaged["foop/PlayerB1.class"]},
        "mixed": {"PlayerB1.java": helped, "bin/Helper.class": classes["Helper.class"]},
        "jar": {"player.jar": zipped(classes)},
    }


@pytest.mark.slow
def test_every_habit_scores_as_a_python_twin_does(tmp_path):
    handed_in = habits(tmp_path)
    files = {f"all/{name}.zip": zipped(files) for name, files in handed_in.items()}
    settings = {"schedule": "gauntlet", "opponents": ["builtin:random"], "seats": 3, "rounds": 150}
    file = league_file(tmp_path, files | {"all/twin.py": TWIN}, submissions="all", **settings)
    rows = by_id(run_league(load_league(file)))
    assert {id_: (row.faults, row.total) for id_, row in rows.items()} == dict.fromkeys(
        [*handed_in, "twin"], ((), rows["twin"].total)
    )
    assert "as Java 8" in rows["java8"].repairs[0]

    # With everything compiled once, a second run needs no compiler.
    memos = {path: path.stat().st_mtime_ns for path in (tmp_path / "results").rglob("*.kept")}
    run_league(load_league(file))
    assert len(memos) > 10 and memos == {path: path.stat().st_mtime_ns for path in memos}


@pytest.mark.slow
def test_java_faults_name_the_file_and_line(arena, tmp_path):
    broken = {
        "int[] a = {}; a[0]++;": ("exception", "at PlayerB1.make_bet(PlayerB1.java:17)"),
        "if (players > 0) return 0;": ("invalid_move", "See PlayerB1.java, line 16"),
        "int \u00e9t\u00e9 = ;": ("load", "PlayerB1.java:17: error"),
        "System.exit(2);": ("exit", "status 2"),
        "for (ArrayList<Object> l = new ArrayList<>(); l.size() < 400; ) l.add(new byte[1 << 20]);": (
            "resource",
            "256 MB",
        ),
        f'try {{ new java.io.FileReader("{tmp_path}/league.yaml"); }} catch (Exception e) {{ throw new Error(e); }}': (
            "exception",
            "sandbox refused",
        ),
    }
    seats = arena.play(*({"PlayerB1.java": java(code)} for code in broken))
    for seat, (kind, words) in zip(seats, broken.values(), strict=True):
        assert seat.fault.kind == kind and words in seat.fault.detail
        assert "cutcard.host" not in seat.fault.detail
    assert "\u00e9t\u00e9" in seats[2].fault.detail


def test_two_java_players_are_never_guessed_between(arena):
    files = {"PlayerB1.java": JAVA, "Other.java": JAVA.replace("PlayerB1", "Other")}
    assert "PlayerB1 in PlayerB1.java" in arena.solo(files).fault.detail
    both = {"PlayerB1.java": JAVA, "mine.py": TWIN}
    assert "several languages" in arena.solo(both).fault.detail
    assert arena.solo((both, {"player": "Mine"})).fault is None


@pytest.mark.slow
def test_the_highlow_starter_scores_as_its_twin_and_prints_to_its_log(arena):
    source = (ROOT / "runner/cutcard/games/highlow/handout/MyPlayer.java").read_text()
    source = source.replace("mine = card;", 'mine = card; System.out.println("got " + card);')
    twin = player(
        """
        def receive_card(self, card): self.mine = card; print("got", card)
        def make_move(self): return 20 <= self.mine.card_value < 32
        """,
        game="highlow",
    )
    seats = [
        arena.play(each, "builtin:random", game="highlow", rounds=40)[0]
        for each in ({"MyPlayer.java": source}, twin)
    ]
    assert seats[0].log.startswith("got ") and seats[0].fault is None
    assert (seats[0].score, seats[0].log) == (seats[1].score, seats[1].log)


@pytest.mark.slow
def test_casino_runs_six_classes(tmp_path):
    sources = {f"Player{c}.java": JAVA.replace("PlayerB1", f"Player{c}") for c in "ABCDEF"}
    classes = compiled(
        tmp_path / "build", {name: sources.pop(name) for name in ("PlayerE.java", "PlayerF.java")}
    )
    write(tmp_path, sources | classes | {"POOCasino.java": "class POOCasino { broken"})
    text = cutcard(
        "casino", 100, 1000, *[f"Player{c}" for c in "ABCDEF"], "--seed", 1, cwd=tmp_path
    ).stdout
    assert "Round 100" in text and "seat 6: PlayerF" in text and "expelled" not in text


@pytest.mark.slow
@pytest.mark.needs("cc")
def test_the_sample_in_three_languages(tmp_path):
    standings = run_league(load_league(ROOT / "configs/languages.yaml"), tmp_path)
    assert [row.expelled for row in standings.standings] == [0, 0, 0]


def test_a_missing_jdk_is_one_error_for_the_teacher(tmp_path):
    file = league_file(
        tmp_path, {f"all/s{n}/PlayerB1.java": JAVA for n in range(5)}, submissions="all"
    )
    done = cutcard("run", file, env={"PATH": os.devnull}, status=2)
    assert done.stderr.count("Install a JDK") == 1 and not done.stdout
