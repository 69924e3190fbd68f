"""What a results folder says about its league and its entrants, and the stored form of each.

Stored results must open in every later version. So a field added to any type that is stored
needs a default, and none may be renamed or removed without a migration in `store`.
"""

from __future__ import annotations

import dataclasses
import json
from dataclasses import dataclass
from typing import Any

from cutcard.core import Setup
from cutcard.core.errors import Fault, FaultKind
from cutcard.core.referee import Substitutions
from cutcard.match.result import Usage
from cutcard.match.spec import Limits, PluginFile, Program, Terms


@dataclass(frozen=True)
class LeagueRecord:
    name: str
    terms: Terms
    seed: str
    schedule: str
    tables_each: int
    rotation: str
    deals: int
    scoring: str
    sandbox: str
    warnings: tuple[str, ...]
    cost_unit: str  # of the mistakes
    file: str
    cutcard: str  # the version that ran it


@dataclass(frozen=True)
class EntrantRecord:
    id: str
    ranked: bool
    program: Program
    builtin: str | None = None
    content: str | None = None  # equal for submissions whose files are the same
    source: str | None = None  # the snapshot of what was handed in, as repaired
    player: str = ""
    command: tuple[str, ...] = ()
    build: tuple[str, ...] = ()
    repairs: tuple[str, ...] = ()
    student: str | None = None
    late: bool | None = None
    submitted: str | None = None  # in ISO format


def dump(record: Any) -> str | None:
    return None if record is None else json.dumps(dataclasses.asdict(record))


def load_terms(fields: Any) -> Terms:
    return Terms(
        **fields
        | {
            "setup": Setup(**fields["setup"]),
            "limits": Limits(**fields["limits"]),
            "plugins": tuple(PluginFile(**each) for each in fields["plugins"]),
        }
    )


def load_league(text: str) -> LeagueRecord:
    fields = json.loads(text)
    return LeagueRecord(
        **fields | {"terms": load_terms(fields["terms"]), "warnings": tuple(fields["warnings"])}
    )


def load_entrant(text: str) -> EntrantRecord:
    fields = json.loads(text)
    program = Program(**fields["program"] | {"arguments": tuple(fields["program"]["arguments"])})
    lists = {key: tuple(value) for key, value in fields.items() if isinstance(value, list)}
    return EntrantRecord(**fields | lists | {"program": program})


def _fault(fields: Any) -> Fault:
    return Fault(**fields | {"kind": FaultKind(fields["kind"])})


def load_fault(text: str | None) -> Fault | None:
    return None if text is None else _fault(json.loads(text))


def load_substitutions(text: str | None) -> Substitutions | None:
    if text is None:
        return None
    fields = json.loads(text)
    return Substitutions(fields["count"], _fault(fields["first"]))


def load_usage(text: str) -> Usage:
    return Usage(**json.loads(text))
