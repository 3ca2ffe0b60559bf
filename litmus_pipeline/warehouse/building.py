"""Keep the warehouse in step with a lab's scored runs: load the facts, and know whether dbt's tables follow them."""

from collections.abc import Collection
from pathlib import Path

from litmus_pipeline.common.files import write_whole
from litmus_pipeline.lab.store import RunStore
from litmus_pipeline.warehouse import graph, marts
from litmus_pipeline.warehouse.compiled import run_compiled
from litmus_pipeline.warehouse.database import connect, working_file
from litmus_pipeline.warehouse.facts import build_key, load_facts, loaded_key


def cache_of(store: RunStore) -> Path:
    return store.folder.parent


def load(store: RunStore) -> dict[str, int]:
    """Load the facts, and leave dbt's tables. Returns the number of rows in each table of facts."""
    with connect(cache_of(store)) as connection:
        return load_facts(store, connection)


def is_loaded(store: RunStore) -> bool:
    with connect(cache_of(store)) as connection:
        return loaded_key(connection) == build_key(store)


def is_built(store: RunStore) -> bool:
    """Whether every dbt model was built from the present facts, and every dbt test then passed."""
    return _built(store).is_file() and _built(store).read_bytes() == build_key(store).encode()


def build_nodes(
    store: RunStore, names: Collection[str], *, is_all: bool, by_dbt: bool = False
) -> list[marts.NodeResult]:
    """Run these dbt models and tests, and what they read if it is out of date. `is_all` says that none is left out.

    They run from their compiled SQL, unless they have none or `by_dbt` asks for dbt's own runner.
    """
    was_built = is_built(store)
    nodes = graph.named(names, with_parents=not (was_built or is_all))
    _built(store).unlink(missing_ok=True)
    ready = [node for node in nodes if node.compiled_code and not by_dbt]
    results = run_compiled(cache_of(store), ready)
    if (rest := [node.name for node in nodes if node not in ready]) and all(result.passed for result in results):
        results += marts.run_dbt(cache_of(store), "build", "--select", *rest, "--indirect-selection", "empty")
    if (is_all or was_built) and all(result.passed for result in results):
        write_whole(_built(store), build_key(store).encode(), durable=False)
    return results


def update(store: RunStore) -> None:
    """Build and test dbt's models, unless that is done. The facts must be loaded."""
    if not is_built(store):
        names = [node.name for node in graph.of_kinds(study.kind for study in store.studies.values())]
        marts.require_passed(build_nodes(store, names, is_all=True))


def _built(store: RunStore) -> Path:
    return working_file(cache_of(store)).with_name("built")
