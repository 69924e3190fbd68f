"""wording.toml and the source must agree, since mypy cannot see into the file."""

import ast
import re
from pathlib import Path

import cutcard
from cutcard.core.faults import FaultKind, Reason
from cutcard.programs.intake.files import Guess
from cutcard.wording import wordings

SOURCE = [ast.parse(path.read_bytes()) for path in Path(cutcard.__file__).parent.rglob("*.py")]
NODES = [node for tree in SOURCE for node in ast.walk(tree)]
# For each way of asking, its table and the facts that it adds.
CALLS = {
    "worded": ("messages", set()),
    "Note.of": ("notes", {"subject"}),
    "tidied": ("notes", {"subject"}),
    "repaired": ("notes", {"subject"}),
    "sheet.note": ("notes", {"subject", "file"}),
    "self.note": ("notes", {"subject", "file"}),
}


def key_in(node):
    if isinstance(node, ast.Attribute) and ast.unparse(node.value) == "Guess":
        return Guess[node.attr].value
    return node.value if isinstance(node, ast.Constant) else None


def test_each_call_has_its_wording_and_gives_every_fact_that_it_shows():
    checked = 0
    for call in (each for each in NODES if isinstance(each, ast.Call) and len(each.args) == 1):
        name = ast.unparse(call.func)
        for table, added in (CALLS[each] for each in CALLS if name.endswith(each)):
            if key := key_in(call.args[0]):
                fields = set(re.findall(r"(?<!{){(\w+)", wordings()[table][key]))
                given = {each.arg for each in call.keywords}
                assert None in given or fields <= given | added, key
                checked += 1
    assert checked > 100


def test_no_wording_is_left_over():
    named = {*map(key_in, NODES), *Reason, *FaultKind}
    assert {key for table in wordings().values() for key in table} - named == set()


def test_each_reason_has_a_sentence_and_a_cause():
    assert wordings()["faults"].keys() == wordings()["causes"].keys() == set(Reason)
