"""A table's rows by day, month or edition, so that new rows leave the files of old ones as they are."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date
from typing import NamedTuple

import pyarrow as pa

from litmus_pipeline.publishing.published import Published
from litmus_pipeline.record.events import Run
from litmus_pipeline.warehouse.tables import TableSpec

LEAST_ROWS = 1000  # a part takes further periods until it has this many, since each file has a cost of its own


class Period(NamedTuple):
    value: date | int | None  # None stands for all rows of a table that has no periods
    rows: int
    key: str  # changes whenever the rows do


class Span(NamedTuple):
    """The periods of one part."""

    name: str
    condition: str  # SQL
    keys: list[str]


def column_of(schema: pa.Schema) -> str | None:
    """The column that gives a row's period."""
    days = [
        name for name in ("day", "date", "month") if name in schema.names and schema.field(name).type == pa.date32()
    ]
    has_editions = "edition" in schema.names and pa.types.is_integer(schema.field("edition").type)
    return days[0] if days else "edition" if has_editions else None


def periods_of(published: Published, study: str, spec: TableSpec, column: str | None) -> list[Period]:
    if spec.model == "answers":
        return _days_asked(published, study)
    # The whole row of the model is hashed, as a column that is not published may still give the order.
    by = f'"{column}"' if column else "null"
    query = f"""select {by} as period, count(*), sum(hash(hash(row)))::varchar from "{spec.model}" as row
        where study = ? group by 1 order by 1"""
    periods = [Period(*row) for row in published.warehouse.execute(query, [study]).fetchall()]
    if periods and periods[-1].value is None:
        return [Period(None, sum(each.rows for each in periods), " ".join(each.key for each in periods))]
    return periods


def spans(periods: list[Period], column: str | None) -> Iterator[Span]:
    """Each part is named after its first period."""
    held: list[Period] = []
    for period in periods:
        held.append(period)
        if sum(each.rows for each in held) < LEAST_ROWS and period is not periods[-1]:
            continue
        first, keys = held[0].value, [each.key for each in held]
        if first is None:
            yield Span("all", "true", keys)
        else:
            name = f"edition-{first:04}" if isinstance(first, int) else str(first)
            yield Span(name, f""""{column}" between '{first}' and '{period.value}'""", keys)
        held = []


def _days_asked(published: Published, study: str) -> list[Period]:
    """`answers` has a row for each call, and is too long to read daily. Its rows follow from their own run alone.

    The log gives an upper bound for their number.
    """
    archive, days = published.archive, defaultdict[date, list[Run]](list)
    for run in archive.runs_of(study):
        if run.id not in archive.dropped:
            days[run.day].append(run)
    return [
        Period(
            day,
            archive.planned_calls(runs),
            " ".join(f"{run.id} {run.edition} {published.calls_key(run)}" for run in runs),
        )
        for day, runs in days.items()
    ]
