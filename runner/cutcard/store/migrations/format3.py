"""Bring a store from format 3 to format 4.

Format 3 worked its digests out whenever it needed them, and format 4 keeps them. So this works them
out once more, exactly as format 3 did.
"""

import contextlib
import hashlib
import itertools
import json
import re
import sqlite3
from collections.abc import Callable
from pathlib import Path
from typing import Any

from cutcard.core.faults import FaultKind, Reason
from cutcard.files import write_whole
from cutcard.match.spec import Terms
from cutcard.programs.intake.text import decode
from cutcard.programs.reading import content_of
from cutcard.programs.snapshots import digest_of, read_tree
from cutcard.store.records import EntrantRecord, LeagueRecord, load

_CONVERTED = re.compile("converted (.+) from (Big5|GBK|Windows-1252|LATIN-1) to UTF-8")
_CODING_LINE = re.compile(rb"(.*\n)?[ \t]*#.*coding[:=]")
_SOFTER = {"on_timeout": "expel", "on_exception": "expel", "max_substitutions": None}


def migrate(db: sqlite3.Connection, snapshots: Path | None) -> None:
    entrants = [json.loads(text) for (text,) in db.execute("SELECT record FROM entrants")]
    if snapshots:
        _add_line_ups(db, {each["id"]: _seat(each["program"]) for each in entrants})
    for (text,) in db.execute("SELECT record FROM league").fetchall():
        league = json.loads(text)
        matches = db.execute("SELECT match FROM plan ORDER BY position")
        plan = hashlib.sha256("".join(match for (match,) in matches).encode()).hexdigest()
        run = [league["scoring"], league.get("scoring_keys", {}), league["schedule"], plan]
        run_digest = hashlib.sha256(json.dumps(run).encode()).hexdigest()
        digests = (_terms_digest(league["terms"]), plan, run_digest)
        db.execute("UPDATE league SET terms = ?, plan = ?, run = ?", digests)
    _rewrite(db, "league", "record", _league, LeagueRecord)
    _rewrite(db, "terms", "record", _terms, Terms)
    _rewrite(db, "entrants", "record", lambda each: _entrant(each, snapshots), EntrantRecord)
    _rewrite(db, "seats", "fault", _fault)
    _rewrite(db, "seats", "substitutions", lambda x: x | {"first": _fault(x["first"])})
    _rewrite(db, "shown_flags", "value", lambda each: [each[0], _notes(each[1])])
    if snapshots and entrants:
        rows = db.execute("SELECT record FROM entrants")
        entrants = [_as_read_today(json.loads(text), snapshots) for (text,) in rows]
        versions = [(each["id"], each["version"], json.dumps(each)) for each in entrants]
        db.executemany("INSERT INTO versions VALUES (?, ?, ?)", versions)
        _add_series(db, entrants, snapshots.parent)


def _as_read_today(entrant: Any, snapshots: Path) -> Any:
    """A source's encoding may now be guessed otherwise, which is no change to the work."""
    repairs = (_CONVERTED.fullmatch(x.get("facts", {}).get("text", "")) for x in entrant["notes"])
    converted = [each.groups() for each in repairs if each]
    files = read_tree(snapshots / entrant["source"]) if converted and entrant.get("source") else {}
    for name, encoding in converted:
        if name in files and not _CODING_LINE.match(files[name]):
            original = files[name].decode().encode(encoding.replace("Big5", "cp950"), "replace")
            files[name] = decode(original)[0].encode()
    digests = {"content": content_of(files), "source": digest_of(files)} if files else {}
    return entrant | digests


def _add_series(db: sqlite3.Connection, entrants: list[Any], folder: Path) -> None:
    """Everyone played the first series. Only a report recorded that it had shown the deals."""
    [(seed,)] = db.execute("SELECT json_extract(record, '$.seed') FROM league")
    sources = {x["id"]: None if x.get("builtin") else x.get("source") for x in entrants}
    dealt = {id_: [{"source": source, "series": 0}] for id_, source in sources.items()}
    db.execute("INSERT INTO dealt VALUES (?, ?)", (json.dumps([seed]), json.dumps(dealt)))
    if (folder / "grades.json").exists() or (folder / "appeals").exists():
        path, mark = folder / "deals-shown.txt", hashlib.sha256(f"shown {seed}".encode())
        earlier = path.read_bytes() if path.exists() else b""
        write_whole(path, earlier + f"{mark.hexdigest()}\n".encode())


def _rewrite(
    db: sqlite3.Connection, table: str, column: str, change: Callable[[Any], Any], kind: Any = None
) -> None:
    rows = db.execute(f"SELECT rowid, {column} FROM {table} WHERE {column} IS NOT NULL")
    for row, old in rows.fetchall():
        new = json.dumps(change(json.loads(old)))
        if kind:
            load(kind, new)  # while a damaged store can still be left as it is
        if new != old:
            db.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (new, row))


