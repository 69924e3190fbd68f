"""Players that connect, and engines that listen. Every real server here is a decoy on loopback."""

import contextlib
import os
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from cutcard import RunnerError
from cutcard.match.commands import launch_of
from cutcard.match.spec import Limits
from cutcard.programs.java.runtime import jvm_flags
from cutcard.sandbox import environment
from cutcard.sandbox.clock import Allowance, Conversation
from cutcard.sandbox.guards import GUARDS
from cutcard.sandbox.sandbox import Sandbox
from helpers import write

CAPS = Limits().caps
PYTHON = "import os, socket, sys, time\nPORT = int(sys.argv[1])\n"


class Room(contextlib.ExitStack):
    """Starts processes, and does for them what a match's relay does."""

    def __init__(self, sandbox, folder):
        super().__init__()
        self.sandbox, self.folder = sandbox, folder

    def start(self, command, port, processes=1, **more):
        if isinstance(command, str):
            command = ["python", "-S", "-c", PYTHON + command]
        caps = replace(CAPS, processes=processes)
        launch = replace(launch_of([*command, str(port)], self.folder, caps), **more)
        if launch.listens:
            process = self.sandbox._start(launch, self.sandbox._launcher, confined=False)
        else:
            process = self.sandbox.start(launch)
        return self.enter_context(contextlib.closing(process))

    def player(self, command, port, **more):
        return self.start(command, port, **{"connects": port} | more)

    def engine(self, command, port):
        return self.start(command, port, listens=True)

    def dial(self, engine, port):
        until(engine, lambda: port in engine.listening())
        return self.enter_context(engine.connect(port))


@pytest.fixture(scope="module")
def sandbox():
    with Sandbox() as sandbox:
        yield sandbox


@pytest.fixture
def room(sandbox, tmp_path):
    with Room(sandbox, tmp_path) as room:
        yield room


@pytest.fixture
def port():
    """That of a real server, which nothing may reach and with which nothing may clash."""
    with socket.create_server(("127.0.0.1", 0)) as decoy:
        decoy.setblocking(False)
        yield decoy.getsockname()[1]
        with pytest.raises(BlockingIOError):
            decoy.accept()


def until(process, condition):
    """Gives what it said meanwhile."""
    said, deadline = b"", time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, process.log.text()
        received = process.receive(0.01)
        assert received != b"" or condition(), process.log.text()
        said += received or b""
    return said


def to_the_end(process):
    said, deadline = b"", time.monotonic() + 60
    while (received := process.receive(0.01)) != b"" or not process.has_ended():
        assert time.monotonic() < deadline, process.log.text()
        said += received or b""
        time.sleep(0.001 * (received == b""))
    process.catch_up_on_log()
    return said


def line(process, message=b""):
    try:
        return Conversation(process, lambda: None).exchange(message, Allowance(30, 60))
    except Exception as error:
        process.catch_up_on_log()
        error.add_note(process.log.text())
        raise


def real_sockets(process):
    return psutil.Process(process.pid).net_connections("inet")


def check_client(player, port):
    """Each prints a word, connects, sends back one line, and hangs up."""
    until(player, lambda: player.port)
    assert player.port == port and not real_sockets(player)
    assert line(player, b"ping\n") == b"ping"
    assert to_the_end(player) == b""
    assert (player.breach(), player.stop().status) == (None, 0), player.log.text()
    assert player.log.text() == "connected\n"


ECHO = "\nprint('connected', flush=True)\ns.sendall(s.recv(99))"
PYTHON_CLIENTS = {
    "by name": "s = socket.create_connection(('localhost', PORT), timeout=30)" + ECHO,
    "IPv6": "s = socket.socket(socket.AF_INET6); s.connect(('::1', PORT))" + ECHO,
    "with options, after trial sockets": """
for _ in range(40):
    socket.socket().shutdown(socket.SHUT_WR)  # as Java does when it closes one
s = socket.socket()
s.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
s.bind(("127.0.0.1", 0))
s.connect(("127.0.0.1", PORT))
socket.socket().close()
assert s.getpeername() == ("127.0.0.1", PORT) and s.getsockname()[0] == "127.0.0.1"
"""
    + ECHO,
    "sendmsg": """
s = socket.create_connection(("127.0.0.1", PORT))
print("connected", flush=True)
word = s.recv(99)
s.send(word[:1]); s.sendmsg([word[1:2], b"", word[2:3]]); s.send(word[3:])
""",
    "asyncio": """
import asyncio
async def main():
    reader, writer = await asyncio.open_connection("localhost", PORT)
    print("connected", flush=True)
    writer.write(await reader.readline())
    writer.close()
    await writer.wait_closed()
asyncio.run(main())
""",
}


