"""Runs that are repeated, changed, interrupted and damaged."""

import contextlib
import json
import re
import resource
import sqlite3
import subprocess
import time
from random import Random

import psutil
import pytest

from cutcard import ConfigError, RunnerError, load_league, read_standings, run_league
from cutcard.league.plan import drawn
from cutcard.store.store import Store
from helpers import (
    CUTCARD,
    Gate,
    alive,
    betting,
    by_id,
    cutcard,
    cutcard_json,
    league_file,
    numbers_league,
    picker,
    played,
    player,
    run,
    tiny_game,
    tiny_league,
    wait_until,
    write,
)
from tutorials import as_in_a_clone

BUILTINS = ["builtin:basic", "builtin:random", "builtin:counter", "builtin:dealer"]


def workers_of(runner):
    children = psutil.Process(runner.pid).children()
    return [each for each in children if "workers.worker" in " ".join(each.cmdline())]


@contextlib.contextmanager
def running(file, after=1):
    command = [*CUTCARD, "run", file, "--jobs", "2", "--format", "json"]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as runner:
        try:
            wait_until(
                lambda: runner.poll() is not None or played(file.parent / "results/league") >= after
            )
            yield runner
        finally:
            runner.kill()


@pytest.mark.slow
def test_the_seed_decides_the_results_and_the_number_of_jobs_does_not(tmp_path):
    file = league_file(tmp_path, contestants=BUILTINS, seats=3, deals=2)
    one = run(file, out=tmp_path / "1", jobs=1)[0]
    assert one == run(file, out=tmp_path / "4", jobs=4)[0]
    assert one != run(file, out=tmp_path / "4", seed="other")[0]
    assert cutcard_json("standings", tmp_path / "1") == one.to_json()


@pytest.mark.slow
def test_only_what_changed_is_played_again(tmp_path):
    file = league_file(
        tmp_path, {"p.py": player()}, contestants=["p.py", *BUILTINS[:3]], seats=2, seed=None
    )
    first, count = run(file)
    assert count == 12 and run(file) == (first, 0)

    write(tmp_path, {"p.py": betting("return 0")})
    changed, count = run(file)
    assert count == 6 and by_id(changed)["p"].expelled == 6

    league_file(tmp_path, contestants=BUILTINS[:3], seats=2, seed=None)
    without, count = run(file)
    assert (count, without.matches, set(by_id(without))) == (0, 6, {"basic", "random", "counter"})

    league_file(tmp_path, contestants=BUILTINS[:2], rounds=3)
    assert run(file)[0].matches == 2  # another league in the same folder has only its own matches

    league_file(
        tmp_path, {"p.py": player()}, contestants=["p.py", *BUILTINS[:3]], seats=2, seed=None
    )
    assert run(file) == (first, 0)


def test_a_drawn_seed_is_long_and_differs_between_folders(tmp_path):
    file = league_file(tmp_path, contestants=BUILTINS[:1], seed=None)
    seeds = set()
    for name in "ab":
        run(file, out=tmp_path / name)
        with Store(tmp_path / name) as store:
            seeds.add(store.league().seed)
    assert [len(seed) for seed in seeds] == [32, 32]
    assert (tmp_path / "a/results.sqlite").stat().st_mode & 0o077 == 0


def test_equal_scores_share_a_rank(tmp_path):
    files = {"a.py": player(), "b.py": player(), "c.py": betting("1 / 0")}
    standings = run(
        league_file(tmp_path, files, contestants=["*.py"], schedule="gauntlet", deals=3)
    )[0]
    assert [(row.id, row.rank, row.tied_with) for row in standings.standings] == [
        ("a", 1, ("b",)),
        ("b", 1, ("a",)),
        ("c", 3, ()),
    ]


@pytest.mark.slow
def test_a_run_in_progress_can_be_read_but_not_joined_and_ignores_edits(tmp_path):
    gate = Gate(tmp_path)
    gate.close()
    file = league_file(
        tmp_path, {"p.py": player()}, contestants=["p.py"], deals=30, plugins=gate.plugins
    )
    with running(file) as runner:
        gate.wait()
        family = [psutil.Process(runner.pid)]
        write(tmp_path, {"p.py": "broken("})
        with pytest.raises(ConfigError, match="another cutcard is running"):
            run(file)
        partial = read_standings(tmp_path / "results/league")
        assert not partial.complete and "unfinished" in partial.warnings[0]
        first = cutcard("replay", file).stdout.split()[0]
        assert "Round 5" in cutcard("replay", file, first).stdout
        assert alive(family)
        gate.open()
        row = json.loads(runner.communicate()[0])["standings"][0]
    assert (row["matches"], row["expelled"]) == (30, 0)


