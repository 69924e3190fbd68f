"""Which classes a Java source or class file declares. It need not compile for this to work."""

from __future__ import annotations

import re
import struct
from dataclasses import dataclass
from functools import lru_cache

# An unclosed comment or string runs to the end, so that no input makes this backtrack.
_NOT_CODE = re.compile(
    r'//.*|/\*(?s:.*?)(?:\*/|\Z)|"""(?s:.*?)(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?'
    r"|'(?:[^'\\\n]|\\.)*+'?"
)
_DECLARATION = re.compile(
    r"[{}]|\b(?P<modifiers>(?:(?:public|abstract|final|strictfp|sealed)\s{1,40}){0,4})"
    r"(?:class|interface|enum|record)\s+(?P<name>[\w$]+)"
    r"(?:\s*<[^{;]{0,200}?>)?(?:\s+extends\s+(?P<parent>[\w$.]+))?"
)
_ABSTRACT = 0x0400
_CONSTANT_SIZES = {3: 4, 4: 4, 5: 8, 6: 8, 7: 2, 8: 2, 15: 3, 16: 2, 19: 2, 20: 2}  # others take 4


@dataclass(frozen=True)
class Type:
    name: str
    package: str
    parent: str  # without its package
    file: str
    abstract: bool = False
    public: bool = False

    @property
    def full_name(self) -> str:
        return f"{self.package}.{self.name}" if self.package else self.name

    @property
    def path(self) -> str:
        """Where Java looks for it, without the suffix."""
        return self.full_name.replace(".", "/")


@lru_cache(256)  # finding the language, choosing the class and compiling it all ask
def outline(file: str, source: bytes) -> tuple[str, list[Type]]:
    """A source file's bare code, and its top-level types."""
    text = source.decode(errors="replace")
    # Bare means without comments and literals, but with its line numbers.
    code = _NOT_CODE.sub(lambda found: " " + "\n" * found[0].count("\n"), text)
    declared = re.match(r"\s*package\s+([\w$]+(?:\.[\w$]+){0,10})\s*;", code)
    package = declared[1] if declared else ""
    types, depth = [], 0
    for found in _DECLARATION.finditer(code):
        depth += (found[0] == "{") - (found[0] == "}")
        if found["name"] and depth <= 0:
            parent, modifiers = (found["parent"] or "").rpartition(".")[2], found["modifiers"]
            types.append(
                Type(
                    found["name"],
                    package,
                    parent,
                    file,
                    "abstract" in modifiers,
                    "public" in modifiers,
                )
            )
    return code, [each for each in types if len(each.full_name.encode()) < 200]


def type_in_class_file(file: str, data: bytes) -> Type | None:
    try:
        magic, _, slots = struct.unpack_from(">IIH", data)
        constants: dict[int, bytes] = {}
        at, slot = 10, 1
        while slot < slots:
            tag = data[at]
            size = _CONSTANT_SIZES.get(tag, 4)
            if tag == 1:
                size = 2 + int.from_bytes(data[at + 1 : at + 3])
            constants[slot] = data[at + 1 : at + 1 + size]
            at, slot = at + 1 + size, slot + (2 if tag in (5, 6) else 1)  # a long takes two
        flags, *classes = struct.unpack_from(">HHH", data, at)
        own, parent = (constants[int.from_bytes(constants[each])][2:].decode() for each in classes)
    except (struct.error, LookupError, ValueError):
        return None
    if (
        magic != 0xCAFEBABE
        or not re.fullmatch(r"[\w$]+(/[\w$]+){0,10}", own)
        or len(own.encode()) > 200
    ):
        return None
    package, _, name = own.replace("/", ".").rpartition(".")
    return Type(name, package, parent.rpartition("/")[2], file, bool(flags & _ABSTRACT))
