"""Keep the warehouse in step with a lab's scored runs: load the facts, and know whether dbt's tables follow them."""

from collections.abc import Collection
from pathlib import Path

import duckdb

from litmus_pipeline.common.files import fingerprint, write_whole
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.warehouse import marts
from litmus_pipeline.warehouse.database import connect, working_file
from litmus_pipeline.warehouse.facts import build_key, load_facts


def cache_of(store: RunStore) -> Path:
    return store.folder.parent


def load(store: RunStore) -> dict[str, int]:
    """Replace all of the facts or none, and leave dbt's tables. Returns the number of rows in each table of facts."""
    with connect(cache_of(store)) as connection:
        connection.begin()
        sizes = load_facts(store, connection)
        connection.commit()
    return sizes


def loaded_key(connection: duckdb.DuckDBPyConnection) -> str | None:
    """The `build_key` of the facts, if there are any."""
    try:
        return str(connection.execute("select key from facts.build").fetchall()[0][0])
    except duckdb.CatalogException:
        return None


def is_loaded(store: RunStore) -> bool:
    with connect(cache_of(store)) as connection:
        return loaded_key(connection) == build_key(store)


def is_built(store: RunStore) -> bool:
    """Whether every dbt model was built from the present facts, and every dbt test then passed."""
    return _built(store).is_file() and _built(store).read_bytes() == _marts_key(store)


def build_nodes(store: RunStore, nodes: Collection[str], *, is_all: bool) -> list[marts.NodeResult]:
    """Run these dbt models and tests, and what they read if it is out of date. `is_all` says that none is left out."""
    was_built = is_built(store)
    if not (was_built or is_all):
        nodes = [f"+{node}" for node in nodes]
    _built(store).unlink(missing_ok=True)
    results = marts.run_dbt(cache_of(store), "build", "--select", *nodes, "--indirect-selection", "empty")
    if (is_all or was_built) and all(result.passed for result in results):
        write_whole(_built(store), _marts_key(store), durable=False)
    return results


def update(store: RunStore) -> None:
    """Build and test dbt's models, unless that is done. The facts must be loaded."""
    if not is_built(store):
        marts.require_passed(marts.build_marts(cache_of(store), (study.kind for study in store.studies.values())))
        write_whole(_built(store), _marts_key(store), durable=False)


def _built(store: RunStore) -> Path:
    return working_file(cache_of(store)).with_name("built")


def _marts_key(store: RunStore) -> bytes:
    return fingerprint([build_key(store), str(marts.manifest_path())]).encode()
