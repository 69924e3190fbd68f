"""Take a schedule through its stages without playing."""

from cutcard.schedules import Field


def field_of(size, seats, fillers=True):
    return Field(tuple(f"p{n}" for n in range(1, size + 1)), min(seats, size), 20, "", fillers)


def contest(schedule, field, score):
    """What it gives at the end, and how many tables were played."""
    stages, results, tables = schedule.stages(field), None, 0
    while True:
        try:
            results = [{id_: score(id_) for id_ in table} for table in stages.send(results)]
        except StopIteration as end:
            return end.value, tables
        tables += len(results)
