"""Turn the bytes of a teacher's file into text."""

from typing import NamedTuple

# What spreadsheets save on Windows and macOS. Rarer ones would only win by chance.
_ENCODINGS = [
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp932", "cp949", "gb18030", "big5", "cp874", "mac-roman"),
    *(f"cp{page}" for page in range(1250, 1259)),
]


class Decoded(NamedTuple):
    text: str
    encoding: str

    @property
    def is_certain(self) -> bool:
        """Only Unicode's encodings can be told from the bytes. Any other is a guess."""
        return self.encoding.lower().startswith(("ascii", "utf")) and "\ufffd" not in self.text


def decode(data: bytes) -> Decoded:
    import chardet

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    encoding = found["encoding"] or "utf-8"  # it has none for text with control codes
    return Decoded(data.decode(encoding, errors="replace"), encoding)
