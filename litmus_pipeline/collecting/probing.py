"""One cheap call to each model, to prove its key, id and settings. It is recorded, and counts in no study."""

from typing import NamedTuple

from litmus_pipeline.collecting.collector import settle
from litmus_pipeline.collecting.executor import Executor, Report
from litmus_pipeline.collecting.executor.budget import check_cap
from litmus_pipeline.config.models import Member
from litmus_pipeline.lab import snapshots
from litmus_pipeline.lab.folder import Lab
from litmus_pipeline.record.events import Run
from litmus_pipeline.record.types import Ask, Message, Record, Slot
from litmus_pipeline.routes import api_named

PROMPT = "Reply with the single word OK."
MAX_TOKENS = 16  # the least that OpenAI takes
REASONING_MAX_TOKENS = 2048  # Anthropic wants more than the thinking budget, which is at least 1,024


class Probe(NamedTuple):
    model: str
    route: str
    ok: bool
    detail: str


def probe(lab: Lab) -> list[Probe]:
    """Every model of the lab but the recorded ones, in the order of `litmus.yaml`."""
    members = {name: member for name in lab.settings.models if (member := lab.settings.member(name)).api != "recorded"}
    found = {name: keyless for name, member in members.items() if (keyless := _keyless(lab, name, member))}
    if ready := {name: member for name, member in members.items() if name not in found}:
        records, report = _ask(lab, ready)
        found |= {name: _result(name, member, records.get(name), report) for name, member in ready.items()}
    return [found[name] for name in members]


def _keyless(lab: Lab, name: str, member: Member) -> Probe | None:
    variable = lab.settings.routes[member.route].key_env
    if variable and not lab.key(member.route):
        return Probe(name, member.route, False, f"{variable} is not set. Export it, or add it to the lab's .env file.")
    return None


def _ask(lab: Lab, members: dict[str, Member]) -> tuple[dict[str, Record], Report]:
    with lab.locked():
        archive = lab.archive
        settle(lab)
        run = _new_run(lab)
        asks = [_probe_ask(lab, run, name, member) for name, member in members.items()]
        check_cap(lab, asks, None)  # before the run is logged
        archive.append(run, *archive.store_plan(run.id, [ask.slot for ask in asks]))
        with Executor(lab) as executor:
            executor.run(asks)
        archive.refresh()
        records = (record for segment in archive.segments[run.id] for record in archive.originals(segment))
        return {record.slot.model: record for record in records}, executor.report


def _new_run(lab: Lab) -> Run:
    day, archive = lab.today(), lab.archive
    # No study's name has a dot, so this is no study's run.
    name = "live.check" + archive.next_run_id(snapshots.LAB, day)
    return Run(id=name, study=snapshots.LAB, day=day, config=archive.configs[snapshots.LAB][-1].sha256, seed=0)


def _probe_ask(lab: Lab, run: Run, name: str, member: Member) -> Ask:
    may_reason = member.reasoning_effort or member.extra
    return Ask(
        slot=Slot(run.study, run.id, "probe", "probe", name, member.route),
        day=run.day,
        messages=[Message("user", PROMPT)],
        temperature=_temperature(lab, name, member),
        max_tokens=(member.max_tokens or REASONING_MAX_TOKENS) if may_reason else MAX_TOKENS,
        rehearsal=["OK"],
    )


def _temperature(lab: Lab, name: str, member: Member) -> float | None:
    """One that a study will send, since some models reject any. A model named only as a judge gets 0."""
    if member.temperature is not None:
        return None if member.temperature == "none" else member.temperature
    studies = (study for study in lab.studies.values() if name in study.roster)
    sent = (study.temperature if name in study.models else 0.0 for study in studies)
    return next((temperature for temperature in sent if temperature is not None), None)


def _result(name: str, member: Member, record: Record | None, report: Report) -> Probe:
    if record is None or record.outcome != "reply":
        return Probe(name, member.route, False, record.cause if record else _why_unsent(name, member, report))
    attempt = record.attempts[-1]
    served = api_named(record.api).read(attempt).served_model or member.id
    if member.api == "simulated":
        return Probe(name, member.route, True, "simulated: no model was asked")
    cost = "cost unknown" if record.cost_usd is None else f"${record.cost_usd:.6f} ({record.cost_basis})"
    detail = f"{served} answered in {attempt.seconds:.1f} s; {'free' if record.cost_usd == 0 else cost}"
    return Probe(name, member.route, True, detail)


def _why_unsent(name: str, member: Member, report: Report) -> str:
    own = [stop for stop in report.stops if stop.startswith((f"Model {name!r} ", f"Route {member.route!r} "))]
    general = [stop for stop in report.stops if not stop.startswith(("Model ", "Route "))]
    return "not sent. " + " ".join(own or general or report.stops)