@pytest.mark.slow
def test_replay_is_exact_for_unseeded_randomness_and_shows_a_player_only_its_own(tmp_path):
    source = player(
        """
        def receive_card(self, card): print(card)
        def make_bid(self):
            bid = 3 + os.urandom(1)[0] % 8
            print(bid)
            return bid
        """,
        game="highlow",
    )
    file = league_file(
        tmp_path, {"p.py": source}, game="highlow", contestants=["p.py"], rotation="none"
    )
    run(file)
    (tmp_path / "p.py").unlink()
    with Store(tmp_path / "results/league") as store:
        match = next(iter(store.played()))
        said = store.match(match)[1].seats[0].log.split()
    whole = cutcard("replay", tmp_path / "results/league", match[:6]).stdout
    seen = cutcard("replay", tmp_path / "results/league", match, "--as", "p").stdout
    for card, bid in zip(said[::2], said[1::2], strict=True):
        assert f"p         is dealt {card}, keeps it, bids {bid}" in whole
        assert f'receive_card(card="{card}")' in seen and f"make_bid() -> {bid}" in seen
    assert seen.count("receive_card") == seen.count("make_bid") == 5
    assert "did not play" in cutcard("replay", file, match, "--as", "q", status=2).stderr
    assert "no stored match" in cutcard("replay", file, "zz", status=2).stderr


def test_dry_run_counts_and_estimates_and_writes_nothing(tmp_path):
    file = league_file(tmp_path, contestants=BUILTINS, seats=3, deals=5)
    text = cutcard("run", file, "--dry-run").stdout
    assert "60 matches: 4 tables, 5 deals each, 3 rotations" in text and "About" in text
    assert list(tmp_path.iterdir()) == [file]


@pytest.mark.parametrize("depth", [1, 2], ids=["a worker", "a template"])
@pytest.mark.slow
def test_the_death_of_a_helper_process_is_nobodys_fault(tmp_path, depth):
    gate = Gate(tmp_path)
    gate.close()
    file = league_file(
        tmp_path, {"p.py": player()}, contestants=["p.py"], deals=40, plugins=gate.plugins
    )
    with running(file) as runner:
        gate.wait()
        victim = wait_until(lambda: workers_of(runner))[0]
        if depth == 2:
            victim = wait_until(victim.children)[0]
        victim.kill()
        gate.open()
        errors = runner.communicate()[1]
    assert (
        "playing it again" if depth == 1 else "has died"
    ) in errors and "Traceback" not in errors
    assert run(file)[0] == run(file, out=tmp_path / "unbroken")[0]


@pytest.mark.slow
def test_a_full_disk_loses_no_finished_match(tmp_path):
    noisy = betting("print(os.urandom(1000).hex())")
    file = league_file(tmp_path, {"p.py": noisy}, contestants=["p.py"], deals=60)

    def limit():  # as a full disk does, this makes a write fail part of the way
        resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, resource.RLIM_INFINITY))

    done = cutcard("run", file, status=1, preexec_fn=limit)
    assert "the disk is full" in done.stderr and "Traceback" not in done.stderr
    kept = played(tmp_path / "results/league")
    standings, count = run(file)
    assert kept > 0 and count == 60 - kept and standings.complete


@pytest.mark.parametrize("damage", ["newer", "garbage", "cut short", "overwritten page", "foreign"])
@pytest.mark.slow
def test_a_store_that_cannot_be_used_is_named_and_left_alone(tmp_path, damage):
    file = league_file(tmp_path, contestants=BUILTINS[:1], deals=3)
    run(file)
    path = tmp_path / "results/league/results.sqlite"
    data = path.read_bytes()
    if damage in ("newer", "foreign"):
        with contextlib.closing(sqlite3.connect(path)) as db:
            db.execute(
                "PRAGMA user_version = 99" if damage == "newer" else "PRAGMA application_id = 1"
            )
    else:
        ruined = {"garbage": b"x" * 5000, "cut short": data[:9000]}
        path.write_bytes(ruined.get(damage, data[:4096] + b"\xff" * 4096 + data[8192:]))
    before = path.read_bytes()
    words = {"newer": "newer cutcard", "foreign": "not a cutcard store"}.get(damage, "is damaged")
    for action in (lambda: run(file), lambda: read_standings(path.parent)):
        with pytest.raises((ConfigError, RunnerError), match=words):
            action()
    assert path.read_bytes() == before


@pytest.mark.parametrize("name", ["balanced", "gauntlet"])
@pytest.mark.slow
def test_the_sample_leagues_run(tmp_path, name):
    as_in_a_clone(tmp_path)
    file = tmp_path / f"configs/{name}.yaml"
    file.write_text(re.sub(r"(?m)^deals: \d+", "deals: 1", file.read_text()))
    assert run(file)[0].complete


