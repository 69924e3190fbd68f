"""The decoder, on any bytes, and the seeds that stored results depend on."""

import json
from collections import Counter

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from cutcard.core import DECK, YES_OR_NO, OneOf, WholeNumber, seeds
from cutcard.core.referee import MoveLog, read_moves
from cutcard.core.text import as_json, printable
from cutcard.match import protocol

JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=6,
)
KEYS = st.sampled_from(["id", "answer", "error", "name", "events", "type", "message", "traceback"])
REPLIES = st.dictionaries(KEYS, JSON | st.just(1) | st.dictionaries(KEYS, JSON))


@settings(max_examples=400)
@given(st.binary() | REPLIES.map(lambda reply: json.dumps(reply).encode()))
@example(b"[" * 60_000)
@example(b'{"id":1,"answer":' + b"[" * 1000 + b"]" * 1000 + b"}")
@example(b'{"id":1,"answer":' + b"9" * 50_000 + b"}")
@example(b'{"id":1,"answer":1e999}')
@example(b'{"name":"\\ud800\\u001b[2J","error":null}')
@example(b'{"id":1,"answer":"\xff"}')
def test_the_decoder_survives_any_bytes(line):
    def hello():
        return protocol.read_hello(line)[0] or ""

    for read in (hello, lambda: as_json(protocol.read_answer(line, 1))):
        try:
            text = read()
        except protocol.BadReply as error:
            text = str(error)
        except protocol.Raised as error:
            text = error.type + error.message + error.traceback
        assert printable(text) == text and len(text.encode()) < 30_000


@pytest.mark.parametrize("answer", ["true", "2.5", '"3"', "NaN", "Infinity", "null", "[3]", "11"])
def test_what_is_not_a_bet(answer):
    decoded = protocol.read_answer(b'{"id":1,"answer":%b}' % answer.encode(), 1)
    assert not WholeNumber(1, 10).allows(decoded)


def test_answers_are_strict_but_json_has_one_kind_of_number():
    assert not YES_OR_NO.allows(1) and not YES_OR_NO.allows(None)
    assert not OneOf(0, 1).allows(True)
    assert WholeNumber(1, 10).allows(protocol.read_answer(b'{"id":1,"answer":3.0}\r', 1))


@pytest.mark.parametrize("line", [b'{"id":true,"answer":1}', b'{"id":2,"answer":1}', b'{"id":1}'])
def test_a_reply_needs_its_id_and_an_answer(line):
    with pytest.raises(protocol.BadReply):
        protocol.read_answer(line, 1)


def test_the_move_log_keeps_a_long_match():
    answers = [number % 7 or None for number in range(10_000)]
    log = MoveLog()
    for answer in answers:
        log.add(answer)
    assert list(read_moves(log.close())) == answers


def test_seeds_never_change():
    assert seeds.derive("demo", "deal", 0) == "1e0b1d0b81ed49a04593f0fe307a7474"
    assert seeds.player_seed("demo", 1) == 1048403857
    assert seeds.shuffled(DECK, "demo", 1)[:5] == ["6C", "JC", "QC", "3C", "2C"]


def test_shuffles_are_even():
    orders = Counter(tuple(seeds.shuffled("abcd", "even", n)) for n in range(24_000))
    chi_squared = sum((times - 1000) ** 2 / 1000 for times in orders.values())
    assert len(orders) == 24 and chi_squared < 50  # the 99.9th percentile
