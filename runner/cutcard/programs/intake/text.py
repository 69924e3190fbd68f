"""Read source code as text, and as tokens without its comments and layout. Lexers only read it."""

import itertools
import re
from collections.abc import Iterator
from typing import Any

_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5")
_WORD_BEYOND_ASCII = re.compile(rb"[A-Za-z]{0,20}+[\x80-\xff][@-\xff]*+")
_LANGUAGES = {"py": "python", "java": "java", "js": "javascript", "mjs": "javascript", "sh": "bash"}
_LANGUAGES |= {"c": "c", "h": "c", "cc": "cpp", "cpp": "cpp", "rs": "rust", "go": "go"}

# This runs outside the sandbox, and a lexer's time can grow with the square of its input.
MOST_LEXED = 48 * 1024

# What may stand between the word `name` and the text that a player calls itself.
_BEFORE_ITS_NAME = frozenset(["=", "(", ")", "{", ":", "-", ">", "self", "str", "return"])


def decode(data: bytes, western: str = "cp1252") -> tuple[str, str]:
    """The text, which may begin with a byte-order mark, and the encoding that gave it."""
    # Code is English in any encoding, and would outweigh a short comment in Chinese.
    sample = data if b"\0" in data[:200] else b" ".join(_WORD_BEYOND_ASCII.findall(data))
    encoding = None
    if sample:
        import chardet

        among = [*_ENCODINGS, western]
        found = chardet.detect(sample, max_bytes=len(sample), include_encodings=among)
        encoding = found["encoding"]
    return data.decode(encoding or "utf-8", errors="replace"), encoding or "utf-8"


def has_lexer(name: str) -> bool:
    return name.rpartition(".")[2] in _LANGUAGES


def lexed(name: str, source: bytes) -> Iterator[tuple[Any, str]]:
    """Each token of the first `MOST_LEXED` bytes, with its kind, and white space too."""
    from pygments.lexers import get_lexer_by_name

    lexer = get_lexer_by_name(_LANGUAGES[name.rpartition(".")[2]])
    return lexer.get_tokens(source[:MOST_LEXED].decode(errors="replace"))


def meaningful(tokens: Iterator[tuple[Any, str]]) -> Iterator[tuple[Any, str]]:
    """The tokens that can affect a player's moves. Its display name is not one of them."""
    from pygments.token import Comment, String

    naming = False
    for kind, text in tokens:
        text = text.strip()
        is_comment = kind in String.Doc or (kind in Comment and kind not in Comment.Preproc)
        if is_comment or text in ("", "\\", "pass"):
            continue
        if kind not in String:
            naming = text == "name" or (naming and text in _BEFORE_ITS_NAME)
            yield kind, text
        elif not naming and (text := text.strip("\"'")):
            yield kind, text


def same_code(name: str, one: bytes, other: bytes) -> bool:
    """Whether two versions of a file differ only in comments, layout and the player's name."""
    if not has_lexer(name) or max(len(one), len(other)) > MOST_LEXED:
        return one == other
    both = ((text for _, text in meaningful(lexed(name, each))) for each in (one, other))
    return all(a == b for a, b in itertools.zip_longest(*both))  # which stops at a difference


def same_text(one: bytes, other: bytes) -> bool:
    """Apart from what an editor changes by itself."""
    return one == other or _lines(one) == _lines(other)


def _lines(data: bytes) -> list[bytes]:
    return [line.rstrip() for line in data.removeprefix(b"\xef\xbb\xbf").rstrip().splitlines()]
