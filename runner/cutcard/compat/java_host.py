"""Format 1's Java host, which is still built so that Java players keep their match ids.

Format 1 hashed the host's jar into each id, and what javac makes varies with the JDK. So that
jar is built here, from sources that must never change, and stands for today's in every id.
"""

from __future__ import annotations

import io
import re
import zipfile
from pathlib import Path

from cutcard.programs.builder import Builder
from cutcard.programs.intake.files import Files
from cutcard.programs.java.host import compiled
from cutcard.programs.snapshots import digest_of
from cutcard.sdk._host import BASE_FOLDER

# What the base classes have gained since. An older player may have its own member of the name.
_LATER_MEMBERS = re.compile(rb"\b(get_min_bet|get_max_bet|timeLeft)\b")


def digest_in_ids(files: Files, builder: Builder) -> str:
    return digest_of(files | {f"{BASE_FOLDER}/host.jar": builder.once(_old_jar)})


def other_inputs(inputs: Files, sources: Files, builder: Builder) -> list[Files]:
    """What else to give javac, if the player does not compile against today's base classes."""
    may_clash = any(map(_LATER_MEMBERS.search, sources.values()))
    return [inputs | {"host.jar": builder.once(_old_jar)}] if may_clash else []


def _old_jar(builder: Builder) -> bytes:
    with zipfile.ZipFile(Path(__file__).with_name("java-host-1.zip")) as archive:
        classes = compiled({name: archive.read(name) for name in archive.namelist()}, builder)
    jar = io.BytesIO()
    with zipfile.ZipFile(jar, "w") as archive:
        for name in sorted(classes):
            # Byte for byte as format 1 wrote it: not compressed, and with a ZipInfo's fixed date.
            archive.writestr(zipfile.ZipInfo(name), classes[name])
    return jar.getvalue()
