"""The work of each asset between the originals and the site, as plain functions. The caller holds the lab's lock."""

import shutil
from collections.abc import Callable, Sequence

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.gate.records import copy_segments
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.lab.snapshots import logged_studies
from litmus_pipeline.record.events import Announced, Authored, Finding, Reread, Run, Timestamped
from litmus_pipeline.warehouse.building import out_of_date

_REDACTED = "redacted copies"  # in the cache while every copy follows the log
_CHANGE_NO_COPY = (Announced, Authored, Finding, Reread, Timestamped)


def store_of(lab: Lab) -> RunStore:
    return RunStore(lab.archive, lab.cache, logged_studies(lab.archive))


def reset_for_full_build(lab: Lab) -> None:
    """Empty the cache, and make every copy again. A damaged original is left for the checks to name."""
    shutil.rmtree(lab.cache, ignore_errors=True)
    redact_all(store_of(lab), again=list(lab.archive.runs.values()))


def redact(store: RunStore, runs: Sequence[Run], again: bool = False) -> None:
    if copy_segments(store.archive, runs, again=again):
        store.read_by(logged_studies(store.archive))  # new copies of records can bring new ones of configurations


def parse(store: RunStore, runs: Sequence[Run], again: bool = False) -> None:
    store.forget(runs if again else (), "parsed")
    store.complete("parsed", runs)


def score(store: RunStore, runs: Sequence[Run], again: bool = False) -> None:
    store.forget(runs if again else (), "scored")
    store.complete("scored", runs)


def redact_all(store: RunStore, again: Sequence[Run] = ()) -> dict[str, str]:
    store.cache.drop(_REDACTED)
    if not (errors := _for_every_run(redact, store, again)):
        store.cache.put(_REDACTED, _log_state(store), True)
    return errors


def parse_all(store: RunStore, again: Sequence[Run] = ()) -> dict[str, str]:
    return _for_every_run(parse, store, again)


def score_all(store: RunStore, again: Sequence[Run] = ()) -> dict[str, str]:
    return _for_every_run(score, store, again)


def require_redacted(store: RunStore) -> None:
    """A copy that is older than the log may hold what the lab has since withheld."""
    if not store.cache.get(_REDACTED, _log_state(store), bool):
        raise out_of_date("the asset `redacted_asks`")


def _log_state(store: RunStore) -> str:
    """The log's head at the last entry that can change a copy."""
    log = store.archive.log
    backwards = zip(reversed(log.entries), reversed(log.heads), strict=False)
    return next((head for entry, head in backwards if not isinstance(entry.what, _CHANGE_NO_COPY)), "")


def _for_every_run(
    step: Callable[[RunStore, Sequence[Run], bool], None], store: RunStore, again: Sequence[Run]
) -> dict[str, str]:
    """Redo the step for the runs `again`, and do it for any other that lacks it. Returns each failed run's error."""

    def errors_of(runs: Sequence[Run], redo: bool) -> dict[str, str]:
        try:
            step(store, runs, redo)
        except CheckFailed as error:
            if len(runs) == 1:
                return {runs[0].id: str(error)}
            if each := {name: cause for run in runs for name, cause in errors_of([run], redo).items()}:
                return each
            raise
        return {}

    return errors_of(again, True) | errors_of(list(store.archive.runs.values()), False)
