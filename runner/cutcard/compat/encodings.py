"""How the releases decoded league files, plugins, and the names and source of submissions.

That text goes into match ids, so another guess would play stored leagues again, and could move
their marks. All other text is decoded by `intake.text`.
"""

from __future__ import annotations

import codecs

_MARKS = [  # UTF-32 first: its little-endian mark begins with UTF-16's
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
]
# The two-byte codes of everyday characters and punctuation in each encoding.
_EVERYDAY = {"gb2312": (b"\xa1\xa1", b"\xd7\xf9"), "cp950": (b"\xa1\x40", b"\xc6\x7e")}


def decode(data: bytes, fallback: str = "cp1252") -> tuple[str, str]:
    """The text, with any byte-order mark still at its start, and the encoding that gave it.

    Encoding the text again gives back `data`, unless `data` was cut short.
    """
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return data.decode(encoding, errors="replace"), encoding
    start = data[:200]
    for encoding, high_bytes in [("utf-16-le", start[1::2]), ("utf-16-be", start[::2])]:
        if high_bytes.count(0) > len(start) / 4:
            return data.decode(encoding, errors="replace"), encoding
    for encoding in ("utf-8", _chinese(data), fallback):
        try:
            return data.decode(encoding), encoding
        except UnicodeDecodeError:
            continue
    return data.decode("latin-1"), "latin-1"


def _chinese(data: bytes) -> str:
    """GBK or Big5, if `data` is mostly everyday characters in one of them; otherwise ASCII.

    Western text often decodes as either, but then to rare characters. General detectors are
    no help here, because a file name or a comment is too short for them.
    """
    best, best_share = "ascii", 0.6
    for encoding, basic_set in [("gbk", "gb2312"), ("cp950", "cp950")]:
        try:
            letters = [each for each in data.decode(encoding)[:100_000] if not each.isascii()]
        except UnicodeDecodeError:
            continue
        low, high = _EVERYDAY[basic_set]
        everyday = sum(low <= each.encode(basic_set, errors="replace") <= high for each in letters)
        if letters and everyday / len(letters) > best_share:
            best, best_share = encoding, everyday / len(letters)
    return best
