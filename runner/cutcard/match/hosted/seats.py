"""The seats of a hosted game: Python that the engine calls, or a program with its own protocol."""

import json

from cutcard.core import Ask
from cutcard.core.faults import FaultKind, PlayerError, Reason, Slip
from cutcard.match import blame, protocol
from cutcard.match.engine import Call
from cutcard.match.seat import TROUBLE, ProcessSeat
from cutcard.sandbox import folder as folders
from cutcard.sandbox.clock import Allowance, Ended
from cutcard.sdk._values import MOST_BYTES, TOO_LARGE

_LONGEST_KEPT = 2000  # of an answer, in the match's record


class _Called(ProcessSeat):
    def answer(self, question: Ask) -> object:
        assert isinstance(question, Call)
        self._match.patrol()
        try:
            if "time_left" in question.order:
                question.given = str(max(self._told.match - self._total, 0.0))
            else:
                question.given = self._reply(question)
        except PlayerError as error:
            raise question.explain(error) from None
        finally:
            self._pass_on_log(question)
        return self._summary(question.reply or "")

    def _reply(self, call: Call) -> str:
        raise NotImplementedError

    def _summary(self, reply: str) -> str:
        return reply if len(reply) <= _LONGEST_KEPT else ""


class PythonSeat(_Called):
    longest_line = 2 * MOST_BYTES + 100  # an answer is JSON inside JSON
    raised: protocol.Raised | None = None  # the latest, which a teacher's test may expect

    def _reply(self, call: Call) -> str:
        self._messages += 1
        message = protocol.order(self._messages, call.order)
        if "import" in call.order:
            try:
                self._start_up(message, {"method": call.name}, lambda x: self._read(x, call))
            except PlayerError as error:
                raise _at_start(error) from None
            return "null"
        answer = self._exchange(message, call)
        if type(answer) is not str or not answer.isascii():
            text = "sent something that cutcard's own code did not write"
            raise PlayerError(FaultKind.PROTOCOL, Reason.BAD_REPLY, method=call.name, text=text)
        return answer

    def _blame(
        self, trouble: Exception, doing: blame.Doing, allowance: Allowance, before: float = 0
    ) -> PlayerError:
        if not isinstance(trouble, protocol.Raised) or doing is blame.STARTING:
            return super()._blame(trouble, doing, allowance, before)
        self.raised = trouble
        text = trouble.message.partition("\n")[0] or trouble.type
        if trouble.about == "answer":
            return PlayerError(FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, **doing, text=text)
        if trouble.about in ("no_player", "several_players"):
            error = blame.for_error(trouble, blame.STARTING, self._limits, confined=True)
            return _at_start(error, type=trouble.type)
        is_constructor, trouble.method = trouble.method == "__init__", ""
        error = super()._blame(trouble, doing, allowance, before)
        return _at_start(error) if is_constructor else error


def _at_start(error: PlayerError, **more: str) -> PlayerError:
    """An engine loads its players when it likes, but one that fails then has still not started."""
    kind = FaultKind.LOAD if error.kind == FaultKind.EXCEPTION else error.kind
    return PlayerError(kind, error.reason, **error.facts | more | {"starting": "yes"})


class ProgramSeat(_Called):
    """Its folder lasts for the match, whether that has one process or one for each move."""

    longest_line = MOST_BYTES
    _folder: folders.Folder | None = None
    _unsent = b""
    _move: float | None = None  # the time that this move has taken; None before its first line

    def start(self) -> None:
        self._folder = self._sandbox.new_folder(self._files())

    def _reply(self, call: Call) -> str:
        if call.name == "run":
            return self._run(call, **call.order)
        process = self._process or self._launch(self._folder)
        if call.name == "read_line":
            return self._read_line(call)
        self._unsent = process.send(self._unsent + call.order["line"].encode() + b"\n")
        self._moves, self._move = self._moves + (self._move is not None), None
        return ""

    def _read_line(self, call: Call) -> str:
        """The first move includes starting, which cannot be told apart from it."""
        is_first = not self._moves
        whole = self._allowance_for(call).plus(self._limits.start if is_first else 0)
        message, self._unsent = self._unsent, b""
        self._used = self._move or 0.0
        try:
            line = self._conversation.exchange(message, whole.plus(-self._used))
        except TROUBLE as trouble:
            error = self._judge(trouble, call, whole)
            if isinstance(error, Slip):  # its lines have no ids, so only a new process is safe
                self._end_process()
                self._moves, self._move = self._moves + 1, None
            raise error from None
        self._move = self._used + self._conversation.cpu
        if is_first:
            self._start_cpu = self._move
        else:
            self._charge(call, self._move)
        return line.decode(errors="replace").removesuffix("\r")

    def _run(self, call: Call, files: dict[str, str], stdin: str, read: str | None) -> str:
        assert self._folder
        self._end_process()
        if read:  # or the last move's answer would pass for this one's
            folders.clear(self._folder.path, read)
        for name, text in files.items():
            folders.put(self._folder.path, name, text.encode())
        process = self._launch(self._folder)
        allowance = self._allowance_for(call)
        try:
            output = self._conversation.run_to_end(stdin.encode(), allowance, not read)
            if self.inspect() or process.stop().status:
                raise Ended
            if process.confined and process.stop().memory > self._limits.memory:
                raise Ended
        except TROUBLE as trouble:
            error = self._judge(trouble, call, allowance)
            is_cut_off = isinstance(error, Slip) and error.kind == FaultKind.TIMEOUT
            proposal = self._written_so_far(read) if is_cut_off else b""
            self._end_process()
            if proposal.strip():
                return _as_text(proposal)
            # A process that lasts for one move can raise an exception only by ending.
            if error.kind == FaultKind.EXIT and FaultKind.EXCEPTION in self._forgiven:
                error = self._slip(error, call)
            raise error from None
        self._charge(call, self._conversation.cpu)
        written = folders.get(self._folder.path, read, MOST_BYTES + 1) if read else output
        if written is None or not (read or written):
            self._sandbox.check_disk()
            facts = {"method": call.name, "file": read or "its standard output"}
            raise PlayerError(FaultKind.INVALID_MOVE, Reason.NO_OUTPUT, **facts)
        if len(written) > MOST_BYTES:
            facts = {"method": call.name, "text": TOO_LARGE}
            raise PlayerError(FaultKind.INVALID_MOVE, Reason.BAD_ANSWER, **facts)
        return _as_text(written)

    def _written_so_far(self, read: str | None) -> bytes:
        """One that writes until it is stopped may write a lot. Its last lines then count."""
        assert self._folder and self._process
        written = self._conversation.output + (b"" if read else self._process.receive(0) or b"")
        self._process.stop()
        if read:
            written[:] = folders.get(self._folder.path, read, self._limits.disk) or b""
        too_long = len(written) > MOST_BYTES
        return bytes(written[-MOST_BYTES:].partition(b"\n")[2] if too_long else written)

    def _summary(self, reply: str) -> str:
        return json.dumps(reply[: _LONGEST_KEPT // 6])

    def finish(self) -> None:
        """Its stdin stays open, or a program that waits for a line would log an error."""
        self.inspect()
        self.catch_up()

    def let_leave(self) -> None:
        pass

    def leave(self) -> None:
        super().leave()
        if self._folder:
            folders.remove(self._folder.path)


def _as_text(written: bytes) -> str:
    return written.decode(errors="replace").replace("\r\n", "\n")
