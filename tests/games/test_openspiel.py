"""OpenSpiel's games."""

import subprocess
import sys

import pyspiel
import pytest

from cutcard import ConfigError
from cutcard.core import Move, Tell
from cutcard.games import openspiel
from cutcard.match.play import replay
from cutcard.testing import simulate
from helpers import ROOT, cutcard, cutcard_json, write
from tutorials import blocks

REFUSED = {
    "it needs `rules`": "add_noise cached_tree coop_to_1p efg_game misere nfg_game normal_form_extensive_game repeated_game repeated_poker restricted_nash_response start_at turn_based_simultaneous_game zerosum",
    "mean-field": "mfg_crowd_modelling mfg_crowd_modelling_2d mfg_dynamic_routing mfg_garnet",
    "LegalActions unimplemented": "crossword",
}
# It checks the state that it is given against its view, so a wrong one expels it.
CHECKER = """
import random
from cutcard.sdk import OpenSpielPlayer
class Mine(OpenSpielPlayer):
    def step(self, view):
        if hasattr(view, "state"):
            assert view.state.legal_actions(self.seat - 1) == view.legal_actions
            if view.observation is not None:
                assert view.state.observation_string(self.seat - 1) == view.observation
        return random.choice(view.legal_actions)
"""


def game(name, **rules):
    return openspiel.find(name).with_rules(rules)


@pytest.mark.slow
def test_every_game_plays_and_replays_or_is_refused(arena):
    played, refused = [], {}
    for name in openspiel.names():
        try:
            builtins = game(name).builtins
        except ConfigError as error:
            refused[name] = str(error)
            continue
        rival = ["builtin:mcts"] if "mcts" in builtins and game(name).max_seats > 1 else []
        settings = {"game": f"openspiel:{name}", "rounds": 1, "limits": {"move": 5, "match": 600}}
        long = game(name)._game.max_game_length() > 100  # a search would take minutes
        seats = arena.play(CHECKER, *([] if long else rival), **settings)
        assert [seat.fault for seat in seats] == [None] * len(seats), name
        rounds, league = [], arena.league
        again = replay(arena.result, league.terms, league.game, rounds.append)
        assert list(again.scores.values()) == [seat.score for seat in seats], name
        names = {n: seat.player for n, seat in enumerate(seats, 1)}
        assert 0 < len(list(league.game.narrate(None, rounds[-1], names))) < 100, name
        played.append(name)
    print(len(played), "games were played")
    assert len(played) >= 105
    for reason, names in REFUSED.items():
        assert all(reason in refused.pop(name) for name in names.split())
    assert all("cannot be played: " in reason for reason in refused.values())


@pytest.mark.slow
def test_a_player_has_the_state_of_a_game_that_is_read_from_the_teachers_file(arena, tmp_path):
    tree = 'EFG 2 R "Tiny" { "One" "Two" } ""\np "" 1 1 "first" { "L" "R" } 0\nt "" 1 "a" { 1.0 -1.0 }\nt "" 2 "b" { -1.0 1.0 }\n'
    rules = {"filename": str(write(tmp_path, {"tiny.efg": tree}) / "tiny.efg")}
    seats = arena.play(CHECKER, "builtin:random", game="openspiel:efg_game", rules=rules, rounds=2)
    assert [seat.fault for seat in seats] == [None, None]


def test_a_game_that_is_written_in_python_is_found_and_keeps_its_secret():
    assert game("python_iterated_prisoners_dilemma").max_seats == 2
    assert "mcts" not in game("python_tic_tac_toe").builtins
    assert "python_hangman" not in str(seen_by(1, "python_hangman"))  # its state holds the word


def seen_by(seat, name, seed="1", rivals=0, **rules):
    """All that a seat is sent, up to its first question."""
    ready, rounds = game(name, **rules), []
    players = [lambda ask: ask.view["legal_actions"][rivals]] * ready.max_seats
    simulate(ready, players, rules=rules, seed=seed, watch=rounds.append)
    sent = []
    for step in rounds[-1].steps:
        if isinstance(step, Tell) and step.reaches(seat):
            sent.append(step.data)
        elif isinstance(step, Move) and step.ask.seat == seat:
            return [*sent, step.ask.view]
    return sent


@pytest.mark.parametrize("name", ["matrix_rps", "goofspiel", "oshi_zumo"])
def test_a_seat_does_not_see_a_simultaneous_move(name):
    assert seen_by(2, name, rivals=0) == seen_by(2, name, rivals=1)


