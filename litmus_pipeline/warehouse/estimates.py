"""Hand a study's loaded measures to `statistics.estimates`, and give back its rows as tables of facts."""

from functools import partial
from typing import TYPE_CHECKING

import pyarrow as pa
from duckdb import DuckDBPyConnection
from msgspec import Struct

from litmus_pipeline.calls.arrow import table_of
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.base import Evidence
from litmus_pipeline.kinds.columns import questions_by
from litmus_pipeline.kinds.measures import declared
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.warehouse.estimate_rows import ComparisonRow, EstimateRow, SplitRow

if TYPE_CHECKING:
    from pandas import DataFrame

# Equal values are counted first, and the counts added in order, so that no sum depends on the order of loading.
_QUESTIONS = """
    with tallies as (
        select
            coalesce(edition, 1) as edition, measure, model, route, model_id, served_model, settings, condition, turn,
            item, value, slack, count(*) as times, min(measures.day) as first_day, max(measures.day) as last_day
        from facts.measures left join facts.runs using (study, run)
        where study = ? and dropped_reason is null and not replaced
        group by all
    )
    select
        edition, measure, model, route, model_id, served_model, settings, condition, turn, item,
        sum(times)::bigint as replies,
        sum(value * times order by value, slack) / replies as mean,
        greatest(sum(value * value * times order by value, slack) - replies * mean * mean, 0)
            / nullif(replies - 1, 0) * (min(value) < max(value))::integer as variance,
        sum(slack * times order by value, slack) / replies as slack,
        min(first_day) as first_day, max(last_day) as last_day
    from tallies
    group by edition, measure, model, route, model_id, served_model, settings, condition, turn, item
    order by all
"""


def estimate_tables(study: Study, evidence: Evidence, warehouse: DuckDBPyConnection) -> dict[str, pa.Table]:
    """The study's rows of `ESTIMATE_FACTS`."""
    from litmus_pipeline.statistics.estimates import Design, estimate  # it imports pandas

    splits = {(column, value): ids for column in study.split_by for value, ids in questions_by(study, column).items()}
    rows = [SplitRow(item, *split) for split, ids in splits.items() for item in ids]
    tables = {"splits": table_of(SplitRow, rows, study.name)}
    questions = warehouse.sql(_QUESTIONS, params=[study.name]).to_arrow_table().to_pandas()
    if questions.empty:
        return tables
    kind = kind_named(study.kind)
    design = Design(
        measures=declared(study),
        has_main=bool(kind.measures(study)),
        current=study.current,
        boards={route: study.board_of(route) for route in questions["route"].unique()},
        splits=splits,
        retired_questions={item.id for item in study.items if item.retired},
        succeeds={model: earlier for model in study.models if (earlier := study.roster[model].succeeds)},
        worths={(model, route): worth for model, route, worth in evidence.facts("repeat_worths").to_numpy()},
        fits=partial(kind.fits, study, evidence),
    )
    estimates, comparisons = estimate(questions, design)
    return tables | {
        "estimated": _as_table(EstimateRow, estimates, study),
        "compared": _as_table(ComparisonRow, comparisons, study),
    }


def _as_table(row_type: type[Struct], rows: "DataFrame", study: Study) -> pa.Table:
    empty = table_of(row_type, [], study.name)
    return empty if rows.empty else pa.Table.from_pandas(rows.assign(study=study.name), empty.schema, False)
