"""Read YAML into nodes.

Every scalar stays text until the key's own type says otherwise. YAML's usual typing would
turn the id 0012345 into 5349 and the id `no` into false.
"""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

import yaml

from cutcard.core.text import Note, size, worded
from cutcard.programs.intake.text import decode

from .entries import no_such_path
from .nodes import Node, Problems

MOST_BYTES = 512 * 1024
MOST_DEPTH = 20
MOST_VALUES = 50_000  # with every alias expanded
_TOO_DEEP = f"the nesting is deeper than the limit of {MOST_DEPTH}"
_PLAIN_TAGS = (":str", ":int", ":float", ":bool", ":seq", ":map")
_ADVICE = {  # by PyYAML's words
    "escape": "put a path with backslashes in single quotes",
    "simple key": "write `key: value`, with a space after the colon",
    "alias": "put a pattern that starts with * in quotes",
    "flow|quoted": "check that each bracket and quote here is closed",
    "mapping val": "check this line's indentation and the colon above, or quote text that has ': '",
}


class _Loader(yaml.BaseLoader):
    # In "players\my.py" the backslash is a Windows path's, not the start of an escape.
    ESCAPE_REPLACEMENTS = {  # type: ignore[misc]  # noqa: RUF012
        **{chr(code): "\\" + chr(code) for code in range(33, 127) if chr(code) not in "xuU"},
        **{letter: letter for letter in '"\\/ '},
        "n": "\n",
        "t": "\t",
    }

    def compose_node(self, parent: Any, index: Any) -> Any:
        """Unlike PyYAML, let an anchor's name be given again, and let no value hold itself."""
        event: Any = self.peek_event()  # type: ignore[no-untyped-call]
        named, mark = self.anchors.get(event.anchor), event.start_mark
        if not isinstance(event, yaml.AliasEvent):
            self.anchors.pop(event.anchor, None)
        elif named is None or named.end_mark is None:
            problem = f"the alias *{event.anchor} is not defined above"
            raise yaml.MarkedYAMLError(problem=problem, problem_mark=mark)
        return super().compose_node(parent, index)


def read_file(file: Path) -> Node:
    problems = Problems(str(file))
    try:
        with file.open("rb") as stream:
            return parse(stream.read(MOST_BYTES + 1), problems)
    except FileNotFoundError:
        raise no_such_path(str(file), file) from None
    except OSError as error:
        raise problems.fatal(None, f"cannot be read as a league file: {error.strerror}") from None


def read_flag(flag: str, text: str) -> Any:
    """A value from the command line, where a list or quoted text is written as in a league file."""
    if not text.lstrip().startswith(("[", "{", '"', "'")):
        return text
    node = parse(text.encode(errors="replace"), Problems(flag))
    if node.problems.found:
        raise node.problems.error()
    return node.plain()


def parse(data: bytes, problems: Problems) -> Node:
    if len(data) > MOST_BYTES:
        raise problems.fatal(None, f"the file is larger than the limit of {size(MOST_BYTES)}")
    text, encoding = decode(data)
    if not encoding.startswith("utf") or "\ufffd" in text:
        problems.notes.add(Note.of("league_encoding_guessed", encoding=encoding))
    text = _normalise(text, problems)
    try:
        documents = [each for each in yaml.compose_all(text, _Loader) if each.value != ""]
    except yaml.MarkedYAMLError as error:
        raise problems.fatal(*_explain(error, text)) from None
    except yaml.reader.ReaderError as error:
        line: int | None = text.count("\n", 0, error.position) + 1
        raise problems.fatal(line, "this is not text; save the file as plain text") from None
    except (ValueError, OverflowError):
        raise problems.fatal(None, "a \\U escape is out of range; use single quotes") from None
    except RecursionError:
        raise problems.fatal(None, _TOO_DEEP) from None
    if len(documents) > 1:
        line = _line_of(documents[1])
        raise problems.fatal(line, "a second document starts here; remove the ---")
    if not documents:
        return Node(problems)
    line = None if isinstance(documents[0], yaml.MappingNode) else _line_of(documents[0])
    return _Expander(text).fill(Node(problems, line=line), documents[0], 0)


