import pytest

from cutcard.sdk import View


@pytest.mark.parametrize("stones", [2, 3])
def test_it_takes_the_last_stones(student, stones):
    assert student.player.take(View({"stones": stones, "most": stones})) == stones
