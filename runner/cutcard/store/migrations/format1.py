"""Read what format 1 stored, and bring a store from it to format 2."""

import re
import sqlite3
from typing import Any

from cutcard.core.faults import FaultKind, Reason


def migrate(db: sqlite3.Connection) -> None:
    db.execute("ALTER TABLE seats ADD COLUMN per_bet REAL")
    db.execute("ALTER TABLE seats ADD COLUMN mean_bet REAL")
    db.execute("ALTER TABLE plan ADD COLUMN stage INTEGER NOT NULL DEFAULT 0")
    db.execute("ALTER TABLE plan ADD COLUMN table_number INTEGER")
    db.execute("ALTER TABLE plan ADD COLUMN seating TEXT")
    db.execute("CREATE TABLE season (position INTEGER PRIMARY KEY, record TEXT NOT NULL)")


# Formats 2 and 3 kept format 1's records as they were. Each of these takes a record's fields,
# of any of the three.


def league(fields: Any) -> Any:
    if "tables_each" not in fields:
        return fields
    tables_each = fields.pop("tables_each")
    keys = {} if fields["schedule"] in ("round_robin", "gauntlet") else {"tables_each": tables_each}
    return fields | {"schedule_keys": keys, "unit": "chips"}


def substitutions(fields: Any) -> Any:
    return fields | {"first": fault(fields["first"])}


def fault(fields: Any) -> Any:
    """It had only a sentence. This is the one place that takes our own wording apart."""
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