def _normalise(text: str, problems: Problems) -> str:
    """Take out what editors and web pages put in. A tab's width is unknown, so it is an error."""
    text = re.sub("[\ufeff\u200b]", "", text).rstrip("\0\x1a")
    text = re.sub(r"(?m)^```\w*[ \t]*(?=\r?$)", "", text)  # pasted with its Markdown fence
    lines = re.split(r"\r*\n|\r", re.sub("[\u00a0\u202f\u3000]", " ", text))
    for number, line in enumerate(lines, 1):
        content = line.lstrip(" \t")
        if "\t" in line[: len(line) - len(content)] and content and content[0] != "#":
            problems.add(number, "", "there is a tab in the indentation; YAML allows only spaces")
    # Reading on with a guess at the width lets the file's other errors be reported too.
    return "\n".join(line.replace("\t", "  " if line[0:1] == "\t" else " ") for line in lines)


def _explain(error: yaml.MarkedYAMLError, text: str) -> tuple[int | None, str]:
    problem, context = error.problem or "", error.context or ""
    unclosed = "flow" in context or "quoted" in context or "simple key" in context
    mark = error.context_mark if unclosed else error.problem_mark
    known = (advice for clue, advice in _ADVICE.items() if re.search(clue, f"{context} {problem}"))
    advice = next(known, "check this line's indentation")
    line = min(mark.line + 1, text.count("\n") + 1) if mark else None
    return line, f"not valid YAML ({problem}); {advice}"


def _line_of(source: yaml.Node) -> int:
    return int(source.start_mark.line) + 1


def _text_of(scalar: yaml.ScalarNode) -> str | None:
    # JSON writes an emoji as two surrogates.
    text: str = scalar.value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    if curly := re.fullmatch("[\u201c\u201e\u2018](.*)[\u201d\u201c\u2019]", text):
        return curly[1]
    return text if text or scalar.style else None


class _Expander:
    """Copies PyYAML's nodes with every alias written out, unless that would be too costly."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._values = 0

    def fill(self, node: Node, source: yaml.Node, depth: int) -> Node:
        self._values += 1
        if depth > MOST_DEPTH:
            raise node.problems.fatal(node.line, _TOO_DEEP)
        if self._values > MOST_VALUES:
            raise node.problems.fatal(node.line, worded("too_many_values", most=MOST_VALUES))
        if not source.tag.endswith(_PLAIN_TAGS):
            node.complain("YAML tags are not supported; quote text that starts with !")
        if isinstance(source, yaml.ScalarNode):
            return replace(node, value=_text_of(source))
        if isinstance(source, yaml.MappingNode):
            return replace(node, value=self._mapping(node, source, depth + 1))
        items = [self.fill(replace(node, line=_line_of(x)), x, depth + 1) for x in source.value]
        return replace(node, value=items)

    def _mapping(self, node: Node, source: yaml.MappingNode, depth: int) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in source.value:
            place = replace(node, line=_line_of(key))
            name = self.fill(place, key, depth).value or ""
            has_colon = ":" in self._text[key.end_mark.index : value.start_mark.index]
            if not isinstance(name, str):
                place.complain("a key must be plain text")
            elif name == "<<":
                for each in self.fill(place, value, depth).items:
                    if not isinstance(each.value, dict):
                        each.complain("<< can merge only keys and values")
                    merged = each.mapping | merged
            elif source.flow_style and own and value.value == "" and not has_colon:
                self._mend_comma(own, place.child(name), key)
            elif name in own:
                place.child(name).complain(f"is given twice; see line {own[name].line}")
            else:
                own[name] = self.fill(place.child(name), value, depth)
        return merged | own

    def _mend_comma(self, before: dict[str, Node], node: Node, key: yaml.Node) -> None:
        """Inside braces, YAML takes the comma of 1,000 or 12,5 for the start of another key."""
        if re.match(r"\d,\d", self._text[key.start_mark.index - 2 : key.end_mark.index]):
            name, last = before.popitem()
            before[name] = replace(last, value=f"{last.value},{key.value}")
        elif ":" in key.value:
            node.complain("needs a space after the colon")
        else:
            node.complain(worded("comma_in_braces"))
