"""Turn the bytes of a student's source, or of a file's name, into text."""

import re

_ENCODINGS = ("utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "gb18030", "big5")
_WORD_BEYOND_ASCII = re.compile(rb"[A-Za-z]{0,20}+[\x80-\xff][@-\xff]*+")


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
