"""What `cutcard check` found: in full for one submission, and by cause for a class."""

from __future__ import annotations

import dataclasses
import json
import textwrap
from collections.abc import Iterator, Sequence

from cutcard.core.faults import Reason
from cutcard.core.text import count, duration, printable, size
from cutcard.league.check import Finding, Verdict
from cutcard.league.league import League
from cutcard.match.spec import Limits

from .faults import when
from .player import COSTLIEST, MISTAKES_SHOWN, measures
from .tables import Column, layout, section

_NEAR = 0.5  # of a limit: a slower machine could take the player over it
_LOG_LINES = 10
_HINTS = "Legal, but probably not meant"
_EACH_ITS_OWN = (Reason.UNREADABLE, Reason.SEVERAL_PLAYERS)  # one example would not do


def render(verdicts: Sequence[Verdict], league: League, style: str) -> str:
    limits, unit = league.terms.limits, league.game.cost_unit or league.game.unit
    if style == "json":
        return json.dumps(_as_json(verdicts, league), indent=1)
    if style == "table" and len(verdicts) == 1:
        mistakes = (each.sentence(unit) for each in verdicts[0].mistakes.costliest(MISTAKES_SHOWN))
        return "\n".join([*_in_full(verdicts[0], limits), *section(COSTLIEST, mistakes)])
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
    return "\n".join([table, *_by_cause(verdicts, limits)]) if style == "table" else table


def _causes(verdicts: Sequence[Verdict]) -> list[tuple[str, list[tuple[str, Finding]]]]:
    causes: dict[str, list[tuple[str, Finding]]] = {}
    for verdict in verdicts:
        for each in verdict.findings:
            causes.setdefault(each.fault.cause, []).append((verdict.id, each))
    return sorted(causes.items(), key=lambda each: -len(each[1]))


def _as_json(verdicts: Sequence[Verdict], league: League) -> dict[str, object]:
    work = [league.class_list.work_of(each.prepared.entry) for each in verdicts]
    players = [
        {
            "id": each.id,
            "name": each.name,
            "student": own.student,
            "late": own.arrival.late,
            "ok": each.ok,
            "repairs": [repair.text for repair in each.prepared.repairs],
            "faults": [
                {
                    "trial": f.trial,
                    "round": f.fault.round,
                    "kind": f.fault.kind,
                    "detail": f.fault.detail,
                }
                for f in each.findings
            ],
            "mistakes": [mistake._asdict() for mistake in each.mistakes.costliest(MISTAKES_SHOWN)],
            "hints": each.prepared.entrant.program.hints,
            "untried": each.untried,
            "usage": dataclasses.asdict(each.usage),
        }
        for each, own in zip(verdicts, work, strict=True)
    ]
    return {
        "version": 1,
        "ok": all(each.ok for each in verdicts),
        "limits": dataclasses.asdict(league.terms.limits),
        "players": players,
        "causes": [{"cause": c, "ids": [id_ for id_, _ in who]} for c, who in _causes(verdicts)],
    }


def _in_full(verdict: Verdict, limits: Limits) -> Iterator[str]:
    who = verdict.id + (f" ({verdict.name})" if verdict.name else "")
    outcome = count(len(verdict.findings), "fault") if verdict.findings else "no faults"
    if verdict.failure and not verdict.findings:
        yield f"{who}: it could not be tried."
        return
    yield f"{who}: {outcome} in {count(verdict.trials, 'trial')}."
    if verdict.untried:
        yield f"It is slow, so {count(verdict.untried, 'rare case')} went untried."
    yield from section(_HINTS, verdict.prepared.entrant.program.hints)
    yield from section("To read it, cutcard", (each.text for each in verdict.prepared.repairs))
    for finding in verdict.findings:
        yield from ["", *_describe(finding)]
    if verdict.findings and verdict.log:
        yield from ["", "The end of what it printed:"]
        yield from (f"  | {line}" for line in printable(verdict.log).splitlines()[-_LOG_LINES:])
    if verdict.name or not verdict.findings:
        columns = [Column(""), Column("Used", True), Column("Limit", True), Column("")]
        rows = [
            [*cells, "near the limit" if share > _NEAR else ""]
            for *cells, share in measures(verdict.usage, limits)
        ]
        yield from ["", layout(columns, rows, "table")]


def _describe(finding: Finding) -> Iterator[str]:
    fault = finding.fault
    moment = when(fault)
    if not fault.at_start:
        moment += f' of the trial "{finding.trial}"'
    result = "the safe move was played instead" if finding.substituted else "expelled"
    yield f"{fault.kind}, {moment} ({result}):"
    yield textwrap.indent(fault.detail, "    ")


def _by_cause(verdicts: Sequence[Verdict], limits: Limits) -> Iterator[str]:
    for cause, who in _causes(verdicts):
        yield from ["", f"{cause} ({count(len(who), 'player')}): {', '.join(i for i, _ in who)}"]
        for id_, finding in who if who[0][1].fault.reason in _EACH_ITS_OWN else who[:1]:
            yield f"  {id_}:"
            yield textwrap.indent(finding.fault.detail, "    ")
    hints = [f"{v.id}: {hint}" for v in verdicts for hint in v.prepared.entrant.program.hints]
    yield from section(_HINTS, hints)
    repairs = {v.id: "; ".join(each.text for each in v.prepared.repairs) for v in verdicts}
    yield from section("Repairs", (f"{id_}: {text}" for id_, text in repairs.items() if text))
    near = [
        v.id
        for v in verdicts
        if not v.findings and max(m.share for m in measures(v.usage, limits)) > _NEAR
    ]
    if near:
        yield from ["", f"Past half of a limit: {', '.join(near)}"]
    good = sum(each.ok for each in verdicts)
    yield from ["", f"{good} of {count(len(verdicts), 'submission')} had no fault."]
