"""What `cutcard check` found: in full for one submission, and by cause for a class."""

import dataclasses
import json
from collections.abc import Sequence
from typing import NamedTuple

from cutcard.core.faults import Fault, Reason
from cutcard.core.text import duration, size
from cutcard.league.check import Verdict
from cutcard.league.league import League

from .player import MISTAKES_SHOWN, measures
from .tables import Column, layout
from .templating import render_lines

_NEAR = 0.5  # of a limit: a slower machine could take the player over it
_EACH_ITS_OWN = (Reason.UNREADABLE, Reason.SEVERAL_PLAYERS)  # one example would not do


class Cause(NamedTuple):
    cause: str
    ids: list[str]
    examples: list[tuple[str, Fault]]  # each with whose it is


def render(verdicts: Sequence[Verdict], league: League, style: str) -> str:
    if style == "json":
        return json.dumps(_as_json(verdicts, league), indent=1)
    if style == "table" and len(verdicts) == 1:
        return _in_full(verdicts[0], league)
    header = ["Id", "Name", "Result", "Slowest move", "Memory", "Repairs"]
    rows = [
        [
            each.id,
            league.class_list.work_of(each.prepared.entry).student or each.name or "",
            ", ".join(dict.fromkeys(f.fault.kind for f in each.findings))
            or ("not tried" if each.failure else "ok"),
            duration(each.usage.slowest_move) if each.usage.slowest_move else "",
            size(each.usage.memory) if each.usage.memory else "",
            str(len(each.prepared.repairs) or ""),
        ]
        for each in verdicts
    ]
    table = layout([Column(title, n > 2) for n, title in enumerate(header)], rows, style)
    if style != "table":
        return table
    shares = {x.id: [m.share for m in measures(x.usage, league.terms.limits)] for x in verdicts}
    near = [x.id for x in verdicts if not x.findings and max(shares[x.id]) > _NEAR]
    values = {"table": table, "causes": _causes(verdicts), "near": near}
    return render_lines("check_class.txt", verdicts=verdicts, **values)


def _in_full(verdict: Verdict, league: League) -> str:
    columns = [Column(""), Column("Used", True), Column("Limit", True), Column("")]
    rows = [
        [*cells, "near the limit" if share > _NEAR else ""]
        for *cells, share in measures(verdict.usage, league.terms.limits)
    ]
    usage, unit = layout(columns, rows, "table"), league.game.cost_unit or league.game.unit
    return render_lines("check_one.txt", verdict=verdict, usage=usage, unit=unit)


def _causes(verdicts: Sequence[Verdict]) -> list[Cause]:
    """The commonest first."""
    causes: dict[str, Cause] = {}
    for verdict in verdicts:
        for fault in (each.fault for each in verdict.findings):
            cause = causes.setdefault(fault.cause, Cause(fault.cause, [], []))
            cause.ids.append(verdict.id)
            if not cause.examples or fault.reason in _EACH_ITS_OWN:
                cause.examples.append((verdict.id, fault))
    return sorted(causes.values(), key=lambda each: -len(each.ids))


def _player_as_json(verdict: Verdict, league: League) -> dict[str, object]:
    work = league.class_list.work_of(verdict.prepared.entry)
    return {
        "id": verdict.id,
        "name": verdict.name,
        "student": work.student,
        "late": work.arrival.late,
        "ok": verdict.ok,
        "repairs": [repair.text for repair in verdict.prepared.repairs],
        "faults": [
            {"trial": x.trial} | {key: getattr(x.fault, key) for key in ("round", "kind", "detail")}
            for x in verdict.findings
        ],
        "mistakes": [mistake._asdict() for mistake in verdict.mistakes.costliest(MISTAKES_SHOWN)],
        "hints": [hint.text for hint in verdict.prepared.entrant.program.hints],
        "untried": verdict.untried,
        "usage": dataclasses.asdict(verdict.usage),
    }


def _as_json(verdicts: Sequence[Verdict], league: League) -> dict[str, object]:
    return {
        "version": 1,
        "ok": all(each.ok for each in verdicts),
        "limits": dataclasses.asdict(league.terms.limits),
        "players": [_player_as_json(each, league) for each in verdicts],
        "causes": [{"cause": each.cause, "ids": each.ids} for each in _causes(verdicts)],
    }
