"""Keep the warehouse in step with a lab's scored runs: load the facts, and know whether dbt's tables follow them."""

from collections.abc import Collection

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.warehouse import marts
from litmus_pipeline.warehouse.database import connect
from litmus_pipeline.warehouse.facts import build_key, load_facts, loaded_key

_BUILT = "dbt models"  # in the cache while every model was built from the loaded facts, and every dbt test passed


def load(store: RunStore) -> dict[str, int]:
    """Load the facts, and leave dbt's tables. Returns the number of rows in each table of facts."""
    with connect(store.cache.folder) as connection:
        if loaded_key(connection) != build_key(store):
            store.cache.drop(_BUILT)
        return load_facts(store, connection)


def build_models(store: RunStore, kinds: Collection[str] = ()) -> list[marts.NodeResult]:
    """Have dbt build and test the models that the store's studies need, and those of `kinds`."""
    selection = marts.selection_of({*kinds, *(study.kind for study in store.studies.values())})
    return _build(store, ["--select", *selection], completes=True)


def build_named(store: RunStore, names: Collection[str]) -> list[marts.NodeResult]:
    """Have dbt run these models and tests, and no others."""
    return _build(store, ["--select", *names, "--indirect-selection", "empty"], completes=_is_built(store))


def update(store: RunStore) -> None:
    """Build and test the models in a scratch warehouse, which no Dagster run reports on."""
    marts.require_passed(build_models(store))


def require_built(store: RunStore) -> None:
    _require_loaded(store)
    if not _is_built(store):
        raise out_of_date("the dbt models and their tests")


def out_of_date(what: str) -> CheckFailed:
    return CheckFailed(f"{what} must be brought up to date first. Run the job `publish`, or `litmus publish`.")


def _build(store: RunStore, options: list[str], *, completes: bool) -> list[marts.NodeResult]:
    """`completes` says that every model is up to date if these all pass."""
    _require_loaded(store)
    store.cache.drop(_BUILT)
    results = marts.run_dbt(store.cache.folder, "build", *options, "--exclude-resource-type", "unit_test")
    if completes and all(result.passed for result in results):
        store.cache.put(_BUILT, build_key(store), True)
    return results


def _is_built(store: RunStore) -> bool:
    return bool(store.cache.get(_BUILT, build_key(store), bool))


def _require_loaded(store: RunStore) -> None:
    with connect(store.cache.folder) as connection:
        if loaded_key(connection) != build_key(store):
            raise out_of_date("the asset `facts`")