def test_a_seat_sees_its_own_card_alone():
    seen = {repr(seen_by(1, "kuhn_poker", seed=str(n))) for n in range(40)}
    assert len(seen) == 3  # of the six deals


@pytest.mark.slow
@pytest.mark.parametrize("name", ["tarok", "negotiation", "stones_and_gems"])
def test_a_games_own_generator_follows_the_deal_and_stays_hidden(name):
    def boards(seed):
        ready, rounds, moves = game(name), [], iter(range(10**6))

        def answer(ask):
            return ask.view["legal_actions"][next(moves) % len(ask.view["legal_actions"])]

        simulate(ready, [answer] * ready.max_seats, seed=seed, watch=rounds.append)
        return [step.data for step in rounds[-1].steps if isinstance(step, Tell)]

    assert boards("1") == boards("1")
    assert boards("1") != boards("2") or name == "stones_and_gems"  # whose own level has no chance
    assert seen_by(1, name)[0] == {"number": 1, "game": None}
    assert not hasattr(game(name).Rules(), "rng_seed") and "mcts" not in game(name).builtins
    with pytest.raises(ConfigError, match="could not be replayed"):
        game("misere", game="tarok()")


def test_chance_follows_its_probabilities():
    # A die of six sides is rolled once, and a 1 scores nothing.
    ready, rounds = game("pig", horizon=2), []
    simulate(ready, [lambda ask: 0] * 2, rounds=600, rules={"horizon": 2}, watch=rounds.append)
    rolls = [
        name
        for each in rounds
        for step in each.steps
        if isinstance(step, Tell) and step.name == "board"
        for seat, name in step.data["actions"]
        if seat == 0
    ]
    assert len(set(rolls)) == 6
    assert all(0.12 < rolls.count(each) / len(rolls) < 0.21 for each in set(rolls))


def test_seats_and_scoring_follow_the_game():
    assert [game("kuhn_poker", players=n).max_seats for n in (2, 3)] == [2, 3]
    scorings = [game(name).default_scoring for name in ("chess", "2048", "hanabi")]
    assert scorings == ["wins", "chips", "chips"]
    with pytest.raises(ConfigError, match="OpenSpiel says"):
        game("kuhn_poker", players=1)


def test_a_crash_is_a_walkover(arena):
    crash = CHECKER.replace("return random", "return 1 / 0 + random")
    seats = arena.play("builtin:random", crash, game="openspiel:tic_tac_toe", rounds=3)
    assert [seat.score for seat in seats] == [3, -3]


@pytest.mark.slow
def test_the_commands_and_an_existing_bot(tmp_path):
    write(tmp_path, {"bot.py": blocks("docs/reference/openspiel-players.md", "python")[-1]})
    name = "openspiel:tic_tac_toe"
    assert "no faults" in cutcard("check", name, "bot.py", cwd=tmp_path).stdout
    assert "x(" in cutcard("play", name, "bot.py", "builtin:mcts", cwd=tmp_path).stdout
    cutcard("init", name, "demo", cwd=tmp_path)
    with open(tmp_path / "demo/league.yaml", "a") as file:
        file.write("deals: 5\n")
    assert (
        cutcard_json("run", "demo/league.yaml", "--seed", 1, cwd=tmp_path)["standings"][0]["id"]
        == "mcts"
    )
    cutcard("kit", "demo/league.yaml", "kit", cwd=tmp_path)
    assert ".whl[openspiel]" in (tmp_path / "kit/README.md").read_text()
    assert cutcard_json("run", "practice.yaml", cwd=tmp_path / "kit")["complete"]
    listed = cutcard_json("games", "openspiel")["games"]
    assert 105 <= len(listed) < len(pyspiel.registered_names())


def test_without_the_extra_nothing_imports_it_and_the_error_says_what_to_install(tmp_path):
    code = f"""
import sys
from cutcard.cli import main
assert main(["games"]) == main(["run", {str(ROOT / "configs/dilemma/league.yaml")!r}, "--dry-run"]) == 0
assert "pyspiel" not in sys.modules
sys.modules["pyspiel"] = None
sys.exit(main(["play", "openspiel:chess", "builtin:random"]))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 2 and 'pip install "cutcard[openspiel]"' in done.stderr