@pytest.mark.parametrize("name", PYTHON_CLIENTS)
def test_a_python_client_reaches_us_and_not_the_real_port(room, port, name):
    check_client(room.player(PYTHON_CLIENTS[name], port), port)


def test_with_several_processes_a_child_may_be_the_one_to_connect(room, port):
    code = "if os.fork(): sys.exit(os.wait()[1])\n" + PYTHON_CLIENTS["by name"]
    check_client(room.player(code, port, processes=2, connects=0), port)


C_CLIENT = r"""
#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>
int main(int count, char **words) {
    struct sockaddr_in to = {AF_INET, htons(atoi(words[1])), {htonl(INADDR_LOOPBACK)}};
    int s = socket(AF_INET, SOCK_STREAM, 0);
    char line[99];
    if (prctl(PR_SET_PDEATHSIG, 9) || connect(s, (void *)&to, sizeof to)) return 1;
    puts("connected");
    return write(s, line, read(s, line, sizeof line)) < 0;
}
"""


@pytest.mark.slow
@pytest.mark.needs("cc")
@pytest.mark.parametrize("flags", [[], ["-static"]])
def test_a_c_client_needs_no_library_of_ours(room, port, flags):
    write(room.folder, {"bot.c": C_CLIENT})
    subprocess.run(["cc", *flags, "-o", "bot", "bot.c"], cwd=room.folder, check=True)
    check_client(room.player(["./bot"], port), port)


JAVA = """
import java.io.*;
import java.net.*;
import java.nio.channels.*;

class Net {
    static void echo(Socket s) throws IOException {
        s.setTcpNoDelay(true);
        s.setSoTimeout(60000);
        String line = new BufferedReader(new InputStreamReader(s.getInputStream())).readLine();
        s.getOutputStream().write(line.concat("\\n").getBytes());
        s.close();
    }

    public static void main(String[] words) throws IOException {
        int port = Integer.parseInt(words[1]);
        if (words[0].equals("player")) {
            Socket s = new Socket("localhost", port);
            System.out.println("connected");
            echo(s);
            return;
        }
        ServerSocket fixed = new ServerSocket(port);
        fixed.setSoTimeout(60000);
        echo(fixed.accept());
        ServerSocketChannel any = ServerSocketChannel.open().bind(new InetSocketAddress("localhost", 0));
        Selector selector = Selector.open();
        any.configureBlocking(false).register(selector, SelectionKey.OP_ACCEPT);
        System.out.println(any.socket().getLocalPort());
        selector.select();
        Socket s = any.accept().socket();
        System.out.println(s.getInetAddress().getHostAddress());
        echo(s);
    }
}
""".replace(
    "new ServerSocket(port)", 'new ServerSocket(port, 1, InetAddress.getByName("localhost"))'
)


def check_echo(engine, connection):
    connection.sendall(b"ping\n")
    connection.setblocking(False)
    heard = []

    def has_answered():
        with contextlib.suppress(BlockingIOError):
            heard.append(connection.recv(99))
        return heard

    said = until(engine, has_answered)
    assert heard == [b"ping\n"]
    return said


@pytest.mark.slow
@pytest.mark.needs("javac")
def test_java_may_be_the_player_or_the_engine(room, port):
    write(room.folder, {"Net.java": JAVA})
    subprocess.run(["javac", "-J-XX:TieredStopAtLevel=1", "Net.java"], cwd=room.folder, check=True)
    java = ["java", *jvm_flags(Limits()), "Net"]
    check_client(room.player([*java, "player"], port), port)

    engine = room.engine([*java, "engine"], port)
    connection = room.dial(engine, port)
    assert not real_sockets(engine)
    chosen = int(check_echo(engine, connection) or line(engine))
    said = check_echo(engine, room.dial(engine, chosen))
    assert said + to_the_end(engine) == b"127.0.0.1\n" and engine.stop().status == 0


FIRST = "s = socket.create_connection(('127.0.0.1', PORT))\n"
STRAYS = {
    "another port": ("socket.socket().connect(('127.0.0.1', OTHER))", "port OTHER of 127.0.0.1"),
    "twice": (FIRST + "socket.socket().connect(('127.0.0.1', PORT))", "a second time"),
    "again after hanging up": (FIRST + "s.close()\n" + FIRST, "a second time"),
    "the same socket": (FIRST + "s.connect(('127.0.0.1', OTHER))", "port OTHER of 127.0.0.1"),
}


