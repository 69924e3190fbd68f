import ast
import string

from cutcard.core.text import Note, Notes
from cutcard.store import records
from helpers import ROOT


def test_a_fact_stays_text():
    note = Note.of("renamed", "{subject} has {file}", file="{0.__class__} {x}").about("{y}")
    assert note.text == "{y} has {0.__class__} {x}"


def test_lists_counts_and_units():
    facts = {"ids": ("a", "b", "c"), "n": 2, "t": 0.25}
    note = Note.of("x", "{ids}; {ids:2}; {ids:or}; {n:count match}; {t:duration}", **facts)
    assert note.text == "a, b, c; a, b, ...; a or b or c; 2 matches; 250 ms"


def test_a_note_is_the_same_in_other_words_and_after_being_stored():
    note, heard = Note.of("late", "{ids} came late", ids=("a", "b")), []
    notes = Notes(heard.append)
    notes.add(
        note, records.load(Note, records.dump(note)), Note.of("late", "late: {ids}", ids=["a", "b"])
    )
    notes.add(other := Note.of("late", "{ids} came late", ids=["a"]))
    assert heard == list(notes) == [note, other]


def wordings(function):
    """Each call in it that makes a note, with what was last given as its wording."""
    nodes = sorted((x for x in ast.walk(function) if hasattr(x, "lineno")), key=lambda x: x.lineno)
    named = {}
    for node in nodes:
        match node:
            case ast.Assign(targets=[ast.Name(name)], value=value):
                named[name] = value
            case ast.Call(func=ast.Attribute(attr="of" | "tidied" | "repaired"), args=[_, wording]):
                if ast.unparse(node.func).endswith(("Note.of", "tidied", "repaired")):
                    yield node, named.get(getattr(wording, "id", None), wording)


def test_every_wording_is_ours_and_is_given_its_facts():
    """In an f-string, the braces in a student's file name would become fields."""
    calls = [
        each
        for path in (ROOT / "runner").rglob("*.py")
        for function in ast.walk(ast.parse(path.read_text()))
        if isinstance(function, ast.FunctionDef)
        for each in wordings(function)
    ]
    assert len(calls) > 20  # the others take theirs from wording.toml
    for call, wording in calls:
        assert not isinstance(wording, ast.JoinedStr), ast.unparse(call)
        given = {each.arg for each in call.keywords}
        if isinstance(wording, ast.Constant) and None not in given:
            parsed = string.Formatter().parse(wording.value)
            fields = {name.partition("[")[0] for _, name, _, _ in parsed if name}
            assert fields <= given | {"subject"}, ast.unparse(call)
