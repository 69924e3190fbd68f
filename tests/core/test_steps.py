"""Whom an event reaches."""

import pytest

from cutcard.core import Tell


@pytest.mark.parametrize("to", [(1, 3), [1, 3], {1, 3}, range(1, 4, 2)])
def test_several_seats_may_be_given_in_any_usual_way(to):
    assert [seat for seat in (1, 2, 3) if Tell("notify", {}, to).reaches(seat)] == [1, 3]
