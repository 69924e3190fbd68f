"""The engine of a test file, which runs it with pytest for one submission."""

import ast
import builtins
import math
import os
import re
import sys
from collections.abc import Generator, Iterator
from functools import cached_property
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn, cast

import pytest

from cutcard.core.text import printable, shorten, worded
from cutcard.match.outcomes import Outcome, Verdict
from cutcard.sdk import _objects
from cutcard.sdk._values import is_numeric

from .channel import Channel, Out, Request, Unanswered, trace_of
from .seats import EngineSeat
from .stand_ins import Unfit, known_class

# No answer, however senseless, makes a test raise one of these.
_OWN_ERRORS = (NameError, ImportError, SyntaxError, OSError, pytest.PytestReturnNotNoneWarning)
_FLAGS = ["-q", "--tb=no", "--capture=no", "-p", "no:cacheprovider", "-c", os.devnull]
_FLAGS += ["--rootdir=.", "--confcutdir=.", "-Werror::pytest.PytestReturnNotNoneWarning"]
_FLAGS += ["-o", "markers=points(n): its share of the criterion; 1 by default"]
_LONGEST = 1500


class _TestChannel(Channel):
    """Here a fault ends one test, and not the process."""

    calls = 0  # in this test
    lacking = ""  # a name that this test asked for, and the submission does not have

    @cached_property
    def source(self) -> bytes:
        return Path(self.start["file"]).read_bytes()

    def ask(self, request: Request) -> str:
        self.calls += 1
        return super().ask(request)

    def unanswered(self, request: Request, failure: dict[str, Any]) -> BaseException:
        """As like the student's exception as it can be, so that a test can expect it."""
        if failure.get("lacks"):
            self.lacking = re.split(r"[ .]", request.name)[-1]
        if "classes" not in failure:
            return Out()
        modules = [x for x in list(sys.modules.values()) if self.handout.has_module(x)] + [builtins]
        named = [vars(module).get(name) for name in failure["classes"] for module in modules]
        if request.name != "__next__" and b"StopIteration" not in self.source:
            named = [x for x in named if x is not StopIteration]  # it would end a test's loop
        nearest = [x for x in named if isinstance(x, type) and issubclass(x, Exception)][:1]
        # Its constructor is left out, since that may want arguments of its own.
        members = {"__init__": lambda *_: None, "__str__": lambda _: failure["message"]}
        try:
            like = type(failure["classes"][0], (Unanswered, *nearest), members)
            return cast(Unanswered, like(failure["message"]))
        except Exception:
            return Unanswered(request)


class Student(EngineSeat):
    """What the fixture `student` gives."""

    in_a_game = False

    @cached_property
    def player(self) -> Any:
        """A stand-in for the student's player, set up as for a match."""
        self.channel.ask(Request(1, "loading the player", {"import": [], "player": True}, False))
        return self.call(f"{_objects.__name__}:player")


