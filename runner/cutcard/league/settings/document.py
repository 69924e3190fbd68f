"""Read YAML into a tree of text that remembers its lines.

Every scalar stays text until the key's own type says otherwise. YAML's usual typing would
turn the id 0012345 into 5349 and the id `no` into false.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import yaml

from cutcard.core.errors import ConfigError
from cutcard.core.text import one_line, size
from cutcard.course.text import decode
from cutcard.plugins import plain_name

MOST_BYTES = 512 * 1024
MOST_DEPTH = 20
MOST_VALUES = 50_000  # with every alias expanded
_MOST_PROBLEMS_SHOWN = 50


@dataclass
class Node:
    value: str | list[Node] | dict[str, Node]
    line: int | None = None  # of its key, if it has one
    quoted: bool = False
    weight: int = 1  # the values in it, with aliases expanded
    depth: int = 0
    after_comma: bool = False  # its key stands alone inside braces, without even a colon

    @classmethod
    def of(cls, value: Any) -> Node:
        """A tree for settings that come from a command line, and not from a file."""
        if isinstance(value, Node):
            return value
        if isinstance(value, dict):
            return cls({key: cls.of(each) for key, each in value.items() if each is not None})
        if isinstance(value, list | tuple):
            return cls([cls.of(each) for each in value])
        return cls(str(value), quoted=True)

    @property
    def blank(self) -> bool:
        return not self.quoted and self.value in ("", "~", "null")

    def overlaid(self, other: Node) -> Node:
        """This tree, with the values of `other`, such as a command line's, in place of its own."""
        if not isinstance(self.value, dict) or not isinstance(other.value, dict):
            return self if other.value == {} else other
        merged, keys = dict(self.value), {plain_name(key): key for key in self.value}
        for key, node in other.value.items():
            key = keys.get(plain_name(key), key)
            merged[key] = merged[key].overlaid(node) if key in merged else node
        return Node(merged, self.line)

    def plain(self) -> Any:
        if isinstance(self.value, dict):
            return {key: each.plain() for key, each in self.value.items()}
        if isinstance(self.value, list):
            return [each.plain() for each in self.value]
        return self.value


@dataclass
class Problems:
    """All that is wrong with one file, to be reported together."""

    file: str
    found: list[tuple[int, str]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)  # which do not stop it being used

    def add(self, line: int | None, key: str, message: str) -> None:
        place = f"{self.file}:{line}" if line else self.file
        parts = [one_line(place, 1000), one_line(key, 80), one_line(message, 600)]
        self.found.append((line or 0, ": ".join(filter(None, parts))))

    def error(self) -> ConfigError:
        lines = [text for _, text in sorted(dict.fromkeys(self.found), key=lambda each: each[0])]
        if len(lines) > _MOST_PROBLEMS_SHOWN:
            lines[_MOST_PROBLEMS_SHOWN:] = [f"and {len(lines) - _MOST_PROBLEMS_SHOWN} more"]
        return ConfigError("\n".join(lines))

    def fatal(self, line: int | None, message: str) -> ConfigError:
        self.add(line, "", message)
        return self.error()


class _Parser(yaml.BaseLoader):
    # In "players\my.py" the backslash is a Windows path's, not the start of an escape.
    ESCAPE_REPLACEMENTS = {  # type: ignore[misc]  # noqa: RUF012
        **{chr(code): "\\" + chr(code) for code in range(33, 127) if chr(code) not in "xuU"},
        **{letter: letter for letter in '"\\/ '},
        "n": "\n",
        "t": "\t",
    }


def parse(data: bytes, problems: Problems) -> Node:
    if len(data) > MOST_BYTES:
        raise problems.fatal(None, f"the file is larger than the limit of {size(MOST_BYTES)}")
    text, encoding = decoded = decode(data)
    if not decoded.is_certain:
        problems.warnings.append(
            f"the league file is not valid UTF-8, so its encoding is a guess: {encoding}. If names "
            "or reasons look wrong, save it as UTF-8"
        )
    text = _normalise(text, problems)
    try:
        events = yaml.parse(text, Loader=_Parser)
        composer = _Composer(events, text, problems)
        starts = (each for each in events if isinstance(each, yaml.DocumentStartEvent))
        documents = [composer.node(next(events), 0) for _ in starts]
    except yaml.MarkedYAMLError as error:
        raise problems.fatal(*_explain(error, text)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, error.position) + 1
        raise problems.fatal(line, "this is not text; save the file as plain text") from None
    except (ValueError, OverflowError):
        raise problems.fatal(None, "a \\U escape is out of range; use single quotes") from None
    documents = [each for each in documents if not each.blank]
    if len(documents) > 1:
        raise problems.fatal(documents[1].line, "a second document starts here; remove the ---")
    return documents[0] if documents else Node({})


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
    if "escape" in problem:
        advice = "put a path with backslashes in single quotes"
    elif "simple key" in context:
        advice = "write `key: value`, with a space after the colon"
    elif "alias" in context:
        advice = "put a pattern that starts with * in quotes"
    elif unclosed:
        advice = "check that each bracket and quote here is closed"
    elif "mapping values" in problem:
        advice = "check this line's indentation and the colon above, or quote text that has ': '"
    else:
        advice = "check this line's indentation"
    line = min(mark.line + 1, text.count("\n") + 1) if mark else None
    return line, f"not valid YAML ({problem}); {advice}"