@pytest.mark.slow
def test_a_run_killed_twenty_times_ends_as_an_unbroken_one(tmp_path):
    gate = Gate(tmp_path, after=8)  # so that no run can end before its kill
    gate.close()
    file = league_file(
        tmp_path,
        {"bad.py": betting("assert view.chips > 997")},
        contestants=["bad.py", *BUILTINS],
        seats=3,
        deals=5,
        plugins=gate.plugins,
    )
    results, random, kept = tmp_path / "results/league", Random(20), 0
    for kill in range(20):
        # Some kills fall in start-up, and the others at a seeded moment after a seeded match.
        with running(file, after=kept + random.randrange(1, 6) if kill % 4 else -1) as runner:
            time.sleep(random.uniform(0, 0.03 if kill % 4 else 0.9))
            assert runner.poll() is None
        assert played(results) >= kept or not kept
        kept = max(played(results), 0)
    gate.open()
    resumed, count = run(file)
    assert count == 150 - kept
    assert resumed == run(file, out=tmp_path / "unbroken")[0]


@pytest.mark.slow
def test_a_player_that_hangs_at_start_up_is_not_waited_for_in_every_match(tmp_path):
    files = {"p.py": player(before="print('starting')\nwhile True: pass")}
    file = league_file(tmp_path, files, contestants=["p.py"], deals=40, limits={"start": "50ms"})
    standings = run(file, jobs=1)[0]
    assert standings == run(file, jobs=4, out=tmp_path / "four")[0]
    faults = standings.standings[0].faults
    assert ["not started again" in fault.detail for fault in faults] == [False] * 6 + [True] * 34
    with Store(tmp_path / "results/league") as store:
        started = sum(bool(store.match(id_)[1].seats[0].log) for id_ in store.played())
    assert started == 6


@pytest.mark.slow
def test_editing_a_plugin_plays_nothing_again_unless_it_has_a_game(tmp_path):
    hook = "from cutcard.core import hookimpl\n@hookimpl\ndef cutcard_rubric_tests(): return []\n"
    source = tiny_game("table.begin_round(); yield Ask(1, 'pick', {}, OneOf(0), 0)")
    settings = {"plugins": ["tiny.py", "extra.py"], "deals": 2}
    file = tiny_league(
        tmp_path, source, {"a.py": picker("return 0")}, {"extra.py": hook}, **settings
    )
    assert run(file)[1] == 2
    for edit in ("# one", "# two"):
        write(tmp_path, {"extra.py": hook + edit})
        assert run(file)[1] == 0
    write(tmp_path, {"tiny.py": source + "# edited"})
    assert run(file)[1] == 2


def test_a_change_of_terms_is_named_before_its_matches_are_played_again(tmp_path):
    source = tiny_game("table.begin_round(); yield Ask(1, 'pick', {}, OneOf(0), 0)")

    def said(source, **settings):
        file = tiny_league(tmp_path, source, {"a.py": picker("return 0")}, deals=2, **settings)
        held = []

        def warn(text):
            if "played again" in text:
                held.append((text, played(tmp_path / "results/league")))

        run_league(load_league(file), jobs=1, warn=warn)
        return held

    again = "2 matches will be played again, after a change to "
    assert said(source) == []
    assert said(source + "# a comment") == [(again + "the source or handout of tiny.py", 0)]
    assert said(source) == []  # those matches are still stored
    changed = said(source, limits={"move": "2s"}, on_invalid_move="substitute")
    assert changed == [(again + "`on_invalid_move`, `limits.move`", 0)]


@pytest.mark.parametrize(
    ("table", "column", "change"),
    [
        ("league", "record", ('"deals"', '"weather": 1, "deals"')),
        ("league", "record", ('"move"', '"weather": 1, "move"')),
        ("entrants", "record", ('"digest"', '"weather": 1, "digest"')),
        ("seats", "fault", ('"raised"', '"struck_by_lightning"')),
    ],
)
def test_a_record_from_a_newer_version_says_so(tmp_path, table, column, change):
    run(league_file(tmp_path, {"p.py": betting("1 / 0")}, contestants=["p.py"]), out=tmp_path / "o")
    with contextlib.closing(sqlite3.connect(tmp_path / "o/results.sqlite")) as db, db:
        db.execute(f"UPDATE {table} SET {column} = replace({column}, ?, ?)", change)
    with pytest.raises(ConfigError, match="newer cutcard"):
        read_standings(tmp_path / "o")


@pytest.mark.slow
def test_those_whom_the_seeding_leaves_level_are_not_in_the_order_of_the_class_list(tmp_path):
    picks = {"a": 1, "b": 1, "c": 1, "d": 1, "z": 9}
    run(numbers_league(tmp_path, picks, schedule="balanced", tables_each=2), out=tmp_path / "heats")
    cup = load_league(numbers_league(tmp_path, picks, schedule="knockout", seeding="heats"))
    orders = {
        "".join(each.id for each in drawn(cup, seed, tmp_path / "cup").contestants)
        for seed in "123456"
    }
    assert len(orders) > 1 and {order[0] for order in orders} == {"z"}

    run_league(cup, out=tmp_path / "cup", jobs=1)
    cutcard("report", tmp_path / "cup", "--names", "--replays", 0)
    bracket = (tmp_path / "cup/report/stages.html").read_text()
    assert set(re.findall(r'(?s)"Seed">1<.*?<bdi>(.*?)<', bracket)) == {"z"}
