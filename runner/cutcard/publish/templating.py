"""The one set-up for all templates. They hold wording and layout, and Python decides the rest."""

import base64
import functools
import hashlib
import textwrap
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cutcard import __version__
from cutcard.core.text import amount, count, duration, listing, one_line, printable, shorten, size
from cutcard.wording import wordings

from .player import MISTAKES_SHOWN
from .rulings import when
from .tables import figure

if TYPE_CHECKING:
    import jinja2

_HERE = Path(__file__).parent
STATIC = _HERE / "site/static"


def environment() -> "jinja2.Environment":
    """A fresh one, for a caller that adds names of its own."""
    import jinja2  # only now, since JSON and CSV have no need of it

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([_HERE / "templates", _HERE / "site/templates", STATIC]),
        autoescape=jinja2.select_autoescape(["html"]),
        auto_reload=False,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    shared = (amount, count, duration, figure, listing, one_line, printable, shorten, size)
    templates.filters.update({each.__name__: each for each in shared})
    templates.filters.update(prefixed=textwrap.indent, wrapped=_wrapped, section=_section)
    templates.globals.update(version=__version__, when=when, inline_script=_inline_script)
    templates.globals.update(MISTAKES_SHOWN=MISTAKES_SHOWN, wordings=wordings)
    return templates


_shared_environment = functools.cache(environment)


def render(template: str, **values: Any) -> str:
    """Whatever the values hold, the result cannot control a terminal or fail to encode."""
    return printable(_shared_environment().get_template(template).render(values))


def render_lines(template: str, **values: Any) -> str:
    """For `print`, which adds the last newline."""
    return render(template, **values).removesuffix("\n")


def _wrapped(text: str, prefix: str = "", width: int = 92) -> str:
    return textwrap.fill(text, width, initial_indent=prefix, subsequent_indent=prefix)


def _section(body: str, title: str) -> str:
    """A blank line, the title, and the lines indented under it. Nothing if there are none."""
    return f"\n{title}:\n" + "".join(f"  {line}\n" for line in body.splitlines()) if body else ""


def _inline_script(*names: str) -> tuple[str, str]:
    """Its text, and the hash by which a page's policy lets it run and no other."""
    text = "".join((STATIC / name).read_text(encoding="utf-8") for name in names)
    return text, base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
