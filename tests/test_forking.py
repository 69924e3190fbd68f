"""A forked command has every module loaded, which could hide a fault in what it imports.

The tutorials start the other commands as users do.
"""

import pytest

from helpers import cutcard
from releases import STORES


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("standings 2-swiss", 0),
        ("replay 2-swiss 57f1", 0),
        ("standings nowhere", 2),
        ("games", 0),
        ("schema", 0),
        ("casino 1 10 builtin:basic --seed 1", 0),
    ],
)
def test_a_fresh_start_prints_what_a_fork_does(command, status):
    forked, fresh = (
        cutcard(*command.split(), cwd=STORES, status=status, fresh=fresh) for fresh in (False, True)
    )
    assert forked.stdout or forked.stderr
    assert (fresh.stdout, fresh.stderr) == (forked.stdout, forked.stderr)
