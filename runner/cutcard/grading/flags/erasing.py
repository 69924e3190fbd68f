"""Source code as tokens, without what a copier can change at no risk. No I/O."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from pygments.token import Keyword, Name, Operator, Text

from cutcard.programs.intake.text import lexed, meaningful

_ANY_NAME = "\0"
_TURNED = {"<": ">", ">": "<", "<=": ">=", ">=": "<=", "==": "==", "!=": "!="}
_BETWEEN_CLAUSES = {*"=,:;?&|"}
_LONGEST_COMPARISON = 60  # tokens; the bound keeps the time linear


class Token(NamedTuple):
    text: str
    erased: str
    is_code: bool  # a name or a keyword, unlike the numbers and commas of a table
    line: int  # from 0, at the first that is not blank


def tokens_of(name: str, source: bytes) -> list[Token]:
    """Strings and numbers stay, as they may hold the strategy. Round brackets are often layout."""
    line, tokens, starts = 0, list[Token](), [0]  # where the clause starts, within each bracket

    def without_imports() -> Iterator[tuple[Any, str]]:
        nonlocal line
        importing = False
        for kind, text in lexed(name, source):
            importing = importing or kind in Keyword.Namespace
            if not importing:
                yield kind, text
            if text == "\n" and kind in Text and name.endswith(".py") and len(starts) == 1:
                yield Operator, ";"  # or a comparison would run on into the next statement
            importing = importing and "\n" not in text and text != ";"
            line += text.count("\n")

    for kind, text in meaningful(without_imports()):
        if text == "=" and tokens and tokens[-1].text + text in _TURNED:  # lexers split some
            text = tokens.pop().text + text
            starts[-1] = min(starts[-1], len(tokens))
        is_word = kind in Operator.Word or (kind in Keyword and kind not in Keyword.Constant)
        if ends_a_clause := is_word or text in _BETWEEN_CLAUSES or text in (")", "]", "}"):
            _put_in_order(tokens, starts.pop())
        if text in (")", "]", "}") and tokens and tokens[-1].text == ",":
            tokens.pop()
        if text not in ("(", ")", ";"):
            is_code = is_word or kind in Name or kind in Keyword
            tokens.append(Token(text, _ANY_NAME if kind in Name else text, is_code, line))
        if text in ("(", "[", "{") or not starts or (ends_a_clause and text not in (")", "]", "}")):
            starts.append(len(tokens))
    return tokens


def _put_in_order(tokens: list[Token], start: int) -> None:
    """Turn a comparison, so that `a < b` and `b > a` come out the same."""
    clause = tokens[start : start + _LONGEST_COMPARISON]
    signs = [n for n, each in enumerate(clause) if each.text in _TURNED]
    if len(signs) == 1 and len(clause) < _LONGEST_COMPARISON:
        left, sign, right = clause[: signs[0]], clause[signs[0]], clause[signs[0] + 1 :]
        turned = [*right, sign._replace(text=_TURNED[sign.text], erased=_TURNED[sign.text]), *left]
        tokens[start:] = min(clause, turned, key=lambda way: [each.erased for each in way])
