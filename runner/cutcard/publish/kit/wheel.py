"""This very copy of cutcard as a wheel, however it was installed."""

import base64
import hashlib
from importlib import metadata
from pathlib import Path

from cutcard import __version__
from cutcard.core import Game
from cutcard.programs.intake.archives import zip_of
from cutcard.programs.intake.files import Files, litter_in
from cutcard.programs.snapshots import read_tree
from cutcard.publish.samples import samples_folder

NAME = f"cutcard-{__version__}-py3-none-any.whl"

_FACTS = (
    *("Summary", "Author", "License-Expression", "License-File"),
    *("Requires-Python", "Provides-Extra", "Requires-Dist"),
)
_GAME_PAGES = ("blackjack", "highlow", "openspiel-players", "hosted-players")
# Not all of the samples: a teacher may set one whose staff players are meant to be secret.
_SAMPLES = (
    *("contestants/blackjack/", "contestants/highlow/"),
    *("configs/blackjack.yaml", "configs/highlow.yaml"),
    *(f"docs/reference/{page}.md" for page in ("players", "java", "protocol", *_GAME_PAGES)),
)


def requirement(game: Game) -> str:
    """What to give pip."""
    return f"{NAME}[{game.extra}]" if game.extra else NAME


def wheel(for_notebooks: bool = True) -> bytes:
    """IPython is a third of what cutcard installs, and only a notebook needs it."""
    package = read_tree(Path(__file__).parents[2])
    files = {f"cutcard/{n}": x for n, x in package.items() if not litter_in(n, {"_samples"})}
    for folder in ("contestants", "configs", "docs"):
        for name, data in read_tree(samples_folder() / folder).items():
            if f"{folder}/{name}".startswith(_SAMPLES) and not litter_in(name, set()):
                files[f"cutcard/_samples/{folder}/{name}"] = data

    installed = metadata.distribution("cutcard")
    facts = installed.metadata
    lines = ["Metadata-Version: 2.4", "Name: cutcard", f"Version: {__version__}"]
    for key in _FACTS:
        lines += [f"{key}: {value}" for value in facts.get_all(key) or ()]
    lines = [x for x in lines if for_notebooks or not x.startswith("Requires-Dist: ipython")]
    info = f"cutcard-{__version__}.dist-info"
    texts = {
        "METADATA": lines,
        "WHEEL": [
            "Wheel-Version: 1.0",
            "Generator: cutcard",
            "Root-Is-Purelib: true",
            "Tag: py3-none-any",
        ],
        "entry_points.txt": ["[console_scripts]", "cutcard = cutcard.cli:main"],
    }
    for name in facts.get_all("License-File") or ():
        texts[f"licenses/{name}"] = (installed.read_text(f"licenses/{name}") or "").splitlines()
    files |= {f"{info}/{name}": "\n".join([*each, ""]).encode() for name, each in texts.items()}
    return zip_of(files | {f"{info}/RECORD": _record(files, f"{info}/RECORD")})


def _record(files: Files, itself: str) -> bytes:
    lines = []
    for name, data in sorted(files.items()):
        digest = base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip("=")
        lines.append(f"{name},sha256={digest},{len(data)}\n")
    return "".join([*lines, f"{itself},,\n"]).encode()
