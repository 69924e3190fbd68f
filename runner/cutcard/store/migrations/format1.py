"""Read the records that format 1 stored.

Formats 2 and 3 kept them as they were. Each function takes a record's fields, of any of the three.
"""

import re
from typing import Any

from cutcard.core.faults import FaultKind, Reason


def league(fields: Any) -> Any:
    if "tables_each" not in fields:
        return fields
    tables_each = fields.pop("tables_each")
    keys = {} if fields["schedule"] in ("round_robin", "gauntlet") else {"tables_each": tables_each}
    return fields | {"schedule_keys": keys, "unit": "chips"}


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