def _league(fields: Any) -> Any:
    notes = _notes(fields.pop("warnings"))
    if "tables_each" in fields:  # formats 2 and 3 kept the records of format 1 as they were
        keys = {"tables_each": fields.pop("tables_each")}
        has_keys = fields["schedule"] not in ("round_robin", "gauntlet")
        fields |= {"schedule_keys": keys if has_keys else {}, "unit": "chips"}
    return fields | {"terms": _terms(fields["terms"]), "notes": notes}


def _terms(fields: Any) -> Any:
    fields.pop("known_as", None)
    for plugin in fields["plugins"]:
        if not plugin.get("games") and "cutcard_games" in str(plugin):
            plugin["games"] = [fields["game"]]
    return fields


def _entrant(fields: Any, snapshots: Path | None) -> Any:
    program, routine = fields["program"], fields.pop("routine_repairs", ())
    fields["version"] = _hash(_seat(program))[:16]
    fields["notes"] = [
        *(_notes([x], "teacher" if x in routine else "student")[0] for x in fields.pop("repairs")),
        *({"code": guess, "wording": ""} for guess in fields.pop("guesses", ())),
    ]
    program["hints"] = _notes(program.get("hints", ()))
    program.pop("known_as", None)
    if program["failure"]:
        program.setdefault("reason", Reason.FORMAT_1)
    arguments = program["arguments"]
    if program["python"]:
        program["choice"] = arguments[2]
    elif "cutcard.host.Host" in arguments:
        program["choice"] = arguments[-1]
    elif arguments and not (fields.get("command") or program.get("hosted")):  # a plugin's runtime
        program["choice"] = " ".join([program["digest"], *arguments])
    if snapshots and program["digest"]:
        with contextlib.suppress(FileNotFoundError):
            path = snapshots / program["digest"] / ".cutcard/imports.json"
            rules = json.loads(path.read_text())
            program["imports"] = json.dumps([rules["allow"], rules["deny"]])
    return fields


def _notes(sentences: Any, audience: str = "teacher") -> list[Any]:
    note = {"code": "sentence", "wording": "{text}", "audience": audience}
    return [note | {"facts": {"text": each}} for each in sentences]


def _add_line_ups(db: sqlite3.Connection, seats: dict[str, list[Any]]) -> None:
    """A match's id tells whether it was played by the entrants as they are now."""
    rows = db.execute(
        "SELECT id, terms, deal, player FROM matches JOIN seats ON match = id ORDER BY id, seat"
    )
    versions, found = {id_: _hash(seat)[:16] for id_, seat in seats.items()}, []
    for (id_, terms, deal), own in itertools.groupby(rows, key=lambda row: row[:3]):
        players = [row[3] for row in own]
        if _hash([terms, deal, [[x, *seats.get(x, ())] for x in players]])[:16] == id_:
            found.append((json.dumps([[x, versions[x]] for x in players]), id_))
    db.executemany("UPDATE matches SET line_up = ? WHERE id = ?", found)


def _seat(program: Any) -> list[Any]:
    runs = program.get("known_as") or (program["digest"], program["arguments"])
    return [*runs, program["failure"]]


def _terms_digest(terms: Any) -> str:
    setup, limits, plugins = terms["setup"], terms["limits"], terms["plugins"]
    softer = [*(terms.get(k, v) for k, v in _SOFTER.items()), limits.get("questions", {})]
    contents = [
        x.get("bundle") or ([x["source"], x["modules"]] if x.get("modules") else x["source"])
        for x in plugins
    ]
    game = [terms["game"], terms["version"]]
    parts = [
        game + [setup[x] for x in ("seats", "rounds", "chips", "rules")],
        [limits[x] for x in ("move", "start", "match", "memory", "threads", "disk")],
        [terms["substitute"], terms["confined"], contents],
        *terms.get("preload", ()),
        *([] if softer == [*_SOFTER.values(), {}] else [softer]),
    ]
    return str(terms.get("known_as") or _hash(parts))


def _hash(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _fault(fields: Any) -> Any:
    """Format 1 had only a sentence. This is the one place that takes our own wording apart."""
    if "detail" not in fields:
        return fields
    detail = fields.pop("detail")
    text = detail.partition("\n")[0]
    facts = {"text": detail or "no reason was kept", "cause": _cause(fields["kind"], text)}
    reason = Reason.FORMAT_1
    several = re.fullmatch(
        r"((?:several player classes|players in several).*)(\. Keep one.*)", text
    )
    if several and fields["kind"] == FaultKind.LOAD:
        reason, facts = Reason.SEVERAL_PLAYERS, {"text": several[1], "advice": several[2]}
    return fields | {"reason": reason, "facts": facts}


def _cause(kind: str, sentence: str) -> str:
    cause = re.sub(r", given .*(\}|\.\.\.),", "", sentence)
    if kind == FaultKind.INVALID_MOVE:
        cause = f"{cause.partition(' ')[0]} gave an answer that the rules forbid"
    cause = re.split(r"[:;]|, ", cause)[0]
    cause = re.sub(r"(used|ran) [\d.]+(?: .B of)? (memory|threads)", r"went over on \2", cause)
    return cause or "no reason was kept"
