"""An engine is any command that speaks the protocol."""

import contextlib
import sys

import pytest

from cutcard.core import Setup
from cutcard.core.faults import FaultKind, PlayerError, Reason
from cutcard.core.text import GameError
from cutcard.match.engine import Engine
from cutcard.match.live import LiveMatch
from cutcard.match.spec import MatchSpec, Terms
from cutcard.sandbox.process import Launch
from cutcard.sandbox.sandbox import Sandbox

# It knows nothing of cutcard, and reports all that it was sent.
SCRIPT = """
import json, sys
def say(*message):
    print(json.dumps(message), flush=True)
    return json.loads(input())
heard = [json.loads(input()), say("call", 1, "send", {"line": "a"})]
heard += [say("call", 2, "read_line", {}), say("explained", {"view": "a"})]
heard += [say("end", heard)]
print("its last words", file=sys.stderr, flush=True)
say("fail", json.dumps(heard[-1]))
"""


def test_a_plain_command_can_be_an_engine(tmp_path):
    (tmp_path / "engine.py").write_text(SCRIPT)
    spec = MatchSpec(Terms("any", 1, Setup(2, 1, 0, {})), "deal", ())
    command = Launch(tmp_path, (sys.executable, "engine.py"), spec.terms.limits.caps)
    with Sandbox() as sandbox:
        match = LiveMatch(spec, None, sandbox, tmp_path)
        with contextlib.closing(Engine(command, "the script", match)) as engine:
            messages = engine.messages({"deal": "deal"})
            call = next(messages)
            assert (call.seat, call.name, call.order) == (1, "send", {"line": "a"})
            call.given = "b"

            error = PlayerError(FaultKind.EXIT, Reason.ENDED, how="ended")
            assert next(messages).explain(error).facts == {"how": "ended", "view": "a"}

            heard = [["reply", "b", {}], ["explain", {"how": "ended"}], ["reply", None, {}]]
            assert next(messages) == ["end", [{"deal": "deal"}, *heard]]
            with pytest.raises(GameError, match=r'(?s)the script failed.*\["go"\].*last words'):
                next(messages)
