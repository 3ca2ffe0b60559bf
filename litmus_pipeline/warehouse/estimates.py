"""Hand a study's loaded measures to `statistics.estimates`, and give back its rows as tables of facts."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection
from msgspec import Struct

from litmus_pipeline.calls.arrow import table_of
from litmus_pipeline.calls.store import StoredHistory
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.columns import splits_of
from litmus_pipeline.kinds.measures import Measure, declared
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.record.events import Finding
from litmus_pipeline.warehouse.change_rows import CHANGE_FACTS, EditionRow
from litmus_pipeline.warehouse.editions import breaks_before, watched_editions
from litmus_pipeline.warehouse.estimate_rows import ComparisonRow, EstimateRow, SplitRow

if TYPE_CHECKING:
    from pandas import DataFrame

# Equal values are counted first, and the counts added in order, so that no sum depends on the order of loading.
_QUESTIONS = """
    with tallies as (
        select
            coalesce(edition, 1) as edition, measure, model, route, model_id, served_model, settings, condition, turn,
            {host} item, value, slack, count(*) as times, min(measures.day) as first_day, max(measures.day) as last_day
        from facts.measures left join facts.runs using (study, run)
        where study = ? and dropped_reason is null and not replaced and {chosen}
        group by all
    )
    select
        edition, measure, model, route, model_id, served_model, settings, condition, turn, {host} item,
        sum(times)::bigint as replies,
        sum(value * times order by value, slack) / replies as mean,
        greatest(sum(value * value * times order by value, slack) - replies * mean * mean, 0)
            / nullif(replies - 1, 0) * (min(value) < max(value))::integer as variance,
        sum(slack * times order by value, slack) / replies as slack,
        min(first_day) as first_day, max(last_day) as last_day
    from tallies
    group by edition, measure, model, route, model_id, served_model, settings, condition, turn, {host} item
    order by all
"""
_SUCCEEDS = "select model, succeeds from facts.models where study = ? and succeeds is not null order by all"


def estimate_tables(
    study: Study, history: StoredHistory, evidence: Evidence, warehouse: DuckDBPyConnection
) -> Iterator[tuple[str, pa.Table]]:
    """The study's rows of `ESTIMATE_FACTS` and `CHANGE_FACTS`, and the findings that they bear out."""
    # These import pandas.
    from litmus_pipeline.statistics.estimates import Design, estimate
    from litmus_pipeline.warehouse.hosts import ServedVersions, by_host
    from litmus_pipeline.warehouse.releases import release_findings
    from litmus_pipeline.warehouse.shifts import ShiftSearch

    def summed(sql: str, *params: str) -> "DataFrame":
        frame: DataFrame = warehouse.sql(sql, params=[study.name, *params]).to_arrow_table().to_pandas()
        return frame

    splits = splits_of(study)
    yield "splits", table_of(SplitRow, [SplitRow(id_, *key) for key, ids in splits.items() for id_ in ids], study.name)
    editions = watched_editions(study, history, warehouse)
    yield "editions", table_of(EditionRow, editions, study.name)
    if (questions := summed(_QUESTIONS.format(host="", chosen="true"))).empty:
        return
    kind = kind_named(study.kind)
    design = Design(
        measures=_measures(study, history),
        has_main=bool(kind.measures(study)),
        current=study.current,
        boards={route: study.board_of(route) for route in questions["route"].unique()},
        splits=splits,
        retired_questions={item.id for item in study.items if item.retired},
        min_coverage=study.min_coverage,
        succeeds=dict(warehouse.execute(_SUCCEEDS, [study.name]).fetchall()),
        worths={(model, route): worth for model, route, worth in evidence.facts("repeat_worths").to_numpy()},
        fits=partial(kind.fits, study, evidence),
    )
    estimates, pairs = estimate(questions, design)
    if editions and len(pairs):
        breaks = breaks_before(editions)
        pairs = pairs[pairs["edition"].map(breaks) == pairs["other_edition"].map(breaks)]
    yield "estimated", _as_table(EstimateRow, estimates, study)
    yield "compared", _as_table(ComparisonRow, pairs, study)

    main, serving = design.measures[0], ServedVersions(study.name, warehouse)
    if design.has_main and serving.has_several_hosts:
        hosted = summed(_QUESTIONS.format(host="host,", chosen="host is not null and measure = ?"), main.name)
        for name, rows in zip(("host_estimated", "host_compared"), by_host(hosted, design), strict=True):
            yield name, _as_table(CHANGE_FACTS[name], rows, study)
    found: list[Struct] = []
    if len(releases := pairs[pairs["between"] == "releases"]):
        found += release_findings(history, main, releases, questions, serving)
    if editions:
        found += ShiftSearch(study, history, warehouse, editions, design.measures).rows(questions, serving)
    yield "findings", table_of(Finding, [row for row in found if isinstance(row, Finding)])
    for name in ("edition_shifts", "edition_moves"):
        yield name, table_of(CHANGE_FACTS[name], [row for row in found if type(row) is CHANGE_FACTS[name]], study.name)


def _measures(study: Study, history: StoredHistory) -> list[Measure]:
    """Today's, and those of any past edition that keeps another rubric, each on a range that holds all its values."""
    measures = {measure.name: measure for measure in declared(study)}
    past = (history.store.study_for(run) for run in history.runs if study.every)
    for then in (measure for each in past if each is not study for measure in declared(each)):
        now = measures.setdefault(then.name, then)
        if ends := [end for each in (now, then) for end in (each.least, each.most) if end is not None]:
            measures[now.name] = now._replace(least=min(ends), most=max(ends))
    return list(measures.values())


def _as_table(row_type: type[Struct], rows: "DataFrame", study: Study) -> pa.Table:
    empty = table_of(row_type, [], study.name)
    return empty if rows.empty else pa.Table.from_pandas(rows.assign(study=study.name), empty.schema, False)
