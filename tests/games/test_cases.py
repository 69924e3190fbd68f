"""Stacked-deck matches, question by question."""

import json

import pytest

from cutcard.core import Tell
from cutcard.games.blackjack import Blackjack
from cutcard.games.highlow import HighLow
from cutcard.testing import simulate
from helpers import ROOT, script


def cases(game):
    return [
        json.loads(line) for line in (ROOT / f"tests/cases/{game}.jsonl").read_text().splitlines()
    ]


def play(game, case, seats):
    expected = iter(case["asks"])

    def answer(ask):
        step = next(expected, None)
        assert step, f"{ask} is one question too many"
        assert (ask.seat, ask.name) == (step["seat"], step["ask"])
        # Compared as text, so that 7.0 does not pass for 7.
        assert json.dumps(ask.view) == json.dumps(step.get("view", {}))
        return step["answer"]

    settings = {key: case.get(key) for key in ("rounds", "chips", "rules")}
    match = simulate(game, [answer] * seats, **settings)
    assert next(expected, None) is None
    assert not match.faults
    assert list(match.scores.values()) == case["scores"]
    return match


@pytest.mark.parametrize("case", cases("blackjack"))
def test_blackjack(case):
    play(Blackjack(), case, case["seats"])


@pytest.mark.parametrize("case", cases("highlow"))
def test_highlow(case):
    steps = [step for round in play(HighLow(), case, 4).rounds for step in round.steps]
    heard = [{"event": s.name, **s.data} for s in steps if isinstance(s, Tell) and s.reaches(2)]
    assert heard == case["seat_2_hears"]


SCRIPTED = """
    start = json.loads(input())
    say(name="scripted")
    answers = iter([a["answer"] for a in json.load(open("asks.json")) if a["seat"] == start["seat"]])
    for line in sys.stdin:
        print(line, end="", file=sys.stderr)
        message = json.loads(line)
        say(id=message["id"], answer=next(answers) if message["type"] == "ask" else None)
"""


@pytest.mark.parametrize("game", ["blackjack", "highlow"])
def test_a_case_is_the_same_over_the_wire(arena, game):
    case = cases(game)[0]
    files, entry = script(SCRIPTED)
    scripted = (files | {"asks.json": json.dumps(case["asks"])}, entry)
    settings = {key: case.get(key) for key in ("rounds", "chips", "rules")}
    seats = arena.play(*[scripted] * case.get("seats", 4), game=game, **settings)

    assert [seat.score for seat in seats] == case["scores"]
    messages = [json.loads(line) for line in seats[1].log.splitlines()]
    asked = [(m["ask"], m["view"]) for m in messages if m["type"] == "ask"]
    assert asked == [(a["ask"], a.get("view", {})) for a in case["asks"] if a["seat"] == 2]
    assert [m["id"] for m in messages] == list(range(1, len(messages) + 1))
    assert messages[-1]["type"] == "tell"
    if game == "highlow":
        assert [event for m in messages for event in m["events"]] == case["seat_2_hears"]
