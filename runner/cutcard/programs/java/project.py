"""Find the player in a student's Java files, and lay out what it needs as Java expects."""

import itertools
import posixpath
import re
import struct
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from cutcard.core.paths import is_within
from cutcard.core.text import Note
from cutcard.programs.intake.files import Files, Submission, moved
from cutcard.programs.python import overrides_nothing, slips
from cutcard.sdk._loader import Candidate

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
ANY_GAME, _COURSE_PLAYER = "cutcard.Player", "foop.Player"
_COURSE_API = ("Card", "Hand", "Player")
_MOST_TYPES = 2000
_READS_RESOURCES = re.compile(rb"get(System)?Resource|ResourceBundle")
_WORD = re.compile(r"[\w$]+")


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
            abstract, public = "abstract" in modifiers, "public" in modifiers
            types.append(Type(found["name"], package, parent, file, abstract, public))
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
    is_a_name = re.fullmatch(r"[\w$]+(/[\w$]+){0,10}", own) and len(own.encode()) <= 200
    if magic != 0xCAFEBABE or not is_a_name:
        return None
    package, _, name = own.replace("/", ".").rpartition(".")
    return Type(name, package, parent.rpartition("/")[2], file, bool(flags & _ABSTRACT))


def main_class(file: str, files: Files) -> Type | None:
    if file.endswith(".class"):
        return type_in_class_file(file, files[file])
    types = outline(file, files[file])[1] if file.endswith(".java") else []
    stem = posixpath.splitext(posixpath.basename(file))[0]
    return max(types, key=lambda each: (each.public, each.name == stem), default=None)


