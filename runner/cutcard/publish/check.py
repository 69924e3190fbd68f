"""What `cutcard check` found: in full for one submission, and by cause for a class."""

import dataclasses
import json
from collections.abc import Sequence

from cutcard.core.text import duration, size
from cutcard.course.grouping import gathered
from cutcard.league.check import Verdict
from cutcard.league.league import League

from .player import MISTAKES_SHOWN, measures
from .tables import layout
from .templating import render_lines

_NEAR = 0.5  # of a limit: a slower machine could take the player over it


def render(verdicts: Sequence[Verdict], league: League, style: str) -> str:
    faults = gathered((x.fault.cause, (v.id, x.fault)) for v in verdicts for x in v.findings)
    causes = sorted(faults.items(), key=lambda each: -len(each[1]))  # the commonest first
    if style == "json":
        found = {
            "version": 1,
            "ok": all(each.ok for each in verdicts),
            "limits": dataclasses.asdict(league.terms.limits),
            "players": [_player_as_json(each, league) for each in verdicts],
            "causes": [{"cause": x, "ids": [id_ for id_, _ in each]} for x, each in causes],
        }
        return json.dumps(found, indent=1)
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
    table = layout(header, rows, style, numeric=(3, 4, 5))
    if style != "table":
        return table
    used = {x.id: measures(x.usage, league.terms.limits) for x in verdicts if not x.findings}
    near = [id_ for id_, rows in used.items() if any(share > _NEAR for *_, share in rows)]
    return render_lines("check_class.txt", verdicts=verdicts, table=table, causes=causes, near=near)


def _in_full(verdict: Verdict, league: League) -> str:
    rows = [
        [*cells, "near the limit" if share > _NEAR else ""]
        for *cells, share in measures(verdict.usage, league.terms.limits)
    ]
    usage = layout(["", "Used", "Limit", ""], rows, "table", numeric=(1, 2))
    unit = league.game.cost_unit or league.game.unit
    return render_lines("check_one.txt", verdict=verdict, usage=usage, unit=unit)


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