@pytest.mark.parametrize("name", STRAYS)
def test_a_stray_connection_is_refused_and_named(room, port, name):
    code, words = (each.replace("OTHER", str(port)) for each in STRAYS[name])
    player = room.player(code, port - 1)
    to_the_end(player)
    assert "ConnectionRefusedError" in player.log.text()
    assert player.breach().cap == "connection" and words in player.breach().words


def test_only_this_machines_addresses_count_as_localhost(monkeypatch):
    from cutcard.sandbox.linux import sockets

    hosts = f"192.0.2.7 {socket.gethostname()}\n192.0.2.8 another\n".encode()
    monkeypatch.setattr(sockets.procfs, "read", lambda path: hosts)
    assert all(map(sockets._is_local, ["127.0.1.1", "::1", "0.0.0.0", "192.0.2.7"]))
    assert not any(map(sockets._is_local, ["192.0.2.8", "2001:db8::1"]))


REFUSED = """
import array, ctypes
def refused(attempt):
    try:
        attempt()
    except OSError:
        return True
def passing(through, flags):
    rights = socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", [0])
    through.sendmsg([b"x"], [rights], flags)
def c(result):
    if result < 0:
        raise OSError
libc, real, (a, b) = ctypes.CDLL(None), ("127.0.0.1", PORT), socket.socketpair()
early = socket.socket()
assert refused(lambda: early.listen()) and refused(lambda: early.accept())
assert refused(lambda: early.sendto(b"x", socket.MSG_FASTOPEN, real))
assert refused(lambda: c(libc.connect(early.fileno(), 8, 16)))
assert refused(lambda: c(libc.getsockname(early.fileno(), 8, ctypes.c_long(-8))))
assert refused(lambda: socket.socket(type=socket.SOCK_DGRAM))
assert refused(lambda: socket.socket(socket.AF_UNIX))
assert refused(lambda: a.connect(sys.argv[0]))
assert refused(lambda: passing(a, 0)) and refused(lambda: passing(a, socket.MSG_DONTROUTE))
assert not any("seccomp" in os.readlink(x) for x in map("/proc/self/fd/{}".format, range(99)) if os.path.islink(x))
early.connect(real)
assert refused(lambda: passing(early, socket.MSG_DONTROUTE))
early.send(b"!", socket.MSG_OOB)
passing(early, 0)
early.send(b"\\n")
early.recv(1)
"""


def test_its_socket_is_good_for_nothing_else(room, port):
    player = room.player(REFUSED, port)
    assert line(player) == b"!x" and player.breach() is None
    its_stdin = os.stat(f"/proc/{player.pid}/fd/0").st_ino  # which it tried to pass
    held = [x for x in Path("/proc/self/fd").iterdir() if x.exists()]
    assert [x.stat().st_ino for x in held].count(its_stdin) == 1  # the end that we write to


def test_one_that_never_connects_keeps_its_stdin_and_stdout(room, port):
    player = room.player("print(input())", port)
    assert (line(player, b"ping\n"), player.port) == (b"ping", None)


def test_one_that_may_not_connect_has_no_socket(room, port):
    player = room.player(FIRST, port, connects=None)
    to_the_end(player)
    assert "PermissionError" in player.log.text() and not player.is_relayed


def test_either_side_may_hang_up_with_much_unread(room, port):
    player = room.player(FIRST + "print(len(s.makefile('rb').read())); s.close()", port)
    until(player, lambda: player.port)
    unsent = bytes(2**20)
    while unsent := player.send(unsent):
        player.receive(1)
    player.hang_up()
    assert to_the_end(player) == b"" and player.log.text() == f"{2**20}\n"

    player = room.player(FIRST + "s.recv(1); s.send(b'bye'); s.close(); input()", port)
    until(player, lambda: player.port)
    player.send(b"more than it reads")
    assert until(player, lambda: len(player.descriptors()) == 3) == b"bye"
    assert (player.receive(0), player.send(b"x"), player.has_ended()) == (b"", b"", False)


SERVER = """
with socket.create_server(("127.0.0.1", PORT), backlog=0) as server:
    print(server.getsockname()[1], flush=True)
    peers = set()
    for _ in range(3):
        s, (host, peer) = server.accept()
        assert host == s.getpeername()[0] == "127.0.0.1" and s.getsockname() == server.getsockname()
        peers.add(peer)
        s.sendall(s.recv(99))
print(len(peers), flush=True)
input()
"""


def test_engines_on_one_port_run_side_by_side_and_accept_in_order(room, port):
    engines = [room.engine(SERVER, port) for _ in range(2)]
    assert [int(line(each)) for each in engines] == [port, port]
    for engine in engines:
        assert engine.listening() == {port} and not real_sockets(engine)
    for engine in engines:
        said = b"".join([check_echo(engine, x) for x in [room.dial(engine, port) for _ in "abc"]])
        assert int(said or line(engine)) == 3
        assert (engine.listening(), engine.connect(port)) == (set(), None)


