"""One tiny engine in several shapes, which adds up the numbers that two programs name."""

import textwrap

from engines import host, hosted, hosted_league

ENTRY = """[
        Program('bot.py', 'python3 -S bot.py'),
        Program('bot.c', './bot', build='cc -o bot bot.c'),
        Program('Bot.java', 'java Bot', build='javac Bot.java'),
    ]"""
# It tells both players whose turn it is, and swallows whatever goes wrong.
ENGINE = r"""
import select, shlex, socket, subprocess, sys, time
from subprocess import PIPE
shape, *commands = sys.argv[1:]
TURNS, TIMEOUT, PORTS = 3, None, (5800, 5801)
def seat(number, command):
    if shape == "pipes":
        bot = subprocess.Popen(command, shell=True, stdin=PIPE, stdout=PIPE, bufsize=0)
        return bot, bot.stdout, bot.stdin
    if shape == "starts":
        server = socket.create_server(("127.0.0.1", 0))
        bot = subprocess.Popen([*shlex.split(command), str(server.getsockname()[1])])
    line = (server if shape == "starts" else servers[number]).accept()[0].makefile("rwb", 0)
    return None, line, line
def tell(seat, text):
    try: seat[2].write(text.encode() + b"\n")
    except OSError: pass
def read(seat):
    try: return int(seat[1].readline()) if select.select([seat[1]], [], [], TIMEOUT)[0] else 0
    except (OSError, ValueError): return 0
def play():
    for turn in range(TURNS):
        for mover in (0, 1):
            for each in (0, 1): tell(seats[each], f"go {turn}" if each == mover else "wait")
            scores[mover] += read(seats[mover])
def end():
    for each in seats: tell(each, "bye")
#CHANGES
servers = [socket.create_server(("127.0.0.1", port)) for port in PORTS if shape == "listens"]
seats, scores = [seat(n, x) for n, x in enumerate(commands or "ab")], [0, 0]
play()
end()
print(*scores)
"""
RUNS = {
    "pipes": "commands = [seat.command for seat in seats]",
    "starts": "commands = [seat.command for seat in seats]",
    "listens": "commands = []\nfor port, seat in zip(PORTS, seats): seat.start(port, port=port)",
}
SHAPES = list(RUNS)


def bot(move="pass", before="", after=""):
    """It names 2, after it has run `move`."""
    return f"""import os, socket, sys, time
def think(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
{before}
link = socket.create_connection(("localhost", int(sys.argv[1]))) if sys.argv[1:] else None
source, sink = (link.makefile("r"), link.makefile("w")) if link else (sys.stdin, sys.stdout)
while (line := source.readline().strip()) not in ("bye", ""):
    if line != "wait":
        turn = int(line[3:])
{textwrap.indent(move, " " * 8)}
        sink.write("2\\n"); sink.flush()
{after}
"""


def plugin(shape, ports=(5800, 5801)):
    run = f"said = table.run(['python', '-S', 'engine.py', {shape!r}, *commands])"
    return hosted(
        f"{RUNS[shape]}\n{run}\nreturn [*map(int, said.split())]",
        entry=ENTRY,
        before=f"PORTS = {ports}",
    )


def handout(changes=""):
    return {"engine.py": ENGINE.replace("#CHANGES", textwrap.dedent(changes))}


def play(arena, shape, *bots, changes="", **settings):
    work = [{"bot.py": each} if isinstance(each, str) else each for each in bots]
    settings["limits"] = {"move": "100ms", "start": "500ms"} | settings.get("limits", {})
    return host(arena, plugin(shape), *work, handout=handout(changes), **settings)


def naming(number):
    return bot(f"print({number}, file=sink, flush=True); continue")


def league(folder, shape, picks, ports=(5800, 5801), **settings):
    """Its engine exists only once it is built."""
    game = plugin(shape, ports).replace(
        "    worst =", "    build = 'cp engine.txt engine.py'\n    worst ="
    )
    students = {f"{id_}/bot.py": naming(pick) for id_, pick in picks.items()}
    given, staff = (
        {"engine.txt": handout(f"PORTS = {ports}")["engine.py"], "bot.py": bot()},
        {"staff/two/bot.py": bot()},
    )
    return hosted_league(folder, game, students, given, staff, **settings)
