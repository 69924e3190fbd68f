"""Criteria that give nothing unless another has given its full points."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter

from cutcard.core.text import suggest
from cutcard.league.settings.nodes import Problems

from .criterion import Criterion


def link(criteria: Sequence[Criterion], problems: Problems) -> tuple[Criterion, ...]:
    """The criteria, with each `requires` spelled exactly as the name that it refers to."""
    names = {each.name.casefold(): each.name for each in criteria}

    def complain(criterion: Criterion, message: str) -> None:
        problems.add(criterion.lines["requires"], "grading.criteria.requires", message)

    linked = {}
    for each in criteria:
        required = names.get(each.requires.casefold()) if each.requires else None
        if each.requires and not required:
            advice = suggest(each.requires, set(names.values()) - {each.name})
            complain(each, f"no criterion is called {each.requires}; {advice}")
        linked[each.name] = replace(each, requires=required)
    try:
        in_order(list(linked.values()))
    except CycleError as error:
        circle = error.args[1][::-1]
        complain(linked[circle[0]], f"goes in a circle: {' requires '.join(circle)}")
    return tuple(linked.values())


def in_order(criteria: Sequence[Criterion]) -> list[Criterion]:
    """The criteria, sorted so that each comes after the one that it requires."""
    by_name = {each.name: each for each in criteria}
    graph = {each.name: [each.requires] if each.requires else [] for each in criteria}
    return [by_name[name] for name in TopologicalSorter(graph).static_order() if name in by_name]


def counting(ordered: Sequence[Criterion], shares: Mapping[str, float]) -> list[Criterion]:
    """The criteria whose `requires` is met. `ordered` must come from `in_order`."""
    found: list[Criterion] = []
    full: set[str | None] = {None}
    for each in ordered:
        if each.requires in full:
            found.append(each)
            if each.is_full(shares[each.name]):
                full.add(each.name)
    return found


def standing_alone(some: Sequence[Criterion]) -> list[Criterion]:
    """The criteria in `some` that require nothing outside `some`."""
    kept = counting(in_order(some), {each.name: 1 for each in some})
    return [each for each in some if each in kept]