class Project:
    def __init__(self, files: Files) -> None:
        self._files = files
        outlines = {name: outline(name, files[name]) for name in files if name.endswith(".java")}
        self._code = {name: code for name, (code, _) in outlines.items()}
        names = sorted(files, key=lambda name: (name.count("/"), name))
        sources = [each for name in names if name in outlines for each in outlines[name][1]]
        classes = [type_in_class_file(n, files[n]) for n in names if n.endswith(".class")]

        # Students hand the course's own classes back, sometimes without their package line.
        bare = [each for each in sources if each.full_name == "Player" and not each.parent]
        bare_api = any("make_bet" in self._code[each.file] for each in bare)
        api_packages = ("foop", "") if bare_api else ("foop",)
        self.replaced: list[Type] = []
        self._by_name: dict[str, list[Type]] = {}
        for each in [*sources, *filter(None, classes)][:_MOST_TYPES]:
            outer = each.name.partition("$")[0]
            in_api = outer in _COURSE_API and each.package in api_packages
            if in_api or each.package.partition(".")[0] == "cutcard":
                self.replaced.append(each)
            elif not any(self._supersedes(other, each) for other in self._by_name.get(outer, [])):
                self._by_name.setdefault(each.name, []).append(each)

    def _supersedes(self, first: Type, second: Type) -> bool:
        """A source supersedes its class files, and any file supersedes a copy of itself."""
        if first.file in self._code and second.file not in self._code:
            return True
        return first.name == second.name and self._files[first.file] == self._files[second.file]

    def players(self, base: str) -> dict[Candidate, Type]:
        children: dict[str, list[Type]] = {}
        for each in itertools.chain(*self._by_name.values()):
            children.setdefault(each.parent, []).append(each)
        heirs: dict[Type, tuple[str, ...]] = {}
        # Any game's base class has the short name of the course's, and may be that of a student's.
        if base != _COURSE_PLAYER:
            ours = children[ANY_GAME] = list(filter(self._extends_ours, children.get("Player", [])))
            children["Player"] = [each for each in children.get("Player", []) if each not in ours]
        names = [ANY_GAME] if base == ANY_GAME else [ANY_GAME, base.rpartition(".")[2]]
        waiting: list[tuple[str, tuple[str, ...]]] = [(name, ()) for name in names]
        while waiting:
            parent, line = waiting.pop()
            for each in children.pop(parent, []):
                heirs[each] = line
                waiting.append((each.name, (*line, each.name)))
        playable = [each for each in heirs if not each.abstract and "$" not in each.name]
        return {Candidate(each.name, each.file, heirs[each]): each for each in playable}

    def _extends_ours(self, type_: Type) -> bool:
        text = self._code.get(type_.file) or self._files[type_.file].decode(errors="replace")
        by_wildcard = "cutcard.*" in text and "Player" not in self._by_name
        return by_wildcard or bool(re.search(r"cutcard[./]Player\b", text))

    def hints(self, player: Type, real: Collection[str]) -> tuple[Note, ...]:
        """For a base class whose methods are not abstract, so that javac misses a slip."""
        types = self.needed_by(player)
        if not all(map(self.is_source, types)) or any(map(self._extends_ours, types)):
            return ()
        code = "\n".join(self._code[file] for file in {each.file for each in types})
        defined = re.findall(r"\b(?:void|int|Integer|boolean|String) {1,9}(\w{1,60}) ?\(", code)
        nothing = [overrides_nothing("HighLowPlayer")] if set(defined).isdisjoint(real) else []
        return (*slips(defined, real, code), *nothing)

    def needed_by(self, player: Type) -> list[Type]:
        """The types that the player mentions, directly or not. It may not use them all."""
        needed, files = {player.full_name: player}, [player.file]
        for file in files:  # which grows as we go
            text = self._code.get(file) or self._files[file].decode(errors="replace")
            words = {*_WORD.findall(text), *re.findall(r"[(;)\[][A-KM-Z]*+L([\w$]++);", text)}
            for word in sorted(words & self._by_name.keys()):
                # Of several with one name, that which lies nearest is the one meant.
                for each in sorted(self._by_name[word], key=lambda t: _distance(t.file, file)):
                    if needed.setdefault(each.full_name, each) is each and each.file not in files:
                        files.append(each.file)
        return list(needed.values())

    def resources(self, player: Type, data: Files) -> Files:
        """The data files as an IDE would put them on the class path, if the player looks."""
        needed = self.needed_by(player)
        if not any(_READS_RESOURCES.search(self._files[each.file]) for each in needed):
            return {}
        roots: dict[str, str] = {"": ""}  # a folder, and where its files go
        for each in needed:
            folder, package = posixpath.dirname(each.file), posixpath.dirname(each.path)
            root = folder.removesuffix(package).rstrip("/")
            for name in ("resources", "res"):  # beside the root as Maven has it, or within it
                roots |= {posixpath.join(x, name): "" for x in (posixpath.dirname(root), root)}
            roots |= {root: "", folder: package}
        placed: Files = {}
        for folder, package in sorted(roots.items()):  # so that the nearest file has the name
            placed |= {} if folder in data else moved(data, folder, package)
        # Two roots may give one name to a file and to a folder.
        folders = {posixpath.dirname(name) for name in placed}
        folders |= {each.path.partition("/")[0] for each in needed}
        return {n: x for n, x in placed.items() if not any(is_within(each, n) for each in folders)}

    def is_source(self, type_: Type) -> bool:
        return type_.file in self._code

    def source_path(self, type_: Type) -> str:
        """Where its file must lie: javac insists that a public class's file has its name."""
        return (main_class(type_.file, self._files) or type_).path + ".java"

    def source(self, type_: Type, submission: Submission) -> bytes:
        code, data = self._code[type_.file], self._files[type_.file]
        uses_api = not set(_COURSE_API).isdisjoint(_WORD.findall(code))
        if uses_api and not type_.package and not re.search(r"\b(foop|cutcard)\b", code):
            submission.repaired("added_import", file=type_.file)
            return b"import foop.*; " + data  # on the first line, so that line numbers hold
        return data

    def places(self, player: Type, methods: dict[str, str]) -> dict[str, str]:
        """Where the player defines each of `methods`, by the question that it answers."""
        places, code = {}, self._code.get(player.file, "")
        for question, method in methods.items():
            if found := re.search(rf"\b(?:int|Integer|boolean)\s{{1,40}}{method}\s*\(", code):
                places[question] = f"{player.file}, line {code.count(chr(10), 0, found.end()) + 1}"
        return places


def _distance(one: str, other: str) -> tuple[int, bool, int]:
    shared = len(posixpath.commonpath([posixpath.dirname(one), posixpath.dirname(other)]))
    return -shared, one != other, one.count("/")
