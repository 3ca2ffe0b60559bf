"""Bring the warehouse's `facts` schema up to date. Of the calls, only those of new and changed runs are loaded."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from litmus_pipeline.calls.arrow import table_of
from litmus_pipeline.calls.store import CALLS, RunStore, StoredHistory, fact_tables
from litmus_pipeline.common.cache import code_fingerprint
from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.measures import MEASURES
from litmus_pipeline.kinds.study import Study, former_name
from litmus_pipeline.record.events import Finding, Run, Sampled
from litmus_pipeline.warehouse.database import release_buffers
from litmus_pipeline.warehouse.estimates import estimate_tables
from litmus_pipeline.warehouse.evidence import LoadedEvidence
from litmus_pipeline.warehouse.schema import (
    INCREMENTAL_TABLES,
    BuildRow,
    ItemRow,
    LoadedRow,
    ModelRow,
    MonthRow,
    RunRow,
    empty_tables_sql,
)

# The id that each subject was last asked as.
_ASKED = """
    with asked as not materialized (from facts.calls where study = ? and outcome <> 'unsent' and role <> 'execution')
    select model, route, arg_max(model_id, (asked_at, model_id))
    from asked semi join (select model, route, max(day) as day from asked group by all) using (model, route, day)
    group by all order by all
"""


def load_facts(store: RunStore, warehouse: DuckDBPyConnection) -> dict[str, int]:
    """Load the facts, which count as loaded only once all are. Returns the number of rows in each table."""
    # Nothing is kept that other code or other models have built.
    is_ours = (loaded_key(warehouse) or "").startswith(code_fingerprint())
    warehouse.begin()
    if not is_ours:
        _drop_everything(warehouse)
    held = dict(warehouse.execute("select run, sha256 from facts.loaded").fetchall()) if is_ours else {}
    warehouse.execute(empty_tables_sql())
    digests, files = _run_files(store)
    _replace_calls(store, warehouse, held, digests)
    for name, paths in files.items():
        _insert_files(warehouse, name, paths)
    runs = [row for study in store.studies.values() for row in _runs(store, study)]
    _insert(warehouse, "runs", table_of(RunRow, runs))
    _insert(warehouse, "months", table_of(MonthRow, _months(runs, digests), ""))
    _insert(warehouse, "build", table_of(BuildRow, [BuildRow(code_fingerprint())], ""))
    warehouse.commit()
    release_buffers(warehouse)
    warehouse.begin()
    for study in store.studies.values():
        for name, table in _study_tables(store, study, warehouse):
            _insert(warehouse, name, table)
    warehouse.execute("update facts.build set key = ?", [build_key(store)])
    warehouse.commit()
    names = warehouse.execute("select table_name from duckdb_tables() where schema_name = 'facts' order by 1")
    return {name: warehouse.table(f'facts."{name}"').shape[0] for (name,) in names.fetchall()}


def build_key(store: RunStore) -> str:
    """Changes whenever a warehouse would be loaded differently."""
    archive = store.archive
    configs = [archive.configs[name][-1].sha256 for name in store.studies]
    runs = {run.id: store.key(run) for run in archive.runs.values() if run.study in store.studies}
    return code_fingerprint() + fingerprint([configs, runs, archive.dropped, len(list(archive.log.events(Sampled)))])


def loaded_key(warehouse: DuckDBPyConnection) -> str | None:
    """The `build_key` of the facts, if there are any."""
    try:
        return str(warehouse.execute("select key from facts.build").fetchall()[0][0])
    except duckdb.CatalogException:
        return None


def _drop_everything(warehouse: DuckDBPyConnection) -> None:
    listing = "select table_schema, table_name, table_type = 'VIEW' from information_schema.tables"
    for schema, name, is_view in warehouse.execute(listing).fetchall():
        warehouse.execute(f'drop {"view" if is_view else "table"} "{schema}"."{name}"')


def _run_files(store: RunStore) -> tuple[dict[str, str], dict[str, list[str]]]:
    """By run: a fingerprint of its calls and measures. By table: the files of other scored rows."""
    digests, files = {}, defaultdict(list)
    for run in (run for study in store.studies for run in store.archive.runs_of(study)):
        parsed, scored = store.written_tables(run, "parsed"), store.written_tables(run, "scored")
        if parsed is None or scored is None:
            raise CheckFailed(f"run {run.id} has changed since it was scored. Run `litmus publish`.")
        # A dropped run's calls are loaded so that the run can be listed; staging leaves them out.
        digests[run.id] = fingerprint([parsed.tables[CALLS], scored.tables.get(MEASURES)])
        for name in () if run.id in store.archive.dropped else sorted(scored.tables.keys() - INCREMENTAL_TABLES):
            files[name].append(str(store.path(run, name)))
    return digests, files


def _replace_calls(
    store: RunStore, warehouse: DuckDBPyConnection, held: Mapping[str, str], wanted: Mapping[str, str]
) -> None:
    # Rows of no run are those that a kind makes from its whole history, anew each time.
    stale = ["", *(run for run, digest in held.items() if wanted.get(run) != digest)]
    new = [store.archive.runs[run] for run, digest in wanted.items() if held.get(run) != digest]
    for name in INCREMENTAL_TABLES:
        warehouse.execute(f"delete from facts.{name} where run in (select unnest(?))", [stale])
        has_rows = (
            run for run in new if name == CALLS or ((own := store.written_tables(run, "scored")) and name in own.tables)
        )
        if paths := [str(store.path(run, name)) for run in has_rows]:
            _insert_files(warehouse, name, paths)
    _insert(warehouse, "loaded", table_of(LoadedRow, [LoadedRow(*pair) for pair in wanted.items()], ""))


def _insert_files(warehouse: DuckDBPyConnection, name: str, paths: Sequence[str]) -> None:
    warehouse.execute(f'insert into facts."{name}" from read_parquet(?, hive_partitioning = false)', [paths])


def _insert(warehouse: DuckDBPyConnection, name: str, table: pa.Table) -> None:
    warehouse.register("incoming", table)
    warehouse.execute(f'insert into facts."{name}" from incoming')
    warehouse.unregister("incoming")


def _months(runs: Sequence[RunRow], digests: Mapping[str, str]) -> list[MonthRow]:
    by_month: dict[date, list[object]] = defaultdict(list)
    for row in runs:
        by_month[row.day.replace(day=1)].append((row, digests[row.run]))
    return [MonthRow(month, fingerprint(own)) for month, own in sorted(by_month.items())]


def _study_tables(store: RunStore, study: Study, warehouse: DuckDBPyConnection) -> Iterator[tuple[str, pa.Table]]:
    """Each must be inserted before the next is taken, since the estimates read the others."""
    kind, history = kind_named(study.kind), StoredHistory(store, study.name)
    yield "models", table_of(ModelRow, list(_models(store, study, warehouse)))
    yield "items", table_of(ItemRow, list(_items(study)))
    rows = list(kind.summarise(study, history))
    yield "findings", table_of(Finding, [row for row in rows if isinstance(row, Finding)])
    yield from fact_tables(study, (row for row in rows if not isinstance(row, Finding)))
    evidence = LoadedEvidence(history, warehouse)
    yield from fact_tables(study, kind.estimate(study, history, evidence))
    yield from estimate_tables(study, history, evidence, warehouse)


def _runs(store: RunStore, study: Study) -> Iterator[RunRow]:
    archive = store.archive
    opened = {entry.what.id: entry.at for entry in archive.log.entries if isinstance(entry.what, Run)}
    for order, run in enumerate(archive.runs_of(study.name), start=1):
        yield RunRow(
            study=study.name,
            kind=study.kind,
            run=run.id,
            day=run.day,
            run_order=order,
            opened_at=opened[run.id],
            cadence=run.cadence,
            edition=run.edition,
            seed=run.seed,
            config=run.config,
            source=run.source,
            dropped_reason=archive.dropped.get(run.id),
        )


def _items(study: Study) -> Iterator[ItemRow]:
    for position, item in enumerate(study.items, start=1):
        extra = json.dumps(item.model_extra or {}, ensure_ascii=False)
        options = "|".join(item.options)
        links = (item.reframes, item.replaces, item.id in study.replaced)
        yield ItemRow(study.name, item.id, position, item.text, options, *links, item.retired, extra)


def _models(store: RunStore, study: Study, warehouse: DuckDBPyConnection) -> Iterator[ModelRow]:
    """Every subject that the study has named, as the lab described the id that it was last asked as."""
    subjects = store.subjects[study.name]
    asked = {(model, route): id_ for model, route, id_ in warehouse.execute(_ASKED, [study.name]).fetchall()}
    for name, latest in {each.name: each.member for each in subjects.described}.items():
        model, route = name
        present = study.roster.get(model)
        is_current = present is not None and present.route == route and not present.retired
        ids = {model: asked.get(name, latest.id)}
        former = subjects.former_names(name)
        for (shown, over), id_ in asked.items():
            if over == route and (shown in former or shown == former_name(model, id_)):
                ids[shown] = id_
        for shown, model_id in ids.items():
            member = subjects.member(name, model_id) or latest
            yield ModelRow(
                study=study.name,
                model=shown,
                route=route,
                api=member.api,
                model_id=model_id,
                maker=member.maker,
                tier=member.tier,
                knowledge_cutoff=member.knowledge_cutoff,
                succeeds=latest.succeeds if shown == model else None,
                released=member.released,
                retired=shown != model or not is_current,
                answers=shown == model and is_current and model in study.models,
                board=study.board_of(route),
            )