def test_an_engine_may_leave_the_port_to_the_system_and_reaches_only_its_own(room, port):
    code = """
        for _ in range(2):
            with socket.create_server(("127.0.0.1", 0)) as server:
                own = socket.create_connection(server.getsockname())
                server.accept()[0].send(b"%d " % server.getsockname()[1])
                sys.stdout.buffer.write(own.recv(99))
        socket.create_connection(("127.0.0.1", PORT))
    """.replace("\n        ", "\n")
    engine = room.engine(code, port)
    assert len({*map(int, to_the_end(engine).split())} - {0}) == 2
    assert "ConnectionRefusedError" in engine.log.text()


def test_an_engine_learns_that_it_has_taken_a_port_already(room, port):
    code = "both = [socket.create_server((x, PORT), family=10 if ':' in x else 2) for x in HOSTS]"
    for second, is_taken in [("::1", False), ("127.0.0.1", True)]:
        engine = room.engine(code.replace("HOSTS", repr(["127.0.0.1", second])), port)
        to_the_end(engine)
        assert ("Address already in use" in engine.log.text()) == is_taken == engine.stop().status


def test_nothing_is_left_open(sandbox, tmp_path, port):
    before = os.listdir("/proc/self/fd"), os.listdir(sandbox._work)
    with Room(sandbox, tmp_path) as room:
        check_client(room.player(PYTHON_CLIENTS["by name"], port), port)
        line(room.engine(SERVER, port))
    assert (os.listdir("/proc/self/fd"), os.listdir(sandbox._work)) == before


def test_with_the_sandbox_off_a_player_still_reaches_its_own_engine(tmp_path, port):
    with Sandbox(confined=False) as sandbox, Room(sandbox, tmp_path) as room:
        own = "s = socket.socket(socket.AF_UNIX); s.bind('own'); os.stat('own')\n"
        check_client(room.player(own + PYTHON_CLIENTS["by name"], port), port)


def test_with_no_sandbox_they_meet_on_loopback(monkeypatch, tmp_path):
    monkeypatch.setenv("CUTCARD_MASK", "linux")
    with Sandbox() as sandbox, Room(sandbox, tmp_path) as room:
        engine = room.engine(SERVER, 0)
        port = int(line(engine))
        assert engine.listening() == {port} and not engine.is_relayed
        player = room.player(FIRST + "s.send(b'ping\\n'); print(s.recv(4)); input()", port)
        assert until(player, lambda: player.port == port) or line(player)


def test_with_no_sandbox_engines_take_turns(monkeypatch, tmp_path):
    monkeypatch.setenv("CUTCARD_MASK", "linux")

    def second():
        with Sandbox() as sandbox, Room(sandbox, tmp_path) as room:
            return int(line(room.engine(SERVER, port)))

    with ThreadPoolExecutor(1) as thread:
        with Sandbox() as sandbox, Room(sandbox, tmp_path) as room:
            port = int(line(room.engine(SERVER, 0)))
            waiting = thread.submit(second)
            assert not wait(
                [waiting], timeout=0.3
            ).done  # as it would be, had it found the port taken
        assert waiting.result() == port


# A process may have only one listener for its system calls, and some containers hold that.
TAKEN = """
from cutcard.sandbox.linux import libc, seccomp as s
libc.forbid_new_privileges()
program = s._compile(s.architecture(), [("ptrace", s._ALLOW)], s._ALLOW)
libc.call("syscall", s.NUMBERS["seccomp"][s.architecture()[0]], 1, 8, s._header(program))
"""


@pytest.mark.slow
def test_where_calls_cannot_be_handed_over_only_an_engine_that_listens_is_refused(
    monkeypatch, tmp_path, port
):
    real = environment.python_running

    def taken(*arguments):
        *command, code = real(*arguments)
        return [*command, TAKEN + code]

    monkeypatch.setattr(environment, "python_running", taken)
    with Sandbox() as sandbox, Room(sandbox, tmp_path) as room:
        assert sandbox.self_test(with_connection=True) == tuple(GUARDS)
        player = room.player("print(input())\n" + FIRST, port)
        assert line(player, b"ping\n") == b"ping" and not player.is_relayed
        assert to_the_end(player) == b"" and "PermissionError" in player.log.text()
        engine = room.engine("print(flush=True); input()" + SERVER, 0)
        assert line(engine) == b"" and engine.listening() == set()
        line(engine, b"\n")
        with pytest.raises(RunnerError, match="cutcard doctor"):
            engine.listening()
