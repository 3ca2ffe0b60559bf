"""Load the warehouse's `facts` schema, which dbt reads as its sources."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, datetime

import pyarrow as pa
from duckdb import DuckDBPyConnection
from msgspec import Struct

from litmus_pipeline.common.files import fingerprint
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.kinds import KIND_NAMES, kind_named
from litmus_pipeline.kinds.estimates import board_of
from litmus_pipeline.kinds.study import Study, former_name
from litmus_pipeline.lab.arrow import table_of
from litmus_pipeline.lab.store import CALLS, RunStore, StoredHistory, fact_tables
from litmus_pipeline.record.events import Finding, Run, Sampled
from litmus_pipeline.record.types import Call
from litmus_pipeline.warehouse.evidence import LoadedEvidence


class RunRow(Struct):
    study: str
    kind: str
    run: str
    day: date
    run_order: int
    opened_at: datetime
    cadence: str
    edition: int
    seed: int
    config: str
    source: str
    dropped_reason: str | None


class ItemRow(Struct):
    study: str
    item: str
    position: int
    text: str
    options: str
    reframes: str | None
    replaces: str | None
    retired: bool
    extra: str


class ModelRow(Struct):
    study: str
    model: str
    route: str
    api: str
    model_id: str
    maker: str | None
    tier: str
    knowledge_cutoff: str | None
    succeeds: str | None
    retired: bool  # no longer asked in any role
    answers: bool  # still among the study's `models`
    board: str


# The id that each subject was last asked as.
_ASKED = """
    select model, route, arg_max(model_id, (day, asked_at, model_id)) from facts.calls
    where study = ? and outcome <> 'unsent' and role <> 'execution'
    group by all order by all
"""


class BuildRow(Struct):
    key: str


@dataclass
class _Source:
    row_type: type[Struct]
    tables: list[pa.Table] = field(default_factory=list)
    files: list[str] = field(default_factory=list)


def load_facts(store: RunStore, warehouse: DuckDBPyConnection) -> dict[str, int]:
    """Replace the tables of the `facts` schema, and leave all others. Returns the number of rows in each table."""
    shared: dict[str, type[Struct]] = {
        CALLS: Call,
        "runs": RunRow,
        "items": ItemRow,
        "models": ModelRow,
        "findings": Finding,
        "build": BuildRow,
    }
    sources = {name: _Source(row_type) for name, row_type in shared.items()}
    sources |= {name: _Source(row_type) for kind in KIND_NAMES for name, row_type in kind_named(kind).facts.items()}
    for study in store.studies.values():
        for name, table in _study_tables(store, study):
            sources[name].tables.append(table)
        for name, files in _run_files(store, study).items():
            sources[name].files += files
    sources["build"].tables.append(table_of(BuildRow, [BuildRow(build_key(store))], ""))

    warehouse.execute("create schema if not exists facts")
    for name, source in sources.items():
        warehouse.register("incoming", pa.concat_tables([table_of(source.row_type, [], ""), *source.tables]))
        warehouse.execute(f'create or replace table facts."{name}" as from incoming')
        if source.files:
            warehouse.execute(
                f'insert into facts."{name}" from read_parquet(?, hive_partitioning = false)', [source.files]
            )
    models = [row for study in store.studies.values() for row in _models(store, study, warehouse)]
    warehouse.register("incoming", table_of(ModelRow, models))
    warehouse.execute("insert into facts.models from incoming")
    for study in store.studies.values():
        history = StoredHistory(store, study.name)
        estimates = kind_named(study.kind).estimate(study, history, LoadedEvidence(history, warehouse))
        for name, table in fact_tables(study, estimates).items():
            warehouse.register("incoming", table)
            warehouse.execute(f'insert into facts."{name}" from incoming')
    return {name: warehouse.table(f'facts."{name}"').shape[0] for name in sources}


def build_key(store: RunStore) -> str:
    """Changes whenever a warehouse would be loaded differently."""
    archive = store.archive
    configs = [archive.configs[name][-1].sha256 for name in store.studies]
    runs = {run.id: store.key(run) for run in archive.runs.values() if run.study in store.studies}
    return fingerprint([configs, runs, archive.dropped, len(list(archive.log.events(Sampled)))])


def _run_files(store: RunStore, study: Study) -> dict[str, list[str]]:
    files = defaultdict(list)
    for run in store.archive.runs_of(study.name):
        scored = store.stamp(run, "scored")
        if scored is None or not store.is_parsed(run):
            raise CheckFailed(f"run {run.id} has changed since it was scored. Run `litmus publish`.")
        # A dropped run's calls are loaded so that the run can be listed; staging leaves them out.
        for name in (CALLS,) if run.id in store.archive.dropped else (CALLS, *scored.tables):
            files[name].append(str(store.path(run, name)))
    return files


def _study_tables(store: RunStore, study: Study) -> Iterator[tuple[str, pa.Table]]:
    yield "runs", table_of(RunRow, list(_runs(store, study)))
    yield "items", table_of(ItemRow, list(_items(study)))
    rows = list(kind_named(study.kind).summarise(study, StoredHistory(store, study.name)))
    yield "findings", table_of(Finding, [row for row in rows if isinstance(row, Finding)])
    yield from fact_tables(study, (row for row in rows if not isinstance(row, Finding))).items()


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
        links = (item.reframes, item.replaces)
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
        ids |= {shown: id_ for (shown, over), id_ in asked.items() if (shown, over) == (former_name(model, id_), route)}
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
                retired=shown != model or not is_current,
                answers=shown == model and is_current and model in study.models,
                board=board_of(study, route),
            )
