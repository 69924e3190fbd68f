"""The options by which a JVM runs the classes in `programs/java/src/cutcard/host/`."""

import re
from collections.abc import Sequence
from pathlib import Path

from .commands import CLASS_PATH, Words
from .spec import Program

JAR, HOST, CALLED = ".cutcard/host.jar", "cutcard.host.Host", "cutcard.host.Called"
SEED = "-Dcutcard.seed="  # which a seat completes as it starts its process
# The JVM would warn that another loader cannot use its archive of classes.
LOADER = ("-Djava.system.class.loader=cutcard.host.Loader", "-XX:-PrintWarnings", "-Xlog:cds=off")
QUICK = re.findall(r"(?m)^-\S+", Path(__file__).with_name("jvm_start.txt").read_text("utf-8"))
SEEDED = (f"-Xbootclasspath/a:{JAR}", *LOADER, SEED)


def is_called(program: Program) -> bool:
    """Whether a hosted game's engine calls its code, and does not run it as a program."""
    return program.python or CALLED in program.arguments


def as_called(command: Sequence[str]) -> Words:
    """A Java player's command, so that its classes wait for calls and its `main` is not run."""
    words = ["-cp" if x == "-jar" else x for x in command if x not in (HOST, CALLED, *SEEDED)]
    options = [
        n for n, x in enumerate(words) if not n or x[:1] == "-" or words[n - 1] in CLASS_PATH
    ]
    end = next(n for n in range(len(words) + 1) if n not in options)
    return (*words[:end], *SEEDED, CALLED, *words[end:])
