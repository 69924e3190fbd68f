"""What a worker may take from the runner."""

import contextlib
from types import SimpleNamespace

import pytest

from cutcard import load_league
from cutcard.core.text import Context, Notes
from cutcard.league.plan import Plan
from cutcard.league.runner import open_runner
from cutcard.league.workers.pool import Pool
from helpers import league_file


@pytest.mark.parametrize("is_alike", [True, False])
def test_a_worker_tries_its_guards_itself_unless_it_has_the_runners_layers(tmp_path, is_alike):
    league = load_league(league_file(tmp_path, contestants=["builtin:drone"], seats=1))
    with open_runner(league, Context()) as runner:
        prepared = runner.prepare(league.contestants)
        plan = Plan(league, league.seed, {id_: each.entrant for id_, each in prepared.items()})
        layers = runner.sandbox.layers + ([] if is_alike else ["one that the worker lacks"])
        tested = SimpleNamespace(layers=layers, guards=("the runner's",))
        with contextlib.closing(Pool(1, runner.snapshots, Notes(), tested)) as pool:
            result = pool.play_one(plan.spec(next(plan.fixtures())))
        assert result.guards == (tested if is_alike else runner.sandbox).guards
