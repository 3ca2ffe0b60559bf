"""`litmus check --live`: a few real asks, to prove keys, ids and settings. They are recorded, and count in no study."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from litmus_pipeline.collecting.collector import settle
from litmus_pipeline.collecting.executor import Executor, Report
from litmus_pipeline.collecting.executor.budget import check_cap
from litmus_pipeline.collecting.probe_asks import reply_to, sample_asks
from litmus_pipeline.kinds import kind_named
from litmus_pipeline.kinds.study import Study
from litmus_pipeline.lab import snapshots
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.reading import OTHER
from litmus_pipeline.reading.reasoning import without_reasoning
from litmus_pipeline.reading.votes import field_of, vote_in
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import REVIEW_ROLES, Ask, Message, Record, Slot
from litmus_pipeline.routes import api_named
from litmus_pipeline.routes.base import Reading
from litmus_pipeline.routes.catalogue import Catalogue
from litmus_pipeline.routes.settings import end_of

PROMPT = "Reply with the single word OK."
MAX_TOKENS = 2048  # Anthropic wants more than the thinking budget, which is at least 1,024
_QUOTED_CHARACTERS = 80


class Probe(NamedTuple):
    model: str
    route: str
    ok: bool
    detail: str
    study: str  # empty for a model that no study names
    role: str


class ProbeResult(NamedTuple):
    probes: list[Probe]
    stops: list[str]  # why some were not sent, each with its fix


class _LiveCheck(NamedTuple):
    study: Study | None
    ask: Ask  # as the study would make it


def probe(lab: Lab, studies: Sequence[Study], *, unused_models: bool = True) -> ProbeResult:
    """Try every model of `studies` in each of its roles, and the `unused_models` with one plain ask."""
    trials = [_LiveCheck(study, ask) for study in studies for ask in sample_asks(study, lab.today())]
    if unused_models:
        tried = {trial.ask.slot.model for trial in trials}
        trials += [_LiveCheck(None, _plain_ask(lab, name)) for name in lab.settings.models if name not in tried]
    trials = [trial for trial in trials if _is_asked(lab, trial.ask.slot.model)]
    ready = {number: trial for number, trial in enumerate(trials) if not _missing_key(lab, trial)}
    records, report = _ask(lab, ready) if ready else ({}, Report())
    return ProbeResult([_result(lab, trial, records.get(number)) for number, trial in enumerate(trials)], report.stops)


def ending_models(lab: Lab, names: Iterable[str], listing: Catalogue | None) -> Iterator[str]:
    """A warning for each of these models whose end has been announced."""
    for name in names:
        member = lab.settings.member(name)
        if _is_asked(lab, name) and (end := end_of(lab.settings, name, listing)):
            yield (
                f"Model {name!r}: {member.id} {'ended' if end < lab.today() else 'ends'} on {end}. "
                f"Give it `retired: true`, and add a model with `succeeds: {name}`."
            )


def _is_asked(lab: Lab, name: str) -> bool:
    member = lab.settings.member(name)
    return member.api != "recorded" and not member.retired


def _plain_ask(lab: Lab, name: str) -> Ask:
    model = lab.settings.models[name]
    return Ask(
        slot=Slot("", "", "answer", "", name, model.route),
        day=lab.today(),
        messages=[Message("user", PROMPT)],
        temperature=None if model.temperature == "none" else model.temperature,
        max_tokens=model.max_tokens or MAX_TOKENS,
        rehearsal=["OK"],
    )


def _missing_key(lab: Lab, trial: _LiveCheck) -> str | None:
    route = trial.ask.slot.route
    return None if lab.key(route) else lab.settings.routes[route].key_env


def _ask(lab: Lab, trials: dict[int, _LiveCheck]) -> tuple[dict[int, Record], Report]:
    """The records, by the numbers of their trials."""
    with lab.locked():
        archive = lab.archive
        settle(lab)
        run = _new_run(lab)
        asks = [replace(trial.ask, slot=_slot(run, trial, number)) for number, trial in trials.items()]
        check_cap(lab, asks, None)  # before the run is logged
        archive.append(run, *archive.store_plan(run.id, [ask.slot for ask in asks]))
        with Executor(lab) as executor:
            executor.run(asks)
        archive.refresh()
        records = (record for segment in archive.segments[run.id] for record in archive.originals(segment))
        return {record.slot.repeat: record for record in records}, executor.report


def _new_run(lab: Lab) -> Run:
    day, archive = lab.today(), lab.archive
    # No study's name has a dot, so this is no study's run.
    name = "live.check" + archive.next_run_id(snapshots.LAB, day)
    return Run(id=name, study=snapshots.LAB, day=day, config=archive.configs[snapshots.LAB][-1].sha256, seed=0)


def _slot(run: Run, trial: _LiveCheck, number: int) -> Slot:
    """Redaction leaves out the prompt and the reply of a probe that has a condition."""
    real = trial.ask.slot
    condition = real.role if trial.study else ""  # the plan is published, and the study may be a draft
    return Slot(run.study, run.id, "probe", "probe", real.model, real.route, condition, number)


def _result(lab: Lab, trial: _LiveCheck, record: Record | None) -> Probe:
    slot = trial.ask.slot
    ok, detail = _verdict(lab, trial, record)
    return Probe(slot.model, slot.route, ok, detail, *((slot.study, slot.role) if trial.study else ("", "")))


def _verdict(lab: Lab, trial: _LiveCheck, record: Record | None) -> tuple[bool, str]:
    if variable := _missing_key(lab, trial):
        return False, f"{variable} is not set. Export it, or add it to the lab's .env file."
    if record is None or record.outcome != "reply":
        return False, record.cause if record else "not sent"
    if record.api == "simulated":
        return True, "simulated: no model was asked"
    attempt = record.attempts[-1]
    reading = api_named(record.api).read(attempt)
    if trial.study and (fault := _why_unusable(trial.study, trial.ask, reading)):
        return False, fault
    cost = "cost unknown" if record.cost_usd is None else f"${record.cost_usd:.6f} ({record.cost_basis})"
    served = reading.served_model or record.model_id
    return True, f"{served} answered in {attempt.seconds:.1f} s; {'free' if record.cost_usd == 0 else cost}"


def _why_unusable(study: Study, ask: Ask, reading: Reading) -> str | None:
    text = without_reasoning(reading.text or "")
    call = reply_to(study, ask, text, truncated=reading.truncated, refused=reading.refused)
    # An extractor may rightly find no answer in the made-up reply, so only its form is judged.
    answer = field_of(vote_in(call), "answer") if ask.slot.role == "extractor" else call.answer
    # A short answer may be whole though the words after it were cut off. A program may not.
    if reading.truncated and (answer in (None, OTHER) or kind_named(study.kind).has_programs):
        limit = f"{ask.max_tokens:,} tokens" if ask.max_tokens else "the provider's own limit"
        return (
            f"cut off at {limit}, which reasoning counts against. Give the model a higher `max_tokens` in "
            "litmus.yaml, or a lower `reasoning_effort`."
        )
    if reading.refused:
        return "refused, or blocked by a filter. A run would record that as this model's reply."
    if not text:
        return "the reply is empty. Try a higher `max_tokens`, or another model."
    quoted = repr(text[:_QUOTED_CHARACTERS] + "…" * (len(text) > _QUOTED_CHARACTERS))
    if ask.slot.role in REVIEW_ROLES and answer in (None, OTHER):
        return f"an invalid vote: {quoted}. Choose a model that can keep to a JSON Schema."
    if answer == OTHER:
        return f"unreadable, and would count as OTHER: {quoted}. Change the prompt, or how the study reads replies."
    return None
