"""A call's pickle crosses as bytes, and an argument that the player has does not cross again."""

import pytest

from engines import agent, host, hosted, hosted_league
from helpers import cutcard

# Every byte, with what ends a message's line, and too long for a pipe.
DATA = "DATA = (bytes(range(256)) + b'}\\n') * 1000"
TIMED = "from cutcard.sdk import time_left\n"


@pytest.mark.parametrize("on_timeout", ["expel", "substitute"])
def test_any_bytes_cross_with_a_limit_of_their_own(arena, on_timeout):
    run = """
        move = seats[0].call('agent:Agent').move
        return [sum(move(DATA[:size], size) for size in (0, 1, 300, 2**16 - 60, 2**16, len(DATA)))]
    """
    player = agent("return given[0] == DATA[: given[1]] and time_left() > 2", TIMED + DATA)
    settings = {"limits": {"questions": {"move": "3s"}}, "on_timeout": on_timeout}
    [seat] = host(arena, hosted(run, 1, before=DATA), player, **settings)
    assert (seat.score, seat.fault) == (6, None)


ARRAYS = """
import numpy
def arrays():
    grid = numpy.arange(12).reshape(3, 4)
    frozen = grid.copy()
    frozen.flags.writeable = False
    kinds = [grid.astype(kind) for kind in ("?", ">i2", "f2", "c8", "M8[s]", "U2", "O")]
    return [grid, frozen, grid.T, grid[:, ::2], grid[:0], numpy.array(2.5), *kinds]
def facts(array):
    return type(array), array.dtype, array.shape, array.flags.writeable, array.tolist()
"""


def test_arrays_arrive_as_pickle_would_give_them(arena):
    run = "move = seats[0].call('agent:Agent').move\nreturn [move(*arrays())]"
    code = """
        expected = pickle.loads(pickle.dumps(arrays(), 5))
        return sum(facts(x) == facts(y) for x, y in zip(given, expected, strict=True))
    """
    [seat] = host(arena, hosted(run, 1, before=ARRAYS), agent(code, ARRAYS + "import pickle"))
    assert (seat.score, seat.fault) == (13, None)


@pytest.mark.slow
def test_a_fault_on_an_unchanged_argument_is_described_and_can_be_repeated(tmp_path):
    run = """
        move, notes = seats[0].call('agent:Agent').move, {'map': DATA}
        return [move(notes) + move(notes) + move(notes)]
    """
    code = """
        [notes] = given
        assert notes['map'] == DATA
        notes['calls'] = notes.get('calls', 0) + 1
        return 1 / (3 - notes['calls'])
    """
    students = {"a.py": agent(code, DATA)}
    file = hosted_league(tmp_path, hosted(run, 1, before=DATA), students, schedule="gauntlet")
    cutcard("run", file, "--jobs", "1")
    said = cutcard("explain", file, "a").stdout
    assert "ZeroDivisionError" in said and "{'map': b'" in said
    [appeal] = tmp_path.rglob("appeals/*")
    assert "ZeroDivisionError" in cutcard("check", file, "--appeal", appeal, status=1).stdout
