import pytest
from engine import Board


def test_its_move_is_legal(student):
    assert student.call("agent:Agent", "R").choose(Board()) in Board().moves("R")


@pytest.mark.parametrize("least", [64, 128, 192])
def test_it_guesses_high(student, least):
    assert student.call("agent:guess") >= least
