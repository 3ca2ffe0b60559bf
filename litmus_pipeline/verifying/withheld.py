"""A site's withheld calls against its log. Their results cannot be read again, so each must have been announced."""

from collections import Counter
from collections.abc import Iterator

from litmus_pipeline.calls.store import RunStore
from litmus_pipeline.errors import CheckFailed
from litmus_pipeline.gate.withheld_calls import withheld_calls
from litmus_pipeline.publishing.manifest import LOG
from litmus_pipeline.record.archive import Archive
from litmus_pipeline.record.events import Run, Withheld
from litmus_pipeline.record.packing import published_name
from litmus_pipeline.record.pictures import NO_COPY

_RESULTS = {"judge": "vote", "reader": "second reading", "extractor": "extraction"}


def taken_on_trust(store: RunStore) -> list[str]:
    """One line for each withholding, once the withheld calls are exactly those that the log names."""
    archive = store.archive
    trusted = {event: Counter[str]() for events in archive.withheld.values() for event in events.values()}
    for run in archive.runs.values():
        for event, role in _withheld_replies(store, run):
            trusted[event][_RESULTS.get(role, "reply")] += 1
    for event in trusted:
        if not event.reason.strip() or bool(event.call) == bool(event.item):
            raise CheckFailed(f"{LOG}: a withholding in study {event.study!r} gives no reason, or names no one thing.")
        if event.call and event.run not in archive.runs:
            raise CheckFailed(f"{LOG}: {event.target} is withheld from a run that was never opened.")
    return [
        f"Taken on trust: in {event.study}, what was read in {_in_words(results)}, as {event.target} is withheld: "
        + " ".join(event.reason.split())
        for event, results in trusted.items()
        if results
    ] + [*_ids_on_trust(archive), *_pictures_on_trust(archive)]


def _pictures_on_trust(archive: Archive) -> Iterator[str]:
    """Only a withheld question explains a picture that has no copy."""
    if files := [copy.file for copy in archive.redactions.values() if copy.withheld == NO_COPY]:
        if not any(event.item for events in archive.withheld.values() for event in events.values()):
            raise CheckFailed(f"{LOG}: raw/{files[0]} is withheld, but the log withholds no question.")
        yield f"Taken on trust: that the withheld pictures, {len(files):,} in all, are those of withheld questions."


def _ids_on_trust(archive: Archive) -> Iterator[str]:
    """A call's id follows from its slot, unless that has neutral labels. Only a withheld question explains those."""
    ids = Counter[str]()
    for run in archive.runs.values():
        stated = [slot.original_id for slot in archive.slots(run.id) if slot.original_id]
        if stated and not any(event.item for event in archive.withheld[run.study].values()):
            raise CheckFailed(f"raw/runs/{run.id}: its plan states calls' ids, but the log withholds no question.")
        if stated and max(Counter(slot.id for slot in archive.slots(run.id)).values()) > 1:
            raise CheckFailed(f"raw/runs/{run.id}: its plan gives two calls the same id.")
        ids[run.study] += len(stated)
    for study, count in (+ids).items():
        yield f"Taken on trust: in {study}, the ids of {count:,} calls, whose grid labels are withheld."


def _withheld_replies(store: RunStore, run: Run) -> Iterator[tuple[Withheld, str]]:
    logged = {slot.id: event for slot, event in withheld_calls(store.archive, run).items()}
    if not logged and store.table(run, ["withheld"])["withheld"].drop_null().length() == 0:
        return
    for call in store.table(run, ["id", "role", "outcome", "withheld", "file", "line"]).to_pylist():
        event = logged.get(call["id"])
        if call["file"] and call["withheld"] != (event.reason if event else None):
            fault = "is not withheld as the log says" if event else "is withheld, but no entry of the log withholds it"
            raise CheckFailed(f"raw/{published_name(call['file'])}:{call['line']}: call {call['id']} {fault}.")
        if event and call["outcome"] == "reply":
            yield event, call["role"]


def _in_words(results: Counter[str]) -> str:
    plural = {name: "replies" if name == "reply" else f"{name}s" for name in results}
    return " and ".join(f"{count:,} {name if count == 1 else plural[name]}" for name, count in results.items())