class _Composer:
    """Builds nodes from the parser's events, and refuses a tree that would be too costly."""

    def __init__(self, events: Iterator[Any], text: str, problems: Problems) -> None:
        self._events = events
        self._text = text
        self._problems = problems
        self._anchors: dict[str, Node] = {}
        self._values = 0

    def node(self, event: Any, depth: int) -> Node:
        line, before = event.start_mark.line + 1, self._values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                advice = "put a pattern that starts with * in quotes"
                raise self._problems.fatal(line, f"*{event.anchor} is not defined above; {advice}")
            named = self._anchors[event.anchor]
            self._count(named.weight, depth + named.depth, line)
            return Node(named.value, line, named.quoted, named.weight, named.depth)

        self._count(1, depth, line)
        if event.tag and not event.tag.endswith((":str", ":int", ":float", ":bool")):
            self._problems.add(
                line, "", "YAML tags are not supported; quote text that starts with !"
            )
        if isinstance(event, yaml.ScalarEvent):
            if re.search("[\ud800-\udfff]", event.value):  # JSON writes an emoji as two of these
                event.value = event.value.encode("utf-16", "surrogatepass").decode(
                    "utf-16", "replace"
                )
            curly = re.fullmatch("[\u201c\u201e\u2018](.*)[\u201d\u201c\u2019]", event.value)
            node = Node(curly[1] if curly else event.value, line, bool(event.style or curly))
        else:
            children, starts = [], []
            while not isinstance(child := next(self._events), yaml.CollectionEndEvent):
                children.append(self.node(child, depth + 1))
                starts.append(child)
            is_list = isinstance(event, yaml.SequenceStartEvent)
            if event.flow_style and not is_list:
                children = self._mend_commas(children, starts)
            node = Node(children if is_list else self._mapping(children), line)
            node.depth = 1 + max((each.depth for each in children), default=0)
        node.weight = self._values - before
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _mend_commas(self, children: list[Node], events: list[Any]) -> list[Node]:
        """Inside braces, YAML takes the comma of 1,000 or 12,5 for the start of another key."""
        mended: list[Node] = []
        for index in range(0, len(children), 2):
            key, value = children[index : index + 2]
            start, end = events[index].start_mark.index, events[index].end_mark.index
            between = self._text[end : events[index + 1].start_mark.index]
            value.after_comma = index > 0 and value.blank and ":" not in between
            if value.after_comma and re.fullmatch(r"\d,\d", self._text[start - 2 : start + 1]):
                mended[-1] = Node(f"{mended[-1].value},{key.value}", mended[-1].line)
            else:
                mended += [key, value]
        return mended

    def _count(self, values: int, depth: int, line: int) -> None:
        self._values += values
        if depth > MOST_DEPTH:
            raise self._problems.fatal(
                line, f"the nesting is deeper than the limit of {MOST_DEPTH}"
            )
        if self._values > MOST_VALUES:
            limit = f"the limit of {MOST_VALUES:,} values"
            raise self._problems.fatal(line, f"with its aliases expanded, the file is past {limit}")

    def _mapping(self, children: list[Node]) -> dict[str, Node]:
        merged: dict[str, Node] = {}
        own: dict[str, Node] = {}
        for key, value in zip(children[::2], children[1::2], strict=True):
            value.line = key.line
            if not isinstance(key.value, str):
                self._problems.add(key.line, "", "a key must be plain text")
            elif key.value == "<<":
                for source in value.value if isinstance(value.value, list) else [value]:
                    if isinstance(source.value, dict):
                        merged = source.value | merged
                    else:
                        self._problems.add(key.line, "<<", "can merge only keys and values")
            elif key.value in own:
                first = own[key.value].line
                self._problems.add(key.line, key.value, f"is given twice; see line {first}")
            else:
                own[key.value] = value
        return merged | own