class _Reporter:
    """A pytest plugin that gives the fixture `student`, and reports how each test ended."""

    def __init__(self, channel: _TestChannel) -> None:
        self._channel = channel
        self._student: Student | None = None

    @pytest.fixture
    def student(self) -> Student:
        self._student = Student(1, self._channel)
        return self._student

    def pytest_exception_interact(self, call: pytest.CallInfo[Any]) -> None:
        if call.when == "collect" and call.excinfo:
            error = call.excinfo.value
            self._channel.fail(trace_of(error.__cause__ or error))

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        if not sum(map(self._points, session.items)):
            self._channel.fail("it has no tests that give points. A test's name starts with test_")
        names = {getattr(item, "originalname", "") for item in session.items}
        for node in ast.walk(ast.parse(self._channel.source)):
            if isinstance(node, ast.FunctionDef) and node.name in names and any(_returns(node)):
                self._channel.fail(f"{node.name} returns a value, which checks nothing; use assert")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._verdict, self._why, self._doubt = Verdict.PASSED, "", ""
        self._student, self._channel.calls, self._channel.lacking = None, 0, ""
        self._channel.seed("test", item.name)
        result = yield
        name = printable(item.nodeid.partition("::")[2])
        is_marked = any(map(item.get_closest_marker, ("skip", "skipif")))
        ending = (self._verdict, self._why, self._doubt, is_marked)
        self._channel.exchange("end", Outcome(name, self._points(item), *ending))
        return result

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if not self._channel.start["run"]:
            pytest.skip("" if "student" in getattr(item, "fixturenames", ()) else "no student")

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[Any]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        report = yield
        # Only a strict xfail fails without an exception.
        is_xfail = hasattr(report, "wasxfail") or (report.failed and not call.excinfo)
        if self._verdict != Verdict.PASSED:
            return report
        # A bare `pytest.xfail()` that never saw an answer may follow from an earlier failure.
        if is_xfail and (self._channel.calls or item.get_closest_marker("xfail")):
            self._verdict = Verdict.EXCUSED
        elif call.excinfo:
            error = call.excinfo.value
            self._verdict = self._judge(error)
            why = str(error) if self._verdict == Verdict.SKIPPED else trace_of(error)
            self._why = shorten(printable(self._channel.handout.without_home(why)), _LONGEST)
            self._doubt = self._doubt_of(error)
        return report

    def _judge(self, error: BaseException) -> Verdict:
        if isinstance(error, Out | Unanswered):
            return Verdict.FAULT
        is_skipped = isinstance(error, pytest.skip.Exception | pytest.xfail.Exception)
        if not self._channel.calls:
            return Verdict.SKIPPED if is_skipped else Verdict.BROKEN
        if is_skipped or isinstance(error, AssertionError | pytest.fail.Exception | Unfit):
            return Verdict.FAILED
        # A loop over an empty answer leaves its variable unbound.
        is_own = isinstance(error, _OWN_ERRORS) and not isinstance(error, UnboundLocalError)
        return Verdict.BROKEN if is_own else Verdict.STUMBLED

    def _doubt_of(self, error: BaseException) -> str:
        """Why a failure may be the test's doing. That is believed only if nobody passes it."""
        lacking = error.lacking if isinstance(error, Unfit) else self._channel.lacking
        if lacking and not self._channel.handout.mentions(lacking):
            return f"It asks for {lacking}, which the handout never mentions."
        if self._student and (unlisted := self._student.unlisted):
            return worded("unlisted_in_a_test", name=unlisted.__name__)
        if self._verdict == Verdict.STUMBLED:
            return "If the answers are to blame, have the test assert their form first."
        return ""

    def _points(self, item: pytest.Item) -> float:
        marker = item.get_closest_marker("points")
        given = (*marker.args, *marker.kwargs.values()) if marker else (1,)
        if len(given) != 1 or not isinstance(given[0], int | float) or not 0 <= given[0] < math.inf:
            self._channel.fail(f"{item.name} must give `points` one number, of 0 or more")
        return float(given[0])


def _returns(code: ast.AST) -> Iterator[bool]:
    """Whether each of its own `return`s has a value. Only running a call shows what that gives."""
    for node in ast.iter_child_nodes(code):
        if isinstance(node, ast.Return) and node.value:
            yield not isinstance(node.value, ast.Call) and ast.unparse(node.value) != "None"
        elif not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _returns(node)


def main(arguments: list[str]) -> NoReturn:
    channel = _TestChannel()
    start = channel.start
    try:
        os.chdir("tests")
        sys.path.insert(0, os.getcwd())
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        channel.seed("collection")  # and the imports too
        for name in start["returns"]:
            import_module(name.partition(":")[0])
        channel.handout.add_returns(filter(None, map(known_class, start["returns"])))
        # An array with no items would be near every number.
        near: Any = type(pytest.approx(0))
        is_near = near.__eq__
        near.__eq__ = lambda self, x: not (is_numeric(x) and not x.size) and is_near(self, x)
        status = pytest.main([start["file"], *_FLAGS], [_Reporter(channel)])
        if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
            channel.fail(f"pytest could not finish, and ended with status {int(status)}")
    except BaseException as error:
        channel.fail(trace_of(error))
    channel.exchange("end", None)
    os._exit(0)
